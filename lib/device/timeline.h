/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finished work on its lanes, and the two ways to write it. */
#pragma once

#include <glib.h>

typedef enum {
  MSDAG_WORK_STAGING,
  MSDAG_WORK_UPLOAD,
  MSDAG_WORK_KERNEL,
  MSDAG_WORK_TRANSFORM,
  MSDAG_WORK_DOWNLOAD,
  MSDAG_WORK_COPY,
  MSDAG_WORK_CLEAR,
  MSDAG_WORK_KINDS,
} MsdagWorkKind;

const char *msdag_work_kind_get_name (MsdagWorkKind work);

typedef struct {
  gint64 start, end; /* nanoseconds since the device opened */
  guint64 bytes;     /* 0 for kernels and transforms */
  const char *label; /* equal labels are one pointer */
  guint lane;
  MsdagWorkKind work;
} MsdagInterval;

/* All text is UTF-8 without control characters. */
typedef struct {
  const char *device;
  const char *const *lanes;
  guint n_lanes;
  const MsdagInterval *intervals; /* by their starts */
  guint n_intervals;
  guint64 n_dropped;
} MsdagTimeline;

/* All of it, in the Trace Event Format that Perfetto reads. */
GString *msdag_timeline_to_json (const MsdagTimeline *timeline);
/* A stretch from its middle, short enough to read. */
GString *msdag_timeline_to_svg (const MsdagTimeline *timeline);
