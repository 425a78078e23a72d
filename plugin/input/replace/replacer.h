/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles the graphs that replace the running one, and owns the worker.
 *
 * There are two ways to a new graph. When caps or orientation change, the streaming thread drains
 * the queues, frees the old graph and compiles: see renegotiate.h. When the user sets a graph, the
 * worker compiles it while the old one runs on, and it takes over between two buffers: see
 * takeover.h. */
#pragma once

#include "input/feed.h"
#include "input/replace/state.h"
#include "program/graph-properties.h"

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
  guint due_changes;   /* the further inputs' count of them when the worker was last asked; or 0 */
  atomic_bool has_run; /* some graph has been installed since the start */
  /* At some time since the start, upstream was told that its caps no longer suit. It may have
   * queued caps that followed that answer, and that do not suit by the time they come. */
  atomic_bool has_withdrawn_caps;
  MsdagReplaceMachine machine;
} MsdagReplacer;

typedef enum {
  MSDAG_BESIDE_RUNNING, /* on the worker */
  MSDAG_BEFORE_TAGS,    /* on the streaming thread, while an orientation tag may still come */
  MSDAG_FOR_GOOD,       /* on the streaming thread */
} MsdagOccasion;

void msdag_replacer_start (MsdagReplacer *self);
/* Has the worker compile the wanted graph, unless that is the one that runs. For any thread. */
void msdag_replacer_request (MsdagReplacer *self);

/* Compiles for what downstream takes now. After a failure, the properties go back to the newest
 * graph that did compile, if there is one. But a failure MSDAG_BEFORE_TAGS that a tag could cure
 * changes nothing, and sets no error. */
MsdagCompiledGraph *msdag_replacer_compile (MsdagReplacer *self, MsdagParsedGraph *parsed,
    GstCaps *caps, MsdagOrientation orientation, MsdagOccasion occasion, GError **error);
/* Whether `compiled`, which may be NULL, is that graph for the formats that its inputs have now. */
gboolean msdag_replacer_is_up_to_date (
    MsdagReplacer *self, const MsdagCompiledGraph *compiled, const MsdagParsedGraph *parsed);
/* Whether it is for upstream to meet `downstream`, as msdag_src_pads_query_downstream() has just
 * given it: that needs other input than `caps`, which upstream can make. It is also TRUE if
 * downstream has changed again, since the next buffer will then be prepared for anew. */
gboolean msdag_replacer_is_up_to_upstream (
    const MsdagReplacer *self, GHashTable *downstream, const GstCaps *caps);

/* Whether downstream may have changed since upstream chose the caps that it sends. */
static inline gboolean
msdag_replacer_is_in_change (MsdagReplacer *self)
{
  return self->has_run && (self->attention || self->has_withdrawn_caps);
}
