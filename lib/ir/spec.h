/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What crosses a port: the library's own form of caps. A plain value, copied freely. */
#pragma once

#include "base/ratio.h"

#define MSDAG_MAX_PLANES 4
#define MSDAG_MAX_RANK 5
#define MSDAG_MAX_FRAME_SIDE 16384

typedef enum {
  MSDAG_MEDIA_VIDEO, /* Bayer too, and tensors that come in */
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

/* How coded values stand for light. */
typedef enum {
  MSDAG_TRANSFER_SDR, /* BT.709, BT.601, sRGB and their kin, all taken as a power of 2.4 */
  MSDAG_TRANSFER_LINEAR,
  MSDAG_TRANSFER_GAMMA18,
  MSDAG_TRANSFER_GAMMA20,
  MSDAG_TRANSFER_LOG100,
  MSDAG_TRANSFER_LOG316,
  MSDAG_TRANSFER_PQ,
  MSDAG_TRANSFER_HLG,
} MsdagTransfer;

/* The x and y of red, green, blue and white. All zeros mean BT.709, and stand for BT.601 too. */
typedef struct {
  double xy[4][2];
} MsdagPrimaries;

/* What the numbers of a picture mean. All zeros are SDR BT.709. */
typedef struct {
  MsdagMatrix matrix; /* of a YUV format, and the weights of `luma`; BT.709 for other formats */
  MsdagTransfer transfer;
  MsdagPrimaries primaries;
  double peak; /* for PQ, the brightest light in cd/m2, or 0 if that is not known */
} MsdagColour;

typedef enum {
  MSDAG_PROGRESSIVE,
  MSDAG_INTERLEAVED, /* every frame is two fields */
  MSDAG_MIXED,       /* each frame's MSDAG_FRAME_INTERLACED says whether it is */
} MsdagInterlacing;

/* What the host says of one frame. */
typedef enum {
  MSDAG_FRAME_INTERLACED = 1,
  MSDAG_FRAME_TOP_FIRST = 2, /* the even rows are the earlier field */
  MSDAG_FRAME_REPEATED = 4,  /* of a further input: it is the last item's frame again */
} MsdagFrameFields;

/* What turns a stored frame upright: first the transposition, then the flips. */
typedef struct {
  gboolean transpose, flip_x, flip_y;
} MsdagOrientation;

/* Where one plane lies within an item. Anything but video has one plane of one row. */
typedef struct {
  gsize offset, stride;
  gsize row_bytes; /* of each stride, the bytes that mean something */
  int rows;
} MsdagPlaneLayout;

/* How input bytes come in packets, which the host turns into items. All zeros if they do not. */
typedef struct {
  int size, header;
  int counter_offset, counter_size; /* a size of 0 for no counter */
  int most_lost;                    /* a longer run of lost packets is not filled in */
  int sample_size;
  /* An item is a sample and then this many bytes, which are 0 only if the sample was lost. Types
   * whose zero bytes mean 0 need none. */
  int mark_size;
} MsdagPackets;

typedef struct {
  MsdagMedia media;
  /* A static or interned string. Video and audio: GStreamer's name ("NV12", "rggb", "S16LE").
   * Bytes: SigMF's ("ci16_le"), or NULL before `unpack` has said. Tensors: NNStreamer's. */
  const char *format;
  MsdagRatio rate; /* items a second; 0/1 for video without a frame rate */

  int width, height; /* video */
  MsdagRatio pixel_aspect;
  MsdagColour colour;
  gboolean full_range;
  /* Whether a chroma sample lies on the first pixel of its block, and not in the block's middle. */
  gboolean cosited_x, cosited_y;
  MsdagInterlacing interlacing;
  MsdagOrientation orientation;

  int channels;        /* audio, bytes, and video that is a tensor */
  gboolean is_complex; /* audio whose channels are pairs of a real and an imaginary part */
  MsdagPackets packets;

  int rank; /* tensors, innermost first; for a report its values, with rank 0 for one number */
  int dimensions[MSDAG_MAX_RANK];
  gboolean channels_first;

  /* Set by msdag_spec_lay_out(). A host may then move offsets, strides and `item_size` to its own
   * default layout, keeping each a multiple of the plane's element size. */
  int n_planes;
  MsdagPlaneLayout planes[MSDAG_MAX_PLANES];
  gsize item_size;
} MsdagSpec;

/* Such video has NNStreamer's name of a type as its format, and no MsdagVideoFormat. */
static inline gboolean
msdag_spec_has_tensor_frames (const MsdagSpec *spec)
{
  return spec->media == MSDAG_MEDIA_VIDEO && spec->channels > 0;
}

/* In one packet. */
static inline int
msdag_packets_count_samples (const MsdagPackets *packets)
{
  return (packets->size - packets->header) / packets->sample_size;
}

/* Whether values mean the same light in both, whatever their matrices. */
static inline gboolean
msdag_colour_means_the_same (const MsdagColour *a, const MsdagColour *b)
{
  gboolean same = a->transfer == b->transfer;

  for (int i = 0; i < 8; i++)
    same &= a->primaries.xy[i / 2][i % 2] == b->primaries.xy[i / 2][i % 2];
  return same;
}

static inline gboolean
msdag_orientation_is_upright (MsdagOrientation orientation)
{
  return !orientation.transpose && !orientation.flip_x && !orientation.flip_y;
}
