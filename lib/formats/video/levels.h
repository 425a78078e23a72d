/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between the levels that a format stores and values from 0 to 1. */
#pragma once

#include "formats/video/format.h"

#define MSDAG_LEVELS_FILE "formats/video/levels.cu"

/* A stored level is zero + span * value, for U and V from -0.5 to 0.5 and for the rest from 0 to 1.
 */
typedef struct {
  double zero, span;
} MsdagLevels;

MsdagLevels msdag_video_levels (const MsdagSpec *spec, int component);

/* Defines ZERO_k and SPAN_k for the code of `stage`. */
void msdag_levels_define (MsdagStage *stage, int k, MsdagLevels levels);

/* The levels of `spec` for each pixel of `image`, whose colours are held within 0 and 1 first. The
 * result has that many `channels`: 3, or 1 for just the first component of a grey `image`. */
MsdagStage *msdag_levels_from_colours (MsdagStage *image, const MsdagSpec *spec, int channels);
MsdagStage *msdag_levels_from_alpha (MsdagStage *alpha, const MsdagSpec *spec);
