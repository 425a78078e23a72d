/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Task graphs and their mapping to streams. Knows nothing of kernels or devices. */
#pragma once

#include <glib.h>

typedef enum {
  MSDAG_SCHEDULER_MSDAG,
  MSDAG_SCHEDULER_HEFT,
  MSDAG_SCHEDULER_SERIAL,
} MsdagScheduler;

typedef struct MsdagTaskGraph MsdagTaskGraph;

MsdagTaskGraph *msdag_task_graph_new (void);
void msdag_task_graph_free (MsdagTaskGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagTaskGraph, msdag_task_graph_free)

/* Tasks are numbered from 0, in the program's order. */
guint msdag_task_graph_add_task (MsdagTaskGraph *graph, const char *name, double cost);
/* Says that the newest task reads or writes `array`, a small number, and adds the flow, anti,
 * output and input dependences that follow. A task that does both says so twice, the read first. */
void msdag_task_graph_add_access (MsdagTaskGraph *graph, guint array, gboolean writes);

typedef struct {
  guint stream;
  double start, end;
  guint layer, branch;
  guint n_waits;
  guint *waits;     /* tasks on other streams; none that other waits imply */
  gboolean signals; /* some task waits for this one */
} MsdagPlacement;

typedef struct {
  guint n_tasks, n_streams; /* streams are numbered from 0, and each is used */
  MsdagPlacement *tasks;
  guint
      *order; /* every task after those that it waits for; each stream runs its own in this order */
  double makespan;
} MsdagSchedule;

/* With `max_streams` 0, as many as can be used. The graph has no cycle. */
MsdagSchedule *msdag_schedule_new (
    const MsdagTaskGraph *graph, MsdagScheduler scheduler, guint max_streams);
void msdag_schedule_free (MsdagSchedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagSchedule, msdag_schedule_free)
