/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task's end of its queue: waiting for each entry, and noting what became of it. */
#pragma once

#include "output/queues.h"

typedef struct {
  gboolean pushed;    /* a buffer was pushed, or its job failed */
  GstFlowReturn flow; /* the result of that */
  gboolean again;     /* a flush kept a sticky event from being stored, so it stays queued */
  GstClockTime ready; /* when the job's result was there */
} MsdagOutcome;

/* If there is an `outcome`, removes the entry that the last call gave. Then waits for the next one.
 * Returns FALSE when the queue has stopped. */
gboolean msdag_queues_next (
    MsdagQueues *queues, MsdagQueue *queue, const MsdagOutcome *outcome, MsdagEntry *entry);
/* A failure that upstream has not been told of, or GST_FLOW_OK. It is returned only once. */
GstFlowReturn msdag_queues_take_failure (MsdagQueues *queues);
