/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans graphs for a GPU, with no compiler and no device: how long that takes, and what the plans
 * say. */
#include "measure.h"

#include "jobs.h"
#include "language/graph.h"
#include "passes/plan.h"

static const MsdagPlanOptions defaults = {
  .backend = MSDAG_BACKEND_CUDA, .scheduler = MSDAG_SCHEDULER_MSDAG, .fuse = TRUE
};

static MsdagPlan *
plan_new (const MsdagGraph *graph, const char *input, GError **error)
{
  MsdagSpec spec;
  MsdagIr *ir =
      msdag_spec_parse (&spec, input, error) ? msdag_graph_lower (graph, &spec, error) : NULL;
  return ir ? msdag_plan_new (ir, &defaults, error) : NULL;
}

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
  g_autoptr (MsdagGraph) graph = msdag_graph_parse (text, FALSE, error);
  g_autoptr (MsdagPlan) plan = graph ? plan_new (graph, "GRAY8:64x64", error) : NULL;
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

static void
name_pads (const MsdagGraph *graph, GstStructure *reply)
{
  g_autofree char *names = g_strjoinv (" sink_", (char **) msdag_graph_get_inputs (graph));
  g_autofree char *pads = g_strconcat ("sink_", names, NULL);

  if (*names != '\0')
    gst_structure_set (reply, "pads", G_TYPE_STRING, pads, NULL);
}

gboolean
measure_feed (const GstStructure *request, GstStructure *reply, GError **error)
{
  g_autoptr (MsdagGraph) graph =
      msdag_graph_load (gst_structure_get_string (request, "path"), TRUE, error);
  for (int i = 0; graph && feeds[i].spec; i++) {
    g_autoptr (GError) refusal = NULL;
    g_autoptr (MsdagPlan) plan = plan_new (graph, feeds[i].spec, &refusal);
    if (plan) {
      measure_set (reply, "value", i);
      measure_set (reply, "streams", plan->schedule->n_streams);
      name_pads (graph, reply);
      break;
    }
  }
  return graph != NULL;
}

static gboolean
read_video (const char *text, MsdagSpec *spec, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstVideoInfo info;
  gst_video_info_from_caps (&info, caps);
  g_autofree char *input =
      g_strdup_printf ("%s:%dx%d", GST_VIDEO_INFO_NAME (&info), info.width, info.height);
  if (!msdag_spec_parse (spec, input, error))
    return FALSE;
  spec->full_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  return TRUE;
}

gboolean
measure_estimate (const GstStructure *request, GstStructure *reply, GError **error)
{
  const Job *job = job_find (gst_structure_get_string (request, "job"));
  g_autoptr (MsdagGraph) graph = msdag_graph_parse (job->graph, TRUE, error);
  MsdagSpec input;
  if (!graph || !read_video (job->in_caps, &input, error))
    return FALSE;
  g_autoptr (MsdagIr) ir = msdag_graph_lower (graph, &input, error);
  if (!ir)
    return FALSE;

  g_autoptr (GstCaps) out_caps = gst_caps_from_string (job->out_caps);
  MsdagOutput *output = g_ptr_array_index (ir->outputs, 0);
  msdag_video_set_format (&output->spec,
      gst_structure_get_string (gst_caps_get_structure (out_caps, 0), "format"), &input);
  if (!msdag_spec_lay_out (&output->spec, error))
    return FALSE;

  MsdagPlanOptions options = defaults;
  options.device_inputs = 1;
  options.device_outputs = 1;
  g_autoptr (MsdagPlan) plan = msdag_plan_new (g_steal_pointer (&ir), &options, error);
  if (plan)
    measure_set (reply, "value", plan->schedule->makespan / plan->options.batch_size);
  return plan != NULL;
}
