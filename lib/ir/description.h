/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a value means, beyond its shape. A stage starts with the description of the stage that it is
 * like, and the caps of an output come from the description of its value. */
#pragma once

#include "ir/spec.h"

typedef struct MsdagGraphInput MsdagGraphInput;
typedef struct MsdagJoin MsdagJoin;
typedef struct MsdagStage MsdagStage;

/* Takes the point (x, y) to (xx x + xy y + x0, yx x + yy y + y0). Coordinates count from the top
 * left corner of the frame, so the first pixel's centre is (0.5, 0.5). */
typedef struct {
  double xx, xy, x0;
  double yx, yy, y0;
} MsdagAffine;

typedef struct {
  double left, top, right, bottom;
} MsdagRectangle;

/* What is known of a value with y and x. picture/describe.c derives it. */
typedef struct {
  gboolean from_pixels; /* it shows the input's pixels, as `xpos` and a table do not */
  /* Whether `to_input` and `shown` hold. After a warp they do not. */
  gboolean has_map;
  guint input;          /* the one that it shows, by its place among the graph's */
  MsdagAffine to_input; /* from this picture to the input's frame as it is stored */
  MsdagRectangle shown; /* the part of that frame which no move has cut off; it may be empty */
  /* The last warp, or NULL. Pictures with the same one still lie as their `to_input` says, relative
   * to each other. */
  const MsdagStage *warp;
  const MsdagJoin *join; /* its parts, if it was joined since then: see picture/parts.h */
  MsdagRatio pixel_aspect;
  gint64 delay; /* its pixels are those of the input frame that came this many before */

  MsdagColour colour;
  gboolean is_mask;    /* made by a comparison, so it has no colour of its own */
  const char *bayer;   /* the input's pattern, while this is still its mosaic; or NULL */
  gboolean stays_grey; /* a mosaic that went through `luma`, so no output demosaics it */

  MsdagStage *alpha;      /* the input's alpha, moved as these pixels were; or NULL */
  gboolean is_alpha;      /* this is some picture's alpha, or is made from one */
  gboolean alpha_channel; /* if this has four channels, the last is alpha */

  /* Unless progressive, its even and odd rows are the input's two fields. */
  MsdagInterlacing interlacing;
} MsdagPicture;

/* Where float32 is not enough. ir/precision.c derives it, and no stage inherits it. */
typedef struct {
  gboolean grows;      /* made from `time`, and has no bound */
  gboolean rounded;    /* a float32 value that can also be had in float64 */
  MsdagStage *widened; /* that float64 value, once it has been made */
} MsdagPrecision;

/* Where centred frames along n come from, which is what their way back needs. */
typedef struct {
  MsdagStage *signal; /* NULL unless they are centred */
  int size, hop;
  const double *window; /* the one that `stft` applied, or NULL */
} MsdagFraming;

typedef struct {
  /* The input whose very value this is, or NULL. Only an unchanged copy inherits it. */
  MsdagGraphInput *input;
  /* Set by `tensor` and `pack`: how the value leaves. It passes from the first source with one. */
  const MsdagSpec *leaves_as;
  gboolean framed;      /* it, or one of its sources, went through `frames` */
  gboolean logarithmic; /* likewise for a logarithm that `exp` or `pow` has not undone */
  int transform_size;   /* of the Fourier transform that n comes from, or 0 */
  gboolean bins_moved;  /* n no longer counts that transform's bins from 0 */
  double tail;          /* how far a full filter makes it outlast the input, in input items */
  double early;         /* input items by which an item's span starts before its time, if centred */
  gboolean in_bursts;   /* one input item, or the stream's end, may bring several of its items */
  int real_size;        /* the length that the last `rfft` halved, along any axis; or 0 */
  MsdagFraming framing;
  MsdagPrecision precision;
  MsdagPicture picture;
} MsdagDescription;
