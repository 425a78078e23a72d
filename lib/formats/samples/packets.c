/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns packets into items: drops their headers, and fills in those that are lost. */
#include "formats/samples/packets.h"

#include <string.h>

/* A sample that `offset` cuts counts as before it. */
static guint64
count_samples_before (const MsdagPackets *layout, guint64 offset)
{
  const gint64 within = MAX ((gint64) (offset % layout->size) - layout->header, 0);

  return offset / layout->size * msdag_packets_count_samples (layout) +
      (within + layout->sample_size - 1) / layout->sample_size;
}

gint64
msdag_bytes_count_items (const MsdagSpec *spec, guint64 offset)
{
  return (gint64) (spec->packets.size > 0 ? count_samples_before (&spec->packets, offset)
                                          : offset / spec->item_size);
}

gint64
msdag_bytes_find_item (const MsdagSpec *spec, gint64 item)
{
  const MsdagPackets *layout = &spec->packets;
  if (layout->size == 0)
    return item * (gint64) spec->item_size;

  const gint64 each = msdag_packets_count_samples (layout), within = item % each;
  return item / each * layout->size +
      (within > 0 ? layout->header + within * layout->sample_size : 0);
}

void
msdag_packet_reader_clear (MsdagPacketReader *reader)
{
  g_free (reader->packet);
  *reader = (MsdagPacketReader){ 0 };
}

void
msdag_packet_reader_start (MsdagPacketReader *reader, guint64 offset)
{
  *reader =
      (MsdagPacketReader){ .layout = reader->layout, .offset = offset, .packet = reader->packet };
}

void
msdag_packet_reader_use (MsdagPacketReader *reader, const MsdagPackets *layout)
{
  if (memcmp (layout, &reader->layout, sizeof *layout) != 0) {
    msdag_packet_reader_start (reader, reader->is_placed ? 0 : reader->offset);
    reader->layout = *layout;
    reader->packet = g_realloc (reader->packet, layout->size);
  }
  if (!reader->is_placed && layout->size > 0)
    reader->held = reader->missed = reader->offset % layout->size;
  reader->is_placed = TRUE;
}

static guint64
read_counter (const MsdagPackets *layout, const guint8 *packet)
{
  guint64 count = 0;

  for (int i = 0; i < layout->counter_size; i++)
    count = count << 8 | packet[layout->counter_offset + i];
  return count;
}

/* Returns whether to keep a packet that has a whole header. If so, this sets the zeros before it.
 */
static gboolean
follow_counter (MsdagPacketReader *reader, const guint8 *packet, gsize size)
{
  const MsdagPackets *layout = &reader->layout;
  MsdagPacketSequence *sequence = &reader->sequence;
  const guint64 mask = G_MAXUINT64 >> (64 - 8 * layout->counter_size);
  const guint64 count = read_counter (layout, packet), expected = sequence->expected;
  const guint64 ahead = (count - expected) & mask, behind = (expected - count) & mask;
  guint8 *likeness = sequence->likenesses[count % MSDAG_RECENT_PACKETS];
  const gsize compared = MIN (size - layout->header, MSDAG_PACKET_LIKENESS);
  gboolean restarts = FALSE;

  /* If the old count carries on after a restart, that packet was only a stray. */
  if (!sequence->has_begun || (sequence->has_restarted && count == sequence->former)) {
    sequence->seen = 0;
  } else if (ahead <= (guint64) layout->most_lost) {
    sequence->seen = ahead + 1 < MSDAG_RECENT_PACKETS ? sequence->seen << (ahead + 1) : 0;
    reader->zeros = ahead * msdag_packets_count_samples (layout);
    reader->counts.lost += ahead;
  } else if (behind <= MSDAG_RECENT_PACKETS &&
      (!(sequence->seen >> (behind - 1) & 1) ||
          memcmp (likeness, packet + layout->header, compared) == 0)) {
    reader->counts.dropped++;
    return FALSE;
  } else {
    sequence->seen = 0;
    reader->counts.restarts++;
    reader->restarted = restarts = TRUE;
  }
  memcpy (likeness, packet + layout->header, compared);
  sequence->seen |= 1;
  sequence->has_begun = TRUE;
  sequence->has_restarted = restarts;
  sequence->former = expected;
  sequence->expected = (count + 1) & mask;
  return TRUE;
}

/* The next packet, or NULL. Only the stream's last can be short. */
static const guint8 *
cut_packet (MsdagPacketReader *reader, gsize *size)
{
  const gsize whole = reader->layout.size, taken = MIN (whole - reader->held, reader->size);
  const guint8 *packet = reader->bytes;

  if (taken > 0) {
    if (taken < whole)
      memcpy (reader->packet + reader->held, reader->bytes, taken);
    reader->bytes += taken;
    reader->size -= taken;
    reader->held += taken;
  }
  if (reader->held < whole && !(reader->ends && reader->held > reader->missed))
    return NULL;
  *size = reader->held;
  reader->held = 0;
  return taken < whole ? reader->packet : packet;
}

typedef enum {
  NO_PACKET,
  DROPPED,
  KEPT,
} Outcome;

static Outcome
take_packet (MsdagPacketReader *reader)
{
  const MsdagPackets *layout = &reader->layout;
  const gsize header = layout->header, missed = reader->missed;
  gsize size;
  const guint8 *packet = cut_packet (reader, &size);

  if (packet == NULL)
    return NO_PACKET;
  reader->missed = 0;
  if (size < header) {
    reader->leftover = size;
    return DROPPED;
  }
  if (layout->counter_size > 0 && missed == 0 && !follow_counter (reader, packet, size))
    return DROPPED;

  const gsize first = count_samples_before (layout, missed);
  const gsize end = (size - header) / layout->sample_size;
  reader->leftover = (size - header) % layout->sample_size;
  reader->samples = packet + header + first * layout->sample_size;
  reader->n_samples = end > first ? end - first : 0;
  return KEPT;
}

static void
find_items (MsdagPacketReader *reader)
{
  while (!msdag_packet_reader_has_items (reader) && take_packet (reader) != NO_PACKET)
    continue;
}

gint64
msdag_packet_reader_give (MsdagPacketReader *reader, const guint8 *bytes, gsize size)
{
  const guint64 held = count_samples_before (&reader->layout, reader->held) -
      count_samples_before (&reader->layout, reader->missed);

  reader->bytes = bytes;
  reader->size = size;

  const Outcome outcome = take_packet (reader);
  const gboolean known = outcome == KEPT || (outcome == NO_PACKET && !reader->sequence.has_begun);
  const gint64 before = known ? (gint64) (held + reader->zeros) : -1;
  find_items (reader);
  return before;
}

void
msdag_packet_reader_end (MsdagPacketReader *reader)
{
  reader->size = 0;
  reader->ends = TRUE;
  find_items (reader);
}

static void
copy_samples (const MsdagPackets *layout, guint8 *items, const guint8 *samples, gsize count)
{
  const gsize size = layout->sample_size, item_size = size + layout->mark_size;

  if (layout->mark_size == 0) {
    memcpy (items, samples, count * size);
    return;
  }
  memset (items, 1, count * item_size);
  for (gsize i = 0; i < count; i++)
    memcpy (items + i * item_size, samples + i * size, size);
}

gsize
msdag_packet_reader_read (MsdagPacketReader *reader, guint8 *items, gsize capacity)
{
  const MsdagPackets *layout = &reader->layout;
  const gsize item_size = (gsize) layout->sample_size + layout->mark_size;
  gsize done = 0;

  reader->restarted = FALSE;
  while (done < capacity && msdag_packet_reader_has_items (reader) && !reader->restarted) {
    const gsize zeros = MIN (reader->zeros, capacity - done);
    const gsize count = MIN (reader->n_samples, capacity - done - zeros);

    memset (items + done * item_size, 0, zeros * item_size);
    copy_samples (layout, items + (done + zeros) * item_size, reader->samples, count);
    reader->zeros -= zeros;
    reader->n_samples -= count;
    reader->samples += count * layout->sample_size;
    done += zeros + count;
    find_items (reader);
  }
  return done;
}
