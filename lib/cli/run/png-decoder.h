/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A PNG decoder for this program alone. GStreamer's pngdec ignores a transparent colour, and
 * writes colour of 16 bits two bytes too late. */
#pragma once

#include <gst/video/video.h>

G_DECLARE_FINAL_TYPE (MsdagPngDecoder, msdag_png_decoder, MSDAG, PNG_DECODER, GstVideoDecoder)
