/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What crosses a port: the library's own form of caps. A plain value, copied freely. */
#pragma once

#include "base/ratio.h"

#define MSDAG_MAX_PLANES 4
#define MSDAG_MAX_RANK 5
#define MSDAG_MAX_FRAME_SIDE 16384

typedef enum {
  MSDAG_MEDIA_VIDEO, /* Bayer too */
  MSDAG_MEDIA_AUDIO, /* interleaved */
  MSDAG_MEDIA_BYTES,
  MSDAG_MEDIA_TENSOR,
  MSDAG_MEDIA_REPORT, /* an item is doubles: the condition (0 or 1), then the values */
} MsdagMedia;

typedef enum {
  MSDAG_MATRIX_BT709,
  MSDAG_MATRIX_BT601,
  MSDAG_MATRIX_BT2020,
  MSDAG_MATRIX_SMPTE240M,
  MSDAG_MATRIX_FCC,
} MsdagMatrix;

/* Where one plane lies within an item. Anything but video has one plane of one row. */
typedef struct {
  gsize offset, stride;
  gsize row_bytes; /* of each stride, the bytes that mean something */
  int rows;
} MsdagPlaneLayout;

typedef struct {
  MsdagMedia media;
  /* A static or interned string. Video and audio: GStreamer's name ("NV12", "rggb", "S16LE").
   * Bytes: SigMF's ("ci16_le"), or NULL before `unpack` has said. Tensors: NNStreamer's. */
  const char *format;
  MsdagRatio rate; /* items a second; 0/1 for video without a frame rate */

  int width, height; /* video */
  MsdagRatio pixel_aspect;
  MsdagMatrix matrix; /* with `full_range`, only for YUV formats */
  gboolean full_range;

  int channels; /* audio and bytes */

  int rank; /* tensors, innermost first; for a report its values, with rank 0 for one number */
  int dimensions[MSDAG_MAX_RANK];
  gboolean channels_first;

  /* Set by msdag_spec_lay_out(). A host may then move offsets, strides and `item_size` to its own
   * default layout, keeping each a multiple of the plane's element size. */
  int n_planes;
  MsdagPlaneLayout planes[MSDAG_MAX_PLANES];
  gsize item_size;
} MsdagSpec;

/* Checks format and size, and fills in the layout: consecutive planes, and for video strides
 * rounded up to 4 bytes. */
gboolean msdag_spec_lay_out (MsdagSpec *spec, GError **error);

/* Reads and writes "NV12:1920x1080", "S16LE:2:48000" and "bytes". Parsing lays the spec out. */
gboolean msdag_spec_parse (MsdagSpec *spec, const char *text, GError **error);
char *msdag_spec_to_string (const MsdagSpec *spec);
