/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Algorithms for the bilinear interpolation of a Bayer mosaic. */
#include "filters/algorithms.h"

static MsdagStage *
new_stage (const MsdagStage *filter, MsdagStage *mosaic, const char *code)
{
  MsdagStage *stage = msdag_stage_map_from (mosaic, "filters/demosaic.cu", code);

  stage->role = filter->role;
  stage->shape = filter->shape;
  stage->reads[0]->y = stage->reads[0]->x = MSDAG_SPAN (-1, 1);
  stage->cost = 8;
  msdag_stage_define_int (stage, "RED_X", filter->as.filter.red % 2);
  msdag_stage_define_int (stage, "RED_Y", filter->as.filter.red / 2);
  return stage;
}

MsdagStage *
msdag_demosaic_in_floats (const MsdagStage *filter)
{
  MsdagStage *stage = new_stage (filter, filter->reads[0]->source, "demosaic");

  stage->as.map.period = 2;
  return stage;
}

MsdagStage *
msdag_demosaic_in_integers (const MsdagStage *filter)
{
  const MsdagNarrow mosaic = msdag_narrow (filter->reads[0]->source);

  if (mosaic.levels == 0)
    return msdag_demosaic_in_floats (filter);

  MsdagStage *sums = new_stage (filter, mosaic.stage, "demosaic_sums");
  sums->type = msdag_narrow_type (4 * mosaic.levels);
  sums->as.map.own_border = TRUE;
  msdag_stage_define (sums, "TYPE", msdag_type_name (sums->type));
  return msdag_widen ((MsdagNarrow){ sums, 4 * mosaic.levels });
}
