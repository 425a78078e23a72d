/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines operands up by axis name and by rate. */
#include "operators/operator.h"

#include "picture/colour.h"
#include "picture/describe.h"
#include "picture/fields.h"

#include <math.h>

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
      "bring them to one with decimate, average, resample or hold",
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

/* The operand that the result is like: a stream if there is one, and an image if one is. */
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

gboolean
msdag_list_lies_along_frame (const MsdagStage *list, MsdagShape streams)
{
  const MsdagShape shape = list->shape;

  return streams.n > 1 && streams.n != streams.c && !msdag_stage_has_time (list) &&
      shape.c == streams.n && !shape.y && !shape.x && !shape.n;
}

static void
lay_lists_along_frames (MsdagStage **operands, guint n_operands)
{
  MsdagShape streams = { 0 };

  for (guint i = 0; i < n_operands; i++) {
    if (msdag_stage_has_time (operands[i])) {
      streams.c = MAX (streams.c, operands[i]->shape.c);
      streams.n = MAX (streams.n, operands[i]->shape.n);
    }
  }
  for (guint i = 0; i < n_operands; i++) {
    MsdagStage *list = operands[i];
    const MsdagShape shape = list->shape;

    if (!msdag_list_lies_along_frame (list, streams))
      continue;
    operands[i] = msdag_stage_map (list, "along_frame", "return in0 (c = n);");
    operands[i]->type = list->type;
    operands[i]->shape = (MsdagShape){ .n = shape.c, .z = shape.z };
    operands[i]->cost = 0;
  }
}

void
msdag_streams_extend_to_longest (MsdagStage **operands, guint n_operands)
{
  double longest = 0;

  for (guint i = 0; i < n_operands; i++)
    longest = fmax (longest, operands[i]->about.tail);
  for (guint i = 0; i < n_operands; i++) {
    MsdagStage *x = operands[i];
    const double missing = (longest - x->about.tail) * msdag_ratio_value (x->pace);

    if (missing < 1e-6)
      continue;
    operands[i] = msdag_stage_map (x, "extend", "return t < in0_end ? in0 () : 0;");
    operands[i]->about.tail = longest;

    MsdagRead *read = operands[i]->reads[0];
    read->t = MSDAG_SPAN (-1, 0);
    read->ends_short = TRUE;
    read->tail = (gint64) ceil (missing - 1e-6);
  }
}

/* The result's n means what it does in the first operand that is a spectrum. */
static void
describe_bins (MsdagStage *stage, MsdagStage *const *operands, guint n_operands)
{
  stage->about.transform_size = 0;
  for (guint i = 0; i < n_operands && stage->about.transform_size == 0; i++) {
    if (operands[i]->shape.n == stage->shape.n) {
      stage->about.transform_size = operands[i]->about.transform_size;
      stage->about.bins_moved = operands[i]->about.bins_moved;
    }
  }
}

/* Spectra count before a mask, which is real and may come from other frames or another signal. */
static int
rank_way_back (const MsdagStage *operand)
{
  const MsdagFraming framing = operand->about.framing;

  return framing.signal == NULL ? 0 : framing.window == NULL ? 1 : operand->shape.z ? 3 : 2;
}

/* The way back to a signal is that of the first operand of the highest rank. */
static void
describe_way_back (MsdagStage *stage, MsdagStage *const *operands, guint n_operands)
{
  MsdagDescription *about = &stage->about;
  int best = 0;

  about->framing = (MsdagFraming){ 0 };
  about->real_size = 0;
  for (guint i = 0; i < n_operands; i++) {
    const MsdagDescription *other = &operands[i]->about;

    if (operands[i]->shape.n != stage->shape.n)
      continue;
    if (about->real_size == 0)
      about->real_size = other->real_size;
    if (rank_way_back (operands[i]) > best) {
      best = rank_way_back (operands[i]);
      about->framing = other->framing;
    }
  }
}

MsdagStage *
msdag_call_combine (MsdagCall *call, const char *role, MsdagStage **operands, guint n_operands)
{
  MsdagShape shape = { 0 };
  MsdagStage *model, *stage;

  if (call->error != NULL)
    return NULL;
  msdag_picture_align_fields (operands, n_operands);
  msdag_picture_match_colours (operands, n_operands);
  lay_lists_along_frames (operands, n_operands);
  model = choose_model (operands, n_operands);
  for (guint i = 0; i < n_operands; i++) {
    if (!msdag_call_check_rates (call, model, operands[i]) ||
        !stretch (call, &shape, operands[i]->shape))
      return NULL;
  }
  stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, role, model);
  stage->shape = shape;
  for (guint i = 0; i < n_operands; i++) {
    msdag_stage_read (stage, operands[i]);
    if (msdag_stage_has_time (operands[i]))
      stage->about.tail = fmin (stage->about.tail, operands[i]->about.tail);
  }
  msdag_describe_combination (stage, operands, n_operands);
  describe_bins (stage, operands, n_operands);
  describe_way_back (stage, operands, n_operands);
  return stage;
}
