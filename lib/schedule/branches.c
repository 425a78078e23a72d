/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* MS-DAG: whenever a stream falls free, it takes the ready branch with the longest path ahead. */
#include "schedule/dag.h"

#include "schedule/heap.h"

typedef struct {
  gboolean busy;
  gboolean listed; /* in `idle`, where it stays if a successor takes it first */
} Stream;

typedef struct {
  const MsdagDag *dag;
  const double *path; /* by task: the longest from its start to the graph's end */
  MsdagSchedule *schedule;
  guint n_placed;
  guint *n_done; /* by task: its predecessors that have ended */
  Stream *streams;
  MsdagHeap ready, running, idle;
  GArray *homeless;
  double now;
} Run;

static double *
measure_paths (const MsdagDag *dag)
{
  double *path = g_new0 (double, dag->n_tasks + 1);

  for (guint k = dag->n_tasks; k-- > 0;) {
    guint task = dag->sorted[k];

    for (guint i = dag->after.first[task]; i < dag->after.first[task + 1]; i++)
      path[task] = MAX (path[task], path[dag->after.task[i]]);
    path[task] += msdag_task_graph_get_cost (dag->graph, task, MSDAG_NONE);
  }
  return path;
}

static void
start_task (Run *run, guint task, guint stream)
{
  MsdagPlacement *place = &run->schedule->tasks[task];

  place->stream = stream;
  place->start = run->now;
  place->end = run->now + msdag_task_graph_get_cost (run->dag->graph, task, MSDAG_NONE);
  run->streams[stream].busy = TRUE;
  run->schedule->order[run->n_placed++] = task;
  msdag_heap_push (&run->running, place->end, task);
}

static void
end_task (Run *run, guint task)
{
  const MsdagDag *dag = run->dag;
  guint stream = run->schedule->tasks[task].stream;
  guint next = msdag_dag_follow_chain (dag, task);

  if (next != MSDAG_NONE) {
    start_task (run, next, stream);
    return;
  }

  if (!run->streams[stream].listed)
    msdag_heap_push (&run->idle, 0, stream);
  run->streams[stream] = (Stream){ .busy = FALSE, .listed = TRUE };
  for (guint i = dag->after.first[task]; i < dag->after.first[task + 1]; i++) {
    guint later = dag->after.task[i];
    if (++run->n_done[later] == msdag_links_count (&dag->before, later))
      msdag_heap_push (&run->ready, -run->path[later], later);
  }
}

/* The stream of the predecessor that ended last, among those whose stream is free. */
static guint
find_inherited_stream (const Run *run, guint task)
{
  const MsdagLinks *before = &run->dag->before;
  const MsdagPlacement *best = NULL;

  for (guint i = before->first[task]; i < before->first[task + 1]; i++) {
    const MsdagPlacement *place = &run->schedule->tasks[before->task[i]];
    if (!run->streams[place->stream].busy && (!best || place->end > best->end))
      best = place;
  }
  return best ? best->stream : MSDAG_NONE;
}

static guint
take_any_stream (Run *run)
{
  while (run->idle.length > 0) {
    guint stream = msdag_heap_pop (&run->idle);

    run->streams[stream].listed = FALSE;
    if (!run->streams[stream].busy)
      return stream;
  }
  return run->schedule->n_streams++;
}

/* Branches that can continue a predecessor's queue choose first, so that no other takes it. */
static void
start_branches (Run *run, guint limit)
{
  g_array_set_size (run->homeless, 0);
  while (run->ready.length > 0 && run->running.length + run->homeless->len < limit) {
    guint task = msdag_heap_pop (&run->ready);
    guint stream = find_inherited_stream (run, task);

    if (stream != MSDAG_NONE)
      start_task (run, task, stream);
    else
      g_array_append_val (run->homeless, task);
  }
  for (guint i = 0; i < run->homeless->len; i++)
    start_task (run, g_array_index (run->homeless, guint, i), take_any_stream (run));
}

void
msdag_place_branches (const MsdagDag *dag, guint max_streams, MsdagSchedule *schedule)
{
  guint limit = max_streams ? max_streams : G_MAXUINT;
  g_autofree double *path = measure_paths (dag);
  g_autofree guint *n_done = g_new0 (guint, dag->n_tasks + 1);
  g_autofree Stream *streams = g_new0 (Stream, MIN (limit, dag->n_tasks) + 1);
  g_autoptr (GArray) homeless = g_array_new (FALSE, FALSE, sizeof (guint));
  Run run = { dag, path, schedule, .n_done = n_done, .streams = streams, .homeless = homeless };

  schedule->n_streams = 0;
  for (guint task = 0; task < dag->n_tasks; task++)
    if (msdag_links_count (&dag->before, task) == 0)
      msdag_heap_push (&run.ready, -path[task], task);

  for (start_branches (&run, limit); run.running.length > 0; start_branches (&run, limit)) {
    run.now = run.running.entries[0].key;
    while (run.running.length > 0 && run.running.entries[0].key <= run.now)
      end_task (&run, msdag_heap_pop (&run.running));
  }
  schedule->makespan = run.now;

  msdag_heap_clear (&run.ready);
  msdag_heap_clear (&run.running);
  msdag_heap_clear (&run.idle);
}
