/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives `in` and the further inputs their values. */
#include "language/evaluator.h"

#include "picture/fields.h"

static const char *
name_media (const MsdagSpec *spec)
{
  return spec->media == MSDAG_MEDIA_VIDEO ? "video"
      : spec->media == MSDAG_MEDIA_AUDIO  ? "audio"
                                          : "raw bytes";
}

static gboolean
check_input (MsdagEvaluator *evaluator, const MsdagGraphInput *input, MsdagPlace place)
{
  MsdagSpec *lead = &msdag_ir_input (evaluator->ir, 0)->spec;
  const MsdagSpec *spec = &input->spec;

  if ((spec->media == MSDAG_MEDIA_VIDEO) != (lead->media == MSDAG_MEDIA_VIDEO))
    return msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_MEDIA,
        "'%s' is %s, but 'in' is %s; the inputs of a graph are all video, or all signals",
        input->name, name_media (spec), name_media (lead));
  if (spec->media != MSDAG_MEDIA_AUDIO)
    return TRUE;
  /* Bytes have no rate before their `unpack`, which must then agree. */
  if (lead->rate.n == 0)
    lead->rate = spec->rate;
  return msdag_ratio_equal (spec->rate, lead->rate) ||
      msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_GRAPH,
          "'%s' has %d samples a second, but %s has %d; all inputs need the same rate, so put "
          "'audioresample ! audio/x-raw,rate=%d' before the pad sink_%s",
          input->name, (int) spec->rate.n,
          lead->media == MSDAG_MEDIA_AUDIO ? "'in'" : "another input", (int) lead->rate.n,
          (int) lead->rate.n, input->name);
}

static const MsdagValue *
get_value (MsdagGraphInput *input)
{
  MsdagIr *ir = input->ir;

  if (input->value == NULL) {
    MsdagValue *bytes = msdag_ir_alloc0 (ir, sizeof *bytes);
    *bytes = (MsdagValue){ MSDAG_VALUE_BYTES, .input = input };
    return bytes;
  }
  if (input->index == 0 || input->spec.media != MSDAG_MEDIA_VIDEO)
    return msdag_value_stage (input->value);

  /* Outputs have the tags and the flags of `in`, so no other picture can leave as it is stored. */
  ir->node_name = input->name;
  MsdagStage *picture = msdag_stage_copy (input->value, "copy");
  picture->about.input = NULL;
  return msdag_value_stage (msdag_picture_deinterlace (picture));
}

gboolean
msdag_evaluator_bind_inputs (MsdagEvaluator *evaluator, const MsdagProgram *program)
{
  guint index = 0;

  evaluator->globals[MSDAG_SLOT_IN].value = get_value (msdag_ir_input (evaluator->ir, 0));
  for (guint i = 0; i < program->statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (program->statements, i);
    if (statement->kind != MSDAG_STATEMENT_INPUT)
      continue;

    MsdagGraphInput *input = msdag_ir_input (evaluator->ir, ++index);
    const MsdagPlace place = msdag_program_place (program, statement->offset);
    if (!check_input (evaluator, input, place))
      return FALSE;
    evaluator->globals[statement->slot] = (MsdagOperand){ get_value (input), place };
  }
  return TRUE;
}
