/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the stages of a convolution along time; fir.cu has their code. */
#include "operators/signal/fir.h"

#include "operators/signal/fir-fft.h"
#include "operators/signal/signal.h"

#define CODE "operators/signal/fir.cu"

/* Shared memory is 33 KiB of lines, 8 KiB of taps and 5 KiB of sums. */
#define LINE_FLOATS 8448
#define TAP_FLOATS 2048
#define MAX_LINES 32
#define WARPS 8
#define BANKS 32
/* What a warp sums at once: a multiple of FIR_RUN on both back ends. */
#define WARP_OUTPUTS 160
/* The most that FIR_LOADS can be. */
#define LOADS 8
/* Shallower passes would load each sample too often. */
#define FAIR_DEPTH 64

/* The terms are those of STAGE (fir). */
typedef struct {
  int phases, bands, columns, tap_rows, blocks, depth, passes, tile, stride;
} Tiling;

static Tiling
choose_tiling (MsdagShape shape, int taps, gboolean has_rows, int step)
{
  const int parts = MAX (shape.z, 1), all_columns = MAX (shape.c, 1) * MAX (shape.n, 1);
  const int all_phases = MIN (step, taps), all_depth = msdag_divide_up (taps, step);
  Tiling tiling;

  tiling.phases = msdag_signal_share (all_phases, MAX_LINES / parts);
  tiling.bands = msdag_divide_up (all_phases, tiling.phases);
  tiling.columns = msdag_signal_share (all_columns, MIN (MAX_LINES / tiling.phases, WARPS) / parts);
  tiling.blocks = msdag_divide_up (all_columns, tiling.columns);
  tiling.tap_rows = has_rows ? tiling.columns : 1;

  const int lanes = parts * tiling.columns;
  const int spare = LINE_FLOATS / (lanes * tiling.phases) - BANKS - LOADS;
  const int warps = MIN ((spare - MIN (all_depth, FAIR_DEPTH)) / WARP_OUTPUTS, WARPS / lanes);
  tiling.tile = warps * WARP_OUTPUTS;
  tiling.depth = msdag_signal_share (
      all_depth, MIN (spare - tiling.tile, TAP_FLOATS / (tiling.phases * tiling.tap_rows)));
  tiling.passes = msdag_divide_up (all_depth, tiling.depth);

  /* A warp stores a few rows of every line at once; this stride gives each line its own banks. */
  tiling.stride = msdag_divide_up (tiling.tile + tiling.depth - 1, LOADS) * LOADS;
  while (tiling.stride % BANKS != BANKS / (tiling.phases * tiling.columns) % BANKS)
    tiling.stride++;
  return tiling;
}

static MsdagStage *
add_bands (MsdagStage *bands)
{
  MsdagStage *stage = msdag_stage_map (bands, "fir_bands", NULL);

  msdag_stage_use (stage, CODE, "fir_bands");
  stage->shape.x = 0;
  stage->reads[0]->x = MSDAG_ALL;
  stage->cost = stage->reads[0]->runs = bands->shape.x;
  return stage;
}

/* The read of a filter with `count` taps at `up` times the rate of `x`, which loads `depth` samples
 * for an output. */
static MsdagRead *
read_window (MsdagStage *stage, MsdagStage *x, int count, gint64 depth, int up, int down,
    MsdagFirWindow window)
{
  const int ahead = window.ahead;
  MsdagRead *read = msdag_stage_read_across (
      stage, x, MSDAG_SCALED (down, up, ahead / up + 1 - depth, msdag_divide_up (ahead, up)));

  read->tail = window.plays_tail ? MAX (count - up - ahead, 0) : 0;
  read->ends_short = ahead > 0 || read->tail > 0;
  stage->about.tail += (double) read->tail / up / msdag_ratio_value (x->pace);
  msdag_stage_define_int (stage, "AHEAD", ahead);
  msdag_stage_define_int (stage, "PASSES_END", read->ends_short);
  return read;
}

/* Filters with the real (0) or imaginary (1) `part` of the taps. */
static MsdagStage *
build_fir (MsdagStage *x, MsdagStage *taps, int part, int step, MsdagFirWindow window)
{
  const MsdagShape shape = msdag_fir_get_shape (x, taps);
  const Tiling tiling =
      choose_tiling (shape, msdag_fir_count_taps (taps), msdag_fir_count_rows (taps) > 1, step);
  const gint64 depth = (gint64) tiling.passes * tiling.depth;
  const gint64 span = (depth - 1) * step + (gint64) tiling.bands * tiling.phases;
  MsdagStage *stage = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, "fir", x);

  stage->shape = shape;
  read_window (stage, x, msdag_fir_count_taps (taps), span, 1, step, window)->runs =
      tiling.phases * tiling.passes;
  msdag_fir_read_taps (stage, taps);
  msdag_stage_use (stage, CODE, "fir");
  msdag_stage_define_int (stage, "STEP", step);
  msdag_stage_define_int (stage, "TAPS", msdag_fir_count_taps (taps));
  msdag_stage_define_int (stage, "TAP_PART", part);
  msdag_stage_define_int (stage, "PHASES", tiling.phases);
  msdag_stage_define_int (stage, "COLUMNS", tiling.columns);
  msdag_stage_define_int (stage, "TAP_ROWS", tiling.tap_rows);
  msdag_stage_define_int (stage, "BLOCKS", tiling.blocks);
  msdag_stage_define_int (stage, "DEPTH", tiling.depth);
  msdag_stage_define_int (stage, "PASSES", tiling.passes);
  msdag_stage_define_int (stage, "TILE", tiling.tile);
  msdag_stage_define_int (stage, "STRIDE", tiling.stride);
  stage->cost = (double) depth * tiling.phases;
  stage->as.group.groups = (double) tiling.blocks * tiling.bands / tiling.tile;
  if (tiling.bands == 1)
    return stage;
  stage->shape.x = tiling.bands;
  return add_bands (stage);
}

static MsdagStage *
build_by_fft (MsdagStage *x, MsdagStage *taps, int step, MsdagFirWindow window)
{
  const int count = msdag_fir_count_taps (taps);
  MsdagStage *stage = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, "fir_fft", x);

  stage->shape = msdag_fir_get_shape (x, taps);
  read_window (stage, x, count, count, 1, step, window);
  msdag_fir_use_fft (stage, taps, step);
  return stage;
}

MsdagStage *
msdag_fir_build (MsdagStage *x, MsdagStage *taps, int step, MsdagFirMode mode)
{
  return msdag_fir_build_window (
      x, taps, step, msdag_fir_get_window (msdag_fir_count_taps (taps), mode));
}

MsdagStage *
msdag_fir_build_window (MsdagStage *x, MsdagStage *taps, int step, MsdagFirWindow window)
{
  if (msdag_fir_suits_fft (x, taps, step))
    return build_by_fft (x, taps, step, window);

  MsdagStage *real = build_fir (x, taps, 0, step, window);
  if (!taps->shape.z)
    return real;

  MsdagStage *imaginary = build_fir (x, taps, 1, step, window);
  MsdagStage *both = msdag_stage_map (real, "fir_complex", NULL);
  msdag_stage_read (both, imaginary);
  msdag_stage_use (both, CODE, "fir_complex");
  both->shape.z = 2;
  return both;
}

MsdagStage *
msdag_fir_build_polyphase (
    MsdagStage *x, const double *taps, int count, int up, int down, MsdagFirMode mode)
{
  const MsdagFirWindow window = msdag_fir_get_window (count, mode);
  const int depth = msdag_divide_up (count, up), ahead = window.ahead;
  float *phases = msdag_ir_alloc0 (x->ir, sizeof (float) * depth * up);

  for (int a = 0; a < depth; a++)
    for (int place = 0; place < up; place++) {
      const gint64 k = (gint64) a * up + ((gint64) place * down + ahead) % up;
      phases[a * up + place] = k < count ? (float) (up * taps[k]) : 0;
    }

  MsdagStage *table =
      msdag_stage_typed_table (x->ir, (MsdagShape){ .c = depth, .n = up }, MSDAG_TYPE_F32, phases);
  MsdagStage *stage = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, "resample", x);
  read_window (stage, x, count, depth, up, down, window)->runs = depth;
  msdag_stage_read (stage, table)->runs = depth;
  msdag_stage_use (stage, CODE, "resample");
  msdag_stage_define_int (stage, "UP", up);
  msdag_stage_define_int (stage, "DOWN", down);
  msdag_stage_define_int (stage, "THREADS", stage->as.group.threads);
  stage->cost = depth;
  stage->as.group.groups =
      (double) MAX (x->shape.c, 1) * MAX (x->shape.n, 1) / stage->as.group.threads;
  return stage;
}
