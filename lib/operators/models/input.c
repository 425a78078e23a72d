/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the order in which a model takes the axes of a value, and writes the value in that order.
 */
#include "operators/anywhere/anywhere.h"
#include "operators/models/infer.h"
#include "picture/describe.h"

static int
length_of (const MsdagStage *x, char axis)
{
  return x->shape.size[strchr (MSDAG_AXIS_NAMES, axis) - MSDAG_AXIS_NAMES];
}

/* Gives the tensor's axes from `first` on the lengths of those in `order`. Either side may have
 * axes of length 1 that the other lacks. */
static gboolean
line_up (const MsdagStage *x, const char *order, MsdagTensor *tensor, int first)
{
  const int length = *order != '\0' ? length_of (x, *order) : -1;

  if (length == 0)
    return line_up (x, order + 1, tensor, first);
  if (first == tensor->rank)
    return length < 0 || (length == 1 && line_up (x, order + 1, tensor, first));

  const int64_t declared = tensor->lengths[first];
  const gboolean is_free = declared == MSDAG_FREE_LENGTH;
  tensor->lengths[first] = length;
  if (length > 0 && (is_free || declared == length) && line_up (x, order + 1, tensor, first + 1))
    return TRUE;
  tensor->lengths[first] = 1;
  if (declared == 1 && line_up (x, order, tensor, first + 1))
    return TRUE;
  tensor->lengths[first] = declared;
  return length == 1 && line_up (x, order + 1, tensor, first);
}

static gboolean
looks_like_channels (int64_t length)
{
  return length > 0 && length <= 4;
}

static gboolean
has_channels_last (const MsdagTensor *declared)
{
  return declared->rank >= 3 && looks_like_channels (declared->lengths[declared->rank - 1]) &&
      !looks_like_channels (declared->lengths[declared->rank - 3]);
}

static gboolean
try_orders (MsdagModelInput *input, const MsdagTensor *declared, gboolean has_batch)
{
  static const char *const of_pictures[] = { "cyx", "yxc" },
                           *const of_others[] = { "cyxn", "yxnc" };

  for (int i = 0; i < 2; i++) {
    input->tensor = *declared;
    input->has_batch = has_batch;
    input->order = msdag_shape_is_image (input->x->shape)
        ? of_pictures[i ^ has_channels_last (declared)]
        : of_others[i];
    if (has_batch && declared->lengths[0] == MSDAG_FREE_LENGTH)
      input->tensor.lengths[0] = 1;
    if (line_up (input->x, input->order, &input->tensor, has_batch))
      return TRUE;
  }
  return FALSE;
}

/* For a model that takes pictures of one size, what would make x suit it. */
static const char *
suggest_remedy (const MsdagStage *x, const MsdagTensor *declared)
{
  if (!msdag_shape_is_image (x->shape))
    return x->shape.n == 0 && msdag_ir_lead (x->ir)->media != MSDAG_MEDIA_VIDEO
        ? "; cut a signal into frames first"
        : "";
  if (declared->rank < 3)
    return "";

  const int64_t *last = &declared->lengths[declared->rank - 3];
  const gboolean channels_last = has_channels_last (declared);
  const int64_t channels = last[channels_last ? 2 : 0], *size = &last[!channels_last];
  if (size[0] > 0 && size[1] > 0 && (size[0] != x->shape.y || size[1] != x->shape.x))
    return msdag_ir_printf (x->ir,
        "; resize or letterbox it to a width of %" G_GINT64_FORMAT
        " and a height of %" G_GINT64_FORMAT,
        size[1], size[0]);
  return channels == 1 && x->shape.c > 1 ? "; luma makes one channel"
      : channels == 3 && x->shape.c == 1 ? "; multiplying by [1, 1, 1] makes three channels"
      : channels == 3 && x->shape.c == 4 ? "; [x.r, x.g, x.b] leaves out the alpha"
                                         : "";
}

gboolean
msdag_model_input_match (
    MsdagCall *call, const MsdagModel *model, MsdagStage *x, MsdagModelInput *input)
{
  const MsdagTensor *declared = &model->input;
  const gboolean is_image = msdag_shape_is_image (x->shape);
  /* Three planes are a colour picture, and not a batch of grey ones. */
  const gboolean may_have_batch = declared->lengths[0] != 0 &&
      declared->lengths[0] <= G_MAXUINT16 &&
      !(is_image && declared->rank == 3 && declared->lengths[0] > 1);

  *input = (MsdagModelInput){ x, .pictures = is_image ? x->shape.n : 0 };
  if (declared->type == MSDAG_ONNX_OTHER || declared->rank == 0) {
    msdag_call_fail_as (call, MSDAG_ERROR_FILE, "file",
        "the input of %s is not a tensor of numbers with a stated shape", model->name);
    return FALSE;
  }
  if ((may_have_batch && try_orders (input, declared, TRUE)) || try_orders (input, declared, FALSE))
    return TRUE;

  g_autofree char *wanted = msdag_tensor_to_string (declared);
  msdag_call_fail (call, "x", "%s takes %s, but this is %s%s", model->name, wanted,
      msdag_value_describe (call->ir, msdag_value_stage (x)), suggest_remedy (x, declared));
  return FALSE;
}

/* The axes of x that are longer than 1, in the order in which they are written. */
static const char *
list_long_axes (const MsdagStage *x, const char *order)
{
  char *axes = msdag_ir_alloc0 (x->ir, MSDAG_N_AXES + 1);

  for (int count = 0; *order != '\0'; order++)
    if (length_of (x, *order) > 1)
      axes[count++] = *order;
  return axes;
}

/* A stage is stored with y outermost, then x, and then c. So the last one or two of `axes` become
 * its x and c, and all the others are counted through by its y. */
static MsdagStage *
reorder (MsdagStage *x, const char *axes)
{
  MsdagStage *stage = msdag_stage_map (x, "model_order", NULL);
  g_autoptr (GString) indices = g_string_new (NULL);
  int last = (int) strlen (axes) - 1;

  stage->shape = (MsdagShape){ .y = 1, .c = 1 };
  if (axes[last] == 'c')
    stage->shape.c = length_of (x, axes[last--]);
  stage->shape.x = length_of (x, axes[last]);
  g_string_append_printf (indices, "%c = x", axes[last]);
  stage->reads[0]->y = MSDAG_ALL;
  if (axes[last] != 'x')
    stage->reads[0]->x = MSDAG_ALL;
  for (int i = last - 1; i >= 0; i--) {
    g_string_append_printf (
        indices, ", %c = y / %d %% %d", axes[i], stage->shape.y, length_of (x, axes[i]));
    stage->shape.y *= length_of (x, axes[i]);
  }
  stage->code.text = msdag_ir_printf (x->ir, "return in0 (%s);", indices->str);
  msdag_describe_nothing (stage);
  return stage;
}

MsdagStage *
msdag_model_input_write (const MsdagModelInput *input)
{
  MsdagStage *x = input->x;
  const char *axes =
      list_long_axes (x, msdag_ir_printf (x->ir, input->pictures ? "n%s" : "%s", input->order));

  if (!g_str_equal (axes, list_long_axes (x, MSDAG_AXIS_NAMES)))
    x = reorder (x, axes);
  return msdag_model_encode (x, input->tensor.type);
}
