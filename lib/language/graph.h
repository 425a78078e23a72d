/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph's text, parsed and checked as far as can be without knowing the input. A graph is
 * immutable, and any thread may use it. Errors carry file, line, column and a caret. */
#pragma once

#include "formats/spec.h"
#include "ir/ir.h"

typedef struct MsdagGraph MsdagGraph;

typedef struct {
  const char *name;
  double value;     /* as declared */
  double low, high; /* infinite without a range */
} MsdagParam;

/* With `allow_code` false, `kernel`, `cuda` and all that reads a file are refused. */
MsdagGraph *msdag_graph_parse (const char *text, gboolean allow_code, GError **error);
MsdagGraph *msdag_graph_load (const char *path, gboolean allow_code, GError **error);
void msdag_graph_unref (MsdagGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagGraph, msdag_graph_unref)

/* Nodes that reach no output, and the like. NULL at the end. */
const char *const *msdag_graph_get_warnings (const MsdagGraph *graph);
/* The names of its `input` statements, which declare inputs 1, 2 ... NULL at the end. */
const char *const *msdag_graph_get_inputs (const MsdagGraph *graph);
/* How many there are, without `in`. */
guint msdag_graph_count_further (const MsdagGraph *graph);
/* The number of the further input with this name, or -1. */
int msdag_graph_find_input (const MsdagGraph *graph, const char *name);
/* Whether `unpack` reads that input, which is then raw bytes. Input 0 is `in`. */
gboolean msdag_graph_unpacks (const MsdagGraph *graph, guint input);
/* The names of its `output` statements. NULL at the end. */
const char *const *msdag_graph_get_outputs (const MsdagGraph *graph);
/* The paths of all files that it may read. Any of its strings is taken for one. */
GStrv msdag_graph_list_files (const MsdagGraph *graph);
/* FALSE when the input passes through. */
gboolean msdag_graph_has_out (const MsdagGraph *graph);
/* In the order in which the engine takes their values. */
const MsdagParam *msdag_graph_get_params (const MsdagGraph *graph, guint *n_params);

/* Reads "level=0.3, gain=2" into `values`, which has one for each param. On an unknown name or a
 * value out of range, nothing changes. */
gboolean msdag_graph_read_params (
    const MsdagGraph *graph, const char *text, double *values, GError **error);

/* FALSE when no video, audio or bytes input could suit. At least one of the three is TRUE, so that
 * a wrong graph gets its own message and no failure to link. A graph that unpacks `in` takes
 * bytes alone. */
gboolean msdag_graph_accepts (const MsdagGraph *graph, MsdagMedia media);

/* For a graph that unpacks `in`: the rate that it gives those bytes, or 0/1 if it is faulty. */
MsdagRatio msdag_graph_find_unpacked_rate (const MsdagGraph *graph);

/* Expands the graph and describes each output. `inputs` has a spec for `in` and then for each
 * further input, all laid out. */
MsdagIr *msdag_graph_lower_all (const MsdagGraph *graph, const MsdagSpec *inputs, GError **error);
/* The same from the spec of `in` alone. Further inputs are taken to be like it. */
MsdagIr *msdag_graph_lower (const MsdagGraph *graph, const MsdagSpec *input, GError **error);
