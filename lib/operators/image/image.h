/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the image operators share. */
#pragma once

#include "operators/operator.h"

extern const MsdagOperator msdag_image_channel_operators[], msdag_image_separable_operators[],
    msdag_image_filter_operators[], msdag_image_resize_operators[],
    msdag_image_geometry_operators[], msdag_image_warp_operators[],
    msdag_image_pixelate_operators[];

/* The argument `x`: an image that is not complex. NULL with the call failed. */
MsdagStage *msdag_image_get_real (MsdagCall *call);

/* Whether `image` may have this size. FALSE, with the call failed, past the limits. */
gboolean msdag_image_check_size (MsdagCall *call, const MsdagStage *image, int width, int height);

/* The argument `fill`: one number, or one for each channel of `image`. NULL if it was left out, or
 * if the call has failed. */
MsdagStage *msdag_image_get_fill (MsdagCall *call, const MsdagStage *image);

/* `image` at (left, top) in a frame of `fill`. NULL with the call failed. */
MsdagStage *msdag_image_place (
    MsdagCall *call, MsdagStage *image, MsdagStage *fill, int left, int top, int width, int height);
