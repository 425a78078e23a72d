/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Running times, by which the inputs line up. */
#include "input/span.h"

/* At a shorter period, a millisecond no longer tells which frame is meant. */
#define SHORTEST_ROUNDED (4 * GST_MSECOND)

gint64
msdag_span_to_running_time (const GstSegment *segment, gint64 time)
{
  const gint64 passed =
      (segment->rate > 0 ? time - (gint64) segment->start : (gint64) segment->stop - time) -
      (gint64) segment->offset;

  return (gint64) segment->base +
      (segment->rate == 1 ? passed : (gint64) ((double) passed / ABS (segment->rate)));
}

/* Matroska and FLV keep whole milliseconds, so at 30 frames a second their 67 ms stands for the
 * 66.667 ms of another input. */
static GstClockTime
undo_rounding (GstClockTime pts, MsdagRatio period)
{
  if (pts % GST_MSECOND != 0 || msdag_ratio_value (period) < SHORTEST_ROUNDED)
    return pts;

  const gint64 exact = msdag_period_times (
      period, msdag_scale_floor ((gint64) (pts + GST_MSECOND), period.d, period.n));
  return ABS (exact - (gint64) pts) < GST_MSECOND ? (GstClockTime) exact : pts;
}

static GstClockTime
find_in_segment (const GstSegment *segment, GstClockTime time)
{
  const gint64 running_time =
      msdag_span_to_running_time (segment, (gint64) CLAMP (time, segment->start, segment->stop));

  return MAX (running_time, 0);
}

MsdagSpan
msdag_span_of_times (
    const GstSegment *segment, GstClockTime pts, GstClockTime duration, MsdagRatio period)
{
  if (!GST_CLOCK_TIME_IS_VALID (pts))
    return (MsdagSpan){ GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, .rate = 1 };
  if (!GST_CLOCK_TIME_IS_VALID (duration))
    duration = msdag_period_times (period, 1);

  const GstClockTime start = find_in_segment (segment, undo_rounding (pts, period));
  const GstClockTime end = find_in_segment (segment, undo_rounding (pts + duration, period));
  return (MsdagSpan){ MIN (start, end), MAX (start, end), .rate = segment->rate };
}

MsdagSpan
msdag_span_of_items (
    const MsdagTiming *timing, const MsdagFormat *input, const MsdagStamp *stamp, gint64 count)
{
  if (input->spec.media == MSDAG_MEDIA_VIDEO)
    return msdag_span_of_times (
        &timing->segment, msdag_stamp_get_time (stamp, input), stamp->duration, input->period);

  const GstClockTime start = msdag_time_by_count (timing->origin, input->period, timing->next_item);
  MsdagSpan span = msdag_span_of_times (
      &timing->segment, start, msdag_period_times (input->period, count), msdag_ratio (0, 1));
  span.first = timing->next_item;
  span.count = count;
  span.origin = msdag_span_to_running_time (&timing->segment, timing->origin);
  return span;
}
