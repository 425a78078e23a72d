/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Input that comes in packets: its reader, the memory that its samples are gathered in, and its
 * counts. For the streaming thread. */
#pragma once

#include "formats/samples/packets.h"
#include "media/stamp.h"
#include "program/running.h"

typedef struct {
  MsdagPacketReader reader;
  guint8 *items;
  gsize size;
  gboolean are_datagrams; /* all buffers of this segment, whether or not they have an address */
  gboolean has_warned, has_warned_of_size;
} MsdagPacketInput;

void msdag_packet_input_clear (MsdagPacketInput *self);
/* Returns FALSE for a datagram that is no whole number of packets, which would put all that follows
 * out of step. It is counted as dropped. Other buffers may cut packets anywhere. */
gboolean msdag_packet_input_screen (
    MsdagPacketInput *self, GstBuffer *buffer, MsdagRunning *running, GstElement *element);
/* Gives the reader a buffer's bytes, and makes `stamp`, which is that buffer's, the stamp of the
 * items that come next. */
void msdag_packet_input_give (
    MsdagPacketInput *self, const GstMapInfo *map, const MsdagFormat *format, MsdagStamp *stamp);
/* Makes the next items, in at most `size` bytes, the data of `input`. They last until the next
 * call. Returns whether the count of packets started afresh with them. */
gboolean msdag_packet_input_read (
    MsdagPacketInput *self, const MsdagFormat *format, gsize size, MsdagInput *input);
/* Moves the reader's counts to `running`, and posts its warnings. */
void msdag_packet_input_report (MsdagPacketInput *self, MsdagRunning *running, GstElement *element);
