/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The msdagbin element: its parts, its threads and its locks.
 *
 *   sink.c -> feed.c -> engine -> queues.c -> outlet.c -> deliver.c -> downstream
 *   upstream's thread                         one task for each source pad
 *
 * Upstream's thread submits each buffer to the engine and queues the job for every source pad. The
 * pad's task waits for the job and pushes its result. Serialized events use the same queues. One
 * more thread, in swap.c, compiles a graph that is set while playing.
 *
 * LOCK ORDER: the sink pad's stream lock, recipes.lock, then any one of the object lock,
 * queues.lock and the knobs' lock. Only a stream lock is ever held across a push, a peer query, a
 * message, a signal or a call to the engine. */
#pragma once

#include "feed.h"
#include "latency.h"
#include "messages.h"
#include "qos.h"
#include "queues.h"
#include "recipes.h"
#include "settings.h"
#include "stats.h"
#include "swap.h"

#define MSDAG_TYPE_BIN (msdag_bin_get_type ())
GType msdag_bin_get_type (void);

struct MsdagBin {
  GstElement element;
  GstPad *sink;
  MsdagOutlet *src;

  /* Under the object lock. */
  MsdagSettings settings;
  MsdagProcessor *processor; /* from READY to PAUSED until back in READY */
  MsdagSetup *setup;         /* changed only with the stream lock too, which is enough to read it */
  GstObject *cuda_context;   /* the pipeline's, if one is known */
  MsdagSwap swap;
  MsdagTotals totals;
  guint32 last_seek;    /* the seqnum of the last seek that upstream took, */
  gpointer last_seeker; /* and the pad that it came by */

  MsdagFeed feed; /* under the stream lock */
  MsdagRecipes recipes;
  MsdagQueues queues;
  MsdagQos qos;
  MsdagLatency latency;

  atomic_bool attention; /* a pad, a link or the graph changed: look before the next buffer */
  atomic_bool failed;    /* an error has been posted */
};

/* New references, or NULL. */
MsdagSetup *msdag_bin_get_setup (MsdagBin *self);
MsdagProcessor *msdag_bin_get_processor (MsdagBin *self);

/* Launches what is being gathered, so that no task waits for `batch-timeout`. Any thread. */
void msdag_bin_close_batch (MsdagBin *self);
/* Posts the error, unless one has been already. Returns the flow that it means. */
GstFlowReturn msdag_bin_fail (MsdagBin *self, const GError *error);
