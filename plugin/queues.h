/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The source pads' queues: what waits in them, when upstream must wait, and the flow it gets. */
#pragma once

#include "stamps.h"
#include "stats.h"

/* A job or a serialized event. */
typedef struct {
  GstEvent *event;
  MsdagSetup *setup; /* may be NULL for an event */
  MsdagJob *job;
  int product;       /* this pad's, or -1 */
  GstBuffer *buffer; /* the input that passes through, or the CUDA frame that the job writes */
  MsdagStamp stamp;
  GstClockTime arrived;
  gboolean is_last;    /* of its stream, so upstream need not wait for room after it */
  gboolean takes_room; /* a job or a gap */
} MsdagEntry;

/* Waits for the job if it writes to the entry's buffer, so close its batch first. */
void msdag_entry_clear (MsdagEntry *entry);

/* One pad's queue, under MsdagQueues.lock. */
typedef struct {
  GstQueueArray *entries; /* the first stays there while the task is busy with it */
  guint jobs;             /* and gaps */
  gint64 items;
  int product;
  gboolean open;    /* it has its caps, so jobs and sticky events may follow */
  gboolean stopped; /* its pad is not active */
  gboolean removed;
  GstFlowReturn flow;
  guint links; /* counts RECONFIGURE events */
  guint asked,
      answered; /* its value when the last check of caps began, and for the last that ended */

  GCond wake;
  gboolean busy, sleeping;
  gboolean eager;       /* entries have been coming fast enough to spin for */
  atomic_uint arrivals; /* for the task to spin on */
  guint links_at_pop;

  gboolean fed;     /* a buffer has gone downstream since the last flush */
  gboolean stuck;   /* nothing has been taken for a long while */
  guint wake_level; /* upstream sleeps until `jobs` is down to this */
  GstClockTime window_start;
  guint taken, taken_before; /* jobs in this window of time, and in the last */
} MsdagQueue;

typedef struct {
  GMutex lock;
  GCond changed;
  GPtrArray *outlets; /* `src` first */
  gboolean flushing, playing;
  gboolean draining, blocked; /* what upstream's thread is waiting for */
  gboolean told_upstream;     /* it has been returned a failure */
  _Atomic guint64 wanted;     /* a bit for each product that some pad takes */
  MsdagLatencies latencies;
} MsdagQueues;

void msdag_queues_init (MsdagQueues *queues);
void msdag_queues_clear (MsdagQueues *queues);
void msdag_queues_add_outlet (MsdagQueues *queues, MsdagOutlet *outlet);
/* Returns whether its task is still busy with an entry. */
gboolean msdag_queues_remove_outlet (MsdagQueues *queues, MsdagOutlet *outlet);
/* New references. */
MsdagOutlet *msdag_queues_find_outlet (MsdagQueues *queues, const char *name);
GPtrArray *msdag_queues_list_outlets (MsdagQueues *queues);
void msdag_queues_set_playing (MsdagQueues *queues, gboolean playing);

/* For upstream's thread. */

/* From now on, the outlet gets jobs if `open`, and pushes `product` of them. */
void msdag_queues_bind (MsdagQueues *queues, MsdagOutlet *outlet, gboolean open, int product);
/* Takes `event`. */
void msdag_queues_push_event (
    MsdagQueues *queues, MsdagOutlet *outlet, GstEvent *event, MsdagSetup *setup);
/* Queues a copy of `entry` for each open outlet, then waits for room. `src` takes the entry's
 * buffer, and each outlet its own of `frames`, which may be NULL; what is taken is set to NULL. */
GstFlowReturn msdag_queues_push_job (MsdagQueues *queues, MsdagEntry *entry, GstBuffer **frames);
GstFlowReturn msdag_queues_wait_for_room (MsdagQueues *queues, const MsdagSetup *setup);
/* Waits until all that is queued for `outlet`, or for every outlet, has been pushed. */
GstFlowReturn msdag_queues_drain (MsdagQueues *queues, MsdagOutlet *outlet);
/* Forgets that downstream wanted no more. */
void msdag_queues_forget_eos (MsdagQueues *queues);
/* While flushing: waits for the tasks, and drops all but the sticky events that outlast it. */
void msdag_queues_discard (MsdagQueues *queues);

/* For any thread. */

/* Returns whether it was flushing. */
gboolean msdag_queues_set_flushing (MsdagQueues *queues, gboolean flushing);
/* Notes a RECONFIGURE event. Returns whether upstream may have stopped for want of a link. */
gboolean msdag_queues_relink (MsdagQueues *queues, MsdagOutlet *outlet);
/* Whether any such event is unanswered. With `answer`, those that this was last asked of no longer
 * are. */
gboolean msdag_queues_check_links (MsdagQueues *queues, gboolean answer);
/* FALSE if it has been removed. */
gboolean msdag_queues_start_outlet (MsdagQueues *queues, MsdagOutlet *outlet);
void msdag_queues_stop_outlet (MsdagQueues *queues, MsdagOutlet *outlet);
/* Once its task has ended. */
void msdag_queues_empty_outlet (MsdagQueues *queues, MsdagOutlet *outlet);

/* For an outlet's task. */

/* How an entry went. */
typedef struct {
  gboolean pushed; /* a buffer, with this result: */
  GstFlowReturn flow;
  gboolean again;     /* a flush kept a sticky event from being stored, so it stays queued */
  GstClockTime ready; /* when the job's result was there */
} MsdagOutcome;

/* Retires the entry that the last call gave, if there is an `outcome`, and waits for the next.
 * FALSE when the outlet has stopped. */
gboolean msdag_queues_next (
    MsdagQueues *queues, MsdagOutlet *outlet, const MsdagOutcome *outcome, MsdagEntry *entry);
/* A failure that upstream has not been told of, or GST_FLOW_OK. It is returned only once. */
GstFlowReturn msdag_queues_take_failure (MsdagQueues *queues);
