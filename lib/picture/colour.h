/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Grey from colour, and one transfer curve and set of primaries from another. */
#pragma once

#include "ir/ir.h"

/* Luma is the sum of R, G and B with these weights. */
typedef struct {
  double r, g, b;
} MsdagLumaWeights;

MsdagLumaWeights msdag_luma_weights (MsdagMatrix matrix);
/* `image` has at most one channel, and then is returned, or else three or four. */
MsdagStage *msdag_picture_weigh_colours (MsdagStage *image, MsdagMatrix matrix);

/* `image`, of 1, 3 or 4 channels, with the transfer and the primaries of `to`. Light that is too
 * bright for those is tone mapped, and colours that they lack are clipped. */
MsdagStage *msdag_picture_convert (MsdagStage *image, const MsdagColour *to);
/* For `operands` that are about to be combined: converts the colour pictures among them that come
 * from other inputs to the transfer and the primaries of the one from the earliest input. */
void msdag_picture_match_colours (MsdagStage **operands, guint count);
/* The same for the parts of one picture, whether grey or of the same input too. Of those from the
 * earliest input, the first counts. */
void msdag_picture_share_colours (MsdagStage **parts, guint count);
