/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* On a GPU, a thread owns a strip of a few columns, and walks down it in steps. Each step makes a
 * patch of a few rows. All that the patch depends on lies in windows, which are arrays with
 * constant indices, and so registers. Rows that the next step needs too slide up, and are not made
 * again. */
#pragma once

#include "passes/plan.h"

/* What one step needs of a stage along y or x. At step or strip i, those are its indices from
 * i `step` + `lo` to i `step` + `hi`. All are 0 for an axis that the stage lacks. */
typedef struct {
  int step, lo, hi;
  gboolean passes_edge;  /* indices outside the frame are read, and stand for the edge */
  gboolean repeats_edge; /* the window copies its edge there, since its sources cannot see to it */
} MsdagExtent;

typedef enum {
  MSDAG_PART_COMPUTED, /* from other parts, by code that is given constant indices */
  MSDAG_PART_LOADED,   /* from an array, in wide chunks */
  MSDAG_PART_CALLED,   /* one element at a time, as in a kernel with no patch */
} MsdagPartKind;

/* A stage, as one kernel's patch uses it. */
typedef struct {
  const MsdagStage *stage;
  MsdagPartKind kind;
  /* If it is loaded or stored: whose array that is, and the C for which item. A delay loads an
   * earlier item of its source. */
  const MsdagStage *array_stage;
  const char *item;
  MsdagExtent y, x;
  gboolean is_stored;  /* by this kernel */
  gboolean slides;     /* its window keeps rows from the step before */
  gboolean has_window; /* otherwise it is worked out at each access */
  int lead;            /* how many steps ahead of its first patch a thread starts on it */
  int old_columns;     /* how many columns of the oldest row are still read */
} MsdagPart;

/* In pixels of the largest stored stage. */
typedef struct {
  int rows, columns;
  gboolean by_channel; /* a thread makes one channel, and not all */
  gboolean is_fresh;   /* nothing slides: each step makes all the rows that it needs */
} MsdagPatchSize;

typedef struct MsdagPatch {
  MsdagPatchSize size;
  guint n_parts;
  MsdagPart parts[]; /* by falling id. The first is the kernel's own stage. */
} MsdagPatch;

/* patch.c */

/* Whether the read's accesses move with the pixel, so that its source is a part too. */
gboolean msdag_read_is_part (const MsdagRead *read);
/* The patch of a kernel that has several `stores`, which nothing reads, or just one. `stages` has
 * those and all that may be parts, by falling id. NULL if the size does not suit them, or if a
 * stage that exists only in patches would have to be called. Free it with g_free(). */
MsdagPatch *msdag_patch_new (
    const MsdagPlan *plan, const GPtrArray *stores, const GPtrArray *stages, MsdagPatchSize size);
/* NULL if the stage is no part of it. */
const MsdagPart *msdag_patch_find (const MsdagPatch *patch, const MsdagStage *stage);
/* The most `lead` of its parts. */
int msdag_patch_lead (const MsdagPatch *patch);

/* patch-time.c: estimates, in microseconds. */

/* One thread's instructions for a step. Infinite if it needs too many registers or too much code.
 */
double msdag_patch_step_work (const MsdagPlan *plan, const MsdagPatch *patch);
/* By what factor its registers slow it down. */
double msdag_patch_crowding (const MsdagPatch *patch);
/* For a thread by itself, which waits for memory so many times. */
double msdag_thread_time (double work, double waits);
double msdag_patch_time (const MsdagPlan *plan, const MsdagPatch *patch, gint64 frames);
/* Of a kernel in which each thread makes one pixel. */
double msdag_pixel_kernel_time (const MsdagPlan *plan, const MsdagStage *stage, gint64 frames);
/* What the memory takes to store a frame of a stage, or to load it. */
double msdag_array_time (const MsdagStage *stage);
/* Into how many runs of steps each strip is best cut, in a batch of this many frames. */
int msdag_patch_runs (const MsdagPatch *patch, gint64 frames);

/* Whether a later stage's kernel stores this one too. */
static inline gboolean
msdag_plan_shares_kernel (const MsdagPlan *plan, const MsdagStage *stage)
{
  const MsdagPatch *patch = plan->info[stage->id].patch;
  const MsdagCycle *loop = msdag_plan_get_loop (plan, stage);

  return loop != NULL ? msdag_cycle_get_last (loop) != stage
                      : patch != NULL && patch->parts[0].stage != stage;
}

static inline int
msdag_extent_count (MsdagExtent extent)
{
  return extent.hi - extent.lo + 1;
}

/* The rows that a step adds to the window. */
static inline int
msdag_part_new_rows (const MsdagPart *part)
{
  const int rows = msdag_extent_count (part->y);
  return part->slides ? MIN (rows, MAX (part->y.step, 1)) : rows;
}

static inline int
msdag_patch_channels (const MsdagPatch *patch, const MsdagPart *part)
{
  return patch->size.by_channel ? 1 : MAX (part->stage->shape.c, 1);
}

static inline int
msdag_patch_strips (const MsdagPatch *patch)
{
  return msdag_divide_up (patch->parts[0].stage->shape.x, patch->parts[0].x.step);
}

/* The threads that work side by side on one row. */
static inline int
msdag_patch_lanes (const MsdagPatch *patch)
{
  return msdag_patch_strips (patch) * (patch->size.by_channel ? patch->parts[0].stage->shape.c : 1);
}
