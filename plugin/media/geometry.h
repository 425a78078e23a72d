/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the input's pixels lie in an output. */
#pragma once

#include <gst/video/video.h>

#include "ir/ir.h"

/* From the least change to the most. */
typedef enum {
  MSDAG_GEOMETRY_AS_GIVEN, /* nothing has moved, or the output is no picture of the input */
  MSDAG_GEOMETRY_SCALED,   /* the whole input fills the whole output, the same way up */
  MSDAG_GEOMETRY_SHIFTED,  /* it is cropped or padded, and may be scaled too */
  MSDAG_GEOMETRY_TURNED, /* it is flipped, transposed, rotated or sheared, and may be shifted too */
  MSDAG_GEOMETRY_WARPED, /* no affine map says where the pixels are */
} MsdagGeometryKind;

typedef struct {
  MsdagGeometryKind kind;
  /* These hold for the kinds from SCALED to TURNED. */
  MsdagAffine to_input, to_output;
  MsdagRectangle shown; /* the part of the input that the output shows */
  MsdagRectangle frame; /* the output's own */
} MsdagGeometry;

MsdagGeometry msdag_geometry_of (const MsdagStage *value, const MsdagSpec *input);

/* These take a box in the input's frame. */
gboolean msdag_geometry_shows_all_of (const MsdagGeometry *self, GstVideoRectangle box);
/* The smallest box of whole output pixels that covers it. */
GstVideoRectangle msdag_geometry_move (const MsdagGeometry *self, GstVideoRectangle box);
/* The same for the part of `*box` that is shown. Returns FALSE if none is. */
gboolean msdag_geometry_move_shown (const MsdagGeometry *self, GstVideoRectangle *box);

/* Takes a navigation event from downstream, and gives it the input's coordinates. Returns NULL if
 * it has coordinates that cannot be taken back. */
GstEvent *msdag_geometry_take_back (const MsdagGeometry *self, GstEvent *event);
