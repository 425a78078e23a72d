/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names the axes of a model's output, and reads it as a value. */
#include "operators/models/infer.h"
#include "picture/describe.h"

/* An output's lengths without its batch axis. */
typedef struct {
  int rank;
  int lengths[MSDAG_ONNX_MAX_RANK];
} Lengths;

/* Drops axes of length 1, from the outermost, until `rank` are left. */
static gboolean
squeeze (Lengths *self, int rank)
{
  Lengths kept = { 0 };

  for (int i = 0; i < self->rank; i++)
    if (self->lengths[i] > 1 || kept.rank + self->rank - i <= rank)
      kept.lengths[kept.rank++] = self->lengths[i];
  if (kept.rank == rank)
    *self = kept;
  return kept.rank == rank;
}

/* NULL where nothing suggests itself. */
static const char *
choose_axes (const MsdagModelInput *input, Lengths *lengths)
{
  const char *picture = g_str_equal (input->order, "yxc") ? "yxc" : "cyx";

  if (lengths->rank >= 3 && !(input->pictures && squeeze (lengths, 1)))
    return squeeze (lengths, 3) ? picture : NULL;
  if (input->pictures)
    return lengths->rank == 0 ? "" : squeeze (lengths, 1) ? "c" : NULL;
  return lengths->rank == 2 ? "nc" : lengths->rank == 1 ? "n" : "";
}

static gboolean
check_axes (MsdagCall *call, const MsdagModelInput *input, const char *axes)
{
  for (const char *axis = axes; *axis != '\0'; axis++) {
    if (strchr ("yxcn", *axis) == NULL || strchr (axes, *axis) != axis)
      msdag_call_fail (call, "axes", "axes takes each of y, x, c and n at most once, as in 'cn'");
    else if (*axis == 'n' && input->pictures)
      msdag_call_fail (call, "axes", "n already counts the pictures that the model is given");
  }
  return call->error == NULL;
}

static const char *
name_axes (MsdagCall *call, const MsdagModelInput *input, const MsdagFittedOutput *output,
    Lengths *lengths)
{
  g_autofree char *shape = msdag_tensor_to_string (&output->tensor);
  const char *besides = output->has_batch ? " after the batch" : "", *axes;

  if (msdag_call_value (call, "axes") == NULL) {
    if ((axes = choose_axes (input, lengths)) == NULL)
      msdag_call_fail (call, NULL,
          "the output '%s' is %s; name its axes%s with letters from y, x%s, as in axes='%s'",
          output->tensor.name, shape, besides, input->pictures ? " and c" : ", c and n",
          input->pictures ? "yx" : "ncyx");
    return axes;
  }
  if ((axes = msdag_call_string (call, "axes")) == NULL || !check_axes (call, input, axes))
    return NULL;
  if (squeeze (lengths, (int) strlen (axes)))
    return axes;
  msdag_call_fail (call, "axes", "the output '%s' is %s, which has %d ax%s%s, but this names %zu",
      output->tensor.name, shape, lengths->rank, lengths->rank == 1 ? "is" : "es", besides,
      strlen (axes));
  return NULL;
}

/* A picture that is made from a picture, such as a mask, is taken to cover the same view. */
static void
describe (MsdagStage *result, const MsdagStage *x)
{
  MsdagDescription *about = &result->about;
  const MsdagShape from = x->shape, to = result->shape;

  if (from.n != to.n)
    msdag_describe_other_numbers (result);
  about->leaves_as = NULL;
  about->logarithmic = FALSE;
  if (!msdag_shape_is_image (from) || !msdag_shape_is_image (to)) {
    msdag_describe_nothing (result);
    return;
  }
  about->picture.bayer = NULL;
  about->picture.is_mask = FALSE;
  about->picture.alpha_channel &= from.c == to.c;
  if (from.x == to.x && from.y == to.y)
    return;
  about->picture.alpha = NULL;
  msdag_describe_move (
      result, (MsdagMove){ 0, 0, msdag_ratio (from.x, to.x), msdag_ratio (from.y, to.y) });
}

MsdagStage *
msdag_model_result_read (MsdagCall *call, const MsdagModelInput *input,
    const MsdagFittedOutput *output, MsdagStage *words)
{
  Lengths lengths = { 0 };

  for (int i = output->has_batch; i < output->tensor.rank; i++)
    lengths.lengths[lengths.rank++] = (int) output->tensor.lengths[i];

  const char *axes = name_axes (call, input, output, &lengths), *index = "0";
  if (axes == NULL)
    return NULL;

  MsdagStage *result = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "from_model", input->x);
  result->shape = (MsdagShape){ .c = 1, .n = input->pictures };
  for (int i = 0; i < lengths.rank; i++) {
    result->shape.size[strchr (MSDAG_AXIS_NAMES, axes[i]) - MSDAG_AXIS_NAMES] = lengths.lengths[i];
    if (lengths.lengths[i] > 1)
      index = msdag_ir_printf (call->ir, "(%s) * %d + %c", index, lengths.lengths[i], axes[i]);
  }
  msdag_stage_read (result, words);
  msdag_model_decode (
      result, output->tensor.type, output->offset, input->pictures ? "n" : "0", index);
  describe (result, input->x);
  return result;
}
