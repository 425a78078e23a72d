/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Resolves names and calls, and finds every mistake that does not depend on the input. */
#include "base/suggestion.h"
#include "language/ahead.h"
#include "language/arguments.h"
#include "language/synonyms.h"

#include <string.h>

/* No text within the limit has this many steps until its defs are expanded. Arithmetic among
 * constants makes no node, so counting nodes alone would not stop a def that doubles it. */
#define MAX_STEPS (MSDAG_MAX_TEXT + 1)

typedef struct {
  GHashTable *names; /* to 1 + the newest slot of each */
  guint n_slots;
  MsdagEffects effects;
} Scope;

typedef struct {
  MsdagProgram *program;
  GHashTable *library;
  GHashTable *routines; /* all of the user's, by name */
  GHashTable *inputs, *outputs, *metas, *params;
  Scope top;
  Scope *scope;
  const MsdagRoutine *routine;     /* being checked, or NULL */
  const MsdagStatement *statement; /* of the top level, or NULL */
  GError *error;
} Checker;

static gboolean G_GNUC_PRINTF (3, 4) fail (Checker *checker, guint offset, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  msdag_place_fail_valist (msdag_program_place (checker->program, offset), &checker->error,
      MSDAG_ERROR_GRAPH, format, arguments);
  va_end (arguments);
  return FALSE;
}

static guint
line_of (const Checker *checker, guint offset)
{
  return msdag_place_line (msdag_program_place (checker->program, offset));
}

static guint
bind_name (Scope *scope, const char *name)
{
  scope->n_slots++;
  if (name != NULL)
    g_hash_table_insert (scope->names, (gpointer) name, GUINT_TO_POINTER (scope->n_slots));
  return scope->n_slots - 1;
}

static gboolean
is_bound (const Checker *checker, const char *name)
{
  return g_hash_table_contains (checker->scope->names, name) ||
      g_hash_table_contains (checker->top.names, name);
}

static const MsdagRoutine *
find_routine (const Checker *checker, const char *name)
{
  const MsdagRoutine *routine = g_hash_table_lookup (checker->routines, name);

  if (routine == NULL && (*name != '_' || checker->program->is_library))
    routine = g_hash_table_lookup (checker->library, name);
  return routine;
}

static void
offer_name (gpointer name, gpointer value, gpointer suggestion)
{
  if (msdag_name_is_public (name))
    msdag_suggestion_offer (suggestion, name);
}

static const char *
nearest_name (const char *word, GHashTable *some, GHashTable *others)
{
  MsdagSuggestion suggestion = { word };

  g_hash_table_foreach (some, offer_name, &suggestion);
  g_hash_table_foreach (others, offer_name, &suggestion);
  return suggestion.best;
}

static const MsdagStatement *
find_definition (const GArray *statements, const char *name)
{
  for (guint i = 0; i < statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (statements, i);
    if (statement->routine == NULL && g_strcmp0 (statement->name, name) == 0)
      return statement;
  }
  return NULL;
}

/* `later` defines the name, but not before `step` uses it. */
static gboolean
reject_early_use (Checker *checker, const MsdagStep *step, const MsdagStatement *later)
{
  const char *name = step->text;
  const guint line = line_of (checker, later->offset);

  if (checker->routine != NULL && find_definition (checker->routine->body, name) == NULL)
    return fail (checker, step->offset,
        "'%s' is used before it is defined, on line %u; a def sees only the nodes above it, so "
        "pass %s as an argument, or in a cycle pass previous(%s)",
        name, line, name, name);
  return fail (checker, step->offset,
      "'%s' is used before it is defined, on line %u; define it first, or in a cycle write "
      "previous(%s), around the name alone, for its value one item earlier",
      name, line, name);
}

static gboolean
reject_name (Checker *checker, const MsdagStep *step)
{
  const char *name = step->text;
  const char *nearest = nearest_name (name, checker->scope->names, checker->top.names);
  const MsdagStatement *later =
      checker->routine ? find_definition (checker->routine->body, name) : NULL;

  later = later ? later : find_definition (checker->program->statements, name);
  if (later != NULL && later->value.begin < later->value.end &&
      later->value.end_offset > step->offset)
    return reject_early_use (checker, step, later);
  if (later != NULL && later->kind == MSDAG_STATEMENT_INPUT)
    return fail (checker, step->offset,
        "'%s' is used before it is declared, on line %u; move 'input %s' to the top", name,
        line_of (checker, later->offset), name);
  if (find_routine (checker, name) != NULL)
    return fail (checker, step->offset, "'%s' is an operator; call it, as in %s(in) or in | %s",
        name, name, name);
  if (nearest != NULL)
    return fail (checker, step->offset, "unknown name '%s'; did you mean '%s'?", name, nearest);
  return fail (checker, step->offset,
      "unknown name '%s'; write 'in' for the input, define the name first, or put it in single "
      "quotes if it is a string",
      name);
}

static gboolean
check_name (Checker *checker, MsdagStep *step)
{
  guint found = GPOINTER_TO_UINT (g_hash_table_lookup (checker->scope->names, step->text));

  step->is_global = found == 0 || checker->scope == &checker->top;
  if (found == 0)
    found = GPOINTER_TO_UINT (g_hash_table_lookup (checker->top.names, step->text));
  if (found == 0)
    return reject_name (checker, step);
  step->slot = found - 1;
  if (checker->statement && checker->statement->kind == MSDAG_STATEMENT_PARAM &&
      step->slot != MSDAG_SLOT_PI)
    return fail (checker, step->offset,
        "a param's value and range are plain numbers, and cannot use '%s'", step->text);
  return TRUE;
}

static gboolean
reject_call (Checker *checker, const MsdagStep *step)
{
  const char *name = step->text;
  const char *nearest = nearest_name (name, checker->routines, checker->library);

  if (is_bound (checker, name))
    return fail (checker, step->offset, "'%s' is a value, and cannot be called", name);

  g_autofree char *message = msdag_describe_unknown_operator (name, nearest);
  return fail (checker, step->offset, "%s", message);
}

/* A def can only call what is complete before it, which rules recursion out. */
static gboolean
check_order (Checker *checker, const MsdagStep *step)
{
  const MsdagRoutine *routine = step->routine;

  if (routine == checker->routine)
    return fail (checker, step->offset, "'%s' calls itself, and recursion is not allowed%s",
        routine->name,
        g_hash_table_contains (checker->library, routine->name)
            ? "; a def hides the built-in operator, so give it another name"
            : "");
  if (routine->program == checker->program && routine->offset > step->offset)
    return fail (checker, step->offset, "'%s' is used before it is defined, on line %u%s",
        routine->name, line_of (checker, routine->offset),
        checker->routine ? "; a def calls only earlier ones, so there is no recursion" : "");
  return TRUE;
}

static gboolean
add_effects (Checker *checker, const MsdagStep *step)
{
  MsdagEffects *sum = &checker->scope->effects, more = step->routine->effects;
  MsdagPlace place = msdag_program_place (checker->program, step->offset);

  sum->steps = MIN (sum->steps + more.steps, MAX_STEPS + 1);
  sum->depth = MAX (sum->depth, more.depth);
  sum->updates |= more.updates;
  sum->unpacks |= more.unpacks;
  if (sum->depth > MSDAG_MAX_NESTING)
    return msdag_place_fail (place, &checker->error, MSDAG_ERROR_LIMIT,
        "defs that call defs are over the limit of nesting %d deep", MSDAG_MAX_NESTING);
  if (checker->routine == NULL && sum->steps > MAX_STEPS)
    return msdag_place_fail (place, &checker->error, MSDAG_ERROR_LIMIT, MSDAG_TOO_MANY_NODES);
  return TRUE;
}

static gboolean
check_call (Checker *checker, MsdagStep *step)
{
  const MsdagRoutine *routine = step->routine ? step->routine : find_routine (checker, step->text);

  if (routine == NULL)
    return reject_call (checker, step);
  step->routine = routine;
  if (routine->fault != NULL)
    return msdag_place_fail (msdag_program_place (checker->program, step->offset), &checker->error,
        MSDAG_ERROR_INTERNAL, "the built-in '%s' is faulty: %s", routine->name,
        routine->fault->message);
  if (routine->op && routine->op->reads_files && !checker->program->allow_code)
    return fail (
        checker, step->offset, "'%s' reads a file, which allow-code=false refuses", routine->name);
  if (checker->statement && checker->statement->kind == MSDAG_STATEMENT_PARAM &&
      !routine->program->is_library)
    return fail (checker, step->offset,
        "a param's value and range are plain numbers, and cannot use '%s'", step->text);
  return check_order (checker, step) &&
      msdag_arguments_match (checker->program, step, &checker->error) &&
      add_effects (checker, step);
}

static gboolean
check_code (Checker *checker, MsdagCode code)
{
  checker->scope->effects.steps += code.end - code.begin;
  for (guint i = code.begin; i < code.end; i++) {
    MsdagStep *step = msdag_program_step (checker->program, i);

    if (step->kind == MSDAG_STEP_NAME && !step->is_ahead && !check_name (checker, step))
      return FALSE;
    if (step->kind == MSDAG_STEP_CALL && !check_call (checker, step))
      return FALSE;
  }
  return TRUE;
}

/* For statement i of the scope. Its condition comes after its own definition. */
static gboolean
mark_ahead (Checker *checker, GHashTable *nodes, MsdagStatement *statement, guint i)
{
  return statement->kind == MSDAG_STATEMENT_PARAM ||
      g_hash_table_contains (checker->routines, "previous") ||
      (msdag_ahead_mark (
           checker->program, nodes, statement, statement->value, i, &checker->error) &&
          msdag_ahead_mark (
              checker->program, nodes, statement, statement->condition, i + 1, &checker->error));
}

static gboolean
check_routine (Checker *checker, MsdagRoutine *routine)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  Scope scope = { names, .effects = routine->effects };

  checker->scope = &scope;
  checker->routine = routine;
  for (guint i = 0; i < routine->formals->len && checker->error == NULL; i++) {
    check_code (checker, msdag_routine_formal (routine, i)->fallback);
    bind_name (&scope, msdag_routine_formal (routine, i)->name);
  }
  g_autoptr (GHashTable) nodes = msdag_ahead_list_nodes (routine->body, names);
  for (guint i = 0; i < routine->body->len && checker->error == NULL; i++) {
    MsdagStatement *statement = msdag_statement_at (routine->body, i);
    if (mark_ahead (checker, nodes, statement, i))
      check_code (checker, statement->value);
    statement->slot = bind_name (&scope, statement->name);
  }
  routine->n_slots = scope.n_slots;
  routine->effects = scope.effects;
  routine->effects.depth += !checker->program->is_library;
  checker->scope = &checker->top;
  checker->routine = NULL;
  return checker->error == NULL;
}

/* Enters the statement in `table`, where no other may have its name. */
static gboolean
declare (Checker *checker, GHashTable *table, const MsdagStatement *statement, const char *what)
{
  const MsdagStatement *earlier = g_hash_table_lookup (table, statement->name);

  if (earlier != NULL)
    return fail (checker, statement->offset, "there is already %s named '%s', on line %u", what,
        statement->name, line_of (checker, earlier->offset));
  g_hash_table_insert (table, (gpointer) statement->name, (gpointer) statement);
  return TRUE;
}

static gboolean
check_output (Checker *checker, MsdagStatement *statement)
{
  if (strcmp (statement->name, "out") == 0)
    return fail (checker, statement->offset,
        "'out' is the main output; write 'out = ...' alone, or choose another name");
  /* `report m = 100 * m` must not change what m means further down. */
  statement->slot =
      bind_name (&checker->top, is_bound (checker, statement->name) ? NULL : statement->name);
  if (statement->kind == MSDAG_STATEMENT_META)
    return declare (checker, checker->metas, statement, "a meta");
  return declare (checker, checker->outputs, statement, "an output or a report") &&
      check_code (checker, statement->condition);
}

static gboolean
check_input (Checker *checker, const MsdagStatement *statement)
{
  if (strcmp (statement->name, "in") == 0)
    return fail (checker, statement->offset,
        "'in' is the main input, and needs no statement; give a further input another name");
  if (strcmp (statement->name, "out") == 0)
    return fail (checker, statement->offset, "'out' is the main output; choose another name");
  if (g_hash_table_size (checker->inputs) + 1 == MSDAG_MAX_INPUTS)
    return msdag_place_fail (msdag_program_place (checker->program, statement->offset),
        &checker->error, MSDAG_ERROR_LIMIT, "the graph is over the limit of %d inputs, with 'in'",
        MSDAG_MAX_INPUTS);
  return declare (checker, checker->inputs, statement, "an input");
}

static gboolean
check_statement (Checker *checker, MsdagStatement *statement)
{
  checker->statement = statement;
  if (statement->kind == MSDAG_STATEMENT_ROUTINE)
    return check_routine (checker, statement->routine);
  if (!check_code (checker, statement->value))
    return FALSE;
  if (msdag_statement_is_named_output (statement))
    return check_output (checker, statement);
  if (statement->kind == MSDAG_STATEMENT_INPUT && !check_input (checker, statement))
    return FALSE;
  if (statement->kind == MSDAG_STATEMENT_PARAM &&
      !(declare (checker, checker->params, statement, "a param") &&
          check_code (checker, statement->low) && check_code (checker, statement->high)))
    return FALSE;
  statement->slot = bind_name (&checker->top, statement->name);
  return TRUE;
}

static gboolean
collect_routines (Checker *checker)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < checker->program->statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (checker->program->statements, i);
    if (statement->routine == NULL)
      continue;
    if (!declare (checker, seen, statement, "a def or a kernel"))
      return FALSE;
    g_hash_table_insert (checker->routines, (gpointer) statement->name, statement->routine);
  }
  return TRUE;
}

/* Marks the statement that gives `out`. FALSE if none does. */
static gboolean
mark_out (GArray *statements)
{
  for (guint i = statements->len; i-- > 0;) {
    MsdagStatement *statement = msdag_statement_at (statements, i);

    if ((statement->kind == MSDAG_STATEMENT_BARE && i == statements->len - 1) ||
        (statement->kind == MSDAG_STATEMENT_NODE && strcmp (statement->name, "out") == 0)) {
      statement->kind = MSDAG_STATEMENT_OUT;
      statement->name = "out";
      return TRUE;
    }
  }
  return FALSE;
}

static void
check_statements (Checker *checker)
{
  GArray *statements = checker->program->statements;
  gboolean has_out = mark_out (statements);
  g_autoptr (GHashTable) nodes = msdag_ahead_list_nodes (statements, checker->top.names);

  for (guint i = 0; i < statements->len; i++) {
    MsdagStatement *statement = msdag_statement_at (statements, i);
    if (!mark_ahead (checker, nodes, statement, i) || !check_statement (checker, statement))
      return;
  }
  if (statements->len == 0)
    fail (checker, 0, "the graph is empty; the simplest one is 'in'");
  else if (!has_out &&
      g_hash_table_size (checker->outputs) + g_hash_table_size (checker->metas) == 0)
    fail (checker, msdag_statement_at (statements, statements->len - 1)->offset,
        "the graph has no result; end it with 'out = ...', an 'output' or a 'report'");
}

static void
start_checker (Checker *checker, MsdagProgram *program, GHashTable *library)
{
  *checker = (Checker){ program, library, .scope = &checker->top };
  checker->routines = g_hash_table_new (g_str_hash, g_str_equal);
  checker->inputs = g_hash_table_new (g_str_hash, g_str_equal);
  checker->outputs = g_hash_table_new (g_str_hash, g_str_equal);
  checker->metas = g_hash_table_new (g_str_hash, g_str_equal);
  checker->params = g_hash_table_new (g_str_hash, g_str_equal);
  checker->top.names = g_hash_table_new (g_str_hash, g_str_equal);
  bind_name (&checker->top, "in");
  bind_name (&checker->top, "pi");
}

static gboolean
finish_checker (Checker *checker, GError **error)
{
  g_hash_table_unref (checker->routines);
  g_hash_table_unref (checker->inputs);
  g_hash_table_unref (checker->outputs);
  g_hash_table_unref (checker->metas);
  g_hash_table_unref (checker->params);
  g_hash_table_unref (checker->top.names);
  if (checker->error == NULL)
    return TRUE;
  g_propagate_error (error, checker->error);
  return FALSE;
}

gboolean
msdag_program_check (MsdagProgram *program, GError **error)
{
  Checker checker;

  start_checker (&checker, program, msdag_library_routines ());
  if (collect_routines (&checker))
    check_statements (&checker);
  program->n_slots = checker.top.n_slots;
  program->effects = checker.top.effects;
  return finish_checker (&checker, error);
}

void
msdag_routine_check (MsdagProgram *program, MsdagRoutine *routine, GHashTable *library)
{
  Checker checker;

  if (routine->fault != NULL)
    return;
  start_checker (&checker, program, library);
  check_routine (&checker, routine);
  finish_checker (&checker, &routine->fault);
}
