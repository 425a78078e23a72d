/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A histogram of latencies, accurate to a sixteenth of each. */
#pragma once

#include <gst/gst.h>

#define MSDAG_LATENCY_BUCKETS 1024

typedef struct {
  guint64 counts[MSDAG_LATENCY_BUCKETS];
  guint64 total;
  GstClockTime longest;
} MsdagHistogram;

void msdag_histogram_add (MsdagHistogram *histogram, GstClockTime latency);
/* 0 if the histogram is empty. */
GstClockTime msdag_histogram_get_percentile (const MsdagHistogram *histogram, guint percent);
