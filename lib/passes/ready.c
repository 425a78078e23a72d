/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows footprints from the input, along time and along y. */
#include "passes/ready.h"

#include "passes/passes.h"
#include "passes/patch.h"

gint64
msdag_footprint_ready (MsdagFootprint footprint, gint64 available)
{
  gint64 usable = available - footprint.hi;
  return usable > 0 ? msdag_scale_ceil (usable, footprint.q, footprint.p) : 0;
}

gboolean
msdag_footprint_stays_near (MsdagFootprint f, int size, int source_size)
{
  return !f.all && f.p > 0 && f.hi >= 0 && source_size > 1 &&
      msdag_scale_floor (MAX (size, 1) - 1, f.p, f.q) + f.lo < source_size;
}

gboolean
msdag_footprint_can_leave (MsdagFootprint footprint, int size, int source_size)
{
  MsdagFootprint f = msdag_footprint_complete (footprint);

  if (footprint.q == 0 && !footprint.all)
    return FALSE;
  return f.all || f.p <= 0 || f.lo < 0 ||
      msdag_scale_floor (MAX (size, 1) - 1, f.p, f.q) + f.hi >= source_size;
}

/* ceil ((items q + tail) / p), but an empty stream has no tail. */
static gint64
count_at_end (const MsdagClockTerm *term, gint64 items)
{
  const gint64 p = term->footprint.p, q = term->footprint.q;
  const gint64 whole = msdag_scale_floor (items, q, p);
  const gint64 rest = (gint64) ((guint64) items * (guint64) q - (guint64) whole * (guint64) p);

  return items > 0 ? whole + msdag_scale_ceil (rest + term->tail, 1, p) : 0;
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
      const MsdagClockTerm *term = &clock->terms[k];
      if (ended && term->may_end_first)
        continue;
      gint64 ready = ended && term->ends_short
          ? count_at_end (term, counts[term->source])
          : msdag_footprint_ready (term->footprint, counts[term->source]);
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
      (stage->kind == MSDAG_STAGE_GROUP && !stage->as.group.by_rows))
    return 0;
  return (int) MIN (msdag_footprint_ready (footprint, available), height);
}

/* A kernel with several stores makes whole steps, so that the rows of one tell those of the rest.
 */
static void
keep_in_step (const MsdagPatch *patch, int *rows)
{
  const MsdagPart *end = patch->parts + patch->n_parts;
  int steps = G_MAXINT, stores = 0;

  for (const MsdagPart *part = patch->parts; part < end; part++) {
    stores += part->is_stored;
    if (part->is_stored && rows[part->stage->id] < part->stage->shape.y)
      steps = MIN (steps, rows[part->stage->id] / part->y.step);
  }
  for (const MsdagPart *part = patch->parts; stores > 1 && steps < G_MAXINT && part < end; part++)
    if (part->is_stored)
      rows[part->stage->id] = steps * part->y.step;
}

void
msdag_ready_rows (const MsdagPlan *plan, guint band, guint bands, int *rows)
{
  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = msdag_plan_stage (plan, id);

    rows[id] = MAX (stage->shape.y, 1);
    if (stage->kind == MSDAG_STAGE_PORT)
      rows[id] = msdag_band_rows (rows[id], band + 1, bands);
    /* These take whole frames, and the first may overwrite what others read until the last band. */
    if ((stage->kind == MSDAG_STAGE_OPAQUE || msdag_plan_get_loop (plan, stage) != NULL) &&
        band + 1 < bands)
      rows[id] = 0;
    for (guint k = 0; k < stage->n_reads; k++) {
      int allowed = rows_allowed_by (stage, stage->reads[k], rows[stage->reads[k]->source->id]);
      rows[id] = MIN (rows[id], allowed);
    }
    if (plan->info[id].patch != NULL && !msdag_plan_shares_kernel (plan, stage))
      keep_in_step (plan->info[id].patch, rows);
  }
}
