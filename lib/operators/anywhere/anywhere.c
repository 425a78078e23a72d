/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The "Anywhere" section of the reference, and the helpers that its operators share. */
#include "operators/anywhere/anywhere.h"

static const MsdagOperator *const tables[] = {
  msdag_sign_operators,
  msdag_maths_operators,
  msdag_complex_operators,
  msdag_channel_operators,
  msdag_axis_operators,
  msdag_rename_operators,
  msdag_lookup_operators,
  msdag_take_operators,
  msdag_reduction_operators,
  msdag_cumsum_operators,
  msdag_topk_operators,
  msdag_histogram_operators,
  msdag_history_operators,
  msdag_tensor_operators,
  NULL,
};

const MsdagOperatorGroup msdag_anywhere_operators = { "Anywhere", tables };

const char *
msdag_stage_shape_text (const MsdagStage *stage)
{
  return msdag_ir_own (stage->ir, msdag_shape_to_string (stage->shape), g_free);
}

MsdagStage **
msdag_call_operands (MsdagCall *call, gboolean *wide)
{
  guint count = msdag_call_count (call);
  MsdagStage **operands = msdag_ir_alloc0 (call->ir, (count + 1) * sizeof (MsdagStage *));
  gboolean grows = FALSE;

  *wide = TRUE;
  for (guint i = 0; i < count; i++) {
    const MsdagValue *value = msdag_call_nth (call, i);

    if (value != NULL && value->kind == MSDAG_VALUE_STAGE) {
      *wide &= value->stage->type == MSDAG_TYPE_F64;
      grows |= value->stage->about.precision.grows;
    }
  }
  for (guint i = 0; i < count; i++) {
    const MsdagValue *value = msdag_call_nth (call, i);

    if ((*wide || grows) && value != NULL && value->kind == MSDAG_VALUE_LIST)
      operands[i] = msdag_stage_typed_table (
          call->ir, msdag_list_shape (&value->list), MSDAG_TYPE_F64, value->list.numbers);
    else if (grows && value != NULL && value->kind == MSDAG_VALUE_STAGE)
      operands[i] = msdag_precision_widen (value->stage);
    else
      operands[i] = msdag_call_nth_stage (call, i);
  }
  return call->error == NULL ? operands : NULL;
}

MsdagStage *
msdag_stage_move (MsdagStage *source, const char *role, const char *code)
{
  MsdagStage *stage = msdag_stage_map (source, role, code);

  if (source->type == MSDAG_TYPE_F64)
    stage->type = MSDAG_TYPE_F64;
  stage->cost = 0;
  msdag_precision_follow (stage);
  return stage;
}

MsdagStage *
msdag_stage_to_complex (MsdagStage *stage)
{
  if (stage->shape.z != 0)
    return stage;
  stage = msdag_stage_move (stage, "to_complex", "return z == 0 ? in0 () : 0;");
  stage->shape.z = 2;
  return stage;
}

MsdagStage *
msdag_call_real (MsdagCall *call, MsdagStage *x)
{
  if (x != NULL && x->shape.z != 0)
    msdag_call_fail (call, "x",
        "'%s' needs a real value, and this one is complex; take its abs, power, real or imag first",
        call->op->name);
  return x;
}

const MsdagValue *
msdag_call_result (MsdagCall *call, MsdagStage *stage)
{
  if (msdag_shape_elements (stage->shape) > MSDAG_MAX_ITEM_ELEMENTS)
    return msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, NULL,
        "the result would be %s, past the limit of %" G_GINT64_FORMAT " elements in an item",
        msdag_stage_shape_text (stage), MSDAG_MAX_ITEM_ELEMENTS);
  return msdag_value_stage (stage);
}
