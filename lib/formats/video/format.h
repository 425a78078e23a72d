/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where each sample of a video format lies. One table describes them all. */
#pragma once

#include "ir/ir.h"

/* A format's components are grey; or R, G and B; or Y, U and V. Alpha has this place. */
#define MSDAG_ALPHA 3
#define MSDAG_MAX_GROUP_SAMPLES 6

typedef enum {
  MSDAG_MODEL_GREY,
  MSDAG_MODEL_BAYER,
  MSDAG_MODEL_RGB,
  MSDAG_MODEL_YUV,
} MsdagColourModel;

/* A row of a plane is a run of equal groups of words. A group is the least that repeats: one byte
 * in I420, one word for two pixels in YUY2, four words for six pixels in v210. */
typedef struct {
  MsdagType word; /* an unsigned type */
  int words;      /* in a group */
  int pixels;     /* that a group covers along a row */
  int rows;       /* of pixels that share a row of the plane */
  guint64 ones;   /* bits that mean nothing, and are written as ones */
} MsdagVideoPlane;

typedef struct {
  int bits; /* 0 if the format lacks this component */
  int plane;
  int samples;                     /* in a group */
  int at[MSDAG_MAX_GROUP_SAMPLES]; /* each one's lowest bit, counted through the group's words */
} MsdagComponent;

typedef struct {
  const char *name;
  MsdagColourModel model;
  int block_x, block_y; /* the pixels that share a chroma sample */
  int big_endian;       /* the size in bytes of the numbers that are; else 0 */
  /* A row has no more words than one of the first plane, whole groups or not. */
  gboolean short_rows;
  int n_planes;
  MsdagVideoPlane planes[MSDAG_MAX_PLANES];
  MsdagComponent components[4];
} MsdagVideoFormat;

/* NULL for an unknown name. */
const MsdagVideoFormat *msdag_video_format_find (const char *name);
/* NULL unless the spec is video. */
const MsdagVideoFormat *msdag_video_format_of (const MsdagSpec *spec);

/* In words, which lie along x. If each pixel has three, they lie along c. */
MsdagShape msdag_video_plane_shape (const MsdagSpec *spec, int index);

static inline gboolean
msdag_video_plane_has_triples (const MsdagVideoPlane *plane)
{
  return plane->words == 3 && plane->pixels == 1;
}

static inline gboolean
msdag_video_format_is_colour (const MsdagVideoFormat *format)
{
  return format->model >= MSDAG_MODEL_RGB;
}

static inline gboolean
msdag_video_format_has_alpha (const MsdagVideoFormat *format)
{
  return format->components[MSDAG_ALPHA].bits > 0;
}

static inline gboolean
msdag_video_is_chroma (const MsdagVideoFormat *format, int component)
{
  return format->model == MSDAG_MODEL_YUV && (component == 1 || component == 2);
}
