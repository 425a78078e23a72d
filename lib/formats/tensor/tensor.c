/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tensors on the way out, in NNStreamer's terms. */
#include "formats/tensor/tensor.h"

#include "formats/ports.h"

/* Signed integers have the scale of audio, so that samples come out as they went in. */
const MsdagTensorType msdag_tensor_types[MSDAG_N_TENSOR_TYPES] = {
  { "float32", "f32", MSDAG_TYPE_F32 },
  { "float16", "f16", MSDAG_TYPE_U16 },
  { "uint8", "u8", MSDAG_TYPE_U8, 255, 0, 255 },
  { "int8", "s8", MSDAG_TYPE_S8, 128, -128, 127 },
  { "uint16", "u16", MSDAG_TYPE_U16, 65535, 0, 65535 },
  { "int16", "s16", MSDAG_TYPE_S16, 32768, -32768, 32767 },
};

const MsdagTensorType *
msdag_tensor_type_find (const char *name)
{
  for (int i = 0; i < MSDAG_N_TENSOR_TYPES; i++)
    if (g_strcmp0 (name, msdag_tensor_types[i].name) == 0)
      return &msdag_tensor_types[i];
  return NULL;
}

void
msdag_tensor_set_dimensions (MsdagSpec *spec, MsdagShape shape)
{
  const int channels_last[] = { shape.z, shape.n, shape.c, shape.x, shape.y };
  const int channels_first[] = { shape.z, shape.n, shape.x, shape.y, shape.c };
  const int *sizes = spec->channels_first ? channels_first : channels_last;

  spec->rank = 0;
  for (int i = 0; i < MSDAG_N_AXES; i++)
    if (sizes[i] != 0)
      spec->dimensions[spec->rank++] = sizes[i];
}

gboolean
msdag_tensor_lay_out (MsdagSpec *spec, MsdagType type, int header, GError **error)
{
  gint64 elements = 1;

  for (int i = 0; i < spec->rank; i++) {
    elements *= spec->dimensions[i];
    if (elements < 1 || elements > MSDAG_MAX_ITEM_ELEMENTS) {
      g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
          "a tensor must have from 1 to %" G_GINT64_FORMAT " elements", MSDAG_MAX_ITEM_ELEMENTS);
      return FALSE;
    }
  }
  spec->item_size = (gsize) (header + elements) * msdag_type_size (type);
  spec->n_planes = 1;
  spec->planes[0] = (MsdagPlaneLayout){ 0, spec->item_size, spec->item_size, 1 };
  return TRUE;
}

static gboolean
lay_out (MsdagSpec *spec, GError **error)
{
  const MsdagTensorType *type = msdag_tensor_type_find (spec->format);

  if (type == NULL) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT, "tensors of type '%s' are not supported",
        spec->format != NULL ? spec->format : "");
    return FALSE;
  }
  return msdag_tensor_lay_out (spec, type->stored, 0, error);
}

static gboolean
describe (MsdagIr *ir, MsdagOutput *output, GError **error)
{
  const MsdagShape shape = output->value->shape;
  const MsdagTensorType *given = msdag_tensor_type_find (msdag_ir_lead (ir)->format);
  MsdagSpec *spec = &output->spec;

  /* A picture has the type of the tensor that came in, as video keeps its format. */
  if (spec->format == NULL && given != NULL && msdag_shape_is_image (shape) && shape.z == 0)
    spec->format = given->name;
  if (spec->format == NULL)
    spec->format = msdag_tensor_types[0].name;
  msdag_tensor_set_dimensions (spec, shape);
  if (spec->rank == 0)
    spec->dimensions[spec->rank++] = 1;
  return TRUE;
}

static void
pack (MsdagIr *ir, MsdagOutput *output)
{
  const MsdagTensorType *type = msdag_tensor_type_find (output->spec.format);
  MsdagStage *plane = msdag_stage_map (output->value, "pack_tensor", "return in0 ();");

  plane->type = type->stored;
  if (type->scale != 0) {
    plane->code.text = msdag_ir_printf (
        ir, "return to_level (in0 () * %d, %d, %d);", type->scale, type->lo, type->hi);
    plane->cost = 4;
  } else if (type->stored != MSDAG_TYPE_F32) {
    msdag_stage_use (plane, "formats/tensor/tensor.cu", "pack_half");
    plane->cost = 4;
  }
  output->planes[0] = plane;
}

const MsdagMediaClass msdag_tensor_class = { lay_out, NULL, describe, pack };
