/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans from a graph's text. */
#include "common.h"

#include "language/graph.h"

MsdagPlan *
try_plan (const char *graph, const char *input, MsdagPlanOptions options, GError **error)
{
  g_autoptr (GError) failure = NULL;
  MsdagSpec spec;

  msdag_spec_parse (&spec, input, &failure);
  g_assert_no_error (failure);
  g_autoptr (MsdagGraph) parsed = msdag_graph_parse (graph, TRUE, &failure);
  g_assert_no_error (failure);
  MsdagIr *ir = msdag_graph_lower (parsed, &spec, &failure);
  g_assert_no_error (failure);
  return msdag_plan_new (ir, &options, error);
}

MsdagPlan *
make_plan (const char *graph, const char *input, MsdagPlanOptions options)
{
  g_autoptr (GError) error = NULL;
  MsdagPlan *plan = try_plan (graph, input, options, &error);

  g_assert_no_error (error);
  return plan;
}
