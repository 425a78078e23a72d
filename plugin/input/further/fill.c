/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A further pad's end of its queue. */
#include "input/further/fill.h"

#include "input/further/waiting.h"

/* A live input's queue is checked this often for what has become too old. */
#define EXPIRY_PERIOD (50 * G_TIME_SPAN_MILLISECOND)

gboolean
msdag_fill_attach (MsdagFurtherQueue *queue, GstPad *pad)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  if (queue->pad)
    return FALSE;
  queue->pad = pad;
  queue->is_flushing = FALSE;
  queue->all->has_pads = TRUE;
  msdag_further_queue_flush (queue);
  queue->is_stale = FALSE;
  return TRUE;
}

void
msdag_fill_detach (MsdagFurtherQueue *queue)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  queue->pad = NULL;
  queue->is_linked = FALSE;
  queue->all->must_survey = TRUE;
  g_cond_broadcast (&queue->space);
  msdag_further_queues_wake (queue->all);
}

/* Under the lock. One round of waiting for space; GST_FLOW_OK once there is enough. */
static GstFlowReturn
find_space (
    MsdagFurtherQueue *queue, const GstPad *pad, const MsdagArrival *arrival, GstClockTime now)
{
  MsdagFurtherQueues *all = queue->all;
  const gboolean feeds_lead = all->lead_thread == g_thread_self ();

  if (queue->is_flushing || queue->pad != pad)
    return GST_FLOW_FLUSHING;
  if (all->has_ended)
    return GST_FLOW_EOS;
  while (msdag_further_queue_is_full (queue) &&
      msdag_further_queue_drop_outdated (queue, msdag_find_outdated_time (queue, now)))
    continue;
  if (!msdag_further_queue_is_full (queue) ||
      ((queue->is_live || feeds_lead) && !msdag_is_too_much (queue->arrivals.length, queue->bytes)))
    return GST_FLOW_OK;
  /* The pipeline's segment is done only when that of every source is. */
  if (all->is_segment_done && (arrival->segment.flags & GST_SEGMENT_FLAG_SEGMENT))
    return GST_FLOW_EOS;
  if (feeds_lead)
    return GST_FLOW_ERROR;

  queue->wake_level = queue->arrivals.length / 2 + 1;
  if (queue->is_live)
    g_cond_wait_until (&queue->space, &all->lock, g_get_monotonic_time () + EXPIRY_PERIOD);
  else
    g_cond_wait (&queue->space, &all->lock);
  queue->wake_level = 0;
  return MSDAG_FLOW_NOTHING;
}

GstFlowReturn
msdag_fill_add (
    MsdagFurtherQueue *queue, const GstPad *pad, MsdagArrival *arrival, gboolean has_limited_pool)
{
  GstClockTime now = GST_CLOCK_TIME_NONE;
  GstFlowReturn flow;

  g_mutex_lock (&queue->all->lock);
  queue->thread = g_thread_self ();
  queue->has_limited_pool = has_limited_pool;
  do {
    if (queue->is_live && msdag_further_queue_is_full (queue)) {
      g_mutex_unlock (&queue->all->lock);
      now = gst_element_get_current_running_time (queue->all->element);
      g_mutex_lock (&queue->all->lock);
    }
  } while ((flow = find_space (queue, pad, arrival, now)) == MSDAG_FLOW_NOTHING);
  if (flow == GST_FLOW_OK)
    msdag_further_queue_push (queue, g_steal_pointer (&arrival));
  g_mutex_unlock (&queue->all->lock);

  g_clear_pointer (&arrival, msdag_arrival_free);
  return flow;
}

/* Under the lock. */
static void
find_run_up (MsdagFurtherQueue *queue, GstEvent *event)
{
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  if (GST_CLOCK_TIME_IS_VALID (queue->sought) && segment->format == GST_FORMAT_TIME &&
      segment->time < queue->sought)
    queue->run_up = (GstClockTime) ((double) (queue->sought - segment->time) / segment->rate);
  queue->sought = GST_CLOCK_TIME_NONE;
}

void
msdag_fill_note_event (
    MsdagFurtherQueue *queue, const GstPad *pad, GstEvent *event, const MsdagInputCaps *format)
{
  const GstEventType type = GST_EVENT_TYPE (event);

  MSDAG_FURTHER_LOCKED (queue->all);
  if (queue->pad != pad)
    return;
  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT) {
    queue->has_ended = queue->is_segment_done = queue->expects_segment = FALSE;
    queue->segments++;
    queue->thread = g_thread_self ();
  }
  if (type == GST_EVENT_SEGMENT)
    find_run_up (queue, event);
  queue->has_ended |= type == GST_EVENT_EOS;
  queue->is_segment_done |= type == GST_EVENT_SEGMENT_DONE;
  gst_caps_replace (&queue->newest.caps, format->caps);
  queue->newest.orientation = format->orientation;
  msdag_further_queues_wake (queue->all);
}

void
msdag_fill_set_flushing (
    MsdagFurtherQueue *queue, const GstPad *pad, gboolean flushing, GstEvent *flush_stop)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  if (queue->pad != pad)
    return;
  queue->is_flushing = flushing;
  if (flush_stop) {
    msdag_further_queue_flush (queue);
    queue->flush_seqnum = gst_event_get_seqnum (flush_stop);
  }
  g_cond_signal (&queue->space);
}

void
msdag_fill_set_linked (MsdagFurtherQueue *queue, const GstPad *pad, gboolean is_linked)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  if (queue->pad != pad)
    return;
  queue->is_linked = is_linked;
  queue->was_linked |= is_linked;
  queue->thread = NULL;
  queue->all->must_survey = TRUE;
  msdag_further_queues_wake (queue->all);
}
