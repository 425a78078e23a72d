/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The header of a NumPy file that holds a stream. */
#pragma once

#include <gst/gst.h>

#define MSDAG_NPY_HEADER_SIZE 192
/* Video and audio that is an array as it stands. */
#define MSDAG_NPY_VIDEO_CAPS "video/x-raw, format={ RGB, GRAY8, GRAY16_LE, RGBA, RGBA64_LE }"
#define MSDAG_NPY_AUDIO_CAPS "audio/x-raw, format=F32LE, layout=interleaved"

/* One item of the stream. */
typedef struct {
  char kind; /* 'u', 'i' or 'f' */
  guint bytes;
  guint rank, shape[8];
  gboolean may_be_still; /* it is a frame, and has no frame rate */
} MsdagNpy;

gboolean msdag_npy_describe (MsdagNpy *npy, const GstCaps *caps);
gboolean msdag_npy_is_alike (const MsdagNpy *a, const MsdagNpy *b);
/* For `size` bytes of data. It has MSDAG_NPY_HEADER_SIZE bytes. */
char *msdag_npy_make_header (const MsdagNpy *npy, guint64 size);
