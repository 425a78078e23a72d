/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks and joins channels. */
#include "operators/anywhere/anywhere.h"

#define ALPHA_CHANNEL 3

static int
count_channels (MsdagShape shape)
{
  return MAX (shape.c, 1);
}

static MsdagStage *
stage_channel (MsdagStage *source, int channel)
{
  MsdagStage *stage;

  if (source->shape.c <= 1)
    return source;
  stage = msdag_stage_move (
      source, "channel", msdag_ir_printf (source->ir, "return in0 (c = %d);", channel));
  stage->shape.c = 1;
  return stage;
}

static const MsdagValue *
list_channel (MsdagIr *ir, const MsdagList *list, int channel)
{
  MsdagList plane = { .rank = 2, .size = { list->size[0], list->size[1] }, .axis = list->axis };
  gsize length = (gsize) plane.size[0] * (gsize) plane.size[1];
  double *numbers;

  if (list->rank == 1)
    return msdag_value_number (ir, list->numbers[channel]);
  plane.numbers = numbers = msdag_ir_alloc0 (ir, length * sizeof *numbers);
  for (gsize i = 0; i < length; i++)
    numbers[i] = list->numbers[i * (gsize) list->size[2] + (gsize) channel];
  return msdag_value_list (ir, plane);
}

/* With `stretches`, a value of one channel has every colour. */
static const MsdagValue *
pick_channel (MsdagCall *call, int channel, gboolean stretches, const char *blame)
{
  const MsdagValue *value = msdag_call_value (call, "x");
  const MsdagList *list = value != NULL && value->kind == MSDAG_VALUE_LIST ? &value->list : NULL;
  MsdagStage *stage = list == NULL ? msdag_call_stage (call, "x") : NULL;
  int count;

  if (call->error != NULL || (list == NULL && stage == NULL))
    return NULL;
  if (list != NULL && list->rank == 2)
    return msdag_call_fail (call, "x",
        "a table of rows lies along y and x, and has no channels; use slice(..., over='y') or 'x'");
  count = list != NULL ? list->size[list->rank - 1] : count_channels (stage->shape);
  if (count == 1 && stretches)
    channel = 0;
  if (channel >= count || channel < -count)
    return msdag_call_fail (
        call, blame, "there is no channel %d: this value has %d, counted from 0", channel, count);
  if (channel < 0)
    channel += count;
  if (list != NULL)
    return list_channel (call->ir, list, channel);
  return count == 1 ? value : msdag_value_stage (stage_channel (stage, channel));
}

static const MsdagValue *
lower_index (MsdagCall *call)
{
  return pick_channel (call, msdag_call_int (call, "k", -G_MAXINT, G_MAXINT), FALSE, "k");
}

static const MsdagValue *
lower_colour (MsdagCall *call)
{
  return pick_channel (call, *(const int *) call->op->data, TRUE, NULL);
}

static const MsdagValue *
lower_alpha (MsdagCall *call)
{
  MsdagIr *ir = call->ir;
  MsdagStage *x = msdag_call_stage (call, "x"), *opaque;

  if (call->error != NULL)
    return NULL;
  if (x->shape.c > ALPHA_CHANNEL)
    return pick_channel (call, ALPHA_CHANNEL, FALSE, NULL);
  if (x != ir->in || ir->input.media != MSDAG_MEDIA_VIDEO)
    return msdag_call_fail (call, NULL,
        "this value (%s) has no alpha; in.a is that of a video input, "
        "and rgba(in) has all four channels",
        msdag_stage_shape_text (x));
  if (ir->alpha != NULL)
    return msdag_value_stage (ir->alpha);
  opaque = msdag_stage_new (ir, MSDAG_STAGE_MAP, "opaque", x);
  opaque->shape.c = 1;
  opaque->code = "return 1;";
  opaque->cost = 0;
  return msdag_value_stage (opaque);
}

/* msdag_call_combine() would report these too, but with the channels left out of both shapes. */
static gboolean
check_other_axes (MsdagCall *call, MsdagStage **operands)
{
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++) {
    const MsdagStage *first = NULL;

    for (guint i = 0; axis != MSDAG_AXIS_C && operands[i] != NULL; i++) {
      if (operands[i]->shape.size[axis] <= 1)
        continue;
      if (first == NULL)
        first = operands[i];
      if (operands[i]->shape.size[axis] != first->shape.size[axis]) {
        msdag_call_fail (call, NULL,
            "channels can only be joined where the other axes match, "
            "but one value is %s and another is %s",
            msdag_stage_shape_text (first), msdag_stage_shape_text (operands[i]));
        return FALSE;
      }
    }
  }
  return TRUE;
}

/* A map with the shape that the operands stretch to, whatever their channels. */
static MsdagStage *
combine_but_channels (MsdagCall *call, MsdagStage **operands, guint count)
{
  MsdagStage **singles = msdag_ir_alloc0 (call->ir, count * sizeof (MsdagStage *));
  gboolean complex = FALSE;
  MsdagStage *stage;

  if (!check_other_axes (call, operands))
    return NULL;
  for (guint i = 0; i < count; i++)
    complex |= operands[i]->shape.z != 0;
  for (guint i = 0; i < count; i++) {
    if (complex)
      operands[i] = msdag_stage_to_complex (operands[i]);
    singles[i] = stage_channel (operands[i], 0);
  }
  stage = msdag_call_combine (call, "merge", singles, count);
  for (guint i = 0; stage != NULL && i < count; i++)
    stage->reads[i]->source = operands[i];
  return stage;
}

static const MsdagValue *
join_channels (MsdagCall *call, MsdagStage **operands, gboolean wide)
{
  guint count = msdag_call_count (call);
  MsdagStage *stage = combine_but_channels (call, operands, count);
  g_autoptr (GString) code = g_string_new (NULL);
  gint64 total = 0;

  if (stage == NULL)
    return NULL;
  for (guint i = 0; i < count; i++) {
    int first = (int) total;

    total += count_channels (operands[i]->shape);
    if (i + 1 < count)
      g_string_append_printf (code, "if (c < %d)\n  ", (int) total);
    g_string_append_printf (code, "return in%u (c = c - %d);\n", i, first);
  }
  stage->shape.c = (int) MIN (total, G_MAXINT);
  stage->type = wide ? MSDAG_TYPE_F64 : MSDAG_TYPE_F32;
  stage->code = msdag_ir_printf (call->ir, "%s", code->str);
  stage->traits.bayer = NULL;
  return msdag_call_result (call, stage);
}

static const MsdagValue *
lower_merge (MsdagCall *call)
{
  gboolean wide;
  MsdagStage **operands = msdag_call_operands (call, &wide);

  return operands != NULL ? join_channels (call, operands, wide) : NULL;
}

static const MsdagValue *
lower_list (MsdagCall *call)
{
  gboolean wide;
  MsdagStage **operands = msdag_call_operands (call, &wide);

  if (operands == NULL)
    return NULL;
  for (guint i = 0; operands[i] != NULL; i++)
    if (operands[i]->shape.c > 1)
      return msdag_call_fail (call, NULL,
          "member %u of this list has %d channels; only constant lists can nest, "
          "and merge() joins channels",
          i + 1, operands[i]->shape.c);
  return join_channels (call, operands, wide);
}

static const int red = 0, green = 1, blue = 2;

const MsdagOperator msdag_channel_operators[] = {
  { "[]", "x, k", "Channel k, counted from 0, or from the end if negative.", "in[0]", lower_index },
  { ".r", "x", "The first channel.", "in.r", lower_colour, &red },
  { ".g", "x", "The second channel; of grey, the grey.", "in.g", lower_colour, &green },
  { ".b", "x", "The third channel; of grey, the grey.", "in.b", lower_colour, &blue },
  { ".a", "x", "The fourth channel; of the input, its alpha, or 1 if it has none.", "in.a",
      lower_alpha },
  { "[,]", "...", "One channel for each member.", "[in.b, in.g, in.r]", lower_list },
  { "merge", "a, ...", "The channels of all the arguments, in order. The other axes stretch.",
      "merge(in, luma(in) > 0.5)", lower_merge },
  { NULL },
};
