/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A kernel with a tile works in two phases, with a barrier between them. First a group's threads
 * compute a rectangle of one stage into shared memory. Then they make the kernel's own patches,
 * which load from there. Each phase has a patch of its own that does not slide, so the first can be
 * tall for a pass along columns and the second wide for one along rows. */
#pragma once

#include "passes/patch.h"

/* Along y or x. Tile i has the reader's steps or strips from i `reads` on, which need a part's
 * indices from i `reads` `step` + `lo` on. `footprint` leads from those to the stage's own. The
 * tile holds `count` of them, from a multiple of `grain` on. */
typedef struct {
  int reads, step, lo;
  MsdagFootprint footprint;
  int grain, count;
} MsdagTileExtent;

typedef struct MsdagTile {
  const MsdagPatch *filling, *reading; /* the first stores the stage that the tile holds */
  /* NULL if the patches load that stage. Otherwise its one reader, which they call, as for a scale
   * whose pattern is longer than a patch. */
  const MsdagStage *caller;
  MsdagTileExtent y, x;
} MsdagTile;

#define MSDAG_TILE_THREADS 128

/* Sets the extents that suit its patches best. FALSE if none fits in shared memory. */
gboolean msdag_tile_lay_out (const MsdagPlan *plan, MsdagTile *tile);
/* Estimated microseconds for the whole kernel. */
double msdag_tile_time (const MsdagPlan *plan, const MsdagTile *tile, gint64 frames);
/* How many tiles a frame has along the axis. */
int msdag_tile_count (const MsdagTile *tile, MsdagAxis axis);

static inline const MsdagStage *
msdag_tile_get_stage (const MsdagTile *tile)
{
  return tile->filling->parts[0].stage;
}

static inline int
msdag_tile_elements (const MsdagTile *tile)
{
  return tile->y.count * tile->x.count * MAX (msdag_tile_get_stage (tile)->shape.c, 1);
}
