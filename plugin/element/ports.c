/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `ports` property: the names of a graph's inputs and outputs, and the axes of its results. */
#include "element/ports.h"

static void
set_names (GstStructure *ports, const char *field, const char *first, const char *const *others)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, 0);
  for (const char *name = first ? first : *others++; name; name = *others++) {
    GValue text = G_VALUE_INIT;
    g_value_set_string (g_value_init (&text, G_TYPE_STRING), name);
    gst_value_array_append_and_take_value (&array, &text);
  }
  gst_structure_take_value (ports, field, &array);
}

/* In the order in which they are stored, outermost first. */
static char *
list_axes (const MsdagOutput *output)
{
  GString *text = g_string_new (NULL);

  for (const char *name = output->spec.channels_first ? "cyxnz" : MSDAG_AXIS_NAMES; *name; name++) {
    const int size = output->value->shape.size[strcspn (MSDAG_AXIS_NAMES, (char[]){ *name, 0 })];
    if (size != 0)
      g_string_append_printf (text, "%s%c=%d", text->len > 0 ? " " : "", *name, size);
  }
  return g_string_free (text, FALSE);
}

static void
set_axes (
    GstStructure *ports, const char *field, const MsdagCompiledGraph *compiled, gboolean of_reports)
{
  g_autoptr (GstStructure) all = gst_structure_new_empty ("axes");

  for (guint i = 0; i < compiled->n_outputs; i++) {
    const MsdagOutput *output = msdag_plan_get_output (compiled->plan, i);
    if (!output->is_report != !of_reports || output->regions != NULL)
      continue;

    g_autofree char *axes = list_axes (output);
    gst_structure_set (all, output->name, G_TYPE_STRING, axes, NULL);
  }
  gst_structure_set (ports, field, GST_TYPE_STRUCTURE, all, NULL);
}

GstStructure *
msdag_ports_describe (MsdagGraphProperties *properties, MsdagRunning *running)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (properties);
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (running);
  GstStructure *ports = gst_structure_new_empty ("msdag-ports");

  if (!parsed)
    return ports;
  set_names (ports, "inputs", "in", msdag_graph_get_inputs (parsed->graph));
  set_names (ports, "outputs", msdag_graph_has_out (parsed->graph) ? MSDAG_MAIN_OUTPUT : NULL,
      msdag_graph_get_outputs (parsed->graph));
  if (compiled && compiled->parsed == parsed) {
    set_axes (ports, "output-axes", compiled, FALSE);
    set_axes (ports, "report-axes", compiled, TRUE);
  }
  return ports;
}
