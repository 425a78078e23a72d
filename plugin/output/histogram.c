/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A histogram of latencies, accurate to a sixteenth of each. */
#include "output/histogram.h"

/* Each doubling of latency has this many buckets. */
#define STEP_BITS 4
#define STEPS (1 << STEP_BITS)

void
msdag_histogram_add (MsdagHistogram *histogram, GstClockTime latency)
{
  guint shift = g_bit_storage (latency | STEPS) - STEP_BITS - 1;

  histogram->counts[(guint64) shift * STEPS + (latency >> shift)]++;
  histogram->total++;
  histogram->longest = MAX (histogram->longest, latency);
}

GstClockTime
msdag_histogram_get_percentile (const MsdagHistogram *histogram, guint percent)
{
  guint64 rank = (histogram->total * percent + 99) / 100, seen = 0;
  guint bucket = 0;

  while ((seen += histogram->counts[bucket]) < rank)
    bucket++;

  guint shift = MAX (bucket / STEPS, 1) - 1;
  GstClockTime middle =
      ((GstClockTime) (bucket - shift * STEPS) << shift) + (((guint64) 1 << shift) >> 1);
  return MIN (middle, histogram->longest);
}
