/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles a graph: chooses the format of each output, makes a plan, and builds its engine. */
#pragma once

#include "program/compiled.h"

/* All that compiling depends on. Everything in it is borrowed. */
typedef struct {
  GstElement *element; /* named in the debug log; may be NULL */
  MsdagParsedGraph *parsed;
  MsdagOpenBackend *backend;
  MsdagSettings settings;
  GstCaps *caps;                /* the input's; NULL for bytes without caps */
  MsdagOrientation orientation; /* of the input, if that is video */
  /* An MsdagInputCaps for each further input. For a check, NULL takes them to be like `in`. */
  const GArray *further;
  /* From an output's name to the caps that downstream of it takes. An output that is not listed
   * gets its default format. */
  GHashTable *downstream;
  /* Used only if a pad carries CUDA memory, so it may be NULL for the CPU back end. */
  MsdagPipelineContext *cuda;
  /* Another graph keeps running meanwhile, so this one must fit in the memory that it leaves. */
  gboolean beside_running;
} MsdagCompileRequest;

/* This runs a compiler, so it is slow. Any thread may call it. */
MsdagCompiledGraph *msdag_compile (const MsdagCompileRequest *request, GError **error);
/* Whether the graph fits the input and downstream. This runs no compiler. */
gboolean msdag_compile_check (const MsdagCompileRequest *request, GError **error);
/* For a request that has failed: whether the graph would fit the input and downstream if the input
 * had another orientation. This runs no compiler. */
gboolean msdag_compile_fits_when_turned (const MsdagCompileRequest *request);
/* Whether `downstream`, a table as in the request, still takes every output's caps. */
gboolean msdag_compiled_graph_suits (const MsdagCompiledGraph *compiled, GHashTable *downstream);
