/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives mapped input to the engine, and queues its jobs for the source pads. */
#pragma once

#include "input/feed.h"

/* Submits `input`, or ends the stream for one without data, and queues the job. Takes what `entry`
 * holds. */
GstFlowReturn msdag_feed_run_job (MsdagFeed *self, MsdagInput *input, MsdagEntry *entry);
/* The same, with a job for each piece of `input`. */
GstFlowReturn msdag_feed_run_pieces (MsdagFeed *self, const MsdagInput *input, MsdagEntry *whole);
/* The same for the items that the packets have ready. */
GstFlowReturn msdag_feed_run_packets (MsdagFeed *self, MsdagEntry *whole);

/* How many samples `size` more bytes complete; 0 for video. */
gint64 msdag_feed_count_samples (const MsdagFeed *self, gsize size);
