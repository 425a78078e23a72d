/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the frame of a further input that is current at a running time.
 *
 * From files, the choice must not depend on what has arrived so far. So a frame stays while its
 * duration lasts, and after that the next frame's start decides, which is waited for. */
#include "input/further/frames.h"

#include "input/further/stand-in.h"
#include "media/fields.h"
#include "program/map.h"

/* Starts that differ by one tick of MPEG's 90 kHz clock are the same. */
#define SAME_TIME (12 * GST_USECOND)
/* A duration is only nominal if timestamps jitter, so its last part is not relied on. */
#define MOST_DOUBT (5 * GST_MSECOND)

void
msdag_further_frames_clear (MsdagFurtherFrames *self)
{
  g_clear_pointer (&self->black, msdag_arrival_free);
}

static gboolean
can_show (const MsdagArrival *frame, const MsdagFormat *format)
{
  return frame && msdag_input_caps_suit (&frame->format, format);
}

static void
take_next (MsdagFurtherQueue *queue, const MsdagFormat *format)
{
  MsdagArrival *next = msdag_further_queue_pop (queue);
  const GstClockTime doubt = next->buffer ? MIN ((next->end - next->start) / 4, MOST_DOUBT) : 0;

  queue->settled_until = GST_CLOCK_TIME_IS_VALID (next->end) ? next->end - doubt : 0;
  if (!next->buffer) {
    msdag_arrival_free (next);
    return;
  }
  if (can_show (queue->current, format) && !can_show (next, format)) {
    g_clear_pointer (&queue->earlier, msdag_arrival_free);
    queue->earlier = g_steal_pointer (&queue->current);
  }
  g_clear_pointer (&queue->current, msdag_arrival_free);
  queue->current = next;
  queue->is_stale = FALSE;
}

/* Under the lock. */
static gboolean
advance (MsdagFurtherFrames *self, MsdagFurtherQueue *queue, const MsdagFormat *format,
    GstClockTime time)
{
  const gboolean is_live = queue->all->latency.is_live;
  const MsdagArrival *next;

  while (
      (next = g_queue_peek_head (&queue->arrivals)) && (is_live || time >= queue->settled_until)) {
    const gboolean has_times =
        GST_CLOCK_TIME_IS_VALID (time) && GST_CLOCK_TIME_IS_VALID (next->start);

    /* If the frames before the next have been dropped, it is the nearest that is left. */
    if (has_times ? next->start > time + SAME_TIME && next->lost == 0
                  : self->has_stepped && !queue->is_live)
      return TRUE;
    self->has_stepped |= !has_times && next->buffer;
    take_next (queue, format);
  }
  return self->has_stepped || time < queue->settled_until;
}

gboolean
msdag_further_frames_advance (MsdagFurtherFrames *self, MsdagFurtherQueue *queue,
    const MsdagFormat *format, GstClockTime time)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  const gboolean is_settled = advance (self, queue, format, time);
  const MsdagArrival *next = g_queue_peek_head (&queue->arrivals);

  /* After a seek to before the input's first frame, it is black as on the first run. */
  if (queue->is_stale && is_settled && next && next->buffer && !queue->all->latency.is_live) {
    g_clear_pointer (&queue->current, msdag_arrival_free);
    g_clear_pointer (&queue->earlier, msdag_arrival_free);
  }
  if (queue->current || (next && next->format.caps))
    msdag_further_queue_set_due (queue, queue->current ? &queue->current->format : &next->format);
  return is_settled;
}

/* Under the lock. NULL if it is black. */
static const MsdagArrival *
find_shown (MsdagFurtherQueue *queue, const MsdagFormat *format)
{
  if (!can_show (queue->current, format))
    return can_show (queue->earlier, format) ? queue->earlier : NULL;
  g_clear_pointer (&queue->earlier, msdag_arrival_free);
  return queue->current;
}

static const MsdagArrival *
get_black (MsdagFurtherFrames *self, MsdagFurtherQueues *all, const MsdagFormat *format)
{
  if (can_show (self->black, format))
    return self->black;
  msdag_further_frames_clear (self);
  self->black = g_new0 (MsdagArrival, 1);
  self->black->buffer = msdag_stand_in_new_frame (format);
  self->black->format = (MsdagInputCaps){ gst_caps_ref (format->caps), format->spec.orientation };

  MSDAG_FURTHER_LOCKED (all);
  self->black->serial = ++all->serial;
  return self->black;
}

gboolean
msdag_further_frames_map (MsdagFurtherFrames *self, MsdagFurtherQueue *queue,
    const MsdagFormat *format, const MsdagOpenBackend *backend, MsdagInput *frame, guint64 *serial,
    GError **error)
{
  g_mutex_lock (&queue->all->lock);
  const MsdagArrival *shown = find_shown (queue, format);
  GstBuffer *buffer = shown ? gst_buffer_ref (shown->buffer) : NULL;
  *serial = shown ? shown->serial : 0;
  g_mutex_unlock (&queue->all->lock);

  if (buffer) {
    msdag_further_frames_clear (self);
  } else {
    shown = get_black (self, queue->all, format);
    buffer = gst_buffer_ref (shown->buffer);
    *serial = shown->serial;
  }
  self->has_stepped = FALSE;
  frame->fields = msdag_fields_of_frame (
      format, GST_BUFFER_FLAGS (buffer) | msdag_fields_get_meta_flags (buffer));
  return msdag_input_map (frame, buffer, format, backend, error);
}
