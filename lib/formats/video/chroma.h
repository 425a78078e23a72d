/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between chroma samples and pixels. */
#pragma once

#include "formats/video/format.h"

/* Along which axes each chroma sample simply belongs to its block of pixels: it is repeated on the
 * way in and averaged on the way out, so it comes back as it was. Along the others it is
 * interpolated from its site, and filtered to its site. */
typedef struct {
  gboolean x, y;
  gboolean but_fields; /* the interlaced frames of a mixed stream are interpolated along y anyway */
} MsdagBlocks;

/* From the whole levels of U or V of `spec`, to a float level for each pixel, less `zero`. */
MsdagStage *msdag_chroma_enlarge (
    MsdagStage *samples, const MsdagSpec *spec, MsdagBlocks blocks, int zero);
/* From Y, U and V for each pixel, to U and V for each sample of `spec`. `interlacing` says which
 * frames have their chroma by field. */
MsdagStage *msdag_chroma_shrink (
    MsdagStage *levels, const MsdagSpec *spec, MsdagBlocks blocks, MsdagInterlacing interlacing);

/* The axes of `picture`, and in `of_input` those of the input, along which the chroma samples of
 * `spec` lie exactly on those of the input. */
MsdagBlocks msdag_chroma_match (const MsdagPicture *picture, const MsdagSpec *spec,
    const MsdagSpec *input, MsdagBlocks *of_input);
