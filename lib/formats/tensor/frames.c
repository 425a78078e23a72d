/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tensors on the way in. They are video frames of plain numbers, with any number of channels. */
#include "formats/ports.h"
#include "formats/tensor/tensor.h"
#include "picture/describe.h"

typedef struct {
  const char *name;
  MsdagType word;
  const char *value; /* an expression of in0 () */
} Element;

/* Integers have the scales that `tensor` gives them. */
static const Element elements[] = {
  { "float32", MSDAG_TYPE_U32, "bits_float (in0 ())" },
  { "float64", MSDAG_TYPE_U64, "(float) bits_double (in0 ())" },
  { "uint8", MSDAG_TYPE_U8, "from_level (in0 (), 255)" },
  { "int8", MSDAG_TYPE_U8, "(s8) in0 () / 128.0f" },
  { "uint16", MSDAG_TYPE_U16, "from_level (in0 (), 65535)" },
  { "int16", MSDAG_TYPE_U16, "(s16) in0 () / 32768.0f" },
};

static const Element *
find_element (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (elements); i++)
    if (g_strcmp0 (name, elements[i].name) == 0)
      return &elements[i];
  return NULL;
}

static gboolean
lay_out (MsdagSpec *spec, GError **error)
{
  const Element *element = find_element (spec->format);

  if (element == NULL) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
        "tensors of type '%s' are not taken; msdagbin takes float32, float64, uint8, int8, uint16 "
        "and int16",
        spec->format);
    return FALSE;
  }
  if (MAX (spec->width, spec->height) > MSDAG_MAX_FRAME_SIDE ||
      (gint64) spec->width * spec->height * spec->channels > MSDAG_MAX_ITEM_ELEMENTS) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "a tensor of %dx%d with %d channels is outside the limits, which are %dx%d and "
        "%" G_GINT64_FORMAT " elements",
        spec->width, spec->height, spec->channels, MSDAG_MAX_FRAME_SIDE, MSDAG_MAX_FRAME_SIDE,
        MSDAG_MAX_ITEM_ELEMENTS);
    return FALSE;
  }

  const gsize row_bytes = msdag_type_size (element->word) * spec->width * spec->channels;
  spec->n_planes = 1;
  spec->planes[0] = (MsdagPlaneLayout){ 0, row_bytes, row_bytes, spec->height };
  spec->item_size = row_bytes * spec->height;
  return TRUE;
}

static void
unpack (MsdagGraphInput *input)
{
  const MsdagSpec *spec = &input->spec;
  const Element *element = find_element (spec->format);
  const MsdagShape shape = { .y = spec->height, .x = spec->width, .c = spec->channels };
  MsdagStage *stage = msdag_stage_map (msdag_stage_port (input, 0, element->word, shape), "unpack",
      msdag_ir_printf (input->ir, "return %s;", element->value));

  stage->type = MSDAG_TYPE_F32;
  stage->about.picture = msdag_picture_of_spec (spec);
  stage->about.picture.input = input->index;
  input->value = stage;
}

const MsdagMediaClass msdag_tensor_frames_class = { .lay_out = lay_out, .unpack = unpack };
