/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colour from a Bayer mosaic. */
#include "picture/bayer.h"

MsdagStage *
msdag_picture_demosaic (MsdagStage *mosaic, const char *pattern)
{
  const MsdagFilterDetails details = { MSDAG_FILTER_DEMOSAIC, 1,
    .red = (int) (strchr (pattern, 'r') - pattern) };
  MsdagStage *colour = msdag_stage_filter (mosaic, "demosaic", details);

  colour->shape.c = 3;
  colour->about.picture.bayer = NULL;
  /* A mosaic's rows are no fields, whatever the caps of a grey input say. */
  colour->about.picture.interlacing = MSDAG_PROGRESSIVE;
  return colour;
}
