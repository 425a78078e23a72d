/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The 4K jobs as calls to NVIDIA's NPP. The library is opened at run time, so building needs none
 * of its files. */
#pragma once

#include <glib.h>

#define NPP_WIDTH 3840
#define NPP_HEIGHT 2160
/* Room for the input or the output of any job. */
#define NPP_FRAME_BYTES ((gsize) 4 * NPP_WIDTH * NPP_HEIGHT)
#define NPP_SCRATCH_BYTES (8 * NPP_FRAME_BYTES)
#define NPP_WEIGHTS 49

/* NPP's NppStreamContext. */
typedef struct {
  gpointer stream;
  int device, multiprocessors, threads_in_multiprocessor, threads_in_block;
  gsize shared_bytes_in_block;
  int major, minor;
  guint stream_flags;
  int reserved;
} NppContext;

/* What one frame's calls work on. All of it is in device memory. */
typedef struct {
  guint8 *in, *out, *scratch;
  const float *weights;
  NppContext context;
} NppWork;

/* One way to do a job. A job may have several. */
typedef struct {
  const char *job;
  int (*run) (const NppWork *work, int radius); /* negative on an error */
  int radius;
} NppWay;

/* Ends with a NULL job. */
extern const NppWay npp_ways[];

/* Before any way is run. FALSE, after a line on standard error, if NPP 13 is not there. */
gboolean npp_open (void);
gboolean npp_has_job (const char *job);
