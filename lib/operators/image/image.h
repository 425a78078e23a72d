/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the image operators share. */
#pragma once

#include "operators/operator.h"

extern const MsdagOperator msdag_image_channel_operators[], msdag_image_separable_operators[],
    msdag_image_filter_operators[], msdag_image_resize_operators[],
    msdag_image_geometry_operators[];

/* A map over `source` whose code is `STAGE (role)` in `file`. */
MsdagStage *msdag_image_map (MsdagStage *source, const char *file, const char *role);

/* The argument `x`: an image that is not complex. NULL with the call failed. */
MsdagStage *msdag_image_get_real (MsdagCall *call);

/* Makes read 0 a square window. */
void msdag_image_read_window (MsdagStage *stage, int radius);

/* Gives a stage that moves pixels its size. FALSE, with the call failed, past the limits. */
gboolean msdag_image_set_size (MsdagCall *call, MsdagStage *stage, int width, int height);

/* The argument `fill`: one number, or one for each channel of `image`. NULL if it was left out, or
 * if the call has failed. */
MsdagStage *msdag_image_get_fill (MsdagCall *call, const MsdagStage *image);

/* `image` at (left, top) in a frame of `fill`. NULL with the call failed. */
const MsdagValue *msdag_image_place (
    MsdagCall *call, MsdagStage *image, MsdagStage *fill, int left, int top, int width, int height);
