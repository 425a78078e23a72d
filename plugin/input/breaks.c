/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides where the input breaks off within a stream: at segments, gaps and outages. */
#include "input/breaks.h"

#include "input/submit.h"
#include "input/upstream.h"

/* A jump in the timestamps shows only once the input is back, when it is too late to hurry what is
 * owed. So lost packets are no reason to forget the graph's state. */
#define LONGEST_DROPOUT GST_SECOND

static const MsdagFormat *
get_input (const MsdagFeed *feed)
{
  return feed->running->compiled ? &feed->running->compiled->input : NULL;
}

static gboolean
looks_ahead (const MsdagFeed *feed)
{
  return feed->has_input && feed->lookahead > 0;
}

/* Whether `hole` is so long that no item could span it. Inside a sample, the bytes that follow
 * still have to complete it. */
static gboolean
is_break (const MsdagFeed *feed, GstClockTime hole)
{
  return feed->partial == 0 &&
      hole > (GstClockTime) msdag_period_times (get_input (feed)->period, feed->lookahead);
}

void
msdag_breaks_follow_segment (MsdagFeed *feed, GstEvent *event)
{
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  if (segment->format == GST_FORMAT_BYTES)
    msdag_feed_end_packets (feed, segment->start);
  if ((looks_ahead (feed) && !msdag_timing_continues_in (&feed->timing, segment)) ||
      (feed->partial > 0 && segment->format == GST_FORMAT_BYTES))
    msdag_feed_break (feed);
  feed->packets.are_datagrams = msdag_upstream_gives_datagrams (feed->pad);
  msdag_timing_set_segment (&feed->timing, segment, get_input (feed));
}

void
msdag_breaks_follow_segment_done (MsdagFeed *feed)
{
  msdag_feed_end_packets (feed, 0);
  if (looks_ahead (feed))
    msdag_feed_break (feed);
}

void
msdag_breaks_follow_gap (MsdagFeed *feed, GstEvent *event)
{
  GstClockTime start, duration;

  gst_event_parse_gap (event, &start, &duration);

  GstClockTime end = GST_CLOCK_TIME_IS_VALID (duration) ? start + duration : GST_CLOCK_TIME_NONE;
  if (looks_ahead (feed)) {
    GstClockTime last = msdag_timing_get_end (&feed->timing, get_input (feed));
    if (end > last && is_break (feed, end - last))
      msdag_feed_break (feed);
  }
  /* The gap stands for the packets that were lost, so no zeros do. */
  feed->packets.reader.sequence.has_begun = FALSE;
  msdag_timing_skip_gap (&feed->timing, get_input (feed), end);
}

void
msdag_breaks_follow_buffer (MsdagFeed *feed, const GstBuffer *buffer)
{
  if (!looks_ahead (feed))
    return;

  GstClockTime jump = msdag_timing_measure_jump (&feed->timing, get_input (feed), buffer);
  if (jump > LONGEST_DROPOUT && is_break (feed, jump)) {
    msdag_feed_break (feed);
    feed->timing.dropped = TRUE;
  }
}

GstEvent *
msdag_breaks_gap_from_buffer (MsdagFeed *feed, GstBuffer *buffer)
{
  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) || gst_buffer_get_size (buffer) > 0)
    return NULL;

  const MsdagFormat *input = get_input (feed);
  GstClockTime start = GST_BUFFER_PTS (buffer), duration = GST_BUFFER_DURATION (buffer);
  if (!GST_CLOCK_TIME_IS_VALID (start))
    start = msdag_timing_get_next (&feed->timing, input);
  if (!GST_CLOCK_TIME_IS_VALID (duration))
    duration = input->spec.media == MSDAG_MEDIA_VIDEO ? msdag_period_times (input->period, 1) : 0;
  return gst_event_new_gap (start, duration);
}
