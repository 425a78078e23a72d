/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Translates between GStreamer's names for colour and the library's description of it. */
#pragma once

#include <gst/video/video.h>

#include "ir/spec.h"

/* Reads the colorimetry, chroma site and HDR peak of `fields` into `info` and `spec`. `info` must
 * have its format and size, whose defaults fill in each part that `fields` leave unknown. */
void msdag_colorimetry_read (const GstStructure *fields, GstVideoInfo *info, MsdagSpec *spec);
/* What `names` say. Unknown transfer and primaries are those of `otherwise`. */
MsdagColour msdag_colorimetry_get_colour (
    const GstVideoColorimetry *names, const MsdagColour *otherwise);
/* The names for a video spec. `input` is the video that it is made from, or NULL. Its transfer and
 * primaries keep their names if `same_light`. */
GstVideoColorimetry msdag_colorimetry_describe (
    const MsdagSpec *spec, const GstVideoInfo *input, gboolean same_light);
/* Whether `names` can describe frames of this format. YUV cannot have the RGB matrix. */
gboolean msdag_colorimetry_suits (const GstVideoColorimetry *names, GstVideoFormat format);
