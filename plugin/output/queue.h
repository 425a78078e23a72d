/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One source pad's queue of jobs and serialized events. */
#pragma once

#include <gst/base/gstqueuearray.h>
#include <stdatomic.h>

#include "media/stamp.h"
#include "program/compiled.h"

/* A serialized query, which the streaming thread and a task share. Counted by reference. */
typedef struct {
  GstQuery *query;
  atomic_bool answered;
} MsdagQuestion;

/* It has a copy of `query`. */
MsdagQuestion *msdag_question_new (const GstQuery *query);
void msdag_question_unref (MsdagQuestion *question);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagQuestion, msdag_question_unref)

/* A job, a serialized event or a question. */
typedef struct {
  GstEvent *event;
  MsdagQuestion *question;
  MsdagCompiledGraph *compiled; /* may be NULL but for a job */
  MsdagJob *job;
  int output;        /* the index of the output that this pad pushes, or -1 */
  GstBuffer *buffer; /* the input that passes through, or the CUDA frame that the job writes */
  MsdagStamp stamp;  /* of an event, only the epoch counts */
  GstClockTime segment_base; /* for a segment that is not in time */
  GstClockTime arrived;
  gboolean is_last;     /* it ends its stream, so upstream need not wait for space after it */
  gboolean takes_space; /* it is a job or a gap */
} MsdagEntry;

/* Waits for the job if it writes to the entry's buffer, so close its batch first. */
void msdag_entry_clear (MsdagEntry *entry);
/* An array of entries that clears them when it is freed. */
GArray *msdag_entry_array_new (void);
/* Whether `event`, which may be NULL, is a sticky event that a pad keeps through a flush. */
gboolean msdag_event_outlasts_flush (GstEvent *event);

/* The fields, and the calls that change them, are under MsdagQueues.lock. */
typedef struct {
  GstPad *pad;            /* its owner */
  GstQueueArray *entries; /* the first stays there while the task is busy with it */
  guint jobs;             /* entries that take space */
  gint64 items;           /* input items of those entries */
  int output;             /* as in an entry */
  gboolean open;          /* the pad has its caps, so jobs and sticky events may follow */
  gboolean stopped;       /* the pad is not active */
  gboolean removed;       /* the pad has been released */
  GstFlowReturn flow;

  atomic_uint reconfigures;    /* counts RECONFIGURE events; the task also reads it unlocked */
  guint reconfigures_checking; /* the count when the latest check of downstream's caps began */
  guint reconfigures_checked;  /* the same for the latest check that has ended */
  guint reconfigures_at_pop;   /* the count when the task took its current entry */

  GCond wake;
  gboolean busy, sleeping;
  gboolean eager;       /* entries have been coming so fast that the task busy-waits for the next */
  atomic_uint arrivals; /* what it watches meanwhile, without the lock */

  gboolean fed;     /* a buffer has gone downstream since the last flush */
  gboolean stuck;   /* downstream has taken nothing for a long while */
  guint wake_level; /* upstream sleeps until `jobs` is down to this */
  GstClockTime window_start;
  guint taken, taken_before; /* jobs that downstream took in this window of time, and in the last */
} MsdagQueue;

void msdag_queue_init (MsdagQueue *queue, GstPad *pad);
void msdag_queue_clear (MsdagQueue *queue);
/* Takes what `entry` holds. */
void msdag_queue_append (MsdagQueue *queue, MsdagEntry *entry);
/* Makes the task look at the queue again. */
void msdag_queue_wake (MsdagQueue *queue);
/* Forgets the last flow, and how fast downstream has been. */
void msdag_queue_restart (MsdagQueue *queue);
/* Moves entries to `dropped`, which the caller frees after unlocking, since that may wait for the
 * device. The entry that the task is busy with stays. With `keep_sticky`, so do the events that
 * outlast a flush. */
void msdag_queue_drop_entries (MsdagQueue *queue, gboolean keep_sticky, GArray *dropped);
