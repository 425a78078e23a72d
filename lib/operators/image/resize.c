/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* resize and letterbox. */
#include "operators/image/image.h"

#include "picture/resize.h"

/* By MsdagResizeMethod. The default has no name. */
static const char *const method_names[] = { "nearest", "linear", "cubic", "area", NULL };

/* NULL, with the call failed, past the limits. */
static MsdagStage *
resize (MsdagCall *call, MsdagStage *image, int width, int height)
{
  const MsdagResizeMethod method = msdag_call_value (call, "method")
      ? (MsdagResizeMethod) msdag_call_choice (call, "method", method_names)
      : MSDAG_RESIZE_TRIANGLE;

  if (MAX (image->shape.x, image->shape.y) > MSDAG_MAX_FRAME_SIDE)
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "x",
        "this image is %dx%d, past the limit on frame size, %dx%d", image->shape.x, image->shape.y,
        MSDAG_MAX_FRAME_SIDE, MSDAG_MAX_FRAME_SIDE);
  if (!msdag_image_check_size (call, image, width, height))
    return NULL;
  return msdag_picture_resize (image, method, width, height);
}

/* size * factor, with halves rounded up, and at least 1. */
static int
scale_size (int size, MsdagRatio factor)
{
  if (size * msdag_ratio_value (factor) >= G_MAXINT)
    return G_MAXINT;

  const gint64 halves = msdag_scale_floor (2 * (gint64) size, factor.n, factor.d);
  return (int) MAX ((halves + 1) / 2, 1);
}

/* 0 if it was left out. */
static int
get_size (MsdagCall *call, const char *argument)
{
  return msdag_call_value (call, argument)
      ? msdag_call_int (call, argument, 1, MSDAG_MAX_FRAME_SIDE)
      : 0;
}

static const MsdagValue *
lower_resize (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int width = get_size (call, "width"), height = get_size (call, "height");

  if (call->error)
    return NULL;
  if (!width && !height)
    return msdag_call_fail (call, NULL, "resize needs a width, a height, or both");
  return msdag_value_stage (resize (call, image,
      width ? width : scale_size (height, msdag_ratio (image->shape.x, image->shape.y)),
      height ? height : scale_size (width, msdag_ratio (image->shape.y, image->shape.x))));
}

static const MsdagValue *
lower_letterbox (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int width = get_size (call, "width"), height = get_size (call, "height");
  MsdagStage *fill = msdag_image_get_fill (call, image);

  if (call->error)
    return NULL;

  const MsdagRatio aspect = msdag_ratio_multiply (
      image->about.picture.pixel_aspect, msdag_ratio (image->shape.x, image->shape.y));
  const int fit_width = MIN (width, scale_size (height, aspect));
  const int fit_height = MIN (height, scale_size (width, (MsdagRatio){ aspect.d, aspect.n }));
  MsdagStage *boxed = resize (call, image, fit_width, fit_height);
  if (boxed)
    boxed = msdag_image_place (
        call, boxed, fill, (width - fit_width) / 2, (height - fit_height) / 2, width, height);
  if (!boxed || boxed->about.picture.pixel_aspect.n == boxed->about.picture.pixel_aspect.d)
    return msdag_value_stage (boxed);

  /* Only the rounding of the size keeps the pixels from being square. */
  boxed = msdag_stage_copy (boxed, "letterbox");
  boxed->about.input = NULL;
  boxed->about.picture.pixel_aspect = msdag_ratio (1, 1);
  return msdag_value_stage (boxed);
}

const MsdagOperator msdag_image_resize_operators[] = {
  { "resize", "x, width=..., height=..., method=...",
      "Scales, with pixel centres at halves. Without `method` it is bilinear, and filters when it "
      "shrinks, as PIL's BILINEAR. The methods are OpenCV's: 'nearest', 'linear', 'cubic' "
      "(a = -0.75) and 'area' (weights by overlap). A size that is left out keeps the proportions, "
      "and the pixel aspect ratio keeps the display's shape.",
      "resize(in, 160, 120)", lower_resize },
  { "letterbox", "x, width, height, fill=0, method=...",
      "Resizes to the largest size that fits and shows the same shape in square pixels (halves "
      "round up), centred in a frame of `fill` (offsets round down). `method` is that of resize.",
      "letterbox(in, 640, 640, fill=0.45)", lower_letterbox },
  { NULL },
};
