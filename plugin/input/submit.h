/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stamps and maps each buffer of `in` and submits it, and ends the stream. */
#pragma once

#include "input/feed.h"

/* What `buffer` would cover if it came next. A graph must be running. */
MsdagSpan msdag_feed_measure (const MsdagFeed *self, GstBuffer *buffer);
/* The same for the start of a gap. */
MsdagSpan msdag_feed_measure_gap (const MsdagFeed *self, GstEvent *gap);
/* Takes `buffer`. A graph must be running, its engine must have been reset, and the further inputs
 * must have been waited for. */
GstFlowReturn msdag_feed_buffer (MsdagFeed *self, GstBuffer *buffer);
/* The bytes that an unfinished sample or packet lacks, or 0. */
gsize msdag_feed_count_missing (const MsdagFeed *self);
/* If `*buffer` has more than those, this submits them and replaces `*buffer` with the rest. */
void msdag_feed_complete_sample (MsdagFeed *self, GstBuffer **buffer);
/* Submits the samples of a short last packet, and forgets the count of packets. The next byte lies
 * `offset` bytes after the start of a packet. */
void msdag_feed_end_packets (MsdagFeed *self, guint64 offset);
/* Ends the stream, and queues its last results. The next buffer starts from fresh state. */
GstFlowReturn msdag_feed_finish (MsdagFeed *self);
/* The same within a stream, before items that must not be mixed with those so far. */
void msdag_feed_break (MsdagFeed *self);
