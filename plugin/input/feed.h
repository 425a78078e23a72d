/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stream of `in`: its state, and the way of its events to the source pads. submit.h has the
 * calls for its buffers.
 *
 * All calls on a feed are under its pad's stream lock, or while that pad is inactive. */
#pragma once

#include "common/messages.h"
#include "input/further/aligner.h"
#include "input/packets.h"
#include "input/qos.h"
#include "input/timing.h"
#include "media/orientation.h"
#include "output/side.h"

typedef struct {
  /* Borrowed, and set by whoever creates the feed. */
  GstElement *element;
  GstPad *pad;
  MsdagRunning *running;
  MsdagOutputSide *output_side;
  MsdagStreamError *error;
  MsdagQos *qos;
  MsdagAligner *aligner;

  MsdagTiming timing;
  MsdagParamValues params;
  MsdagOrientationTags tags;
  MsdagPacketInput packets;
  /* Video caps or a tag have come, but no frame since. So the orientation may still change, and the
   * running graph may be for another. A graph with further inputs waits likewise after any caps. */
  gboolean awaits_tag;
  gboolean has_input; /* the engine has had input since it was last reset */
  gboolean is_reset;  /* it has been reset since the last stream or graph, so it can take input */
  gsize partial;      /* the bytes that it has of an unfinished sample */
  gsize piece_size;   /* the most bytes of samples in one job */
  gint64 lookahead;   /* the most input items that an item of any output waits for */
  const char *reason; /* why input is staged or not, as last logged */
  gconstpointer pool; /* the last input's buffer pool; only compared, never used */
  gboolean is_pool_limited;
} MsdagFeed;

/* Call this once the back end is open. */
void msdag_feed_start (MsdagFeed *self);
void msdag_feed_stop (MsdagFeed *self);

/* Takes a serialized event, and queues it for the source pads. */
void msdag_feed_queue_event (MsdagFeed *self, GstEvent *event);
/* The same for a gap. `buffer`, which is taken too, is NULL or the empty buffer that it stands
 * for. This waits for space, as a buffer does. */
GstFlowReturn msdag_feed_queue_gap (MsdagFeed *self, GstEvent *gap, GstBuffer *buffer);
/* Ties each source pad to its output of the running graph, as msdag_route_bind() does. */
void msdag_feed_bind_outputs (MsdagFeed *self);

/* Makes the engine ready for a stream's first item. */
GstFlowReturn msdag_feed_reset_engine (MsdagFeed *self);
/* Counts items from the start again. The engine must be reset before it takes more. */
void msdag_feed_forget_stream (MsdagFeed *self);
/* Call this when the running graph has been replaced. */
void msdag_feed_forget_graph (MsdagFeed *self);
/* Waits for the device, and forgets the stream. */
void msdag_feed_flush (MsdagFeed *self);
/* Waits until all that came before has been pushed, as msdag_queues_drain() does. */
GstFlowReturn msdag_feed_drain (MsdagFeed *self);
