/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task's end of its queue: waiting for each entry, and noting what became of it. */
#include "output/dequeue.h"

#include "output/backpressure.h"

/* How long a task busy-waits for its next entry. Sleeping and being woken would cost more. */
#define SPIN_TIME (60 * GST_USECOND)

static void
note_flow (MsdagQueues *queues, MsdagQueue *queue, GstFlowReturn flow)
{
  /* A flow does not count if downstream was relinked, or changed its caps, after the buffer was
   * made. */
  if ((flow == GST_FLOW_NOT_NEGOTIATED && queue->reconfigures != queue->reconfigures_checked) ||
      (!msdag_flow_is_failure (flow) && queue->reconfigures != queue->reconfigures_at_pop) ||
      flow > GST_FLOW_OK)
    flow = GST_FLOW_OK;
  queue->fed = TRUE;
  if (queue->flow != flow && !msdag_flow_is_failure (queue->flow)) {
    queue->flow = flow;
    msdag_queues_update (queues);
  }
}

static void
retire (MsdagQueues *queues, MsdagQueue *queue, const MsdagOutcome *outcome)
{
  queue->busy = queue->stuck = FALSE;
  queues->retired++;
  if (!outcome->again) {
    const MsdagEntry *entry = gst_queue_array_pop_head_struct (queue->entries);
    queue->jobs -= entry->takes_space;
    queue->items -= entry->stamp.count;
    if (GST_CLOCK_TIME_IS_VALID (outcome->ready)) {
      msdag_backpressure_count_job (queue, outcome->ready);
      if (outcome->pushed)
        msdag_histogram_add (&queues->latencies, outcome->ready - entry->arrived);
    }
  }
  if (outcome->pushed)
    note_flow (queues, queue, outcome->flow);

  if (queues->draining ? queues->flushing || gst_queue_array_is_empty (queue->entries)
                       : queues->blocked && queue->jobs <= queue->wake_level) {
    queue->wake_level = 0;
    g_cond_broadcast (&queues->changed);
  }
}

static void
spin (MsdagQueues *queues, MsdagQueue *queue, GstClockTime since)
{
  guint arrivals = queue->arrivals;

  g_mutex_unlock (&queues->lock);
  while (queue->arrivals == arrivals && gst_util_get_timestamp () - since < SPIN_TIME)
    continue;
  g_mutex_lock (&queues->lock);
}

static gboolean
must_wait (const MsdagQueues *queues, const MsdagQueue *queue)
{
  return !queue->stopped && (queues->flushing || gst_queue_array_is_empty (queue->entries));
}

static void
wait_for_entry (MsdagQueues *queues, MsdagQueue *queue)
{
  GstClockTime since = gst_util_get_timestamp ();

  if (queue->eager)
    spin (queues, queue, since);
  while (must_wait (queues, queue)) {
    queue->sleeping = TRUE;
    g_cond_wait (&queue->wake, &queues->lock);
  }
  const MsdagEntry *next = gst_queue_array_peek_head_struct (queue->entries);
  queue->eager = next && next->job && next->arrived < since + SPIN_TIME;
}

gboolean
msdag_queues_next (
    MsdagQueues *queues, MsdagQueue *queue, const MsdagOutcome *outcome, MsdagEntry *entry)
{
  MSDAG_QUEUES_LOCKED (queues);
  if (outcome)
    retire (queues, queue, outcome);
  if (must_wait (queues, queue))
    wait_for_entry (queues, queue);
  if (queue->stopped)
    return FALSE;
  *entry = *(MsdagEntry *) gst_queue_array_peek_head_struct (queue->entries);
  queue->busy = TRUE;
  queue->reconfigures_at_pop = queue->reconfigures;
  return TRUE;
}

GstFlowReturn
msdag_queues_take_failure (MsdagQueues *queues)
{
  MSDAG_QUEUES_LOCKED (queues);
  GstFlowReturn flow = msdag_queues_combine_flows (queues);
  if (queues->told_upstream || !(msdag_flow_is_failure (flow) || flow == GST_FLOW_NOT_LINKED))
    return GST_FLOW_OK;
  queues->told_upstream = TRUE;
  return flow;
}
