/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `stats` property. */
#pragma once

#include "setup.h"

#define MSDAG_LATENCY_BUCKETS 1024

/* How long buffers took, each to within a sixteenth. */
typedef struct {
  guint64 counts[MSDAG_LATENCY_BUCKETS];
  guint64 total;
  GstClockTime longest;
} MsdagLatencies;

void msdag_latencies_add (MsdagLatencies *latencies, GstClockTime latency);

/* Counts since the last start, which outlast setups and the stop. Under the object lock. */
typedef struct {
  _Atomic guint64 buffers, dropped;
  MsdagEngineStats retired; /* of engines that are gone */
  guint64 compiles;         /* on devices that are gone */
  guint64 graphs;
  guint recipe;                 /* the serial of the last graph */
  const char *backend, *device; /* static or interned */
  guint batch_size, depth;
} MsdagTotals;

void msdag_stats_reset (MsdagBin *self, const MsdagProcessor *processor);
/* Adds the counts of an engine, and of a processor or NULL, that are no longer the element's. */
void msdag_totals_retire (
    MsdagTotals *totals, const MsdagEngineStats *counts, const MsdagProcessor *processor);
void msdag_totals_adopt (MsdagTotals *totals, const MsdagSetup *setup);
GstStructure *msdag_stats_collect (MsdagBin *self);
