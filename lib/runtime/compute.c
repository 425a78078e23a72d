/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles a plan and fills its arena. */
#include "runtime/compute-private.h"

#include "codegen/generate.h"

#include <math.h>

/* Enough groups to even out the load; kernels loop over the rest. */
#define GROUPS_PER_MULTIPROCESSOR 32
/* The least work for which it is worth waking a CPU thread. */
#define WORK_PER_THREAD 2e5

static guint
choose_grid (const MsdagCompute *lane, const MsdagStage *stage, gint64 groups)
{
  const MsdagDeviceInfo *info = msdag_device_get_info (lane->device);
  double most = (double) info->multiprocessors * GROUPS_PER_MULTIPROCESSOR;

  if (info->backend == MSDAG_BACKEND_CPU)
    most = fmin (most, ceil (msdag_plan_get_work (lane->plan, stage) / WORK_PER_THREAD));
  return (guint) fmax (fmin ((double) groups, most), 1);
}

static gpointer
address_of (const MsdagCompute *lane, const MsdagStage *stage)
{
  const MsdagArray *array = lane->plan->info[stage->id].array;
  return array != NULL ? lane->arena + array->offset : NULL;
}

static gboolean
prepare_opaque (MsdagCompute *lane, MsdagKernelLaunch *step, gboolean as_graphs, GError **error)
{
  const MsdagStage *stage = step->stage;
  const MsdagOpaqueSetup setup = { lane->device,
    msdag_power_of_two (msdag_plan_get_clock (lane->plan, stage)->capacity), as_graphs };

  /* Its own array follows those that it reads. */
  step->arrays = g_new (gpointer, stage->n_reads + 1);
  step->numbers = g_new0 (double, stage->n_reads);
  for (guint k = 0; k < stage->n_reads; k++)
    step->arrays[k] = address_of (lane, stage->reads[k]->source);
  step->arrays[stage->n_reads] = address_of (lane, stage);
  step->opaque = stage->as.opaque.calls->prepare (stage, &setup, error);
  return step->opaque != NULL;
}

static gboolean
prepare_step (MsdagCompute *lane, guint index, gboolean as_graphs, GError **error)
{
  const MsdagKernel *kernel = msdag_plan_get_kernel (lane->plan, index);
  MsdagKernelLaunch *step = &lane->steps[index];
  gint64 groups;

  step->stage = kernel->stage;
  if (step->stage->kind == MSDAG_STAGE_OPAQUE)
    return prepare_opaque (lane, step, as_graphs, error);

  g_autofree char *name = msdag_generate_kernel_name (lane->plan, index);
  step->launch = (MsdagLaunch){
    .function = msdag_module_get_function (lane->module, name, error),
    .label = kernel->label,
    .grid = { 1, 1, 1 },
    .block = { 1, 1, 1 },
    .arguments = lane->arguments,
  };
  msdag_generate_extent (lane->plan, index, &groups, &step->launch.block[0]);
  step->launch.grid[0] = choose_grid (lane, step->stage, groups);
  return step->launch.function != NULL;
}

static gboolean
upload (MsdagCompute *lane, gsize offset, gconstpointer data, gsize size, GError **error)
{
  MsdagCopy copy = { lane->arena + offset, data, size, 1, size, (gssize) size };
  return msdag_stream_copy (lane->streams[0], MSDAG_COPY_UP, &copy, error);
}

static gboolean
fill_arena (MsdagCompute *lane, GError **error)
{
  const MsdagPlan *plan = lane->plan;
  gboolean ok = msdag_compute_forget_history (lane, error) &&
      (!plan->counts ||
          msdag_stream_zero (lane->streams[0], lane->arena, sizeof (MsdagCounts), error));

  for (guint i = 0; ok && i < plan->arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (plan->arrays, i);
    if (array->kind == MSDAG_ARRAY_TABLE)
      ok = upload (lane, array->offset, array->stage->as.table, array->size, error);
  }
  return msdag_stream_finish (lane->streams[0], ok ? error : NULL) && ok;
}

static gboolean
set_up (MsdagCompute *lane, MsdagBlockPool *blocks, gboolean as_graph, GError **error)
{
  const MsdagPlan *plan = lane->plan;
  MsdagDevice *device = lane->device;
  g_autofree char *source = msdag_generate_source (plan);

  if ((lane->module = msdag_module_new (device, source, NULL, error)) == NULL)
    return FALSE;
  if ((lane->arena = msdag_device_alloc (device, MAX (plan->arena_size, 1), error)) == NULL ||
      !msdag_headers_init (&lane->headers, device, blocks, plan, error) ||
      (lane->streams[0] = msdag_stream_new (device, "compute 0", error)) == NULL ||
      !fill_arena (lane, error))
    return FALSE;
  for (guint i = 0; i < plan->kernels->len; i++)
    if (!prepare_step (lane, i, as_graph, error))
      return FALSE;
  return msdag_compute_prepare_dispatch (
      lane, as_graph && !msdag_device_get_info (device)->traced, error);
}

MsdagCompute *
msdag_compute_new (MsdagDevice *device, MsdagBlockPool *blocks, const MsdagPlan *plan,
    gboolean as_graph, GError **error)
{
  MsdagCompute *lane = g_new0 (MsdagCompute, 1);

  lane->device = device;
  lane->plan = plan;
  lane->arguments[0] = &lane->arena;
  lane->arguments[1] = &lane->header;
  lane->steps = g_new0 (MsdagKernelLaunch, plan->kernels->len);
  lane->n_streams = 1;
  if (!set_up (lane, blocks, as_graph, error))
    g_clear_pointer (&lane, msdag_compute_free);
  return lane;
}

static void
step_clear (MsdagKernelLaunch *step)
{
  if (step->opaque != NULL)
    step->stage->as.opaque.calls->free (step->opaque);
  g_free (step->arrays);
  g_free (step->numbers);
}

static void
bundle_launch_clear (MsdagBundleLaunch *launch, guint n_headers)
{
  for (guint i = 0; launch->graphs != NULL && i < n_headers; i++)
    msdag_launch_graph_free (launch->graphs[i]);
  g_free (launch->graphs);
  msdag_event_free (launch->finished);
}

void
msdag_compute_free (MsdagCompute *lane)
{
  for (guint i = 0; i < lane->n_streams; i++)
    if (lane->streams[i] != NULL)
      msdag_stream_finish (lane->streams[i], NULL);
  for (guint i = 0; lane->bundles != NULL && i < lane->bundles->len; i++)
    bundle_launch_clear (&lane->launches[i], lane->headers.count);
  g_free (lane->launches);
  g_clear_pointer (&lane->bundles, g_ptr_array_unref);
  for (guint i = 0; i < lane->plan->kernels->len; i++)
    step_clear (&lane->steps[i]);
  for (guint i = 0; i < lane->n_streams; i++) {
    msdag_event_free (lane->borders[i]);
    msdag_stream_free (lane->streams[i]);
  }
  msdag_headers_clear (&lane->headers, lane->device);
  msdag_device_free (lane->device, lane->arena);
  msdag_module_free (lane->module);
  g_free (lane->steps);
  g_free (lane);
}

MsdagStream *
msdag_compute_get_stream (const MsdagCompute *lane)
{
  return lane->streams[0];
}

gboolean
msdag_compute_fetch_count (MsdagCompute *lane, MsdagStream *stream, MsdagCounts *to, GError **error)
{
  MsdagCopy copy = { (guint8 *) to, lane->arena, sizeof *to, 1, sizeof *to, sizeof *to };
  return msdag_stream_copy (stream, MSDAG_COPY_DOWN, &copy, error);
}

gboolean
msdag_compute_forget_history (MsdagCompute *lane, GError **error)
{
  const MsdagPlan *plan = lane->plan;

  return plan->history_size == 0 ||
      msdag_stream_zero (
          lane->streams[0], lane->arena + plan->history_offset, plan->history_size, error);
}
