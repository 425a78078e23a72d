/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size of a tile, and what its kernel costs. */
#include "passes/tile.h"

#include "passes/speeds.h"

#include <math.h>

/* Leaves room for six groups on a multiprocessor. */
#define MOST_TILE_BYTES (36 * 1024)
/* Loads and stores take aligned chunks of up to this many bytes. */
#define CHUNK_BYTES 16
#define NARROWEST_TILE 64
#define WIDEST_TILE 1024
#define WARP 32
/* Finding the tile, and waiting at its barriers. */
#define WORK_OF_A_TILE 60

static int
round_down (int value, int multiple)
{
  return (int) msdag_scale_floor (value, 1, multiple) * multiple;
}

/* Covers `reads` steps of `read`, and begins and ends at multiples of `grain`. */
static MsdagTileExtent
cover (MsdagExtent read, int reads, int grain)
{
  const int lo = round_down (read.lo, grain), end = (reads - 1) * read.step + read.hi + 1;

  return (MsdagTileExtent){ reads, read.step, lo, -round_down (-end, grain) - lo };
}

/* The most steps that fit in `count` indices, or `reads` 0. No more than the frame has. */
static MsdagTileExtent
fit (MsdagExtent read, int grain, int count, int size)
{
  const int unit = (int) msdag_ratio (read.step, grain).d;
  int reads = 0;

  while (reads * read.step < size && cover (read, reads + unit, grain).count <= count)
    reads += unit;
  return cover (read, reads, grain);
}

int
msdag_tile_count (const MsdagTile *tile, MsdagAxis axis)
{
  const MsdagPart *own = &tile->reading->parts[0];
  const int length =
      axis == MSDAG_AXIS_Y ? own->y.step * tile->y.reads : own->x.step * tile->x.reads;

  return msdag_divide_up (own->stage->shape.size[axis], length);
}

double
msdag_tile_time (const MsdagPlan *plan, const MsdagTile *tile, gint64 frames)
{
  const MsdagPatchSize size = tile->filling->size;
  const double steps[] = { (double) tile->y.count * tile->x.count / (size.rows * size.columns),
    tile->y.reads * tile->x.reads };
  const MsdagPatch *const patches[] = { tile->filling, tile->reading };
  double of_tile = MSDAG_TILE_THREADS * WORK_OF_A_TILE, of_thread = 0, crowding = 1;

  for (int phase = 0; phase < 2; phase++) {
    const double work = msdag_patch_step_work (plan, patches[phase]);

    of_tile += work * WARP * ceil (steps[phase] / WARP);
    of_thread += msdag_thread_time (work, 1) * ceil (steps[phase] / MSDAG_TILE_THREADS);
    crowding = fmax (crowding, msdag_patch_crowding (patches[phase]));
  }
  return MSDAG_LAUNCH_TIME +
      hypot (of_tile * crowding * (double) frames * msdag_tile_count (tile, MSDAG_AXIS_Y) *
              msdag_tile_count (tile, MSDAG_AXIS_X) / MSDAG_WORK_PER_MICROSECOND,
          of_thread);
}

gboolean
msdag_tile_lay_out (const MsdagPlan *plan, MsdagTile *tile)
{
  const MsdagStage *stage = msdag_tile_get_stage (tile);
  const MsdagPart *read = msdag_patch_find (tile->reading, stage);
  const int element = (int) msdag_type_size (stage->type);
  const int grain = MAX (CHUNK_BYTES / element, tile->filling->size.columns);
  double best = INFINITY;

  for (int width = NARROWEST_TILE; width <= WIDEST_TILE; width *= 2) {
    MsdagTile trial = *tile;

    trial.x = fit (read->x, grain, width, stage->shape.x);
    if (trial.x.reads == 0)
      continue;
    trial.y = fit (read->y, tile->filling->size.rows,
        MOST_TILE_BYTES / (trial.x.count * MAX (stage->shape.c, 1) * element), stage->shape.y);

    const double time = trial.y.reads > 0 ? msdag_tile_time (plan, &trial, 1) : INFINITY;
    if (time < best) {
      best = time;
      *tile = trial;
    }
  }
  return best < INFINITY;
}
