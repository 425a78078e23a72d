/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of rows whose members may be params. */
#include "operators/weights.h"

static MsdagList
measure (MsdagShape shape, int rank)
{
  MsdagList list = { rank, .axis = MSDAG_AXIS_C };

  for (int axis = 0; rank == 1 && axis < MSDAG_AXIS_Z; axis++)
    if (shape.size[axis] > 1)
      list.axis = (MsdagAxis) axis;
  for (int i = 0; i < rank; i++)
    list.size[i] = MAX (shape.size[rank == 1 ? (int) list.axis : i], 1);
  return list;
}

const MsdagValue *
msdag_value_stage_list (MsdagStage *stage, int rank)
{
  MsdagValue *value = msdag_ir_alloc0 (stage->ir, sizeof *value);

  *value = (MsdagValue){ MSDAG_VALUE_STAGE, .list = measure (stage->shape, rank), .stage = stage };
  return value;
}

MsdagList
msdag_value_get_extent (const MsdagValue *value)
{
  if (value->kind != MSDAG_VALUE_STAGE || value->list.rank > 0)
    return value->list;

  const MsdagShape shape = value->stage->shape;
  const int long_axes = (shape.y > 1) + (shape.x > 1) + (shape.c > 1) + (shape.n > 1);
  if (msdag_stage_has_time (value->stage))
    return (MsdagList){ 0 };
  if (msdag_shape_is_image (shape) && shape.n <= 1)
    return measure (shape, shape.c > 1 ? 3 : 2);
  return measure (shape, long_axes == 1 ? 1 : 0);
}

static gboolean
is_real_array (const MsdagValue *value, const MsdagList *extent)
{
  return value->kind == MSDAG_VALUE_STAGE && !msdag_stage_has_time (value->stage) &&
      msdag_shape_elements (value->stage->shape) == (gint64) msdag_list_length (extent);
}

MsdagWeights
msdag_call_weights (MsdagCall *call, const char *argument)
{
  const MsdagValue *value = msdag_call_value (call, argument);
  const MsdagList list = value != NULL ? msdag_value_get_extent (value) : (MsdagList){ 0 };
  MsdagWeights weights = { MAX (list.rank, 1), list.rank == 2 ? list.size[0] : 1,
    list.rank > 0 ? list.size[list.rank - 1] : 1, list.numbers };

  if (value == NULL || call->error != NULL)
    return weights;
  if (value->kind == MSDAG_VALUE_NUMBER)
    weights.numbers = &value->number;
  else if (is_real_array (value, &list))
    weights.stage = value->stage;
  if (list.rank > 2 || (weights.numbers == NULL && weights.stage == NULL))
    msdag_call_fail (call, argument,
        "'%s' of '%s' must be a list of real constants and params, or a list of such rows, but is "
        "%s",
        argument, call->op->name, msdag_value_describe (call->ir, value));
  return weights;
}

static MsdagStage *
lay_out_numbers (MsdagIr *ir, const MsdagWeights *weights, MsdagShape shape, gboolean turned)
{
  const gsize rows = (gsize) weights->rows, columns = (gsize) weights->columns;
  g_autofree double *numbers = g_new (double, (rows * columns));

  for (gsize row = 0; row < rows; row++)
    for (gsize column = 0; column < columns; column++)
      numbers[turned ? column * rows + row : row * columns + column] =
          weights->numbers[row * columns + column];
  return msdag_stage_table (ir, shape, numbers);
}

MsdagStage *
msdag_weights_to_stage (MsdagIr *ir, const MsdagWeights *weights, MsdagAxis down, MsdagAxis across)
{
  MsdagShape shape = { 0 };

  shape.size[down] = weights->rows;
  shape.size[across] = weights->columns;
  if (weights->numbers != NULL)
    return lay_out_numbers (ir, weights, shape, down > across);

  const char row = MSDAG_AXIS_NAMES[down], column = MSDAG_AXIS_NAMES[across];
  const char along = MSDAG_AXIS_NAMES[measure (weights->stage->shape, 1).axis];
  MsdagStage *stage = msdag_stage_new (ir, MSDAG_STAGE_MAP, "weights", NULL);
  MsdagRead *read = msdag_stage_read (stage, weights->stage);

  read->y = read->x = MSDAG_ALL;
  stage->shape = shape;
  stage->cost = 0;
  stage->code.text = weights->rank == 2
      ? msdag_ir_printf (ir, "return in0 (y = %c, x = %c);", row, column)
      : msdag_ir_printf (ir, "return in0 (%c = %c);", along, column);
  return stage;
}
