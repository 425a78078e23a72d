/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the inputs that `unpack` reads, before any of them has caps.
 *
 * Raw bytes can only be given other names and be handed through defs. So the program is run with a
 * bit for an input in place of each value, and 0 for any other value. */
#include "language/program.h"

typedef struct {
  guint64 *globals;
  guint64 unpacked;
} Search;

static guint64 follow_code (
    Search *search, const MsdagProgram *program, MsdagCode code, const guint64 *locals);

static guint64
follow_call (Search *search, const MsdagStep *step, const guint64 *arguments)
{
  const MsdagRoutine *routine = step->routine;

  if (routine->op != NULL && !routine->effects.unpacks)
    return 0;

  g_autofree guint64 *slots = g_new0 (guint64, MAX (routine->n_slots, routine->formals->len) + 1);
  g_autofree gboolean *given = g_new0 (gboolean, routine->formals->len + 1);
  guint64 result = 0;

  for (guint i = 0; i < step->count; i++) {
    const guint formal = step->labels != NULL ? step->labels[i].formal : i;
    slots[formal] = arguments[i];
    given[formal] = TRUE;
  }
  if (routine->op != NULL) {
    search->unpacked |= slots[0];
    return 0;
  }
  for (guint i = 0; i < routine->formals->len; i++)
    if (!given[i])
      slots[i] = follow_code (
          search, routine->program, msdag_routine_formal (routine, i)->fallback, slots);
  for (guint i = 0; i < routine->body->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (routine->body, i);
    result = slots[statement->slot] =
        follow_code (search, routine->program, statement->value, slots);
  }
  return result;
}

static guint64
follow_code (Search *search, const MsdagProgram *program, MsdagCode code, const guint64 *locals)
{
  g_autofree guint64 *stack = g_new0 (guint64, code.end - code.begin + 1);
  guint height = 0;

  for (guint i = code.begin; i < code.end; i++) {
    const MsdagStep *step = msdag_program_step (program, i);
    const guint first = height - step->count;

    if (step->kind == MSDAG_STEP_NAME && !step->is_ahead)
      stack[first] = (step->is_global ? search->globals : locals)[step->slot];
    else
      stack[first] = step->kind == MSDAG_STEP_CALL ? follow_call (search, step, stack + first) : 0;
    height = step->chains ? height : first + 1;
  }
  return stack[0];
}

guint64
msdag_program_find_unpacked (const MsdagProgram *program)
{
  if (!program->effects.unpacks)
    return 0;

  g_autofree guint64 *globals = g_new0 (guint64, program->n_slots);
  Search search = { globals };
  guint64 input = globals[MSDAG_SLOT_IN] = 1;

  for (guint i = 0; i < program->statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (program->statements, i);

    if (statement->kind == MSDAG_STATEMENT_INPUT)
      globals[statement->slot] = input <<= 1;
    else if (statement->routine == NULL)
      globals[statement->slot] = follow_code (&search, program, statement->value, globals);
    follow_code (&search, program, statement->condition, globals);
  }
  /* An `unpack` of something else gets its own message once `in` is bytes. */
  return search.unpacked != 0 ? search.unpacked : 1;
}
