/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times the way from a graph's text to its plan, with no compiler and no device. */
#include "measure.h"

#include "language/graph.h"
#include "passes/plan.h"
#include "stream.h"

/* A chain of diamonds, each of four nodes: two filters side by side, a sum and a scale. */
static char *
graph_new (int nodes)
{
  GString *text = g_string_new ("x = in\n");
  for (int i = 0; i < nodes / 4; i++)
    g_string_append_printf (text, "x = (sobel_x(x) + laplacian(x)) / %d\n", i + 2);
  return g_string_free (g_string_append (text, "out = x\n"), FALSE);
}

static gboolean
plan_once (const char *text, GError **error)
{
  MsdagSpec spec;
  MsdagPlanOptions options = {
    .backend = MSDAG_BACKEND_CUDA, .scheduler = MSDAG_SCHEDULER_MSDAG, .fuse = TRUE
  };
  if (!msdag_spec_parse (&spec, "GRAY8:64x64", error))
    return FALSE;
  g_autoptr (MsdagGraph) graph = msdag_graph_parse (text, FALSE, error);
  MsdagIr *ir = graph ? msdag_graph_lower (graph, &spec, error) : NULL;
  g_autoptr (MsdagPlan) plan = ir ? msdag_plan_new (ir, &options, error) : NULL;
  return plan != NULL;
}

gboolean
measure_planning (const GstStructure *request, GstStructure *reply, GError **error)
{
  g_autofree char *text = graph_new (measure_get (request, "nodes"));
  double seconds[3 * MEASURE_RUNS];
  for (gsize run = 0; run < G_N_ELEMENTS (seconds); run++) {
    gint64 start = stream_now ();
    if (!plan_once (text, error))
      return FALSE;
    seconds[run] = (stream_now () - start) / 1e9;
  }
  measure_set (reply, "value", measure_quantile (seconds, G_N_ELEMENTS (seconds), 0.5));
  return TRUE;
}
