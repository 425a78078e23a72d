/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Feeds the engine, and changes setups between buffers. All under the sink pad's stream lock. */
#pragma once

#include "knobs.h"
#include "stamps.h"

typedef struct {
  MsdagTimeline timeline;
  MsdagReading reading;
  gboolean fed;       /* the engine has had input since it was last reset */
  gboolean clean;     /* it is ready for a stream's first item */
  gboolean refused;   /* the last caps could not be used */
  gsize partial;      /* bytes that it has of an unfinished sample */
  const char *reason; /* the last that was logged for staging or not */
  gconstpointer pool; /* the last input's, only to compare with */
  guint pool_limit;
} MsdagFeed;

void msdag_feed_start (MsdagBin *self);
void msdag_feed_stop (MsdagBin *self);

/* Takes `buffer`. */
GstFlowReturn msdag_feed_buffer (MsdagBin *self, GstBuffer *buffer);
GstFlowReturn msdag_feed_set_caps (MsdagBin *self, GstCaps *caps);
/* Queues what the stream still owes. The next buffer starts from fresh state. */
GstFlowReturn msdag_feed_finish (MsdagBin *self);
/* Waits for the device, and forgets the stream. */
void msdag_feed_flush (MsdagBin *self);
/* Waits until all that came before has been pushed. */
GstFlowReturn msdag_feed_drain (MsdagBin *self);
