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
  guint due_changes; /* the further inputs' count of them when the worker was last asked; or 0 */
  gboolean has_run;  /* some graph has been installed since the start; for the streaming thread */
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
/* Whether downstream needs other input than `caps`, and upstream can make it. */
gboolean msdag_replacer_is_up_to_upstream (const MsdagReplacer *self, const GstCaps *caps);
