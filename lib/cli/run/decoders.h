/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes up for what GStreamer's decoders leave out or get wrong. */
#pragma once

#include <gst/gst.h>

/* For the decoders that `bin` will hold: a JPEG is decoded exactly, and tagged with its
 * orientation. A GIF is refused. */
void msdag_decoders_mend (GstElement *bin);
