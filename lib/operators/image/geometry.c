/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators that move pixels without scaling, and those that tell positions and sizes. */
#include "operators/image/image.h"

#define CODE "operators/image/geometry.cu"

/* The Bayer pattern that starts at (x, y) of `pattern`, with rows and columns swapped if asked. */
static const char *
move_pattern (const char *pattern, int x, int y, gboolean transposed)
{
  char moved[5] = "";

  if (!pattern)
    return NULL;
  for (int k = 0; k < 4; k++) {
    const int row = transposed ? k % 2 : k / 2, column = transposed ? k / 2 : k % 2;

    moved[k] = pattern[2 * ((row + y) & 1) + ((column + x) & 1)];
  }
  return g_intern_string (moved);
}

/* A map of the given size whose pixel (0, 0) is pixel (x, y) of `image`. NULL on failure. */
static MsdagStage *
new_view (MsdagCall *call, MsdagStage *image, const char *role, int x, int y, int width, int height)
{
  MsdagStage *view = msdag_image_map (image, CODE, role);

  view->traits.bayer = move_pattern (image->traits.bayer, x, y, FALSE);
  view->reads[0]->x = MSDAG_SPAN (x, x);
  view->reads[0]->y = MSDAG_SPAN (y, y);
  msdag_stage_define_int (view, "LEFT", ABS (x));
  msdag_stage_define_int (view, "TOP", ABS (y));
  return msdag_image_set_size (call, view, width, height) ? view : NULL;
}

static const MsdagValue *
lower_crop (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int left = msdag_call_int (call, "left", -G_MAXINT / 2, G_MAXINT / 2);
  const int top = msdag_call_int (call, "top", -G_MAXINT / 2, G_MAXINT / 2);
  const int width = msdag_call_int (call, "width", 1, MSDAG_MAX_FRAME_SIDE);
  const int height = msdag_call_int (call, "height", 1, MSDAG_MAX_FRAME_SIDE);

  if (call->error)
    return NULL;
  if (left < 0 || top < 0 || left + width > image->shape.x || top + height > image->shape.y)
    return msdag_call_fail (call, NULL,
        "a crop of %dx%d at left=%d, top=%d reaches outside the frame, which is %dx%d; make it "
        "fit, or pad the frame first",
        width, height, left, top, image->shape.x, image->shape.y);
  if (width == image->shape.x && height == image->shape.y)
    return msdag_value_stage (image);

  MsdagStage *view = new_view (call, image, "crop", left, top, width, height);

  return view ? msdag_value_stage (view) : NULL;
}

const MsdagValue *
msdag_image_place (
    MsdagCall *call, MsdagStage *image, MsdagStage *fill, int left, int top, int width, int height)
{
  if (width == image->shape.x && height == image->shape.y)
    return msdag_value_stage (image);

  MsdagStage *view = new_view (call, image, "pad", -left, -top, width, height);

  if (!view)
    return NULL;
  view->reads[0]->taps = (double) image->shape.x * image->shape.y / width / height;
  msdag_stage_read (view, fill);
  return msdag_value_stage (view);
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
  return msdag_image_place (
      call, image, fill, left, top, left + image->shape.x + right, top + image->shape.y + bottom);
}

typedef struct {
  gboolean x, y; /* which axes take their index from elsewhere; both swap them */
} Mirror;

static const MsdagValue *
lower_mirror (MsdagCall *call)
{
  const Mirror *mirror = call->op->data;
  MsdagStage *image = msdag_call_image (call, "x");

  if (!image)
    return NULL;

  MsdagStage *stage = msdag_image_map (image, CODE, call->op->name);
  const MsdagTraits *old = &image->traits;

  stage->traits.moved = TRUE;
  if (mirror->x)
    stage->reads[0]->x = MSDAG_ALL;
  if (mirror->y)
    stage->reads[0]->y = MSDAG_ALL;
  if (mirror->x && mirror->y) {
    stage->shape.x = image->shape.y;
    stage->shape.y = image->shape.x;
    stage->traits.bayer = move_pattern (old->bayer, 0, 0, TRUE);
    if (old->pixel_aspect.n)
      stage->traits.pixel_aspect = msdag_ratio (old->pixel_aspect.d, old->pixel_aspect.n);
  } else {
    stage->traits.bayer = move_pattern (
        old->bayer, mirror->x * (image->shape.x - 1), mirror->y * (image->shape.y - 1), FALSE);
  }
  return msdag_value_stage (stage);
}

/* Fails unless `image` can be read at coordinates with the shape and pace of `places`. */
static gboolean
check_places (MsdagCall *call, const MsdagStage *image, const MsdagStage *places)
{
  g_autofree char *image_shape = msdag_shape_to_string (image->shape);
  g_autofree char *places_shape = msdag_shape_to_string (places->shape);

  for (MsdagAxis axis = MSDAG_AXIS_C; axis <= MSDAG_AXIS_N; axis++) {
    const int a = image->shape.size[axis], b = places->shape.size[axis];

    if (a > 1 && b > 1 && a != b)
      msdag_call_fail (call, "xs",
          "the coordinates are %s and the image is %s, which differ along %c; pick one with [k]",
          places_shape, image_shape, MSDAG_AXIS_NAMES[axis]);
  }
  if (places->shape.z)
    msdag_call_fail (call, "xs", "coordinates must be real; pass real and imag as xs and ys");
  if (msdag_stage_has_time (image) && msdag_stage_has_time (places) &&
      !msdag_ratio_equal (image->pace, places->pace))
    msdag_call_fail (call, "xs",
        "the coordinates come at %g items a second and the image at %g; make both from one stream",
        msdag_ratio_value (msdag_stage_rate (places)),
        msdag_ratio_value (msdag_stage_rate (image)));
  return call->error == NULL;
}

static const MsdagValue *
lower_sample (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  MsdagStage *xs = msdag_call_stage (call, "xs"), *ys = msdag_call_stage (call, "ys");
  MsdagStage *fill = msdag_image_get_fill (call, image);

  if (call->error)
    return NULL;

  MsdagStage *stage = msdag_call_combine (call, "sample", (MsdagStage *[]){ xs, ys }, 2);

  if (!stage || !check_places (call, image, stage))
    return NULL;

  MsdagRead *read = msdag_stage_read (stage, image);

  read->y = read->x = MSDAG_ALL;
  read->taps = 4;
  msdag_stage_read (stage, fill ? fill : msdag_stage_constant (call->ir, 0));
  for (MsdagAxis axis = MSDAG_AXIS_C; axis < MSDAG_N_AXES; axis++)
    stage->shape.size[axis] = MAX (stage->shape.size[axis], image->shape.size[axis]);
  stage->traits.pixel_aspect = image->traits.pixel_aspect;
  stage->traits.bayer = NULL;
  stage->cost = 20;
  msdag_stage_use (stage, CODE, "sample");
  msdag_stage_define_int (stage, "FILLS", fill != NULL);
  if (!msdag_image_set_size (call, stage, stage->shape.x, stage->shape.y))
    return NULL;
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_position (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");

  if (!image)
    return NULL;

  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, call->op->name, image);

  stage->shape = (MsdagShape){ .y = image->shape.y, .x = image->shape.x };
  stage->code = call->op->data;
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_length (MsdagCall *call)
{
  const MsdagAxis axis = *(const MsdagAxis *) call->op->data;
  MsdagStage *x =
      axis == MSDAG_AXIS_C ? msdag_call_stage (call, "x") : msdag_call_image (call, "x");

  return x ? msdag_value_number (call->ir, MAX (x->shape.size[axis], 1)) : NULL;
}

static const MsdagValue *
lower_rate (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x");

  return x ? msdag_value_number (call->ir, msdag_ratio_value (msdag_stage_rate (x))) : NULL;
}

const MsdagOperator msdag_image_geometry_operators[] = {
  { "crop", "x, left, top, width, height", "A rectangle of x, which must lie within the frame.",
      "crop(in, 8, 8, 32, 24)", lower_crop },
  { "pad", "x, left, top, right, bottom, fill=0",
      "Adds a border. `fill` is one number, or a list with one for each channel.",
      "pad(in, 8, 8, 8, 8, fill=1)", lower_pad },
  { "flip_x", "x", "Swaps left and right.", "flip_x(in)", lower_mirror,
      &(const Mirror){ .x = TRUE } },
  { "flip_y", "x", "Swaps top and bottom.", "flip_y(in)", lower_mirror,
      &(const Mirror){ .y = TRUE } },
  { "transpose", "x", "Swaps rows and columns. With flip_x after it, a quarter turn clockwise.",
      "in | transpose | flip_x", lower_mirror, &(const Mirror){ TRUE, TRUE } },
  { "sample", "x, xs, ys, fill=...",
      "Reads x bilinearly at the coordinates xs and ys, which give the result its size, "
      "as OpenCV's remap. Pixels outside the frame count as `fill` if it is given, "
      "else as the nearest edge pixel.",
      "sample(in, xpos(in) + 8 * sin(ypos(in) / 10), ypos(in))", lower_sample },
  { "xpos", "x", "Each pixel's column, from 0.", "in * xpos(in) / width(in)", lower_position,
      "return x;" },
  { "ypos", "x", "Each pixel's row, from 0.", "in * ypos(in) / height(in)", lower_position,
      "return y;" },
  { "width", "x", "The number of columns, a constant.", "resize(in, 2 * width(in))", lower_length,
      &(const MsdagAxis){ MSDAG_AXIS_X } },
  { "height", "x", "The number of rows, a constant.", "resize(in, height=2 * height(in))",
      lower_length, &(const MsdagAxis){ MSDAG_AXIS_Y } },
  { "channels", "x", "The number of channels of any value, a constant.",
      "sum(in, over='c') / channels(in)", lower_length, &(const MsdagAxis){ MSDAG_AXIS_C } },
  { "rate", "x",
      "Items a second of any stream, a constant. It is 0 for video without a frame rate.",
      "abs(in - delay(in)) * rate(in)", lower_rate },
  { NULL },
};
