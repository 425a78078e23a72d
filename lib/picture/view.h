/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one primitive behind crop, pad, slice, the flips, transpose and turning a frame upright. */
#pragma once

#include "picture/describe.h"

typedef struct {
  const char *role;
  int width, height;     /* 0 for an axis that the source lacks */
  int left, top;         /* the source's pixel that becomes the first; outside it for a border */
  MsdagOrientation turn; /* applied to the rectangle that starts there */
  MsdagStage *fill;      /* what lies outside the source; with NULL, its edge repeats */
  /* Whole numbers that are added to `left` and `top`, and may change with each frame; or NULL. */
  MsdagStage *left_by, *top_by;
} MsdagView;

/* Alpha moves with the pixels, and a border is opaque. Fields that would cross are deinterlaced. */
MsdagStage *msdag_picture_view (MsdagStage *image, const MsdagView *view);
/* A view of the whole of `image`. */
MsdagStage *msdag_picture_turn (MsdagStage *image, const char *role, MsdagOrientation turn);
