/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Caps, and the library's specs that they stand for. */
#pragma once

#include <gst/audio/audio.h>
#include <gst/video/video.h>

#include "formats/spec.h"
#include "types.h"

#define MSDAG_VIDEO_CAPS "video/x-raw"
#define MSDAG_BAYER_CAPS "video/x-bayer"
#define MSDAG_AUDIO_CAPS "audio/x-raw"
#define MSDAG_BYTES_CAPS "application/octet-stream"
#define MSDAG_TENSOR_CAPS "other/tensors"
#define MSDAG_CUDA_FEATURE "memory:CUDAMemory"

/* What crosses a pad. */
typedef struct {
  GstCaps *caps;      /* NULL for bytes without caps, and for a report */
  MsdagSpec spec;     /* video has GStreamer's default layout */
  GstVideoInfo video; /* GRAY8 for Bayer */
  GstAudioInfo audio;
  gboolean planar;    /* audio that is not interleaved */
  gboolean on_device; /* CUDA memory */
} MsdagFormat;

/* Video, audio, or for any other caps and for NULL, bytes. */
MsdagMedia msdag_caps_get_media (const GstCaps *caps);
/* Equality for caps that may be NULL. */
gboolean msdag_caps_equal (const GstCaps *a, const GstCaps *b);
/* Whether structure `index` asks for CUDA memory by name. */
gboolean msdag_caps_names_cuda (const GstCaps *caps, guint index);

/* Reads fixed caps as `media`, which is their own or bytes. `format` keeps a reference to them. */
gboolean msdag_format_read (MsdagFormat *format, GstCaps *caps, MsdagMedia media, GError **error);

/* Answers a caps query with `caps`, less what its filter rules out. */
void msdag_caps_answer (GstQuery *query, GstCaps *caps);
/* Every input of one media that the element takes. */
GstCaps *msdag_caps_new_input (MsdagMedia media, gboolean with_cuda);
GstCaps *msdag_caps_new_template (GstPadDirection direction);
