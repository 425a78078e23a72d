/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA's streams and events. */
#include "cuda/driver.h"
#include "device/host.h"

/* CUDA gives times as float milliseconds, by a clock that drifts from the host's. */
#define ANCHOR_NANOSECONDS 1000000000

gpointer
msdag_cuda_stream_new (gpointer self, GError **error)
{
  MsdagCudaStream *made = g_new0 (MsdagCudaStream, 1);

  if (msdag_driver_check (msdag_cu.cuStreamCreate (&made->stream, CU_STREAM_NON_BLOCKING),
          "Making a stream", error) &&
      (made->emptied = msdag_cuda_event_new (MSDAG_EVENT_FOR_HOST, error)) &&
      (made->foreign = msdag_cuda_event_new (MSDAG_EVENT_PLAIN, error)))
    return made;
  msdag_cuda_stream_free (made);
  return NULL;
}

void
msdag_cuda_stream_free (gpointer handle)
{
  MsdagCudaStream *stream = handle;

  g_clear_pointer (&stream->emptied, msdag_cuda_event_free);
  g_clear_pointer (&stream->foreign, msdag_cuda_event_free);
  if (stream->stream)
    msdag_cu.cuStreamDestroy (stream->stream);
  g_free (stream);
}

/* cuStreamSynchronize() alone would spin, unless the context's flags were changed. */
gboolean
msdag_cuda_finish (gpointer handle, GError **error)
{
  const MsdagCudaStream *stream = handle;

  if (msdag_cu.cuStreamQuery (stream->stream) == CUDA_ERROR_NOT_READY &&
      msdag_cu.cuEventRecord (stream->emptied, stream->stream) == CUDA_SUCCESS)
    msdag_cu.cuEventSynchronize (stream->emptied);
  return msdag_driver_check (
      msdag_cu.cuStreamSynchronize (stream->stream), "Work on the GPU", error);
}

gpointer
msdag_cuda_event_new (MsdagEventKind kind, GError **error)
{
  static const unsigned flags[] = {
    [MSDAG_EVENT_PLAIN] = CU_EVENT_DISABLE_TIMING,
    [MSDAG_EVENT_FOR_HOST] = CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC,
    [MSDAG_EVENT_TIMED] = CU_EVENT_DEFAULT,
  };
  CUevent event = NULL;

  return msdag_driver_check (msdag_cu.cuEventCreate (&event, flags[kind]), "Making an event", error)
      ? event
      : NULL;
}

void
msdag_cuda_event_free (gpointer event)
{
  msdag_cu.cuEventDestroy (event);
}

gboolean
msdag_cuda_record (gpointer stream, gpointer event, GError **error)
{
  return msdag_driver_check (msdag_cu.cuEventRecord (event, ((MsdagCudaStream *) stream)->stream),
      "Recording an event", error);
}

gboolean
msdag_cuda_wait (gpointer stream, gpointer event, GError **error)
{
  return msdag_driver_check (
      msdag_cu.cuStreamWaitEvent (((MsdagCudaStream *) stream)->stream, event, 0),
      "Queueing a wait", error);
}

gboolean
msdag_cuda_wait_foreign (gpointer stream, gpointer foreign, GError **error)
{
  CUevent event = ((MsdagCudaStream *) stream)->foreign;

  return msdag_driver_check (msdag_cu.cuEventRecord (event, foreign),
             "Following another element's stream", error) &&
      msdag_cuda_wait (stream, event, error);
}

gboolean
msdag_cuda_query (gpointer event, gboolean *done, GError **error)
{
  const CUresult result = msdag_cu.cuEventQuery (event);

  *done = result == CUDA_SUCCESS;
  return result == CUDA_ERROR_NOT_READY || msdag_driver_check (result, "Work on the GPU", error);
}

gboolean
msdag_cuda_sleep (gpointer event, GError **error)
{
  return msdag_driver_check (msdag_cu.cuEventSynchronize (event), "Work on the GPU", error);
}

static gboolean
drop_anchor (MsdagCuda *cuda, GError **error)
{
  CUresult result;

  if (!cuda->anchor && !(cuda->anchor = msdag_cuda_event_new (MSDAG_EVENT_TIMED, error)))
    return FALSE;
  if ((result = msdag_cu.cuEventRecord (cuda->anchor, cuda->own_stream)) == CUDA_SUCCESS)
    while ((result = msdag_cu.cuEventQuery (cuda->anchor)) == CUDA_ERROR_NOT_READY)
      ;
  cuda->anchor_time = msdag_clock_now ();
  return msdag_driver_check (result, "Reading the GPU's clock", error);
}

gboolean
msdag_cuda_event_time (gpointer self, gpointer event, gint64 *time, GError **error)
{
  MsdagCuda *cuda = self;
  float milliseconds = 0;

  if ((!cuda->anchor || msdag_clock_now () - cuda->anchor_time > ANCHOR_NANOSECONDS) &&
      !drop_anchor (cuda, error))
    return FALSE;
  /* Negative for an event before the anchor. */
  const CUresult result = msdag_cu.cuEventElapsedTime (&milliseconds, cuda->anchor, event);
  *time = cuda->anchor_time + (gint64) (milliseconds * 1e6);
  return msdag_driver_check (result, "Reading an event's time", error);
}
