/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Algorithms for a Gaussian blur. Each makes a pass along rows and one along columns. */
#include "filters/algorithms.h"

#include <math.h>

/* With these radii, the rows that a colour picture's pass along columns needs would crowd a GPU's
 * registers. That pass then comes first, so that a tile between the two needs no extra rows. */
#define SMALLEST_IN_A_TILE 4
#define LARGEST_IN_A_TILE 18

/* They add up to `total`. */
static double *
find_weights (const MsdagStage *filter, double total)
{
  const MsdagFilterDetails details = filter->as.filter;
  const int taps = 2 * details.radius + 1;
  double *weights = msdag_ir_alloc0 (filter->ir, taps * sizeof *weights), sum = 0;

  for (int k = 0; k < taps; k++) {
    weights[k] = exp (-0.5 * pow ((k - details.radius) / details.sigma, 2));
    sum += weights[k];
  }
  for (int k = 0; k < taps; k++)
    weights[k] = weights[k] / sum * total;
  return weights;
}

static MsdagStage *
add_pass (const MsdagStage *filter, MsdagNarrow image, MsdagAxis axis, gboolean in_pairs)
{
  const int radius = filter->as.filter.radius, steps = in_pairs ? radius + 1 : 2 * radius + 1;
  double *weights = find_weights (filter, 1.0 / MAX (image.levels, 1));

  /* The middle tap is paired with itself. */
  weights[radius] /= in_pairs ? 2 : 1;

  MsdagStage *table = msdag_stage_table (filter->ir, (MsdagShape){ .n = steps }, weights);
  MsdagStage *stage = msdag_stage_map_from (
      image.stage, "filters/gaussian.cu", in_pairs ? "gaussian_pair" : "gaussian_tap");
  MsdagRead *read = stage->reads[0];
  stage->role = msdag_filter_name_pass (filter, axis);
  stage->shape = filter->shape;
  read->x = read->y = MSDAG_SPAN (0, 0);
  *(axis == MSDAG_AXIS_X ? &read->x : &read->y) = MSDAG_SPAN (-radius, radius);
  msdag_stage_read (stage, table);
  msdag_stage_define_int (stage, "RADIUS", radius);
  msdag_stage_define_int (stage, "STEP_X", axis == MSDAG_AXIS_X);
  msdag_stage_define_int (stage, "STEP_Y", axis == MSDAG_AXIS_Y);
  read->runs = stage->reads[1]->runs = stage->as.map.steps = steps;
  stage->cost = 2 * radius + 1 + in_pairs;
  stage->as.map.keep = TRUE;
  return stage;
}

/* Opposite taps have one weight. Adding them first halves the chain of multiply-adds. */
MsdagStage *
msdag_gaussian_in_pairs (const MsdagStage *filter)
{
  MsdagStage *rows =
      add_pass (filter, (MsdagNarrow){ filter->reads[0]->source }, MSDAG_AXIS_X, TRUE);
  return add_pass (filter, (MsdagNarrow){ rows }, MSDAG_AXIS_Y, TRUE);
}

/* On a GPU an addition costs as much as a multiply-add. Where the source only scales levels, the
 * weights do that too. */
MsdagStage *
msdag_gaussian_in_taps (const MsdagStage *filter)
{
  MsdagStage *source = filter->reads[0]->source;
  const gboolean scales = msdag_narrow_levels_at_hand (source) > 0;
  const int radius = filter->as.filter.radius;
  const gboolean for_a_tile =
      filter->shape.c >= 3 && radius >= SMALLEST_IN_A_TILE && radius <= LARGEST_IN_A_TILE;
  MsdagStage *first = add_pass (filter, scales ? msdag_narrow (source) : (MsdagNarrow){ source },
      for_a_tile ? MSDAG_AXIS_Y : MSDAG_AXIS_X, FALSE);

  return add_pass (filter, (MsdagNarrow){ first }, for_a_tile ? MSDAG_AXIS_X : MSDAG_AXIS_Y, FALSE);
}
