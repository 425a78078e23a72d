/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments of `unpack` that describe packets. */
#include "operators/signal/packets.h"

#include <math.h>

#define MAX_PACKET (1 << 24)
#define MAX_COUNTER 8
/* The longest loss that is filled in lasts a second, within these counts of packets. */
#define LEAST_FILLED 16
#define MOST_FILLED 32767
#define MOST_FILLED_BY_A_BYTE 127

static gboolean
is_whole_within (double number, int lo, int hi)
{
  return number >= lo && number <= hi && number == floor (number);
}

static void
get_counter (MsdagCall *call, MsdagPackets *packets)
{
  const MsdagList *list = msdag_call_list (call, "counter", 1);
  if (call->error)
    return;

  if (list->size[0] != 2 || !is_whole_within (list->numbers[0], 0, MAX_PACKET) ||
      !is_whole_within (list->numbers[1], 1, MAX_COUNTER)) {
    msdag_call_fail (call, "counter",
        "counter is [offset, size] in bytes, with a size from 1 to %d, as in counter=[0, 2]",
        MAX_COUNTER);
    return;
  }
  packets->counter_offset = (int) list->numbers[0];
  packets->counter_size = (int) list->numbers[1];
  if (packets->counter_offset + packets->counter_size > packets->header)
    msdag_call_fail (call, "counter",
        "the counter ends after %d bytes, but the header has %d; it must lie within the header, so "
        "check both",
        packets->counter_offset + packets->counter_size, packets->header);
}

void
msdag_call_get_packets (MsdagCall *call, const MsdagEncoding *encoding, MsdagSpec *spec)
{
  MsdagPackets *packets = &spec->packets;
  const gboolean has_header = msdag_call_value (call, "header") != NULL;
  const gboolean has_counter = msdag_call_value (call, "counter") != NULL;

  if (msdag_call_value (call, "packet") == NULL) {
    if (has_header || has_counter)
      msdag_call_fail (call, has_header ? "header" : "counter",
          "this describes a packet, so unpack also needs the bytes in a whole one, as in "
          "packet=44");
    return;
  }
  packets->size = msdag_call_int (call, "packet", 1, MAX_PACKET);
  packets->header = has_header ? msdag_call_int (call, "header", 0, packets->size - 1) : 0;
  packets->sample_size = (int) spec->item_size;
  if (!call->error && (packets->size - packets->header) % packets->sample_size != 0)
    msdag_call_fail (call, "packet",
        "after its header a packet has %d bytes, which is no whole number of samples of %d bytes; "
        "packet counts the header too, so check both, and the type and the channels",
        packets->size - packets->header, packets->sample_size);
  if (has_counter)
    get_counter (call, packets);
  if (call->error || !has_counter)
    return;

  const double in_a_second = msdag_ratio_value (spec->rate) / msdag_packets_count_samples (packets);
  packets->most_lost = (int) fmin (fmax (in_a_second, LEAST_FILLED),
      packets->counter_size > 1 ? MOST_FILLED : MOST_FILLED_BY_A_BYTE);
  packets->mark_size = encoding->zero != 0 ? msdag_encoding_size (encoding) : 0;
  msdag_spec_lay_out (spec, NULL);
}
