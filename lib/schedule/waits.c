/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns edges between streams into waits, and drops those that other waits imply. */
#include "schedule/dag.h"

/* As many as a device has. Following every stream of a wider simulation would be quadratic. */
#define MAX_FOLLOWED 32

typedef struct {
  const MsdagDag *dag;
  MsdagSchedule *schedule;
  guint n_followed;
  guint *turn;  /* by task: its place in the order, from 1 */
  guint *known; /* by task and followed stream: the last turn that has ended when the task starts */
  guint *newest; /* by stream: the turn of its latest task so far, or 0 */
  guint *needed; /* by stream: the last turn that the present task depends on, or 0 */
} Waits;

static guint *
get_known (const Waits *waits, guint task)
{
  return waits->known + (gsize) task * waits->n_followed;
}

static void
learn_from (const Waits *waits, guint task, guint earlier)
{
  guint *known = get_known (waits, task);
  const guint *other = get_known (waits, earlier);

  for (guint stream = 0; stream < waits->n_followed; stream++)
    known[stream] = MAX (known[stream], other[stream]);
}

static void
add_task_waits (Waits *waits, guint task)
{
  const MsdagLinks *before = &waits->dag->before;
  MsdagPlacement *tasks = waits->schedule->tasks, *place = &tasks[task];
  guint *known = get_known (waits, task);
  guint previous = waits->newest[place->stream];

  if (previous)
    learn_from (waits, task, waits->schedule->order[previous - 1]);
  if (place->stream < waits->n_followed)
    known[place->stream] = previous;
  waits->newest[place->stream] = waits->turn[task];

  for (guint i = before->first[task]; i < before->first[task + 1]; i++) {
    guint earlier = before->task[i], stream = tasks[earlier].stream;

    if (stream == place->stream)
      continue;
    learn_from (waits, task, earlier);
    waits->needed[stream] = MAX (waits->needed[stream], waits->turn[earlier]);
  }

  for (guint i = before->first[task]; i < before->first[task + 1]; i++) {
    guint earlier = before->task[i], stream = tasks[earlier].stream;

    if (waits->needed[stream] != waits->turn[earlier])
      continue;
    waits->needed[stream] = 0;
    if (stream < waits->n_followed) {
      if (known[stream] >= waits->turn[earlier])
        continue;
      known[stream] = waits->turn[earlier];
    }
    if (!place->waits)
      place->waits = g_new (guint, msdag_links_count (before, task));
    place->waits[place->n_waits++] = earlier;
    tasks[earlier].signals = TRUE;
  }
}

void
msdag_add_waits (const MsdagDag *dag, MsdagSchedule *schedule)
{
  guint n_followed = MIN (schedule->n_streams, MAX_FOLLOWED);
  g_autofree guint *turn = g_new0 (guint, dag->n_tasks + 1);
  g_autofree guint *known = g_new0 (guint, (gsize) dag->n_tasks * n_followed + 1);
  g_autofree guint *newest = g_new0 (guint, schedule->n_streams + 1);
  g_autofree guint *needed = g_new0 (guint, schedule->n_streams + 1);
  Waits waits = { dag, schedule, n_followed, turn, known, newest, needed };

  for (guint i = 0; i < dag->n_tasks; i++) {
    turn[schedule->order[i]] = i + 1;
    add_task_waits (&waits, schedule->order[i]);
  }
}
