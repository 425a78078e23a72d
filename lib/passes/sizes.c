/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How many items each array must hold. */
#include "passes/passes.h"
#include "passes/ready.h"

#include <math.h>

/* Kernels count a batch's elements, and a ring's items, in 32 bits. */
#define MOST_INDICES 0x1p30

static gboolean
size_clocks (MsdagPlan *plan, guint batch_size)
{
  MsdagClock *clocks = (MsdagClock *) plan->clocks->data;
  /* What the end of the stream can add. */
  g_autofree gint64 *tails = g_new0 (gint64, plan->clocks->len);

  clocks[MSDAG_INPUT_CLOCK].capacity = batch_size;
  for (guint i = MSDAG_TIMELESS_CLOCK + 1; i < plan->clocks->len; i++) {
    clocks[i].capacity = 1;
    for (guint k = 0; k < clocks[i].n_terms; k++) {
      const MsdagClockTerm *term = &clocks[i].terms[k];
      MsdagFootprint f = term->footprint;
      gint64 owed = tails[term->source] + (term->ends_short ? f.hi : 0);
      gint64 tail = msdag_scale_ceil (owed, f.q, f.p) + msdag_scale_ceil (term->tail, 1, f.p);
      gint64 most = msdag_scale_ceil (clocks[term->source].capacity, f.q, f.p);

      if (term->may_end_first)
        tail = (gint64) ceil (clocks[i].lag + clocks[i].lead);
      tails[i] = MAX (tails[i], tail);
      clocks[i].capacity = MAX (clocks[i].capacity, MAX (most, tail));
    }
    if ((double) clocks[i].capacity > MOST_INDICES)
      return FALSE;
  }
  return TRUE;
}

gint64
msdag_plan_count_items (MsdagPlan *plan, guint clock, guint batch_size)
{
  return size_clocks (plan, batch_size) ? g_array_index (plan->clocks, MsdagClock, clock).capacity
                                        : G_MAXINT64;
}

static void
hold_at_least (MsdagArray *array, double items)
{
  while ((double) array->items < items && (double) array->items <= MOST_INDICES)
    array->items *= 2;
}

/* From the oldest item that the reader can still want to the newest that the source can have. */
static double
ring_span (const MsdagPlan *plan, const MsdagStage *stage, const MsdagRead *read)
{
  const MsdagClock *reader = msdag_plan_get_clock (plan, stage);
  const MsdagClock *source = msdag_plan_get_clock (plan, read->source);
  MsdagFootprint f = msdag_footprint_complete (read->t);
  double newest = msdag_ratio_value (source->pace) * plan->options.batch_size + source->lead;
  double behind = (reader->lag * (double) f.p + (double) (f.q - 1)) / (double) f.q - (double) f.lo;

  return floor (newest + behind + 1e-3);
}

static void
size_for_readers (MsdagPlan *plan, const MsdagStage *stage)
{
  double capacity = (double) msdag_plan_get_clock (plan, stage)->capacity;

  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    MsdagArray *array = plan->info[read->source->id].array;

    if (array == NULL || !msdag_stage_has_time (read->source))
      continue;
    if (array->kind == MSDAG_ARRAY_RING)
      hold_at_least (array, ring_span (plan, stage, read));
    else if (stage->kind == MSDAG_STAGE_OPAQUE)
      array->items = MAX (array->items, msdag_power_of_two ((gint64) capacity));
  }
}

static void
size_for_writer (const MsdagPlan *plan, MsdagArray *array)
{
  const MsdagStage *stage = array->stage;
  gint64 capacity = msdag_plan_get_clock (plan, stage)->capacity;

  array->items = 1;
  if (array->kind == MSDAG_ARRAY_STATE)
    return;
  if (array->kind == MSDAG_ARRAY_RING)
    hold_at_least (array, (double) capacity + (stage->kind == MSDAG_STAGE_SCAN));
  else if (stage->kind == MSDAG_STAGE_OPAQUE)
    array->items = msdag_power_of_two (capacity);
  else
    array->items = (capacity - 1) / msdag_stage_chunk (stage) + 1;
}

gboolean
msdag_plan_size_arrays (MsdagPlan *plan)
{
  if (!size_clocks (plan, plan->options.batch_size))
    return FALSE;
  for (guint i = 0; i < plan->arrays->len; i++)
    size_for_writer (plan, g_ptr_array_index (plan->arrays, i));
  for (guint id = 0; id < plan->ir->stages->len; id++)
    size_for_readers (plan, msdag_plan_stage (plan, id));

  for (guint i = 0; i < plan->arrays->len; i++) {
    MsdagArray *array = g_ptr_array_index (plan->arrays, i);
    const MsdagStage *stage = array->stage;
    gint64 at_once = MIN (array->items, msdag_plan_get_clock (plan, stage)->capacity);
    double bytes = (double) array->items * (double) msdag_stage_item_bytes (stage);

    if ((double) array->items > MOST_INDICES ||
        (double) at_once * (double) msdag_shape_elements (stage->shape) > MOST_INDICES)
      return FALSE;
    array->size = (gsize) fmin (bytes, 0x1p46);
  }
  return TRUE;
}
