/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters that work along rows and then along columns: gaussian, box, dilate and erode. */
#include "operators/image/image.h"

#include "operators/image/window.h"
#include "picture/fields.h"

#define MAX_RADIUS 3000

static const MsdagValue *
lower_with_sigma (MsdagCall *call, double sigma)
{
  const MsdagFilterKind kind = *(const MsdagFilterKind *) call->op->data;
  MsdagStage *image = msdag_call_image (call, "x");
  const int radius = msdag_call_int (call, "radius", 0, MAX_RADIUS);

  if (call->error)
    return NULL;
  if (radius == 0 || (kind == MSDAG_FILTER_GAUSSIAN && sigma == 0))
    return msdag_value_stage (image);
  return msdag_value_stage (msdag_stage_filter (msdag_picture_deinterlace (image), call->op->name,
      (MsdagFilterDetails){ kind, radius, sigma }));
}

static const MsdagValue *
lower_gaussian (MsdagCall *call)
{
  return lower_with_sigma (call, msdag_call_number (call, "sigma", 0, MAX_RADIUS / 3.0));
}

static const MsdagValue *
lower_box (MsdagCall *call)
{
  MsdagFilterWindow window;

  if (!msdag_filter_window_get (call, &window))
    return NULL;

  const int radius = msdag_call_int (call, "radius", 0, MAX_RADIUS);
  if (call->error)
    return NULL;
  return msdag_filter_window_apply (
      &window, "box", (MsdagFilterDetails){ MSDAG_FILTER_MEAN, radius });
}

static const MsdagValue *
lower_morphology (MsdagCall *call)
{
  return msdag_image_get_real (call, "x") ? lower_with_sigma (call, 0) : NULL;
}

const MsdagOperator msdag_image_separable_operators[] = {
  { "gaussian", "x, sigma, radius=ceil(3*sigma)",
      "Gaussian blur, with weights that sum to 1 over the radius. Reads past the border repeat the "
      "edge pixel, as in all filters.",
      "gaussian(in, 2)", lower_gaussian, &(const MsdagFilterKind){ MSDAG_FILTER_GAUSSIAN } },
  { "box", "x, radius, over=...",
      "The mean of a window, 2 radius + 1 places wide along one or two axes, as in over='n' or "
      "over='yn'. By default they are y and x of an image, and otherwise every axis but c.",
      "box(in, 3)", lower_box },
  { "dilate", "x, radius=1", "The largest value in a square window.", "dilate(luma(in) > 0.5, 2)",
      lower_morphology, &(const MsdagFilterKind){ MSDAG_FILTER_LARGEST } },
  { "erode", "x, radius=1", "The smallest value in a square window.", "erode(luma(in) > 0.5, 2)",
      lower_morphology, &(const MsdagFilterKind){ MSDAG_FILTER_SMALLEST } },
  { NULL },
};
