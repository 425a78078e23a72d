/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The axes and the element type of an array. */
#include "ir/shape.h"

gint64
msdag_shape_elements (MsdagShape shape)
{
  double elements = 1;
  for (int axis = 0; axis < MSDAG_N_AXES; axis++)
    elements *= MAX (shape.size[axis], 1);
  return (gint64) MIN (elements, 0x1p62);
}

char *
msdag_shape_to_string (MsdagShape shape)
{
  GString *text = g_string_new (NULL);

  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (shape.size[axis] != 0)
      g_string_append_printf (
          text, "%s%c=%d", text->len > 0 ? " " : "", MSDAG_AXIS_NAMES[axis], shape.size[axis]);
  if (text->len == 0)
    g_string_append (text, shape.z != 0 ? "one complex number" : "one number");
  else if (shape.z != 0)
    g_string_append (text, " complex");
  return g_string_free (text, FALSE);
}

static const struct {
  const char *name;
  gsize size;
} types[] = {
  [MSDAG_TYPE_F32] = { "float", 4 },
  [MSDAG_TYPE_F64] = { "double", 8 },
  [MSDAG_TYPE_U8] = { "u8", 1 },
  [MSDAG_TYPE_S8] = { "s8", 1 },
  [MSDAG_TYPE_U16] = { "u16", 2 },
  [MSDAG_TYPE_S16] = { "s16", 2 },
  [MSDAG_TYPE_U32] = { "u32", 4 },
  [MSDAG_TYPE_S32] = { "s32", 4 },
  [MSDAG_TYPE_U64] = { "u64", 8 },
};

gsize
msdag_type_size (MsdagType type)
{
  return types[type].size;
}

const char *
msdag_type_name (MsdagType type)
{
  return types[type].name;
}

const char *
msdag_type_fast_name (MsdagType type)
{
  return type == MSDAG_TYPE_U8 ? "fast_u8"
      : type == MSDAG_TYPE_U16 ? "fast_u16"
                               : msdag_type_name (type);
}
