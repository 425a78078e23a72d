/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What has come on the pads of the further inputs, and waits for `in`. */
#include "input/further/queue.h"

/* Enough that a pad's thread and the streaming thread seldom wake each other. */
#define LEAST_ARRIVALS 4
#define MOST_ARRIVALS 64
#define ENOUGH_BYTES ((gsize) 16 << 20)
/* What is kept for a thread that must not wait. */
#define TOO_MANY_BUFFERS 65536
#define TOO_MANY_BYTES ((gsize) 256 << 20)

void
msdag_arrival_free (MsdagArrival *arrival)
{
  gst_clear_buffer (&arrival->buffer);
  gst_clear_caps (&arrival->format.caps);
  g_free (arrival);
}

static gsize
get_size (const MsdagArrival *arrival)
{
  return arrival->buffer ? gst_buffer_get_size (arrival->buffer) : 0;
}

static void
reset_queue (MsdagFurtherQueue *queue)
{
  msdag_further_queue_flush (queue);
  g_clear_pointer (&queue->current, msdag_arrival_free);
  g_clear_pointer (&queue->earlier, msdag_arrival_free);
  gst_clear_caps (&queue->newest.caps);
  gst_clear_caps (&queue->due.caps);
  queue->was_linked = queue->is_linked;
  queue->is_declared = queue->was_awaited = queue->is_live = FALSE;
  queue->link_by = 0;
  queue->thread = NULL;
}

static void
free_queue (gpointer data)
{
  MsdagFurtherQueue *queue = data;

  reset_queue (queue);
  g_cond_clear (&queue->space);
  g_free (queue->name);
  g_free (queue);
}

void
msdag_further_queues_init (MsdagFurtherQueues *all, GstElement *element, GstPad *lead)
{
  all->element = element;
  all->lead = lead;
  all->is_flushing = TRUE;
  all->queues = g_ptr_array_new_with_free_func (free_queue);
  g_mutex_init (&all->lock);
  g_cond_init (&all->changed);
  msdag_further_queues_reset (all);
}

void
msdag_further_queues_clear (MsdagFurtherQueues *all)
{
  g_ptr_array_unref (all->queues);
  g_mutex_clear (&all->lock);
  g_cond_clear (&all->changed);
}

void
msdag_further_queues_reset (MsdagFurtherQueues *all)
{
  MSDAG_FURTHER_LOCKED (all);
  for (guint i = 0; i < all->queues->len; i++)
    reset_queue (msdag_further_queues_at (all, i));
  all->has_ended = all->is_segment_done = all->has_caps = FALSE;
  all->caps_by = all->rate = 0;
  all->must_survey = TRUE;
  all->lead_thread = NULL;
  all->latency = (MsdagUpstreamLatency){ .reported = GST_CLOCK_TIME_NONE };
}

MsdagFurtherQueue *
msdag_further_queues_get (MsdagFurtherQueues *all, const char *name)
{
  MSDAG_FURTHER_LOCKED (all);
  for (guint i = 0; i < all->queues->len; i++)
    if (g_str_equal (msdag_further_queues_at (all, i)->name, name))
      return msdag_further_queues_at (all, i);

  MsdagFurtherQueue *queue = g_new0 (MsdagFurtherQueue, 1);
  queue->all = all;
  queue->name = g_strdup (name);
  queue->will_seek = queue->sought = GST_CLOCK_TIME_NONE;
  g_cond_init (&queue->space);
  g_ptr_array_add (all->queues, queue);
  return queue;
}

GPtrArray *
msdag_further_queues_list_pads (MsdagFurtherQueues *all, gboolean only_declared)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);

  MSDAG_FURTHER_LOCKED (all);
  for (guint i = 0; i < all->queues->len; i++) {
    const MsdagFurtherQueue *queue = msdag_further_queues_at (all, i);
    if (queue->pad && (queue->is_declared || !only_declared))
      g_ptr_array_add (pads, gst_object_ref (queue->pad));
  }
  return pads;
}

gboolean
msdag_further_queues_are_live (MsdagFurtherQueues *all)
{
  MSDAG_FURTHER_LOCKED (all);
  return all->latency.is_live;
}

void
msdag_further_queues_wake (MsdagFurtherQueues *all)
{
  g_cond_broadcast (&all->changed);
  if (all->timer)
    gst_clock_id_unschedule (all->timer);
}

void
msdag_further_queues_set (MsdagFurtherQueues *all, gboolean *flag, gboolean value)
{
  MSDAG_FURTHER_LOCKED (all);
  *flag = value;
  msdag_further_queues_wake (all);
  for (guint i = 0; i < all->queues->len; i++)
    g_cond_signal (&msdag_further_queues_at (all, i)->space);
}

gboolean
msdag_is_too_much (guint buffers, gsize bytes)
{
  return buffers >= TOO_MANY_BUFFERS || (buffers >= LEAST_ARRIVALS && bytes >= TOO_MANY_BYTES);
}

GstFlowReturn
msdag_refuse_one_thread (MsdagStreamError *error)
{
  g_autoptr (GError) cause = g_error_new_literal (MSDAG_ERROR, MSDAG_ERROR_LIMIT,
      "One thread feeds several sink pads, and one of them is too far ahead to keep its buffers. "
      "Check that their timestamps agree, and put a queue before each pad.");

  return msdag_stream_error_post (error, cause);
}

gboolean
msdag_further_queue_is_full (const MsdagFurtherQueue *queue)
{
  const guint count = queue->arrivals.length;

  return count >= MOST_ARRIVALS || (count >= LEAST_ARRIVALS && queue->bytes >= ENOUGH_BYTES);
}

void
msdag_further_queue_push (MsdagFurtherQueue *queue, MsdagArrival *arrival)
{
  arrival->serial = ++queue->all->serial;
  arrival->segments = queue->segments;
  if (GST_CLOCK_TIME_IS_VALID (arrival->start)) {
    arrival->start -= MIN (arrival->start, queue->run_up);
    arrival->end -= MIN (arrival->end, queue->run_up);
  }
  queue->bytes += get_size (arrival);
  g_queue_push_tail (&queue->arrivals, arrival);
  if (queue->all->awaited == queue)
    msdag_further_queues_wake (queue->all);
}

MsdagArrival *
msdag_further_queue_pop (MsdagFurtherQueue *queue)
{
  MsdagArrival *arrival = g_queue_pop_head (&queue->arrivals);

  queue->bytes -= arrival ? get_size (arrival) : 0;
  if (queue->arrivals.length < queue->wake_level)
    g_cond_signal (&queue->space);
  return arrival;
}

gboolean
msdag_further_queue_drop_outdated (MsdagFurtherQueue *queue, GstClockTime time)
{
  MsdagArrival *next = g_queue_peek_nth (&queue->arrivals, 1);

  if (!next || !GST_CLOCK_TIME_IS_VALID (time) || next->start > time)
    return FALSE;

  MsdagArrival *oldest = msdag_further_queue_pop (queue);
  /* Through a gap the last frame stays, so then it is the gap that goes. */
  if (oldest->buffer && !next->buffer) {
    msdag_arrival_free (msdag_further_queue_pop (queue));
    queue->bytes += get_size (oldest);
    g_queue_push_head (&queue->arrivals, oldest);
    return TRUE;
  }
  next->lost += oldest->lost + get_size (oldest);
  msdag_arrival_free (oldest);
  return TRUE;
}

void
msdag_further_queue_flush (MsdagFurtherQueue *queue)
{
  g_queue_clear_full (&queue->arrivals, (GDestroyNotify) msdag_arrival_free);
  queue->bytes = 0;
  queue->flushes++;
  queue->settled_until = 0;
  queue->is_stale = TRUE;
  queue->sought = queue->will_seek;
  queue->run_up = 0;
  queue->has_ended = queue->is_segment_done = queue->expects_segment = FALSE;
}

static void
give_back (gpointer data, gpointer unused)
{
  MsdagArrival *arrival = data;
  GstBuffer *copy = arrival && arrival->buffer ? gst_buffer_copy_deep (arrival->buffer) : NULL;

  if (copy) {
    gst_buffer_unref (arrival->buffer);
    arrival->buffer = copy;
  }
}

void
msdag_further_queue_give_back (MsdagFurtherQueue *queue)
{
  g_queue_foreach (&queue->arrivals, give_back, NULL);
  give_back (queue->current, NULL);
  give_back (queue->earlier, NULL);
}

void
msdag_further_queue_set_due (MsdagFurtherQueue *queue, const MsdagInputCaps *format)
{
  if (msdag_input_caps_equal (&queue->due, format))
    return;
  gst_caps_replace (&queue->due.caps, format->caps);
  queue->due.orientation = format->orientation;
  queue->all->due_changes++;
}
