/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* HEFT (Topcuoglu, Hariri and Wu 2002): by upward rank, each task goes where it ends first, which
 * may be a gap between tasks already placed. */
#include "schedule/dag.h"

#include <math.h>

/* A processor is its idle times, in order. The last has no end. */
typedef struct {
  double begin, end;
} Gap;

typedef struct {
  guint processor, gap;
  double start, end;
} Offer;

typedef struct {
  const MsdagDag *dag;
  MsdagSchedule *schedule;
  guint n_unequal;       /* 0 when the processors are equal */
  GPtrArray *processors; /* GArray of Gap */
} Heft;

static double
get_cost (const Heft *heft, guint task, guint processor)
{
  return msdag_task_graph_get_cost (
      heft->dag->graph, task, heft->n_unequal ? processor : MSDAG_NONE);
}

/* Ranks are scaled by the number of processors, so that whole costs tie exactly. */
static double *
rank_tasks (const Heft *heft)
{
  const MsdagDag *dag = heft->dag;
  guint scale = MAX (1, heft->n_unequal);
  double *rank = g_new0 (double, dag->n_tasks + 1);

  for (guint k = dag->n_tasks; k-- > 0;) {
    guint task = dag->sorted[k];

    for (guint i = dag->after.first[task]; i < dag->after.first[task + 1]; i++)
      rank[task] = fmax (
          rank[task], scale * msdag_links_get_transfer (&dag->after, i) + rank[dag->after.task[i]]);
    for (guint processor = 0; processor < scale; processor++)
      rank[task] += get_cost (heft, task, processor);
  }
  return rank;
}

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer data)
{
  const double *rank = data;
  double first = rank[*(const guint *) a], second = rank[*(const guint *) b];

  return (first < second) - (first > second);
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer data)
{
  const MsdagPlacement *tasks = data;
  const MsdagPlacement *first = &tasks[*(const guint *) a], *second = &tasks[*(const guint *) b];

  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  return (first->end > second->end) - (first->end < second->end);
}

static double
find_arrival (const Heft *heft, guint task, guint processor)
{
  const MsdagLinks *before = &heft->dag->before;
  double arrival = 0;

  for (guint i = before->first[task]; i < before->first[task + 1]; i++) {
    const MsdagPlacement *place = &heft->schedule->tasks[before->task[i]];
    double transfer = place->stream == processor ? 0 : msdag_links_get_transfer (before, i);

    arrival = MAX (arrival, place->end + transfer);
  }
  return arrival;
}

static Offer
make_offer (const Heft *heft, guint task, guint processor)
{
  const GArray *gaps = g_ptr_array_index (heft->processors, processor);
  double arrival = find_arrival (heft, task, processor), cost = get_cost (heft, task, processor);
  guint low = 0;

  for (guint high = gaps->len - 1; low < high;) {
    guint middle = (low + high) / 2;
    if (g_array_index (gaps, Gap, middle).end < arrival + cost)
      low = middle + 1;
    else
      high = middle;
  }
  for (;; low++) {
    Gap gap = g_array_index (gaps, Gap, low);
    double start = MAX (arrival, gap.begin);

    if (start + cost <= gap.end || low == gaps->len - 1)
      return (Offer){ processor, low, start, start + cost };
  }
}

static void
accept_offer (Heft *heft, guint task, Offer offer)
{
  MsdagSchedule *schedule = heft->schedule;
  GArray *gaps = g_ptr_array_index (heft->processors, offer.processor);
  Gap *gap = &g_array_index (gaps, Gap, offer.gap);
  Gap ahead = { gap->begin, offer.start };

  gap->begin = offer.end;
  if (gap->begin == gap->end && offer.gap < gaps->len - 1)
    g_array_remove_index (gaps, offer.gap);
  if (ahead.begin < ahead.end)
    g_array_insert_val (gaps, offer.gap, ahead);

  schedule->tasks[task].stream = offer.processor;
  schedule->tasks[task].start = offer.start;
  schedule->tasks[task].end = offer.end;
  schedule->n_streams = MAX (schedule->n_streams, offer.processor + 1);
  schedule->makespan = MAX (schedule->makespan, offer.end);
}

static void
place_task (Heft *heft, guint task, guint n_candidates)
{
  while (heft->processors->len < n_candidates) {
    GArray *gaps = g_array_new (FALSE, FALSE, sizeof (Gap));
    g_ptr_array_add (heft->processors, g_array_append_vals (gaps, &(Gap){ 0, INFINITY }, 1));
  }

  Offer best = make_offer (heft, task, 0);
  for (guint processor = 1; processor < n_candidates; processor++) {
    Offer offer = make_offer (heft, task, processor);
    if (offer.end < best.end)
      best = offer;
  }
  accept_offer (heft, task, best);
}

void
msdag_place_heft (const MsdagDag *dag, guint max_streams, MsdagSchedule *schedule)
{
  guint n_given = msdag_task_graph_count_processors (dag->graph);
  guint limit = max_streams ? max_streams : G_MAXUINT;
  g_autoptr (GPtrArray) processors =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Heft heft = { dag, schedule, max_streams == 0 || max_streams == n_given ? n_given : 0,
    processors };
  g_autofree double *rank = rank_tasks (&heft);
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint));

  /* Both sorts are stable, which keeps tasks of no cost after their predecessors. */
  g_array_append_vals (order, dag->sorted, dag->n_tasks);
  g_array_sort_with_data (order, compare_ranks, rank);

  /* Unused equal processors are all alike, so one of them is enough to try. */
  schedule->n_streams = heft.n_unequal;
  schedule->makespan = 0;
  for (guint i = 0; i < order->len; i++)
    place_task (&heft, g_array_index (order, guint, i),
        heft.n_unequal ? heft.n_unequal : MIN (schedule->n_streams + 1, limit));

  g_array_sort_with_data (order, compare_times, schedule->tasks);
  for (guint i = 0; i < order->len; i++)
    schedule->order[i] = g_array_index (order, guint, i);
}
