/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What has come on the pads of the further inputs, and waits for `in`.
 *
 * Each pad's thread adds to its queue, and the streaming thread of `in` takes from it. A queue is
 * known by its input's name and outlasts its pad, so an input that is released keeps its last
 * frame. One lock guards all of it. */
#pragma once

#include <stdatomic.h>

#include "common/messages.h"
#include "program/compiled.h"

#define MSDAG_SINK_PAD_PREFIX "sink_"
#define MSDAG_FURTHER_LOCKED(all)                                                                  \
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(all)->lock)

/* A buffer or a gap, with what the events before it have said. */
typedef struct {
  GstBuffer *buffer; /* NULL for a gap */
  MsdagInputCaps format;
  GstClockTime start, end; /* running times, or none */
  GstSegment segment;
  guint segments; /* how many there have been */
  guint64 serial; /* no other arrival has the same */
  gboolean is_datagram;
  gsize lost; /* bytes that were dropped just before it */
} MsdagArrival;

typedef struct MsdagFurtherQueues MsdagFurtherQueues;

typedef struct {
  MsdagFurtherQueues *all;
  char *name;
  GstPad *pad; /* NULL while there is none */

  GQueue arrivals; /* MsdagArrival */
  gsize bytes;
  GCond space;
  guint wake_level; /* the pad's thread waits until fewer arrivals than this are left; or 0 */

  gboolean is_declared;           /* by the graph that runs, or that is about to */
  gboolean is_linked, was_linked; /* now, and at any time since the start */
  gint64 link_by;                 /* the monotonic time at which to give up on a link, or 0 */
  gboolean was_awaited;           /* its first caps have had their time to come */
  gboolean is_flushing, has_ended, is_segment_done;
  gboolean expects_segment; /* a seek that does not flush has been sent since the last */
  /* Upstream may begin before the place that a seek is meant for. These are that stream time, or
   * none: for the next flush, and for the first segment after it. */
  GstClockTime will_seek, sought;
  GstClockTime run_up; /* the running time that upstream takes to get there */
  gboolean is_live, has_limited_pool;
  guint flushes, segments;
  guint32 flush_seqnum;
  GThread *thread; /* the last that fed the pad; only compared */

  MsdagInputCaps newest; /* as the pad's events say */
  MsdagInputCaps due;    /* of what the graph should read now; no caps until that is known */

  /* Video: the frame that is current, and the one to show until a graph has its format. */
  MsdagArrival *current, *earlier;
  GstClockTime settled_until; /* before this running time, no other frame takes over */
  gboolean is_stale;          /* `current` is from before a flush */
} MsdagFurtherQueue;

/* What upstream of all the sink pads has said. */
typedef struct {
  gboolean is_live, lead_is_live, further_is_live;
  GstClockTime lead, further;  /* the least latency of `in`, and the greatest of the others' */
  GstClockTime longest_buffer; /* of `in`, if that is a signal */
  GstClockTime reported;       /* the sum that downstream was last told, or none */
} MsdagUpstreamLatency;

struct MsdagFurtherQueues {
  GstElement *element;
  GstPad *lead;            /* the pad `sink` */
  atomic_bool has_pads;    /* one has been requested at some time */
  atomic_bool must_survey; /* `latency` may be out of date */
  GThread *_Atomic lead_thread;

  GMutex lock;
  GPtrArray *queues; /* MsdagFurtherQueue; none is ever removed */
  guint64 serial;
  guint due_changes;
  gboolean is_flushing, has_ended, is_segment_done, is_playing; /* of `in` */
  guint seeks;          /* flushing ones that are on their way upstream */
  guint32 flush_seqnum; /* of the last flush of `in` */
  GstClockTime landing; /* the stream time of its first segment since then, or none */
  MsdagUpstreamLatency latency;
  gboolean has_caps; /* `in` has had some */
  int rate;          /* their sample rate, or 0 */
  gint64 caps_by;    /* the monotonic time at which to give up on those, or 0 */

  /* The streaming thread of `in` sleeps on `changed`, or on `timer` if that is set. */
  GCond changed;
  GstClockID timer;
  const MsdagFurtherQueue *awaited;
};

void msdag_arrival_free (MsdagArrival *arrival);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagArrival, msdag_arrival_free)

void msdag_further_queues_init (MsdagFurtherQueues *all, GstElement *element, GstPad *lead);
void msdag_further_queues_clear (MsdagFurtherQueues *all);
/* Forgets all that came. The pads are inactive. */
void msdag_further_queues_reset (MsdagFurtherQueues *all);
/* The queue of the input with this name, which is made if there is none. */
MsdagFurtherQueue *msdag_further_queues_get (MsdagFurtherQueues *all, const char *name);
/* New references to the pads: all, or only those of inputs that the graph declares. */
GPtrArray *msdag_further_queues_list_pads (MsdagFurtherQueues *all, gboolean only_declared);
gboolean msdag_further_queues_are_live (MsdagFurtherQueues *all);
/* Sets a flag of `all` or of a queue, and lets every thread that waits look at it. */
void msdag_further_queues_set (MsdagFurtherQueues *all, gboolean *flag, gboolean value);

/* If one thread feeds two pads, neither can wait for the other. This says when so many buffers are
 * too many to keep, and posts the error for that. */
gboolean msdag_is_too_much (guint buffers, gsize bytes);
GstFlowReturn msdag_refuse_one_thread (MsdagStreamError *error);

/* The rest is for callers that hold the lock. */

/* Wakes whoever waits for a change of any input. */
void msdag_further_queues_wake (MsdagFurtherQueues *all);
/* Whether a pad whose thread has added so much should wait. */
gboolean msdag_further_queue_is_full (const MsdagFurtherQueue *queue);
/* Takes `arrival`. */
void msdag_further_queue_push (MsdagFurtherQueue *queue, MsdagArrival *arrival);
/* The oldest arrival, which is now the caller's; or NULL. */
MsdagArrival *msdag_further_queue_pop (MsdagFurtherQueue *queue);
/* Drops the oldest arrival if the next has begun by the running time `time`. */
gboolean msdag_further_queue_drop_outdated (MsdagFurtherQueue *queue, GstClockTime time);
/* Drops all arrivals. The current frame stays. */
void msdag_further_queue_flush (MsdagFurtherQueue *queue);
/* Replaces the buffers that are kept with copies, so that upstream has its own back. */
void msdag_further_queue_give_back (MsdagFurtherQueue *queue);
void msdag_further_queue_set_due (MsdagFurtherQueue *queue, const MsdagInputCaps *format);

static inline MsdagFurtherQueue *
msdag_further_queues_at (const MsdagFurtherQueues *all, guint index)
{
  return g_ptr_array_index (all->queues, index);
}
