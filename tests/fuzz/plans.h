/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For the targets that make graphs: all that happens to one before a compiler runs. */
#pragma once

#include "codegen/generate.h"
#include "language/graph.h"
#include "target.h"

/* The graph, or NULL. It may read the files of the working folder, and no others. */
static inline MsdagGraph *
parse_graph (const char *text)
{
  /* Every kind of quote but these two begins with a byte that is not ASCII. */
  const gboolean may_name_folder =
      g_regex_match_simple ("['\"\\x80-\\xff].*/", text, G_REGEX_RAW, 0);
  g_autoptr (GError) error = NULL;
  MsdagGraph *graph = msdag_graph_parse (text, !may_name_folder, &error);

  check_outcome (graph != NULL, error);
  return graph;
}

static inline void
plan_graph (const MsdagGraph *graph, const char *input, MsdagBackend backend)
{
  const MsdagPlanOptions options = { backend, .fuse = TRUE,
    .line_buffers = backend == MSDAG_BACKEND_CPU };
  g_autoptr (GError) error = NULL;
  MsdagSpec spec;

  g_assert_true (msdag_spec_parse (&spec, input, NULL));
  MsdagIr *ir = msdag_graph_lower (graph, &spec, &error);
  g_autoptr (MsdagPlan) plan = ir != NULL ? msdag_plan_new (ir, &options, &error) : NULL;

  check_outcome (plan != NULL, error);
  if (plan != NULL)
    g_free (msdag_generate_source (plan));
}

/* One for each input of the fuzzer, which halves the time that it takes. */
static inline MsdagBackend
choose_backend (size_t size)
{
  return size % 2 == 0 ? MSDAG_BACKEND_CPU : MSDAG_BACKEND_CUDA;
}
