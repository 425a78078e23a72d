/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathers elements from computed places. */
#include "operators/anywhere/anywhere.h"

#include "operators/weights.h"
#include "picture/describe.h"
#include "picture/fields.h"

#include <math.h>

/* A computed place is held within the axis, but a constant one outside it is a mistake. */
static void
check_constant_places (MsdagCall *call, const MsdagStage *x, gint64 length)
{
  const MsdagValue *value = msdag_call_value (call, "places");
  const gboolean is_list = value->kind == MSDAG_VALUE_LIST;
  const gsize count =
      is_list ? msdag_list_length (&value->list) : value->kind == MSDAG_VALUE_NUMBER;

  for (gsize i = 0; i < count && call->error == NULL; i++) {
    const double place = is_list ? value->list.numbers[i] : value->number;

    if (round (place) < 0 || round (place) >= (double) length)
      msdag_call_fail (call, "places",
          "cannot take place %.10g of a value that is %s; places go from 0 to %" G_GINT64_FORMAT,
          place, msdag_stage_shape_text (x), length - 1);
  }
}

/* A flat list of places would lie along c. Here it lies along the axis that it picks from. */
static MsdagStage *
lay_out_places (MsdagCall *call, const MsdagStage *x, MsdagStage *places, guint axes)
{
  const MsdagList extent = msdag_value_get_extent (msdag_call_value (call, "places"));
  const MsdagAxis axis = msdag_axes_get_result (axes);

  if (extent.rank != 1 || extent.axis != MSDAG_AXIS_C)
    return places;

  const MsdagAxisList from = msdag_axes_list (1U << MSDAG_AXIS_C),
                      to = msdag_axes_list (1U << axis);
  if (axis != MSDAG_AXIS_C)
    return msdag_stage_rename (places, &from, &to);

  /* With an n of its own, it stays along c even if it is as long as a frame. */
  places = msdag_stage_copy (places, "places");
  places->shape.n = MIN (x->shape.n, 1);
  return places;
}

/* A map that reads `x` and `places`, lined up along every axis that is not among `axes`. */
static MsdagStage *
line_up (MsdagCall *call, MsdagStage *x, MsdagStage *places, guint axes)
{
  MsdagStage *operands[] = { x, places };

  if (axes & 1U << MSDAG_AXIS_Y)
    operands[0] = msdag_picture_deinterlace (x);
  msdag_picture_align_fields (operands, 2);
  x = operands[0];

  /* This stands in for x, with only the axes that have to agree. */
  operands[0] = msdag_stage_map (x, "take", "return 0;");
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (axes & 1U << axis)
      operands[0]->shape.size[axis] = 1;

  MsdagStage *stage = msdag_call_combine (call, "take", operands, 2);
  if (stage == NULL)
    return NULL;
  stage->reads[0]->source = x;
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (axis != MSDAG_AXIS_C && (axes & 1U << axis))
      stage->shape.size[axis] = operands[1]->shape.size[axis];
  return stage;
}

static void
describe_result (MsdagStage *stage, guint axes)
{
  const MsdagStage *x = stage->reads[0]->source, *places = stage->reads[1]->source;
  MsdagPicture *picture = &stage->about.picture;

  /* A table that is read at places made from the pixels leaves the pixels where they are. */
  if ((axes & MSDAG_PICTURE_AXES) && x->about.picture.from_pixels &&
      msdag_shape_is_image (x->shape)) {
    *picture = x->about.picture;
    msdag_describe_warp (stage);
  }
  if (stage->shape.c > 1)
    picture->bayer = NULL;
  if (axes & 1U << MSDAG_AXIS_C)
    picture->alpha_channel &= !x->about.picture.from_pixels;
  if ((axes & 1U << MSDAG_AXIS_N) && x->about.transform_size > 0) {
    stage->about.transform_size = x->about.transform_size;
    stage->about.bins_moved = TRUE;
  }
  stage->about.logarithmic = x->about.logarithmic;
  if (x->type == MSDAG_TYPE_F64 && places->type == MSDAG_TYPE_F64)
    stage->type = MSDAG_TYPE_F64;
}

static const MsdagValue *
lower_take (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stage (call, "x"), *places = msdag_call_stage (call, "places");
  const guint axes = msdag_call_axes_or_n (call, x);

  if (call->error != NULL)
    return NULL;
  if (places->shape.z != 0)
    return msdag_call_fail (
        call, "places", "places must be real, and these are complex; take their abs, real or imag");

  const gint64 length = msdag_shape_count_along (x->shape, axes);
  check_constant_places (call, x, length);

  MsdagStage *stage = line_up (call, x, lay_out_places (call, x, places, axes), axes);
  if (stage == NULL)
    return NULL;
  msdag_read_all_along (stage->reads[0], axes);
  stage->reads[1]->wide = TRUE;
  stage->cost = 8;
  msdag_stage_use (stage, "operators/anywhere/take.cu", "take");
  msdag_stage_define (stage, "PLACE_TYPE", msdag_type_name (places->type));
  msdag_stage_define_int (stage, "LENGTH", length);
  msdag_stage_define (stage, "ELEMENT",
      msdag_ir_printf (
          call->ir, "in0 (%s)", msdag_write_indices (x, msdag_axes_list (axes), "place")));
  describe_result (stage, axes);
  return msdag_call_result (call, stage);
}

const MsdagOperator msdag_take_operators[] = {
  { "take", "x, places, over=...",
      "The elements of x at `places` along n, or along the axes named, which count as one. Other "
      "axes line up as in arithmetic, so `places` may be an image, and x its lookup table. A place "
      "is rounded and held within the axis, and NaN gives NaN.",
      "g = luma(in); take(cumsum(histogram(g)), 255 * g) / (width(g) * height(g))", lower_take },
  { NULL },
};
