/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adjacency lists, topological order and cycles. */
#include "schedule/dag.h"

#include "schedule/heap.h"

/* Several arrays may relate the same two tasks. Keeps one link, with the longest transfer. */
static void
merge_repeats (MsdagLinks *links, guint n_tasks)
{
  g_autofree guint *kept_until = g_new0 (guint, n_tasks + 1);
  guint kept = 0;

  for (guint task = 0; task < n_tasks; task++) {
    guint begin = links->first[task];

    links->first[task] = kept;
    for (guint i = begin; i < links->first[task + 1]; i++) {
      guint other = links->task[i];
      gboolean is_new = kept_until[other] <= links->first[task];

      if (is_new) {
        links->task[kept] = other;
        kept_until[other] = ++kept;
      }
      if (links->transfer) {
        double *transfer = &links->transfer[kept_until[other] - 1];
        *transfer = is_new ? links->transfer[i] : MAX (*transfer, links->transfer[i]);
      }
    }
  }
  links->first[n_tasks] = kept;
}

/* Takes each task's number of links. Adding them all then leaves `first` as it should be. */
static MsdagLinks
allocate_links (guint *counts, guint n_tasks, gboolean has_transfers)
{
  for (guint task = 0; task < n_tasks; task++)
    counts[task + 1] += counts[task];

  guint capacity = counts[n_tasks] + 1;
  return (MsdagLinks){ counts, g_new0 (guint, capacity),
    has_transfers ? g_new0 (double, capacity) : NULL };
}

static void
prepend_link (MsdagLinks *links, guint task, guint other, double transfer)
{
  guint at = --links->first[task];

  links->task[at] = other;
  if (links->transfer)
    links->transfer[at] = transfer;
}

static MsdagLinks
link_predecessors (const MsdagTaskGraph *graph)
{
  guint n_tasks = msdag_task_graph_count_tasks (graph), n_edges;
  const MsdagEdge *edges = msdag_task_graph_get_edges (graph, &n_edges);
  guint *counts = g_new0 (guint, n_tasks + 1);
  gboolean has_transfers = FALSE;

  for (guint i = 0; i < n_edges; i++) {
    counts[edges[i].to] += edges[i].relation != MSDAG_RELATION_INPUT;
    has_transfers |= edges[i].transfer > 0;
  }

  MsdagLinks before = allocate_links (counts, n_tasks, has_transfers);
  for (guint i = n_edges; i-- > 0;)
    if (edges[i].relation != MSDAG_RELATION_INPUT)
      prepend_link (&before, edges[i].to, edges[i].from, edges[i].transfer);
  merge_repeats (&before, n_tasks);
  return before;
}

static MsdagLinks
link_successors (const MsdagLinks *before, guint n_tasks)
{
  guint *counts = g_new0 (guint, n_tasks + 1);

  for (guint i = 0; i < before->first[n_tasks]; i++)
    counts[before->task[i]]++;

  MsdagLinks after = allocate_links (counts, n_tasks, before->transfer != NULL);
  for (guint task = n_tasks; task-- > 0;)
    for (guint i = before->first[task]; i < before->first[task + 1]; i++)
      prepend_link (&after, before->task[i], task, msdag_links_get_transfer (before, i));
  return after;
}

/* Takes the tasks by number. One that must wait for a later task follows as soon as it can. */
static void
sort_tasks (MsdagDag *dag)
{
  g_autofree guint *n_done = g_new0 (guint, dag->n_tasks + 1);
  g_auto (MsdagHeap) ready = { 0 };

  for (guint next = 0; next < dag->n_tasks; next++) {
    if (n_done[next] == msdag_links_count (&dag->before, next))
      msdag_heap_push (&ready, 0, next);
    while (ready.length > 0) {
      guint task = msdag_heap_pop (&ready);

      dag->sorted[dag->n_sorted++] = task;
      for (guint i = dag->after.first[task]; i < dag->after.first[task + 1]; i++) {
        guint later = dag->after.task[i];
        if (++n_done[later] == msdag_links_count (&dag->before, later) && later <= next)
          msdag_heap_push (&ready, 0, later);
      }
    }
  }
}

MsdagDag
msdag_dag_make (const MsdagTaskGraph *graph)
{
  guint n_tasks = msdag_task_graph_count_tasks (graph);
  MsdagLinks before = link_predecessors (graph);
  MsdagDag dag = { graph, n_tasks, before, link_successors (&before, n_tasks),
    g_new0 (guint, n_tasks + 1), 0 };

  sort_tasks (&dag);
  return dag;
}

static void
clear_links (MsdagLinks *links)
{
  g_free (links->first);
  g_free (links->task);
  g_free (links->transfer);
}

void
msdag_dag_clear (MsdagDag *dag)
{
  clear_links (&dag->before);
  clear_links (&dag->after);
  g_free (dag->sorted);
}

guint
msdag_dag_follow_chain (const MsdagDag *dag, guint task)
{
  if (msdag_links_count (&dag->after, task) != 1)
    return MSDAG_NONE;

  guint next = dag->after.task[dag->after.first[task]];
  return msdag_links_count (&dag->before, next) == 1 ? next : MSDAG_NONE;
}

GArray *
msdag_task_graph_find_cycle (const MsdagTaskGraph *graph)
{
  g_auto (MsdagDag) dag = msdag_dag_make (graph);

  if (dag.n_sorted == dag.n_tasks)
    return NULL;

  g_autofree gboolean *is_sorted = g_new0 (gboolean, dag.n_tasks + 1);
  g_autofree gboolean *visited = g_new0 (gboolean, dag.n_tasks + 1);
  g_autofree guint *leads_to = g_new0 (guint, dag.n_tasks + 1);
  guint task = 0;

  for (guint i = 0; i < dag.n_sorted; i++)
    is_sorted[dag.sorted[i]] = TRUE;
  while (is_sorted[task])
    task++;

  /* Every unsorted task has an unsorted predecessor, so walking back must come round. */
  while (!visited[task]) {
    guint i = dag.before.first[task];

    while (is_sorted[dag.before.task[i]])
      i++;
    visited[task] = TRUE;
    leads_to[dag.before.task[i]] = task;
    task = dag.before.task[i];
  }

  GArray *cycle = g_array_new (FALSE, FALSE, sizeof (guint));
  guint first = task;
  do {
    g_array_append_val (cycle, task);
    task = leads_to[task];
  } while (task != first);
  return cycle;
}
