/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Works a pointwise function out on the host, where its operands allow that. */
#include "operators/anywhere/fold.h"

#define MAX_OPERANDS 3

/* The list whose shape the result has, with `*all_constant` TRUE when the operands are numbers and
 * lists of that one shape. */
static const MsdagList *
find_common_list (MsdagCall *call, gboolean *all_constant)
{
  const MsdagList *common = NULL;

  *all_constant = FALSE;
  for (guint i = 0; i < msdag_call_count (call); i++) {
    const MsdagValue *value = msdag_call_nth (call, i);
    MsdagShape mine, theirs;

    if (value->kind == MSDAG_VALUE_NUMBER)
      continue;
    if (value->kind != MSDAG_VALUE_LIST)
      return NULL;
    if (common == NULL || msdag_list_length (common) == 1)
      common = &value->list;
    mine = msdag_list_shape (&value->list);
    theirs = msdag_list_shape (common);
    if (msdag_list_length (&value->list) != 1 && memcmp (&mine, &theirs, sizeof mine) != 0)
      return NULL;
  }
  *all_constant = TRUE;
  return common;
}

const MsdagValue *
msdag_fold_constants (MsdagCall *call, MsdagFold *fold)
{
  gboolean all_constant;
  const MsdagList *common = find_common_list (call, &all_constant);
  guint count = MIN (msdag_call_count (call), MAX_OPERANDS);
  const double *sources[MAX_OPERANDS];
  gsize steps[MAX_OPERANDS], length = common != NULL ? msdag_list_length (common) : 1;
  double args[MAX_OPERANDS] = { 0 }, *numbers;
  MsdagList list;

  if (!all_constant)
    return NULL;
  for (guint i = 0; i < count; i++) {
    const MsdagValue *value = msdag_call_nth (call, i);
    gboolean is_list = value->kind == MSDAG_VALUE_LIST;

    sources[i] = is_list ? value->list.numbers : &value->number;
    steps[i] = is_list && msdag_list_length (&value->list) > 1;
  }
  numbers = msdag_ir_alloc0 (call->ir, length * sizeof *numbers);
  for (gsize k = 0; k < length; k++) {
    for (guint i = 0; i < count; i++)
      args[i] = sources[i][k * steps[i]];
    numbers[k] = fold (args);
  }
  if (common == NULL)
    return msdag_value_number (call->ir, numbers[0]);
  list = *common;
  list.numbers = numbers;
  return msdag_value_list (call->ir, list);
}

MsdagStage *
msdag_fold_uniforms (MsdagIr *ir, const char *role, MsdagFold *fold, MsdagStage **operands)
{
  MsdagStage *stage;

  for (guint i = 0; operands[i] != NULL; i++)
    if (!msdag_stage_is_uniform (operands[i]))
      return NULL;
  stage = msdag_stage_new (ir, MSDAG_STAGE_UNIFORM, role, NULL);
  stage->type = MSDAG_TYPE_F64;
  stage->as.uniform = fold;
  for (guint i = 0; operands[i] != NULL; i++)
    msdag_stage_read (stage, operands[i]);
  return stage;
}
