/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* resize and letterbox. */
#include "operators/image/image.h"

#define CODE "operators/image/resize.cu"

typedef enum {
  METHOD_NEAREST,
  METHOD_LINEAR,
  METHOD_CUBIC,
  METHOD_AREA,
} Method;

static const char *const method_names[] = { "nearest", "linear", "cubic", "area", NULL };
static const char *const method_roles[] = { "resize_nearest", "resize_linear", "resize_cubic",
  "resize_area" };

typedef struct {
  gint64 first, last;
} Taps;

/* The source pixels that the stage code reads for pixel i. */
static Taps
find_taps (Method method, MsdagRatio scale, gint64 i)
{
  const gint64 centre = (2 * i + 1) * scale.n;
  const gint64 before = (centre + scale.d) / (2 * scale.d) - 1;

  switch (method) {
    case METHOD_NEAREST:
      return (Taps){ centre / (2 * scale.d), centre / (2 * scale.d) };
    case METHOD_LINEAR:
      return (Taps){ before, before + 1 };
    case METHOD_CUBIC:
      return (Taps){ before - 1, before + 2 };
    default:
      return (Taps){ i * scale.n / scale.d, ((i + 1) * scale.n - 1) / scale.d };
  }
}

/* Gives read 0 its footprint along an axis, and defines FROM and TO with `suffix`. */
static void
scale_axis (MsdagStage *stage, Method method, MsdagAxis axis, const char *suffix)
{
  MsdagRead *read = stage->reads[0];
  const MsdagRatio scale = msdag_ratio (read->source->shape.size[axis], stage->shape.size[axis]);
  MsdagFootprint footprint = MSDAG_SCALED (scale.n, scale.d, G_MAXINT, G_MININT);
  gint64 most_taps = 1;

  /* The taps repeat after scale.d pixels. */
  for (gint64 i = 0; i < scale.d; i++) {
    const Taps taps = find_taps (method, scale, i);

    footprint.lo = MIN (footprint.lo, taps.first - i * scale.n / scale.d);
    footprint.hi = MAX (footprint.hi, taps.last - i * scale.n / scale.d);
    most_taps = MAX (most_taps, taps.last - taps.first + 1);
  }
  *(axis == MSDAG_AXIS_X ? &read->x : &read->y) = footprint;
  read->taps *= (double) most_taps;
  stage->cost = 3 * read->taps;
  msdag_stage_define_int (stage, msdag_ir_printf (stage->ir, "FROM%s", suffix), scale.n);
  msdag_stage_define_int (stage, msdag_ir_printf (stage->ir, "TO%s", suffix), scale.d);
}

/* NULL, with the call failed, past the limits. */
static MsdagStage *
new_resized (MsdagCall *call, MsdagStage *image, Method method, int width, int height)
{
  MsdagStage *stage = msdag_image_map (image, CODE, method_roles[method]);

  if (!msdag_image_set_size (call, stage, width, height))
    return NULL;
  stage->traits.bayer = NULL;
  if (image->traits.pixel_aspect.n)
    stage->traits.pixel_aspect = msdag_ratio_multiply (image->traits.pixel_aspect,
        msdag_ratio ((gint64) image->shape.x * height, (gint64) image->shape.y * width));
  return stage;
}

static MsdagStage *
resize_along (MsdagCall *call, MsdagStage *image, Method method, MsdagAxis axis, int size)
{
  if (!image || image->shape.size[axis] == size)
    return image;

  const gboolean along_x = axis == MSDAG_AXIS_X;
  MsdagStage *stage = new_resized (
      call, image, method, along_x ? size : image->shape.x, along_x ? image->shape.y : size);

  if (!stage)
    return NULL;
  stage->reads[0]->x = stage->reads[0]->y = MSDAG_SPAN (0, 0);
  scale_axis (stage, method, axis, "");
  msdag_stage_define_int (stage, "ALONG_X", along_x);
  msdag_stage_define_int (stage, "TAPS", (gint64) stage->reads[0]->taps);
  return stage;
}

static MsdagStage *
resize (MsdagCall *call, MsdagStage *image, Method method, int width, int height)
{
  if (image->shape.x == width && image->shape.y == height)
    return image;
  if (MAX (image->shape.x, image->shape.y) > MSDAG_MAX_FRAME_SIDE) {
    msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "x",
        "this image is %dx%d, past the limit on frame size, %dx%d", image->shape.x, image->shape.y,
        MSDAG_MAX_FRAME_SIDE, MSDAG_MAX_FRAME_SIDE);
    return NULL;
  }
  if (method == METHOD_CUBIC || method == METHOD_AREA) {
    /* In the order that leaves less between the two passes. */
    if ((gint64) width * image->shape.y < (gint64) height * image->shape.x)
      image = resize_along (call, image, method, MSDAG_AXIS_X, width);
    image = resize_along (call, image, method, MSDAG_AXIS_Y, height);
    return resize_along (call, image, method, MSDAG_AXIS_X, width);
  }

  MsdagStage *stage = new_resized (call, image, method, width, height);

  if (stage) {
    scale_axis (stage, method, MSDAG_AXIS_X, "_X");
    scale_axis (stage, method, MSDAG_AXIS_Y, "_Y");
  }
  return stage;
}

/* size * to / from, with halves rounded up, and at least 1. */
static int
scale_size (gint64 size, gint64 to, gint64 from)
{
  const gint64 scaled = (2 * size * to + from) / (2 * from);

  return (int) CLAMP (scaled, 1, G_MAXINT);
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
  const Method method = msdag_call_choice (call, "method", method_names);

  if (call->error)
    return NULL;
  if (!width && !height)
    return msdag_call_fail (call, NULL, "resize needs a width, a height, or both");

  MsdagStage *result = resize (call, image, method,
      width ? width : scale_size (image->shape.x, height, image->shape.y),
      height ? height : scale_size (image->shape.y, width, image->shape.x));

  return result ? msdag_value_stage (result) : NULL;
}

static const MsdagValue *
lower_letterbox (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "x");
  const int width = get_size (call, "width"), height = get_size (call, "height");
  MsdagStage *fill = msdag_image_get_fill (call, image);

  if (call->error)
    return NULL;

  const int fit_width = MIN (width, scale_size (image->shape.x, height, image->shape.y));
  const int fit_height = MIN (height, scale_size (image->shape.y, width, image->shape.x));
  MsdagStage *fitted = resize (call, image, METHOD_LINEAR, fit_width, fit_height);

  if (!fitted)
    return NULL;
  return msdag_image_place (
      call, fitted, fill, (width - fit_width) / 2, (height - fit_height) / 2, width, height);
}

const MsdagOperator msdag_image_resize_operators[] = {
  { "resize", "x, width=..., height=..., method='linear'",
      "Scales, with pixel centres at halves. The method is 'nearest', 'linear', "
      "'cubic' (a = -0.75) or 'area' (weights by overlap; best for shrinking). A size that is left "
      "out keeps the proportions, and the pixel aspect ratio keeps the display's shape.",
      "resize(in, 160, 120, method='area')", lower_resize },
  { "letterbox", "x, width, height, fill=0",
      "A linear resize to the largest size that fits (halves round up), centred in a frame of "
      "`fill` (offsets round down).",
      "letterbox(in, 640, 640, fill=0.45)", lower_letterbox },
  { NULL },
};
