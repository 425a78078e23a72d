/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Timestamps and flags: what is noted of each input buffer, and what each output item gets. */
#include "stamps.h"

/* Audio timestamps further than this from the sample count are believed, as a hole or as drift. */
#define AUDIO_TOLERANCE (40 * GST_MSECOND)
#define ONCE_FLAGS (GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC)
#define MINI_OBJECT_FLAGS (GST_MINI_OBJECT_FLAG_LAST - 1)
#define MEDIA_FLAGS (~(guint) (GST_BUFFER_FLAG_LAST - 1))

void
msdag_segment_to_time (GstSegment *segment, const GstSegment *given, const MsdagSetup *setup)
{
  if (given->format == GST_FORMAT_TIME) {
    *segment = *given;
    return;
  }
  gst_segment_init (segment, GST_FORMAT_TIME);
  if (given->format == GST_FORMAT_BYTES && setup && setup->input.spec.item_size > 0)
    segment->start = segment->time = segment->position =
        msdag_period_times (setup->period, (gint64) (given->start / setup->input.spec.item_size));
}

void
msdag_timeline_init (MsdagTimeline *timeline, gint64 start_item)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  *timeline = (MsdagTimeline){ .start_item = start_item, .epoch = timeline->epoch };
  msdag_timeline_restart (timeline, NULL);
  msdag_timeline_set_segment (timeline, &segment);
}

void
msdag_timeline_set_segment (MsdagTimeline *timeline, const GstSegment *segment)
{
  timeline->given = *segment;
  timeline->new_segment = timeline->jumped = TRUE;
}

void
msdag_timeline_restart (MsdagTimeline *timeline, const MsdagSetup *setup)
{
  if (setup && timeline->next_item > timeline->start_item)
    timeline->resume_at = MAX (0,
        timeline->origin +
            msdag_period_times (setup->period, timeline->next_item - timeline->start_item));
  timeline->next_item = timeline->start_item;
  timeline->first_time = GST_CLOCK_TIME_NONE;
  timeline->jumped = TRUE;
  timeline->epoch++;
}

static void
follow (MsdagTimeline *timeline, const MsdagSetup *setup, const MsdagStamp *stamp)
{
  if (timeline->new_segment) {
    msdag_segment_to_time (&timeline->segment, &timeline->given, setup);
    timeline->resume_at = timeline->segment.start;
    timeline->new_segment = FALSE;
  }
  if (GST_CLOCK_TIME_IS_VALID (timeline->resume_at)) {
    timeline->origin = (gint64) timeline->resume_at -
        msdag_period_times (setup->period, stamp->first - timeline->start_item);
    timeline->resume_at = GST_CLOCK_TIME_NONE;
  }
  if (!GST_CLOCK_TIME_IS_VALID (stamp->pts))
    return;

  MsdagMedia media = setup->input.spec.media;
  gint64 origin = (gint64) stamp->pts - msdag_period_times (setup->period, stamp->first);
  if (timeline->jumped || (stamp->flags & ONCE_FLAGS) || media == MSDAG_MEDIA_VIDEO ||
      (media == MSDAG_MEDIA_AUDIO && ABS (origin - timeline->origin) > AUDIO_TOLERANCE))
    timeline->origin = origin;
  timeline->jumped = FALSE;
}

void
msdag_timeline_stamp (
    MsdagTimeline *timeline, const MsdagSetup *setup, GstBuffer *buffer, MsdagStamp *stamp)
{
  *stamp = (MsdagStamp){
    .first = timeline->next_item,
    .pts = GST_CLOCK_TIME_NONE,
    .dts = GST_CLOCK_TIME_NONE,
    .duration = GST_CLOCK_TIME_NONE,
    .epoch = timeline->epoch,
  };
  if (buffer) {
    stamp->offset = GST_BUFFER_OFFSET (buffer);
    stamp->offset_end = GST_BUFFER_OFFSET_END (buffer);
    stamp->flags = GST_BUFFER_FLAGS (buffer) & ~(MINI_OBJECT_FLAGS | GST_BUFFER_FLAG_TAG_MEMORY);
    if (timeline->dropped)
      stamp->flags |= GST_BUFFER_FLAG_DISCONT;
    timeline->dropped = FALSE;
  }
  /* A source of bytes may stamp its first buffer with the segment's start, which is no time. */
  if (buffer &&
      (timeline->given.format == GST_FORMAT_TIME || setup->input.spec.media != MSDAG_MEDIA_BYTES)) {
    stamp->pts = GST_BUFFER_PTS (buffer);
    stamp->dts = GST_BUFFER_DTS (buffer);
    stamp->duration = GST_BUFFER_DURATION (buffer);
  }
  follow (timeline, setup, stamp);
  stamp->origin = timeline->origin;
}

static GstClockTime
counted_time (gint64 origin, MsdagRatio period, gint64 item)
{
  if (period.n == 0)
    return GST_CLOCK_TIME_NONE;

  gint64 time = origin + msdag_period_times (period, item);
  return MAX (time, 0);
}

GstClockTime
msdag_stamp_get_time (const MsdagStamp *stamp, const MsdagSetup *setup)
{
  if (GST_CLOCK_TIME_IS_VALID (stamp->pts))
    return stamp->pts;
  return counted_time (stamp->origin, setup->period, stamp->first);
}

double
msdag_timeline_get_seconds (MsdagTimeline *timeline, GstClockTime time)
{
  if (!GST_CLOCK_TIME_IS_VALID (time))
    return 0;
  if (!GST_CLOCK_TIME_IS_VALID (timeline->first_time))
    timeline->first_time = time;
  return (double) GST_CLOCK_DIFF (timeline->first_time, time) / GST_SECOND;
}

static void
forget_oldest (MsdagHistory *history)
{
  MsdagStamp *stamp = gst_queue_array_pop_head_struct (history->stamps);

  gst_clear_buffer (&stamp->metas);
}

void
msdag_history_clear (MsdagHistory *history)
{
  while (history->stamps && !gst_queue_array_is_empty (history->stamps))
    forget_oldest (history);
  g_clear_pointer (&history->stamps, gst_queue_array_free);
  history->broken = FALSE;
}

/* The first item of `product` that begins at input item `index` or later. */
static gint64
first_item_from (const MsdagProduct *product, gint64 index)
{
  return msdag_scale_ceil (index, product->pace.n, product->pace.d);
}

void
msdag_history_add (MsdagHistory *history, const MsdagProduct *product, const MsdagStamp *stamp)
{
  if (history->epoch != stamp->epoch)
    msdag_history_clear (history);
  if (!history->stamps)
    history->stamps = gst_queue_array_new_for_struct (sizeof (MsdagStamp), 4);
  history->epoch = stamp->epoch;

  MsdagStamp kept = *stamp;
  if (history->broken)
    kept.flags |= GST_BUFFER_FLAG_DISCONT;
  history->broken = FALSE;
  if (!gst_queue_array_is_empty (history->stamps) &&
      first_item_from (product, kept.first) == first_item_from (product, kept.first + kept.count)) {
    history->broken = (kept.flags & GST_BUFFER_FLAG_DISCONT) != 0;
    return;
  }
  if (kept.metas)
    gst_buffer_ref (kept.metas);
  gst_queue_array_push_tail_struct (history->stamps, &kept);
}

/* The stamp in which `item` begins; for a pad that joined after that, the oldest. */
static MsdagStamp *
find_source (MsdagHistory *history, const MsdagProduct *product, gint64 item)
{
  gint64 begins = msdag_scale_floor (item, product->pace.d, product->pace.n);

  while (gst_queue_array_get_length (history->stamps) > 1) {
    const MsdagStamp *oldest = gst_queue_array_peek_head_struct (history->stamps);
    MsdagStamp *next = gst_queue_array_peek_nth_struct (history->stamps, 1);
    if (next->first > begins)
      break;
    next->flags |= oldest->flags & ONCE_FLAGS;
    forget_oldest (history);
  }
  return gst_queue_array_peek_head_struct (history->stamps);
}

void
msdag_history_get (MsdagHistory *history, const MsdagSetup *setup, const MsdagProduct *product,
    gint64 first, gint64 count, MsdagStamp *stamp)
{
  MsdagStamp *source = find_source (history, product, first);
  MsdagMedia from = setup->input.spec.media, to = product->format.spec.media;
  gboolean same_items =
      product->pace.n == product->pace.d && first == source->first && count == source->count;

  *stamp = *source;
  source->flags &= ~ONCE_FLAGS;
  if (from != to)
    stamp->flags &= ~MEDIA_FLAGS;
  if (from != MSDAG_MEDIA_VIDEO && !product->is_input)
    stamp->flags &= ~GST_BUFFER_FLAG_GAP;
  if (!same_items || from != to) {
    stamp->offset =
        to == MSDAG_MEDIA_BYTES ? first * product->format.spec.item_size : (guint64) first;
    stamp->offset_end =
        stamp->offset + count * (to == MSDAG_MEDIA_BYTES ? product->format.spec.item_size : 1);
  }
  if (same_items && GST_CLOCK_TIME_IS_VALID (stamp->pts) &&
      (from == MSDAG_MEDIA_VIDEO || GST_CLOCK_TIME_IS_VALID (stamp->duration)))
    return;

  GstClockTime start = counted_time (stamp->origin, product->period, first);
  GstClockTime end = counted_time (stamp->origin, product->period, first + count);
  if (!GST_CLOCK_TIME_IS_VALID (stamp->pts) || !(same_items || from == MSDAG_MEDIA_VIDEO))
    stamp->pts = start;
  if (!same_items)
    stamp->dts = GST_CLOCK_TIME_NONE;
  stamp->duration = GST_CLOCK_TIME_IS_VALID (start) ? end - start : GST_CLOCK_TIME_NONE;
}
