/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes up for what GStreamer's decoders leave out or get wrong. */
#pragma once

#include <gst/gst.h>

/* Adds what reads and decodes `uri`, and returns the element that has decodebin's signals. A
 * picture is decoded exactly and tagged with its orientation, or else refused. `name` is for
 * messages. */
GstElement *msdag_decoders_add (
    GstBin *pipeline, const char *uri, const char *name, GError **error);
