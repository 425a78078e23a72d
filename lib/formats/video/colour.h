/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The colour rules that formats and operators share. */
#pragma once

#include "ir/ir.h"

/* Luma is the sum of R, G and B with these weights. */
typedef struct {
  double r, g, b;
} MsdagLumaWeights;

/* A stored level is zero + span * value, for Y in 0 ... 1 and for U and V in -0.5 ... 0.5. */
typedef struct {
  int zero, span;
} MsdagLevels;

MsdagLumaWeights msdag_luma_weights (MsdagMatrix matrix);
/* Of component 0 (Y), 1 or 2 in a YUV spec. */
MsdagLevels msdag_yuv_levels (const MsdagSpec *spec, int component);

/* `image` in grey. It has at most one channel, or else three or four. */
MsdagStage *msdag_colour_luma (MsdagStage *image);
/* The input's alpha at the pace of `image`, or NULL if there is none or it no longer fits. */
MsdagStage *msdag_colour_kept_alpha (MsdagStage *image);
