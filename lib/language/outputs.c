/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns `out`, `output`, `report` and `meta` statements into the IR's outputs. */
#include "formats/ports.h"
#include "language/evaluator.h"
#include "operators/regions/regions.h"
#include "picture/landing.h"

static gboolean
check_stream (MsdagEvaluator *evaluator, const MsdagStatement *statement, MsdagOperand operand)
{
  const MsdagValue *value = operand.value;

  if (value->kind == MSDAG_VALUE_BYTES)
    return msdag_place_fail (
        operand.place, &evaluator->error, MSDAG_ERROR_MEDIA, MSDAG_NEEDS_UNPACK);
  if (value->stage == NULL || !msdag_stage_has_time (value->stage))
    return msdag_place_fail (operand.place, &evaluator->error, MSDAG_ERROR_GRAPH,
        "'%s' must be a stream that comes from 'in', but is %s", statement->name,
        msdag_value_describe (evaluator->ir, value));
  return TRUE;
}

static gboolean
add_condition (MsdagEvaluator *evaluator, MsdagOutput *output, MsdagOperand condition)
{
  MsdagStage *stage = msdag_value_to_stage (evaluator->ir, condition.value);

  if (stage == NULL || msdag_shape_elements (stage->shape) != 1)
    return msdag_place_fail (condition.place, &evaluator->error, MSDAG_ERROR_GRAPH,
        "a condition must be one number for each item, but is %s; reduce it, as with "
        "amax(x, over='c')",
        msdag_value_describe (evaluator->ir, condition.value));
  if (msdag_stage_has_time (stage) && !msdag_ratio_equal (stage->pace, output->value->pace))
    return msdag_place_fail (condition.place, &evaluator->error, MSDAG_ERROR_GRAPH,
        "the condition has another rate than the value; "
        "bring them to one with decimate or average");
  output->condition = msdag_stage_has_time (stage) ? msdag_stage_copy (stage, "output") : stage;
  return TRUE;
}

/* `report alarm = 1 when ...` takes its time from the condition. */
static const MsdagValue *
follow_condition (MsdagIr *ir, const MsdagValue *value, const MsdagValue *condition)
{
  MsdagStage *source, *repeated;

  if (condition == NULL || condition->stage == NULL || !msdag_stage_has_time (condition->stage))
    return value;
  source = msdag_value_to_stage (ir, value);
  if (source == NULL || msdag_stage_has_time (source))
    return value;
  repeated = msdag_stage_new (ir, MSDAG_STAGE_MAP, "repeat", condition->stage);
  repeated->type = source->type;
  repeated->shape = source->shape;
  repeated->code.text = "return in0 ();";
  msdag_stage_read (repeated, source);
  return msdag_value_stage (repeated);
}

gboolean
msdag_evaluator_add_output (MsdagEvaluator *evaluator, const MsdagStatement *statement,
    MsdagOperand operand, MsdagOperand condition, MsdagPlace place)
{
  MsdagIr *ir = evaluator->ir;
  g_autoptr (GError) error = NULL;
  MsdagOutput *output;

  const MsdagRegions *regions =
      statement->kind == MSDAG_STATEMENT_REPORT ? operand.value->regions : NULL;
  if (regions != NULL)
    operand.value = msdag_value_stage (regions->stage);
  operand.value = follow_condition (ir, operand.value, condition.value);
  if (!check_stream (evaluator, statement, operand))
    return FALSE;
  /* The copy is the value as it is now, whatever a later kernel does to it in place. */
  output =
      msdag_ir_add_output (ir, ir->node_name, msdag_stage_copy (operand.value->stage, "output"));
  output->is_report = statement->kind == MSDAG_STATEMENT_REPORT;
  output->regions = regions;
  if (condition.value != NULL && !add_condition (evaluator, output, condition))
    return FALSE;
  return msdag_output_describe (ir, output, &error) ||
      msdag_place_fail (place, &evaluator->error, error->code, "%s", error->message);
}

/* What leaves on `src`. */
static MsdagStage *
find_main_value (const MsdagIr *ir)
{
  for (guint i = 0; i < ir->outputs->len; i++) {
    const MsdagOutput *output = g_ptr_array_index (ir->outputs, i);
    if (g_str_equal (output->name, "out"))
      return output->value;
  }
  return msdag_ir_input (ir, 0)->value;
}

gboolean
msdag_evaluator_add_meta (
    MsdagEvaluator *evaluator, const MsdagStatement *statement, MsdagOperand operand)
{
  MsdagIr *ir = evaluator->ir;
  const MsdagRegions *regions = operand.value->regions;
  MsdagStage *carrier = find_main_value (ir);
  const char *why;

  if (regions == NULL)
    return msdag_place_fail (operand.place, &evaluator->error, MSDAG_ERROR_GRAPH,
        "a meta must be regions, as from detect or blobs, but '%s' is %s; a report takes any "
        "small value",
        statement->name, msdag_value_describe (ir, operand.value));

  /* As with the input's metas, a buffer that is no picture has them in the input's pixels. */
  MsdagStage *picture = carrier != NULL && msdag_shape_is_image (carrier->shape)
      ? carrier
      : msdag_ir_input (ir, 0)->value;
  if (picture == NULL || !msdag_shape_is_image (picture->shape))
    return msdag_place_fail (operand.place, &evaluator->error, MSDAG_ERROR_GRAPH,
        "a meta needs a picture, but neither 'in' nor 'out' is one; make '%s' a report",
        statement->name);
  if ((regions = msdag_regions_suit (regions, picture, &why)) == NULL)
    return msdag_place_fail (operand.place, &evaluator->error, MSDAG_ERROR_GRAPH,
        "these regions have no place on the frames that leave on src: %s", why);

  ir->node_name = msdag_ir_printf (ir, "%s", statement->name);

  MsdagOutput *output =
      msdag_ir_add_output (ir, statement->name, msdag_regions_keep_pace (regions, carrier));
  output->is_report = output->is_meta = TRUE;
  output->regions = regions;
  return msdag_output_describe (ir, output, &evaluator->error);
}
