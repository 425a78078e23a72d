/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles a plan and fills its arena. */
#include "runtime/program-private.h"

#include "codegen/generate.h"

#include <math.h>

/* Enough groups to even out a GPU's load; kernels loop over the rest. */
#define GROUPS_PER_MULTIPROCESSOR 16
/* What pays for waking a CPU thread. */
#define WORK_PER_THREAD 2e5

static guint
choose_grid (const MsdagProgram *program, const MsdagStage *stage, gint64 groups)
{
  const MsdagDeviceInfo *info = msdag_device_get_info (program->device);
  double most = (double) info->multiprocessors * GROUPS_PER_MULTIPROCESSOR;

  if (info->backend == MSDAG_BACKEND_CPU)
    most = fmin (
        info->multiprocessors, ceil (msdag_plan_get_work (program->plan, stage) / WORK_PER_THREAD));
  return (guint) fmax (fmin ((double) groups, most), 1);
}

static gboolean
prepare_launch (MsdagProgram *program, MsdagLaunch *launch, const char *name, GError **error)
{
  *launch = (MsdagLaunch){
    .function = msdag_module_get_function (program->module, name, error),
    .label = "header",
    .grid = { 1, 1, 1 },
    .block = { 256, 1, 1 },
    .arguments = program->arguments,
  };
  return launch->function != NULL;
}

static gpointer
address_of (const MsdagProgram *program, const MsdagStage *stage)
{
  const MsdagArray *array = program->plan->info[stage->id].array;
  return array != NULL ? program->arena + array->offset : NULL;
}

static gboolean
prepare_opaque (MsdagProgram *program, MsdagStep *step, GError **error)
{
  const MsdagStage *stage = step->stage;
  gint64 capacity = msdag_power_of_two (msdag_plan_get_clock (program->plan, stage)->capacity);

  /* Its own array follows those that it reads. */
  step->arrays = g_new (gpointer, stage->n_reads + 1);
  step->numbers = g_new0 (double, stage->n_reads);
  for (guint k = 0; k < stage->n_reads; k++)
    step->arrays[k] = address_of (program, stage->reads[k]->source);
  step->arrays[stage->n_reads] = address_of (program, stage);
  step->opaque = stage->opaque->prepare (stage, program->device, capacity, error);
  return step->opaque != NULL;
}

static gboolean
prepare_step (MsdagProgram *program, guint index, GError **error)
{
  const MsdagKernel *kernel = g_ptr_array_index (program->plan->kernels, index);
  MsdagStep *step = &program->steps[index];
  gint64 groups;

  step->stage = kernel->stage;
  if (step->stage->kind == MSDAG_STAGE_OPAQUE)
    return prepare_opaque (program, step, error);

  g_autofree char *name = msdag_generate_kernel_name (program->plan, index);
  if (!prepare_launch (program, &step->launch, name, error))
    return FALSE;
  msdag_generate_extent (program->plan, index, &groups, &step->launch.block[0]);
  step->launch.grid[0] = choose_grid (program, step->stage, groups);
  step->launch.label = kernel->label;
  return TRUE;
}

static gboolean
upload (MsdagProgram *program, gsize offset, gconstpointer data, gsize size, GError **error)
{
  MsdagCopy copy = { program->arena + offset, data, size, 1, size, (gssize) size };
  return msdag_stream_copy (program->streams[0], MSDAG_COPY_UP, &copy, error);
}

static gboolean
fill_arena (MsdagProgram *program, GError **error)
{
  const MsdagPlan *plan = program->plan;
  const guint32 ring_position[] = { 0, program->headers.layout.ring_length };
  gboolean ok = msdag_stream_zero (program->streams[0], program->arena, plan->arena_size, error) &&
      upload (program, program->headers.layout.size, ring_position, sizeof ring_position, error);

  for (guint i = 0; ok && i < plan->arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (plan->arrays, i);
    if (array->kind == MSDAG_ARRAY_TABLE)
      ok = upload (program, array->offset, array->stage->data, array->size, error);
  }
  return msdag_stream_finish (program->streams[0], ok ? error : NULL) && ok;
}

static gboolean
set_up (MsdagProgram *program, gboolean as_graph, GError **error)
{
  const MsdagPlan *plan = program->plan;
  MsdagDevice *device = program->device;
  g_autofree char *source = msdag_generate_source (plan, error);

  if (source == NULL || (program->module = msdag_module_new (device, source, NULL, error)) == NULL)
    return FALSE;
  if ((program->arena = msdag_device_alloc (device, plan->arena_size, error)) == NULL ||
      !msdag_headers_init (&program->headers, device, plan, error) ||
      (program->streams[0] = msdag_stream_new (device, "compute 0", error)) == NULL ||
      !fill_arena (program, error) ||
      !prepare_launch (program, &program->fetch, MSDAG_FETCH_KERNEL, error))
    return FALSE;
  for (guint i = 0; i < plan->kernels->len; i++)
    if (!prepare_step (program, i, error))
      return FALSE;

  if (as_graph && !plan->has_opaque && !msdag_device_get_info (device)->traced)
    return msdag_program_build_graph (program, error);
  return msdag_program_build_streams (program, error);
}

MsdagProgram *
msdag_program_new (MsdagDevice *device, const MsdagPlan *plan, gboolean as_graph, GError **error)
{
  MsdagProgram *program = g_new0 (MsdagProgram, 1);

  program->device = device;
  program->plan = plan;
  program->arguments[0] = &program->arena;
  program->arguments[1] = &program->headers.ring;
  program->steps = g_new0 (MsdagStep, plan->kernels->len);
  program->n_streams = 1;
  if (!set_up (program, as_graph, error))
    g_clear_pointer (&program, msdag_program_free);
  return program;
}

static void
step_clear (MsdagStep *step)
{
  if (step->opaque != NULL)
    step->stage->opaque->free (step->opaque);
  msdag_event_free (step->finished);
  g_free (step->arrays);
  g_free (step->numbers);
}

void
msdag_program_free (MsdagProgram *program)
{
  for (guint i = 0; i < program->n_streams; i++)
    if (program->streams[i] != NULL)
      msdag_stream_finish (program->streams[i], NULL);
  msdag_launch_graph_free (program->graph);
  for (guint i = 0; i < program->plan->kernels->len; i++)
    step_clear (&program->steps[i]);
  for (guint i = 0; i < program->n_streams; i++) {
    msdag_event_free (program->borders[i]);
    msdag_stream_free (program->streams[i]);
  }
  msdag_headers_clear (&program->headers, program->device);
  msdag_device_free (program->device, program->arena);
  msdag_module_free (program->module);
  g_free (program->steps);
  g_free (program);
}

MsdagStream *
msdag_program_get_stream (const MsdagProgram *program)
{
  return program->streams[0];
}

gboolean
msdag_program_forget_history (MsdagProgram *program, GError **error)
{
  const MsdagPlan *plan = program->plan;

  return plan->history_size == 0 ||
      msdag_stream_zero (
          program->streams[0], program->arena + plan->history_offset, plan->history_size, error);
}
