/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where, and at which items, the regions of one picture lie on another. */
#pragma once

#include "picture/parts.h"

/* A box that reaches less than this into a pixel does not cover it. Floats are that exact. */
#define MSDAG_SLIVER (1.0 / 256)

/* How the regions that lie in one part of their own picture get to another picture. */
typedef struct {
  MsdagRectangle from;
  MsdagAffine map;
} MsdagRoute;

/* A part of a picture on which regions land. */
typedef struct {
  MsdagRectangle area;
  gint64 delay; /* as in MsdagPicture */
  guint n_routes;
  MsdagRoute routes[MSDAG_MOST_PARTS];
} MsdagLanding;

/* A MsdagLanding for each part of `image` that shows what the regions' picture does, or for the
 * first alone. NULL if there is none, or if they cannot follow to one of them; `why` then says so.
 */
GArray *msdag_regions_list_landings (
    const MsdagRegions *regions, const MsdagStage *image, gboolean first_only, const char **why);
/* The map to a picture with this description, where both are taken as a whole. */
MsdagAffine msdag_regions_map_to (const MsdagRegions *regions, const MsdagPicture *picture);
/* The regions' stage, with an item for each item of `stream`: the regions of the frame that it
 * shows, or else the latest before them. */
MsdagStage *msdag_regions_keep_pace (const MsdagRegions *regions, MsdagStage *stream);
/* The same for a part of `stream` that has this `delay`. */
MsdagStage *msdag_regions_keep_pace_at (
    const MsdagRegions *regions, MsdagStage *stream, gint64 delay);
