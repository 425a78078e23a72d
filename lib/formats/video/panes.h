/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An output that is a grid of pictures. Each pane is packed as a frame of its own, so it keeps its
 * levels and its chroma as it would alone, and then the planes are copied into place. */
#pragma once

#include "formats/video/format.h"
#include "picture/concat.h"

/* Whether each of the MsdagPane fills whole words and whole chroma blocks of `spec`. */
gboolean msdag_panes_fit (const GArray *panes, const MsdagSpec *spec);
/* Plane `index` of `spec`, from that plane of each pane. */
MsdagStage *msdag_panes_join (const GArray *panes, const MsdagSpec *spec, int index);
