/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of video formats, and the unpacking and packing that it drives. */
#pragma once

#include "ir/ir.h"

#define MSDAG_PIXELS_FILE "formats/video/pixels.cu"
/* The place of alpha, or of the unused byte, among a format's components. */
#define MSDAG_ALPHA 3

typedef enum {
  MSDAG_MODEL_GREY,
  MSDAG_MODEL_BAYER,
  MSDAG_MODEL_RGB,
  MSDAG_MODEL_RGBA,
  MSDAG_MODEL_YUV,
} MsdagColourModel;

/* A plane is a grid of words, each for a block of 2^x_shift by 2^y_shift pixels. */
typedef struct {
  MsdagType word; /* an unsigned type; F32, which is 0, ends a format's planes */
  int x_shift, y_shift;
  gboolean triple; /* three words for each pixel, one for each component */
} MsdagVideoPlane;

typedef struct {
  int plane;
  int at; /* its lowest bit in the word; in a triple, which word */
} MsdagComponent;

typedef struct {
  const char *name;
  MsdagColourModel model;
  int bits;
  MsdagVideoPlane planes[MSDAG_MAX_PLANES];
  /* Grey; or R, G, B, A; or Y, U, V. Where a word has two Y, the second lies 16 bits higher. */
  MsdagComponent components[4];
} MsdagVideoFormat;

/* NULL for an unknown name. */
const MsdagVideoFormat *msdag_video_format_find (const char *name);
int msdag_video_format_count_planes (const MsdagVideoFormat *format);
/* In words. */
MsdagShape msdag_video_plane_shape (const MsdagVideoPlane *plane, int width, int height);

static inline gboolean
msdag_video_format_is_colour (const MsdagVideoFormat *format)
{
  return format->model >= MSDAG_MODEL_RGB;
}

static inline int
msdag_video_format_top_level (const MsdagVideoFormat *format)
{
  return (1 << format->bits) - 1;
}

void msdag_video_unpack (MsdagIr *ir);
/* A YUV input's Y, U and V along c: levels, less the level that means zero. */
MsdagStage *msdag_video_unpack_levels (MsdagIr *ir);
void msdag_video_pack (MsdagIr *ir, MsdagOutput *output);
