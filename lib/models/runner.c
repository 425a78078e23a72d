/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads a model for one size of batch, and on a GPU records its kernels as a CUDA graph. */
#include "models/runner.h"

#include "cuda/tools.h"

/* The first run chooses algorithms, and the second allocates by what the first needed. */
#define RUNS_BEFORE_RECORDING 2
/* Another thread that waits for the whole GPU breaks a recording. */
#define RECORDING_ATTEMPTS 3

struct MsdagRunner {
  MsdagRunnerSetup setup;
  guint size;
  gboolean on_gpu;
  MsdagStream *stream;
  MsdagSession *session;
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
  if (msdag_session_run (self->session, &self->input, self->outputs, self->n_outputs, waits, error))
    return TRUE;
  g_prefix_error (error, "The model %s failed: ", fitting->model->name);
  return FALSE;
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
  g_clear_pointer (&self->session, msdag_session_free);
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
    self->recording = msdag_recording_new (
        self->stream, queue_model, self, attempt == RECORDING_ATTEMPTS ? error : NULL);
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
  if (!open_session (self, FALSE, error))
    return FALSE;

  /* Many models call their batch axis free, and yet reshape to a batch of 1 inside. */
  const gboolean needs_proof = fitting->fixed_batch == 0 && self->size > 1;
  return !(self->on_gpu || needs_proof) ||
      call_model (self, self->setup.pads ? self->size : 2, TRUE, error);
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
  if ((self->on_gpu && !msdag_session_check_cuda (error)) || !allocate (self, error) ||
      !load (self, error)) {
    msdag_runner_free (self);
    return NULL;
  }
  msdag_onnx_log (MSDAG_LOG_INFO, "loaded %s for batches of %u%s, in %.2f s",
      setup->fitting->model->name, size, self->recording != NULL ? " as a CUDA graph" : "",
      (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC);
  return self;
}

void
msdag_runner_free (MsdagRunner *runner)
{
  if (runner->stream != NULL)
    msdag_stream_finish (runner->stream, NULL);
  g_clear_pointer (&runner->recording, msdag_recording_free);
  g_clear_pointer (&runner->session, msdag_session_free);
  msdag_stream_free (runner->stream);
  msdag_device_free (runner->setup.device, runner->input.data);
  for (guint i = 0; i < runner->n_outputs; i++)
    msdag_device_free (runner->setup.device, runner->outputs[i].data);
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
  /* It waits on a GPU too, since only then does the provider free what it staged on the host. */
  return clear_padding (runner, count, padded, error) &&
      (runner->on_gpu || msdag_stream_finish (runner->stream, error)) &&
      call_model (runner, padded, TRUE, error);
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
