/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales a picture. */
#include "picture/resize.h"

#include "picture/alpha.h"
#include "picture/describe.h"
#include "picture/fields.h"

/* Unrolled taps let a CPU vectorise along the row, but each one adds to the time to compile. */
#define MOST_UNROLLED_TAPS 12

static const char *const roles[] = {
  [MSDAG_RESIZE_NEAREST] = "resize_nearest",
  [MSDAG_RESIZE_LINEAR] = "resize_linear",
  [MSDAG_RESIZE_CUBIC] = "resize_cubic",
  [MSDAG_RESIZE_AREA] = "resize_area",
  [MSDAG_RESIZE_TRIANGLE] = "resize_triangle",
};

typedef struct {
  MsdagResizeMethod method;
  int width, height;
} Resizing;

typedef struct {
  gint64 first, last;
} Taps;

/* The source pixels that the stage code reads for pixel i. */
static Taps
find_taps (MsdagResizeMethod method, MsdagRatio scale, gint64 i)
{
  const gint64 centre = (2 * i + 1) * scale.n, reach = 2 * MAX (scale.n, scale.d);
  const gint64 before = (centre + scale.d) / (2 * scale.d) - 1;

  switch (method) {
    case MSDAG_RESIZE_NEAREST:
      return (Taps){ centre / (2 * scale.d), centre / (2 * scale.d) };
    case MSDAG_RESIZE_LINEAR:
      return (Taps){ before, before + 1 };
    case MSDAG_RESIZE_CUBIC:
      return (Taps){ before - 1, before + 2 };
    case MSDAG_RESIZE_TRIANGLE:
      return (Taps){ msdag_scale_floor (centre - reach + scale.d, 1, 2 * scale.d),
        (centre + reach - scale.d - 1) / (2 * scale.d) };
    default:
      return (Taps){ i * scale.n / scale.d, ((i + 1) * scale.n - 1) / scale.d };
  }
}

/* Gives read 0 its footprint along an axis, and defines FROM and TO with `suffix`. Returns the most
 * taps that a pixel has along it. */
static int
scale_axis (MsdagStage *stage, MsdagResizeMethod method, MsdagAxis axis, const char *suffix)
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
  stage->cost *= (double) most_taps;
  msdag_stage_define_int (stage, msdag_ir_printf (stage->ir, "FROM%s", suffix), scale.n);
  msdag_stage_define_int (stage, msdag_ir_printf (stage->ir, "TO%s", suffix), scale.d);
  return (int) most_taps;
}

static MsdagStage *
new_resized (MsdagStage *image, MsdagResizeMethod method, int width, int height)
{
  MsdagStage *stage = msdag_stage_map_from (image, "picture/resize.cu", roles[method]);

  stage->shape.x = width;
  stage->shape.y = height;
  stage->cost = 3;
  stage->as.map.period = 1;
  msdag_describe_move (stage,
      (MsdagMove){ .step_x = msdag_ratio (image->shape.x, width),
          .step_y = msdag_ratio (image->shape.y, height) });
  return stage;
}

static MsdagStage *
resize_along (MsdagStage *image, MsdagResizeMethod method, MsdagAxis axis, int size)
{
  if (image->shape.size[axis] == size)
    return image;

  const gboolean along_x = axis == MSDAG_AXIS_X;
  MsdagStage *stage =
      new_resized (image, method, along_x ? size : image->shape.x, along_x ? image->shape.y : size);
  stage->reads[0]->x = stage->reads[0]->y = MSDAG_SPAN (0, 0);

  const int taps = scale_axis (stage, method, axis, "");
  stage->reads[0]->runs = taps;
  stage->as.map.folding_cost = 2 * taps;
  msdag_stage_define_int (stage, "ALONG_X", along_x);
  msdag_stage_define_int (stage, "TAPS", taps);
  msdag_stage_define (stage, "UNROLLING", taps <= MOST_UNROLLED_TAPS ? "UNROLL" : "");
  return stage;
}

/* A MsdagResampler. */
static MsdagStage *
resize (MsdagStage *image, MsdagStage *no_fill, gconstpointer data)
{
  const Resizing *to = data;

  if (to->method == MSDAG_RESIZE_NEAREST || to->method == MSDAG_RESIZE_LINEAR) {
    MsdagStage *stage = new_resized (image, to->method, to->width, to->height);
    scale_axis (stage, to->method, MSDAG_AXIS_X, "_X");
    scale_axis (stage, to->method, MSDAG_AXIS_Y, "_Y");
    return stage;
  }
  /* One axis at a time, in the order that leaves less between the two. If that is the same, the
   * pass along x takes the fewer rows. */
  const gint64 x_first = (gint64) to->width * image->shape.y;
  const gint64 y_first = (gint64) to->height * image->shape.x;
  if (x_first < y_first || (x_first == y_first && to->height > image->shape.y))
    image = resize_along (image, to->method, MSDAG_AXIS_X, to->width);
  image = resize_along (image, to->method, MSDAG_AXIS_Y, to->height);
  return resize_along (image, to->method, MSDAG_AXIS_X, to->width);
}

MsdagStage *
msdag_picture_resize (MsdagStage *image, MsdagResizeMethod method, int width, int height)
{
  Resizing to = { method, width, height };

  if (image->shape.x == width && image->shape.y == height)
    return image;
  if (image->shape.y != height)
    image = msdag_picture_deinterlace (image);
  if (method == MSDAG_RESIZE_TRIANGLE && width >= image->shape.x && height >= image->shape.y)
    to.method = MSDAG_RESIZE_LINEAR;
  if (method != MSDAG_RESIZE_NEAREST)
    return msdag_alpha_resample (image, NULL, resize, &to, method == MSDAG_RESIZE_CUBIC);

  MsdagStage *stage = resize (image, NULL, &to);
  stage->as.map.moves = TRUE;
  msdag_alpha_follow (stage);
  return stage;
}
