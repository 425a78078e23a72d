/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The passes that msdag_plan_new() runs, in its order. */
#pragma once

#include "ir/code.h"
#include "passes/plan.h"

#define MSDAG_NO_STAGE_INFO ((MsdagStageInfo){ .kernel = -1, .uniform = -1 })

/* A pass changes the plan, or fails with `error` set. */
typedef gboolean MsdagPass (MsdagPlan *plan, GError **error);

/* history.c: delays the input's planes, in place of a picture that is made from them. */
MsdagPass msdag_pass_narrow_history;
/* order.c: puts each stage after what it reads, and otherwise keeps the program's order. */
MsdagPass msdag_pass_sort;
/* filters.c: replaces each filter with the stages of an algorithm. */
MsdagPass msdag_pass_expand_filters;
/* cycles.c: marks the stages of each cycle, and makes them neighbours. */
MsdagPass msdag_pass_find_cycles;
/* clocks.c: gives each stage its clock. */
MsdagPass msdag_pass_assign_clocks;
/* order.c: drops stages that reach no output. */
MsdagPass msdag_pass_prune;
/* merge.c: keeps only the first of equal stages. */
MsdagPass msdag_pass_merge;
/* cycles.c: chooses how each cycle runs. The maps of a loop become scans. */
MsdagPass msdag_pass_choose_loops;
/* isolate.c: adds a copy wherever one array would have to be both a ring and dense. */
MsdagPass msdag_pass_isolate;
/* fuse.c: stores each stage that is not worth inlining, or cannot be inlined. */
MsdagPass msdag_pass_fuse;
/* windows.c: puts pictures in line buffers where that saves an array or repeated work. */
MsdagPass msdag_pass_find_windows;
/* registers.c: on a GPU, gives threads patches of a picture, with windows in their registers. */
MsdagPass msdag_pass_choose_patches;
/* arrays.c: gives each stage its array, or its place in the header. */
MsdagPass msdag_pass_make_arrays;
/* kernels.c: makes a kernel for each computed array, and finds what it reads and writes. */
MsdagPass msdag_pass_make_kernels;
/* choices.c: replaces the options' zeros. */
MsdagPass msdag_pass_choose;

/* The steps of the pass that fits the plan into memory, which may repeat them. */

/* sizes.c: sizes each array for options.batch_size. FALSE if a kernel's indices would overflow. */
gboolean msdag_plan_size_arrays (MsdagPlan *plan);
/* tasks.c: estimates costs and schedules the kernels. */
void msdag_plan_schedule (MsdagPlan *plan);
/* place.c: gives each array its offset, and adds up the memory. */
void msdag_plan_place (MsdagPlan *plan);
/* choices.c: the frames in a batch that kernels are shaped for, before its size is chosen. */
gint64 msdag_plan_guess_frames (const MsdagPlan *plan);
/* Asks for less memory. FALSE when nothing is left to give. */
gboolean msdag_plan_shrink (MsdagPlan *plan);

/* Gives info to the stages that a pass has added, from id `first` on. */
void msdag_plan_adopt_stages (MsdagPlan *plan, guint first);
/* Replaces ir->stages, which it takes, and renumbers the stages and their info. */
void msdag_plan_reorder (MsdagPlan *plan, GPtrArray *stages);
void msdag_plan_note (MsdagPlan *plan, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The most items that a clock has in one batch of `batch_size`. This changes its `capacity`. */
gint64 msdag_plan_count_items (MsdagPlan *plan, guint clock, guint batch_size);
/* Whether each element reads only its own place along the axis, if the source has that axis. */
gboolean msdag_read_keeps_index (const MsdagStage *stage, guint k, MsdagAxis axis);
/* Whether the read needs items of other batches, so that its source must be a ring. */
gboolean msdag_read_crosses_time (
    const MsdagPlan *plan, const MsdagStage *stage, const MsdagRead *read);
/* Whether each element reads several pixels of a source that is not a table. A stage that enlarges
 * its source n times, as the interpolation of chroma does, may read n pixels without counting. */
gboolean msdag_read_is_stencil (const MsdagStage *stage, guint k);
/* Sets the stage's `work`, from that of its sources. */
void msdag_plan_count_work (MsdagPlan *plan, const MsdagStage *stage);
/* By stage id, whether an opaque stage changes its array in place. */
gboolean *msdag_plan_find_overwritten (const MsdagPlan *plan);

static inline MsdagStage *
msdag_plan_stage (const MsdagPlan *plan, guint id)
{
  return g_ptr_array_index (plan->ir->stages, id);
}
