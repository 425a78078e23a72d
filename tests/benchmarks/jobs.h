/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmark's jobs: what goes in, the graph, and the formula for what must come out. */
#pragma once

#include "stream.h"

#define CUDA_VIDEO "video/x-raw(memory:CUDAMemory)"

/* One kept output, mapped. Anything but video has one plane. */
typedef struct {
  const Stream *stream;
  const StreamSample *sample;
  const guint8 *planes[GST_VIDEO_MAX_PLANES];
  int strides[GST_VIDEO_MAX_PLANES];
  gsize size;
} Output;

/* Picks an element of the output, and returns its distance from the right value in units of what
 * is allowed. */
typedef double (*Formula) (const Output *output, GRand *random);

typedef struct {
  const char *name;
  const char *in_caps, *out_caps; /* as in StreamSetup */
  gsize size;
  const char *graph; /* text, or the name of a file in pipelines/ */
  const char *properties;
  Formula formula; /* NULL: the output is compared with that of the unfused CPU back end */
  const char *pads, *pad_caps; /* of further inputs, as in StreamSetup */
} Job;

/* Ends with a NULL name. */
extern const Job jobs[];

/* An input to try on a graph from pipelines/. */
typedef struct {
  const char *spec; /* as for `msdag plan --input` */
  const char *caps;
  gsize size;
} Feed;

/* Ends with a NULL spec. */
extern const Feed feeds[];

const Job *job_find (const char *name);
gboolean job_is_on_device (const Job *job);
/* The properties that make an element do the job, as for gst-launch. */
char *job_describe (const Job *job, const char *pipelines);

#define FANOUT_CHAINS 8
#define FANOUT_STEPS 6
double fanout_weight (int chain, int step, int tap);

/* Weights that are neither separable nor symmetric, for a graph and for its formula. */
#define CONVOLVE7_ROWS(ROW)                                                                        \
  ROW (3, 1, 4, 1, 5, 2, 6)                                                                        \
  ROW (5, 3, 5, 7, 2, 7, 1)                                                                        \
  ROW (3, 2, 3, 6, 4, 6, 2)                                                                        \
  ROW (6, 4, 3, 7, 1, 3, 2)                                                                        \
  ROW (7, 5, 1, 2, 6, 4, 4)                                                                        \
  ROW (1, 7, 6, 3, 5, 3, 7)                                                                        \
  ROW (5, 1, 4, 5, 2, 7, 4)
#define CONVOLVE7_DIVISOR 200
#define CONVOLVE7_AS_C(...) { __VA_ARGS__ },
#define CONVOLVE7_AS_TEXT(...) "[" #__VA_ARGS__ "], "

double formula_convert (const Output *output, GRand *random);
double formula_swizzle (const Output *output, GRand *random);
double formula_shrink (const Output *output, GRand *random);
double formula_edges (const Output *output, GRand *random);
double formula_detector (const Output *output, GRand *random);
double formula_fanout (const Output *output, GRand *random);
double formula_three (const Output *output, GRand *random);
double formula_mosaic (const Output *output, GRand *random);
double formula_blur2 (const Output *output, GRand *random);
double formula_blur8 (const Output *output, GRand *random);
double formula_convolve7 (const Output *output, GRand *random);
double formula_median1 (const Output *output, GRand *random);
double formula_median2 (const Output *output, GRand *random);
double formula_harris (const Output *output, GRand *random);
double formula_bilateral (const Output *output, GRand *random);
double formula_demosaic (const Output *output, GRand *random);
double formula_cubic (const Output *output, GRand *random);
double formula_area (const Output *output, GRand *random);
double formula_dilate7 (const Output *output, GRand *random);
double formula_box15 (const Output *output, GRand *random);
double formula_spectrum (const Output *output, GRand *random);
double formula_packets (const Output *output, GRand *random);
double formula_long_filter (const Output *output, GRand *random);
double formula_channelize64 (const Output *output, GRand *random);
double formula_channelize1024 (const Output *output, GRand *random);
double formula_unchanged (const Output *output, GRand *random);
double formula_pll (const Output *output, GRand *random);
double formula_fm (const Output *output, GRand *random);
