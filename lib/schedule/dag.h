/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the schedulers share: a task graph's ordering edges as adjacency lists. */
#pragma once

#include "schedule/schedule.h"

/* Task t's neighbours are task[i] for i from first[t] to first[t + 1] - 1, each once. */
typedef struct {
  guint *first, *task;
  double *transfer; /* NULL when all are 0 */
} MsdagLinks;

typedef struct {
  const MsdagTaskGraph *graph;
  guint n_tasks;
  MsdagLinks before, after;
  guint *sorted;  /* each task after its predecessors, and otherwise by number */
  guint n_sorted; /* fewer than n_tasks when there is a cycle */
} MsdagDag;

MsdagDag msdag_dag_make (const MsdagTaskGraph *graph);
void msdag_dag_clear (MsdagDag *dag);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagDag, msdag_dag_clear)

static inline guint
msdag_links_count (const MsdagLinks *links, guint task)
{
  return links->first[task + 1] - links->first[task];
}

static inline double
msdag_links_get_transfer (const MsdagLinks *links, guint i)
{
  return links->transfer ? links->transfer[i] : 0;
}

/* The next task of an unbranched chain, or MSDAG_NONE at its end. */
guint msdag_dag_follow_chain (const MsdagDag *dag, guint task);

/* Each sets the tasks' streams and times, `order`, `n_streams` and `makespan`. */
void msdag_place_branches (const MsdagDag *dag, guint max_streams, MsdagSchedule *schedule);
void msdag_place_heft (const MsdagDag *dag, guint max_streams, MsdagSchedule *schedule);

/* Turns the edges between the streams of a placed schedule into waits. */
void msdag_add_waits (const MsdagDag *dag, MsdagSchedule *schedule);
