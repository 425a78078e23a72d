/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph compiled for one input and one choice of output caps. Counted by reference. */
#pragma once

#include "media/format.h"
#include "media/found.h"
#include "media/geometry.h"
#include "memory/backend.h"
#include "program/parsed.h"
#include "runtime/engine.h"

/* The name of the output that leaves on the pad `src`. */
#define MSDAG_MAIN_OUTPUT "out"

/* What upstream says of a further input. */
typedef struct {
  GstCaps *caps; /* without a frame rate; NULL for bytes without caps */
  MsdagOrientation orientation;
  gboolean is_stand_in; /* it has said nothing, so this is a guess */
} MsdagInputCaps;

/* One of the graph's outputs or reports. */
typedef struct {
  const char *name;
  gboolean is_report, is_meta; /* a meta counts as a report too */
  MsdagRegionSource found;     /* if it holds regions */
  gint64 delay;      /* in input frames, by which its picture and so its metas are delayed */
  gboolean is_input; /* the value is `in` itself */
  MsdagFormat format;
  GstCaps *choices;     /* all that downstream could have had for this input; NULL for a report */
  MsdagPicture picture; /* of the value as it leaves, if that is an image */
  MsdagGeometry geometry;
  MsdagRatio pace;     /* its items for each input item */
  gint64 lookahead;    /* input items that an item waits for, after its first */
  GstBufferPool *pool; /* of CUDA memory, when the format is on the device */
} MsdagCompiledOutput;

typedef struct {
  MsdagParsedGraph *parsed;
  MsdagOpenBackend *backend;
  MsdagEngine *engine;
  const MsdagPlan *plan;

  MsdagFormat input;    /* for bytes, the spec is the one that `unpack` completed */
  MsdagFormat *further; /* likewise for each input after `in` */
  guint n_further;
  MsdagCompiledOutput *outputs; /* in the engine's order */
  guint n_outputs;
  guint64 reports, on_device; /* a bit for each output that is a report, or in CUDA memory */
  gboolean passes_through;    /* the graph has no `out`, so input buffers leave on `src` */

  GstClockTime batch_timeout;
  gboolean fills_batches; /* the user set batch-size or batch-timeout */
} MsdagCompiledGraph;

gboolean msdag_input_caps_equal (const MsdagInputCaps *a, const MsdagInputCaps *b);
/* Whether a graph that was compiled for `format` can read such an input. */
gboolean msdag_input_caps_suit (const MsdagInputCaps *given, const MsdagFormat *format);
/* An array of MsdagInputCaps that owns their caps. */
GArray *msdag_input_caps_array_new (void);

/* An empty one, for msdag_compile() to fill. */
MsdagCompiledGraph *msdag_compiled_graph_new (MsdagParsedGraph *parsed, MsdagOpenBackend *backend);
MsdagCompiledGraph *msdag_compiled_graph_ref (MsdagCompiledGraph *compiled);
void msdag_compiled_graph_unref (MsdagCompiledGraph *compiled);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagCompiledGraph, msdag_compiled_graph_unref)

/* The index of the output of this name, or -1. */
int msdag_compiled_graph_find_output (const MsdagCompiledGraph *compiled, const char *name);
/* Whether the output of this name is made from the upright picture of a video input, so that its
 * caps depend on the input's orientation, and the input's tag does not hold for it. */
gboolean msdag_compiled_graph_turns_upright (const MsdagCompiledGraph *compiled, const char *name);
/* What leaves on the pad for the output of this name, or NULL. */
const MsdagFormat *msdag_compiled_graph_get_format (
    const MsdagCompiledGraph *compiled, const char *name);
