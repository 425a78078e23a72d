/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How far upstream may run ahead of the source pads.
 *
 * The engine gathers only what has been submitted, so a fast stream needs several batches queued.
 * But whatever is queued has its params already, so behind a slow sink the queue must be short.
 * Hence a queue may hold what downstream has just shown that it can take in a moment. */
#include "room.h"

#include "outlet.h"

#define WINDOW (50 * GST_MSECOND)
#define MOST_JOBS 4096
/* What one queue may hold so that another pad can preroll. */
#define MOST_JOBS_WHEN_STARVED 65536
#define MOST_BYTES_WHEN_STARVED (256.0 * 1024 * 1024)

void
msdag_room_count (MsdagQueue *queue, GstClockTime now)
{
  GstClockTime elapsed = now - queue->window_start;

  if (elapsed >= WINDOW) {
    queue->taken_before = (guint) (queue->taken * WINDOW / elapsed);
    queue->taken = 0;
    queue->window_start = now;
  }
  queue->taken++;
}

/* Whether it has nothing to do, though downstream would take more. */
static gboolean
is_starved (const MsdagQueue *queue)
{
  return queue->jobs == 0 && queue->open && !queue->stopped && queue->flow == GST_FLOW_OK;
}

static gboolean
is_full (const MsdagQueue *queue, const MsdagSetup *setup)
{
  const MsdagPlanOptions *options = &setup->plan->options;
  guint batches = options->depth + 2;

  if (queue->jobs < batches || queue->stopped)
    return FALSE;
  if (queue->jobs >= MOST_JOBS || queue->items >= (gint64) batches * options->batch_size)
    return TRUE;
  if (setup->fills_batches && queue->items < 2 * (gint64) options->batch_size)
    return FALSE;
  return queue->jobs >= MAX (queue->taken, queue->taken_before);
}

static double
bytes_in (const MsdagQueue *queue, const MsdagSetup *setup)
{
  double each = (double) setup->input.spec.item_size;

  for (guint i = 0; i < setup->n_products; i++)
    each += (double) setup->products[i].format.spec.item_size *
        msdag_ratio_value (setup->products[i].pace);
  return each * (double) queue->items;
}

/* Whether `full` must grow, or `starved` might never get its next buffer. */
static gboolean
must_yield (const MsdagQueues *queues, const MsdagQueue *full, const MsdagQueue *starved,
    const MsdagSetup *setup)
{
  if (full->jobs >= MOST_JOBS_WHEN_STARVED)
    return FALSE;
  if (starved->product >= 0) {
    const MsdagProduct *product = &setup->products[starved->product];
    if (full->items < 2 * (product->lookahead + product->pace.d / product->pace.n))
      return TRUE;
  }
  return (!starved->fed || !queues->playing || full->stuck) &&
      bytes_in (full, setup) < MOST_BYTES_WHEN_STARVED;
}

static gboolean
starves_another (const MsdagQueues *queues, const MsdagQueue *full, const MsdagSetup *setup)
{
  for (guint i = 0; i < queues->outlets->len; i++) {
    const MsdagQueue *other = msdag_queue_at (queues, i);
    if (is_starved (other) && must_yield (queues, full, other, setup))
      return TRUE;
  }
  return FALSE;
}

MsdagQueue *
msdag_room_find_full (const MsdagQueues *queues, const MsdagSetup *setup)
{
  for (guint i = 0; i < queues->outlets->len; i++) {
    MsdagQueue *queue = msdag_queue_at (queues, i);
    if (is_full (queue, setup) && !starves_another (queues, queue, setup))
      return queue;
  }
  return NULL;
}
