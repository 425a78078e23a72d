/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times a model with nothing around it: its input and outputs stay on the device. */
#include "measure.h"

#include "backends/backends.h"
#include "models/runner.h"

/* Queued at once, so that the device never waits for the host. */
#define RUNS_IN_A_ROW 8

static gboolean
time_runner (MsdagRunner *runner, guint in_a_row, double seconds, double *rate, GError **error)
{
  const guint size = msdag_runner_get_size (runner);
  const gint64 start = stream_now ();
  double items = 0;

  do {
    for (guint i = 0; i < in_a_row; i++, items += size)
      if (!msdag_runner_run (runner, size, error))
        return FALSE;
    if (!msdag_stream_finish (msdag_runner_get_stream (runner), error))
      return FALSE;
  } while (stream_now () - start < seconds * GST_SECOND);
  *rate = items * GST_SECOND / (stream_now () - start);
  return TRUE;
}

static gboolean
time_fitting (
    const MsdagFitting *fitting, const GstStructure *request, GstStructure *reply, GError **error)
{
  const gboolean on_gpu = measure_get (request, "on-gpu") > 0;
  const guint size = fitting->fixed_batch ? fitting->fixed_batch : measure_get (request, "batch");
  g_autoptr (MsdagDevice) device = msdag_device_open (
      &(MsdagDeviceOptions){ on_gpu ? MSDAG_BACKEND_CUDA : MSDAG_BACKEND_CPU }, error);
  double rates[MEASURE_RUNS];

  if (device == NULL)
    return FALSE;
  msdag_device_enter (device);
  MsdagRunner *runner =
      msdag_runner_new (&(MsdagRunnerSetup){ fitting, device, TRUE, TRUE }, size, error);
  gboolean ok = runner != NULL;
  for (int run = 0; ok && run < MEASURE_RUNS; run++)
    ok = time_runner (runner, on_gpu ? RUNS_IN_A_ROW : 1,
        measure_get (request, "seconds") / MEASURE_RUNS, &rates[run], error);
  g_clear_pointer (&runner, msdag_runner_free);
  msdag_device_leave (device);
  if (ok)
    measure_set (reply, "value", measure_quantile (rates, MEASURE_RUNS, 0.5));
  return ok;
}

gboolean
measure_model (const GstStructure *request, GstStructure *reply, GError **error)
{
  MsdagModel *model = msdag_model_get (gst_structure_get_string (request, "path"), error);

  if (model == NULL)
    return FALSE;
  MsdagTensor input = model->input;
  const int64_t lengths[] = { MAX (input.lengths[0], 1), 3, 240, 320 };
  memcpy (input.lengths, lengths, sizeof lengths);

  const MsdagFitting *fitting = msdag_model_fit (model, &input, TRUE, error);
  const gboolean ok = fitting != NULL && time_fitting (fitting, request, reply, error);
  msdag_model_unref (model);
  return ok;
}
