/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds task graphs, and derives the four relations from what tasks read and write. */
#include "schedule/schedule.h"

const char *const msdag_relation_names[MSDAG_N_RELATIONS] = { "flow", "anti", "output", "input" };

typedef struct {
  const char *name;
  double cost;
  guint first_cost; /* in `costs`, or MSDAG_NONE */
} Task;

typedef struct {
  guint writer;    /* the latest */
  GArray *readers; /* since then */
} ArrayUse;

struct MsdagTaskGraph {
  GArray *tasks, *edges, *costs, *arrays;
  GStringChunk *names;
  guint n_processors;
};

static void
clear_use (gpointer data)
{
  g_array_unref (((ArrayUse *) data)->readers);
}

MsdagTaskGraph *
msdag_task_graph_new (void)
{
  MsdagTaskGraph *graph = g_new0 (MsdagTaskGraph, 1);

  graph->tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  graph->edges = g_array_new (FALSE, FALSE, sizeof (MsdagEdge));
  graph->costs = g_array_new (FALSE, FALSE, sizeof (double));
  graph->arrays = g_array_new (FALSE, FALSE, sizeof (ArrayUse));
  g_array_set_clear_func (graph->arrays, clear_use);
  graph->names = g_string_chunk_new (1024);
  return graph;
}

void
msdag_task_graph_free (MsdagTaskGraph *graph)
{
  if (!graph)
    return;
  g_array_unref (graph->tasks);
  g_array_unref (graph->edges);
  g_array_unref (graph->costs);
  g_array_unref (graph->arrays);
  g_string_chunk_free (graph->names);
  g_free (graph);
}

guint
msdag_task_graph_add_task (MsdagTaskGraph *graph, const char *name, double cost)
{
  Task task = { g_string_chunk_insert (graph->names, name ? name : ""), cost, MSDAG_NONE };

  g_array_append_val (graph->tasks, task);
  return graph->tasks->len - 1;
}

void
msdag_task_graph_set_costs (MsdagTaskGraph *graph, const double *costs, guint n)
{
  g_return_if_fail (graph->tasks->len > 0 && n > 0);
  g_return_if_fail (graph->n_processors == 0 || graph->n_processors == n);

  Task *task = &g_array_index (graph->tasks, Task, graph->tasks->len - 1);
  task->first_cost = graph->costs->len;
  task->cost = 0;
  for (guint i = 0; i < n; i++)
    task->cost = MAX (task->cost, costs[i]);
  g_array_append_vals (graph->costs, costs, n);
  graph->n_processors = n;
}

void
msdag_task_graph_add_edge (MsdagTaskGraph *graph, guint from, guint to, double transfer)
{
  MsdagEdge edge = { from, to, MSDAG_RELATION_FLOW, MSDAG_NONE, transfer };

  g_return_if_fail (from < graph->tasks->len && to < graph->tasks->len);
  g_array_append_val (graph->edges, edge);
}

static void
relate_newest (MsdagTaskGraph *graph, guint earlier, MsdagRelation relation, guint array)
{
  MsdagEdge edge = { earlier, graph->tasks->len - 1, relation, array, 0 };

  if (earlier != MSDAG_NONE && earlier != edge.to)
    g_array_append_val (graph->edges, edge);
}

static ArrayUse *
get_use (MsdagTaskGraph *graph, guint array)
{
  while (graph->arrays->len <= array) {
    ArrayUse unused = { MSDAG_NONE, g_array_new (FALSE, FALSE, sizeof (guint)) };
    g_array_append_val (graph->arrays, unused);
  }
  return &g_array_index (graph->arrays, ArrayUse, array);
}

void
msdag_task_graph_add_access (MsdagTaskGraph *graph, guint array, gboolean writes)
{
  g_return_if_fail (graph->tasks->len > 0);

  guint task = graph->tasks->len - 1;
  ArrayUse *use = get_use (graph, array);
  guint n_readers = use->readers->len;

  if (writes) {
    relate_newest (graph, use->writer, MSDAG_RELATION_OUTPUT, array);
    for (guint i = 0; i < n_readers; i++)
      relate_newest (graph, g_array_index (use->readers, guint, i), MSDAG_RELATION_ANTI, array);
    g_array_set_size (use->readers, 0);
    use->writer = task;
    return;
  }

  guint last_reader = n_readers ? g_array_index (use->readers, guint, n_readers - 1) : MSDAG_NONE;
  if (last_reader == task)
    return;
  relate_newest (graph, use->writer, MSDAG_RELATION_FLOW, array);
  relate_newest (graph, last_reader, MSDAG_RELATION_INPUT, array);
  g_array_append_val (use->readers, task);
}

guint
msdag_task_graph_count_tasks (const MsdagTaskGraph *graph)
{
  return graph->tasks->len;
}

guint
msdag_task_graph_count_processors (const MsdagTaskGraph *graph)
{
  return graph->n_processors;
}

const char *
msdag_task_graph_get_name (const MsdagTaskGraph *graph, guint task)
{
  return g_array_index (graph->tasks, Task, task).name;
}

double
msdag_task_graph_get_cost (const MsdagTaskGraph *graph, guint task, guint processor)
{
  const Task *found = &g_array_index (graph->tasks, Task, task);

  if (processor == MSDAG_NONE || found->first_cost == MSDAG_NONE)
    return found->cost;
  return g_array_index (graph->costs, double, found->first_cost + processor);
}

const MsdagEdge *
msdag_task_graph_get_edges (const MsdagTaskGraph *graph, guint *n_edges)
{
  *n_edges = graph->edges->len;
  return (const MsdagEdge *) graph->edges->data;
}
