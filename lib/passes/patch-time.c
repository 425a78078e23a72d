/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Estimates what a patch costs. */
#include "passes/patch.h"

#include "passes/speeds.h"

#include <math.h>

/* What one thread by itself can do, in microseconds. */
#define LOAD_LATENCY 0.4
#define THREAD_WORK_PER_MICROSECOND 900.0
/* With fewer, a GPU is partly idle. */
#define ENOUGH_THREADS 40000
/* A thread that makes one pixel has too few loads on their way to keep the memory busy. */
#define PIXELS_PER_MICROSECOND 3e5

/* With more registers, too few threads fit to hide the time that loads take. */
#define FREE_REGISTERS 64
#define MOST_REGISTERS 180
/* Bounds the time to compile, and keeps a step in the instruction cache. */
#define MOST_WORK_IN_A_STEP 2000

/* The loop, its addresses and its tests for the border. */
#define WORK_OF_A_STEP 16
#define WORK_OF_A_ROW 6
/* The widest load. A thread that takes more of a row no longer shares loads with its neighbours. */
#define CHUNK_BYTES 16.0
/* A run should be this many times as long as its lead. */
#define STEPS_PER_LEAD 5

static double
count_new (const MsdagPatch *patch, const MsdagPart *part)
{
  return (double) msdag_part_new_rows (part) * msdag_extent_count (part->x) *
      msdag_patch_channels (patch, part);
}

static double
count_old (const MsdagPatch *patch, const MsdagPart *part)
{
  const int rows = msdag_extent_count (part->y) - msdag_part_new_rows (part);
  return part->has_window ? (double) rows * part->old_columns * msdag_patch_channels (patch, part)
                          : 0;
}

static double
count_words (const MsdagPart *part)
{
  return msdag_type_size (part->stage->type) > 4 ? 2 : 1;
}

/* Old rows are always live. New ones pass through, mostly one stage and one channel at a time. */
static double
count_registers (const MsdagPatch *patch)
{
  double always = 0, passing = 0;

  for (guint i = 0; i < patch->n_parts; i++) {
    const MsdagPart *part = &patch->parts[i];
    const double fresh = count_new (patch, part) * count_words (part);

    always += count_old (patch, part) * count_words (part);
    if (part->kind == MSDAG_PART_LOADED)
      always += fresh * fmin ((double) msdag_type_size (part->stage->type) / 4, 1);
    else if (part->has_window)
      passing = fmax (passing, fresh / msdag_patch_channels (patch, part));
  }
  return always + 1.5 * passing;
}

static double
find_memory_work (const MsdagPatch *patch, const MsdagPart *part)
{
  const double size = (double) msdag_type_size (part->stage->type);
  const double stride = part->x.step * size, bytes = count_new (patch, part) * size;
  const int lines = msdag_part_new_rows (part) * msdag_patch_channels (patch, part);

  return lines * WORK_OF_A_ROW + 3 * bytes / fmin (stride, CHUNK_BYTES) +
      0.25 * bytes * fmax (stride / CHUNK_BYTES, 1) * fmax (stride / CHUNK_BYTES, 1);
}

static double
find_cost (const MsdagStage *stage)
{
  return stage->cost - stage->as.map.folding_cost;
}

/* Whether neighbouring pixels of an inlined stage may come from anywhere, as in a transposition. */
static gboolean
gathers (const MsdagPlan *plan, const MsdagStage *stage)
{
  for (guint k = 0; msdag_plan_is_inlined (plan, stage) && k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];

    if (msdag_stage_has_time (read->source) && (read->y.all || gathers (plan, read->source)))
      return TRUE;
  }
  return FALSE;
}

static double
find_work (const MsdagPlan *plan, const MsdagPatch *patch, const MsdagPart *part)
{
  const double moves = count_old (patch, part);

  if (part->is_stored)
    return count_new (patch, part) * find_cost (part->stage) + find_memory_work (patch, part);
  if (part->kind == MSDAG_PART_LOADED)
    return moves + find_memory_work (patch, part);
  if (part->kind == MSDAG_PART_COMPUTED)
    return moves + count_new (patch, part) * find_cost (part->stage);
  /* In a wider strip, the loads of neighbouring threads lie further apart. */
  return moves +
      count_new (patch, part) * MSDAG_CALL_FACTOR * fmax (plan->info[part->stage->id].work, 1) *
      (1 + patch->size.columns / (gathers (plan, part->stage) ? 8.0 : 48.0));
}

static int
count_steps (const MsdagPatch *patch)
{
  return msdag_divide_up (patch->parts[0].stage->shape.y, patch->parts[0].y.step);
}

int
msdag_patch_runs (const MsdagPatch *patch, gint64 frames)
{
  const int steps = count_steps (patch), long_run = 2 + STEPS_PER_LEAD * msdag_patch_lead (patch);
  const gint64 to_fill = msdag_scale_ceil (ENOUGH_THREADS, 1, frames * msdag_patch_lanes (patch));

  return (int) MIN (MAX (to_fill, steps / long_run), steps);
}

double
msdag_patch_step_work (const MsdagPlan *plan, const MsdagPatch *patch)
{
  double work = WORK_OF_A_STEP;

  for (guint i = 0; i < patch->n_parts; i++)
    work += find_work (plan, patch, &patch->parts[i]);
  return count_registers (patch) > MOST_REGISTERS || work > MOST_WORK_IN_A_STEP ? INFINITY : work;
}

double
msdag_patch_crowding (const MsdagPatch *patch)
{
  return 1 + fmax (count_registers (patch) - FREE_REGISTERS, 0) / (2 * MOST_REGISTERS);
}

double
msdag_thread_time (double work, double waits)
{
  return work / THREAD_WORK_PER_MICROSECOND + waits * LOAD_LATENCY;
}

double
msdag_patch_time (const MsdagPlan *plan, const MsdagPatch *patch, gint64 frames)
{
  const double runs = msdag_patch_runs (patch, frames), steps = ceil (count_steps (patch) / runs);
  double of_run = steps * msdag_patch_step_work (plan, patch);

  for (guint i = 0; i < patch->n_parts; i++)
    of_run += find_work (plan, patch, &patch->parts[i]) * patch->parts[i].lead;

  const double of_all = of_run * runs * (double) frames * msdag_patch_lanes (patch) /
      MSDAG_WORK_PER_MICROSECOND * msdag_patch_crowding (patch);
  return MSDAG_LAUNCH_TIME +
      hypot (of_all, msdag_thread_time (of_run, steps + msdag_patch_lead (patch)));
}

double
msdag_pixel_kernel_time (const MsdagPlan *plan, const MsdagStage *stage, gint64 frames)
{
  const double pixel = WORK_OF_A_STEP + WORK_OF_A_ROW +
      MSDAG_CALL_FACTOR * plan->info[stage->id].work * msdag_stage_unrolled (stage);
  const double pixels = (double) frames * stage->shape.y * stage->shape.x;

  return MSDAG_LAUNCH_TIME +
      hypot (pixel * pixels / MSDAG_WORK_PER_MICROSECOND,
          msdag_thread_time (pixel, 1) + pixels / PIXELS_PER_MICROSECOND);
}

double
msdag_array_time (const MsdagStage *stage)
{
  return (double) msdag_stage_item_bytes (stage) / MSDAG_BYTES_PER_MICROSECOND;
}
