/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the image operators share. */
#pragma once

#include "operators/operator.h"

extern const MsdagOperator msdag_image_channel_operators[], msdag_image_separable_operators[],
    msdag_image_filter_operators[], msdag_image_resize_operators[],
    msdag_image_geometry_operators[], msdag_image_sample_operators[],
    msdag_image_measure_operators[], msdag_image_pixelate_operators[],
    msdag_image_transform_operators[], msdag_image_compose_operators[],
    msdag_image_bilateral_operators[], msdag_image_lut3d_operators[], msdag_image_curve_operators[];

/* An argument that is an image, and not complex. NULL with the call failed. */
MsdagStage *msdag_image_get_real (MsdagCall *call, const char *argument);
/* The same if it is grey, RGB or RGBA. */
MsdagStage *msdag_image_get_picture (MsdagCall *call, const char *argument);

/* One real number: a constant, a param, or one for each frame of `image`. NULL on failure. */
MsdagStage *msdag_image_get_number (MsdagCall *call, const char *argument, const MsdagStage *image);

/* A whole number of pixels. */
typedef struct {
  int fixed;           /* 0 if it varies */
  MsdagStage *varying; /* NULL for a constant */
} MsdagPosition;

/* Such a number, held within `lo` and `hi`, rounded with halves up, and multiplied by `sign`. */
MsdagPosition msdag_image_get_position (
    MsdagCall *call, const char *argument, const MsdagStage *image, int lo, int hi, int sign);

/* Whether `image` may have this size. FALSE, with the call failed, past the limits. */
gboolean msdag_image_check_size (MsdagCall *call, const MsdagStage *image, int width, int height);

/* The argument `fill`: one number, or one for each channel of `image`. NULL if it was left out, or
 * if the call has failed. */
MsdagStage *msdag_image_get_fill (MsdagCall *call, const MsdagStage *image);

/* `image` at (left, top) in a frame of `fill`. NULL with the call failed. */
MsdagStage *msdag_image_place (
    MsdagCall *call, MsdagStage *image, MsdagStage *fill, int left, int top, int width, int height);
