/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The benchmark's jobs: what goes in, the graph, and the formula for what must come out. */
#pragma once

#include "stream.h"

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
} Job;

/* Ends with a NULL name. */
extern const Job jobs[];

const Job *job_find (const char *name);
/* The properties that make an element do the job, as for gst-launch. */
char *job_describe (const Job *job, const char *pipelines);

#define FANOUT_CHAINS 8
#define FANOUT_STEPS 6
double fanout_weight (int chain, int step, int tap);

double formula_convert (const Output *output, GRand *random);
double formula_swizzle (const Output *output, GRand *random);
double formula_shrink (const Output *output, GRand *random);
double formula_edges (const Output *output, GRand *random);
double formula_detector (const Output *output, GRand *random);
double formula_fanout (const Output *output, GRand *random);
double formula_three (const Output *output, GRand *random);
double formula_spectrum (const Output *output, GRand *random);
double formula_packets (const Output *output, GRand *random);
double formula_fm (const Output *output, GRand *random);
