/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines the samples of a further input up with those of `in`. */
#include "input/further/samples.h"

#include "media/caps.h"
#include "media/interleave.h"
#include "program/map.h"

/* Packets become runs of about this size. */
#define RUN_BYTES ((gsize) 64 << 10)

/* Whole samples that follow each other. */
typedef struct {
  GstBuffer *buffer;
  gsize offset, item_size;
  GstCaps *caps; /* NULL for raw bytes */
  gint64 first, count;
  gint64 origin; /* the running time of the input's sample 0 */
} Run;

static void
free_run (gpointer data)
{
  Run *run = data;

  gst_buffer_unref (run->buffer);
  gst_clear_caps (&run->caps);
  g_free (run);
}

static void
forget_stream (MsdagFurtherSamples *self)
{
  g_queue_clear_full (&self->runs, free_run);
  msdag_timing_init (
      &self->timing, msdag_device_get_info (self->running->backend->device)->first_item);
  self->silent_until = 0;
  self->segments = G_MAXUINT;
}

void
msdag_further_samples_init (MsdagFurtherSamples *self, MsdagRunning *running)
{
  *self = (MsdagFurtherSamples){ running, .partial = g_byte_array_new () };
  forget_stream (self);
}

void
msdag_further_samples_clear (MsdagFurtherSamples *self)
{
  g_queue_clear_full (&self->runs, free_run);
  g_byte_array_unref (self->partial);
  msdag_packet_input_clear (&self->packets);
  gst_clear_caps (&self->format.caps);
}

static const MsdagFormat *
get_format (const MsdagFurtherSamples *self)
{
  return self->format.spec.item_size > 0 ? &self->format : NULL;
}

/* Raw bytes mean what the running graph says, and audio what its own caps do. */
static gboolean
use_format (MsdagFurtherSamples *self, const MsdagFormat *compiled, GstCaps *caps, GError **error)
{
  MsdagFormat format;

  if (compiled->spec.media == MSDAG_MEDIA_BYTES) {
    format = (MsdagFormat){ .spec = compiled->spec };
  } else if (caps && caps == self->format.caps) {
    return TRUE;
  } else if (!msdag_format_read (&format, caps, MSDAG_MEDIA_AUDIO, error)) {
    gst_clear_caps (&format.caps);
    return FALSE;
  }
  format.period = compiled->period;
  if (!msdag_ratio_equal (format.period, self->format.period))
    msdag_timing_restart (&self->timing, get_format (self));
  gst_clear_caps (&self->format.caps);
  self->format = format;
  return TRUE;
}

/* Takes `buffer`. */
static void
add_run (MsdagFurtherSamples *self, GstBuffer *buffer, gsize offset, gint64 count)
{
  Run *run = g_new (Run, 1);

  *run = (Run){ buffer, offset, self->format.spec.item_size,
    self->format.caps ? gst_caps_ref (self->format.caps) : NULL, self->timing.next_item, count,
    msdag_span_to_running_time (&self->timing.segment, self->timing.origin) };
  self->timing.next_item += count;
  g_queue_push_tail (&self->runs, run);
}

static void
keep_bytes (MsdagFurtherSamples *self, GstBuffer *buffer, gsize offset, gsize size)
{
  const guint kept = self->partial->len;

  if (size == 0)
    return;
  g_byte_array_set_size (self->partial, kept + size);
  gst_buffer_extract (buffer, offset, self->partial->data + kept, size);
}

/* A buffer may begin and end inside a sample. One whose start is not known is left out. */
static void
add_bytes (MsdagFurtherSamples *self, GstBuffer *buffer)
{
  const gsize item_size = self->format.spec.item_size, size = gst_buffer_get_size (buffer);
  const gsize begun = self->position % item_size;
  const gsize head = begun > 0 ? MIN (item_size - begun, size) : 0;
  const gsize count = (size - head) / item_size;

  if (self->partial->len == begun)
    keep_bytes (self, buffer, 0, head);
  else
    g_byte_array_set_size (self->partial, 0);
  if (self->partial->len == item_size) {
    add_run (self, gst_buffer_new_memdup (self->partial->data, item_size), 0, 1);
    g_byte_array_set_size (self->partial, 0);
  }
  if (count > 0)
    add_run (self, gst_buffer_ref (buffer), head, (gint64) count);
  keep_bytes (self, buffer, head + count * item_size, (size - head) % item_size);
  self->position += size;
}

static void
add_packet_items (MsdagFurtherSamples *self, GstElement *element)
{
  const gsize item_size = self->format.spec.item_size;
  MsdagInput items;

  while (msdag_packet_reader_has_items (&self->packets.reader)) {
    msdag_packet_input_read (
        &self->packets, &self->format, msdag_round_up (RUN_BYTES, item_size), &items);
    if (items.size > 0)
      add_run (self, gst_buffer_new_memdup (items.planes[0].data, items.size), 0,
          (gint64) (items.size / item_size));
  }
  self->packets.reader.restarted = FALSE;
  msdag_packet_input_report (&self->packets, self->running, element);
}

static gboolean
refuse_buffer (const MsdagFurtherQueue *queue, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "A buffer on the pad %s%s cannot be read: it has no caps, does not fit them, or cannot be "
      "mapped.",
      MSDAG_SINK_PAD_PREFIX, queue->name);
  return FALSE;
}

static gboolean
take_packets (
    MsdagFurtherSamples *self, MsdagFurtherQueue *queue, GstBuffer *buffer, MsdagStamp *stamp)
{
  GstElement *element = queue->all->element;
  GstMapInfo map;

  if (!msdag_packet_input_screen (&self->packets, buffer, self->running, element))
    return TRUE;
  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;
  msdag_packet_input_give (&self->packets, &map, &self->format, stamp);
  msdag_timing_stamp (&self->timing, &self->format, stamp, TRUE);
  add_packet_items (self, element);
  gst_buffer_unmap (buffer, &map);
  return TRUE;
}

static void
follow_events (MsdagFurtherSamples *self, const MsdagArrival *arrival)
{
  MsdagPacketReader *reader = &self->packets.reader;

  if (arrival->segments != self->segments) {
    self->segments = arrival->segments;
    self->position = 0;
    msdag_timing_set_segment (&self->timing, &arrival->segment, get_format (self));
    msdag_packet_reader_start (
        reader, arrival->segment.format == GST_FORMAT_BYTES ? arrival->segment.start : 0);
  }
  self->packets.are_datagrams = arrival->is_datagram;
  self->position += arrival->lost;
  if (arrival->lost > 0 || !arrival->buffer) {
    self->timing.jumped = TRUE;
    reader->sequence.has_begun = FALSE;
  }
  if (!arrival->buffer && GST_CLOCK_TIME_IS_VALID (arrival->end))
    self->silent_until = arrival->end;
}

static gboolean
take (MsdagFurtherSamples *self, MsdagFurtherQueue *queue, const MsdagFormat *compiled,
    MsdagArrival *arrival, GError **error)
{
  MsdagStamp stamp = { 0 };

  follow_events (self, arrival);
  if (!arrival->buffer)
    return TRUE;
  if (compiled->spec.media == MSDAG_MEDIA_AUDIO &&
      msdag_caps_get_media (arrival->format.caps) != MSDAG_MEDIA_AUDIO)
    return refuse_buffer (queue, error);
  if (!use_format (self, compiled, arrival->format.caps, error))
    return FALSE;

  msdag_stamp_read (&stamp, arrival->buffer);
  msdag_packet_reader_use (&self->packets.reader, &self->format.spec.packets);
  if (self->format.spec.packets.size > 0)
    return take_packets (self, queue, arrival->buffer, &stamp) || refuse_buffer (queue, error);
  if (self->format.planar && gst_buffer_n_memory (arrival->buffer) > 0 &&
      !(arrival->buffer = msdag_audio_interleave (arrival->buffer, &self->format.audio)))
    return refuse_buffer (queue, error);
  msdag_timing_stamp (&self->timing, &self->format, &stamp, TRUE);
  add_bytes (self, arrival->buffer);
  return TRUE;
}

/* The sample of `in` that is nearest in time to the run's first. */
static gint64
place_run (const Run *run, const MsdagFormat *format, const MsdagSpan *span)
{
  const gint64 later = run->origin - span->origin;
  const gint64 twice = span->rate == 1 ? 2 * later : (gint64) (2 * (double) later * span->rate);

  return run->first + ((msdag_scale_floor (twice, format->period.d, format->period.n) + 1) >> 1);
}

static gint64
find_end (const Run *run, const MsdagFormat *format, const MsdagSpan *span)
{
  return place_run (run, format, span) + run->count;
}

/* Drops the runs that are past, and returns whether the rest reach the end of `span`. */
static gboolean
reaches_end (MsdagFurtherSamples *self, const MsdagFormat *format, const MsdagSpan *span)
{
  while (self->runs.head && find_end (self->runs.head->data, format, span) <= span->first)
    free_run (g_queue_pop_head (&self->runs));
  return (self->runs.tail &&
             find_end (self->runs.tail->data, format, span) >= span->first + span->count) ||
      (self->silent_until > 0 && span->end <= self->silent_until);
}

/* Returns the next arrival, unless the runs are enough or there is none. */
static MsdagArrival *
pop (MsdagFurtherSamples *self, MsdagFurtherQueue *queue, const MsdagFormat *format,
    const MsdagSpan *span, gboolean *is_settled, gboolean *has_ended)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  if (self->flushes != queue->flushes)
    forget_stream (self);
  self->flushes = queue->flushes;
  *is_settled = reaches_end (self, format, span);
  *has_ended = queue->has_ended;

  const Run *first = g_queue_peek_head (&self->runs);
  if (first && first->caps)
    msdag_further_queue_set_due (queue, &(MsdagInputCaps){ first->caps });
  return *is_settled ? NULL : msdag_further_queue_pop (queue);
}

gboolean
msdag_further_samples_advance (MsdagFurtherSamples *self, MsdagFurtherQueue *queue,
    const MsdagFormat *format, const MsdagSpan *span, gboolean *is_settled, GError **error)
{
  MsdagPacketReader *reader = &self->packets.reader;
  gboolean has_ended;

  for (;;) {
    g_autoptr (MsdagArrival) arrival = pop (self, queue, format, span, is_settled, &has_ended);
    if (!arrival)
      break;
    if (!take (self, queue, format, arrival, error))
      return FALSE;
  }
  /* The last packet may be short. */
  if (!*is_settled && has_ended && reader->held > 0) {
    msdag_packet_reader_end (reader);
    add_packet_items (self, queue->all->element);
    msdag_packet_reader_start (reader, 0);
  }
  return TRUE;
}

/* Until the graph has been compiled for new caps, their samples are converted to those that it has.
 * Without a way to do that, they are left missing. */
static void
convert (MsdagInput *part, const Run *run, const MsdagFormat *format, gsize count)
{
  GstAudioConverter *converter = NULL;
  GstAudioInfo to = format->audio;
  MsdagFormat from;
  guint8 *data = NULL;

  if (msdag_format_read (&from, run->caps, MSDAG_MEDIA_AUDIO, NULL) && from.audio.rate == to.rate) {
    from.audio.layout = to.layout = GST_AUDIO_LAYOUT_INTERLEAVED;
    converter = gst_audio_converter_new (0, &from.audio, &to, NULL);
  }
  if (converter) {
    data = g_malloc (count * to.bpf);
    gst_audio_converter_samples (
        converter, 0, (gpointer[]){ part->planes[0].data }, count, (gpointer[]){ data }, count);
    gst_audio_converter_free (converter);
  }
  gst_clear_caps (&from.caps);
  part->release (part->owner);
  *part = (MsdagInput){ { { data } }, .release = g_free, .owner = data };
}

/* `count` samples of the run, after its first `skipped`. */
static gboolean
map_run (MsdagFurtherSamples *self, const Run *run, const MsdagFormat *format, gint64 skipped,
    gint64 count, MsdagInput *part, GError **error)
{
  static const MsdagFormat bytes = { .spec.media = MSDAG_MEDIA_BYTES };
  const gboolean is_audio = format->spec.media == MSDAG_MEDIA_AUDIO;

  /* The graph before this one may have read the bytes in another way. */
  if (is_audio ? run->caps != NULL : run->item_size == format->spec.item_size) {
    if (!msdag_input_map (
            part, gst_buffer_ref (run->buffer), &bytes, self->running->backend, error))
      return FALSE;
    part->planes[0].data += run->offset + skipped * run->item_size;
    if (is_audio && !msdag_caps_equal (run->caps, format->caps))
      convert (part, run, format, count);
  }
  part->size = count * format->spec.item_size;
  return TRUE;
}

static void
add_missing (GArray *parts, const MsdagFormat *format, gint64 count)
{
  const MsdagInput part = { .size = count * format->spec.item_size };

  if (count > 0)
    g_array_append_val (parts, part);
}

gboolean
msdag_further_samples_map (MsdagFurtherSamples *self, const MsdagFormat *format,
    const MsdagSpan *span, GArray *parts, GError **error)
{
  const gint64 end = span->first + span->count;
  gint64 next = span->first;

  for (const GList *at = self->runs.head; at && next < end; at = at->next) {
    const Run *run = at->data;
    const gint64 place = place_run (run, format, span);
    const gint64 from = MAX (place, next), to = MIN (place + run->count, end);
    MsdagInput part = { 0 };

    if (from >= to)
      continue;
    add_missing (parts, format, from - next);
    if (!map_run (self, run, format, from - place, to - from, &part, error))
      return FALSE;
    g_array_append_val (parts, part);
    next = to;
  }
  add_missing (parts, format, end - next);
  return TRUE;
}
