/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks that the planes of a frame lie within its memory, and makes them fit memory that was
 * allocated for another frame. */
#pragma once

#include <gst/video/video.h>

#include "ir/spec.h"

/* Whether a plane at `offset`, whose `stride` may be negative, lies within `size` bytes. */
gboolean msdag_plane_fits (const MsdagPlaneLayout *plane, gint64 offset, gint64 stride, gsize size);
/* Whether a kernel may write a frame of `spec` at these offsets and strides: each plane lies within
 * `size` bytes, is aligned to its words, and is clear of the others. */
gboolean msdag_frame_fits (
    const MsdagSpec *spec, const gsize *offsets, const int *strides, gsize size);

/* The size of an RGBA frame that has room for the planes of `spec`, one below the other. */
void msdag_frame_get_stacked_size (const MsdagSpec *spec, int *width, int *height);
/* Makes `meta` describe a frame of `spec`. It may be that of a larger frame of the same format,
 * whose layout stays, or of such an RGBA frame. */
void msdag_frame_adopt (const MsdagSpec *spec, GstVideoMeta *meta);
