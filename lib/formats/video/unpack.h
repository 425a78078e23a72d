/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A video input as pictures. Each is upright, unless it is said to be as stored. */
#pragma once

#include "formats/video/chroma.h"

/* Makes the input's ports and its value. */
void msdag_video_unpack (MsdagGraphInput *input);

/* The input's colours as they are stored, from 0 to 1, with its alpha in their description. */
MsdagStage *msdag_video_read_colours (MsdagGraphInput *input, MsdagBlocks blocks);
/* The input's levels as they are stored, in the depth and range of `spec`. That has the input's
 * colour model, or is grey and takes the Y of YUV. Levels outside the range stay, as far as
 * the format has them. */
MsdagStage *msdag_video_read_levels (
    MsdagGraphInput *input, MsdagBlocks blocks, const MsdagSpec *spec);
/* What was read as stored, turned upright. */
MsdagStage *msdag_video_turn_upright (const MsdagGraphInput *input, MsdagStage *stored);

/* `image`, of 1, 3 or 4 channels, in grey. If it is a moved YUV input, that comes from Y alone. */
MsdagStage *msdag_video_luma (MsdagStage *image);

/* For a reader that loads each pixel of `image` many times. If that is a YUV input itself, its
 * colours are kept in one word, where they would be three floats. Anything else is returned. */
MsdagStage *msdag_video_store_as_words (MsdagStage *image);
