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
  g_ptr_array_unref (kernel->inlined);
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
  g_array_unref (plan->clocks);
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

  for (guint i = 0; i < ir->outputs->len; i++)
    msdag_output_pack (ir, g_ptr_array_index (ir->outputs, i));
  *plan = (MsdagPlan){
    .ir = ir,
    .options = *options,
    .info = g_new (MsdagStageInfo, ir->stages->len),
    .clocks = g_array_new (FALSE, FALSE, sizeof (MsdagClock)),
    .arrays = g_ptr_array_new_with_free_func (g_free),
    .kernels = g_ptr_array_new_with_free_func (kernel_free),
    .output_offsets = g_new0 (gsize, ir->outputs->len),
    .notes = g_ptr_array_new_with_free_func (g_free),
  };
  g_array_set_clear_func (plan->clocks, clock_clear);
  for (guint id = 0; id < ir->stages->len; id++)
    plan->info[id] = (MsdagStageInfo){ .kernel = -1, .uniform = -1 };
  return plan;
}

static gboolean
refuse_size (const MsdagPlan *plan, gboolean sized, GError **error)
{
  if (!sized)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "One input item would make more than the limit of 2^30 elements in one array.");
  else
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "The graph needs %" G_GUINT64_FORMAT " bytes even with depth=1 and batch-size=1, but "
        "memory-limit is %" G_GUINT64_FORMAT ". Raise memory-limit, or make the frames, "
        "the history or the graph smaller.",
        MAX (plan->device_bytes, plan->pinned_bytes), plan->options.memory_limit);
  return FALSE;
}

/* Sizes, schedules and places the arrays, asking for less until they fit. */
static gboolean
fit_memory (MsdagPlan *plan, GError **error)
{
  for (;;) {
    gboolean sized = msdag_pass_size_arrays (plan);

    if (sized && plan->schedule == NULL)
      msdag_pass_schedule (plan);
    if (sized)
      msdag_pass_place (plan);
    if (sized && MAX (plan->device_bytes, plan->pinned_bytes) <= plan->options.memory_limit)
      break;
    if (!msdag_pass_shrink (plan))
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

MsdagPlan *
msdag_plan_new (MsdagIr *ir, const MsdagPlanOptions *options, GError **error)
{
  g_autoptr (MsdagPlan) plan = start_plan (ir, options);

  if (!msdag_plan_check_outputs (ir, error))
    return NULL;
  msdag_pass_sort (plan);
  msdag_pass_assign_clocks (plan);
  msdag_pass_merge (plan);
  msdag_pass_prune (plan);
  if (!msdag_pass_isolate (plan, error))
    return NULL;
  msdag_pass_fuse (plan);
  msdag_pass_make_kernels (plan);
  msdag_pass_choose (plan);
  if (!fit_memory (plan, error) || !msdag_plan_verify (plan, error))
    return NULL;
  return g_steal_pointer (&plan);
}
