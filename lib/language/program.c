/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Owns the parts of a parsed text. */
#include "language/program.h"

#include <string.h>

#define MAX_WARNINGS 20

static void
free_routine (gpointer data)
{
  MsdagRoutine *routine = data;

  g_array_unref (routine->formals);
  g_array_unref (routine->body);
  g_clear_error (&routine->fault);
  g_free (routine);
}

MsdagProgram *
msdag_program_new (char *text, const char *path)
{
  MsdagProgram *program = g_new0 (MsdagProgram, 1);

  msdag_graph_text_init (&program->source, text, path);
  program->steps = g_array_new (FALSE, FALSE, sizeof (MsdagStep));
  program->statements = g_array_new (FALSE, FALSE, sizeof (MsdagStatement));
  program->warnings = g_ptr_array_new_with_free_func (g_free);
  program->routines = g_ptr_array_new_with_free_func (free_routine);
  program->memory = g_ptr_array_new_with_free_func (g_free);
  program->strings = g_string_chunk_new (256);
  return program;
}

void
msdag_program_free (MsdagProgram *program)
{
  msdag_graph_text_clear (&program->source);
  g_array_unref (program->steps);
  g_array_unref (program->statements);
  g_ptr_array_unref (program->warnings);
  g_ptr_array_unref (program->routines);
  g_ptr_array_unref (program->memory);
  g_string_chunk_free (program->strings);
  g_free (program);
}

gpointer
msdag_program_keep (MsdagProgram *program, gpointer memory)
{
  g_ptr_array_add (program->memory, memory);
  return memory;
}

MsdagRoutine *
msdag_program_add_routine (MsdagProgram *program, const char *name, guint offset)
{
  MsdagRoutine *routine = g_new0 (MsdagRoutine, 1);

  routine->program = program;
  routine->name = name;
  routine->offset = offset;
  routine->formals = g_array_new (FALSE, FALSE, sizeof (MsdagFormal));
  routine->body = g_array_new (FALSE, FALSE, sizeof (MsdagStatement));
  g_ptr_array_add (program->routines, routine);
  return routine;
}

void
msdag_program_warn (MsdagProgram *program, guint offset, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  if (program->warnings->len == MAX_WARNINGS)
    g_ptr_array_add (program->warnings,
        g_strdup_printf ("%s: more warnings are left out", program->source.name));
  if (program->warnings->len > MAX_WARNINGS)
    return;
  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_ptr_array_add (
      program->warnings, msdag_place_describe (msdag_program_place (program, offset), message));
}

int
msdag_routine_find_formal (const MsdagRoutine *routine, const char *name)
{
  for (guint i = 0; i < routine->formals->len; i++)
    if (strcmp (msdag_routine_formal (routine, i)->name, name) == 0)
      return (int) i;
  return -1;
}

const char **
msdag_routine_list_formals (const MsdagRoutine *routine)
{
  const char **names = g_new0 (const char *, routine->formals->len + 1);

  for (guint i = 0; i < routine->formals->len; i++)
    names[i] = msdag_routine_formal (routine, i)->name;
  return names;
}

char *
msdag_routine_describe_formals (const MsdagRoutine *routine)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < routine->n_given; i++) {
    const MsdagFormal *formal = msdag_routine_formal (routine, i);
    MsdagCode code = formal->fallback;

    if (i + routine->n_by_name == routine->n_given)
      g_string_append (text, ", ...");
    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", formal->name);
    if (formal->optional)
      g_string_append (text, "=...");
    else if (msdag_code_exists (code))
      g_string_append_printf (text, "=%.*s", (int) (code.end_offset - code.offset),
          routine->program->source.text + code.offset);
  }
  if (routine->variadic && routine->n_by_name == 0)
    g_string_append (text, text->len > 0 ? ", ..." : "...");
  return g_string_free (text, FALSE);
}
