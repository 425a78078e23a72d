/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Alpha that travels with a picture, and resampling that weights colour by it. */
#pragma once

#include "ir/ir.h"

static inline gboolean
msdag_alpha_is_channel (const MsdagStage *image)
{
  return image->shape.c == 4 && image->about.picture.alpha_channel;
}

/* The input's alpha that `image` carries, at the pace of `image`; or NULL. */
MsdagStage *msdag_alpha_get (MsdagStage *image);
/* An alpha of 1 for each pixel of `image`. */
MsdagStage *msdag_alpha_opaque (MsdagStage *image);
/* For a new `stage` that treats each channel of read 0 alike: gives it that source's alpha, treated
 * the same. What a move fills in is opaque. */
void msdag_alpha_follow (MsdagStage *stage);

/* The three colours of a picture with four channels, and the fourth. */
MsdagStage *msdag_alpha_split (MsdagStage *image, MsdagStage **alpha);
/* Four channels from a grey or a colour picture, and an alpha or NULL for opaque. */
MsdagStage *msdag_alpha_join (MsdagStage *image, MsdagStage *alpha);

/* Makes each pixel a weighted mean of pixels of `image`, and of `fill` unless that is NULL. */
typedef MsdagStage *MsdagResampler (MsdagStage *image, MsdagStage *fill, gconstpointer data);

/* Resamples with each pixel's weight multiplied by its alpha, unless that leaves no weight at all.
 * The alpha is resampled too; that of `fill` is 1, unless it carries one. `has_lobes` says that
 * some weights are negative. */
MsdagStage *msdag_alpha_resample (MsdagStage *image, MsdagStage *fill, MsdagResampler *resample,
    gconstpointer data, gboolean has_lobes);
