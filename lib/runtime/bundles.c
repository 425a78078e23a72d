/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins the tasks that lie between the same opaque ones. */
#include "runtime/bundles.h"

/* A stream runs its tasks in order, so a count for each says which opaque tasks are meant. */
typedef struct {
  guint before[MSDAG_MAX_STREAMS], after[MSDAG_MAX_STREAMS];
} Surroundings;

typedef struct {
  GArray *sources; /* guint: the tasks that it follows directly */
  Surroundings opaque;
  guint own;           /* if it is opaque, 1; otherwise 0 */
  guint position;      /* in the schedule's order */
  int rank;            /* rises along every edge that leaves a bundle */
  guint bundle, place; /* once it has them */
} Task;

static void
list_sources (const MsdagPlan *plan, Task *tasks)
{
  const MsdagSchedule *schedule = plan->schedule;
  const guint *newest[MSDAG_MAX_STREAMS] = { NULL };

  for (guint i = 0; i < schedule->n_tasks; i++) {
    const MsdagPlacement *place = &schedule->tasks[schedule->order[i]];
    Task *task = &tasks[schedule->order[i]];

    task->position = i;
    task->own = msdag_plan_get_kernel (plan, schedule->order[i])->stage->kind == MSDAG_STAGE_OPAQUE;
    task->sources = g_array_new (FALSE, FALSE, sizeof (guint));
    g_array_append_vals (task->sources, newest[place->stream], newest[place->stream] != NULL);
    g_array_append_vals (task->sources, place->waits, place->n_waits);
    newest[place->stream] = &schedule->order[i];
  }
}

/* Widens `counts` to those of a neighbour on `stream`, and the neighbour itself if it is opaque. */
static void
take_in (guint *counts, const guint *neighbours, guint stream, guint own)
{
  for (guint s = 0; s < MSDAG_MAX_STREAMS; s++)
    counts[s] = MAX (counts[s], neighbours[s] + (s == stream ? own : 0));
}

static void
find_surroundings (const MsdagSchedule *schedule, Task *tasks)
{
  for (guint i = 0; i < schedule->n_tasks; i++) {
    Task *task = &tasks[schedule->order[i]];

    for (guint k = 0; k < task->sources->len; k++) {
      const guint source = g_array_index (task->sources, guint, k);
      take_in (task->opaque.before, tasks[source].opaque.before, schedule->tasks[source].stream,
          tasks[source].own);
    }
  }
  for (guint i = schedule->n_tasks; i-- > 0;) {
    Task *task = &tasks[schedule->order[i]];

    for (guint k = 0; k < task->sources->len; k++)
      take_in (tasks[g_array_index (task->sources, guint, k)].opaque.after, task->opaque.after,
          schedule->tasks[schedule->order[i]].stream, task->own);
    for (guint s = 0; s < MSDAG_MAX_STREAMS; s++)
      task->rank += (int) task->opaque.before[s] - (int) task->opaque.after[s];
  }
}

static int
compare_tasks (gconstpointer first, gconstpointer second)
{
  const Task *a = *(const Task *const *) first, *b = *(const Task *const *) second;

  return a->rank != b->rank ? a->rank - b->rank : (int) a->position - (int) b->position;
}

static void
bundled_task_clear (gpointer task)
{
  g_array_unref (((MsdagBundledTask *) task)->after);
}

static void
bundle_free (gpointer data)
{
  MsdagBundle *bundle = data;

  g_array_unref (bundle->tasks);
  g_array_unref (bundle->waits);
  g_free (bundle);
}

static void
add_bundle (GPtrArray *bundles, guint stream)
{
  MsdagBundle *bundle = g_new (MsdagBundle, 1);

  *bundle = (MsdagBundle){ g_array_new (FALSE, FALSE, sizeof (MsdagBundledTask)), stream,
    g_array_new (FALSE, FALSE, sizeof (guint)) };
  g_array_set_clear_func (bundle->tasks, bundled_task_clear);
  g_ptr_array_add (bundles, bundle);
}

static void
add_wait (MsdagBundle *bundle, MsdagBundle *other, guint index)
{
  if (other->stream == bundle->stream)
    return;
  for (guint k = 0; k < bundle->waits->len; k++)
    if (g_array_index (bundle->waits, guint, k) == index)
      return;
  g_array_append_val (bundle->waits, index);
  other->signals = TRUE;
}

static void
add_task (GPtrArray *bundles, Task *tasks, Task *task)
{
  MsdagBundle *bundle = g_ptr_array_index (bundles, task->bundle);
  const MsdagBundledTask entry = { task - tasks, g_array_new (FALSE, FALSE, sizeof (guint)) };

  for (guint k = 0; k < task->sources->len; k++) {
    const Task *source = &tasks[g_array_index (task->sources, guint, k)];

    if (source->bundle == task->bundle)
      g_array_append_val (entry.after, source->place);
    else
      add_wait (bundle, g_ptr_array_index (bundles, source->bundle), source->bundle);
  }
  task->place = bundle->tasks->len;
  g_array_append_val (bundle->tasks, entry);
}

/* A bundle takes the stream of its first task, which may leave some streams with none. */
static void
close_gaps (GPtrArray *bundles)
{
  gboolean used[MSDAG_MAX_STREAMS] = { FALSE };
  guint numbers[MSDAG_MAX_STREAMS] = { 0 };

  for (guint i = 0; i < bundles->len; i++)
    used[((MsdagBundle *) bundles->pdata[i])->stream] = TRUE;
  for (guint s = 1; s < MSDAG_MAX_STREAMS; s++)
    numbers[s] = numbers[s - 1] + used[s - 1];
  for (guint i = 0; i < bundles->len; i++) {
    MsdagBundle *bundle = bundles->pdata[i];
    bundle->stream = numbers[bundle->stream];
  }
}

GPtrArray *
msdag_bundles_new (const MsdagPlan *plan, gboolean joins)
{
  const MsdagSchedule *schedule = plan->schedule;
  GPtrArray *bundles = g_ptr_array_new_with_free_func (bundle_free);
  g_autofree Task *tasks = g_new0 (Task, schedule->n_tasks);
  g_autoptr (GPtrArray) ordered = g_ptr_array_new ();
  g_autoptr (GHashTable) firsts = /* the first task with each surroundings */
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);

  list_sources (plan, tasks);
  if (joins)
    find_surroundings (schedule, tasks);
  for (guint i = 0; i < schedule->n_tasks; i++)
    g_ptr_array_add (ordered, &tasks[i]);
  g_ptr_array_sort (ordered, compare_tasks);

  for (guint i = 0; i < ordered->len; i++) {
    Task *task = g_ptr_array_index (ordered, i);
    g_autoptr (GBytes) key = g_bytes_new_static (&task->opaque, sizeof task->opaque);
    const gboolean can_share = joins && !task->own;
    const Task *first = can_share ? g_hash_table_lookup (firsts, key) : NULL;

    task->bundle = first != NULL ? first->bundle : bundles->len;
    if (first == NULL)
      add_bundle (bundles, schedule->tasks[task - tasks].stream);
    if (first == NULL && can_share)
      g_hash_table_insert (firsts, g_steal_pointer (&key), task);
    add_task (bundles, tasks, task);
    g_array_unref (task->sources);
  }
  close_gaps (bundles);
  return bundles;
}
