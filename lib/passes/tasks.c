/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Hands the kernels to the scheduler, and the result to the verifier. */
#include "passes/passes.h"
#include "passes/speeds.h"
#include "passes/strips.h"
#include "passes/tile.h"
#include "schedule/verify.h"

#include <math.h>

static double
bytes_in_a_batch (const MsdagPlan *plan, const GPtrArray *arrays)
{
  double bytes = 0;

  for (guint i = 0; i < arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (arrays, i);
    gint64 items = MIN (array->items, msdag_plan_get_clock (plan, array->stage)->capacity);
    bytes += (double) items * (double) msdag_stage_item_bytes (array->stage);
  }
  return bytes;
}

static double
work_in_an_item (const MsdagPlan *plan, const MsdagStage *stage)
{
  return plan->info[stage->id].work * (double) msdag_shape_elements (stage->shape);
}

double
msdag_plan_get_work (const MsdagPlan *plan, const MsdagStage *stage)
{
  const GPtrArray *windows = msdag_plan_get_kernel (plan, plan->info[stage->id].kernel)->windows;
  double work = work_in_an_item (plan, stage);

  for (guint i = 0; i < windows->len; i++)
    work += work_in_an_item (plan, g_ptr_array_index (windows, i));
  return work * (double) msdag_plan_get_clock (plan, stage)->capacity;
}

/* A loop's threads each wait for one instruction before the next, however few they are. */
static double
estimate_computing (const MsdagPlan *plan, const MsdagStage *stage)
{
  const MsdagCycle *loop = msdag_plan_get_loop (plan, stage);
  const double work = MSDAG_CALL_FACTOR * msdag_plan_get_work (plan, stage);

  return fmax (work / MSDAG_WORK_PER_MICROSECOND,
      loop != NULL
          ? work / (double) msdag_shape_elements (loop->lanes) / MSDAG_LONE_WORK_PER_MICROSECOND
          : 0);
}

/* Arithmetic and memory overlap, but not wholly. */
static double
estimate_time (const MsdagPlan *plan, const MsdagKernel *kernel)
{
  const MsdagPatch *patch = plan->info[kernel->stage->id].patch;
  const double items = (double) msdag_plan_get_clock (plan, kernel->stage)->capacity;
  const double bytes =
      bytes_in_a_batch (plan, kernel->reads) + bytes_in_a_batch (plan, kernel->writes);
  const MsdagTile *tile = plan->info[kernel->stage->id].tile;
  const double computing = tile != NULL
      ? msdag_tile_time (plan, tile, (gint64) items) - MSDAG_LAUNCH_TIME
      : patch != NULL ? msdag_patch_time (plan, patch, (gint64) items) - MSDAG_LAUNCH_TIME
      : !plan->options.line_buffers && msdag_stage_has_lines (kernel->stage) &&
          msdag_plan_get_loop (plan, kernel->stage) == NULL
      ? msdag_pixel_kernel_time (plan, kernel->stage, (gint64) items) - MSDAG_LAUNCH_TIME
      : estimate_computing (plan, kernel->stage);

  return MSDAG_LAUNCH_TIME + hypot (computing, bytes / MSDAG_BYTES_PER_MICROSECOND);
}

static void
add_accesses (MsdagTaskGraph *tasks, const GPtrArray *arrays, gboolean writes)
{
  for (guint i = 0; i < arrays->len; i++)
    msdag_task_graph_add_access (tasks, ((MsdagArray *) g_ptr_array_index (arrays, i))->id, writes);
}

void
msdag_plan_schedule (MsdagPlan *plan)
{
  plan->tasks = msdag_task_graph_new ();
  for (guint i = 0; i < plan->kernels->len; i++) {
    MsdagKernel *kernel = g_ptr_array_index (plan->kernels, i);

    kernel->cost = estimate_time (plan, kernel);
    msdag_task_graph_add_task (plan->tasks, kernel->label, kernel->cost);
    add_accesses (plan->tasks, kernel->reads, FALSE);
    add_accesses (plan->tasks, kernel->writes, TRUE);
  }
  plan->schedule = msdag_schedule_new (plan->tasks, plan->options.scheduler, plan->options.streams);
}

static void
list_bytes (
    const MsdagPlan *plan, guint task, const GPtrArray *arrays, gboolean writes, GArray *accesses)
{
  for (guint i = 0; i < arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (arrays, i);
    MsdagAccess access = { task, array->id, array->offset, array->offset + array->size, writes };

    /* A slot's planes never share bytes, so one byte past the arena can stand for each. */
    if (array->kind == MSDAG_ARRAY_INPUT || array->kind == MSDAG_ARRAY_OUTPUT) {
      access.begin = plan->arena_size + array->pointer;
      access.end = access.begin + 1;
    }
    g_array_append_val (accesses, access);
  }
}

gboolean
msdag_plan_verify (const MsdagPlan *plan, GError **error)
{
  g_autoptr (GArray) accesses = g_array_new (FALSE, FALSE, sizeof (MsdagAccess));
  g_autofree const char **names = g_new (const char *, plan->kernels->len);

  for (guint i = 0; i < plan->kernels->len; i++) {
    const MsdagKernel *kernel = msdag_plan_get_kernel (plan, i);
    names[i] = kernel->label;
    list_bytes (plan, i, kernel->reads, FALSE, accesses);
    list_bytes (plan, i, kernel->writes, TRUE, accesses);
  }
  return msdag_schedule_verify (
      plan->schedule, names, (const MsdagAccess *) accesses->data, accesses->len, error);
}
