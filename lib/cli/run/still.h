/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a picture's file says of itself that GStreamer's decoders pass over or get wrong. */
#pragma once

#include <glib.h>

typedef struct {
  const char *orientation; /* as the value of GStreamer's tag, or NULL if it is upright */
  gboolean is_colour_jpeg;
  gboolean is_cut_jpeg; /* the bytes end inside its pixels */
  gboolean is_animated_png;
  const char *tiff_fault; /* a feature that would be misread, such as "alpha", or NULL */
} MsdagStill;

/* `bytes` are a file of any kind, or its start. */
MsdagStill msdag_still_examine (const guint8 *bytes, gsize size);
