/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators that move pixels without scaling them. */
#include "operators/image/image.h"

#include "picture/fields.h"
#include "picture/view.h"

/* A constant may be wrong, but any other position is held within the `room` that there is. */
static MsdagPosition
get_corner (MsdagCall *call, const char *argument, const MsdagStage *image, int room)
{
  if (msdag_call_value (call, argument)->kind == MSDAG_VALUE_NUMBER)
    return (MsdagPosition){ msdag_call_int (call, argument, -G_MAXINT / 2, G_MAXINT / 2) };

  MsdagPosition corner = msdag_image_get_position (call, argument, image, 0, MAX (room, 0), 1);
  /* A mosaic must keep its pattern. */
  if (corner.varying != NULL && image->about.picture.bayer != NULL) {
    corner.varying = msdag_stage_map (corner.varying, "even", "return in0 () & ~1;");
    corner.varying->type = MSDAG_TYPE_S32;
  }
  return corner;
}

static const MsdagValue *
lower_crop (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int width = msdag_call_int (call, "width", 1, MSDAG_MAX_FRAME_SIDE);
  const int height = msdag_call_int (call, "height", 1, MSDAG_MAX_FRAME_SIDE);

  if (call->error)
    return NULL;

  const MsdagPosition left = get_corner (call, "left", image, image->shape.x - width);
  const MsdagPosition top = get_corner (call, "top", image, image->shape.y - height);
  if (call->error)
    return NULL;
  if (left.fixed < 0 || top.fixed < 0 || left.fixed + width > image->shape.x ||
      top.fixed + height > image->shape.y)
    return msdag_call_fail (call, NULL,
        "a crop of %dx%d at left=%d, top=%d reaches outside the frame, which is %dx%d; make it "
        "fit, or pad the frame first",
        width, height, left.fixed, top.fixed, image->shape.x, image->shape.y);
  if (width == image->shape.x && height == image->shape.y)
    return msdag_value_stage (image);

  MsdagStage *part = msdag_picture_view (image,
      &(MsdagView){ "crop", width, height, left.fixed, top.fixed, .left_by = left.varying,
          .top_by = top.varying });
  part->about.picture.bayer = image->about.picture.bayer;
  return msdag_value_stage (part);
}

MsdagStage *
msdag_image_place (
    MsdagCall *call, MsdagStage *image, MsdagStage *fill, int left, int top, int width, int height)
{
  if (width == image->shape.x && height == image->shape.y)
    return image;
  if (!msdag_image_check_size (call, image, width, height))
    return NULL;
  return msdag_picture_view (
      image, &(MsdagView){ "pad", width, height, -left, -top, .fill = fill });
}

static const MsdagValue *
lower_pad (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int left = msdag_call_int (call, "left", 0, MSDAG_MAX_FRAME_SIDE);
  const int top = msdag_call_int (call, "top", 0, MSDAG_MAX_FRAME_SIDE);
  const int right = msdag_call_int (call, "right", 0, MSDAG_MAX_FRAME_SIDE);
  const int bottom = msdag_call_int (call, "bottom", 0, MSDAG_MAX_FRAME_SIDE);
  MsdagStage *fill = msdag_image_get_fill (call, image);

  if (call->error)
    return NULL;
  return msdag_value_stage (msdag_image_place (
      call, image, fill, left, top, left + image->shape.x + right, top + image->shape.y + bottom));
}

static const MsdagValue *
lower_turn (MsdagCall *call)
{
  const MsdagOrientation *turn = call->op->data;
  MsdagStage *image = msdag_call_image (call, "x");

  return image ? msdag_value_stage (msdag_picture_turn (image, call->op->name, *turn)) : NULL;
}

static const MsdagValue *
lower_deinterlace (MsdagCall *call)
{
  return msdag_value_stage (msdag_picture_deinterlace (msdag_call_image (call, "x")));
}

const MsdagOperator msdag_image_geometry_operators[] = {
  { "crop", "x, left, top, width, height",
      "A rectangle of x, which must lie within the frame. `left` and `top` may be params or "
      "numbers for each frame; those are rounded, and held so that it does.",
      "crop(in, 8, 8, 32, 24)", lower_crop },
  { "pad", "x, left, top, right, bottom, fill=0",
      "Adds a border. `fill` is one number, or a list with one for each channel.",
      "pad(in, 8, 8, 8, 8, fill=1)", lower_pad },
  { "flip_x", "x", "Swaps left and right.", "flip_x(in)", lower_turn,
      &(const MsdagOrientation){ .flip_x = TRUE } },
  { "flip_y", "x", "Swaps top and bottom.", "flip_y(in)", lower_turn,
      &(const MsdagOrientation){ .flip_y = TRUE } },
  { "transpose", "x", "Swaps rows and columns. With flip_x after it, a quarter turn clockwise.",
      "in | transpose | flip_x", lower_turn, &(const MsdagOrientation){ .transpose = TRUE } },
  { "deinterlace", "x",
      "One progressive frame for each interlaced one, at the time of its first field. Still parts "
      "keep all their rows, and moving parts are interpolated from that field. Progressive frames "
      "do not change.",
      "deinterlace(in)", lower_deinterlace },
  { NULL },
};
