/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The mean, the largest and the smallest of a rectangle: along rows, and then along columns. */
#include "filters/algorithms.h"

#define CODE "filters/separable.cu"
/* What it costs to keep partial results, counted in taps. */
#define COST_OF_PARTS 3
/* A float holds every integer up to here. */
#define MOST_LEVELS (1 << 24)

static const struct {
  const char *fold, *start;
} folds[] = {
  [MSDAG_FILTER_MEAN] = { "FOLD_WEIGHTED", "0.0f" },
  [MSDAG_FILTER_LARGEST] = { "FOLD_LARGEST", "(-INFINITY)" },
  [MSDAG_FILTER_SMALLEST] = { "FOLD_SMALLEST", "INFINITY" },
};

static void
reach_along (MsdagRead *read, MsdagAxis axis, int lo, int hi)
{
  read->x = read->y = MSDAG_SPAN (0, 0);
  *(axis == MSDAG_AXIS_X ? &read->x : &read->y) = MSDAG_SPAN (lo, hi);
}

/* `count` places of `source`, `spacing` apart, from `first` on. */
typedef struct {
  MsdagStage *source;
  int first, count, spacing;
  double weight;
} Taps;

static void
add_taps (MsdagStage *stage, guint read, MsdagAxis axis, Taps taps, GString *code)
{
  const int last = taps.first + (taps.count - 1) * taps.spacing;
  const char name = MSDAG_AXIS_NAMES[axis];

  /* A footprint that has the pixel itself always lies partly in the frame, as a window needs. */
  reach_along (stage->reads[read], axis, MIN (taps.first, 0), MAX (last, 0));
  for (int at = taps.first; at <= last; at += taps.spacing)
    g_string_append_printf (code,
        "value = in%u (%c = %c + %d);\n  result = FOLD (result, %s, value);\n  ", read, name, name,
        at, msdag_ir_literal (stage->ir, MSDAG_TYPE_F32, taps.weight));
}

/* Folds the `taps`, and then `more`, if there are any. With `levels`,
 * the result is an integer of up to that many, and a mean is left as a sum. */
static MsdagStage *
fold_taps (const MsdagStage *filter, MsdagAxis axis, int levels, Taps taps, Taps more)
{
  const MsdagFilterKind kind = filter->as.filter.kind;
  MsdagStage *stage = msdag_stage_map_from (taps.source, CODE, "separable_taps");
  g_autoptr (GString) code = g_string_new (NULL);

  stage->role = msdag_filter_name_pass (filter, axis);
  msdag_stage_define (stage, "FOLD", folds[kind].fold);
  msdag_stage_define (stage, "START", folds[kind].start);
  add_taps (stage, 0, axis, taps, code);
  if (more.count > 0) {
    msdag_stage_read (stage, more.source);
    add_taps (stage, 1, axis, more, code);
  }
  if (levels > 0) {
    stage->type = msdag_narrow_type (levels);
    msdag_stage_define_int (stage, "START", kind == MSDAG_FILTER_SMALLEST ? levels : 0);
  }
  if (levels > 0 && kind == MSDAG_FILTER_MEAN)
    msdag_stage_define (stage, "FOLD", "FOLD_SUM");
  msdag_stage_define (stage, "TYPE", msdag_type_fast_name (stage->type));
  msdag_stage_define (stage, "TAPS", code->str);
  stage->cost = taps.count + more.count;
  stage->as.map.keep = TRUE;
  return stage;
}

/* The length of parts with which a window takes the fewest taps; 1 if parts do not pay. */
static int
choose_part (int taps)
{
  int best = 1, fewest = taps;

  for (int length = 2; length < taps; length++) {
    const int needed = length + COST_OF_PARTS + taps / length + taps % length;
    if (needed < fewest) {
      best = length;
      fewest = needed;
    }
  }
  return best;
}

/* Where all weights are equal, neighbouring windows share their parts, so a window of n pixels
 * takes about 2 sqrt (n) taps. Unlike a running sum, that depends on no earlier result. */
static MsdagNarrow
filter_by_parts (const MsdagStage *filter, MsdagNarrow image, MsdagAxis axis)
{
  const int taps = msdag_filter_side (filter, axis), radius = taps / 2, length = choose_part (taps);
  const gboolean adds = filter->as.filter.kind == MSDAG_FILTER_MEAN;
  const int levels = image.levels * (adds ? taps : 1), left_over = taps % length;
  const double weight = 1.0 / taps;
  const Taps all = { image.stage, -radius, taps, 1, weight }, none = { NULL };

  if (taps == 1)
    return image;
  if (length == 1)
    return (MsdagNarrow){ fold_taps (filter, axis, levels, all, none), levels };

  /* Part i ends at pixel i. The first and the last part hold only their edge's pixel, so they stand
   * for all that lie further out. */
  MsdagStage *parts = fold_taps (filter, axis, image.levels * (adds ? length : 1),
      (Taps){ image.stage, 1 - length, length, 1, weight }, none);
  parts->shape.size[axis] += length - 1;
  parts->role = msdag_ir_printf (filter->ir, "%s_parts", filter->role);

  MsdagStage *whole = fold_taps (filter, axis, levels,
      (Taps){ parts, length - 1 - radius, taps / length, length, 1 },
      (Taps){ image.stage, radius + 1 - left_over, left_over, 1, weight });
  whole->shape = image.stage->shape;
  return (MsdagNarrow){ whole, levels };
}

MsdagStage *
msdag_separable_by_parts (const MsdagStage *filter)
{
  MsdagStage *source = filter->reads[0]->source;
  const double taps =
      msdag_filter_side (filter, MSDAG_AXIS_X) * msdag_filter_side (filter, MSDAG_AXIS_Y);
  MsdagNarrow image = msdag_narrow (source);
  if (filter->as.filter.kind == MSDAG_FILTER_MEAN && image.levels * taps > MOST_LEVELS)
    image = (MsdagNarrow){ source, 0 };
  image = filter_by_parts (filter, image, MSDAG_AXIS_X);
  return msdag_widen (filter_by_parts (filter, image, MSDAG_AXIS_Y));
}
