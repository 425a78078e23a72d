/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows one input's segments, timestamps and item count, and stamps each of its buffers. */
#include "input/timing.h"

/* A signal's timestamp that is further than this from the sample count sets the time anew. */
#define TOLERANCE (40 * GST_MSECOND)
/* Bytes that look early for this long are no burst. */
#define LONGEST_BURST GST_SECOND

void
msdag_timing_init (MsdagTiming *timing, gint64 start_item)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  *timing = (MsdagTiming){ .start_item = start_item, .epoch = timing->epoch };
  msdag_timing_restart (timing, NULL);
  msdag_timing_set_segment (timing, &segment, NULL);
}

static void
convert_segment (MsdagTiming *timing, const MsdagFormat *input)
{
  if (!timing->new_segment)
    return;
  msdag_segment_to_time (&timing->segment, &timing->given, input, timing->base);
  timing->resume_at = timing->segment.start;
  timing->new_segment = FALSE;
}

GstClockTime
msdag_timing_get_end (const MsdagTiming *timing, const MsdagFormat *input)
{
  return MAX (timing->origin + msdag_period_times (input->period, timing->next_item), 0);
}

GstClockTime
msdag_timing_get_next (MsdagTiming *timing, const MsdagFormat *input)
{
  convert_segment (timing, input);
  return GST_CLOCK_TIME_IS_VALID (timing->resume_at) ? timing->resume_at
                                                     : msdag_timing_get_end (timing, input);
}

void
msdag_timing_set_segment (MsdagTiming *timing, const GstSegment *segment, const MsdagFormat *input)
{
  if (input && !timing->new_segment) {
    GstClockTime reached = gst_segment_to_running_time (
        &timing->segment, GST_FORMAT_TIME, msdag_timing_get_next (timing, input));
    if (GST_CLOCK_TIME_IS_VALID (reached))
      timing->base = reached;
  }
  timing->given = *segment;
  timing->new_segment = timing->jumped = TRUE;
  timing->slack = -1;
}

gboolean
msdag_timing_continues_in (const MsdagTiming *timing, const GstSegment *segment)
{
  const GstSegment *old = &timing->given;

  return old->format == GST_FORMAT_TIME && segment->format == GST_FORMAT_TIME &&
      old->start == segment->start && old->base == segment->base &&
      old->offset == segment->offset && old->rate == segment->rate &&
      (old->rate > 0 || old->stop == segment->stop);
}

void
msdag_timing_skip_gap (MsdagTiming *timing, const MsdagFormat *input, GstClockTime end)
{
  if (input && GST_CLOCK_TIME_IS_VALID (end) && end > msdag_timing_get_next (timing, input))
    timing->resume_at = end;
  timing->jumped = TRUE;
}

void
msdag_timing_restart (MsdagTiming *timing, const MsdagFormat *input)
{
  if (input && timing->next_item > timing->start_item)
    timing->resume_at = MAX (0,
        timing->origin +
            msdag_period_times (input->period, timing->next_item - timing->start_item));
  timing->next_item = timing->start_item;
  timing->first_time = GST_CLOCK_TIME_NONE;
  timing->jumped = TRUE;
  timing->epoch++;
}

/* A source of bytes may stamp its first buffer with the segment's start, which is not the time of
 * its samples. */
static gboolean
has_timestamps (const MsdagTiming *timing, const MsdagFormat *input)
{
  return timing->given.format == GST_FORMAT_TIME || input->spec.media != MSDAG_MEDIA_BYTES;
}

/* Whether a timestamp that is `late` for the sample count overrules it. Bytes are mostly stamped as
 * they arrive, so in a burst they look early, which means nothing. */
static gboolean
has_strayed (const MsdagFormat *input, GstClockTimeDiff late)
{
  return input->spec.media != MSDAG_MEDIA_VIDEO &&
      (input->spec.media == MSDAG_MEDIA_BYTES ? late : ABS (late)) > TOLERANCE;
}

GstClockTime
msdag_timing_measure_jump (
    const MsdagTiming *timing, const MsdagFormat *input, const GstBuffer *buffer)
{
  if (!has_timestamps (timing, input) || !GST_BUFFER_PTS_IS_VALID (buffer))
    return 0;

  GstClockTimeDiff late =
      GST_CLOCK_DIFF (msdag_timing_get_end (timing, input), GST_BUFFER_PTS (buffer));
  gboolean announced = timing->jumped || (GST_BUFFER_FLAGS (buffer) & MSDAG_ONCE_FLAGS);
  return announced || has_strayed (input, late) ? ABS (late) : 0;
}

/* A stall looks like an outage at first. If no bytes were lost, they then come in a burst, and from
 * there on all look early. Returns the origin that undoes that, or else the present one. */
static gint64
undo_stall (MsdagTiming *timing, GstClockTime pts, gint64 origin)
{
  const gint64 latest = MAX (MAX (timing->latest_origin, origin), timing->origin - timing->slack);

  timing->latest_origin = latest;
  if (pts < timing->watched_from + LONGEST_BURST)
    return timing->origin;
  timing->watched_from = pts;
  timing->latest_origin = G_MININT64;
  return timing->origin - latest > TOLERANCE ? latest : timing->origin;
}

static void
update_origin (MsdagTiming *timing, const MsdagFormat *input, MsdagStamp *stamp)
{
  convert_segment (timing, input);
  if (GST_CLOCK_TIME_IS_VALID (timing->resume_at)) {
    timing->origin = (gint64) timing->resume_at -
        msdag_period_times (input->period, stamp->first - timing->start_item);
    timing->resume_at = GST_CLOCK_TIME_NONE;
  }
  if (!GST_CLOCK_TIME_IS_VALID (stamp->pts))
    return;

  gint64 origin = (gint64) stamp->pts - msdag_period_times (input->period, stamp->first);
  if (!timing->jumped && has_strayed (input, origin - timing->origin))
    stamp->flags |= GST_BUFFER_FLAG_DISCONT;
  if (timing->jumped || (stamp->flags & MSDAG_ONCE_FLAGS) ||
      input->spec.media == MSDAG_MEDIA_VIDEO) {
    timing->latest_origin = origin;
    timing->watched_from = stamp->pts;
  } else {
    origin = input->spec.media == MSDAG_MEDIA_BYTES ? undo_stall (timing, stamp->pts, origin)
                                                    : timing->origin;
    stamp->flags |= origin != timing->origin ? GST_BUFFER_FLAG_DISCONT : 0;
  }
  timing->slack = timing->slack < 0 ? 0 : MAX (timing->slack + origin - timing->origin, 0);
  timing->origin = origin;
  timing->jumped = FALSE;
}

void
msdag_timing_stamp (
    MsdagTiming *timing, const MsdagFormat *input, MsdagStamp *stamp, gboolean is_read)
{
  stamp->first = timing->next_item;
  stamp->epoch = timing->epoch;
  if (is_read) {
    if (timing->dropped)
      stamp->flags |= GST_BUFFER_FLAG_DISCONT;
    timing->dropped = FALSE;
  }
  if (!is_read || !has_timestamps (timing, input))
    stamp->pts = stamp->dts = stamp->duration = GST_CLOCK_TIME_NONE;
  update_origin (timing, input, stamp);
  stamp->origin = timing->origin;
}

double
msdag_timing_get_seconds (MsdagTiming *timing, GstClockTime time)
{
  if (!GST_CLOCK_TIME_IS_VALID (time))
    return 0;
  if (!GST_CLOCK_TIME_IS_VALID (timing->first_time))
    timing->first_time = time;
  return (double) GST_CLOCK_DIFF (timing->first_time, time) / GST_SECOND;
}
