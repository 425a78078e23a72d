/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The seek that takes a further input to where `in` has landed.
 *
 * The application's own seek does not do that. Each file would snap to a key frame of its own, and
 * a decoder would drop the last frame of a video that has ended by then. So video is asked for all
 * from the key frame before the place, which has to be decoded anyway. */
#include "input/further/seek.h"

#include "input/upstream.h"
#include "media/caps.h"

/* A seek past a file's end goes to this time before the end. */
#define LAST_STRETCH GST_SECOND
/* The time for upstream of `in` to decode one frame after a seek. */
#define LANDING_PATIENCE (2 * G_TIME_SPAN_SECOND)
#define SNAPPING (GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST)

void
msdag_note_landing (MsdagFurtherQueues *all, GstEvent *event)
{
  const GstSegment *segment;

  MSDAG_FURTHER_LOCKED (all);
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    all->flush_seqnum = gst_event_get_seqnum (event);
    all->landing = GST_CLOCK_TIME_NONE;
    return;
  }
  gst_event_parse_segment (event, &segment);
  if (segment->format == GST_FORMAT_TIME && !GST_CLOCK_TIME_IS_VALID (all->landing))
    all->landing = segment->time;
  msdag_further_queues_wake (all);
}

/* Only the segment tells where a seek has snapped to. A parser answers queries with its last. */
static GstClockTime
await_landing (MsdagFurtherQueues *all, GstEvent *seek, GstClockTime otherwise)
{
  const gint64 end = g_get_monotonic_time () + LANDING_PATIENCE;

  MSDAG_FURTHER_LOCKED (all);
  while (all->flush_seqnum == gst_event_get_seqnum (seek) && !all->is_flushing) {
    if (GST_CLOCK_TIME_IS_VALID (all->landing))
      return all->landing;
    if (!g_cond_wait_until (&all->changed, &all->lock, end))
      break;
  }
  return otherwise;
}

GstClockTime
msdag_find_landing (MsdagFurtherQueues *all, GstEvent *seek)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (all->lead);
  const MsdagMedia media = msdag_caps_get_media (caps);
  GstSeekType start_type;
  GstSeekFlags flags;
  GstFormat format;
  gint64 start;
  double rate;

  gst_event_parse_seek (seek, &rate, &format, &flags, &start_type, &start, NULL, NULL);
  if (format != GST_FORMAT_TIME || rate < 0 || !(flags & GST_SEEK_FLAG_FLUSH) ||
      start_type != GST_SEEK_TYPE_SET)
    return GST_CLOCK_TIME_NONE;
  return (flags & SNAPPING) && (media == MSDAG_MEDIA_VIDEO || media == MSDAG_MEDIA_AUDIO)
      ? await_landing (all, seek, start)
      : (GstClockTime) start;
}

GstEvent *
msdag_further_seek_new (GstPad *pad, GstEvent *seek, GstClockTime landing)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const gboolean is_video = msdag_caps_get_media (caps) == MSDAG_MEDIA_VIDEO;
  const gint64 end = is_video ? msdag_upstream_get_duration (pad) : 0;
  gint64 start = (gint64) landing, stop;
  GstSeekType stop_type;
  GstSeekFlags flags;
  double rate;

  if (!GST_CLOCK_TIME_IS_VALID (landing))
    return NULL;
  gst_event_parse_seek (seek, &rate, NULL, &flags, NULL, NULL, &stop_type, &stop);
  if (end > 0 && start >= end) {
    start = MAX (end - LAST_STRETCH, 0);
    stop_type = GST_SEEK_TYPE_SET;
    stop = -1;
  } else if (msdag_upstream_is_shared (pad) ||
      (stop_type == GST_SEEK_TYPE_SET && stop >= 0 && stop < start)) {
    return NULL;
  }
  flags &= ~SNAPPING;
  if (is_video)
    flags |= GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE;

  GstEvent *own =
      gst_event_new_seek (rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET, start, stop_type, stop);
  gst_event_set_seqnum (own, gst_event_get_seqnum (seek));
  return own;
}
