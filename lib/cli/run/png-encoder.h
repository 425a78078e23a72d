/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A PNG encoder for this program alone. GStreamer's pngenc has no colour of 16 bits. */
#pragma once

#include <gst/video/video.h>

#define MSDAG_PNG_ENCODER_NAME "msdagpngenc"
#define MSDAG_PNG_FORMATS "{ RGB, RGBA, GRAY8, GRAY16_BE, RGBA64_BE }"

G_DECLARE_FINAL_TYPE (MsdagPngEncoder, msdag_png_encoder, MSDAG, PNG_ENCODER, GstVideoEncoder)
