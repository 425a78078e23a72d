/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves the metas that have coordinates with their picture. */
#pragma once

#include "media/geometry.h"

GstVideoRectangle msdag_region_meta_get_box (const GstVideoRegionOfInterestMeta *meta);

/* Whether `meta` says anything about places in the frame. */
gboolean msdag_meta_has_coordinates (const GstMeta *meta);
/* Gives `buffer` what is left of such a meta in the output. Returns FALSE, and gives nothing, if
 * the meta is not of a kind that the element can move. `geometry` must be affine. */
gboolean msdag_meta_move (GstMeta *meta, const MsdagGeometry *geometry, GstBuffer *buffer);
