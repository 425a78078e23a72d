/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `previous`, which is three stages: a carried value, the map that reads it one item late or else
 * gives the start, and the map that computes the next carried value. */
#include "operators/feedback/feedback.h"

#include "ir/precision.h"
#include "operators/signal/signal.h"
#include "operators/site.h"
#include "picture/alpha.h"
#include "picture/fields.h"

#define CODE_FILE "operators/feedback/feedback.cu"

MsdagStage *
msdag_feedback_stand_in (MsdagStage *node)
{
  MsdagStage *like = msdag_picture_steady_fields (node);
  MsdagStage *stage = msdag_stage_new (node->ir, MSDAG_STAGE_MAP, "stand_in", like);

  stage->code.text = "return 0;";
  if (!msdag_stage_has_time (stage))
    stage->pace = (MsdagRatio){ 1, 1 };
  /* A cycle may add up a phase or a count, so it gets the digits that `time` has. */
  if (!msdag_shape_is_image (stage->shape)) {
    stage->type = MSDAG_TYPE_F64;
    stage->about.precision.grows = TRUE;
  }
  return stage;
}

gboolean
msdag_feedback_is_alike (const MsdagStage *a, const MsdagStage *b)
{
  return memcmp (a->shape.size, b->shape.size, sizeof a->shape.size) == 0 &&
      msdag_ratio_equal (a->pace, b->pace) && a->about.tail == b->about.tail &&
      a->about.picture.interlacing == b->about.picture.interlacing;
}

static void
use_code (MsdagStage *stage, MsdagType type)
{
  stage->type = type;
  msdag_stage_use (stage, CODE_FILE, stage->role);
  msdag_stage_define (stage, "REAL", msdag_type_name (type));
}

/* For a float64 state that is fed float32 values. Its 0.1 is not the float64 0.1, so it is compared
 * with a number as its node is, in float32. */
static void
narrow_comparisons (const MsdagStage *previous)
{
  const GPtrArray *stages = previous->ir->stages;

  for (guint id = previous->id; id < stages->len; id++) {
    MsdagStage *stage = g_ptr_array_index (stages, id);

    if (stage->kind != MSDAG_STAGE_MAP || stage->as.map.levels != 1 || stage->n_reads != 2)
      continue;
    for (guint k = 0; k < 2; k++)
      if (stage->reads[k]->source == previous && msdag_stage_is_uniform (stage->reads[!k]->source))
        msdag_stage_define (stage, "REAL", "float");
  }
}

void
msdag_feedback_connect (MsdagStage *previous, MsdagStage *node)
{
  MsdagStage *source = msdag_picture_steady_fields (node);

  if (previous->type == MSDAG_TYPE_F64)
    source = msdag_precision_widen (source);
  if (previous->type == MSDAG_TYPE_F64 && source->type == MSDAG_TYPE_F32)
    narrow_comparisons (previous);

  MsdagStage *next = msdag_stage_map (previous, "remember", NULL);
  msdag_stage_read (next, source);
  use_code (next, previous->type);
  next->name = previous->name;
  next->cost = 3;
  next->code.counts = TRUE;
  previous->reads[0]->source->as.carried.next = next;
}

/* The picture is a frame older, and so is its alpha. */
static void
describe_delay (MsdagCall *call, MsdagStage *stage)
{
  MsdagStage *alpha = msdag_alpha_get (stage);
  const MsdagValue *delayed =
      alpha != NULL ? msdag_call_operator (call, "delay", msdag_value_stage (alpha), NULL) : NULL;

  stage->about.picture.alpha = delayed != NULL ? delayed->stage : NULL;
  if (msdag_ir_lead (call->ir)->media == MSDAG_MEDIA_VIDEO)
    stage->about.picture.delay += msdag_scale_floor (1, stage->pace.d, stage->pace.n);
}

static const MsdagValue *
lower_previous (MsdagCall *call)
{
  MsdagStage *operands[] = { msdag_picture_steady_fields (msdag_call_stage (call, "y")),
    msdag_picture_steady_fields (msdag_call_stage (call, "start")) };

  /* Only the first item of `start` counts, so its end must not cut the tail off y. */
  if (call->error == NULL && operands[1]->about.tail < operands[0]->about.tail)
    msdag_streams_extend_to_longest (operands, G_N_ELEMENTS (operands));

  MsdagStage *stage = msdag_call_combine (call, "previous", operands, G_N_ELEMENTS (operands));
  if (stage == NULL || (!msdag_stage_has_time (stage) && msdag_call_stream (call, "y") == NULL))
    return NULL;

  const gboolean grows = operands[0]->about.precision.grows;
  MsdagStage *carried = msdag_stage_new (call->ir, MSDAG_STAGE_CARRIED, "carried", NULL);

  use_code (stage, grows ? MSDAG_TYPE_F64 : operands[0]->type);
  stage->about.precision.grows = grows;
  if (stage->type == MSDAG_TYPE_F64)
    stage->reads[1]->source = msdag_precision_widen (operands[1]);
  if (msdag_ir_lead (call->ir)->media == MSDAG_MEDIA_VIDEO)
    describe_delay (call, stage);
  carried->type = stage->type;
  carried->shape = stage->shape;
  carried->pace = stage->pace;
  carried->as.carried.place = call->site->place;
  stage->reads[0]->source = carried;
  stage->reads[0]->t = MSDAG_SPAN (-1, 0);
  msdag_feedback_connect (stage, operands[0]);
  return msdag_value_stage (stage);
}

/* The argument of `pll` without negative frequencies, which a complex one lacks or means. */
static const MsdagValue *
lower_one_sided (MsdagCall *call)
{
  MsdagIr *ir = call->ir;
  MsdagStage *x = msdag_call_signal (call, "x");

  if (call->error != NULL || x->shape.z != 0)
    return msdag_call_value (call, "x");

  const double hz = msdag_signal_get_edge (call, "hz", x);
  const double rate = msdag_ratio_value (msdag_stage_rate (x)), half = MIN (hz, 0.5 - hz) / 2;
  const MsdagValue *both = msdag_call_operator (
      call, "complex", msdag_value_stage (x), msdag_value_number (ir, 0), NULL);

  return msdag_call_operator (call, "bandpass", both, msdag_value_number (ir, (hz - half) * rate),
      msdag_value_number (ir, (hz + half) * rate), NULL);
}

/* What a param or a stream will hold is not known here. */
static const MsdagValue *
lower_checked (MsdagCall *call)
{
  const MsdagValue *holds = msdag_call_value (call, "holds");

  if (holds->kind == MSDAG_VALUE_NUMBER || holds->kind == MSDAG_VALUE_LIST) {
    const MsdagList *list = msdag_call_list (call, "holds", 3);

    for (gsize i = 0; i < msdag_list_length (list); i++)
      if (list->numbers[i] == 0)
        return msdag_call_fail (call, "x", "%s", msdag_call_string (call, "rule"));
  }
  return msdag_call_value (call, "x");
}

static const MsdagOperator operators[] = {
  { "previous", "y, start=0",
      "The node y one item earlier, and `start` at the first item. y may be defined in this "
      "statement or a later one, which makes a recurrence. Where y is not finite, the last finite "
      "value stays.",
      "y = max(abs(in), 0.99 * previous(y)); y", lower_previous },
  { "_one_sided", "x, hz", "A complex signal as it is, or the band around hz of a real one.",
      "in | pll(1000, 20) | real", lower_one_sided },
  { "_checked", "x, holds, rule", "x, or an error that states the rule if a constant breaks it.",
      "agc(in, 0.5)", lower_checked },
  { NULL },
};

static const MsdagOperator *const tables[] = { operators, NULL };

const MsdagOperatorGroup msdag_feedback_operators = { "Feedback", tables };
