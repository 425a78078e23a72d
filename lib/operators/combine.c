/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines operands up by axis name and by rate. */
#include "operators/operator.h"

static const char *
describe_rate (const MsdagStage *stage)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  MsdagRatio rate = msdag_stage_rate (stage);

  g_ascii_formatd (digits, sizeof digits, "%.10g", msdag_ratio_value (rate.n ? rate : stage->pace));
  return msdag_ir_printf (stage->ir, "%s items %s", digits, rate.n ? "a second" : "a frame");
}

gboolean
msdag_call_check_rates (MsdagCall *call, const MsdagStage *stream, const MsdagStage *other)
{
  if (!msdag_stage_has_time (other) || msdag_ratio_equal (stream->pace, other->pace))
    return TRUE;
  msdag_call_fail (call, NULL,
      "the operands have different rates, %s and %s; "
      "bring them to one with decimate, average or resample",
      describe_rate (stream), describe_rate (other));
  return FALSE;
}

/* Widens `shape` to take in `other`. */
static gboolean
stretch (MsdagCall *call, MsdagShape *shape, MsdagShape other)
{
  MsdagShape before = *shape;

  for (int axis = 0; axis < MSDAG_N_AXES; axis++) {
    int a = before.size[axis], b = other.size[axis];

    if (a > 1 && b > 1 && a != b) {
      g_autofree char *first = msdag_shape_to_string (before);
      g_autofree char *second = msdag_shape_to_string (other);
      msdag_call_fail (call, NULL,
          "the shapes (%s) and (%s) do not line up along %c; "
          "lengths must be equal, or one must be 1",
          first, second, MSDAG_AXIS_NAMES[axis]);
      return FALSE;
    }
    shape->size[axis] = MAX (a, b);
  }
  return TRUE;
}

/* The operand whose traits the result takes: a stream if there is one, and an image if one is. */
static MsdagStage *
choose_model (MsdagStage *const *operands, guint n_operands)
{
  MsdagStage *model = NULL;

  for (guint i = 0; i < n_operands; i++) {
    const MsdagShape *shape = &operands[i]->shape;
    if (msdag_stage_has_time (operands[i]) &&
        (model == NULL || (!(model->shape.y && model->shape.x) && shape->y && shape->x)))
      model = operands[i];
  }
  return model;
}

MsdagStage *
msdag_call_combine (
    MsdagCall *call, const char *role, MsdagStage *const *operands, guint n_operands)
{
  MsdagShape shape = { 0 };
  MsdagStage *model, *stage;

  if (call->error != NULL)
    return NULL;
  model = choose_model (operands, n_operands);
  for (guint i = 0; i < n_operands; i++) {
    if (!msdag_call_check_rates (call, model, operands[i]) ||
        !stretch (call, &shape, operands[i]->shape))
      return NULL;
  }
  stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, role, model);
  stage->shape = shape;
  for (guint i = 0; i < n_operands; i++)
    msdag_stage_read (stage, operands[i]);
  return stage;
}
