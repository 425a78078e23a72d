/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where, and at which items, the regions of one picture lie on another. */
#pragma once

#include "ir/ir.h"

/* A box that reaches less than this into a pixel does not cover it. Floats are that exact. */
#define MSDAG_SLIVER (1.0 / 256)

/* Whether a map from the regions' picture to `image` is known. If not, `why` says so. */
gboolean msdag_regions_can_land (
    const MsdagRegions *regions, const MsdagStage *image, const char **why);
/* That map, to a picture with this description. */
MsdagAffine msdag_regions_map_to (const MsdagRegions *regions, const MsdagPicture *picture);
/* The regions' stage, with an item for each item of `stream`: the regions of the frame that it
 * shows, or else the latest before them. */
MsdagStage *msdag_regions_keep_pace (const MsdagRegions *regions, MsdagStage *stream);
