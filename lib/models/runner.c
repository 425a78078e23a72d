/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads a model for one size of batch, and on a GPU records its kernels as a CUDA graph. */
#include "models/runner.h"

#include "cuda/tools.h"

/* The first run chooses algorithms, and the second allocates by what the first needed. */
#define RUNS_BEFORE_RECORDING 2
/* Another thread that waits for the whole GPU breaks a recording. */
#define RECORDING_ATTEMPTS 3

/* Opening or closing a session waits for the whole GPU. Those and the first runs hold this for
 * reading, and a recording holds it for writing. */
static GRWLock loading;

struct MsdagRunner {
  MsdagRunnerSetup setup;
  guint size;
  gboolean on_gpu;
  MsdagStream *stream;
  MsdagSession *session;
  gboolean has_failed;       /* in its newest run */
  MsdagRecording *recording; /* or NULL */

  MsdagArgument input;
  guint n_outputs; /* the usable ones */
  MsdagArgument *outputs;
  const MsdagFittedOutput **fitted;
};

static gboolean
call_model (MsdagRunner *self, guint count, gboolean waits, GError **error)
{
  const MsdagFitting *fitting = self->setup.fitting;

  if (fitting->fixed_batch == 0) {
    self->input.tensor.lengths[0] = count;
    for (guint i = 0; i < self->n_outputs; i++)
      self->outputs[i].tensor.lengths[0] = count;
  }
  self->has_failed = !msdag_session_run (
      self->session, &self->input, self->outputs, self->n_outputs, waits, error);
  if (self->has_failed)
    g_prefix_error (error, "The model %s failed: ", fitting->model->name);
  return !self->has_failed;
}

static gboolean
queue_model (gpointer self, GError **error)
{
  return call_model (self, ((MsdagRunner *) self)->size, FALSE, error);
}

static gboolean
allocate (MsdagRunner *self, GError **error)
{
  const MsdagFitting *fitting = self->setup.fitting;
  MsdagDevice *device = self->setup.device;
  const gsize bytes = self->size * fitting->input_bytes;

  self->input = (MsdagArgument){ fitting->input, msdag_device_alloc (device, bytes, error) };
  if (self->input.data == NULL)
    return FALSE;
  for (guint i = 0; i < fitting->n_outputs; i++) {
    const MsdagFittedOutput *output = &fitting->outputs[i];

    if (output->problem != NULL)
      continue;
    gpointer data = msdag_device_alloc (device, self->size * output->bytes, error);
    if (data == NULL)
      return FALSE;
    self->fitted[self->n_outputs] = output;
    self->outputs[self->n_outputs++] = (MsdagArgument){ output->tensor, data };
  }
  return (self->stream = msdag_stream_new (device, "model", error)) != NULL &&
      msdag_stream_zero (self->stream, self->input.data, bytes, error) &&
      msdag_stream_finish (self->stream, error);
}

/* A failed run leaves pinned buffers behind. As the session closes, it queues a callback to free
 * them. If that callback held the last reference to their pool, it would free the pool on CUDA's
 * own thread, which aborts the process. Without a reference of our own, the session must stay. */
static void
close_session (MsdagRunner *self)
{
  MsdagSession *session = g_steal_pointer (&self->session);
  OrtAllocator *pool = NULL;

  if (session == NULL)
    return;
  if (self->on_gpu && self->has_failed) {
    self->has_failed = FALSE;
    pool = msdag_session_hold_pinned_pool (session, msdag_device_get_info (self->setup.device)->id);
    if (pool == NULL) {
      msdag_onnx_log (MSDAG_LOG_WARNING, "A session that has failed cannot be closed safely");
      return;
    }
  }
  msdag_stream_finish (self->stream, NULL);
  msdag_session_free (session);
  msdag_stream_finish (self->stream, NULL);
  g_clear_pointer (&pool, msdag_ort.ReleaseAllocator);
}

static gboolean
open_session (MsdagRunner *self, gboolean for_recording, GError **error)
{
  const MsdagFitting *fitting = self->setup.fitting;
  const MsdagDeviceInfo *info = msdag_device_get_info (self->setup.device);
  MsdagTensor actual = fitting->input;
  const MsdagSessionOptions options = {
    .optimization = MSDAG_ORT_OPTIMIZE_ALL,
    .threads = self->on_gpu ? 1 : info->multiprocessors,
    .declared = self->setup.pads ? &fitting->model->input : NULL,
    .actual = &actual,
    .cuda_stream = self->on_gpu ? msdag_cuda_get_stream (self->stream) : NULL,
    .cuda_device = self->on_gpu ? info->id : 0,
    .for_recording = for_recording,
  };

  if (fitting->fixed_batch == 0)
    actual.lengths[0] = self->size;
  close_session (self);
  return (self->session = msdag_model_open (fitting->model, &options, error)) != NULL;
}

static gboolean
record (MsdagRunner *self, GError **error)
{
  if (!open_session (self, TRUE, error))
    return FALSE;
  for (int attempt = 1; attempt <= RECORDING_ATTEMPTS && self->recording == NULL; attempt++) {
    for (int i = 0; i < RUNS_BEFORE_RECORDING; i++)
      if (!call_model (self, self->size, TRUE, error))
        return FALSE;
    g_rw_lock_reader_unlock (&loading);
    g_rw_lock_writer_lock (&loading);
    self->recording = msdag_recording_new (
        self->stream, queue_model, self, attempt == RECORDING_ATTEMPTS ? error : NULL);
    g_rw_lock_writer_unlock (&loading);
    g_rw_lock_reader_lock (&loading);
  }
  return self->recording != NULL;
}

static gboolean
load (MsdagRunner *self, GError **error)
{
  const MsdagFitting *fitting = self->setup.fitting;
  g_autoptr (GError) objection = NULL;

  if (self->on_gpu && self->setup.as_graph && record (self, &objection))
    return TRUE;
  if (objection != NULL)
    msdag_onnx_log (MSDAG_LOG_WARNING, "%s will run without a CUDA graph. %s", fitting->model->name,
        objection->message);
  return open_session (self, FALSE, error) &&
      (!self->on_gpu || call_model (self, self->size, TRUE, error));
}

MsdagRunner *
msdag_runner_new (const MsdagRunnerSetup *setup, guint size, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  MsdagRunner *self = g_new (MsdagRunner, 1);

  *self = (MsdagRunner){
    .setup = *setup,
    .size = size,
    .on_gpu = msdag_device_get_info (setup->device)->backend == MSDAG_BACKEND_CUDA,
    .outputs = g_new0 (MsdagArgument, setup->fitting->n_outputs),
    .fitted = g_new0 (const MsdagFittedOutput *, setup->fitting->n_outputs),
  };
  g_rw_lock_reader_lock (&loading);
  const gboolean ok = (!self->on_gpu || msdag_session_check_cuda (error)) &&
      allocate (self, error) && load (self, error);
  g_rw_lock_reader_unlock (&loading);
  if (!ok) {
    msdag_runner_free (self);
    return NULL;
  }
  msdag_onnx_log (MSDAG_LOG_INFO, "loaded %s for batches of %u %s, in %.2f s",
      setup->fitting->model->name, size,
      self->recording != NULL ? "as a CUDA graph"
          : self->on_gpu      ? "on the GPU"
                              : "on the CPU",
      (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC);
  return self;
}

void
msdag_runner_free (MsdagRunner *runner)
{
  g_rw_lock_reader_lock (&loading);
  if (runner->stream != NULL)
    msdag_stream_finish (runner->stream, NULL);
  g_clear_pointer (&runner->recording, msdag_recording_free);
  close_session (runner);
  msdag_stream_free (runner->stream);
  msdag_device_free (runner->setup.device, runner->input.data);
  for (guint i = 0; i < runner->n_outputs; i++)
    msdag_device_free (runner->setup.device, runner->outputs[i].data);
  g_rw_lock_reader_unlock (&loading);
  g_free (runner->outputs);
  g_free (runner->fitted);
  g_free (runner);
}

guint
msdag_runner_get_size (const MsdagRunner *runner)
{
  return runner->size;
}

MsdagStream *
msdag_runner_get_stream (const MsdagRunner *runner)
{
  return runner->stream;
}

gboolean
msdag_runner_put (MsdagRunner *runner, guint place, const guint8 *from, guint count, GError **error)
{
  const gsize bytes = runner->setup.fitting->input_bytes;
  const MsdagCopy copy = { (guint8 *) runner->input.data + place * bytes, from, count * bytes, 1 };

  return msdag_stream_copy (runner->stream, MSDAG_COPY_ON_DEVICE, &copy, error);
}

/* What an earlier batch left in the padding may be the very input that made it fail. A CUDA graph
 * cannot fail in that way. */
static gboolean
clear_padding (MsdagRunner *self, guint count, guint padded, GError **error)
{
  const gsize bytes = self->setup.fitting->input_bytes;

  return msdag_stream_zero (
      self->stream, (guint8 *) self->input.data + count * bytes, (padded - count) * bytes, error);
}

gboolean
msdag_runner_run (MsdagRunner *runner, guint count, GError **error)
{
  const guint padded = runner->setup.pads ? runner->size : count;

  if (runner->recording != NULL)
    return msdag_recording_play (runner->recording, error);
  if (!clear_padding (runner, count, padded, error) ||
      !(runner->on_gpu || msdag_stream_finish (runner->stream, error)))
    return FALSE;
  /* The CUDA provider frees what it has staged only after a run that waits and works. */
  if (call_model (runner, padded, TRUE, error))
    return TRUE;
  if (runner->on_gpu && clear_padding (runner, 0, padded, NULL))
    call_model (runner, padded, TRUE, NULL);
  return FALSE;
}

gboolean
msdag_runner_get (MsdagRunner *runner, guint place, guint8 *to, guint count, GError **error)
{
  for (guint i = 0; i < runner->n_outputs; i++) {
    const gsize bytes = runner->fitted[i]->bytes;
    const MsdagCopy copy = { to + runner->fitted[i]->offset,
      (guint8 *) runner->outputs[i].data + place * bytes, bytes, count,
      runner->setup.fitting->result_bytes, (gssize) bytes };

    if (!msdag_stream_copy (runner->stream, MSDAG_COPY_ON_DEVICE, &copy, error))
      return FALSE;
  }
  return TRUE;
}
