/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The timestamps, flags and metas of a buffer, apart from its memory. */
#include "media/stamp.h"

#include "formats/samples/packets.h"

#define MINI_OBJECT_FLAGS (GST_MINI_OBJECT_FLAG_LAST - 1)

void
msdag_stamp_read (MsdagStamp *stamp, const GstBuffer *buffer)
{
  stamp->pts = GST_BUFFER_PTS (buffer);
  stamp->dts = GST_BUFFER_DTS (buffer);
  stamp->duration = GST_BUFFER_DURATION (buffer);
  stamp->offset = GST_BUFFER_OFFSET (buffer);
  stamp->offset_end = GST_BUFFER_OFFSET_END (buffer);
  stamp->flags = GST_BUFFER_FLAGS (buffer) & ~(MINI_OBJECT_FLAGS | GST_BUFFER_FLAG_TAG_MEMORY);
}

void
msdag_stamp_apply (const MsdagStamp *stamp, GstBuffer *buffer)
{
  GST_BUFFER_PTS (buffer) = stamp->pts;
  GST_BUFFER_DTS (buffer) = stamp->dts;
  GST_BUFFER_DURATION (buffer) = stamp->duration;
  GST_BUFFER_OFFSET (buffer) = stamp->offset;
  GST_BUFFER_OFFSET_END (buffer) = stamp->offset_end;
  GST_BUFFER_FLAG_SET (buffer, stamp->flags);
}

GstClockTime
msdag_time_by_count (gint64 origin, MsdagRatio period, gint64 item)
{
  if (period.n == 0)
    return GST_CLOCK_TIME_NONE;

  gint64 time = origin + msdag_period_times (period, item);
  return MAX (time, 0);
}

GstClockTime
msdag_stamp_get_time (const MsdagStamp *stamp, const MsdagFormat *input)
{
  if (GST_CLOCK_TIME_IS_VALID (stamp->pts))
    return stamp->pts;
  return msdag_time_by_count (stamp->origin, input->period, stamp->first);
}

void
msdag_segment_to_time (
    GstSegment *segment, const GstSegment *given, const MsdagFormat *input, GstClockTime base)
{
  if (given->format == GST_FORMAT_TIME) {
    *segment = *given;
    return;
  }
  gst_segment_init (segment, GST_FORMAT_TIME);
  segment->base = base;
  if (given->format == GST_FORMAT_BYTES && input && input->spec.item_size > 0)
    segment->start = segment->time = segment->position =
        msdag_period_times (input->period, msdag_bytes_count_items (&input->spec, given->start));
}
