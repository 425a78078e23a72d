/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Running times, by which the inputs line up. */
#pragma once

#include "input/timing.h"

/* What one buffer of `in` covers. */
typedef struct {
  GstClockTime start, end; /* running times, or none */
  /* A signal's samples, the running time of its sample 0, and its segment's rate. */
  gint64 first, count, origin;
  double rate;
} MsdagSpan;

/* The running time of `time`, which may lie outside the segment and may be negative. */
gint64 msdag_span_to_running_time (const GstSegment *segment, gint64 time);
/* The part of a frame, a buffer or a gap that lies in `segment`. `period` is that of its stream's
 * frames, or 0. Only `start` and `end` are set. */
MsdagSpan msdag_span_of_times (
    const GstSegment *segment, GstClockTime pts, GstClockTime duration, MsdagRatio period);
/* Of the next `count` items, for which `timing` has just made `stamp`. */
MsdagSpan msdag_span_of_items (
    const MsdagTiming *timing, const MsdagFormat *input, const MsdagStamp *stamp, gint64 count);
