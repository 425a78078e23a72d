/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drops video frames that downstream says would be late. */
#include "bin.h"

void
msdag_qos_reset (MsdagQos *qos)
{
  qos->earliest = GST_CLOCK_TIME_NONE;
  qos->proportion = 1;
}

void
msdag_qos_update (MsdagQos *qos, GstEvent *event)
{
  double proportion;
  GstClockTimeDiff lateness;
  GstClockTime time;

  gst_event_parse_qos (event, NULL, &proportion, &lateness, &time);
  qos->proportion = proportion;
  qos->earliest = GST_CLOCK_TIME_IS_VALID (time) ? (GstClockTime) MAX ((gint64) time + lateness, 0)
                                                 : GST_CLOCK_TIME_NONE;
}

gboolean
msdag_qos_drop (MsdagBin *self, const MsdagStamp *stamp)
{
  const GstSegment *segment = &self->feed.timeline.segment;
  GstClockTime earliest = self->qos.earliest;
  GstClockTime running_time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, stamp->pts);

  if (!GST_CLOCK_TIME_IS_VALID (earliest) || !GST_CLOCK_TIME_IS_VALID (running_time) ||
      running_time > earliest)
    return FALSE;

  GstMessage *message = gst_message_new_qos (GST_OBJECT (self), self->latency.live, running_time,
      gst_segment_to_stream_time (segment, GST_FORMAT_TIME, stamp->pts), stamp->pts,
      stamp->duration);
  gst_message_set_qos_values (
      message, GST_CLOCK_DIFF (running_time, earliest), self->qos.proportion, 1000000);
  gst_message_set_qos_stats (
      message, GST_FORMAT_BUFFERS, self->totals.buffers, ++self->totals.dropped);
  GST_DEBUG_OBJECT (
      self, "dropping the late frame at %" GST_TIME_FORMAT, GST_TIME_ARGS (stamp->pts));
  gst_element_post_message (&self->element, message);
  return TRUE;
}
