/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the algorithm for a filter. */
#include "filters/algorithms.h"

static const struct {
  MsdagFilterAlgorithm *in_registers, *in_lines;
} algorithms[] = {
  [MSDAG_FILTER_GAUSSIAN] = { msdag_gaussian_in_taps, msdag_gaussian_in_pairs },
  [MSDAG_FILTER_MEAN] = { msdag_separable_by_parts, msdag_separable_by_parts },
  [MSDAG_FILTER_LARGEST] = { msdag_separable_by_parts, msdag_separable_by_parts },
  [MSDAG_FILTER_SMALLEST] = { msdag_separable_by_parts, msdag_separable_by_parts },
  [MSDAG_FILTER_MEDIAN] = { msdag_median_by_sorting, msdag_median_by_sorting },
  [MSDAG_FILTER_WEIGHTED] = { msdag_convolve_in_one_sum, msdag_convolve_in_short_sums },
  [MSDAG_FILTER_DEMOSAIC] = { msdag_demosaic_in_floats, msdag_demosaic_in_integers },
  [MSDAG_FILTER_FOURIER] = { msdag_fourier_in_groups, msdag_fourier_by_library },
  [MSDAG_FILTER_BLOCKS] = { msdag_blocks_at_once, msdag_blocks_by_columns },
};

MsdagStage *
msdag_filter_expand (const MsdagStage *filter, gboolean in_lines)
{
  const MsdagFilterKind kind = filter->as.filter.kind;
  return (in_lines ? algorithms[kind].in_lines : algorithms[kind].in_registers) (filter);
}
