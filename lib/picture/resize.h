/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales a picture. */
#pragma once

#include "ir/ir.h"

typedef enum {
  MSDAG_RESIZE_NEAREST,
  MSDAG_RESIZE_LINEAR,
  MSDAG_RESIZE_CUBIC,
  MSDAG_RESIZE_AREA,
  /* Linear, but when it shrinks, the triangle of weights is as wide as a pixel of the result. */
  MSDAG_RESIZE_TRIANGLE,
} MsdagResizeMethod;

/* No side of `image` or of the result is above MSDAG_MAX_FRAME_SIDE. Alpha is resized too, and
 * weights the colours. Fields are deinterlaced if the height changes. */
MsdagStage *msdag_picture_resize (
    MsdagStage *image, MsdagResizeMethod method, int width, int height);
