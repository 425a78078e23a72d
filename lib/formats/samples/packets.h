/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns packets into items: drops their headers, and fills in those that are lost. */
#pragma once

#include "ir/spec.h"

/* A packet may be this far behind the count, and still be late or a duplicate. */
#define MSDAG_RECENT_PACKETS 64
/* A duplicate is known by this many bytes of its samples. */
#define MSDAG_PACKET_LIKENESS 32

typedef struct {
  guint64 lost;     /* packets that became zeros */
  guint64 dropped;  /* late packets and duplicates */
  guint64 restarts; /* jumps that started the count afresh */
} MsdagPacketCounts;

typedef struct {
  gboolean has_begun;
  guint64 expected;
  gboolean has_restarted; /* with the last packet; then `former` is what had been expected */
  guint64 former;
  guint64 seen; /* bit i: the packet that is i + 1 before `expected` has come */
  guint8 likenesses[MSDAG_RECENT_PACKETS][MSDAG_PACKET_LIKENESS];
} MsdagPacketSequence;

/* All zeros at first. It allocates only when the layout changes. */
typedef struct {
  MsdagPackets layout;
  gboolean is_placed; /* `held` and `missed` follow from the stream's offset */
  guint64 offset;

  const guint8 *bytes; /* what is left of those given */
  gsize size;
  gboolean ends;
  guint8 *packet; /* the first `held` bytes of one that buffers have cut */
  gsize held;
  gsize missed; /* of those, the ones from before the stream's start */
  MsdagPacketSequence sequence;

  gsize zeros; /* the items that come next, and then the samples */
  const guint8 *samples;
  gsize n_samples;

  /* For the owner to read, and to reset. */
  gboolean restarted; /* at the next item */
  gsize leftover;     /* bytes at the end that were no whole header or sample */
  MsdagPacketCounts counts;
} MsdagPacketReader;

void msdag_packet_reader_clear (MsdagPacketReader *reader);
/* Forgets all that came before. The next byte lies `offset` bytes after the start of a packet. */
void msdag_packet_reader_start (MsdagPacketReader *reader, guint64 offset);
/* Call this before bytes are given, even with no packets. A new layout starts afresh. */
void msdag_packet_reader_use (MsdagPacketReader *reader, const MsdagPackets *layout);

/* `bytes` are borrowed until there are no more items. Returns how many of the items to come lie
 * before the first of these bytes, or -1 if that is not known or its packet is dropped. */
gint64 msdag_packet_reader_give (MsdagPacketReader *reader, const guint8 *bytes, gsize size);
/* Says that no more bytes follow, so that a short last packet gives its samples too. */
void msdag_packet_reader_end (MsdagPacketReader *reader);
/* Writes up to `capacity` items, and returns their count. It stops before a restart. */
gsize msdag_packet_reader_read (MsdagPacketReader *reader, guint8 *items, gsize capacity);

static inline gboolean
msdag_packet_reader_has_items (const MsdagPacketReader *reader)
{
  return reader->zeros > 0 || reader->n_samples > 0;
}

/* For bytes in packets or not, and as if none were lost: the items before an offset in the stream,
 * and the offset at which to start for an item. */
gint64 msdag_bytes_count_items (const MsdagSpec *spec, guint64 offset);
gint64 msdag_bytes_find_item (const MsdagSpec *spec, gint64 item);
