/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters over a window that does not separate: convolve and median. */
#include "operators/image/image.h"

#include "operators/weights.h"
#include "picture/fields.h"

#define MAX_WINDOW_SIDE 255
/* Up to here, a convolution's weights are written into its code. */
#define MAX_WRITTEN_TAPS 121

static MsdagStage *
convolve (MsdagStage *image, const MsdagWeights *weights)
{
  MsdagIr *ir = image->ir;
  const int width = weights->columns, height = weights->rows;
  MsdagStage *stage = msdag_stage_filter (height > 1 ? msdag_picture_deinterlace (image) : image,
      "convolve", (MsdagFilterDetails){ MSDAG_FILTER_WEIGHTED });
  int taps = 0;

  stage->reads[0]->y = MSDAG_SPAN (-(height / 2), (height - 1) / 2);
  stage->reads[0]->x = MSDAG_SPAN (-(width / 2), (width - 1) / 2);
  for (int k = 0; weights->numbers != NULL && k < width * height; k++)
    taps += weights->numbers[k] != 0;
  if (weights->numbers != NULL && taps <= MAX_WRITTEN_TAPS) {
    stage->as.filter.weights =
        msdag_ir_own (ir, g_memdup2 (weights->numbers, sizeof (double) * width * height), g_free);
  } else {
    MsdagRead *table =
        msdag_stage_read (stage, msdag_weights_to_stage (ir, weights, MSDAG_AXIS_Y, MSDAG_AXIS_X));
    table->y = table->x = MSDAG_ALL;
  }
  return stage;
}

static const MsdagValue *
lower_convolve (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const MsdagWeights weights = msdag_call_weights (call, "weights");

  if (call->error)
    return NULL;
  if (MAX (weights.columns, weights.rows) > MAX_WINDOW_SIDE)
    return msdag_call_fail (call, "weights", "the weights are %dx%d, but must be 1x1 to %dx%d",
        weights.columns, weights.rows, MAX_WINDOW_SIDE, MAX_WINDOW_SIDE);
  return msdag_value_stage (convolve (image, &weights));
}

static const MsdagValue *
lower_median (MsdagCall *call)
{
  MsdagStage *image = msdag_image_get_real (call);
  const int radius = msdag_call_int (call, "radius", 0, MAX_WINDOW_SIDE / 2);

  if (call->error)
    return NULL;
  if (radius == 0)
    return msdag_value_stage (image);
  return msdag_value_stage (msdag_stage_filter (msdag_picture_deinterlace (image), "median",
      (MsdagFilterDetails){ MSDAG_FILTER_MEDIAN, radius }));
}

const MsdagOperator msdag_image_filter_operators[] = {
  { "convolve", "x, weights",
      "The weighted sum over a window, centred and not flipped, as OpenCV's filter2D. `weights` is "
      "a list of rows; a flat list is one row. A weight may be a param.",
      "convolve(in, [[0, -1, 0], [-1, 5, -1], [0, -1, 0]])", lower_convolve },
  { "median", "x, radius=1", "The median of a square window, for each channel.", "median(in)",
      lower_median },
  { NULL },
};
