/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The group of image operators, and their common steps. */
#include "operators/image/image.h"

#include <math.h>

const MsdagOperatorGroup msdag_image_operators = {
  "Images",
  (const MsdagOperator *const[]){ msdag_image_channel_operators, msdag_image_separable_operators,
      msdag_image_filter_operators, msdag_image_bilateral_operators, msdag_image_lut3d_operators,
      msdag_image_resize_operators, msdag_image_geometry_operators, msdag_image_compose_operators,
      msdag_image_transform_operators, msdag_image_sample_operators, msdag_image_measure_operators,
      msdag_image_curve_operators, msdag_image_pixelate_operators, NULL },
};

MsdagStage *
msdag_image_get_real (MsdagCall *call, const char *argument)
{
  MsdagStage *image = msdag_call_image (call, argument);

  if (image && image->shape.z)
    msdag_call_fail (
        call, argument, "%s needs a real image; take abs, real or imag of it", call->op->name);
  return call->error ? NULL : image;
}

MsdagStage *
msdag_image_get_picture (MsdagCall *call, const char *argument)
{
  MsdagStage *image = msdag_image_get_real (call, argument);

  if (image && (image->shape.c == 2 || image->shape.c > 4))
    msdag_call_fail (call, argument,
        "%s needs 1, 3 or 4 channels, but this has %d; pick one with [k], or join three with merge",
        call->op->name, image->shape.c);
  return call->error ? NULL : image;
}

MsdagStage *
msdag_image_get_number (MsdagCall *call, const char *argument, const MsdagStage *image)
{
  MsdagStage *number = msdag_call_stage (call, argument);

  if (call->error)
    return NULL;
  if (msdag_shape_elements (number->shape) != 1)
    msdag_call_fail (call, argument,
        "'%s' of '%s' must be a constant, a param or one number for each frame, but is %s",
        argument, call->op->name,
        msdag_value_describe (call->ir, msdag_call_value (call, argument)));
  else if (msdag_stage_has_time (image))
    msdag_call_check_rates (call, image, number);
  return call->error ? NULL : number;
}

MsdagPosition
msdag_image_get_position (
    MsdagCall *call, const char *argument, const MsdagStage *image, int lo, int hi, int sign)
{
  if (msdag_call_value (call, argument)->kind == MSDAG_VALUE_NUMBER) {
    const double given = msdag_call_number (call, argument, -INFINITY, INFINITY);

    return (MsdagPosition){ sign * (int) floor (CLAMP (given, lo, hi) + 0.5) };
  }

  MsdagStage *number = msdag_image_get_number (call, argument, image);
  if (number == NULL)
    return (MsdagPosition){ 0 };

  MsdagStage *stage = msdag_stage_map (number, "position",
      "const float given = in0 (), held = given > LOW ? (given < HIGH ? given : HIGH) : LOW;\n"
      "  return SIGN * ((int) (held - LOW + 0.5f) + LOW);");
  stage->type = MSDAG_TYPE_S32;
  msdag_stage_define_int (stage, "LOW", lo);
  msdag_stage_define_int (stage, "HIGH", hi);
  msdag_stage_define_int (stage, "SIGN", sign);
  return (MsdagPosition){ 0, stage };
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
