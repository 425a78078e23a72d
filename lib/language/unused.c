/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warns of what reaches no output, by walking the statements backwards from the outputs. */
#include "language/program.h"

typedef struct {
  MsdagProgram *program;
  guint8 *globals;    /* for each slot, whether it is used */
  GHashTable *called; /* routines */
  GPtrArray *unused;  /* statements, last first */
} Walk;

static gboolean
updates_in_place (const MsdagProgram *program, MsdagCode code)
{
  for (guint i = code.begin; i < code.end; i++) {
    const MsdagStep *step = msdag_program_step (program, i);
    if (step->kind == MSDAG_STEP_CALL && step->routine->effects.updates)
      return TRUE;
  }
  return FALSE;
}

static void
use_code (Walk *walk, MsdagCode code, guint8 *locals)
{
  for (guint i = code.begin; i < code.end; i++) {
    const MsdagStep *step = msdag_program_step (walk->program, i);

    if (step->kind == MSDAG_STEP_NAME && !step->is_ahead)
      (step->is_global ? walk->globals : locals)[step->slot] = TRUE;
    else if (step->kind == MSDAG_STEP_CALL)
      g_hash_table_add (walk->called, (gpointer) step->routine);
  }
}

/* The walk comes to a node before any other statement that looks ahead to it. */
static void
use_ahead (const Walk *walk, const GArray *statements, guint8 *used)
{
  for (guint i = 0; i < statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (statements, i);
    const guint end = MAX (statement->value.end, statement->condition.end);

    for (guint k = statement->value.begin; statement->needs > i + 1 && k < end; k++) {
      const MsdagStep *step = msdag_program_step (walk->program, k);
      if (step->is_ahead && step->slot != i)
        used[msdag_statement_at (statements, step->slot)->slot] = TRUE;
    }
  }
}

static void
walk_statement (Walk *walk, MsdagStatement *statement, guint8 *used)
{
  if (used[statement->slot] || updates_in_place (walk->program, statement->value)) {
    use_code (walk, statement->condition, used);
    use_code (walk, statement->value, used);
  } else {
    g_ptr_array_add (walk->unused, statement);
  }
}

static void
walk_routine (Walk *walk, const MsdagRoutine *routine)
{
  guint8 *locals = g_new0 (guint8, routine->n_slots + 1);

  use_ahead (walk, routine->body, locals);
  for (guint i = routine->body->len; i-- > 0;) {
    MsdagStatement *statement = msdag_statement_at (routine->body, i);
    locals[statement->slot] |= i == routine->body->len - 1;
    walk_statement (walk, statement, locals);
  }
  for (guint i = 0; i < routine->formals->len; i++)
    use_code (walk, msdag_routine_formal (routine, i)->fallback, locals);
  g_free (locals);
}

static void
warn (MsdagProgram *program, const MsdagStatement *statement)
{
  if (statement->name == NULL)
    msdag_program_warn (program, statement->offset,
        "this value reaches no output; only the last statement is the result");
  else
    msdag_program_warn (program, statement->offset, "%s'%s' reaches no output",
        statement->kind == MSDAG_STATEMENT_PARAM       ? "the param "
            : statement->kind == MSDAG_STATEMENT_INPUT ? "the input "
                                                       : "",
        statement->name);
}

void
msdag_program_find_unused (MsdagProgram *program)
{
  guint8 *globals = g_new0 (guint8, program->n_slots);
  g_autoptr (GHashTable) called = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();
  Walk walk = { program, globals, called, unused };

  use_ahead (&walk, program->statements, globals);
  for (guint i = program->statements->len; i-- > 0;) {
    MsdagStatement *statement = msdag_statement_at (program->statements, i);

    if (statement->routine == NULL) {
      globals[statement->slot] |=
          statement->kind == MSDAG_STATEMENT_OUT || msdag_statement_is_named_output (statement);
      walk_statement (&walk, statement, globals);
    } else if (g_hash_table_contains (called, statement->routine)) {
      walk_routine (&walk, statement->routine);
    }
  }
  for (guint i = unused->len; i-- > 0;)
    warn (program, unused->pdata[i]);
  g_free (globals);
}
