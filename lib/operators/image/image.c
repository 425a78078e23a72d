/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The group of image operators, and their common steps. */
#include "operators/image/image.h"

const MsdagOperatorGroup msdag_image_operators = {
  "Images",
  (const MsdagOperator *const[]){ msdag_image_channel_operators, msdag_image_separable_operators,
      msdag_image_filter_operators, msdag_image_resize_operators, msdag_image_geometry_operators,
      msdag_image_warp_operators, msdag_image_pixelate_operators, NULL },
};

MsdagStage *
msdag_image_get_real (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");

  if (image && image->shape.z) {
    msdag_call_fail (
        call, "x", "%s needs a real image; take abs, real or imag of it", call->op->name);
    return NULL;
  }
  return image;
}

gboolean
msdag_image_check_size (MsdagCall *call, const MsdagStage *image, int width, int height)
{
  MsdagShape shape = image->shape;

  shape.x = width;
  shape.y = height;
  if (width > MSDAG_MAX_FRAME_SIDE || height > MSDAG_MAX_FRAME_SIDE)
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, NULL,
        "the result would be %dx%d, past the limit on frame size, %dx%d", width, height,
        MSDAG_MAX_FRAME_SIDE, MSDAG_MAX_FRAME_SIDE);
  else if (msdag_shape_elements (shape) > MSDAG_MAX_ITEM_ELEMENTS)
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, NULL,
        "the result would be past the limit of %" G_GINT64_FORMAT " elements in an item",
        MSDAG_MAX_ITEM_ELEMENTS);
  return call->error == NULL;
}

MsdagStage *
msdag_image_get_fill (MsdagCall *call, const MsdagStage *image)
{
  if (call->error || !msdag_call_value (call, "fill"))
    return NULL;

  MsdagStage *fill = msdag_call_stage (call, "fill");

  if (!fill)
    return NULL;
  if (msdag_stage_has_time (fill)) {
    msdag_call_fail (call, "fill", "fill must be a number, a list or a param, not a stream");
    return NULL;
  }

  const gint64 count = msdag_shape_elements (fill->shape);

  if (count > 1 && (count != fill->shape.c || count != image->shape.c)) {
    g_autofree char *has = msdag_shape_to_string (fill->shape);
    g_autofree char *wants = msdag_shape_to_string (image->shape);

    msdag_call_fail (call, "fill",
        "fill is %s, but the image is %s; give one number, or one for each channel", has, wants);
    return NULL;
  }
  return fill;
}
