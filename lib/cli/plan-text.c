/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan for people to read. */
#include "cli/print.h"
#include "cli/views.h"

const char *const msdag_backend_names[] = { "cuda", "cpu", NULL };

const char *
msdag_view_array_kind (const MsdagArray *array)
{
  static const char *const names[] = {
    [MSDAG_ARRAY_BATCH] = "batch",
    [MSDAG_ARRAY_RING] = "ring",
    [MSDAG_ARRAY_STATE] = "state",
    [MSDAG_ARRAY_TABLE] = "table",
    [MSDAG_ARRAY_INPUT] = "input",
    [MSDAG_ARRAY_OUTPUT] = "output",
  };

  return names[array->kind];
}

char *
msdag_view_stage_label (const MsdagStage *stage)
{
  return stage->name ? g_strdup_printf ("%s: %s", stage->name, stage->role)
                     : g_strdup (stage->role);
}

static void
add_cell (GString *rows, const char *text)
{
  msdag_print_text (rows, text);
  g_string_append_c (rows, '\t');
}

static void
take_cell (GString *rows, char *text)
{
  add_cell (rows, text);
  g_free (text);
}

static char *
format_size (guint64 bytes)
{
  char *size = g_format_size_full (bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_auto (GStrv) parts = g_strsplit (size, "\u00a0", -1);

  g_free (size);
  return g_strjoinv (" ", parts);
}

static void
add_port (GString *rows, const char *name, const MsdagSpec *spec)
{
  add_cell (rows, name);
  take_cell (rows, msdag_spec_to_string (spec));
  take_cell (rows, format_size (spec->item_size));
  g_string_append_printf (rows, "%.8g\t", msdag_ratio_value (spec->rate));
}

static void
add_input (GString *rows, const MsdagPlan *plan, const MsdagGraphInput *input)
{
  guint uploaded = 0;

  for (int plane = 0; plane < input->spec.n_planes; plane++)
    uploaded += plan->inputs[input->index].uploads[plane] != FALSE;
  add_port (rows, input->name, &input->spec);
  g_string_append_printf (rows, "uploads %u of ", uploaded);
  msdag_print_count (rows, input->spec.n_planes, "plane");
  g_string_append_c (rows, '\n');
}

static void
list_ports (GString *rows, const MsdagPlan *plan)
{
  g_string_append (rows, "name\tformat\titem\titems/s\t\n");
  for (guint i = 0; i < plan->ir->inputs->len; i++)
    add_input (rows, plan, msdag_ir_input (plan->ir, i));
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    gint64 lookahead = msdag_plan_get_lookahead (plan, i);

    add_port (rows, output->name, &output->spec);
    if (lookahead > 0)
      msdag_print_count (g_string_append (rows, "waits for "), lookahead, "more input item");
    g_string_append_c (rows, '\n');
  }
}

static void
list_settings (GString *rows, const MsdagPlan *plan)
{
  const MsdagPlanOptions *options = &plan->options;

  g_string_append_printf (rows,
      "backend=%s scheduler=%s streams=%u batch-size=%u depth=%u slices=%u fuse=%s\n",
      msdag_backend_names[options->backend], msdag_scheduler_names[options->scheduler],
      options->streams, options->batch_size, options->depth, options->slices,
      options->fuse ? "true" : "false");
}

static void
add_arrays (GString *rows, const GPtrArray *arrays)
{
  for (guint i = 0; i < arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (arrays, i);
    g_string_append_printf (rows, "%sa%u", i ? " " : "", array->id);
  }
  g_string_append_c (rows, '\t');
}

static void
list_kernels (GString *rows, const MsdagPlan *plan)
{
  g_string_append (rows, "kernel\tname\tshape\treads\twrites\tfused into it\n");
  for (guint k = 0; k < plan->kernels->len; k++) {
    const MsdagKernel *kernel = msdag_plan_get_kernel (plan, k);

    g_string_append_printf (rows, "k%u\t", k);
    add_cell (rows, kernel->label);
    take_cell (rows, msdag_shape_to_string (kernel->stage->shape));
    add_arrays (rows, kernel->reads);
    add_arrays (rows, kernel->writes);
    for (guint i = 0; i < kernel->fused->len; i++) {
      g_autofree char *label = msdag_view_stage_label (g_ptr_array_index (kernel->fused, i));
      msdag_print_text (g_string_append (rows, i ? ", " : ""), label);
    }
    g_string_append_c (rows, '\n');
  }
}

static void
list_schedule (GString *rows, const MsdagPlan *plan)
{
  g_string_append (rows, "kernel\tlayer\tbranch\tstream\tstart\tend\tevents\n");
  for (guint turn = 0; turn < plan->schedule->n_tasks; turn++) {
    guint k = plan->schedule->order[turn];
    const MsdagPlacement *place = &plan->schedule->tasks[k];

    g_string_append_printf (rows, "k%u\t%u\t%u\t%u\t%.1f\t%.1f\t", k, place->layer, place->branch,
        place->stream, place->start, place->end);
    for (guint i = 0; i < place->n_waits; i++)
      g_string_append_printf (rows, "%s k%u", i ? "" : "waits for", place->waits[i]);
    if (place->signals)
      g_string_append (rows, place->n_waits ? "; records" : "records");
    g_string_append_c (rows, '\n');
  }
}

static void
list_totals (GString *rows, const MsdagPlan *plan)
{
  double work = 0;

  for (guint k = 0; k < plan->schedule->n_tasks; k++)
    work += plan->schedule->tasks[k].end - plan->schedule->tasks[k].start;
  msdag_print_count (rows, plan->kernels->len, "kernel");
  msdag_print_totals (g_string_append (rows, ", "), plan->schedule);
  g_string_append_printf (rows, "\nA full batch computes in about %.1f us (%.1f us in series).\n",
      plan->schedule->makespan, work);
}

static void
list_dependences (GString *rows, const MsdagPlan *plan)
{
  guint n_edges;
  const MsdagEdge *edges = msdag_task_graph_get_edges (plan->tasks, &n_edges);

  for (const MsdagEdge *edge = edges; edge < edges + n_edges; edge++) {
    g_string_append_printf (
        rows, "k%u -> k%u\t%s\t", edge->from, edge->to, msdag_relation_names[edge->relation]);
    if (edge->array < plan->arrays->len)
      g_string_append_printf (rows, "a%u", edge->array);
    g_string_append_c (rows, '\n');
  }
}

static void
list_arrays (GString *rows, const MsdagPlan *plan)
{
  g_string_append (rows, "array\tkind\tname\ttype\tshape\titems\tsize\n");
  for (guint i = 0; i < plan->arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (plan->arrays, i);

    g_string_append_printf (rows, "a%u\t%s\t", array->id, msdag_view_array_kind (array));
    take_cell (rows, msdag_view_stage_label (array->stage));
    add_cell (rows, msdag_type_name (array->stage->type));
    take_cell (rows, msdag_shape_to_string (array->stage->shape));
    g_string_append_printf (rows, "%" G_GINT64_FORMAT "\t", array->items);
    if (array->size > 0)
      take_cell (rows, format_size (array->size));
    g_string_append_c (rows, '\n');
  }
}

static void
list_memory (GString *rows, const MsdagPlan *plan)
{
  const struct {
    const char *name;
    guint64 bytes;
    const char *meaning;
  } parts[] = {
    { "arena", plan->arena_size, "arrays between kernels, history and tables" },
    { "slot", plan->slot_size, "one batch's input and outputs" },
    { "device", plan->device_bytes, "in all, at full depth" },
    { "pinned", plan->pinned_bytes, "likewise" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++) {
    add_cell (rows, parts[i].name);
    take_cell (rows, format_size (parts[i].bytes));
    g_string_append_printf (rows, "%s\n", parts[i].meaning);
  }
}

static void
list_notes (GString *rows, const MsdagPlan *plan)
{
  for (guint i = 0; i < plan->notes->len; i++) {
    msdag_print_text (rows, g_ptr_array_index (plan->notes, i));
    g_string_append_c (rows, '\n');
  }
}

void
msdag_view_plan_text (GString *out, const MsdagPlan *plan)
{
  static const struct {
    const char *title;
    void (*list) (GString *rows, const MsdagPlan *plan);
  } sections[] = {
    { "Plan", list_totals },
    { "Settings", list_settings },
    { "Ports", list_ports },
    { "Kernels", list_kernels },
    { "Schedule, in estimated microseconds", list_schedule },
    { "Dependences", list_dependences },
    { "Arrays", list_arrays },
    { "Memory", list_memory },
    { "Notes", list_notes },
  };

  for (guint i = 0; i < G_N_ELEMENTS (sections); i++) {
    g_autoptr (GString) rows = g_string_new (NULL);

    sections[i].list (rows, plan);
    if (rows->len == 0)
      continue;
    g_string_append_printf (out, "%s%s\n", i ? "\n" : "", sections[i].title);
    msdag_print_table (out, rows->str);
  }
}
