/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps from a task graph to a schedule: layers and branches, placement, waits. */
#include "schedule/dag.h"

#include <math.h>

/* Sums of the same costs in another order differ by rounding, which is no reason for a stream. */
#define ROUNDING 1e-12

typedef void (*Place) (const MsdagDag *dag, guint max_streams, MsdagSchedule *schedule);

const char *const msdag_scheduler_names[] = { "msdag", "heft", "serial", NULL };

static void
find_layers_and_branches (const MsdagDag *dag, MsdagPlacement *tasks)
{
  guint n_branches = 0;

  for (guint k = 0; k < dag->n_tasks; k++) {
    guint task = dag->sorted[k], n_before = msdag_links_count (&dag->before, task);
    const guint *before = &dag->before.task[dag->before.first[task]];
    gboolean continues = n_before == 1 && msdag_dag_follow_chain (dag, before[0]) == task;

    for (guint i = 0; i < n_before; i++)
      tasks[task].layer = MAX (tasks[task].layer, tasks[before[i]].layer + (n_before > 1));
    tasks[task].branch = continues ? tasks[before[0]].branch : n_branches++;
  }
}

static void
place_in_series (const MsdagDag *dag, MsdagSchedule *schedule)
{
  for (guint k = 0; k < dag->n_tasks; k++) {
    guint task = schedule->order[k] = dag->sorted[k];

    schedule->tasks[task].start = schedule->makespan;
    schedule->makespan += msdag_task_graph_get_cost (dag->graph, task, MSDAG_NONE);
    schedule->tasks[task].end = schedule->makespan;
  }
  schedule->n_streams = dag->n_tasks > 0;
}

/* Under a limit, bisects for fewer streams that finish as soon, since each stream costs events. */
static void
place_frugally (const MsdagDag *dag, Place place, guint limit, MsdagSchedule *schedule)
{
  place (dag, limit, schedule);
  if (limit == 0)
    return;

  double goal = schedule->makespan * (1 + ROUNDING), work = 0;
  for (guint task = 0; task < dag->n_tasks; task++)
    work += msdag_task_graph_get_cost (dag->graph, task, MSDAG_NONE);

  guint enough = schedule->n_streams, placed = limit;
  guint fewest = work < goal * enough ? (guint) MAX (1, ceil (work / goal)) : 1;
  while (fewest < enough) {
    placed = (fewest + enough) / 2;
    place (dag, placed, schedule);
    if (schedule->makespan <= goal)
      limit = enough = placed;
    else
      fewest = placed + 1;
  }
  if (placed != limit)
    place (dag, limit, schedule);
}

MsdagSchedule *
msdag_schedule_new (const MsdagTaskGraph *graph, MsdagScheduler scheduler, guint max_streams)
{
  g_auto (MsdagDag) dag = msdag_dag_make (graph);

  g_return_val_if_fail (dag.n_sorted == dag.n_tasks, NULL);

  MsdagSchedule *schedule = g_new0 (MsdagSchedule, 1);
  schedule->n_tasks = dag.n_tasks;
  schedule->tasks = g_new0 (MsdagPlacement, dag.n_tasks + 1);
  schedule->order = g_new0 (guint, dag.n_tasks + 1);

  find_layers_and_branches (&dag, schedule->tasks);
  if (scheduler == MSDAG_SCHEDULER_MSDAG)
    place_frugally (&dag, msdag_place_branches, max_streams, schedule);
  else if (scheduler == MSDAG_SCHEDULER_SERIAL)
    place_in_series (&dag, schedule);
  else if (msdag_task_graph_count_processors (graph) == 0)
    place_frugally (&dag, msdag_place_heft, max_streams, schedule);
  else
    msdag_place_heft (&dag, max_streams, schedule);
  msdag_add_waits (&dag, schedule);
  return schedule;
}

void
msdag_schedule_free (MsdagSchedule *schedule)
{
  if (!schedule)
    return;
  for (guint task = 0; task < schedule->n_tasks; task++)
    g_free (schedule->tasks[task].waits);
  g_free (schedule->tasks);
  g_free (schedule->order);
  g_free (schedule);
}
