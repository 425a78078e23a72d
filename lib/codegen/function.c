/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the function that computes an element of a map or a scan. */
#include "codegen/writer.h"

static void
append_name (
    GString *text, const MsdagStage *stage, const MsdagFunctionForm *form, gboolean of_step)
{
  msdag_append_stage_name (text, stage);
  g_string_append_printf (text, "%s%s", form->suffix, of_step ? "_step" : "");
}

static void
write_head (GString *text, const MsdagStage *stage, const MsdagFunctionForm *form, gboolean of_step)
{
  g_autofree char *more = g_strdup_printf ("%s, int step, %s so_far", form->parameters, form->type);

  g_string_append_printf (text, "DEVICE %s\n", form->type);
  append_name (text, stage, form, of_step);
  msdag_append_parameters (text, stage, of_step ? more : form->parameters);
  g_string_append (text, "\n{\n");
}

static void
write_loop_of_steps (GString *text, const MsdagStage *stage, const MsdagFunctionForm *form)
{
  write_head (text, stage, form, FALSE);
  g_string_append_printf (text,
      "  %s so_far = 0;\n  %sfor (int step = 0; step < %d; step++)\n    so_far = ", form->type,
      form->before_loop, stage->as.map.steps);
  append_name (text, stage, form, TRUE);
  g_string_append (text, " (batch_");
  for (int i = 0; i < MSDAG_N_INDICES; i++)
    if (msdag_stage_has_index (stage, i))
      g_string_append_printf (text, ", %c", MSDAG_INDEX_NAMES[i]);
  g_string_append_printf (text, "%s, step, so_far);\n  return so_far;\n}\n\n", form->arguments);
}

void
msdag_write_function (MsdagWriter *writer, const MsdagStage *stage, const MsdagFunctionForm *form)
{
  GString *text = writer->text;
  const gboolean has_steps = stage->as.map.steps > 0;
  gboolean nested = FALSE;

  write_head (text, stage, form, has_steps);
  g_string_append (text, form->opening);
  for (int i = 0; i < MSDAG_N_INDICES; i++) {
    if (stage->code.parsed->mentions[i] && !msdag_stage_has_index (stage, i)) {
      g_string_append_printf (
          text, "  const %s %c = 0;\n", i == 0 ? "i64" : "int", MSDAG_INDEX_NAMES[i]);
      nested = TRUE;
    }
  }
  /* The body may have a variable of its own under the name of an axis that the stage lacks. */
  g_string_append (text, nested ? "  {\n  " : "  ");
  msdag_write_body (writer, stage);
  g_string_append (text, nested ? "\n  }\n}\n\n" : "\n}\n\n");
  if (has_steps)
    write_loop_of_steps (text, stage, form);
}
