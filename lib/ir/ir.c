/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The IR's ownership, inputs and outputs, and numbers as C literals. */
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
msdag_ir_new (void)
{
  MsdagIr *ir = g_new0 (MsdagIr, 1);
  ir->stages = g_ptr_array_new ();
  ir->inputs = g_ptr_array_new ();
  ir->outputs = g_ptr_array_new ();
  ir->queries = g_array_new (FALSE, FALSE, sizeof (MsdagRegionQuery));
  ir->tables =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  ir->owned = g_ptr_array_new_with_free_func (owned_free);
  return ir;
}

void
msdag_ir_free (MsdagIr *ir)
{
  if (ir == NULL)
    return;
  g_ptr_array_unref (ir->stages);
  g_ptr_array_unref (ir->inputs);
  g_ptr_array_unref (ir->outputs);
  g_array_unref (ir->queries);
  g_hash_table_unref (ir->tables);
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

MsdagGraphInput *
msdag_ir_add_input (MsdagIr *ir, const char *name, const MsdagSpec *spec)
{
  MsdagGraphInput *input = msdag_ir_alloc0 (ir, sizeof *input);
  input->ir = ir;
  input->index = ir->inputs->len;
  input->name = msdag_ir_printf (ir, "%s", name);
  input->spec = *spec;
  g_ptr_array_add (ir->inputs, input);
  return input;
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
