/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan for Graphviz: a colour for each stream, and a bold arrow for each wait. */
#include "cli/print.h"
#include "cli/views.h"

/* Graphviz reads both backslashes and XML entities inside a quoted label. */
static void
add_line (GString *out, const char *text)
{
  g_autoptr (GString) line = g_string_new (NULL);

  msdag_print_xml (line, text);
  g_string_replace (line, "&apos;", "'", 0);
  g_string_replace (line, "\\", "\\\\", 0);
  g_string_append_printf (out, "%s\\n", line->str);
}

static void
add_kernel (GString *out, const MsdagPlan *plan, guint k)
{
  const MsdagKernel *kernel = msdag_plan_get_kernel (plan, k);
  const MsdagPlacement *place = &plan->schedule->tasks[k];
  g_autofree char *shape = msdag_shape_to_string (kernel->stage->shape);

  g_string_append_printf (
      out, "  k%u [fillcolor=\"%s\", label=\"", k, msdag_print_colour (place->stream));
  add_line (out, kernel->label);
  if (kernel->fused->len > 0) {
    msdag_print_count (g_string_append (out, "with "), kernel->fused->len, "fused stage");
    g_string_append (out, "\\n");
  }
  add_line (out, shape);
  g_string_append_printf (
      out, "layer %u, branch %u, stream %u\"]\n", place->layer, place->branch, place->stream);
}

static void
add_port (GString *out, const char *node, const char *name, const MsdagSpec *spec)
{
  g_autofree char *format = msdag_spec_to_string (spec);

  g_string_append_printf (out, "  %s [style=rounded, label=\"", node);
  add_line (out, name);
  add_line (out, format);
  g_string_append (out, "\"]\n");
}

static char *
name_input_node (guint index)
{
  return index > 0 ? g_strdup_printf ("input%u", index) : g_strdup ("input");
}

static void
add_port_edges (GString *out, const MsdagKernel *kernel, guint k)
{
  guint64 drawn = 0;

  for (guint i = 0; i < kernel->reads->len; i++) {
    const MsdagArray *array = g_ptr_array_index (kernel->reads, i);
    if (array->kind != MSDAG_ARRAY_INPUT || (drawn >> array->port & 1))
      continue;

    g_autofree char *node = name_input_node (array->port);
    g_string_append_printf (out, "  %s -> k%u\n", node, k);
    drawn |= (guint64) 1 << array->port;
  }

  for (guint i = 0; i < kernel->writes->len; i++) {
    const MsdagArray *array = g_ptr_array_index (kernel->writes, i);
    if (array->kind == MSDAG_ARRAY_OUTPUT)
      g_string_append_printf (out, "  k%u -> output%u\n", k, array->port);
  }
}

static void
add_dependence (GString *out, const MsdagEdge *edge, const MsdagPlacement *later)
{
  static const char *const styles[MSDAG_N_RELATIONS] = {
    [MSDAG_RELATION_FLOW] = "color=black",
    [MSDAG_RELATION_ANTI] = "color=\"#c0392b\", style=dashed, label=\" anti\"",
    [MSDAG_RELATION_OUTPUT] = "color=\"#1f6fb2\", style=dashed, label=\" output\"",
    [MSDAG_RELATION_INPUT] = "color=gray60, style=dotted, dir=none, constraint=false",
  };
  gboolean waits = FALSE;

  for (guint i = 0; i < later->n_waits; i++)
    waits |= later->waits[i] == edge->from && edge->relation != MSDAG_RELATION_INPUT;
  g_string_append_printf (out, "  k%u -> k%u [class=%s, %s%s]\n", edge->from, edge->to,
      msdag_relation_names[edge->relation], styles[edge->relation], waits ? ", penwidth=2.5" : "");
}

void
msdag_view_plan_dot (GString *out, const MsdagPlan *plan)
{
  guint n_edges;
  const MsdagEdge *edges = msdag_task_graph_get_edges (plan->tasks, &n_edges);

  g_string_append (out,
      "digraph plan {\n"
      "  graph [fontname=\"sans-serif\", fontsize=11, labeljust=l]\n"
      "  node [fontname=\"sans-serif\", fontsize=11, shape=box, style=filled]\n"
      "  edge [fontname=\"sans-serif\", fontsize=10]\n"
      "  label=\"");
  msdag_print_totals (out, plan->schedule);
  g_string_append (out,
      "\\lSolid: flow. Dashed: anti and output. Dotted: input, which orders nothing. "
      "Bold: a wait for an event.\\l\"\n");

  for (guint i = 0; i < plan->ir->inputs->len; i++) {
    const MsdagGraphInput *input = msdag_ir_input (plan->ir, i);
    g_autofree char *node = name_input_node (i);

    add_port (out, node, input->name, &input->spec);
  }
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    g_autofree char *node = g_strdup_printf ("output%u", i);

    add_port (out, node, output->name, &output->spec);
  }
  for (guint k = 0; k < plan->kernels->len; k++) {
    add_kernel (out, plan, k);
    add_port_edges (out, msdag_plan_get_kernel (plan, k), k);
  }
  for (guint i = 0; i < n_edges; i++)
    add_dependence (out, &edges[i], &plan->schedule->tasks[edges[i].to]);
  g_string_append (out, "}\n");
}
