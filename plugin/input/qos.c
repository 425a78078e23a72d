/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells which video frames would be late, by what downstream has said. */
#include "input/qos.h"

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

GstMessage *
msdag_qos_check (MsdagQos *qos, const GstSegment *segment, const MsdagStamp *stamp,
    GstElement *element, gboolean live)
{
  GstClockTime earliest = qos->earliest;
  GstClockTime running_time = gst_segment_to_running_time (segment, GST_FORMAT_TIME, stamp->pts);

  if (!GST_CLOCK_TIME_IS_VALID (earliest) || !GST_CLOCK_TIME_IS_VALID (running_time) ||
      running_time > earliest)
    return NULL;

  GstMessage *message = gst_message_new_qos (GST_OBJECT (element), live, running_time,
      gst_segment_to_stream_time (segment, GST_FORMAT_TIME, stamp->pts), stamp->pts,
      stamp->duration);
  gst_message_set_qos_values (
      message, GST_CLOCK_DIFF (running_time, earliest), qos->proportion, 1000000);
  return message;
}
