/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators that count: histograms, and the order statistics behind stretch. */
#include "operators/anywhere/histogram.h"

#include "operators/anywhere/anywhere.h"
#include "picture/describe.h"

#include <float.h>
#include <math.h>

/* The counters that fit a group's shared memory. */
#define MOST_COUNTERS 12288
#define MOST_PARTS 128
#define SMALLEST_PART 4096

MsdagStage *
msdag_count_in_tiles (MsdagStage *bins, int n_bins, MsdagType type, MsdagTiling tiling)
{
  const int tiles = MAX (tiling.count * tiling.count, 1);
  MsdagShape from = bins->shape, shape = { .c = from.c, .n = n_bins, .z = from.z };
  gint64 places = (gint64) tiling.width * tiling.height * MAX (from.n, 1);
  gint64 counters = msdag_shape_elements (shape);
  gint64 windows = msdag_scale_ceil (counters, 1, MOST_COUNTERS);
  gint64 part =
      MAX (MAX (SMALLEST_PART, n_bins), msdag_scale_ceil (places, 1, MAX (MOST_PARTS / tiles, 1)));
  MsdagStage *parts = msdag_stage_new (bins->ir, MSDAG_STAGE_GROUP, "count", bins), *total;
  MsdagRead *read = msdag_stage_read (parts, bins);

  shape.x = tiling.count > 0 ? tiles : 0;
  parts->type = MSDAG_TYPE_U32;
  parts->shape = shape;
  parts->shape.y = (int) msdag_scale_ceil (places, 1, part);
  msdag_describe_nothing (parts);
  parts->about.transform_size = 0;
  parts->as.group.groups = (double) (parts->shape.y * windows * tiles);
  parts->as.group.threads = places >= SMALLEST_PART ? 1024 : 128;
  read->y = read->x = MSDAG_ALL;
  read->runs = (double) (places * windows) / parts->shape.y / n_bins;
  parts->cost = 2 + 4 * read->runs;
  msdag_stage_use (parts, MSDAG_REDUCE_FILE, "count_parts");
  msdag_stage_define_int (parts, "TILES", MAX (tiling.count, 1));
  msdag_stage_define_int (parts, "WIDTH", tiling.width);
  msdag_stage_define_int (parts, "HEIGHT", tiling.height);
  msdag_stage_define_int (parts, "PART", part);
  msdag_stage_define_int (parts, "WINDOWS", windows);
  msdag_stage_define_int (parts, "WINDOW", MIN (counters, MOST_COUNTERS));

  total = msdag_stage_map (parts, "count_total", NULL);
  total->type = type;
  total->shape = shape;
  total->reads[0]->y = MSDAG_ALL;
  total->reads[0]->runs = total->cost = parts->shape.y;
  total->as.map.keep = parts->shape.y > 1;
  msdag_stage_use (total, MSDAG_REDUCE_FILE, "count_total");
  return total;
}

static MsdagStage *
count_bins (MsdagStage *bins, int n_bins, MsdagType type)
{
  return msdag_count_in_tiles (
      bins, n_bins, type, (MsdagTiling){ 0, MAX (bins->shape.x, 1), MAX (bins->shape.y, 1) });
}

static MsdagStage *
make_edges (MsdagIr *ir, int bins, double lo, double hi)
{
  double *edges = msdag_ir_alloc0 (ir, ((gsize) bins + 1) * sizeof *edges);

  for (int i = 0; i < bins; i++)
    edges[i] = lo + i * ((hi - lo) / bins);
  edges[bins] = hi;
  return msdag_stage_table (ir, (MsdagShape){ .n = bins + 1 }, edges);
}

static const MsdagValue *
lower_histogram (MsdagCall *call)
{
  MsdagStage *x = msdag_call_real (call, msdag_call_stream (call, "x")), *stage;
  int bins = msdag_call_int (call, "bins", 1, MSDAG_MAX_BINS);
  double lo = msdag_call_number (call, "lo", -1e37, 1e37);
  double hi = msdag_call_number (call, "hi", -1e37, 1e37);

  if (call->error != NULL || msdag_call_default_axes (call, x) == 0)
    return NULL;
  if (hi <= lo)
    return msdag_call_fail (call, "hi", "hi must be above lo, which is %g", lo);
  if ((hi - lo) / bins < fmax (fmax (fabs (lo), fabs (hi)) * 2 * FLT_EPSILON, 1e-37))
    return msdag_call_fail (call, "bins",
        "%d bins from %.9g to %.9g are narrower than float32 can tell apart; use fewer", bins, lo,
        hi);
  if ((gint64) bins * x->shape.c > MSDAG_MAX_ITEM_ELEMENTS / MOST_PARTS)
    return msdag_call_fail_as (call, MSDAG_ERROR_LIMIT, "bins",
        "a histogram is limited to %" G_GINT64_FORMAT " bins in all its channels",
        MSDAG_MAX_ITEM_ELEMENTS / MOST_PARTS);

  stage = msdag_stage_map (x, "histogram_bin", NULL);
  msdag_stage_read (stage, make_edges (call->ir, bins, lo, hi));
  stage->type = MSDAG_TYPE_S32;
  stage->cost = 10;
  msdag_stage_use (stage, MSDAG_REDUCE_FILE, "histogram_bin");
  msdag_stage_define_int (stage, "BINS", bins);
  msdag_stage_define_float (stage, "LOW", lo);
  msdag_stage_define_float (stage, "HIGH", hi);
  msdag_stage_define_float (stage, "SCALE", bins / (hi - lo));
  return msdag_value_stage (count_bins (stage, bins, MSDAG_TYPE_F32));
}

/* One pass of a radix selection, which finds the `bits` of the keys that lie above `shift`. */
static MsdagStage *
narrow_search (MsdagStage *x, MsdagStage *search, int shift, int bits)
{
  MsdagStage *digits = msdag_stage_map (x, "search_digit", NULL), *counts, *next;

  msdag_stage_read (digits, search);
  digits->type = MSDAG_TYPE_S32;
  digits->cost = 6;
  /* In the first pass both ends count the same keys. */
  digits->shape.z = msdag_stage_has_time (search) ? 2 : 0;
  msdag_stage_use (digits, MSDAG_REDUCE_FILE, "search_digit");
  msdag_stage_define_int (digits, "SHIFT", shift);
  msdag_stage_define_int (digits, "DIGITS", 1 << bits);
  counts = count_bins (digits, 1 << bits, MSDAG_TYPE_U32);

  next = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, "search_step", counts);
  next->type = MSDAG_TYPE_U32;
  next->shape = (MsdagShape){ .c = x->shape.c, .n = 2, .z = 2 };
  next->as.group.groups = 2 * MAX (x->shape.c, 1);
  next->as.group.threads = 1024;
  msdag_stage_read (next, counts)->runs = next->cost = 1 << (bits - 1);
  msdag_stage_read (next, search);
  msdag_stage_use (next, MSDAG_REDUCE_FILE, "search_step");
  return next;
}

/* For each channel, the elements that `skipped` others lie below, and above. */
static void
select_ends (MsdagStage *x, gint64 skipped, gint64 count, MsdagStage *ends[2])
{
  MsdagStage *search = msdag_stage_new (x->ir, MSDAG_STAGE_MAP, "search_start", NULL);

  search->type = MSDAG_TYPE_U32;
  search->shape = (MsdagShape){ .n = 2, .z = 2 };
  msdag_stage_use (search, MSDAG_REDUCE_FILE, "search_start");
  msdag_stage_define_int (search, "LOW_RANK", skipped);
  msdag_stage_define_int (search, "HIGH_RANK", count - 1 - skipped);
  search = narrow_search (x, search, 21, 11);
  search = narrow_search (x, search, 10, 11);
  search = narrow_search (x, search, 0, 10);
  for (int end = 0; end < 2; end++) {
    ends[end] = msdag_stage_map (search, "search_result", NULL);
    ends[end]->shape = (MsdagShape){ .c = x->shape.c };
    msdag_stage_use (ends[end], MSDAG_REDUCE_FILE, "search_result");
    msdag_stage_define_int (ends[end], "END", end);
  }
}

static const MsdagValue *
lower_stretch (MsdagCall *call)
{
  MsdagStage *x = msdag_call_real (call, msdag_call_stream (call, "x")), *stage;
  MsdagStage *ends[2] = { NULL };
  double clip = msdag_call_number (call, "clip", 0, 0.5);
  gint64 count, skipped;

  if (call->error != NULL || msdag_call_default_axes (call, x) == 0)
    return NULL;
  count = msdag_shape_elements (x->shape) / MAX (x->shape.c, 1);
  /* 0.29 of 100 is 29, although their product is a little less. */
  skipped = MIN ((gint64) (clip * (double) count * (1 + 4 * DBL_EPSILON)), (count - 1) / 2);
  if (skipped > 0)
    select_ends (x, skipped, count, ends);
  for (int end = 0; skipped == 0 && end < 2; end++) {
    const MsdagValue *extreme =
        msdag_call_operator (call, end == 0 ? "amin" : "amax", msdag_value_stage (x), NULL);

    if (extreme == NULL)
      return NULL;
    ends[end] = extreme->stage;
  }

  stage = msdag_stage_map (x, "stretch", NULL);
  msdag_stage_read (stage, ends[0]);
  msdag_stage_read (stage, ends[1]);
  stage->cost = 10;
  msdag_stage_use (stage, MSDAG_REDUCE_FILE, "stretch");
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_histogram_operators[] = {
  { "histogram", "x, bins=256, lo=0, hi=1",
      "For each channel, counts along n of the elements in equal bins from lo to hi. "
      "As in NumPy, a bin includes its lower edge, the last includes hi too, "
      "and anything outside is not counted.",
      "report levels = histogram(luma(in), 16)", lower_histogram },
  { "stretch", "x, clip=0",
      "Maps each frame's range to 0..1, channel by channel. "
      "The fraction `clip` of the elements at each end, rounded down, "
      "is left out of the range and becomes 0 or 1. A flat frame becomes 0.",
      "in | luma | stretch(clip=0.001) | colormap", lower_stretch },
  { NULL },
};
