/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps gap events in order of time with the items of an output that looks ahead. */
#include "output/gaps.h"

typedef struct {
  GstEvent *event;
  gint64 item;      /* it belongs before this one */
  GstClockTime end; /* with the gaps that have joined it; may be none */
} Gap;

static void
free_gap (gpointer gap)
{
  gst_event_unref (((Gap *) gap)->event);
  g_free (gap);
}

void
msdag_gaps_clear (MsdagGaps *self)
{
  g_queue_clear_full (&self->held, free_gap);
  self->begun = 0;
}

void
msdag_gaps_add (MsdagGaps *self, GstEvent *gap)
{
  Gap *last = g_queue_peek_tail (&self->held);
  GstClockTime start, duration;

  gst_event_parse_gap (gap, &start, &duration);
  if (!last || last->item != self->begun) {
    last = g_new (Gap, 1);
    *last = (Gap){ gst_event_ref (gap), self->begun };
    g_queue_push_tail (&self->held, last);
  }
  last->end = GST_CLOCK_TIME_IS_VALID (duration) ? start + duration : GST_CLOCK_TIME_NONE;
}

/* What is left of `gap` from `earliest` on, or NULL. */
static GstEvent *
clip (const Gap *gap, GstClockTime earliest)
{
  gboolean ends = GST_CLOCK_TIME_IS_VALID (gap->end);
  GstClockTime start, duration;
  GstGapFlags flags;

  gst_event_parse_gap (gap->event, &start, &duration);
  if (start >= earliest && (ends ? start + duration == gap->end : duration == gap->end))
    return gst_event_ref (gap->event);
  start = MAX (start, earliest);
  if (start >= gap->end)
    return NULL;

  GstEvent *event = gst_event_new_gap (start, ends ? gap->end - start : GST_CLOCK_TIME_NONE);
  gst_event_parse_gap_flags (gap->event, &flags);
  gst_event_set_gap_flags (event, flags);
  gst_event_set_seqnum (event, gst_event_get_seqnum (gap->event));
  return event;
}

GstEvent *
msdag_gaps_pop (MsdagGaps *self, gint64 item)
{
  GstEvent *event = NULL;

  while (!event && self->held.head && ((Gap *) self->held.head->data)->item <= item) {
    Gap *gap = g_queue_pop_head (&self->held);
    event = clip (gap, self->end);
    free_gap (gap);
  }
  return event;
}
