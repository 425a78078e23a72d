/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs one item beside two different neighbours, and compares its results. */
#include "models/batching.h"

#include <math.h>

/* Of an output's largest number. Some GPU kernels add in an order that changes from run to run. */
#define TOLERANCE 0.01F

static gboolean
run_pair (MsdagRunner *runner, const MsdagRunnerSetup *setup, const guint8 *items, guint8 *results,
    GError **error)
{
  const gsize in = 2 * setup->fitting->input_bytes, out = setup->fitting->result_bytes;
  MsdagStream *stream = msdag_runner_get_stream (runner);
  guint8 *memory = msdag_device_alloc (setup->device, MAX (in, out), error);

  gboolean ok = memory != NULL &&
      msdag_stream_copy (stream, MSDAG_COPY_UP, &(MsdagCopy){ memory, items, in, 1 }, error) &&
      msdag_runner_put (runner, 0, memory, 2, error) && msdag_runner_run (runner, 2, error) &&
      msdag_runner_get (runner, 0, memory, 1, error) &&
      msdag_stream_copy (stream, MSDAG_COPY_DOWN, &(MsdagCopy){ results, memory, out, 1 }, error);
  ok = msdag_stream_finish (stream, ok ? error : NULL) && ok;
  msdag_device_free (setup->device, memory);
  return ok;
}

static gboolean
floats_differ (const float *first, const float *second, gsize count)
{
  float largest = 0, difference = 0;

  for (gsize i = 0; i < count; i++) {
    if (!isfinite (first[i]) != !isfinite (second[i]))
      return TRUE;
    if (isfinite (first[i])) {
      largest = fmaxf (largest, fabsf (first[i]));
      difference = fmaxf (difference, fabsf (first[i] - second[i]));
    }
  }
  return difference > TOLERANCE * largest;
}

/* Rounding alone may change an output of whole numbers, so those are no evidence. */
static const MsdagFittedOutput *
find_change (const MsdagFitting *fitting, const guint8 *first, const guint8 *second)
{
  for (guint i = 0; i < fitting->n_outputs; i++) {
    const MsdagFittedOutput *output = &fitting->outputs[i];

    if (output->problem == NULL && output->tensor.type == MSDAG_ONNX_F32 &&
        floats_differ ((gconstpointer) (first + output->offset),
            (gconstpointer) (second + output->offset), output->bytes / sizeof (float)))
      return output;
  }
  return NULL;
}

gboolean
msdag_batching_try (MsdagRunner *runner, const MsdagRunnerSetup *setup, GError **error)
{
  const MsdagFitting *fitting = setup->fitting;
  const MsdagOnnxType type = fitting->input.type;
  const gsize bytes = fitting->input_bytes;
  g_autofree guint8 *items = g_malloc0 (2 * bytes);
  g_autofree guint8 *first = g_malloc (fitting->result_bytes);
  g_autofree guint8 *second = g_malloc (fitting->result_bytes);

  /* Noise would not be a valid index or truth value. */
  if (type == MSDAG_ONNX_S32 || type == MSDAG_ONNX_S64 || type == MSDAG_ONNX_BOOL)
    return run_pair (runner, setup, items, first, error);

  msdag_tensor_fill_with_noise (type, items, bytes, TRUE);
  if (!run_pair (runner, setup, items, first, error))
    return FALSE;
  msdag_tensor_fill_with_noise (type, items + bytes, bytes, FALSE);
  if (!run_pair (runner, setup, items, second, error))
    return FALSE;

  const MsdagFittedOutput *changed = find_change (fitting, first, second);
  if (changed != NULL)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "Its output '%s' for one item depends on the other items.", changed->tensor.name);
  return changed == NULL;
}
