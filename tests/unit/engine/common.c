/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans from a graph's text. */
#include "common.h"

#include "language/graph.h"

static MsdagIr *
lower (const char *graph, const char *input, MsdagInterlacing interlacing)
{
  g_autoptr (GError) failure = NULL;
  MsdagSpec spec;

  msdag_spec_parse (&spec, input, &failure);
  g_assert_no_error (failure);
  spec.interlacing = interlacing;
  g_autoptr (MsdagGraph) parsed = msdag_graph_parse (graph, TRUE, &failure);
  g_assert_no_error (failure);
  MsdagIr *ir = msdag_graph_lower (parsed, &spec, &failure);
  g_assert_no_error (failure);
  return ir;
}

MsdagPlan *
try_plan (const char *graph, const char *input, MsdagPlanOptions options, GError **error)
{
  return msdag_plan_new (lower (graph, input, MSDAG_PROGRESSIVE), &options, error);
}

MsdagPlan *
make_plan (const char *graph, const char *input, MsdagPlanOptions options)
{
  return make_interlaced_plan (graph, input, MSDAG_PROGRESSIVE, options);
}

MsdagPlan *
make_interlaced_plan (
    const char *graph, const char *input, MsdagInterlacing interlacing, MsdagPlanOptions options)
{
  g_autoptr (GError) error = NULL;
  MsdagPlan *plan = msdag_plan_new (lower (graph, input, interlacing), &options, &error);

  g_assert_no_error (error);
  return plan;
}
