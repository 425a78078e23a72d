/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each output item the stamp of the input buffer in which it begins. */
#include "output/history.h"

#define MEDIA_FLAGS (~(guint) (GST_BUFFER_FLAG_LAST - 1))
#define PICTURE_FLAGS (MEDIA_FLAGS | GST_BUFFER_FLAG_GAP)

static void
forget_oldest (MsdagHistory *history)
{
  MsdagStamp *stamp = gst_queue_array_pop_head_struct (history->stamps);

  gst_clear_buffer (&stamp->metas);
}

static void
forget_delayed (MsdagHistory *history)
{
  g_autofree MsdagStamp *stamp = g_queue_pop_head (&history->delayed);

  gst_clear_buffer (&stamp->metas);
}

/* Takes note of a frame, and lends it the metas and the picture's flags of the frame `delay` before
 * it. As with the pixels, the first frame stands in for those before the start. */
static void
delay_stamp (MsdagHistory *history, MsdagStamp *stamp, gint64 delay)
{
  if (stamp->metas)
    gst_buffer_ref (stamp->metas);
  g_queue_push_tail (&history->delayed, g_memdup2 (stamp, sizeof *stamp));
  if (history->delayed.length > delay + 1)
    forget_delayed (history);

  const MsdagStamp *shown = g_queue_peek_head (&history->delayed);
  stamp->metas = shown->metas;
  stamp->flags = (stamp->flags & ~PICTURE_FLAGS) | (shown->flags & PICTURE_FLAGS);
}

void
msdag_history_clear (MsdagHistory *history)
{
  while (history->stamps && !gst_queue_array_is_empty (history->stamps))
    forget_oldest (history);
  g_clear_pointer (&history->stamps, gst_queue_array_free);
  while (!g_queue_is_empty (&history->delayed))
    forget_delayed (history);
  history->broken = FALSE;
}

void
msdag_history_add (
    MsdagHistory *history, const MsdagCompiledOutput *output, const MsdagStamp *stamp)
{
  if (history->epoch != stamp->epoch)
    msdag_history_clear (history);
  if (!history->stamps)
    history->stamps = gst_queue_array_new_for_struct (sizeof (MsdagStamp), 4);
  history->epoch = stamp->epoch;

  MsdagStamp kept = *stamp;
  if (output->delay > 0 && kept.count > 0)
    delay_stamp (history, &kept, output->delay);
  if (history->broken)
    kept.flags |= GST_BUFFER_FLAG_DISCONT;
  history->broken = FALSE;
  if (!gst_queue_array_is_empty (history->stamps) &&
      msdag_output_first_item_from (output, kept.first) ==
          msdag_output_first_item_from (output, kept.first + kept.count)) {
    history->broken = (kept.flags & GST_BUFFER_FLAG_DISCONT) != 0;
    return;
  }
  if (kept.metas)
    gst_buffer_ref (kept.metas);
  gst_queue_array_push_tail_struct (history->stamps, &kept);
}

/* The stamp in which `item` begins; for a pad that joined after that, the oldest. */
static MsdagStamp *
find_source (MsdagHistory *history, const MsdagCompiledOutput *output, gint64 item)
{
  gint64 begins = msdag_scale_floor (item, output->pace.d, output->pace.n);

  while (gst_queue_array_get_length (history->stamps) > 1) {
    const MsdagStamp *oldest = gst_queue_array_peek_head_struct (history->stamps);
    MsdagStamp *next = gst_queue_array_peek_nth_struct (history->stamps, 1);
    if (next->first > begins)
      break;
    next->flags |= oldest->flags & MSDAG_ONCE_FLAGS;
    forget_oldest (history);
  }
  return gst_queue_array_peek_head_struct (history->stamps);
}

void
msdag_history_skip_to (MsdagHistory *history, const MsdagCompiledOutput *output, gint64 item)
{
  find_source (history, output, item);
}

gint64
msdag_history_count_run (
    MsdagHistory *history, const MsdagCompiledOutput *output, gint64 first, gint64 count)
{
  const MsdagStamp *source = find_source (history, output, first);

  for (guint i = 1; i < gst_queue_array_get_length (history->stamps); i++) {
    const MsdagStamp *next = gst_queue_array_peek_nth_struct (history->stamps, i);
    gint64 before = msdag_output_first_item_from (output, next->first) - first;
    if (before >= count)
      break;
    if (next->origin != source->origin || (next->flags & MSDAG_ONCE_FLAGS))
      return before;
  }
  return count;
}

void
msdag_history_get (MsdagHistory *history, const MsdagFormat *input,
    const MsdagCompiledOutput *output, gint64 first, gint64 count, MsdagStamp *stamp)
{
  MsdagStamp *source = find_source (history, output, first);
  MsdagMedia from = input->spec.media, to = output->format.spec.media;
  gboolean same_items = !source->is_piece && output->pace.n == output->pace.d &&
      first == source->first && count == source->count;
  /* The first item that begins in a frame has that frame's own time. */
  gboolean leads_frame =
      from == MSDAG_MEDIA_VIDEO && first == msdag_output_first_item_from (output, source->first);

  *stamp = *source;
  source->flags &= ~MSDAG_ONCE_FLAGS;
  if (from != to)
    stamp->flags &= ~MEDIA_FLAGS;
  if (from == MSDAG_MEDIA_VIDEO ? output->lookahead > 0 : !output->is_input)
    stamp->flags &= ~GST_BUFFER_FLAG_GAP;
  if (!same_items || from != to) {
    stamp->offset =
        to == MSDAG_MEDIA_BYTES ? first * output->format.spec.item_size : (guint64) first;
    stamp->offset_end =
        stamp->offset + count * (to == MSDAG_MEDIA_BYTES ? output->format.spec.item_size : 1);
  }
  if (same_items && GST_CLOCK_TIME_IS_VALID (stamp->pts) &&
      (from == MSDAG_MEDIA_VIDEO || GST_CLOCK_TIME_IS_VALID (stamp->duration)))
    return;

  GstClockTime start = msdag_time_by_count (stamp->origin, output->format.period, first);
  GstClockTime end = msdag_time_by_count (stamp->origin, output->format.period, first + count);
  if (!GST_CLOCK_TIME_IS_VALID (stamp->pts) || !(same_items || leads_frame))
    stamp->pts = start;
  if (!same_items)
    stamp->dts = GST_CLOCK_TIME_NONE;
  stamp->duration = GST_CLOCK_TIME_IS_VALID (start) ? end - start : GST_CLOCK_TIME_NONE;
}
