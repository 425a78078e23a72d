/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Task graphs and their mapping to streams. Knows nothing of kernels or devices. */
#pragma once

#include <glib.h>

typedef enum {
  MSDAG_SCHEDULER_MSDAG,
  MSDAG_SCHEDULER_HEFT,
  MSDAG_SCHEDULER_SERIAL,
} MsdagScheduler;

/* "msdag", "heft" and "serial", by MsdagScheduler. NULL at the end. */
extern const char *const msdag_scheduler_names[];

/* What an earlier and a later task do with one array. All but the last order the two. */
typedef enum {
  MSDAG_RELATION_FLOW,   /* writes, reads */
  MSDAG_RELATION_ANTI,   /* reads, writes */
  MSDAG_RELATION_OUTPUT, /* writes, writes */
  MSDAG_RELATION_INPUT,  /* reads, reads; each reader is related to the one before it only */
  MSDAG_N_RELATIONS,
} MsdagRelation;

extern const char *const msdag_relation_names[MSDAG_N_RELATIONS];

#define MSDAG_NONE G_MAXUINT

typedef struct {
  guint from, to;
  MsdagRelation relation;
  guint array;     /* or MSDAG_NONE */
  double transfer; /* the delay between two processors, which only HEFT heeds */
} MsdagEdge;

typedef struct MsdagTaskGraph MsdagTaskGraph;

MsdagTaskGraph *msdag_task_graph_new (void);
void msdag_task_graph_free (MsdagTaskGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagTaskGraph, msdag_task_graph_free)

/* Tasks are numbered from 0, in the program's order. */
guint msdag_task_graph_add_task (MsdagTaskGraph *graph, const char *name, double cost);
/* Says that the newest task reads or writes `array`, a small number, and adds the flow, anti,
 * output and input dependences that follow. A task that does both says so twice, the read first. */
void msdag_task_graph_add_access (MsdagTaskGraph *graph, guint array, gboolean writes);
/* Gives the newest task a cost on each of `n` unequal processors, for HEFT. The other schedulers
 * take the largest. `n` is the same for all tasks; a task without these costs the same on each. */
void msdag_task_graph_set_costs (MsdagTaskGraph *graph, const double *costs, guint n);
/* A flow dependence between two tasks that exist, in either order. */
void msdag_task_graph_add_edge (MsdagTaskGraph *graph, guint from, guint to, double transfer);

guint msdag_task_graph_count_tasks (const MsdagTaskGraph *graph);
/* 0 unless costs differ by processor. */
guint msdag_task_graph_count_processors (const MsdagTaskGraph *graph);
const char *msdag_task_graph_get_name (const MsdagTaskGraph *graph, guint task);
/* With `processor` MSDAG_NONE, the largest. */
double msdag_task_graph_get_cost (const MsdagTaskGraph *graph, guint task, guint processor);
const MsdagEdge *msdag_task_graph_get_edges (const MsdagTaskGraph *graph, guint *n_edges);
/* The tasks (guint) of one cycle, each before the next and the last before the first; or NULL. */
GArray *msdag_task_graph_find_cycle (const MsdagTaskGraph *graph);

typedef struct {
  guint stream;
  double start, end;
  guint layer;  /* a task with several predecessors starts a new one */
  guint branch; /* its unbranched chain */
  guint n_waits;
  guint *waits;     /* tasks on other streams; of the first 32 streams, none that others imply */
  gboolean signals; /* some task waits for this one */
} MsdagPlacement;

typedef struct {
  guint n_tasks, n_streams; /* streams are numbered from 0, and each is used */
  MsdagPlacement *tasks;
  /* Every task after those that it waits for. Each stream runs its own in this order. */
  guint *order;
  double makespan;
} MsdagSchedule;

/* With `max_streams` 0, as many as can be used; otherwise no more than shorten the schedule. The
 * graph has no cycle. HEFT takes the graph's unequal processors as its streams, used or not, when
 * `max_streams` is 0 or their number. Equal inputs give equal schedules. */
MsdagSchedule *msdag_schedule_new (
    const MsdagTaskGraph *graph, MsdagScheduler scheduler, guint max_streams);
void msdag_schedule_free (MsdagSchedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagSchedule, msdag_schedule_free)
