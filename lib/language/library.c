/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Everything that a graph can call without defining it: built-in operators and standard defs. */
#include "base/resource.h"
#include "language/program.h"

#include <string.h>

#define STANDARD_FILE "operators/standard.msdag"

typedef struct {
  GHashTable *routines;
  GPtrArray *programs; /* one for each operator's arguments, then the standard file */
} Library;

static MsdagProgram *
add_program (Library *library, const char *text, const char *name)
{
  MsdagProgram *program = msdag_program_new (g_strdup (text), name);

  program->is_library = TRUE;
  g_ptr_array_add (library->programs, program);
  return program;
}

static void
add_routine (Library *library, MsdagRoutine *routine)
{
  if (!g_hash_table_insert (library->routines, (gpointer) routine->name, routine))
    g_error ("two built-in operators are named '%s'", routine->name);
}

static void
add_operators (Library *library, const MsdagOperatorGroup *group)
{
  for (const MsdagOperator *const *table = group->tables; *table != NULL; table++) {
    for (const MsdagOperator *op = *table; op->name != NULL; op++) {
      MsdagRoutine *routine =
          msdag_program_parse_signature (add_program (library, op->arguments, op->name), op);
      routine->effects.unpacks = strcmp (op->name, "unpack") == 0;
      add_routine (library, routine);
    }
  }
}

static void
fill (Library *library)
{
  g_autoptr (GError) error = NULL;
  MsdagProgram *standard;

  library->routines = g_hash_table_new (g_str_hash, g_str_equal);
  library->programs = g_ptr_array_new ();
  for (const MsdagOperatorGroup *const *group = msdag_operator_groups; *group != NULL; group++)
    add_operators (library, *group);

  standard = add_program (library, msdag_resource_text (STANDARD_FILE), STANDARD_FILE);
  if (!msdag_program_parse (standard, &error))
    g_error ("%s", error->message);
  for (guint i = 0; i < standard->routines->len; i++)
    add_routine (library, standard->routines->pdata[i]);

  for (guint i = 0; i < library->programs->len; i++) {
    MsdagProgram *program = library->programs->pdata[i];
    for (guint j = 0; j < program->routines->len; j++)
      msdag_routine_check (program, program->routines->pdata[j], library->routines);
  }
}

static const Library *
get_library (void)
{
  static Library library;
  static gsize filled;

  if (g_once_init_enter (&filled)) {
    fill (&library);
    g_once_init_leave (&filled, 1);
  }
  return &library;
}

GHashTable *
msdag_library_routines (void)
{
  return get_library ()->routines;
}

const MsdagProgram *
msdag_library_standard (void)
{
  const GPtrArray *programs = get_library ()->programs;

  return programs->pdata[programs->len - 1];
}
