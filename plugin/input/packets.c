/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Input that comes in packets. */
#include "input/packets.h"

#include "common/messages.h"

void
msdag_packet_input_clear (MsdagPacketInput *self)
{
  msdag_packet_reader_clear (&self->reader);
  g_free (self->items);
  *self = (MsdagPacketInput){ 0 };
}

/* A source such as udpsrc may put the sender's address on each datagram. The type is looked up by
 * its name, so that the plugin need not load the network library. */
static gboolean
has_sender (GstBuffer *buffer)
{
  const GType address = g_type_from_name ("GstNetAddressMetaAPI");

  return address != 0 && gst_buffer_get_meta (buffer, address) != NULL;
}

gboolean
msdag_packet_input_screen (
    MsdagPacketInput *self, GstBuffer *buffer, MsdagRunning *running, GstElement *element)
{
  const gsize size = gst_buffer_get_size (buffer), packet = self->reader.layout.size;

  if ((size > 0 && size % packet == 0) || !(self->are_datagrams || has_sender (buffer)))
    return TRUE;
  running->packets_dropped++;
  if (!self->has_warned_of_size)
    msdag_post_warning (element,
        "A datagram of %zu bytes was dropped, since a packet has %zu; stats counts such "
        "datagrams. If all have that size, correct packet in unpack: it counts the header too.",
        size, packet);
  self->has_warned_of_size = TRUE;
  return FALSE;
}

void
msdag_packet_input_give (
    MsdagPacketInput *self, const GstMapInfo *map, const MsdagFormat *format, MsdagStamp *stamp)
{
  const gint64 before = msdag_packet_reader_give (&self->reader, map->data, map->size);

  /* Otherwise the zeros would count twice: as items, and as the lateness of the packet after. */
  if (before >= 0 && GST_CLOCK_TIME_IS_VALID (stamp->pts))
    stamp->pts -= MIN (stamp->pts, (GstClockTime) msdag_period_times (format->period, before));
  else
    stamp->pts = GST_CLOCK_TIME_NONE;
  if (self->reader.restarted)
    stamp->flags |= GST_BUFFER_FLAG_DISCONT;
}

/* The engine copies input that is in no block before it returns. */
static void
keep_items (gpointer unused)
{
}

gboolean
msdag_packet_input_read (
    MsdagPacketInput *self, const MsdagFormat *format, gsize size, MsdagInput *input)
{
  const gsize item_size = format->spec.item_size;
  const gboolean restarted = self->reader.restarted;

  if (self->size != size) {
    g_free (self->items);
    self->items = g_malloc (self->size = size);
  }
  input->size = item_size * msdag_packet_reader_read (&self->reader, self->items, size / item_size);
  input->planes[0] = (MsdagPlane){ self->items };
  input->release = keep_items;
  return restarted;
}

void
msdag_packet_input_report (MsdagPacketInput *self, MsdagRunning *running, GstElement *element)
{
  MsdagPacketReader *reader = &self->reader;
  const MsdagPacketCounts counts = reader->counts;

  if (reader->leftover > 0)
    msdag_post_warning (element,
        "The stream ended inside a packet's header or inside a sample: its last %zu byte%s left "
        "over.",
        reader->leftover, reader->leftover == 1 ? " is" : "s are");
  reader->leftover = 0;
  if (counts.lost == 0 && counts.dropped == 0 && counts.restarts == 0)
    return;

  running->packets_lost += counts.lost;
  running->packets_dropped += counts.dropped;
  running->packet_restarts += counts.restarts;
  reader->counts = (MsdagPacketCounts){ 0 };
  if (!self->has_warned)
    msdag_post_warning (element,
        "A packet is out of sequence. Lost packets become zeros, and late ones are dropped; stats "
        "counts them. If that is so for most packets, check packet, header and counter in unpack.");
  self->has_warned = TRUE;
}
