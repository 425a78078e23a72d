/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The passes that msdag_plan_new() runs, in its order. */
#pragma once

#include "passes/plan.h"

/* order.c: puts each stage after what it reads, and otherwise keeps the program's order. */
void msdag_pass_sort (MsdagPlan *plan);
/* clocks.c: gives each stage its clock. */
void msdag_pass_assign_clocks (MsdagPlan *plan);
/* merge.c: points all readers of equal stages at the first of them. */
void msdag_pass_merge (MsdagPlan *plan);
/* order.c: drops stages that reach no output. */
void msdag_pass_prune (MsdagPlan *plan);
/* isolate.c: adds a copy wherever one array would have to be both a ring and dense. */
gboolean msdag_pass_isolate (MsdagPlan *plan, GError **error);
/* fuse.c: gives an array to each stage that is not worth inlining, or cannot be inlined. */
void msdag_pass_fuse (MsdagPlan *plan);
/* kernels.c: makes a kernel for each computed array, and finds what it reads and writes. */
void msdag_pass_make_kernels (MsdagPlan *plan);
/* choices.c: replaces the options' zeros. */
void msdag_pass_choose (MsdagPlan *plan);
/* sizes.c: sizes each array for options.batch_size. FALSE if a kernel's indices would overflow. */
gboolean msdag_pass_size_arrays (MsdagPlan *plan);
/* tasks.c: estimates costs and schedules the kernels. */
void msdag_pass_schedule (MsdagPlan *plan);
/* place.c: gives each array its offset, and adds up the memory. */
void msdag_pass_place (MsdagPlan *plan);
/* choices.c: asks for less memory. FALSE when nothing is left to give. */
gboolean msdag_pass_shrink (MsdagPlan *plan);

/* Replaces ir->stages, which it takes, and renumbers the stages and their info. */
void msdag_plan_reorder (MsdagPlan *plan, GPtrArray *stages);
void msdag_plan_note (MsdagPlan *plan, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Whether the read needs items of other batches, so that its source must be a ring. */
gboolean msdag_read_crosses_time (
    const MsdagPlan *plan, const MsdagStage *stage, const MsdagRead *read);
/* By stage id, whether an opaque stage changes its array in place. */
gboolean *msdag_plan_find_overwritten (const MsdagPlan *plan);

static inline MsdagStage *
msdag_plan_stage (const MsdagPlan *plan, guint id)
{
  return g_ptr_array_index (plan->ir->stages, id);
}

static inline gsize
msdag_stage_item_bytes (const MsdagStage *stage)
{
  return msdag_shape_elements (stage->shape) * msdag_type_size (stage->type);
}
