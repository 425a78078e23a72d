/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters over a window that does not separate: convolve and median. */
#include "operators/image/image.h"

#include "operators/image/window.h"
#include "operators/weights.h"

#define MAX_WINDOW_SIDE 255
/* Up to here, a convolution's weights are written into its code. */
#define MAX_WRITTEN_TAPS 121

/* The weights row by row as the filter has them, which is turned if `window` is. */
static const double *
copy_weights (MsdagIr *ir, const MsdagFilterWindow *window, const MsdagWeights *weights)
{
  const int rows = weights->rows, columns = weights->columns;
  double *numbers = msdag_ir_alloc0 (ir, sizeof *numbers * rows * columns);

  for (int k = 0; k < rows * columns; k++)
    numbers[window->across == MSDAG_AXIS_X ? k : k % columns * rows + k / columns] =
        weights->numbers[k];
  return numbers;
}

static MsdagStage *
convolve (const MsdagFilterWindow *window, const MsdagWeights *weights)
{
  MsdagIr *ir = window->value->ir;
  MsdagStage *stage = msdag_filter_window_new_stage (window, "convolve",
      (MsdagFilterDetails){ MSDAG_FILTER_WEIGHTED }, weights->rows, weights->columns);
  int taps = 0;

  for (int k = 0; weights->numbers != NULL && k < weights->rows * weights->columns; k++)
    taps += weights->numbers[k] != 0;
  if (weights->numbers != NULL && taps <= MAX_WRITTEN_TAPS) {
    stage->as.filter.weights = copy_weights (ir, window, weights);
  } else {
    MsdagRead *table = msdag_stage_read (
        stage, msdag_weights_to_stage (ir, weights, window->down, window->across));
    table->y = table->x = MSDAG_ALL;
  }
  return stage;
}

static const MsdagValue *
lower_convolve (MsdagCall *call)
{
  MsdagFilterWindow window;

  if (!msdag_filter_window_get (call, &window))
    return NULL;

  const MsdagWeights weights = msdag_call_weights (call, "weights");
  if (call->error)
    return NULL;
  if (MAX (weights.columns, weights.rows) > MAX_WINDOW_SIDE)
    return msdag_call_fail (call, "weights", "the weights are %dx%d, but must be 1x1 to %dx%d",
        weights.columns, weights.rows, MAX_WINDOW_SIDE, MAX_WINDOW_SIDE);
  if (window.count == 1 && weights.rows > 1)
    return msdag_call_fail (call, "weights",
        "the weights have %d rows, but the window lies along one axis; give a flat list, or name "
        "two axes, as in over='yn'",
        weights.rows);
  return msdag_filter_window_finish (&window, convolve (&window, &weights));
}

static const MsdagValue *
lower_median (MsdagCall *call)
{
  MsdagFilterWindow window;

  if (!msdag_filter_window_get (call, &window))
    return NULL;
  if (window.value->shape.z != 0)
    return msdag_call_fail (call, "x", "median needs a real %s; take abs, real or imag of it",
        msdag_shape_is_image (window.value->shape) ? "image" : "value");

  const int radius = msdag_call_int (call, "radius", 0, MAX_WINDOW_SIDE / 2);
  if (call->error)
    return NULL;
  return msdag_filter_window_apply (
      &window, "median", (MsdagFilterDetails){ MSDAG_FILTER_MEDIAN, radius });
}

const MsdagOperator msdag_image_filter_operators[] = {
  { "convolve", "x, weights, over=...",
      "The weighted sum over a window, centred and not flipped, as OpenCV's filter2D. `weights` is "
      "a list of rows; a flat list is one row. A weight may be a param. `over` is as for box, and "
      "rows run along the last axis named.",
      "convolve(in, [[0, -1, 0], [-1, 5, -1], [0, -1, 0]])", lower_convolve },
  { "median", "x, radius=1, over=...", "The median of a window, over the same axes as box.",
      "median(in)", lower_median },
  { NULL },
};
