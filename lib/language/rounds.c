/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the shape and the rate of each node in a cycle, by trial. */
#include "language/rounds.h"

#include "operators/feedback/feedback.h"

/* A node may turn complex or gain an axis in each. A chain of nodes takes one more for each link.
 */
#define SPARE_ROUNDS 6
/* Rounds multiply where a def with a cycle is called inside another cycle. */
#define MOST_REPEATED_STEPS (4 * (guint64) MSDAG_MAX_TEXT)

typedef struct {
  guint node; /* the index of its statement */
  const MsdagValue *start;
  MsdagOperand result;
} Call;

struct MsdagRounds {
  MsdagEvaluator *evaluator;
  const GArray *statements;
  const MsdagOperand *slots;
  GHashTable *stand_ins; /* MsdagValue, by the index of a node's statement */
  GArray *calls;         /* Call, in this round */
  guint count;
  gboolean is_trial, is_blind; /* as counted in MsdagEvaluator */
  MsdagEvaluator before;       /* its counts, which each round starts from */
  guint updates;
};

static const MsdagValue unknown = { MSDAG_VALUE_STAGE };

guint
msdag_statements_find_end (const GArray *statements, guint first)
{
  guint end = first + 1;

  for (guint i = first; i < end; i++)
    end = MAX (end, msdag_statement_at (statements, i)->needs);
  return end;
}

static void
set_state (MsdagRounds *self, gboolean is_trial, gboolean is_blind)
{
  self->evaluator->trials += is_trial - self->is_trial;
  self->evaluator->blind_trials += is_blind - self->is_blind;
  self->is_trial = is_trial;
  self->is_blind = is_blind;
}

MsdagRounds *
msdag_rounds_begin (MsdagEvaluator *evaluator, const GArray *statements, const MsdagOperand *slots)
{
  MsdagRounds *self = g_new (MsdagRounds, 1);

  *self = (MsdagRounds){ evaluator, statements, slots, g_hash_table_new (NULL, NULL),
    g_array_new (FALSE, FALSE, sizeof (Call)), .before = *evaluator,
    .updates = g_hash_table_size (evaluator->successors) };
  evaluator->has_cycles = TRUE;
  set_state (self, TRUE, TRUE);
  return self;
}

static const MsdagValue *
find_stand_in (const MsdagRounds *self, guint node)
{
  const MsdagValue *value = g_hash_table_lookup (self->stand_ins, GUINT_TO_POINTER (node));
  return value != NULL ? value : &unknown;
}

const MsdagValue *
msdag_rounds_get_stand_in (const MsdagRounds *self, const MsdagStep *name)
{
  return find_stand_in (self, name->slot);
}

static const MsdagValue *
find_start (const MsdagStep *call, const MsdagOperand *arguments)
{
  for (guint i = 0; i < call->count; i++)
    if ((call->labels != NULL ? call->labels[i].formal : i) == 1)
      return arguments[i].value;
  return NULL;
}

static gboolean
are_equal (const MsdagValue *a, const MsdagValue *b)
{
  return a == b ||
      (a != NULL && b != NULL && a->kind == MSDAG_VALUE_NUMBER && b->kind == MSDAG_VALUE_NUMBER &&
          a->number == b->number);
}

const MsdagValue *
msdag_rounds_find_call (
    const MsdagRounds *self, const MsdagStep *step, const MsdagOperand *arguments)
{
  for (guint i = 0; i < self->calls->len; i++) {
    const Call *call = &g_array_index (self->calls, Call, i);

    if (call->node == step->slot && are_equal (call->start, find_start (step, arguments)))
      return call->result.value;
  }
  return NULL;
}

void
msdag_rounds_keep_call (
    MsdagRounds *self, const MsdagStep *step, const MsdagOperand *arguments, MsdagOperand result)
{
  const Call call = { step->slot, find_start (step, arguments), result };

  g_array_append_val (self->calls, call);
}

const MsdagValue *
msdag_rounds_try_operator (MsdagEvaluator *evaluator, MsdagCall *call)
{
  gboolean has_unknown = FALSE, has_guess = FALSE, has_stream = FALSE;
  const MsdagValue *result = NULL;

  for (guint i = 0; i < call->site->n_operands; i++) {
    const MsdagValue **value = &call->site->operands[i].value;

    if (*value == &unknown) {
      has_unknown = TRUE;
      *value = msdag_value_stage (msdag_stage_constant (call->ir, 1));
    } else if (*value != NULL && (*value)->stage != NULL) {
      has_guess |= g_hash_table_contains (evaluator->guesses, (*value)->stage);
      has_stream |= msdag_stage_has_time ((*value)->stage);
    }
  }
  if (!has_unknown || has_stream)
    result = call->op->lower (call);
  if (!(has_unknown || has_guess) || g_error_matches (call->error, MSDAG_ERROR, MSDAG_ERROR_LIMIT))
    return result;
  if (result == NULL || call->error != NULL) {
    g_clear_error (&call->error);
    evaluator->unknowns++;
    return &unknown;
  }
  if (result->stage != NULL)
    g_hash_table_add (evaluator->guesses, result->stage);
  return result;
}

static const MsdagStatement *
get_statement (const MsdagRounds *self, const Call *call)
{
  return msdag_statement_at (self->statements, call->node);
}

/* NULL if the node is unknown, or after an error. */
static MsdagStage *
get_node (MsdagRounds *self, const Call *call)
{
  MsdagEvaluator *evaluator = self->evaluator;
  const MsdagValue *value = self->slots[get_statement (self, call)->slot].value;
  MsdagStage *stage = msdag_value_to_stage (evaluator->ir, value);

  if (stage == NULL && value != &unknown && evaluator->error == NULL)
    msdag_place_fail (call->result.place, &evaluator->error, MSDAG_ERROR_GRAPH,
        "'previous' needs a stream, but '%s' is %s", get_statement (self, call)->name,
        msdag_value_describe (evaluator->ir, value));
  return stage;
}

static void
set_stand_in (MsdagRounds *self, const Call *call, MsdagStage *stand_in)
{
  g_hash_table_add (self->evaluator->guesses, stand_in);
  g_hash_table_insert (
      self->stand_ins, GUINT_TO_POINTER (call->node), (gpointer) msdag_value_stage (stand_in));
}

static void
reject_change (MsdagRounds *self, const Call *call, const MsdagStage *old, const MsdagStage *now)
{
  const char *name = get_statement (self, call)->name;
  g_autofree char *given = msdag_shape_to_string (old->shape);
  g_autofree char *made = msdag_shape_to_string (now->shape);

  if (!msdag_ratio_equal (old->pace, now->pace) || g_str_equal (given, made))
    msdag_place_fail (call->result.place, &self->evaluator->error, MSDAG_ERROR_GRAPH,
        "'%s' has another rate or length than previous(%s), which it is made from; "
        "change the rate before the cycle or after it",
        name, name);
  else
    msdag_place_fail (call->result.place, &self->evaluator->error, MSDAG_ERROR_GRAPH,
        "if previous(%s) is (%s), then '%s' is (%s); a cycle must come back to its own shape, so "
        "resize, crop or merge before the cycle or after it",
        name, given, name, made);
}

/* Returns whether any has changed. */
static gboolean
renew_stand_ins (MsdagRounds *self)
{
  const gboolean is_late = ++self->count > SPARE_ROUNDS + self->calls->len;
  gboolean changed = FALSE;

  for (guint i = 0; i < self->calls->len && self->evaluator->error == NULL; i++) {
    const Call *call = &g_array_index (self->calls, Call, i);
    const MsdagStage *old = find_stand_in (self, call->node)->stage;
    MsdagStage *node = get_node (self, call);
    MsdagStage *now = node != NULL ? msdag_feedback_stand_in (node) : NULL;

    if (now == NULL || (old != NULL && msdag_feedback_is_alike (old, now)))
      continue;
    if (is_late && old != NULL)
      reject_change (self, call, old, now);
    set_stand_in (self, call, now);
    changed = TRUE;
  }
  return changed;
}

/* A node that no stream reaches, such as a counter, is one number for each input item. With
 * `assumes`, gives such nodes their stand-ins. Returns whether there were any. */
static gboolean
find_unreached (MsdagRounds *self, gboolean assumes)
{
  gboolean found = FALSE;

  for (guint i = 0; i < self->calls->len; i++) {
    const Call *call = &g_array_index (self->calls, Call, i);

    if (find_stand_in (self, call->node) != &unknown)
      continue;
    found = TRUE;
    if (assumes)
      set_stand_in (
          self, call, msdag_feedback_stand_in (msdag_stage_constant (self->evaluator->ir, 0)));
  }
  return found;
}

static void
connect_calls (MsdagRounds *self)
{
  for (guint i = 0; i < self->calls->len; i++) {
    const Call *call = &g_array_index (self->calls, Call, i);
    MsdagStage *node = get_node (self, call);

    if (node != NULL && call->result.value != &unknown)
      msdag_feedback_connect (call->result.value->stage, node);
  }
}

/* The operator that refuses what `previous` gave it knows nothing of the cycle. */
static void
explain_refusal (MsdagRounds *self)
{
  GError *error = self->evaluator->error;
  const char *name =
      get_statement (self, &g_array_index (self->calls, Call, self->calls->len - 1))->name;

  self->evaluator->error = g_error_new (error->domain, error->code,
      "%s\nprevious(%s) has the shape and the rate of '%s', so a cycle must come back to both",
      error->message, name, name);
  g_error_free (error);
}

static gboolean
check_round (MsdagRounds *self)
{
  MsdagEvaluator *evaluator = self->evaluator;

  if (evaluator->error != NULL && !self->is_trial && self->calls->len > 0)
    explain_refusal (self);
  if (evaluator->error != NULL || self->calls->len == 0)
    return FALSE;

  const MsdagPlace place = g_array_index (self->calls, Call, 0).result.place;
  if (evaluator->steps > MOST_REPEATED_STEPS)
    return msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_LIMIT, MSDAG_TOO_MANY_NODES);
  return g_hash_table_size (evaluator->successors) == self->updates ||
      msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_GRAPH,
          "a kernel updates an array in place between this and the node that it names; "
          "let the kernel write a new array");
}

static gboolean
needs_another (MsdagRounds *self)
{
  MsdagEvaluator *evaluator = self->evaluator;

  if (!check_round (self))
    return FALSE;
  /* While a cycle around this one lacks a node, that may be the stream that this one lacks. */
  if (renew_stand_ins (self) || (self->before.blind_trials == 0 && find_unreached (self, TRUE))) {
    set_state (self, TRUE, find_unreached (self, FALSE));
    return evaluator->error == NULL;
  }
  /* Some operator refuses the final shapes. One more round, which is no trial, has it say why. */
  if (evaluator->unknowns != self->before.unknowns && self->before.trials == 0) {
    set_state (self, FALSE, FALSE);
    return evaluator->error == NULL;
  }
  connect_calls (self);
  return FALSE;
}

gboolean
msdag_rounds_repeat (MsdagRounds *self)
{
  MsdagEvaluator *evaluator = self->evaluator;

  if (needs_another (self)) {
    evaluator->nodes = self->before.nodes;
    evaluator->constants = self->before.constants;
    evaluator->kernel_bytes = self->before.kernel_bytes;
    evaluator->unknowns = self->before.unknowns;
    g_array_set_size (self->calls, 0);
    return TRUE;
  }
  set_state (self, FALSE, FALSE);
  g_hash_table_unref (self->stand_ins);
  g_array_unref (self->calls);
  g_free (self);
  return FALSE;
}
