/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds how far a portable kernel reads, by running its tree with a range for each variable.
 *
 * Where the data decides, both branches are run, and their states are joined. A loop is run round
 * by round while constants alone decide it. After that, whatever still changes loses its bound on
 * that side, and the loop's condition gives the bound back. */
#include "operators/user/reach/offsets.h"

#include "operators/user/reach/tree.h"

#include <math.h>

/* In nodes that are run, and variables that are copied. */
#define EFFORT_FOR_ROUNDS 100000
#define MOST_EFFORT 2000000
#define MAX_ARGUMENTS 3
/* A guess at what a function such as expf takes. */
#define OPERATIONS_IN_A_CALL 5

/* A state is a range for each variable, or NULL where the code cannot be. */
typedef struct {
  const MsdagCTree *tree;
  const MsdagKernelName *names;
  MsdagRange *state;
  MsdagRange *at_break, *at_continue, *at_switch;
  MsdagRange switched; /* the value of the innermost switch */
  guint returns;
  gsize effort;
  guint operations;
  gboolean varies; /* the data or the place decides a loop, an offset or a channel */
  GArray *offsets;
  GHashTable *known; /* from the node of an offset to 1 + its place in `offsets` */
} Runner;

static MsdagRange run (Runner *self, const MsdagCNode *node);

static const MsdagCVariable *
variable_at (const Runner *self, guint slot)
{
  return &g_array_index (self->tree->variables, MsdagCVariable, slot);
}

static MsdagRange *
copy_state (Runner *self, const MsdagRange *state)
{
  self->effort += self->tree->variables->len / 8;
  return g_memdup2 (state, self->tree->variables->len * sizeof *state);
}

/* Takes both. */
static MsdagRange *
join_states (Runner *self, MsdagRange *a, MsdagRange *b)
{
  if (a == NULL || b == NULL)
    return a != NULL ? a : b;
  for (guint i = 0; i < self->tree->variables->len; i++)
    a[i] = msdag_range_join (a[i], b[i]);
  g_free (b);
  return a;
}

static MsdagRange *
swap_state (Runner *self, MsdagRange *state)
{
  MsdagRange *old = self->state;

  self->state = state;
  return old;
}

static void
narrow (const Runner *self, MsdagRange *state, const MsdagCNode *node, MsdagCOperator op,
    MsdagRange bound)
{
  if (node != NULL && node->kind == MSDAG_C_VARIABLE && variable_at (self, node->slot)->rank == 0)
    state[node->slot] = msdag_range_narrow (op, state[node->slot], bound);
}

static MsdagRange *
test_comparison (Runner *self, MsdagCOperator op, const MsdagCNode *left, const MsdagCNode *right)
{
  const MsdagRange a = run (self, left);
  const MsdagRange b = right != NULL ? run (self, right) : msdag_range_of (0, MSDAG_C_INT);
  const MsdagRange truth = msdag_range_apply (op, a, b);

  if (self->state == NULL || truth.lo == truth.hi)
    return truth.lo == 0 ? swap_state (self, NULL) : NULL;

  MsdagRange *otherwise = copy_state (self, self->state);
  narrow (self, self->state, left, op, b);
  narrow (self, self->state, right, msdag_comparison_mirror (op), a);
  narrow (self, otherwise, left, msdag_comparison_negate (op), b);
  narrow (self, otherwise, right, msdag_comparison_mirror (msdag_comparison_negate (op)), a);
  return otherwise;
}

/* Goes on in the state where the condition holds, and returns that in which it does not. */
static MsdagRange *
test (Runner *self, const MsdagCNode *node)
{
  MsdagRange *first, *second;

  if (node == NULL || self->state == NULL)
    return NULL;
  switch (node->kind) {
    case MSDAG_C_AND:
      first = test (self, node->parts[0]);
      return join_states (self, first, test (self, node->parts[1]));
    case MSDAG_C_OR:
      first = swap_state (self, test (self, node->parts[0]));
      second = test (self, node->parts[1]);
      self->state = join_states (self, first, self->state);
      return second;
    case MSDAG_C_NOT:
      return swap_state (self, test (self, node->parts[0]));
    default:
      if (node->kind == MSDAG_C_BINARY && node->op >= MSDAG_C_LESS)
        return test_comparison (self, node->op, node->parts[0], node->parts[1]);
      return test_comparison (self, MSDAG_C_UNEQUAL, node, NULL);
  }
}

static MsdagRange
run_logic (Runner *self, const MsdagCNode *node)
{
  MsdagRange *otherwise = test (self, node);
  const gboolean may_fail = otherwise != NULL, may_hold = self->state != NULL;

  self->state = join_states (self, self->state, otherwise);
  return (MsdagRange){ may_hold && !may_fail, may_hold, MSDAG_C_INT,
    may_hold && may_fail ? MSDAG_RANGE_VARIES : MSDAG_RANGE_EXACT };
}

static MsdagRange
run_choice (Runner *self, const MsdagCNode *node)
{
  MsdagRange *otherwise = test (self, node->parts[0]);
  const gboolean may_fail = otherwise != NULL, may_hold = self->state != NULL;
  const MsdagRange a = run (self, node->parts[1]);
  MsdagRange *after = swap_state (self, otherwise);
  const MsdagRange b = run (self, node->parts[2]);

  self->state = join_states (self, after, self->state);
  return may_hold && may_fail ? msdag_range_join (a, b) : may_hold ? a : b;
}

static MsdagRange
run_list (Runner *self, const MsdagCNode *list)
{
  MsdagRange last = msdag_range_unknown (MSDAG_C_DOUBLE);

  for (; list != NULL; list = list->next)
    last = run (self, list);
  return last;
}

static MsdagRange
load (Runner *self, const MsdagCNode *node)
{
  const MsdagCVariable *variable = variable_at (self, node->slot);

  run_list (self, node->parts[0]);
  if (variable->is_lost || self->state == NULL)
    return msdag_range_unknown (variable->type);

  MsdagRange value = self->state[node->slot];
  if (variable->rank > 1)
    value.certainty = MAX (value.certainty, MSDAG_RANGE_LOOSE);
  return value;
}

static MsdagRange
convert (MsdagRange value, MsdagCType type, gboolean is_unsigned)
{
  return is_unsigned && value.lo < 0 ? msdag_range_unknown (type)
                                     : msdag_range_convert (value, type);
}

static MsdagRange
store (Runner *self, guint slot, MsdagRange value)
{
  const MsdagCVariable *variable = variable_at (self, slot);

  value = convert (value, variable->type, variable->is_unsigned);
  if (self->state != NULL)
    self->state[slot] = variable->rank > 0 ? msdag_range_join (self->state[slot], value) : value;
  return value;
}

/* A compiler works out what is constant. */
static MsdagRange
apply (Runner *self, MsdagCOperator op, MsdagRange left, MsdagRange right)
{
  const MsdagRange result = msdag_range_apply (op, left, right);

  self->operations += result.lo != result.hi;
  return result;
}

static MsdagRange
run_assignment (Runner *self, const MsdagCNode *node)
{
  const MsdagCNode *target = node->parts[0];
  const MsdagRange old = run (self, target);
  MsdagRange value = run (self, node->parts[1]);

  if (node->kind != MSDAG_C_ASSIGN)
    value = apply (self, node->op, old, value);
  if (target->kind != MSDAG_C_VARIABLE)
    return msdag_range_unknown (MSDAG_C_DOUBLE);
  value = store (self, target->slot, value);
  return node->kind == MSDAG_C_POSTFIX ? old : value;
}

/* What has no first value is given one before it is read, and the rest of an array is 0. */
static void
run_declaration (Runner *self, const MsdagCNode *node)
{
  self->state[node->slot] =
      (MsdagRange){ 0, 0, variable_at (self, node->slot)->type, MSDAG_RANGE_BOUNDED };
  for (const MsdagCNode *value = node->parts[0]; value != NULL; value = value->next)
    store (self, node->slot, run (self, value));
}

/* Each certainty has an entry of its own, so that a loose bound does not hide a constant. */
static void
note_offset (Runner *self, const MsdagCNode *read, const MsdagCNode *node, MsdagRange range)
{
  range = msdag_range_convert (range, MSDAG_C_INT);

  const gpointer key = (char *) node + range.certainty;
  const guint known = GPOINTER_TO_UINT (g_hash_table_lookup (self->known, key));
  if (known != 0) {
    MsdagOffset *offset = &g_array_index (self->offsets, MsdagOffset, known - 1);

    offset->range = msdag_range_join (offset->range, range);
  } else {
    g_array_append_vals (self->offsets, &(MsdagOffset){ read->place, range }, 1);
    g_hash_table_insert (self->known, key, GUINT_TO_POINTER (self->offsets->len));
  }
}

static MsdagRange
run_call (Runner *self, const MsdagCNode *node)
{
  const MsdagKernelName *read = node->kind == MSDAG_C_READ ? &self->names[node->slot] : NULL;
  MsdagRange arguments[MAX_ARGUMENTS];
  guint count = 0;

  for (const MsdagCNode *argument = node->parts[0]; argument != NULL; argument = argument->next) {
    const MsdagRange value = run (self, argument);

    if (read != NULL && count < read->n_offsets)
      note_offset (self, node, argument, value);
    self->varies |= read != NULL && value.lo != value.hi;
    if (count < MAX_ARGUMENTS)
      arguments[count++] = value;
  }
  self->operations += read != NULL ? 0 : OPERATIONS_IN_A_CALL;
  return read != NULL ? read->value : msdag_range_call (node->name, arguments, count);
}

/* Makes the state hold `before` too, with no bound where it has moved. FALSE if it had not. */
static gboolean
widen (Runner *self, const MsdagRange *before)
{
  gboolean moved = FALSE;

  for (guint i = 0; i < self->tree->variables->len; i++) {
    MsdagRange *range = &self->state[i];
    const gboolean fell = range->lo < before[i].lo;
    const gboolean rose = range->hi > before[i].hi;

    moved |= fell || rose || range->certainty > before[i].certainty;
    *range = msdag_range_join (*range, before[i]);
    range->lo = fell ? -INFINITY : range->lo;
    range->hi = rose ? INFINITY : range->hi;
    if (fell || rose)
      range->certainty = MAX (range->certainty, MSDAG_RANGE_LOOSE);
  }
  return moved;
}

static void
run_round (Runner *self, const MsdagCNode *loop)
{
  MsdagRange *ended = loop->kind == MSDAG_C_LOOP ? test (self, loop->parts[0]) : NULL;

  run (self, loop->parts[1]);
  self->state = join_states (self, self->state, g_steal_pointer (&self->at_continue));
  run (self, loop->parts[2]);
  if (loop->kind == MSDAG_C_DO)
    ended = test (self, loop->parts[0]);
  self->at_break = join_states (self, self->at_break, ended);
}

static void
run_loop (Runner *self, const MsdagCNode *loop)
{
  MsdagRange *outer_break = g_steal_pointer (&self->at_break);
  MsdagRange *outer_continue = g_steal_pointer (&self->at_continue);
  const guint returns = self->returns;

  while (self->state != NULL && self->effort < MOST_EFFORT) {
    g_autofree MsdagRange *before = copy_state (self, self->state);

    self->effort++;
    run_round (self, loop);

    const gboolean may_have_ended = self->at_break != NULL || self->returns != returns;
    if (self->state == NULL || (!may_have_ended && self->effort <= EFFORT_FOR_ROUNDS))
      continue;
    self->varies = TRUE;
    if (!widen (self, before))
      g_clear_pointer (&self->state, g_free);
  }
  self->state = join_states (self, self->state, self->at_break);
  self->at_break = outer_break;
  self->at_continue = outer_continue;
}

/* As far as this knows, no case may match, and `default` may always be taken. */
static void
run_switch (Runner *self, const MsdagCNode *node)
{
  const MsdagRange outer_value = self->switched;
  MsdagRange *outer_switch = self->at_switch, *outer_break = g_steal_pointer (&self->at_break);

  self->switched = run (self, node->parts[0]);
  self->at_switch = swap_state (self, NULL);
  run (self, node->parts[1]);
  self->state =
      join_states (self, join_states (self, self->state, self->at_break), self->at_switch);
  self->switched = outer_value;
  self->at_switch = outer_switch;
  self->at_break = outer_break;
}

static void
run_case (Runner *self, const MsdagCNode *node)
{
  MsdagRange *fallen_through = swap_state (self, copy_state (self, self->at_switch));

  if (msdag_range_apply (MSDAG_C_EQUAL, self->switched, run (self, node->parts[0])).hi == 0)
    g_clear_pointer (&self->state, g_free);
  self->state = join_states (self, self->state, fallen_through);
}

static void
run_statement (Runner *self, const MsdagCNode *node)
{
  switch (node->kind) {
    case MSDAG_C_DECLARE:
      run_declaration (self, node);
      break;
    case MSDAG_C_LOOP:
    case MSDAG_C_DO:
      run_loop (self, node);
      break;
    case MSDAG_C_SWITCH:
      run_switch (self, node);
      break;
    case MSDAG_C_CASE:
      run_case (self, node);
      break;
    case MSDAG_C_BREAK:
      self->at_break = join_states (self, self->at_break, swap_state (self, NULL));
      break;
    case MSDAG_C_CONTINUE:
      self->at_continue = join_states (self, self->at_continue, swap_state (self, NULL));
      break;
    case MSDAG_C_RETURN:
      run (self, node->parts[0]);
      self->returns++;
      g_clear_pointer (&self->state, g_free);
      break;
    default:
      run_list (self, node->parts[0]);
  }
}

static MsdagRange
run (Runner *self, const MsdagCNode *node)
{
  self->effort++;
  /* Code that nothing leads to may still hold a case. */
  if (node == NULL ||
      (self->state == NULL && node->kind != MSDAG_C_SEQUENCE && node->kind != MSDAG_C_CASE))
    return msdag_range_unknown (MSDAG_C_DOUBLE);

  switch (node->kind) {
    case MSDAG_C_CONSTANT:
      return node->value;
    case MSDAG_C_VARIABLE:
      return load (self, node);
    case MSDAG_C_CAST:
      return convert (run (self, node->parts[0]), node->value.type, node->is_unsigned);
    case MSDAG_C_BINARY: {
      const MsdagRange left = run (self, node->parts[0]);

      return apply (self, node->op, left, run (self, node->parts[1]));
    }
    case MSDAG_C_AND:
    case MSDAG_C_OR:
    case MSDAG_C_NOT:
      return run_logic (self, node);
    case MSDAG_C_CHOICE:
      return run_choice (self, node);
    case MSDAG_C_ASSIGN:
    case MSDAG_C_UPDATE:
    case MSDAG_C_POSTFIX:
      return run_assignment (self, node);
    case MSDAG_C_CALL:
    case MSDAG_C_READ:
      return run_call (self, node);
    case MSDAG_C_SEQUENCE:
      return run_list (self, node->parts[0]);
    default:
      run_statement (self, node);
      return msdag_range_unknown (MSDAG_C_DOUBLE);
  }
}

static const MsdagCNode *
find_read (const MsdagCTree *tree, const MsdagKernelName *names)
{
  for (guint i = 0; i < tree->nodes->len; i++) {
    const MsdagCNode *node = tree->nodes->pdata[i];

    if (node->kind == MSDAG_C_READ && names[node->slot].n_offsets > 0)
      return node;
  }
  return NULL;
}

/* The compiler may see other macros, so a kernel that moves at all may move further. */
static void
doubt_offsets (GArray *offsets)
{
  for (guint i = 0, count = offsets->len; i < count; i++) {
    const MsdagOffset *offset = &g_array_index (offsets, MsdagOffset, i);

    if (offset->range.lo != 0 || offset->range.hi != 0)
      g_array_append_vals (
          offsets, &(MsdagOffset){ offset->place, msdag_range_unknown (MSDAG_C_INT) }, 1);
  }
}

MsdagKernelRun
msdag_kernel_follow (const char *body, const MsdagKernelName *names, guint n_names)
{
  g_auto (MsdagCTokens) tokens = msdag_c_tokens_new (body);
  g_auto (MsdagCTree) tree = msdag_c_tree_new (&tokens, names, n_names);
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  const MsdagCNode *read = find_read (&tree, names);
  Runner self = { &tree, names, .offsets = g_array_new (FALSE, FALSE, sizeof (MsdagOffset)),
    .known = known };

  self.state = g_new0 (MsdagRange, tree.variables->len);
  for (guint i = 0; i < n_names; i++)
    self.state[i] = names[i].value;
  run (&self, tree.root);
  g_free (self.state);
  g_free (self.at_break);
  g_free (self.at_continue);
  if (read != NULL && self.effort >= MOST_EFFORT)
    note_offset (&self, read, read, msdag_range_unknown (MSDAG_C_INT));
  if (tokens.is_doubtful)
    doubt_offsets (self.offsets);

  const gboolean is_fixed =
      tree.is_whole && !tokens.is_doubtful && !self.varies && self.effort <= EFFORT_FOR_ROUNDS;
  return (MsdagKernelRun){ self.offsets,
    is_fixed ? msdag_c_tokens_find_loops (&tokens, body) : NULL, self.operations };
}

void
msdag_kernel_run_clear (MsdagKernelRun *run)
{
  g_clear_pointer (&run->offsets, g_array_unref);
  g_clear_pointer (&run->fixed_loops, g_array_unref);
}
