/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes up for what GStreamer's decoders leave out or get wrong. */
#pragma once

#include <gst/gst.h>

/* Of frames that come with no times. */
#define MSDAG_FRAME_RATE 30

/* Gives the buffer the time and the duration of that frame. */
void msdag_decoders_stamp (GstBuffer *buffer, guint64 frame);

/* Adds what reads and decodes `uri`, and returns the element that has decodebin's signals. A
 * picture is decoded exactly and tagged with its orientation, or else refused. `name` is for
 * messages. */
GstElement *msdag_decoders_add (
    GstBin *pipeline, const char *uri, const char *name, GError **error);
