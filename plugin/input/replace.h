/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replaces the running graph when the input's caps or orientation, downstream's caps or the graph
 * itself change.
 *
 * replace.c lists the states and their transitions. */
#pragma once

#include "input/feed.h"
#include "program/graph-properties.h"

typedef enum {
  MSDAG_REPLACE_STOPPED,   /* the element is in NULL or READY */
  MSDAG_REPLACE_NO_GRAPH,  /* caps have not come or are changing, or the first buffer is needed */
  MSDAG_REPLACE_REFUSED,   /* no graph compiled for the last caps; new caps may mend that */
  MSDAG_REPLACE_RUNNING,   /* a graph runs, and no other is on its way */
  MSDAG_REPLACE_COMPILING, /* a graph runs, and the worker has been asked to compile the next */
  MSDAG_REPLACE_PENDING,   /* a graph runs, and the next is compiled and waits for a buffer */
  MSDAG_REPLACE_PENDING_AND_COMPILING, /* as PENDING, but the worker is not idle yet */
} MsdagReplaceState;

typedef struct {
  /* Borrowed, and set by whoever creates the replacer. */
  GstElement *element;
  MsdagSettingsStore *settings;
  MsdagPipelineContext *cuda;
  MsdagGraphProperties *graph;
  MsdagRunning *running;
  MsdagOutputSide *output_side;
  MsdagStreamError *error;
  MsdagFeed *feed; /* of `in`; a graph takes over between two of its buffers */

  /* A source pad, a link or the graph has changed, so the next buffer must be prepared for. */
  atomic_bool attention;
  atomic_bool worker_failed; /* its last compile did */
  guint due_changes; /* the further inputs' count of them when the worker was last asked; or 0 */
  gboolean has_run;  /* some graph has been installed since the start; for the streaming thread */

  GMutex lock; /* for all that follows */
  MsdagReplaceState state;
  MsdagCompiledGraph *pending; /* in the two PENDING states */
  GThreadPool *worker;         /* one thread; NULL while STOPPED */
  /* Requests to the worker: made, seen when its latest run began, and answered. One run answers all
   * that were made before it began. */
  guint64 asked, begun, done;
  GCond progress; /* `done` has risen */
} MsdagReplacer;

void msdag_replacer_init (MsdagReplacer *self);
void msdag_replacer_clear (MsdagReplacer *self);
void msdag_replacer_start (MsdagReplacer *self);
/* Waits for a compiler that is running. */
void msdag_replacer_stop (MsdagReplacer *self);

/* Has the worker compile the wanted graph, unless that is the one that runs. For any thread. */
void msdag_replacer_request (MsdagReplacer *self);

/* The rest is for the streaming thread. */

/* Compiles for `caps`, unless the running graph has the same. */
GstFlowReturn msdag_replacer_set_caps (MsdagReplacer *self, GstCaps *caps);
/* Notes the orientation, for which msdag_replacer_settle() will compile. */
void msdag_replacer_set_tags (MsdagReplacer *self, const MsdagOrientationTags *tags);
/* Stops waiting for an orientation tag: compiles for the tags that have come, posts an error that
 * was held back, and lets the source pads have their caps. */
GstFlowReturn msdag_replacer_settle (MsdagReplacer *self);
/* Compiles a graph that takes bytes, unless one runs. Bytes need no caps, so this may be the only
 * way for the source pads to get theirs before a gap. */
void msdag_replacer_start_without_caps (MsdagReplacer *self);
/* Does what is due before `*buffer` is submitted. It may submit the buffer's first bytes itself,
 * and replace `*buffer` with the rest. */
GstFlowReturn msdag_replacer_prepare (MsdagReplacer *self, GstBuffer **buffer);

/* Waits for the further inputs to reach `span`, and follows a change of their formats. Returns what
 * msdag_aligner_wait() does, or MSDAG_FLOW_AGAIN if it has replaced the graph, which must then be
 * prepared. */
#define MSDAG_FLOW_AGAIN GST_FLOW_CUSTOM_SUCCESS_2
GstFlowReturn msdag_replacer_line_up (
    MsdagReplacer *self, const MsdagSpan *span, gboolean may_defer);

/* Whether msdag_replacer_prepare() has anything to do. */
static inline gboolean
msdag_replacer_must_prepare (MsdagReplacer *self)
{
  return self->attention || self->error->posted || !self->feed->is_reset || self->feed->awaits_tag;
}
