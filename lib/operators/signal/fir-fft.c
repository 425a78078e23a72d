/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the stage that filters by FFT, with its tables; fir-fft.cu has its code. */
#include "operators/signal/fir-fft.h"

#include "operators/signal/fir.h"

#include <kiss_fft.h>
#include <math.h>

#define POINTS 4096
#define THREADS 256
#define RADIX 16
/* The work for each point of a transform, with its load and its product. */
#define WORK_OF_A_POINT 70.0
/* With fewer for each output, a GPU's plain sums keep up with the bus. */
#define FEWEST_TAPS 768
/* In all rows together. Their spectra then take 256 MiB, as those of the longest filter may. */
#define MOST_PIECES 8192

/* The terms are those of STAGE (fir_fft). */
typedef struct {
  int pieces, length, tile, tiles;
  double cost; /* of one number of the result */
} Split;

static Split
split_into (int pieces, const MsdagStage *x, const MsdagStage *taps, int step)
{
  Split split = { pieces, msdag_divide_up (msdag_fir_count_taps (taps), pieces) };

  split.tile = (POINTS - split.length) / step + 1;
  split.tiles = x->shape.z || taps->shape.z ? 1 : 2;
  split.cost = (pieces + 1) * POINTS * WORK_OF_A_POINT / (2 * split.tile);
  return split;
}

/* Fewer pieces need fewer transforms, but leave less room in each for outputs. */
static Split
choose_split (const MsdagStage *x, const MsdagStage *taps, int step)
{
  const int fewest = msdag_divide_up (msdag_fir_count_taps (taps), POINTS);
  Split best = split_into (fewest, x, taps, step);

  for (int pieces = fewest + 1; pieces <= 2 * fewest; pieces++) {
    const Split split = split_into (pieces, x, taps, step);
    best = split.cost < best.cost ? split : best;
  }
  return best;
}

/* A mean of powers must not come out below zero, as the rounding of an FFT could make it. */
static gboolean
has_both_signs (const MsdagStage *taps)
{
  const float *values = taps->as.table;
  gboolean positive = FALSE, negative = FALSE;

  for (gint64 i = 0; i < msdag_shape_elements (taps->shape); i++) {
    positive |= values[i] > 0;
    negative |= values[i] < 0;
  }
  return positive && negative;
}

gboolean
msdag_fir_suits_fft (const MsdagStage *x, const MsdagStage *taps, int step)
{
  const int count = msdag_fir_count_taps (taps);

  if (taps->kind != MSDAG_STAGE_TABLE || taps->type != MSDAG_TYPE_F32 || count / step < FEWEST_TAPS)
    return FALSE;

  const Split split = choose_split (x, taps, step);
  return split.cost < count && (gint64) split.pieces * msdag_fir_count_rows (taps) <= MOST_PIECES &&
      has_both_signs (taps);
}

/* Along y, each row of taps. Along c, the real and the imaginary part of each piece's spectrum,
 * scaled for the inverse. */
static MsdagStage *
tabulate_spectra (const MsdagStage *taps, Split split)
{
  const int count = msdag_fir_count_taps (taps), parts = MAX (taps->shape.z, 1);
  const gsize rows = msdag_fir_count_rows (taps);
  float *spectra = msdag_ir_alloc0 (taps->ir, sizeof (float) * 2 * POINTS * split.pieces * rows);
  g_autofree kiss_fft_cpx *piece = g_new0 (kiss_fft_cpx, 2 * (gsize) POINTS);
  kiss_fft_cpx *bins = piece + POINTS;
  kiss_fft_cfg fft = kiss_fft_alloc (POINTS, FALSE, NULL, NULL);

  for (gsize p = 0; p < rows * split.pieces; p++) {
    const float *values = (const float *) taps->as.table + p / split.pieces * count * parts;

    for (int k = 0; k < split.length; k++) {
      const gsize tap = p % split.pieces * split.length + k;
      piece[k].r = tap < (gsize) count ? values[tap * parts] : 0;
      piece[k].i = tap < (gsize) count && parts > 1 ? values[tap * parts + 1] : 0;
    }
    kiss_fft (fft, piece, bins);
    for (int k = 0; k < POINTS; k++) {
      spectra[2 * p * POINTS + k] = bins[k].r / POINTS;
      spectra[(2 * p + 1) * POINTS + k] = bins[k].i / POINTS;
    }
  }
  kiss_fft_free (fft);
  return msdag_stage_typed_table (taps->ir,
      (MsdagShape){ .y = taps->shape.y, .c = 2 * split.pieces, .n = POINTS }, MSDAG_TYPE_F32,
      spectra);
}

/* Along c, the two parts for each of the first two steps. Along n, each thread's for each bin. */
static MsdagStage *
tabulate_twiddles (MsdagIr *ir)
{
  float *factors = msdag_ir_alloc0 (ir, sizeof (float) * 4 * POINTS);

  for (int step = 0; step < 2; step++) {
    for (int point = 0; point < POINTS; point++) {
      const int bin = point / THREADS, thread = point % THREADS;
      const double angle = -2 * G_PI * bin * (thread - step * (thread % RADIX)) / POINTS;

      factors[2 * step * POINTS + point] = (float) cos (angle);
      factors[(2 * step + 1) * POINTS + point] = (float) sin (angle);
    }
  }
  return msdag_stage_typed_table (ir, (MsdagShape){ .c = 4, .n = POINTS }, MSDAG_TYPE_F32, factors);
}

void
msdag_fir_use_fft (MsdagStage *stage, MsdagStage *taps, int step)
{
  const Split split = choose_split (stage->reads[0]->source, taps, step);

  msdag_fir_read_taps (stage, taps);
  msdag_fir_read_taps (stage, tabulate_spectra (taps, split));
  msdag_stage_read (stage, tabulate_twiddles (stage->ir));
  msdag_stage_use (stage, "operators/signal/fir-fft.cu", "fir_fft");
  stage->code.file = MSDAG_BUTTERFLIES;
  msdag_stage_define_int (stage, "STEP", step);
  msdag_stage_define_int (stage, "TAPS", msdag_fir_count_taps (taps));
  msdag_stage_define_int (stage, "PIECES", split.pieces);
  msdag_stage_define_int (stage, "LENGTH", split.length);
  msdag_stage_define_int (stage, "TILE", split.tile);
  msdag_stage_define_int (stage, "TILES", split.tiles);
  stage->shape.z = MAX (stage->shape.z, taps->shape.z);
  stage->cost = split.cost;
  stage->as.group.threads = THREADS;
  stage->as.group.groups =
      (double) MAX (stage->shape.c, 1) * MAX (stage->shape.n, 1) / (split.tile * split.tiles);
}
