/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queues of all source pads: their lock, their combined flow, and flushing.
 *
 * enqueue.h has the calls for the streaming thread, and dequeue.h those for a pad's task. Any
 * thread may make the calls here. */
#pragma once

#include "output/histogram.h"
#include "output/queue.h"

typedef struct {
  GMutex lock;
  GCond changed;
  GPtrArray *all; /* of MsdagQueue; that of `src` is first */
  gboolean flushing, playing;
  gboolean draining, blocked; /* the streaming thread waits for empty queues, or for space */
  gboolean told_upstream;     /* the last flow that upstream got was a failure */
  _Atomic guint64 wanted;     /* a bit for each output that some pad takes */
  guint retired;              /* counts the entries that tasks have been done with */
  MsdagHistogram latencies;
} MsdagQueues;

void msdag_queues_init (MsdagQueues *queues);
void msdag_queues_clear (MsdagQueues *queues);
void msdag_queues_add (MsdagQueues *queues, MsdagQueue *queue);
/* Returns whether its task is still busy with an entry. */
gboolean msdag_queues_remove (MsdagQueues *queues, MsdagQueue *queue);
/* A new reference to each queue's pad, `src` first. */
GPtrArray *msdag_queues_list_pads (MsdagQueues *queues);

/* FALSE if the queue has been removed. */
gboolean msdag_queues_start (MsdagQueues *queues, MsdagQueue *queue);
void msdag_queues_stop (MsdagQueues *queues, MsdagQueue *queue);
/* Drops all its entries, once its task has ended. */
void msdag_queues_empty (MsdagQueues *queues, MsdagQueue *queue);

void msdag_queues_set_playing (MsdagQueues *queues, gboolean playing);
/* Returns whether it was flushing. */
gboolean msdag_queues_set_flushing (MsdagQueues *queues, gboolean flushing);
/* Forgets that downstream returned GST_FLOW_EOS. */
void msdag_queues_forget_eos (MsdagQueues *queues);

/* Notes a RECONFIGURE event. Returns whether upstream may have stopped because no pad took data. */
gboolean msdag_queues_note_reconfigure (MsdagQueues *queues, MsdagQueue *queue);
/* The RECONFIGURE events that all the pads have had. */
guint msdag_queues_count_reconfigures (MsdagQueues *queues);
/* Call these before and after checking that downstream still takes the current caps. The first
 * returns whether a RECONFIGURE event has come that no finished check has covered. */
gboolean msdag_queues_begin_caps_check (MsdagQueues *queues);
void msdag_queues_end_caps_check (MsdagQueues *queues);

/* Holds the lock until the end of the block. All that follows needs it. */
#define MSDAG_QUEUES_LOCKED(queues)                                                                \
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(queues)->lock)

/* The flow for upstream. This is like GstFlowCombiner, except that a branch that is being shut down
 * does not stop the others. */
GstFlowReturn msdag_queues_combine_flows (const MsdagQueues *queues);
/* Recomputes `wanted` and wakes the streaming thread. Call it after a change to the list of queues,
 * or to the output or flow of one. */
void msdag_queues_update (MsdagQueues *queues);

static inline MsdagQueue *
msdag_queues_at (const MsdagQueues *queues, guint index)
{
  return g_ptr_array_index (queues->all, index);
}

static inline gboolean
msdag_flow_is_failure (GstFlowReturn flow)
{
  return flow < GST_FLOW_EOS;
}
