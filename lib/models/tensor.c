/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and prints the shapes of tensors. */
#include "models/tensor.h"

gsize
msdag_onnx_type_size (MsdagOnnxType type)
{
  static const guint8 sizes[] = { [MSDAG_ONNX_F32] = 4,
    [MSDAG_ONNX_U8] = 1,
    [MSDAG_ONNX_S8] = 1,
    [MSDAG_ONNX_U16] = 2,
    [MSDAG_ONNX_S16] = 2,
    [MSDAG_ONNX_S32] = 4,
    [MSDAG_ONNX_S64] = 8,
    [MSDAG_ONNX_BOOL] = 1,
    [MSDAG_ONNX_F16] = 2,
    [MSDAG_ONNX_F64] = 8 };

  return type < G_N_ELEMENTS (sizes) ? sizes[type] : 0;
}

static gboolean
read_shape (MsdagTensor *tensor, const OrtTensorTypeAndShapeInfo *info, GError **error)
{
  const char *symbols[MSDAG_ONNX_MAX_RANK] = { NULL };
  unsigned type = 0;
  size_t rank = 0;

  if (!msdag_onnx_check (msdag_ort.GetTensorElementType (info, &type), error) ||
      !msdag_onnx_check (msdag_ort.GetDimensionsCount (info, &rank), error))
    return FALSE;
  if (rank > MSDAG_ONNX_MAX_RANK || msdag_onnx_type_size (type) == 0)
    return TRUE;
  if (!msdag_onnx_check (msdag_ort.GetDimensions (info, tensor->lengths, rank), error) ||
      !msdag_onnx_check (msdag_ort.GetSymbolicDimensions (info, symbols, rank), error))
    return FALSE;
  tensor->type = type;
  tensor->rank = (int) rank;
  for (size_t i = 0; i < rank; i++) {
    tensor->lengths[i] = MAX (tensor->lengths[i], MSDAG_FREE_LENGTH);
    if (tensor->lengths[i] == MSDAG_FREE_LENGTH && symbols[i] != NULL && *symbols[i] != '\0')
      tensor->symbols[i] = g_intern_string (symbols[i]);
  }
  return TRUE;
}

gboolean
msdag_tensor_read (MsdagTensor *tensor, OrtTypeInfo *info, GError **error)
{
  const OrtTensorTypeAndShapeInfo *shape = NULL;

  *tensor = (MsdagTensor){ tensor->name };
  const gboolean ok = msdag_onnx_check (msdag_ort.CastTypeInfoToTensorInfo (info, &shape), error) &&
      (shape == NULL || read_shape (tensor, shape, error));
  msdag_ort.ReleaseTypeInfo (info);
  return ok;
}

double
msdag_tensor_count_elements (const MsdagTensor *tensor)
{
  double count = 1;

  for (int i = 0; i < tensor->rank; i++) {
    if (tensor->lengths[i] == MSDAG_FREE_LENGTH)
      return MSDAG_FREE_LENGTH;
    count *= (double) tensor->lengths[i];
  }
  return count;
}

gsize
msdag_tensor_count_bytes (const MsdagTensor *tensor)
{
  return (gsize) msdag_tensor_count_elements (tensor) * msdag_onnx_type_size (tensor->type);
}

gboolean
msdag_tensor_has_shape_of (const MsdagTensor *tensor, const MsdagTensor *other)
{
  return tensor->rank == other->rank &&
      memcmp (tensor->lengths, other->lengths, tensor->rank * sizeof tensor->lengths[0]) == 0;
}

char *
msdag_tensor_to_string (const MsdagTensor *tensor)
{
  g_autoptr (GString) text = g_string_new (tensor->rank > 0 ? NULL : "one number");

  for (int i = 0; i < tensor->rank; i++) {
    g_string_append (text, i > 0 ? " x " : "");
    if (tensor->lengths[i] != MSDAG_FREE_LENGTH)
      g_string_append_printf (text, "%" G_GINT64_FORMAT, tensor->lengths[i]);
    else
      g_string_append (text, tensor->symbols[i] != NULL ? tensor->symbols[i] : "?");
  }
  return g_utf8_make_valid (text->str, -1);
}

void
msdag_tensor_fill_with_noise (MsdagOnnxType type, guint8 *data, gsize bytes, gboolean faint)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  /* A float's highest byte is at most this. */
  const int top = (type == MSDAG_ONNX_F16 ? 0x3b : 0x3f) - (faint ? 3 : 0);

  for (gsize i = 0; i < bytes; i++)
    data[i] = g_rand_int_range (random, top - 7, top + 1);
}
