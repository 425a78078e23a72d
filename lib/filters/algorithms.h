/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of this folder share. */
#pragma once

#include "filters/filters.h"
#include "filters/narrow.h"

/* Makes the stages that compute a filter, and returns the last. */
typedef MsdagStage *MsdagFilterAlgorithm (const MsdagStage *filter);

/* Each is in the file of its name. */
MsdagFilterAlgorithm msdag_blocks_at_once, msdag_blocks_by_columns;
MsdagFilterAlgorithm msdag_convolve_in_one_sum, msdag_convolve_in_short_sums;
MsdagFilterAlgorithm msdag_demosaic_in_floats, msdag_demosaic_in_integers;
MsdagFilterAlgorithm msdag_fourier_by_library, msdag_fourier_in_groups;
MsdagFilterAlgorithm msdag_gaussian_in_pairs, msdag_gaussian_in_taps;
MsdagFilterAlgorithm msdag_median_by_sorting;
MsdagFilterAlgorithm msdag_separable_by_parts;

/* How many places a filter's window has along y or x. */
static inline int
msdag_filter_side (const MsdagStage *filter, MsdagAxis axis)
{
  const MsdagFootprint reach = axis == MSDAG_AXIS_Y ? filter->reads[0]->y : filter->reads[0]->x;
  return (int) (reach.hi - reach.lo + 1);
}

/* The role of a separable filter's pass along that axis. */
static inline const char *
msdag_filter_name_pass (const MsdagStage *filter, MsdagAxis axis)
{
  return msdag_ir_printf (
      filter->ir, "%s_%s", filter->role, axis == MSDAG_AXIS_X ? "rows" : "columns");
}
