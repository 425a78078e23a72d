/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a checked program: expands its defs, and has each operator build its stages. */
#include "language/rounds.h"

#include <math.h>
#include <string.h>

#define MAX_CALLERS_NAMED 4

/* The top level, or one call. The user never sees the library's text, so in a frame of the library
 * everything has the place of the user's call, but for the arguments, which keep their own. */
typedef struct {
  const MsdagProgram *program;
  MsdagOperand *slots;
  MsdagPlace call;
  const char *inside;
  const GArray *statements;
  MsdagRounds *rounds; /* while some of its statements run in rounds */
} Frame;

/* One call of a def, a kernel or an operator. */
typedef struct {
  const MsdagRoutine *routine;
  MsdagPlace place;
  const char *inside;     /* the built-in that the user called, if this call is a part of it */
  MsdagOperand *operands; /* the routine's slots, which begin with its arguments */
  guint n_operands;
} Site;

static MsdagOperand run_code (MsdagEvaluator *evaluator, const Frame *frame, MsdagCode code);
static void run_statements (MsdagEvaluator *evaluator, Frame *frame, const GArray *statements);
static const MsdagValue *call_built_in (
    MsdagCall *call, const char *name, const MsdagOperand *arguments, guint count);

/* What a value has become through updates in place. */
static const MsdagValue *
latest_value (const MsdagEvaluator *evaluator, const MsdagValue *value)
{
  MsdagStage *next;

  while (value && (next = g_hash_table_lookup (evaluator->successors, value->stage)))
    value = msdag_value_stage (next);
  return value;
}

static MsdagPlace
place_in (const Frame *frame, guint offset)
{
  return frame->program->is_library ? frame->call : msdag_program_place (frame->program, offset);
}

/* What is made from a recording keeps its rate. */
static const MsdagValue *
follow_recordings (MsdagIr *ir, const MsdagValue *result, const MsdagOperand *operands, guint count)
{
  for (guint i = 0; i < count; i++)
    if (operands[i].value != NULL)
      result = msdag_value_add_recording (ir, result, operands[i].value->recorded_at);
  return result;
}

static const MsdagValue *
run_operator (MsdagEvaluator *evaluator, Site *site)
{
  g_autofree const char **names = msdag_routine_list_formals (site->routine);
  MsdagCallSite shown = { names, site->operands, site->n_operands, site->place, site->inside,
    call_built_in, evaluator, evaluator->successors, evaluator->allow_code };
  MsdagCall call = { evaluator->ir, site->routine->op, NULL, &shown };
  guint first_new = evaluator->ir->stages->len;
  const MsdagValue *result;

  for (guint i = 0; i < site->n_operands; i++)
    site->operands[i].value = latest_value (evaluator, site->operands[i].value);
  const gboolean is_outermost = evaluator->operators_running++ == 0;
  result = is_outermost && evaluator->trials > 0 ? msdag_rounds_try_operator (evaluator, &call)
                                                 : call.op->lower (&call);
  evaluator->operators_running--;
  if (is_outermost && evaluator->has_cycles) {
    const MsdagOrigin origin = { first_new, evaluator->ir->stages->len,
      site->inside ? site->inside : call.op->name, site->place };
    g_array_append_val (evaluator->origins, origin);
  }
  if (result == NULL)
    msdag_call_fail_as (&call, MSDAG_ERROR_INTERNAL, NULL, "'%s' gave no result", call.op->name);
  if (result == NULL || call.error != NULL) {
    evaluator->error = call.error;
    return NULL;
  }
  /* luma(x) may be x itself, but updating the one must not change the other. */
  if (evaluator->updates && result->stage && result->stage->id < first_new &&
      msdag_stage_has_time (result->stage))
    result = msdag_value_stage (msdag_stage_copy (result->stage, "copy"));
  /* Only `in` itself leaves as it was stored. The result of any operator leaves upright. */
  if (result->stage && result->stage->about.input &&
      !msdag_orientation_is_upright (result->stage->about.input->spec.orientation)) {
    result = msdag_value_stage (msdag_stage_copy (result->stage, "copy"));
    result->stage->about.input = NULL;
  }
  result = follow_recordings (evaluator->ir, result, site->operands, site->n_operands);
  return msdag_evaluator_admit (evaluator, call.op, result, site->place) ? result : NULL;
}

/* An error inside a user's def also says which call led there. */
static void
name_caller (MsdagEvaluator *evaluator, const Site *site)
{
  GError *error = evaluator->error;

  if (site->routine->program->is_library || evaluator->callers_named++ >= MAX_CALLERS_NAMED)
    return;
  evaluator->error = g_error_new (error->domain, error->code, "%s\nin '%s', called at %s:%u:%u",
      error->message, site->routine->name, site->place.source->name, msdag_place_line (site->place),
      msdag_place_column (site->place));
  g_error_free (error);
}

/* `site->operands` is long enough for all the routine's slots. */
static const MsdagValue *
run_routine (MsdagEvaluator *evaluator, Site *site)
{
  const MsdagRoutine *routine = site->routine;
  Frame frame = { routine->program, site->operands, site->place, site->inside };

  if (frame.inside == NULL && routine->program->is_library)
    frame.inside = routine->name;
  for (guint i = 0; i < routine->formals->len && evaluator->error == NULL; i++) {
    MsdagCode fallback = msdag_routine_formal (routine, i)->fallback;
    if (frame.slots[i].value == NULL && msdag_code_exists (fallback))
      frame.slots[i] = run_code (evaluator, &frame, fallback);
  }
  if (evaluator->error == NULL && routine->op != NULL)
    return run_operator (evaluator, site);
  run_statements (evaluator, &frame, routine->body);
  if (evaluator->error == NULL)
    return frame.slots[msdag_statement_at (routine->body, routine->body->len - 1)->slot].value;
  name_caller (evaluator, site);
  return NULL;
}

/* `site` needs only its routine, place and `inside`. `labels` is NULL for all by position. */
static const MsdagValue *
run_call (MsdagEvaluator *evaluator, Site site, const MsdagOperand *arguments,
    const MsdagLabel *labels, guint count)
{
  g_autofree MsdagOperand *slots = g_new0 (MsdagOperand, site.routine->n_slots + count + 1);

  site.operands = slots;
  site.n_operands = site.routine->formals->len;
  for (guint i = 0; i < count; i++) {
    const guint slot = labels ? labels[i].formal : msdag_routine_find_slot (site.routine, i);

    slots[slot] = arguments[i];
    site.n_operands = MAX (site.n_operands, slot + 1);
  }
  return run_routine (evaluator, &site);
}

static const MsdagRoutine *
find_built_in (MsdagEvaluator *evaluator, const char *name, MsdagPlace place)
{
  const MsdagRoutine *routine = g_hash_table_lookup (msdag_library_routines (), name);

  if (routine != NULL && routine->fault == NULL)
    return routine;
  msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_INTERNAL,
      "the built-in '%s' is missing or faulty", name);
  return NULL;
}

static const MsdagValue *
run_list (MsdagEvaluator *evaluator, Site site, const MsdagOperand *members, guint count)
{
  const MsdagValue *strings = msdag_evaluator_join_strings (evaluator, members, count);

  if (strings != NULL)
    return strings;
  for (guint i = 0; i < count; i++) {
    MsdagValueKind kind = members[i].value->kind;

    if (kind != MSDAG_VALUE_NUMBER && kind != MSDAG_VALUE_LIST) {
      site.routine = find_built_in (evaluator, "[,]", site.place);
      return site.routine ? run_call (evaluator, site, members, NULL, count) : NULL;
    }
  }
  return follow_recordings (
      evaluator->ir, msdag_evaluator_join (evaluator, members, count, site.place), members, count);
}

/* A def that is expanded many times shares its strings, which may be long. */
static const MsdagValue *
run_string (MsdagEvaluator *evaluator, const MsdagStep *step)
{
  const MsdagValue *value = g_hash_table_lookup (evaluator->strings, step);

  if (value == NULL) {
    value = msdag_value_string (evaluator->ir, step->text);
    g_hash_table_insert (evaluator->strings, (gpointer) step, (gpointer) value);
  }
  return value;
}

static const MsdagValue *
run_name_ahead (const Frame *frame, const MsdagStep *step)
{
  return frame->rounds != NULL
      ? msdag_rounds_get_stand_in (frame->rounds, step)
      : frame->slots[msdag_statement_at (frame->statements, step->slot)->slot].value;
}

/* Equal calls of `previous` share one state. */
static const MsdagValue *
run_call_ahead (MsdagEvaluator *evaluator, const Frame *frame, const MsdagStep *step, Site site,
    const MsdagOperand *arguments)
{
  MsdagOperand result = { msdag_rounds_find_call (frame->rounds, step, arguments), site.place };

  if (result.value == NULL) {
    g_autofree MsdagOperand *given = g_memdup2 (arguments, step->count * sizeof *arguments);

    result.value = run_call (evaluator, site, given, step->labels, step->count);
    msdag_rounds_keep_call (frame->rounds, step, given, result);
  }
  return result.value;
}

/* `arguments` lie on the stack, which a call may move. */
static MsdagOperand
run_step (MsdagEvaluator *evaluator, const Frame *frame, const MsdagStep *step,
    const MsdagOperand *arguments)
{
  Site site = {
    .routine = step->routine, .place = place_in (frame, step->offset), .inside = frame->inside
  };
  MsdagOperand result = { NULL, step->follows ? arguments[0].place : site.place };

  switch (step->kind) {
    case MSDAG_STEP_NUMBER:
      result.value = msdag_value_number (evaluator->ir, step->number);
      break;
    case MSDAG_STEP_STRING:
      result.value = run_string (evaluator, step);
      break;
    case MSDAG_STEP_NAME:
      if (step->is_ahead)
        return (MsdagOperand){ run_name_ahead (frame, step), result.place };
      if (frame->program->is_library && !step->is_global)
        return frame->slots[step->slot];
      result.value = (step->is_global ? evaluator->globals : frame->slots)[step->slot].value;
      break;
    case MSDAG_STEP_LIST:
      result.value = run_list (evaluator, site, arguments, step->count);
      break;
    case MSDAG_STEP_CALL:
      result.value = step->is_ahead && frame->rounds != NULL
          ? run_call_ahead (evaluator, frame, step, site, arguments)
          : run_call (evaluator, site, arguments, step->labels, step->count);
      break;
  }
  return result;
}

/* The result has no value after an error, or for code that is not there. */
static MsdagOperand
run_code (MsdagEvaluator *evaluator, const Frame *frame, MsdagCode code)
{
  GArray *stack = evaluator->stack;
  guint floor = stack->len;
  MsdagOperand result = { NULL };

  evaluator->steps += code.end - code.begin;
  for (guint i = code.begin; i < code.end && evaluator->error == NULL; i++) {
    const MsdagStep *step = msdag_program_step (frame->program, i);
    guint first = stack->len - step->count;

    result = run_step (evaluator, frame, step, &g_array_index (stack, MsdagOperand, first));
    if (step->chains) {
      g_array_index (stack, MsdagOperand, first) = result;
      continue;
    }
    g_array_set_size (stack, first);
    g_array_append_val (stack, result);
  }
  g_array_set_size (stack, floor);
  return result;
}

static const MsdagValue *
call_built_in (MsdagCall *call, const char *name, const MsdagOperand *arguments, guint count)
{
  const MsdagCallSite *outer = call->site;
  MsdagEvaluator *evaluator = outer->evaluator;
  Site site = { find_built_in (evaluator, name, outer->place), outer->place,
    outer->inside ? outer->inside : call->op->name };
  const MsdagValue *result =
      site.routine ? run_call (evaluator, site, arguments, NULL, count) : NULL;

  call->error = g_steal_pointer (&evaluator->error);
  return result;
}

static const MsdagValue *
add_param (MsdagIr *ir)
{
  MsdagStage *stage = msdag_stage_new (ir, MSDAG_STAGE_PARAM, "param", NULL);

  stage->as.param = ir->n_params++;
  return msdag_value_stage (stage);
}

/* Stages take the name of the top level's statement. */
static void
name_stages (MsdagEvaluator *evaluator, const Frame *frame, const MsdagStatement *statement)
{
  MsdagIr *ir = evaluator->ir;

  if (frame->slots == evaluator->globals)
    ir->node_name = statement->name ? msdag_ir_printf (ir, "%s", statement->name) : NULL;
}

static void
run_value (MsdagEvaluator *evaluator, const Frame *frame, const MsdagStatement *statement)
{
  MsdagOperand *slot = &frame->slots[statement->slot];

  if (statement->kind == MSDAG_STATEMENT_ROUTINE || statement->kind == MSDAG_STATEMENT_INPUT)
    return;
  name_stages (evaluator, frame, statement);
  if (statement->kind != MSDAG_STATEMENT_PARAM)
    *slot = run_code (evaluator, frame, statement->value);
  else if (slot->value == NULL)
    slot->value = add_param (evaluator->ir);
}

static void
run_output (MsdagEvaluator *evaluator, const Frame *frame, const MsdagStatement *statement)
{
  MsdagOperand *slot = &frame->slots[statement->slot], condition;

  if (statement->kind != MSDAG_STATEMENT_OUT && statement->kind != MSDAG_STATEMENT_OUTPUT &&
      statement->kind != MSDAG_STATEMENT_REPORT)
    return;
  name_stages (evaluator, frame, statement);
  condition = run_code (evaluator, frame, statement->condition);
  slot->value = latest_value (evaluator, slot->value);
  condition.value = latest_value (evaluator, condition.value);
  if (evaluator->error == NULL)
    msdag_evaluator_add_output (
        evaluator, statement, *slot, condition, place_in (frame, statement->offset));
}

static void
run_statements (MsdagEvaluator *evaluator, Frame *frame, const GArray *statements)
{
  frame->statements = statements;
  for (guint first = 0, end; first < statements->len && evaluator->error == NULL; first = end) {
    end = msdag_statements_find_end (statements, first);
    if (msdag_statement_at (statements, first)->needs > 0)
      frame->rounds = msdag_rounds_begin (evaluator, statements, frame->slots);
    do {
      for (guint i = first; i < end && evaluator->error == NULL; i++)
        run_value (evaluator, frame, msdag_statement_at (statements, i));
    } while (frame->rounds != NULL && msdag_rounds_repeat (frame->rounds));
    frame->rounds = NULL;
    for (guint i = first; i < end && evaluator->error == NULL; i++)
      run_output (evaluator, frame, msdag_statement_at (statements, i));
  }
}

static MsdagEvaluator
start_evaluator (const MsdagProgram *program, MsdagIr *ir, guint n_slots)
{
  MsdagEvaluator evaluator = { ir, g_new0 (MsdagOperand, n_slots),
    g_array_sized_new (FALSE, FALSE, sizeof (MsdagOperand), 16), g_hash_table_new (NULL, NULL),
    g_hash_table_new (NULL, NULL), g_hash_table_new (NULL, NULL),
    g_array_new (FALSE, FALSE, sizeof (MsdagOrigin)) };

  evaluator.globals[MSDAG_SLOT_PI].value = msdag_value_number (ir, G_PI);
  evaluator.allow_code = program->allow_code;
  return evaluator;
}

static gboolean
finish_evaluator (MsdagEvaluator *evaluator, GError **error)
{
  evaluator->ir->node_name = NULL;
  g_free (evaluator->globals);
  g_array_unref (evaluator->stack);
  g_hash_table_unref (evaluator->strings);
  g_hash_table_unref (evaluator->successors);
  g_hash_table_unref (evaluator->guesses);
  g_array_unref (evaluator->origins);
  if (evaluator->error == NULL)
    return TRUE;
  g_propagate_error (error, evaluator->error);
  return FALSE;
}

gboolean
msdag_program_evaluate (const MsdagProgram *program, MsdagIr *ir, GError **error)
{
  MsdagEvaluator evaluator = start_evaluator (program, ir, program->n_slots);
  Frame top = { program, evaluator.globals };

  evaluator.updates = program->effects.updates;
  msdag_evaluator_bind_inputs (&evaluator, program);
  evaluator.counted_stages = ir->stages->len;
  run_statements (&evaluator, &top, program->statements);
  for (guint i = 0; i < program->statements->len && evaluator.error == NULL; i++) {
    const MsdagStatement *statement = msdag_statement_at (program->statements, i);
    if (statement->kind == MSDAG_STATEMENT_META)
      msdag_evaluator_add_meta (&evaluator, statement, top.slots[statement->slot]);
  }
  if (evaluator.error == NULL && evaluator.has_cycles)
    msdag_evaluator_check_cycles (&evaluator);
  return finish_evaluator (&evaluator, error);
}

gboolean
msdag_program_evaluate_number (
    const MsdagProgram *program, MsdagCode code, double *number, GError **error)
{
  g_autoptr (MsdagIr) ir = msdag_ir_new ();
  msdag_ir_add_input (ir, "in", &(MsdagSpec){ .media = MSDAG_MEDIA_BYTES });

  MsdagEvaluator evaluator = start_evaluator (program, ir, MSDAG_N_PREDEFINED);
  const Frame top = { program, evaluator.globals, .statements = program->statements };
  MsdagOperand result = run_code (&evaluator, &top, code);

  if (result.value &&
      (result.value->kind != MSDAG_VALUE_NUMBER || !isfinite (result.value->number)))
    msdag_place_fail (result.place, &evaluator.error, MSDAG_ERROR_GRAPH,
        "a param's value and range are finite numbers, but this is %s",
        msdag_value_describe (ir, result.value));
  else if (result.value != NULL)
    *number = result.value->number;
  return finish_evaluator (&evaluator, error);
}
