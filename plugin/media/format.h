/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The format of a pad's buffers: its caps, and the library's spec that they stand for. */
#pragma once

#include <gst/audio/audio.h>
#include <gst/video/video.h>

#include "formats/spec.h"

typedef struct {
  GstCaps *caps;      /* NULL for bytes without caps, in or out, and for a report */
  MsdagSpec spec;     /* video has GStreamer's default layout */
  MsdagRatio period;  /* nanoseconds for each item, or 0; set when a graph is compiled */
  GstVideoInfo video; /* GRAY8 for Bayer and for tensors that come in; colorimetry and chroma site
                         have their defaults filled in */
  GstAudioInfo audio;
  gboolean planar;    /* audio that is not interleaved */
  gboolean on_device; /* CUDA memory */
} MsdagFormat;

/* Reads fixed caps as `media`, which is their own or bytes. `format` keeps a reference to them. */
gboolean msdag_format_read (MsdagFormat *format, GstCaps *caps, MsdagMedia media, GError **error);

/* Nanoseconds for each item at so many items a second, or 0 for a rate of 0. */
MsdagRatio msdag_period_of (MsdagRatio rate);

/* The time in nanoseconds from the start of item 0 to the start of item `index`. */
static inline gint64
msdag_period_times (MsdagRatio period, gint64 index)
{
  return msdag_scale_floor (index, period.n, period.d);
}
