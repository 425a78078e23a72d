/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The IR's ownership, shapes and types. */
#include "ir/ir.h"

#include <math.h>

typedef struct {
  gpointer data;
  GDestroyNotify destroy;
} Owned;

static void
owned_free (gpointer data)
{
  Owned *owned = data;
  owned->destroy (owned->data);
  g_free (owned);
}

MsdagIr *
msdag_ir_new (const MsdagSpec *input)
{
  MsdagIr *ir = g_new0 (MsdagIr, 1);
  ir->input = *input;
  ir->stages = g_ptr_array_new ();
  ir->outputs = g_ptr_array_new ();
  ir->owned = g_ptr_array_new_with_free_func (owned_free);
  return ir;
}

void
msdag_ir_free (MsdagIr *ir)
{
  if (ir == NULL)
    return;
  g_ptr_array_unref (ir->stages);
  g_ptr_array_unref (ir->outputs);
  g_ptr_array_unref (ir->owned);
  g_free (ir);
}

gpointer
msdag_ir_own (MsdagIr *ir, gpointer data, GDestroyNotify destroy)
{
  Owned *owned = g_new (Owned, 1);
  *owned = (Owned){ data, destroy };
  g_ptr_array_add (ir->owned, owned);
  return data;
}

gpointer
msdag_ir_alloc0 (MsdagIr *ir, gsize size)
{
  return msdag_ir_own (ir, g_malloc0 (MAX (size, 1)), g_free);
}

const char *
msdag_ir_printf (MsdagIr *ir, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return msdag_ir_own (ir, text, g_free);
}

MsdagOutput *
msdag_ir_add_output (MsdagIr *ir, const char *name, MsdagStage *value)
{
  MsdagOutput *output = msdag_ir_alloc0 (ir, sizeof *output);
  output->name = msdag_ir_printf (ir, "%s", name);
  output->value = value;
  g_ptr_array_add (ir->outputs, output);
  return output;
}

void
msdag_append_literal (GString *text, MsdagType type, double value)
{
  gboolean single = type == MSDAG_TYPE_F32;
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (single)
    value = (float) value;
  if (!isfinite (value)) {
    const char *name = isnan (value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
    g_string_append_printf (text, single ? "(%s)" : "((double) %s)", name);
    return;
  }
  /* The short form is for readers, and is used only where it is exact. */
  g_ascii_formatd (digits, sizeof digits, "%.6g", value);
  double short_value = g_ascii_strtod (digits, NULL);
  if ((single ? (float) short_value : short_value) != value)
    g_ascii_formatd (digits, sizeof digits, single ? "%.9g" : "%.17g", value);
  g_string_append_printf (text, signbit (value) ? "(%s%s%s)" : "%s%s%s", digits,
      strpbrk (digits, ".e") != NULL ? "" : ".0", single ? "f" : "");
}

const char *
msdag_ir_literal (MsdagIr *ir, MsdagType type, double value)
{
  GString *text = g_string_new (NULL);
  msdag_append_literal (text, type, value);
  return msdag_ir_own (ir, g_string_free (text, FALSE), g_free);
}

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
