/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators along one axis: slice and matrix. */
#include "operators/anywhere/anywhere.h"

#include "operators/weights.h"
#include "picture/fields.h"
#include "picture/view.h"

/* The generator computes this many channels of a place together. */
#define CHANNELS_AT_ONCE 4
#define MOST_UNROLLED_COLUMNS 16

static MsdagAxis
fetch_axis (MsdagCall *call, MsdagShape shape)
{
  guint axes = msdag_call_axes (call, shape);

  if (call->error == NULL && (axes & (axes - 1)) != 0)
    msdag_call_fail (call, "over", "'%s' works along one axis", call->op->name);
  return call->error == NULL ? (MsdagAxis) g_bit_nth_lsf (axes, -1) : MSDAG_AXIS_C;
}

static MsdagStage *
slice_stage (MsdagStage *x, MsdagAxis axis, int start, int stop)
{
  const char name = MSDAG_AXIS_NAMES[axis];
  MsdagShape shape = x->shape;

  shape.size[axis] = stop - start;
  if (axis <= MSDAG_AXIS_X)
    return msdag_picture_view (x,
        &(MsdagView){ "slice", shape.x, shape.y, axis == MSDAG_AXIS_X ? start : 0,
            axis == MSDAG_AXIS_Y ? start : 0 });

  MsdagStage *stage = msdag_stage_move (
      x, "slice", msdag_ir_printf (x->ir, "return in0 (%c = %c + %d);", name, name, start));
  stage->shape = shape;
  stage->about.bins_moved |= axis == MSDAG_AXIS_N && start > 0;
  return stage;
}

static const MsdagValue *
slice_list (MsdagIr *ir, const MsdagList *list, MsdagAxis axis, int start, int stop)
{
  int cut = list->rank == 1 ? 0 : (int) axis;
  gsize inner = 1, length = (gsize) list->size[cut], kept = (gsize) (stop - start), outer;
  MsdagList part = *list;
  double *numbers;

  for (int i = cut + 1; i < list->rank; i++)
    inner *= (gsize) list->size[i];
  outer = msdag_list_length (list) / (length * inner);
  part.size[cut] = stop - start;
  part.numbers = numbers = msdag_ir_alloc0 (ir, outer * kept * inner * sizeof *numbers);
  for (gsize i = 0; i < outer; i++)
    memcpy (numbers + i * kept * inner, list->numbers + (i * length + (gsize) start) * inner,
        kept * inner * sizeof *numbers);
  return msdag_value_list (ir, part);
}

static const MsdagValue *
lower_slice (MsdagCall *call)
{
  const MsdagValue *value = msdag_call_value (call, "x");
  MsdagStage *x = msdag_call_stage (call, "x");
  int start = msdag_call_int (call, "start", -G_MAXINT, G_MAXINT);
  int stop = msdag_call_int (call, "stop", -G_MAXINT, G_MAXINT), length;
  MsdagAxis axis;
  char name;

  if (call->error != NULL)
    return NULL;
  axis = x->shape.n != 0 ? MSDAG_AXIS_N : MSDAG_AXIS_C;
  if (msdag_call_value (call, "over") != NULL)
    axis = fetch_axis (call, x->shape);
  if (call->error != NULL)
    return NULL;
  name = MSDAG_AXIS_NAMES[axis];
  length = x->shape.size[axis];
  start += start < 0 ? length : 0;
  stop += stop < 0 ? length : 0;
  if (start < 0 || start >= stop || stop > length)
    return msdag_call_fail (call, start < 0 || start >= length ? "start" : "stop",
        "cannot keep %d to %d along %c of a value that is %s; "
        "start must be below stop, and both from 0 to %d",
        start, stop, name, msdag_stage_shape_text (x), length);
  if (value->kind == MSDAG_VALUE_LIST)
    return slice_list (call->ir, &value->list, axis, start, stop);

  return msdag_value_stage (slice_stage (x, axis, start, stop));
}

/* The sum of products, as a loop unless it is short. */
static const char *
write_product (MsdagIr *ir, char axis, int columns)
{
  g_autoptr (GString) code = g_string_new ("float sum = 0;\n");
  const gboolean written_out = columns <= CHANNELS_AT_ONCE;

  if (!written_out)
    g_string_append_printf (code, "%sfor (int i = 0; i < %d; i++)\n  ",
        columns <= MOST_UNROLLED_COLUMNS ? "UNROLL\n" : "", columns);
  for (int i = 0; i < (written_out ? columns : 1); i++) {
    const char place = (char) (written_out ? '0' + i : 'i');
    g_string_append_printf (
        code, "sum = fmaf (in0 (%c = %c), in1 (c = %c, n = %c), sum);\n", axis, place, place, axis);
  }
  return msdag_ir_printf (ir, "%sreturn sum;", code->str);
}

static const MsdagValue *
lower_matrix (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stage (call, "x"), *stage;
  const MsdagWeights weights = msdag_call_weights (call, "weights");
  MsdagAxis axis = call->error == NULL ? fetch_axis (call, x->shape) : MSDAG_AXIS_C;
  char name = MSDAG_AXIS_NAMES[axis];
  const int rows = weights.rows, columns = weights.columns;

  if (call->error != NULL)
    return NULL;
  if (columns != x->shape.size[axis])
    return msdag_call_fail (call, "weights",
        "the matrix is %d rows of %d, but the value is %s; each row needs %d numbers, "
        "one for each place along %c",
        rows, columns, msdag_stage_shape_text (x), x->shape.size[axis], name);

  if (axis == MSDAG_AXIS_Y)
    x = msdag_picture_deinterlace (x);
  stage = msdag_stage_map (x, "matrix", write_product (call->ir, name, columns));
  msdag_stage_read (stage, msdag_weights_to_stage (call->ir, &weights, MSDAG_AXIS_N, MSDAG_AXIS_C));
  stage->shape.size[axis] = rows;
  if (axis <= MSDAG_AXIS_X) {
    msdag_read_all_along (stage->reads[0], 1U << axis);
    msdag_describe_warp (stage);
  }
  stage->cost = columns;
  if (columns > CHANNELS_AT_ONCE)
    stage->reads[0]->runs = stage->reads[1]->runs = columns;
  return msdag_call_result (call, stage);
}

const MsdagOperator msdag_axis_operators[] = {
  { "slice", "x, start, stop, over=...",
      "Keeps the places from start up to, but not including, stop along one axis: by default n if "
      "x has it, else c. Negative places count from the end.",
      "in | frames(256) | rfft | abs | slice(0, 64)", lower_slice },
  { "matrix", "x, weights, over='c'",
      "Multiplies by a matrix along one axis. Each row of weights makes one channel, or one place "
      "along that axis. A weight may be a param.",
      "matrix(in, [[0.4, 0.8, 0.2], [0.3, 0.7, 0.2], [0.3, 0.5, 0.1]])", lower_matrix },
  { NULL },
};
