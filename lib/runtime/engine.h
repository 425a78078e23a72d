/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a plan on a device: gathers and splits buffers into batches, and moves those through the
 * upload, compute and download lanes.
 *
 * The engine has no thread. One thread at a time feeds it (submit, finish, reset, free). Any
 * threads wait for jobs, and in doing so keep it going. No call blocks for longer than the device
 * needs, but for msdag_job_wait() under a batch timeout. After a device call has failed, every call
 * and every unfinished job fails with that error, and only freeing is left. */
#pragma once

#include "device/blocks.h"
#include "passes/plan.h"

typedef struct MsdagEngine MsdagEngine;
/* One input buffer on its way, and then all that it completes on each output. */
typedef struct MsdagJob MsdagJob;

typedef struct {
  gboolean cuda_graph;
  guint64 batch_timeout; /* nanoseconds */
} MsdagEngineOptions;

typedef struct {
  guint8 *data;
  gssize stride;     /* video only */
  MsdagBlock *block; /* the block that holds it, if one does */
} MsdagPlane;

/* A frame in device memory, of the engine's context. */
typedef struct {
  MsdagPlane planes[MSDAG_MAX_PLANES];
  gpointer stream; /* a CUstream that may still be working on it */
} MsdagDeviceFrame;

typedef struct MsdagInput MsdagInput;

/* What a further input has for the items of one submission. */
typedef struct {
  /* One frame; or runs of whole samples, as many in all as the submission completes. A run whose
   * `data` is NULL reads as zeros. If the device reads a part's own memory, the engine sets its
   * `release` to NULL and calls it later. The caller releases the other parts after submitting. */
  MsdagInput *parts;
  guint n_parts;
  /* Of a frame, above 0. If it is the last one's, the frame is not uploaded again. */
  guint64 serial;
} MsdagFurther;

struct MsdagInput {
  /* One frame; or in planes[0], `size` bytes of samples, which may begin and end mid-sample. */
  MsdagPlane planes[MSDAG_MAX_PLANES];
  gsize size;
  gboolean on_device; /* video only */
  gpointer stream;    /* then as in MsdagDeviceFrame */

  double time;  /* a frame's seconds since the stream's first */
  guint fields; /* a frame's MsdagFrameFields; in an interleaved stream, each is interlaced */
  /* Called within submit, with `metas`. It is NULL for all frames of an input, or for none. */
  void (*list_regions) (gpointer metas, const MsdagRegionQuery *query, guint32 *list);
  gpointer metas;
  const double *params; /* one for each of the graph's */
  guint64 unwanted;     /* bit i: do not download output i */
  /* NULL, or for each output NULL or the frame to write in place of a download. Only for the plan's
   * `device_outputs`, where video makes at most one frame for each frame. The caller keeps it until
   * the job is done. */
  const MsdagDeviceFrame *const *targets;
  const MsdagFurther *further; /* one for each of the graph's inputs after `in` */

  /* Called once when the memory is no longer read, on failure too: within submit for staged input,
   * else later on any thread, with no lock held. */
  GDestroyNotify release;
  gpointer owner;
};

/* Items `first` to `first + count - 1` of an output, dense, each laid out as its spec says. Item j
 * begins at input item floor (j / pace). `data` and `block` are NULL when there is no item, or
 * nothing was downloaded. A reference to `block` keeps the bytes, which its holder may change. */
typedef struct {
  gint64 first, count;
  guint8 *data;
  MsdagBlock *block;
} MsdagResult;

typedef struct {
  guint64 batches, sliced_frames;
  guint64 bytes_uploaded, bytes_downloaded, bytes_staged;
  guint64 not_finite; /* values that were kept out of state, in the batches that are done */
  guint64 overflows;  /* likewise, items in which an operator found more than `max` regions */
} MsdagEngineStats;

/* Takes `plan`, on failure too; `blocks` must outlive the engine. Compiles and allocates, so it is
 * slow; any thread may do it. With too little memory for the plan's depth it makes do with less. */
MsdagEngine *msdag_engine_new (MsdagDevice *device, MsdagBlockPool *blocks, MsdagPlan *plan,
    const MsdagEngineOptions *options, GError **error);
/* Launches nothing more, waits for the device and releases every input. Jobs may outlive it, and
 * threads may be waiting for them: those that were launched complete, and the rest fail. */
void msdag_engine_free (MsdagEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagEngine, msdag_engine_free)

const MsdagPlan *msdag_engine_get_plan (const MsdagEngine *engine);
/* Why the depth is less than the plan's, or NULL. */
const char *msdag_engine_get_warning (const MsdagEngine *engine);
/* Adds this engine's counts to `stats`. Any thread. */
void msdag_engine_add_stats (MsdagEngine *engine, MsdagEngineStats *stats);

MsdagJob *msdag_engine_submit (MsdagEngine *engine, const MsdagInput *input, GError **error);
/* Ends the stream. The job has what was still owed, such as a last short group. `leftover` gets the
 * bytes of an unfinished sample. `input` has no data; only its `unwanted` and `targets` count.
 * Reset before submitting again. */
MsdagJob *msdag_engine_finish (
    MsdagEngine *engine, const MsdagInput *input, gsize *leftover, GError **error);
/* Launches the batch that is being gathered, which also ends any wait for its timeout. Any thread
 * may call it. A failure shows in the jobs. */
void msdag_engine_close_batch (MsdagEngine *engine);
/* Completes all jobs, then forgets history and state. The next item has index `first_item`, which
 * is the device's own `first_item` at the start of a stream. */
gboolean msdag_engine_reset (MsdagEngine *engine, gint64 first_item, GError **error);

gboolean msdag_job_wait (MsdagJob *job, GError **error);
/* The input items that this job completed, and each output's `first` and `count`, are known from
 * submit on. The rest of a result is valid after a successful wait. */
void msdag_job_get_input (const MsdagJob *job, gint64 *first, gint64 *count);
const MsdagResult *msdag_job_get_result (const MsdagJob *job, guint output);
MsdagJob *msdag_job_ref (MsdagJob *job);
/* A job that nobody waits for still runs. */
void msdag_job_unref (MsdagJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagJob, msdag_job_unref)
