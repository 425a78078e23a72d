/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How far upstream may run ahead of the source pads.
 *
 * The engine can only batch what has been submitted, so a fast stream needs several batches in the
 * queue. But a queued job has read its params already, so behind a slow sink a long queue would
 * delay every change of a param. A queue may therefore hold as many jobs as downstream took in the
 * last 50 ms. */
#include "output/backpressure.h"

#define WINDOW (50 * GST_MSECOND)
#define MOST_JOBS 4096
/* What one queue may hold so that another pad can preroll. */
#define MOST_JOBS_WHEN_STARVED 65536
#define MOST_BYTES_WHEN_STARVED (256.0 * 1024 * 1024)

void
msdag_backpressure_count_job (MsdagQueue *queue, GstClockTime now)
{
  GstClockTime elapsed = now - queue->window_start;

  if (elapsed >= WINDOW) {
    queue->taken_before = (guint) (queue->taken * WINDOW / elapsed);
    queue->taken = 0;
    queue->window_start = now;
  }
  queue->taken++;
}

/* Whether the queue is empty, though downstream would take more. */
static gboolean
is_starved (const MsdagQueue *queue)
{
  return queue->jobs == 0 && queue->open && !queue->stopped && queue->flow == GST_FLOW_OK;
}

static gboolean
is_full (const MsdagQueue *queue, const MsdagCompiledGraph *compiled)
{
  const MsdagPlanOptions *options = &compiled->plan->options;
  guint batches = options->depth + 2;

  if (queue->jobs < batches || queue->stopped)
    return FALSE;
  if (queue->jobs >= MOST_JOBS || queue->items >= (gint64) batches * options->batch_size)
    return TRUE;
  if (compiled->fills_batches && queue->items < 2 * (gint64) options->batch_size)
    return FALSE;
  return queue->jobs >= MAX (queue->taken, queue->taken_before);
}

static double
bytes_in (const MsdagQueue *queue, const MsdagCompiledGraph *compiled)
{
  double each = (double) compiled->input.spec.item_size;

  for (guint i = 0; i < compiled->n_outputs; i++)
    each += (double) compiled->outputs[i].format.spec.item_size *
        msdag_ratio_value (compiled->outputs[i].pace);
  return each * (double) queue->items;
}

/* Whether `starved` might never get its next buffer unless `full` grows. */
static gboolean
must_grow (const MsdagQueues *queues, const MsdagQueue *full, const MsdagQueue *starved,
    const MsdagCompiledGraph *compiled)
{
  if (full->jobs >= MOST_JOBS_WHEN_STARVED)
    return FALSE;
  if (starved->output >= 0) {
    const MsdagCompiledOutput *output = &compiled->outputs[starved->output];
    if (full->items < 2 * (output->lookahead + output->pace.d / output->pace.n))
      return TRUE;
  }
  return (!starved->fed || !queues->playing || full->stuck) &&
      bytes_in (full, compiled) < MOST_BYTES_WHEN_STARVED;
}

static gboolean
starves_another (
    const MsdagQueues *queues, const MsdagQueue *full, const MsdagCompiledGraph *compiled)
{
  for (guint i = 0; i < queues->all->len; i++) {
    const MsdagQueue *other = msdag_queues_at (queues, i);
    if (is_starved (other) && must_grow (queues, full, other, compiled))
      return TRUE;
  }
  return FALSE;
}

MsdagQueue *
msdag_backpressure_find_full (const MsdagQueues *queues, const MsdagCompiledGraph *compiled)
{
  for (guint i = 0; i < queues->all->len; i++) {
    MsdagQueue *queue = msdag_queues_at (queues, i);
    if (is_full (queue, compiled) && !starves_another (queues, queue, compiled))
      return queue;
  }
  return NULL;
}
