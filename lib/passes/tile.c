/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size of a tile, and what its kernel costs. */
#include "passes/tile.h"

#include "passes/ready.h"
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

static int
round_up (int value, int multiple)
{
  return -round_down (-value, multiple);
}

/* Covers `reads` steps of `read`. Unless all tiles begin alike, there is room for any beginning. */
static MsdagTileExtent
cover (MsdagExtent read, MsdagFootprint f, int reads, int grain)
{
  const int first = (int) (msdag_scale_floor (read.lo, f.p, f.q) + f.lo);
  const int end =
      (int) (msdag_scale_floor ((reads - 1) * read.step + read.hi, f.p, f.q) + f.hi + 1);
  const gboolean alike = f.p * reads * read.step % (f.q * grain) == 0;

  return (MsdagTileExtent){ reads, read.step, read.lo, f, grain,
    alike ? round_up (end, grain) - round_down (first, grain)
          : round_up (end - first + grain, grain) };
}

/* The most steps that fit in `count` indices, or `reads` 0. No more than the frame has. */
static MsdagTileExtent
fit (const MsdagPart *part, MsdagAxis axis, MsdagFootprint f, int grain, int count)
{
  const MsdagExtent read = axis == MSDAG_AXIS_Y ? part->y : part->x;
  const int unit = f.p == f.q ? (int) msdag_ratio (read.step, grain).d : 1;
  int reads = 0;

  while (reads * read.step < part->stage->shape.size[axis] &&
      cover (read, f, reads + unit, grain).count <= count)
    reads += unit;
  return cover (read, f, reads, grain);
}

/* Whether a called part reads near its own place, even where its index is clamped. */
static gboolean
stays_near (const MsdagPart *part, MsdagAxis axis, MsdagFootprint f, const MsdagStage *source)
{
  const MsdagExtent own = axis == MSDAG_AXIS_Y ? part->y : part->x;

  return own.step > 0 && own.lo <= 0 && own.hi >= 0 &&
      msdag_footprint_stays_near (f, part->stage->shape.size[axis], source->shape.size[axis]);
}

/* Sets the footprints. FALSE if the caller's may lead out of any tile. */
static gboolean
follow_caller (MsdagTile *tile, const MsdagPart *part)
{
  const MsdagStage *stage = msdag_tile_get_stage (tile);
  const MsdagRead *read = NULL;

  tile->y.footprint = tile->x.footprint = MSDAG_SPAN (0, 0);
  if (tile->caller == NULL)
    return TRUE;
  for (guint k = 0; k < tile->caller->n_reads; k++)
    read = tile->caller->reads[k]->source == stage ? tile->caller->reads[k] : read;
  if (read == NULL)
    return FALSE;
  tile->y.footprint = msdag_footprint_complete (read->y);
  tile->x.footprint = msdag_footprint_complete (read->x);
  return stays_near (part, MSDAG_AXIS_Y, tile->y.footprint, stage) &&
      stays_near (part, MSDAG_AXIS_X, tile->x.footprint, stage);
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
  /* A caller waits for its loads one by one, so it needs many threads beside it all the more. */
  crowding *= tile->caller != NULL ? crowding : 1;
  return MSDAG_LAUNCH_TIME +
      hypot (of_tile * crowding * (double) frames * msdag_tile_count (tile, MSDAG_AXIS_Y) *
              msdag_tile_count (tile, MSDAG_AXIS_X) / MSDAG_WORK_PER_MICROSECOND,
          of_thread);
}

gboolean
msdag_tile_lay_out (const MsdagPlan *plan, MsdagTile *tile)
{
  const MsdagStage *stage = msdag_tile_get_stage (tile);
  const MsdagPart *read =
      msdag_patch_find (tile->reading, tile->caller != NULL ? tile->caller : stage);
  const int element = (int) msdag_type_size (stage->type);
  const int grain = MAX (CHUNK_BYTES / element, tile->filling->size.columns);
  double best = INFINITY;

  if (!follow_caller (tile, read))
    return FALSE;
  for (int width = NARROWEST_TILE; width <= WIDEST_TILE; width *= 2) {
    MsdagTile trial = *tile;

    trial.x = fit (read, MSDAG_AXIS_X, tile->x.footprint, grain, width);
    if (trial.x.reads == 0)
      continue;
    trial.y = fit (read, MSDAG_AXIS_Y, tile->y.footprint, tile->filling->size.rows,
        MOST_TILE_BYTES / (trial.x.count * MAX (stage->shape.c, 1) * element));

    const double time = trial.y.reads > 0 ? msdag_tile_time (plan, &trial, 1) : INFINITY;
    if (time < best) {
      best = time;
      *tile = trial;
    }
  }
  return best < INFINITY;
}
