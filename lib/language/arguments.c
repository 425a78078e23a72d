/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Matches a call's arguments with formals, and says what is missing, unknown or given twice. */
#include "language/arguments.h"

#include "base/suggestion.h"

/* Takes `problem`, and adds what the routine takes. */
static gboolean
reject_arguments (MsdagPlace place, const MsdagRoutine *routine, char *problem, GError **error)
{
  g_autofree char *formals = msdag_routine_describe_formals (routine);

  msdag_place_fail (
      place, error, MSDAG_ERROR_GRAPH, "%s; it is %s(%s)", problem, routine->name, formals);
  g_free (problem);
  return FALSE;
}

static gboolean
reject_label (MsdagPlace place, const MsdagRoutine *routine, const char *name, GError **error)
{
  MsdagSuggestion suggestion = { name };

  for (guint i = 0; i < routine->n_given; i++)
    msdag_suggestion_offer (&suggestion, msdag_routine_formal (routine, i)->name);
  if (suggestion.best != NULL)
    return msdag_place_fail (place, error, MSDAG_ERROR_GRAPH,
        "'%s' has no argument '%s'; did you mean '%s'?", routine->name, name, suggestion.best);
  return reject_arguments (
      place, routine, g_strdup_printf ("'%s' has no argument '%s'", routine->name, name), error);
}

/* Marks in `given` the formal that argument i is for. */
static gboolean
match_argument (
    const MsdagProgram *program, MsdagStep *call, guint i, guint8 *given, GError **error)
{
  const MsdagRoutine *routine = call->routine;
  MsdagLabel by_position = { .offset = call->offset };
  MsdagLabel *label = call->labels ? &call->labels[i] : &by_position;
  const MsdagPlace place = msdag_program_place (program, label->offset);

  label->formal = label->name ? (guint) msdag_routine_find_formal (routine, label->name)
                              : msdag_routine_find_slot (routine, i);
  if (label->formal >= routine->n_given) {
    if (label->name != NULL)
      return reject_label (place, routine, label->name, error);
    return routine->variadic ||
        reject_arguments (msdag_program_place (program, call->offset), routine,
            g_strdup_printf ("'%s' takes at most %u argument%s, but is given %u", routine->name,
                routine->n_given, routine->n_given == 1 ? "" : "s", call->count),
            error);
  }
  if (given[label->formal])
    return reject_arguments (place, routine,
        g_strdup_printf ("'%s' is given twice to '%s'", label->name, routine->name), error);
  given[label->formal] = TRUE;
  return TRUE;
}

gboolean
msdag_arguments_match (const MsdagProgram *program, MsdagStep *call, GError **error)
{
  const MsdagRoutine *routine = call->routine;
  const MsdagPlace place = msdag_program_place (program, call->offset);
  guint8 given[MSDAG_MAX_FORMALS] = { 0 };

  for (guint i = 0; i < call->count; i++)
    if (!match_argument (program, call, i, given, error))
      return FALSE;
  for (guint i = 0; i < routine->n_given; i++) {
    const MsdagFormal *formal = msdag_routine_formal (routine, i);

    if (given[i] && routine->op && !program->allow_code &&
        g_strcmp0 (formal->name, routine->op->file_argument) == 0)
      return msdag_place_fail (place, error, MSDAG_ERROR_GRAPH,
          "'%s' of '%s' reads a file, which allow-code=false refuses", formal->name, routine->name);
    if (!given[i] && !formal->optional && !msdag_code_exists (formal->fallback))
      return reject_arguments (place, routine,
          g_strdup_printf ("'%s' needs its argument '%s'", routine->name, formal->name), error);
  }
  return TRUE;
}
