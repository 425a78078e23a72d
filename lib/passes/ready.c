/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows footprints from the input, along time and along y. */
#include "passes/ready.h"

#include "passes/passes.h"

gint64
msdag_footprint_ready (MsdagFootprint footprint, gint64 available)
{
  gint64 usable = available - footprint.hi;
  return usable > 0 ? msdag_scale_ceil (usable, footprint.q, footprint.p) : 0;
}

void
msdag_ready_items (const MsdagPlan *plan, gint64 input, gboolean ended, gint64 *counts)
{
  counts[MSDAG_INPUT_CLOCK] = input;
  counts[MSDAG_TIMELESS_CLOCK] = 0;
  for (guint i = MSDAG_TIMELESS_CLOCK + 1; i < plan->clocks->len; i++) {
    const MsdagClock *clock = &g_array_index (plan->clocks, MsdagClock, i);

    counts[i] = G_MAXINT64;
    for (guint k = 0; k < clock->n_terms; k++) {
      MsdagFootprint footprint = clock->terms[k].footprint;
      if (ended && clock->terms[k].ends_short)
        footprint.hi = 0;
      gint64 ready = msdag_footprint_ready (footprint, counts[clock->terms[k].source]);
      counts[i] = MIN (counts[i], ready);
    }
  }
}

int
msdag_band_rows (int rows, guint bands_done, guint bands)
{
  return (int) msdag_scale_ceil (rows, bands_done, bands);
}

static int
rows_allowed_by (const MsdagStage *stage, const MsdagRead *read, int available)
{
  int height = MAX (stage->shape.y, 1), source_height = MAX (read->source->shape.y, 1);
  MsdagFootprint footprint = msdag_footprint_complete (read->y);

  if (available == source_height)
    return height;
  if (available == 0 || footprint.all || footprint.p <= 0 ||
      (read->y.q == 0 && height != source_height) ||
      (stage->kind == MSDAG_STAGE_GROUP && !stage->by_rows))
    return 0;
  return (int) MIN (msdag_footprint_ready (footprint, available), height);
}

void
msdag_ready_rows (const MsdagPlan *plan, guint band, guint bands, int *rows)
{
  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = msdag_plan_stage (plan, id);

    rows[id] = MAX (stage->shape.y, 1);
    if (stage->kind == MSDAG_STAGE_PORT)
      rows[id] = msdag_band_rows (rows[id], band + 1, bands);
    for (guint k = 0; k < stage->n_reads; k++) {
      int allowed = rows_allowed_by (stage, stage->reads[k], rows[stage->reads[k]->source->id]);
      rows[id] = MIN (rows[id], allowed);
    }
  }
}
