/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gathers the stages of each cycle, and chooses between the two ways to run it: as a loop over the
 * items in one kernel, or as ordinary kernels with one item in each batch. */
#include "ir/cycles.h"
#include "passes/passes.h"
#include "passes/ready.h"

/* What a thread holds in registers, for one stage and for all. */
#define MOST_IN_A_SHARE 32
#define MOST_IN_A_THREAD 512
/* A group's shared memory, in float64 elements. */
#define MOST_IN_A_GROUP (48 * 1024 / 8)

gboolean
msdag_pass_find_cycles (MsdagPlan *plan, GError **error)
{
  const guint count = plan->ir->stages->len;
  GPtrArray *ordered = g_ptr_array_sized_new (count);
  g_autofree guint *numbers = msdag_ir_find_cycles (plan->ir, ordered);
  MsdagCycle *cycle = NULL;

  for (guint i = 0, newest = 0; i < count; i++) {
    const guint id = ((MsdagStage *) g_ptr_array_index (ordered, i))->id;

    if (numbers[id] == 0)
      continue;
    if (numbers[id] != newest)
      cycle = msdag_ir_alloc0 (plan->ir, sizeof *cycle);
    newest = numbers[id];
    plan->info[id].cycle = cycle;
  }
  msdag_plan_reorder (plan, ordered);
  return TRUE;
}

static gboolean
replaces_index (const MsdagPiece *piece, int read, MsdagAxis axis)
{
  for (; piece != NULL; piece = piece->next) {
    if (piece->kind == MSDAG_PIECE_ACCESS && piece->read == read && piece->indices[1 + axis])
      return TRUE;
    for (int i = 0; i < MSDAG_N_INDICES; i++)
      if (replaces_index (piece->indices[i], read, axis))
        return TRUE;
  }
  return FALSE;
}

gboolean
msdag_read_keeps_index (const MsdagStage *stage, guint k, MsdagAxis axis)
{
  const int size = stage->reads[k]->source->shape.size[axis];

  return size <= 1 ||
      (size == stage->shape.size[axis] &&
          !replaces_index (stage->code.parsed->pieces, (int) k, axis));
}

/* The length of an axis along which no element of the cycle depends on another; otherwise 1. */
static int
count_lanes (const MsdagPlan *plan, const MsdagCycle *cycle, MsdagAxis axis)
{
  const int length = MAX (msdag_cycle_get_last (cycle)->shape.size[axis], 1);

  for (guint i = 0; i < cycle->stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (cycle->stages, i);
    const int size = MAX (stage->shape.size[axis], 1);

    if (size != length && (size != 1 || stage->kind == MSDAG_STAGE_CARRIED))
      return 1;
    for (guint k = 0; k < stage->n_reads; k++)
      if (plan->info[stage->reads[k]->source->id].cycle == cycle &&
          !msdag_read_keeps_index (stage, k, axis))
        return 1;
  }
  return length;
}

static gboolean
has_only_maps (const MsdagCycle *cycle, const gboolean *overwritten)
{
  for (guint i = 0; i < cycle->stages->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (cycle->stages, i);

    if ((stage->kind != MSDAG_STAGE_MAP && stage->kind != MSDAG_STAGE_CARRIED) ||
        overwritten[stage->id])
      return FALSE;
  }
  return TRUE;
}

/* Sets the cycle's `lanes` and `by_groups`, and returns how many elements each lane holds. */
static gint64
lay_out_loop (const MsdagPlan *plan, MsdagCycle *cycle)
{
  gint64 elements = 0;

  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    cycle->lanes.size[axis] = count_lanes (plan, cycle, axis);
  for (guint i = 0; i < cycle->stages->len; i++) {
    const gint64 share =
        msdag_shape_elements (msdag_loop_get_share (cycle, g_ptr_array_index (cycle->stages, i)));

    elements += share;
    cycle->by_groups |= share > MOST_IN_A_SHARE || elements > MOST_IN_A_THREAD;
  }
  return elements;
}

static void
add_spill (MsdagPlan *plan, MsdagCycle *cycle, gint64 elements)
{
  MsdagStage *last = g_ptr_array_index (cycle->stages, cycle->stages->len - 1);

  cycle->spill = msdag_stage_new (plan->ir, MSDAG_STAGE_STATE, "spill", NULL);
  cycle->spill->type = MSDAG_TYPE_F64;
  cycle->spill->shape.n = (int) (elements * msdag_shape_elements (cycle->lanes));
  msdag_plan_adopt_stages (plan, cycle->spill->id);
  plan->info[cycle->spill->id].clock = MSDAG_TIMELESS_CLOCK;
  msdag_stage_read (last, cycle->spill)->writes = TRUE;
  msdag_code_parse (last, NULL);
}

/* Ordinary kernels suit video frames better, for they have windows and take slices. */
static gboolean
has_frames (const MsdagPlan *plan, const MsdagCycle *cycle)
{
  for (guint i = 0; i < cycle->stages->len; i++)
    if (msdag_shape_is_image (((MsdagStage *) g_ptr_array_index (cycle->stages, i))->shape))
      return msdag_ir_lead (plan->ir)->media == MSDAG_MEDIA_VIDEO;
  return FALSE;
}

/* Of the cycle's first `previous`. */
static MsdagPlace
find_place (const MsdagCycle *cycle)
{
  MsdagStage **stage = (MsdagStage **) cycle->stages->pdata;

  while ((*stage)->kind != MSDAG_STAGE_CARRIED)
    stage++;
  return (*stage)->as.carried.place;
}

static gboolean
choose_form (MsdagPlan *plan, MsdagCycle *cycle, const gboolean *overwritten, GError **error)
{
  const MsdagStage *last = msdag_cycle_get_last (cycle);
  const gboolean one_by_one = msdag_plan_count_items (plan, plan->info[last->id].clock, 1) == 1;

  if (has_only_maps (cycle, overwritten)) {
    const gint64 elements = lay_out_loop (plan, cycle);

    cycle->is_loop = one_by_one
        ? elements <= MOST_IN_A_GROUP && !has_frames (plan, cycle)
        : elements * msdag_shape_elements (cycle->lanes) <= MSDAG_MAX_ITEM_ELEMENTS;
    if (cycle->is_loop && elements > MOST_IN_A_GROUP)
      add_spill (plan, cycle, elements);
  }
  if (!cycle->is_loop && !one_by_one)
    return msdag_place_fail (find_place (cycle), error, MSDAG_ERROR_GRAPH,
        "the cycle through '%s' must take its items one by one, but several can reach it at once, "
        "as they do after hold, or at the end of stft, padded frames or a centred "
        "filter; use those after the cycle, or move its transforms, recursive filters, cumsum, "
        "topk, histogram and cuda kernels out of it",
        last->name != NULL ? last->name : "previous");
  for (guint i = 0; i < cycle->stages->len; i++) {
    MsdagStage *stage = g_ptr_array_index (cycle->stages, i);

    if (stage->kind == MSDAG_STAGE_CARRIED)
      plan->info[stage->as.carried.next->id].is_carried = TRUE;
    else if (cycle->is_loop)
      stage->kind = MSDAG_STAGE_SCAN;
  }
  return TRUE;
}

gboolean
msdag_pass_choose_loops (MsdagPlan *plan, GError **error)
{
  const guint count = plan->ir->stages->len;
  g_autofree gboolean *overwritten = msdag_plan_find_overwritten (plan);

  for (guint id = 0; id < count; id++) {
    MsdagCycle *cycle = plan->info[id].cycle;

    if (cycle == NULL)
      continue;
    if (cycle->stages == NULL) {
      cycle->stages =
          msdag_ir_own (plan->ir, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
      g_ptr_array_add (plan->cycles, cycle);
    }
    g_ptr_array_add (cycle->stages, msdag_plan_stage (plan, id));
  }
  for (guint i = 0; i < plan->cycles->len; i++)
    if (!choose_form (plan, g_ptr_array_index (plan->cycles, i), overwritten, error))
      return FALSE;

  /* The spills come first, so that no loop is split by one. */
  GPtrArray *ordered = g_ptr_array_new ();
  for (guint i = 0; i < plan->ir->stages->len; i++)
    g_ptr_array_add (ordered, msdag_plan_stage (plan, (count + i) % plan->ir->stages->len));
  msdag_plan_reorder (plan, ordered);
  return TRUE;
}
