/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The compute lane: a plan's compiled kernels, its arena and its streams. One batch computes at a
 * time, so there is one of each. Not thread-safe. */
#pragma once

#include "passes/header.h"
#include "device/blocks.h"

typedef struct MsdagCompute MsdagCompute;

/* What the kernels are told about a batch, or about one band of it. */
typedef struct {
  const gint64 *begin, *end;      /* each clock's count before and after */
  const MsdagHeaderPlane *planes; /* for each of the header's frames, by MsdagArray.pointer */
  const double *params;
  const MsdagHeaderFacts *facts; /* of each frame of each input, if the plan reads any */
  const guint32 *lists;          /* likewise, each frame's lists of regions */
  guint slot, band, bands;
} MsdagWork;

/* `plan` must outlive the lane. With `as_graph`, each bundle of several kernels is a launch graph,
 * unless the device is traced. */
MsdagCompute *msdag_compute_new (MsdagDevice *device, MsdagBlockPool *blocks, const MsdagPlan *plan,
    gboolean as_graph, GError **error);
/* Waits for its streams. */
void msdag_compute_free (MsdagCompute *lane);

/* Work begins after what this stream waits for, and has ended for what is queued on it next. */
MsdagStream *msdag_compute_get_stream (const MsdagCompute *lane);
/* Brings the slot's header up to date, by a copy on `stream` if it has changed. */
gboolean msdag_compute_send_header (
    MsdagCompute *lane, const MsdagWork *work, MsdagStream *stream, GError **error);
gboolean msdag_compute_run (MsdagCompute *lane, const MsdagWork *work, GError **error);
/* Queues a copy of the kernels' counts, for a plan that `counts`. It covers the batches that
 * `stream` follows, and perhaps some of the next. */
gboolean msdag_compute_fetch_count (
    MsdagCompute *lane, MsdagStream *stream, MsdagCounts *to, GError **error);
gboolean msdag_compute_forget_history (MsdagCompute *lane, GError **error);
/* How many rows of a stage that has a kernel are made after `bands_done` of the plan's slices. */
int msdag_compute_get_rows (const MsdagCompute *lane, const MsdagStage *stage, guint bands_done);
