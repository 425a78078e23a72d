/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Picks and joins channels, and the rows of lists. */
#include "operators/anywhere/anywhere.h"

#include "operators/site.h"
#include "operators/weights.h"
#include "picture/alpha.h"
#include "picture/describe.h"
#include "picture/fields.h"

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
        "a table of rows lies along y and x, and has no channels; [k] takes a row, and slice(..., "
        "over='x') columns");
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
pick_row (MsdagCall *call, const MsdagValue *table, int row)
{
  const int rows = table->list.size[0], columns = table->list.size[1];

  if (row >= rows || row < -rows)
    return msdag_call_fail (
        call, "k", "there is no row %d: this table has %d, counted from 0", row, rows);
  row += row < 0 ? rows : 0;
  if (table->kind == MSDAG_VALUE_LIST)
    return msdag_value_list (call->ir,
        (MsdagList){
            1, { columns }, table->list.axis, table->list.numbers + (gssize) row * columns });

  MsdagStage *stage = msdag_stage_move (
      table->stage, "row", msdag_ir_printf (call->ir, "return in0 (y = %d, x = c);", row));
  stage->reads[0]->y = stage->reads[0]->x = MSDAG_ALL;
  stage->shape = (MsdagShape){ .c = columns, .z = stage->shape.z };
  return msdag_value_stage_list (stage, 1);
}

static const MsdagValue *
lower_index (MsdagCall *call)
{
  const MsdagValue *x = msdag_call_value (call, "x");
  const int k = msdag_call_int (call, "k", -G_MAXINT, G_MAXINT);

  if (call->error == NULL && x->list.rank == 2)
    return pick_row (call, x, k);
  return pick_channel (call, k, FALSE, "k");
}

static const MsdagValue *
lower_colour (MsdagCall *call)
{
  return pick_channel (call, *(const int *) call->op->data, TRUE, NULL);
}

static const MsdagValue *
lower_alpha (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stage (call, "x"), *alpha;

  if (call->error != NULL)
    return NULL;
  if (x->shape.c == ALPHA_CHANNEL + 1) {
    msdag_alpha_split (x, &alpha);
    alpha->type = x->type;
    return msdag_value_stage (alpha);
  }
  if (x->shape.c > ALPHA_CHANNEL)
    return pick_channel (call, ALPHA_CHANNEL, FALSE, NULL);
  if (!x->about.picture.from_pixels || !msdag_shape_is_image (x->shape))
    return msdag_call_fail (call, NULL,
        "this value (%s) has no alpha; in.a is that of a video input, "
        "and rgba(in) has all four channels",
        msdag_stage_shape_text (x));
  alpha = msdag_alpha_get (x);
  return msdag_value_stage (alpha != NULL ? alpha : msdag_alpha_opaque (x));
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
  msdag_picture_align_fields (operands, count);
  msdag_streams_extend_to_longest (operands, count);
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
  msdag_precision_follow (stage);
  stage->code.text = msdag_ir_printf (call->ir, "%s", code->str);
  msdag_describe_combination (stage, operands, count);
  stage->about.picture.bayer = NULL;
  stage->about.picture.is_alpha = FALSE;
  stage->about.picture.alpha_channel = operands[0]->shape.c == ALPHA_CHANNEL ||
      operands[count - 1]->about.picture.is_alpha || msdag_alpha_is_channel (operands[0]);
  return msdag_call_result (call, stage);
}

static const MsdagValue *
lower_merge (MsdagCall *call)
{
  gboolean wide;
  MsdagStage **operands = msdag_call_operands (call, &wide);

  return operands != NULL ? join_channels (call, operands, wide) : NULL;
}

static gboolean
check_rows (MsdagCall *call, const MsdagList *first)
{
  if (first->rank == G_N_ELEMENTS (first->size))
    msdag_call_fail_nth (call, MSDAG_ERROR_GRAPH, 0, "lists go at most three deep");
  for (guint i = 1; call->error == NULL && i < msdag_call_count (call); i++) {
    const MsdagList row = msdag_value_get_extent (msdag_call_nth (call, i));

    if (row.rank != first->rank)
      msdag_call_fail_nth (call, MSDAG_ERROR_GRAPH, i,
          "the members of a list must be alike, but the first is %d deep and this is %d deep",
          first->rank, row.rank);
    for (int axis = 0; axis < row.rank; axis++)
      if (row.size[axis] != first->size[axis])
        msdag_call_fail_nth (call, MSDAG_ERROR_GRAPH, i,
            "rows must be equally long, but the first has %d and this has %d", first->size[axis],
            row.size[axis]);
  }
  return call->error == NULL;
}

/* A list of lists in which a param or a complex number stands. */
static const MsdagValue *
join_rows (MsdagCall *call, MsdagStage **rows, gboolean wide)
{
  const MsdagList first = msdag_value_get_extent (msdag_call_nth (call, 0));
  const guint count = msdag_call_count (call);
  g_autoptr (GString) code = g_string_new (NULL);

  if (!check_rows (call, &first))
    return NULL;

  MsdagStage *stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "rows", NULL);
  stage->shape = (MsdagShape){ .y = (int) count, .x = first.size[0], .c = first.size[1] };
  for (guint i = 0; rows[i] != NULL; i++)
    stage->shape.z |= rows[i]->shape.z;
  for (guint i = 0; rows[i] != NULL; i++) {
    const MsdagAxis axis = msdag_value_get_extent (msdag_call_nth (call, i)).axis;
    MsdagRead *read =
        msdag_stage_read (stage, stage->shape.z ? msdag_stage_to_complex (rows[i]) : rows[i]);

    read->y = read->x = MSDAG_ALL;
    read->runs = 1.0 / count;
    if (i + 1 < count)
      g_string_append_printf (code, "if (y == %u)\n  ", i);
    if (first.rank == 1)
      g_string_append_printf (code, "return in%u (%c = x);\n", i, MSDAG_AXIS_NAMES[axis]);
    else
      g_string_append_printf (code, "return in%u (y = x, x = c);\n", i);
  }
  stage->type = wide ? MSDAG_TYPE_F64 : MSDAG_TYPE_F32;
  stage->code.text = msdag_ir_printf (call->ir, "%s", code->str);
  return msdag_value_stage_list (stage, first.rank + 1);
}

static const MsdagValue *
lower_list (MsdagCall *call)
{
  gboolean wide, has_time = FALSE, has_lists = FALSE;
  MsdagStage **operands = msdag_call_operands (call, &wide);

  if (operands == NULL)
    return NULL;
  for (guint i = 0; operands[i] != NULL; i++) {
    const MsdagValue *member = msdag_call_nth (call, i);

    has_time |= msdag_stage_has_time (operands[i]);
    /* Arrays along other axes become the channels of one. */
    has_lists |= operands[i]->shape.c > 1 || (member->list.rank > 0 && operands[i]->shape.c == 1) ||
        (member->kind == MSDAG_VALUE_STAGE && member->list.rank == 2 && !operands[i]->shape.z);
  }
  if (has_lists && !has_time)
    return join_rows (call, operands, wide);
  for (guint i = 0; operands[i] != NULL; i++)
    if (operands[i]->shape.c > 1)
      return msdag_call_fail (call, NULL,
          "member %u of this list has %d channels; only lists of constants and params can nest, "
          "and merge() joins channels",
          i + 1, operands[i]->shape.c);

  const MsdagValue *list = join_channels (call, operands, wide);
  if (list == NULL || has_time || list->stage->shape.y || list->stage->shape.x ||
      list->stage->shape.n)
    return list;
  return msdag_value_stage_list (list->stage, 1);
}

static const int red = 0, green = 1, blue = 2;

const MsdagOperator msdag_channel_operators[] = {
  { "[]", "x, k",
      "Channel k, counted from 0, or from the end if negative. Of a list of rows, row k.", "in[0]",
      lower_index },
  { ".r", "x", "The first channel.", "in.r", lower_colour, &red },
  { ".g", "x", "The second channel; of grey, the grey.", "in.g", lower_colour, &green },
  { ".b", "x", "The third channel; of grey, the grey.", "in.b", lower_colour, &blue },
  { ".a", "x",
      "The fourth channel. Of a picture with fewer, the input's alpha that has moved with it, or 1 "
      "if there is none.",
      "in.a", lower_alpha },
  { "[,]", "...", "One channel for each member.", "[in.b, in.g, in.r]", lower_list },
  { "merge", "a, ...", "The channels of all the arguments, in order. The other axes stretch.",
      "merge(in, luma(in) > 0.5)", lower_merge },
  { NULL },
};
