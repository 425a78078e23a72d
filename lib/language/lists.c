/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds constant lists. */
#include "language/evaluator.h"

#include <string.h>

static MsdagList
as_list (const MsdagValue *value)
{
  return value->kind == MSDAG_VALUE_LIST ? value->list : (MsdagList){ .numbers = &value->number };
}

static gboolean
check_members (MsdagEvaluator *evaluator, const MsdagOperand *members, guint count)
{
  MsdagList first = as_list (members[0].value);

  if (first.rank == G_N_ELEMENTS (first.size))
    return msdag_place_fail (
        members[0].place, &evaluator->error, MSDAG_ERROR_GRAPH, "lists go at most three deep");
  for (guint i = 1; i < count; i++) {
    MsdagList member = as_list (members[i].value);

    if (member.rank != first.rank)
      return msdag_place_fail (members[i].place, &evaluator->error, MSDAG_ERROR_GRAPH,
          "the members of a list must be alike, but the first is %s and this is %s",
          msdag_value_describe (evaluator->ir, members[0].value),
          msdag_value_describe (evaluator->ir, members[i].value));
    for (int axis = 0; axis < first.rank; axis++)
      if (member.size[axis] != first.size[axis])
        return msdag_place_fail (members[i].place, &evaluator->error, MSDAG_ERROR_GRAPH,
            "rows must be equally long, but the first has %d and this has %d", first.size[axis],
            member.size[axis]);
  }
  return TRUE;
}

const MsdagValue *
msdag_evaluator_join (
    MsdagEvaluator *evaluator, const MsdagOperand *members, guint count, MsdagPlace place)
{
  MsdagList row = as_list (members[0].value);
  gsize length = msdag_list_length (&row);
  double *numbers;

  if (!check_members (evaluator, members, count) ||
      !msdag_evaluator_add_constants (evaluator, (gint64) (length * count), place))
    return NULL;
  numbers = msdag_ir_alloc0 (evaluator->ir, length * count * sizeof *numbers);
  for (guint i = 0; i < count; i++)
    memcpy (numbers + i * length, as_list (members[i].value).numbers, length * sizeof *numbers);
  return msdag_value_list (evaluator->ir,
      (MsdagList){
          row.rank + 1, { (int) count, row.size[0], row.size[1] }, MSDAG_AXIS_C, numbers });
}

const MsdagValue *
msdag_evaluator_join_strings (MsdagEvaluator *evaluator, const MsdagOperand *members, guint count)
{
  for (guint i = 0; i < count; i++)
    if (members[i].value->kind != MSDAG_VALUE_STRING)
      return NULL;

  const char **strings = msdag_ir_alloc0 (evaluator->ir, (count + 1) * sizeof *strings);
  for (guint i = 0; i < count; i++)
    strings[i] = members[i].value->string;
  return msdag_value_strings (evaluator->ir, strings);
}
