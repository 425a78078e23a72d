/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the reader of packets, whose items and counts must not depend on how the bytes are cut.
 * The first bytes of an input choose the layout, the start and the cut. */
#include "formats/samples/packets.h"
#include "target.h"

#define CHOICES 8

static void
collect (MsdagPacketReader *reader, GByteArray *items, gsize capacity)
{
  const gsize item_size = reader->layout.sample_size + reader->layout.mark_size;
  g_autofree guint8 *memory = g_malloc (capacity * item_size);

  while (msdag_packet_reader_has_items (reader))
    g_byte_array_append (
        items, memory, msdag_packet_reader_read (reader, memory, capacity) * item_size);
}

/* The items, and after them the counts. */
static GByteArray *
read_all (const MsdagPackets *layout, guint start, const guint8 *bytes, gsize size, gsize cut)
{
  MsdagPacketReader reader = { 0 };
  GByteArray *items = g_byte_array_new ();

  msdag_packet_reader_start (&reader, start);
  msdag_packet_reader_use (&reader, layout);
  for (gsize at = 0; at < size; at += cut) {
    /* The sanitizer sees whether a buffer is read past its end, or after its time. */
    g_autofree guint8 *buffer = g_memdup2 (bytes + at, MIN (cut, size - at));
    msdag_packet_reader_give (&reader, buffer, MIN (cut, size - at));
    collect (&reader, items, cut);
  }
  msdag_packet_reader_end (&reader);
  collect (&reader, items, cut);
  g_byte_array_append (items, (const guint8 *) &reader.counts, sizeof reader.counts);
  msdag_packet_reader_clear (&reader);
  return items;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  if (size < CHOICES)
    return 0;

  MsdagPackets layout = { .counter_offset = data[0] % 3,
    .counter_size = data[1] % 9,
    .most_lost = 127,
    .sample_size = data[2] % 4 + 1,
    .mark_size = data[3] % 2 };
  layout.header = layout.counter_offset + layout.counter_size + data[4] % 3;
  layout.size = layout.header + (data[5] % 12 + 1) * layout.sample_size;

  g_autoptr (GByteArray) whole = read_all (&layout, data[6], data + CHOICES, size - CHOICES, size);
  g_autoptr (GByteArray) cut =
      read_all (&layout, data[6], data + CHOICES, size - CHOICES, data[7] + 1);
  g_assert_cmpmem (cut->data, cut->len, whole->data, whole->len);
  return 0;
}
