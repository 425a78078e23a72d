/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* With this much input, how much of each stage can be computed? History, framing, resampling and
 * slicing are all this one calculation. */
#pragma once

#include "passes/plan.h"

#define MSDAG_INPUT_CLOCK 0
/* For stages without t: one item, made anew in each batch. */
#define MSDAG_TIMELESS_CLOCK 1

/* How many indices, from 0 up, read nothing at or past `available`. */
gint64 msdag_footprint_ready (MsdagFootprint footprint, gint64 available);

/* Each clock's count after `input` items; `ended` when no more will come. */
void msdag_ready_items (const MsdagPlan *plan, gint64 input, gboolean ended, gint64 *counts);

/* Each stage's rows, by id, once `band` + 1 of a frame's `bands` have arrived. A stage without y
 * has one row. */
void msdag_ready_rows (const MsdagPlan *plan, guint band, guint bands, int *rows);
/* How many of an input plane's rows have arrived after `bands_done` of `bands`. */
int msdag_band_rows (int rows, guint bands_done, guint bands);

/* With p and q filled in. */
static inline MsdagFootprint
msdag_footprint_complete (MsdagFootprint f)
{
  return f.q == 0 && !f.all ? MSDAG_SPAN (0, 0) : f;
}

/* Whether every index below `size` has part of its complete footprint in the source. Clamping then
 * keeps a read inside its footprint, so footprints can be chained without regard to the borders. */
gboolean msdag_footprint_stays_near (MsdagFootprint f, int size, int source_size);
/* Whether some index below `size` can read outside the source. */
gboolean msdag_footprint_can_leave (MsdagFootprint footprint, int size, int source_size);
