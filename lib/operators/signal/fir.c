/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters with a finite response: fir, lowpass, highpass, bandpass and resample. */
#include "operators/signal/signal.h"

#include "operators/signal/design.h"

#include <math.h>

#define CODE "operators/signal/fir.cu"
#define MAX_DESIGNED_TAPS 65535
#define MAX_TAPS (1 << 24)
#define MAX_DECIMATION (1 << 24)
/* The kernel multiplies `up` by `down` in 32 bits. */
#define MAX_RESAMPLE_TERM 65535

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
  int phases, bands, columns, blocks, depth, passes, tile, stride;
} Tiling;

static Tiling
choose_tiling (MsdagShape shape, int taps, int step)
{
  const int parts = MAX (shape.z, 1), all_columns = MAX (shape.c, 1) * MAX (shape.n, 1);
  const int all_phases = MIN (step, taps), all_depth = msdag_divide_up (taps, step);
  Tiling tiling;

  tiling.phases = msdag_signal_share (all_phases, MAX_LINES / parts);
  tiling.bands = msdag_divide_up (all_phases, tiling.phases);
  tiling.columns = msdag_signal_share (all_columns, MIN (MAX_LINES / tiling.phases, WARPS) / parts);
  tiling.blocks = msdag_divide_up (all_columns, tiling.columns);

  const int lanes = parts * tiling.columns;
  const int room = LINE_FLOATS / (lanes * tiling.phases) - BANKS - LOADS;
  const int warps = MIN ((room - MIN (all_depth, FAIR_DEPTH)) / WARP_OUTPUTS, WARPS / lanes);
  tiling.tile = warps * WARP_OUTPUTS;
  tiling.depth =
      msdag_signal_share (all_depth, MIN (room - tiling.tile, TAP_FLOATS / tiling.phases));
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
  stage->cost = stage->reads[0]->taps = bands->shape.x;
  return stage;
}

static int
count_taps (const MsdagStage *taps)
{
  return MAX (MAX (taps->shape.c, taps->shape.n), 1);
}

/* Filters with the real (0) or imaginary (1) `part` of the taps. */
static MsdagStage *
build_fir (MsdagStage *x, MsdagStage *taps, int part, int step)
{
  const Tiling tiling = choose_tiling (x->shape, count_taps (taps), step);
  const gint64 depth = (gint64) tiling.passes * tiling.depth;
  const gint64 reach = (depth - 1) * step + (gint64) tiling.bands * tiling.phases - 1;
  MsdagStage *stage = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, "fir", x);

  msdag_stage_read_across (stage, x, MSDAG_SCALED (step, 1, -reach, 0))->taps =
      tiling.phases * tiling.passes;
  msdag_stage_read (stage, taps);
  msdag_stage_use (stage, CODE, "fir");
  msdag_stage_define_int (stage, "STEP", step);
  msdag_stage_define_int (stage, "TAPS", count_taps (taps));
  msdag_stage_define_int (stage, "TAP_PART", part);
  msdag_stage_define_int (stage, "PHASES", tiling.phases);
  msdag_stage_define_int (stage, "COLUMNS", tiling.columns);
  msdag_stage_define_int (stage, "BLOCKS", tiling.blocks);
  msdag_stage_define_int (stage, "DEPTH", tiling.depth);
  msdag_stage_define_int (stage, "PASSES", tiling.passes);
  msdag_stage_define_int (stage, "TILE", tiling.tile);
  msdag_stage_define_int (stage, "STRIDE", tiling.stride);
  stage->cost = (double) depth * tiling.phases;
  stage->groups = (double) tiling.blocks * tiling.bands / tiling.tile;
  if (tiling.bands == 1)
    return stage;
  stage->shape.x = tiling.bands;
  return add_bands (stage);
}

static const MsdagValue *
filter_with_table (MsdagStage *x, const double *taps, int count, int step)
{
  MsdagStage *table = msdag_stage_table (x->ir, (MsdagShape){ .n = count }, taps);
  return msdag_value_stage (build_fir (x, table, 0, step));
}

static const MsdagValue *
lower_fir (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  MsdagStage *taps = msdag_call_stage (call, "taps");
  const int step = msdag_call_int (call, "decimate", 1, MAX_DECIMATION);
  if (call->error)
    return NULL;

  const MsdagShape shape = taps->shape;
  if (msdag_stage_has_time (taps) || shape.y || shape.x || (shape.c > 1 && shape.n > 1))
    return msdag_call_fail (call, "taps",
        "taps must be one list of numbers, such as [0.25, 0.5, 0.25] or load('taps.csv')");
  if (count_taps (taps) > MAX_TAPS)
    return msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "taps", "%d taps are past the limit of %d",
        count_taps (taps), MAX_TAPS);

  MsdagStage *real = build_fir (x, taps, 0, step);
  if (!shape.z)
    return msdag_value_stage (real);

  MsdagStage *imaginary = build_fir (x, taps, 1, step);
  MsdagStage *both = msdag_stage_map (real, "fir_complex", NULL);
  msdag_stage_read (both, imaginary);
  msdag_stage_use (both, CODE, "fir_complex");
  both->shape.z = 2;
  return msdag_value_stage (both);
}

static int
get_tap_count (MsdagCall *call, double lowest_edge)
{
  const gboolean given = msdag_call_value (call, "taps") != NULL;
  /* The allowance keeps a quotient that is odd on paper from rounding up to the next. */
  const double count = given ? msdag_call_int (call, "taps", 1, G_MAXINT)
                             : 2 * ceil ((13.2 / lowest_edge - 1) / 2 - 1e-9) + 1;

  if (count <= MAX_DESIGNED_TAPS)
    return (int) count;
  msdag_call_fail (call, given ? "taps" : NULL,
      "this filter takes %s taps, and the most is %d; use butter, or lower the rate in steps first",
      msdag_signal_text (call->ir, count), MAX_DESIGNED_TAPS);
  return 0;
}

/* `low` is 0 for a low-pass, and `high` 0.5 for a high-pass. */
static const MsdagValue *
filter_band (MsdagCall *call, MsdagStage *x, double low, double high)
{
  const int step = msdag_call_int (call, "decimate", 1, MAX_DECIMATION);
  const int count = call->error ? 0 : get_tap_count (call, low > 0 ? low : high);
  if (call->error)
    return NULL;
  if (high == 0.5 && count % 2 == 0)
    return msdag_call_fail (call, "taps",
        "a high-pass filter needs an odd number of taps, as an even one blocks the highest "
        "frequency; use %d",
        count + 1);

  g_autofree double *taps = msdag_design_band (count, low, high);
  return filter_with_table (x, taps, count, step);
}

static const MsdagValue *
lower_lowpass (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  return filter_band (call, x, 0, msdag_signal_get_edge (call, "cutoff", x));
}

static const MsdagValue *
lower_highpass (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  return filter_band (call, x, msdag_signal_get_edge (call, "cutoff", x), 0.5);
}

static const MsdagValue *
lower_bandpass (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const double low = msdag_signal_get_edge (call, "low", x);
  const double high = msdag_signal_get_edge (call, "high", x);

  if (!call->error && high <= low)
    return msdag_call_fail (call, "high", "high must be above low; write the lower edge first");
  return filter_band (call, x, low, high);
}

static MsdagStage *
build_polyphase (MsdagStage *x, const double *taps, int count, int up, int down)
{
  const int depth = msdag_divide_up (count, up);
  float *phases = msdag_ir_alloc0 (x->ir, sizeof (float) * depth * up);

  for (int a = 0; a < depth; a++)
    for (int place = 0; place < up; place++) {
      const gint64 k = (gint64) a * up + (gint64) place * down % up;
      phases[a * up + place] = k < count ? (float) (up * taps[k]) : 0;
    }

  MsdagStage *table =
      msdag_stage_typed_table (x->ir, (MsdagShape){ .c = depth, .n = up }, MSDAG_TYPE_F32, phases);
  MsdagStage *stage = msdag_stage_new (x->ir, MSDAG_STAGE_MAP, "resample", x);
  msdag_stage_read_across (stage, x, MSDAG_SCALED (down, up, 1 - depth, 0))->taps = depth;
  msdag_stage_read (stage, table)->taps = depth;
  msdag_stage_use (stage, CODE, "resample");
  msdag_stage_define_int (stage, "UP", up);
  msdag_stage_define_int (stage, "DOWN", down);
  stage->cost = depth;
  return stage;
}

static const MsdagValue *
lower_resample (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  const int up = msdag_call_int (call, "up", 1, G_MAXINT);
  const int down = msdag_call_int (call, "down", 1, G_MAXINT);
  if (call->error)
    return NULL;

  const MsdagRatio ratio = msdag_ratio (up, down);
  const int larger = (int) MAX (ratio.n, ratio.d), count = 20 * MIN (larger, MAX_RESAMPLE_TERM) + 1;
  if (larger > MAX_RESAMPLE_TERM)
    return msdag_call_fail (call, up > down ? "up" : "down",
        "in lowest terms this ratio is %d / %d, and neither may pass %d; "
        "choose a simpler ratio, or resample in steps",
        (int) ratio.n, (int) ratio.d, MAX_RESAMPLE_TERM);
  if (larger == 1)
    return msdag_value_stage (x);

  g_autofree double *taps = msdag_design_kaiser (count, 0.5 / larger, 5);
  if (ratio.n == 1)
    return filter_with_table (x, taps, count, (int) ratio.d);
  return msdag_value_stage (build_polyphase (x, taps, count, (int) ratio.n, (int) ratio.d));
}

const MsdagOperator msdag_signal_fir_operators[] = {
  { "fir", "x, taps, decimate=1",
      "Filters with real or complex taps, causally and from zeros, as SciPy's lfilter. It keeps "
      "every `decimate`-th result, from the first.",
      "fir(in, [0.25, 0.5, 0.25], decimate=2)", lower_fir },
  { "lowpass", "x, cutoff, taps=..., decimate=1",
      "Passes what is below `cutoff` Hz: fir with SciPy's firwin and a Hamming window. Without "
      "`taps`, the transition is a quarter of the cutoff wide.",
      "lowpass(in, 3000, decimate=2)", lower_lowpass },
  { "highpass", "x, cutoff, taps=..., decimate=1",
      "Passes what is above `cutoff` Hz, designed like lowpass. The number of taps is odd.",
      "highpass(in, 300)", lower_highpass },
  { "bandpass", "x, low, high, taps=..., decimate=1",
      "Passes what is between `low` and `high` Hz, designed like lowpass. Without `taps`, each "
      "transition is a quarter of `low` wide.",
      "bandpass(in, 300, 3400)", lower_bandpass },
  { "resample", "x, up, down",
      "Changes the rate by up / down, with the filter of SciPy's resample_poly. It is causal, so "
      "the result lags by 10 samples of the lower rate.",
      "resample(in, 16000, rate(in))", lower_resample },
  { NULL },
};
