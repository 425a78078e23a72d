/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses batch size, depth, slices and streams where the user did not. */
#include "passes/passes.h"
#include "passes/ready.h"

#include <math.h>

#define MIB (1024.0 * 1024.0)
/* The bus is at its best from 1 MiB up, and the host's cost for a batch should vanish beside it. */
#define GPU_BATCH_BYTES (8 * MIB)
/* What stays in a core's cache. */
#define CPU_BATCH_BYTES (0.25 * MIB)
#define BATCH_ARENA_BYTES (512 * MIB)
#define MOST_FRAMES 64
/* Frames that stay on the device are gathered only to share the host's calls. */
#define MOST_DEVICE_FRAMES 8
/* Kernels that suit larger batches would be slow on the single frames of a live stream. */
#define MOST_GUESSED_FRAMES 4
/* A slow signal has no use for a batch of minutes. */
#define MOST_SECONDS 4
#define ENOUGH_SAMPLES 65536
/* Smaller bands lose more to the host's calls than they gain by overlap. */
#define BAND_BYTES (2.5 * MIB)
#define MOST_BANDS 8
#define MOST_SLICED_KERNELS 16
#define STREAMS 8
/* Video frames that share a run of a model, where the bus alone would be content with fewer. */
#define LEAST_MODEL_FRAMES 4

/* For each input item. */
typedef struct {
  double in, out, arena;
} Traffic;

static Traffic
measure_traffic (const MsdagPlan *plan)
{
  Traffic traffic = { 0 };

  for (guint i = 0; i < plan->arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (plan->arrays, i);
    const MsdagStage *stage = array->stage;
    double bytes = (double) msdag_stage_item_bytes (stage) * msdag_ratio_value (stage->pace) /
        (double) msdag_stage_chunk (stage);

    if (array->kind == MSDAG_ARRAY_INPUT)
      traffic.in += plan->options.device_inputs >> array->port & 1 ? 0 : bytes;
    else if (array->kind == MSDAG_ARRAY_OUTPUT)
      traffic.out += plan->options.device_outputs >> array->port & 1 ? 0 : bytes;
    else if (array->kind != MSDAG_ARRAY_STATE)
      traffic.arena += bytes;
  }
  return traffic;
}

static gboolean
has_bursts (const MsdagPlan *plan)
{
  for (guint i = 0; i < plan->ir->outputs->len; i++)
    if (msdag_plan_get_output (plan, i)->planes[0]->about.in_bursts)
      return TRUE;
  return FALSE;
}

static gboolean
can_slice (const MsdagPlan *plan)
{
  for (guint i = 0; i < plan->clocks->len; i++)
    if (msdag_ratio_value (g_array_index (plan->clocks, MsdagClock, i).pace) > 1)
      return FALSE;
  return msdag_ir_lead (plan->ir)->media == MSDAG_MEDIA_VIDEO && !has_bursts (plan);
}

static gboolean
has_output_before_the_last_row (const MsdagPlan *plan)
{
  g_autofree int *rows = g_new (int, plan->ir->stages->len);

  msdag_ready_rows (plan, 0, 2, rows);
  for (guint i = 0; i < plan->ir->outputs->len; i++)
    if (rows[msdag_plan_get_output (plan, i)->planes[0]->id] > 0)
      return TRUE;
  return FALSE;
}

static void
choose_slices (MsdagPlan *plan, Traffic traffic)
{
  MsdagPlanOptions *options = &plan->options;

  if (!can_slice (plan)) {
    if (options->slices > 1)
      msdag_plan_note (plan, "slices=1: only video is sliced, and not if it is held or padded");
    options->slices = 1;
  } else if (options->slices > 0) {
    options->slices = MIN (options->slices, MSDAG_MAX_SLICES);
    plan->always_slice = options->slices > 1;
  } else {
    double bands = fmin ((traffic.in + traffic.out) / BAND_BYTES, MOST_BANDS);
    gboolean pays = options->backend == MSDAG_BACKEND_CUDA && options->device_inputs == 0 &&
        options->device_outputs == 0 && bands >= 2 && plan->kernels->len <= MOST_SLICED_KERNELS &&
        has_output_before_the_last_row (plan);

    options->slices = pays ? (guint) bands : 1;
    msdag_plan_note (plan, "slices=%u: %s", options->slices,
        pays ? "a lone frame's upload, kernels and download can overlap"
             : "bands would cost more than their overlap gains");
  }
}

static gboolean
wants_batches (const MsdagPlan *plan)
{
  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = msdag_plan_stage (plan, id);
    if (stage->kind == MSDAG_STAGE_OPAQUE && stage->as.opaque.calls->wants_batches)
      return plan->options.backend == MSDAG_BACKEND_CUDA &&
          msdag_ir_lead (plan->ir)->media == MSDAG_MEDIA_VIDEO;
  }
  return FALSE;
}

static void
choose_batch_size (MsdagPlan *plan, Traffic traffic)
{
  const MsdagSpec *input = msdag_ir_lead (plan->ir);
  double target = plan->options.backend == MSDAG_BACKEND_CUDA ? GPU_BATCH_BYTES : CPU_BATCH_BYTES;
  gboolean on_device = (plan->options.device_inputs & 1) != 0;
  double bytes = fmax (fmax (traffic.in, traffic.out), on_device ? 0 : (double) input->item_size);
  double by_bus = round (target / fmax (bytes, 1)),
         by_arena = BATCH_ARENA_BYTES / fmax (traffic.arena, 1);
  double by_length = input->media == MSDAG_MEDIA_VIDEO
      ? (on_device ? MOST_DEVICE_FRAMES : MOST_FRAMES)
      : fmax (MOST_SECONDS * msdag_ratio_value (input->rate), ENOUGH_SAMPLES);
  if (wants_batches (plan))
    by_bus = (double) msdag_power_of_two ((gint64) fmax (by_bus, LEAST_MODEL_FRAMES));
  double items = plan->always_slice ? 1 : fmin (by_bus, fmin (by_arena, by_length));

  plan->options.batch_size = (guint) fmax (items, 1);
  msdag_plan_note (plan, "batch-size=%u: %s", plan->options.batch_size,
      plan->always_slice      ? "only a lone frame is sliced"
          : items == by_bus   ? "enough bytes to hide the cost of a launch"
          : items == by_arena ? "more would make the intermediate arrays too large"
                              : "more would gain nothing");
}

gint64
msdag_plan_guess_frames (const MsdagPlan *plan)
{
  const double by_bus = GPU_BATCH_BYTES / (double) msdag_ir_lead (plan->ir)->item_size;

  if (msdag_ir_lead (plan->ir)->media != MSDAG_MEDIA_VIDEO)
    return 1;
  return (gint64) CLAMP (plan->options.batch_size > 0 ? plan->options.batch_size
          : plan->options.device_inputs & 1           ? MOST_DEVICE_FRAMES
                                                      : by_bus,
      1, MOST_GUESSED_FRAMES);
}

static void
limit_batch_size (MsdagPlan *plan, const MsdagCycle *cycle)
{
  const MsdagStage *last = msdag_cycle_get_last (cycle);
  const guint wanted = plan->options.batch_size;
  guint size = (guint) CLAMP (last->pace.d / last->pace.n, 1, wanted);

  while (size > 1 && msdag_plan_count_items (plan, plan->info[last->id].clock, size) > 1)
    size /= 2;
  plan->options.batch_size = size;
  if (size < wanted)
    msdag_plan_note (plan, "batch-size=%u: a cycle takes its items one by one", size);
}

static void
choose_depth (MsdagPlan *plan, Traffic traffic)
{
  gboolean short_batches = (plan->options.device_inputs & 1) == 0 &&
      fmax (traffic.in, traffic.out) * plan->options.batch_size < 2 * MIB;
  gboolean on_cpu = plan->options.backend == MSDAG_BACKEND_CPU;

  plan->options.depth = on_cpu ? 3 : short_batches ? 12 : 4;
  msdag_plan_note (plan, "depth=%u: %s", plan->options.depth,
      !on_cpu && short_batches ? "short batches must cover the time that a thread takes to wake"
                               : "enough to keep every lane busy");
}

gboolean
msdag_pass_choose (MsdagPlan *plan, GError **error)
{
  MsdagPlanOptions *options = &plan->options;
  Traffic traffic = measure_traffic (plan);

  choose_slices (plan, traffic);
  if (options->batch_size == 0)
    choose_batch_size (plan, traffic);
  for (guint i = 0; i < plan->cycles->len; i++) {
    const MsdagCycle *cycle = g_ptr_array_index (plan->cycles, i);
    if (!cycle->is_loop)
      limit_batch_size (plan, cycle);
  }
  /* A header has one address for each input frame, which is too few for a burst. */
  if (msdag_plan_is_scattered (plan) && has_bursts (plan)) {
    options->batch_size = 1;
    msdag_plan_note (plan, "batch-size=1: frames in device memory are held or padded");
  }
  if (options->depth == 0)
    choose_depth (plan, traffic);
  options->depth = MIN (options->depth, MSDAG_MAX_DEPTH);
  options->streams = options->streams == 0 ? STREAMS : MIN (options->streams, MSDAG_MAX_STREAMS);
  if (options->memory_limit == 0)
    options->memory_limit = MSDAG_DEFAULT_MEMORY_LIMIT;
  return TRUE;
}

gboolean
msdag_plan_shrink (MsdagPlan *plan)
{
  MsdagPlanOptions *options = &plan->options;

  if (options->batch_size > 1)
    options->batch_size /= 2;
  else if (options->depth > 1)
    options->depth -= MAX (options->depth / 4, 1);
  else if (options->slices > 1)
    options->slices = 1;
  else
    return FALSE;
  plan->shrunk = TRUE;
  return TRUE;
}
