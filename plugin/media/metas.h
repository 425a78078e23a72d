/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries metas from an input buffer to the output buffers that begin in it. */
#pragma once

#include "media/format.h"
#include "media/geometry.h"

/* An empty buffer with the metas that do not describe `buffer`'s memory, or NULL if it has none. */
GstBuffer *msdag_metas_take (GstBuffer *buffer);
/* Adds those that still hold for the output's format. One with coordinates moves as `geometry`
 * says, or is left out if it cannot. */
void msdag_metas_give (GstBuffer *metas, const MsdagFormat *from, GstBuffer *buffer,
    const MsdagFormat *to, const MsdagGeometry *geometry);
