/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sum of each block of a picture. */
#include "filters/blocks.h"

#include "filters/algorithms.h"

static MsdagStage *
read_blocks (MsdagStage *stage, int rows, int columns)
{
  MsdagRead *read = stage->reads[0];

  stage->shape.y = msdag_divide_up (read->source->shape.y, rows);
  stage->shape.x = msdag_divide_up (read->source->shape.x, columns);
  read->y = MSDAG_SCALED (rows, 1, 0, rows - 1);
  read->x = MSDAG_SCALED (columns, 1, 0, columns - 1);
  read->runs = stage->cost = rows * columns;
  return stage;
}

MsdagStage *
msdag_sum_blocks (MsdagStage *image, int rows, int columns)
{
  MsdagStage *stage = msdag_stage_map_from (image, "filters/blocks.cu", "sum_blocks");

  stage->as.map.period = 1;
  msdag_stage_define_int (stage, "ROWS", rows);
  msdag_stage_define_int (stage, "COLUMNS", columns);
  msdag_stage_define (
      stage, "UNROLLING", rows * columns <= MSDAG_SMALL_BLOCK * MSDAG_SMALL_BLOCK ? "UNROLL" : "");
  return read_blocks (stage, rows, columns);
}

MsdagStage *
msdag_sum_squares (MsdagStage *image, int side)
{
  const MsdagFilterDetails details = { MSDAG_FILTER_BLOCKS };

  return read_blocks (msdag_stage_filter (image, "sum_blocks", details), side, side);
}

MsdagStage *
msdag_blocks_at_once (const MsdagStage *filter)
{
  const int side = msdag_filter_side (filter, MSDAG_AXIS_X);

  return msdag_sum_blocks (filter->reads[0]->source, side, side);
}

/* A CPU vectorises the conversion of colours only if neighbours read neighbouring pixels. */
MsdagStage *
msdag_blocks_by_columns (const MsdagStage *filter)
{
  const int side = msdag_filter_side (filter, MSDAG_AXIS_X);

  return msdag_sum_blocks (msdag_sum_blocks (filter->reads[0]->source, side, 1), 1, side);
}
