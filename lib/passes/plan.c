/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a lowered graph to a plan: the list of passes. */
#include "formats/ports.h"
#include "passes/passes.h"

static void
clock_clear (gpointer clock)
{
  g_free (((MsdagClock *) clock)->terms);
}

static void
kernel_free (gpointer data)
{
  MsdagKernel *kernel = data;

  g_free (kernel->label);
  g_ptr_array_unref (kernel->fused);
  g_ptr_array_unref (kernel->windows);
  g_ptr_array_unref (kernel->reads);
  g_ptr_array_unref (kernel->writes);
  g_free (kernel);
}

void
msdag_plan_free (MsdagPlan *plan)
{
  if (plan == NULL)
    return;
  g_clear_pointer (&plan->schedule, msdag_schedule_free);
  g_clear_pointer (&plan->tasks, msdag_task_graph_free);
  g_ptr_array_unref (plan->notes);
  g_ptr_array_unref (plan->kernels);
  g_ptr_array_unref (plan->arrays);
  g_ptr_array_unref (plan->cycles);
  g_array_unref (plan->clocks);
  g_free (plan->inputs);
  g_free (plan->output_offsets);
  g_free (plan->info);
  msdag_ir_free (plan->ir);
  g_free (plan);
}

void
msdag_plan_note (MsdagPlan *plan, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_ptr_array_add (plan->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

static MsdagPlan *
start_plan (MsdagIr *ir, const MsdagPlanOptions *options)
{
  MsdagPlan *plan = g_new (MsdagPlan, 1);

  *plan = (MsdagPlan){
    .ir = ir,
    .options = *options,
    .inputs = g_new0 (MsdagInputInfo, ir->inputs->len),
    .clocks = g_array_new (FALSE, FALSE, sizeof (MsdagClock)),
    .cycles = g_ptr_array_new (),
    .arrays = g_ptr_array_new_with_free_func (g_free),
    .kernels = g_ptr_array_new_with_free_func (kernel_free),
    .output_offsets = g_new0 (gsize, ir->outputs->len),
    .notes = g_ptr_array_new_with_free_func (g_free),
  };
  g_array_set_clear_func (plan->clocks, clock_clear);
  return plan;
}

/* Adds the stages that write each output in its format. */
static gboolean
pack_outputs (MsdagPlan *plan, GError **error)
{
  MsdagIr *ir = plan->ir;

  if (!msdag_plan_check_outputs (ir, error))
    return FALSE;
  for (guint i = 0; i < ir->outputs->len; i++)
    msdag_output_pack (ir, g_ptr_array_index (ir->outputs, i));
  msdag_plan_adopt_stages (plan, 0);
  return TRUE;
}

static gboolean
parse_code (MsdagPlan *plan, GError **error)
{
  for (guint id = 0; id < plan->ir->stages->len; id++) {
    MsdagStage *stage = msdag_plan_stage (plan, id);
    if (msdag_stage_has_code (stage) && !msdag_code_parse (stage, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
refuse_size (const MsdagPlan *plan, gboolean sized, GError **error)
{
  if (!sized)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "One input item would make more than the limit of 2^30 elements in one array.");
  else
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "The graph needs %" G_GUINT64_FORMAT " bytes%s even with depth=1 and batch-size=1, but "
        "memory-limit is %" G_GUINT64_FORMAT ". Raise memory-limit, or make the frames, "
        "the history or the graph smaller.",
        msdag_plan_get_bytes (plan),
        plan->options.integrated ? " of pinned and device memory together" : "",
        plan->options.memory_limit);
  return FALSE;
}

/* Sizes, schedules and places the arrays, asking for less until they fit. */
static gboolean
fit_memory (MsdagPlan *plan, GError **error)
{
  for (;;) {
    gboolean sized = msdag_plan_size_arrays (plan);

    if (sized && plan->schedule == NULL)
      msdag_plan_schedule (plan);
    if (sized)
      msdag_plan_place (plan);
    if (sized && msdag_plan_get_bytes (plan) <= plan->options.memory_limit)
      break;
    if (!msdag_plan_shrink (plan))
      return refuse_size (plan, sized, error);
  }
  if (plan->shrunk)
    msdag_plan_note (plan, "batch-size=%u depth=%u slices=%u: shrunk to fit memory-limit",
        plan->options.batch_size, plan->options.depth, plan->options.slices);
  return TRUE;
}

gboolean
msdag_plan_check_outputs (const MsdagIr *ir, GError **error)
{
  if (ir->outputs->len <= MSDAG_MAX_OUTPUTS)
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
      "The graph has %u outputs and reports; the limit is %d.", ir->outputs->len,
      MSDAG_MAX_OUTPUTS);
  return FALSE;
}

static const struct {
  const char *name;
  MsdagPass *run;
} passes[] = {
  { "pack", pack_outputs },
  { "history", msdag_pass_narrow_history },
  { "sort", msdag_pass_sort },
  { "filters", msdag_pass_expand_filters },
  { "cycles", msdag_pass_find_cycles },
  { "clocks", msdag_pass_assign_clocks },
  { "prune", msdag_pass_prune },
  { "parse", parse_code },
  { "merge", msdag_pass_merge },
  { "loops", msdag_pass_choose_loops },
  { "isolate", msdag_pass_isolate },
  { "fuse", msdag_pass_fuse },
  { "windows", msdag_pass_find_windows },
  { "registers", msdag_pass_choose_patches },
  { "arrays", msdag_pass_make_arrays },
  { "kernels", msdag_pass_make_kernels },
  { "choose", msdag_pass_choose },
  { "fit", fit_memory },
};

const char *
msdag_plan_get_pass_name (guint pass)
{
  return pass < G_N_ELEMENTS (passes) ? passes[pass].name : NULL;
}

MsdagPlan *
msdag_plan_new_until (MsdagIr *ir, const MsdagPlanOptions *options, guint last_pass, GError **error)
{
  g_autoptr (MsdagPlan) plan = start_plan (ir, options);

  for (guint i = 0; i <= last_pass; i++)
    if (!passes[i].run (plan, error))
      return NULL;
  return g_steal_pointer (&plan);
}

MsdagPlan *
msdag_plan_new (MsdagIr *ir, const MsdagPlanOptions *options, GError **error)
{
  g_autoptr (MsdagPlan) plan = msdag_plan_new_until (ir, options, G_N_ELEMENTS (passes) - 1, error);
  return plan != NULL && msdag_plan_verify (plan, error) ? g_steal_pointer (&plan) : NULL;
}
