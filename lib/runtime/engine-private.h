/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The engine's insides.
 *
 * Batches are numbered from 0, and batch n lives in slot n mod depth. One is open while it is being
 * gathered, then launched, then retired once the host has seen it finish.
 *
 * Locks, in order: `feeding`, held while work is queued on the device; then `lock`, for the counts.
 * Neither is held while waiting for the device, or while an input is released. */
#pragma once

#include "runtime/engine.h"
#include "runtime/compute.h"

#include <stdatomic.h>

#define MSDAG_NO_BATCH (-1)

/* Memory of a further input that the device reads. */
typedef struct {
  GDestroyNotify release;
  gpointer owner;
} MsdagHold;

struct MsdagJob {
  gatomicrefcount references;
  MsdagEngine *engine;
  _Atomic gint64 last_batch; /* it is complete when this one is retired */
  gint64 first, count;
  gboolean has_blocks; /* it spans batches, so its results have blocks of their own */
  GDestroyNotify release;
  gpointer owner;
  GArray *holds; /* MsdagHold, released with `owner`; or NULL */
  MsdagResult results[];
};

typedef struct {
  guint8 *memory;       /* on the device: each input, then each output */
  MsdagBlock **staging; /* for each input, and laid out like it; made when first needed */
  MsdagEvent *done, *done_quietly; /* the second raises no interrupt, and ends a `rapid` batch */
  GPtrArray *jobs;
  gint64 launch_time;

  gint64 count; /* input items so far */
  gint64 batch;
  guint64 unwanted;
  guint64 in_place; /* outputs that the kernels write to where they are wanted */
  guint64 unmarked; /* inputs whose MSDAG_MISSING_PORT is all zeros here */
  gboolean uploads, ends_stream, rapid;
  double *params;
  MsdagHeaderFacts *facts;
  guint32 *lists;           /* as in a header; NULL if the plan reads no regions */
  MsdagHeaderPlane *planes; /* as in the header */
  GPtrArray *foreign;       /* others' streams that the kernels must follow */
  guint8 **downloads;       /* by output: where its first item goes, or NULL */
} MsdagSlot;

/* Neighbouring bytes that go up as one copy. */
typedef struct {
  guint8 *to;
  const guint8 *from;
  gsize size;
  const MsdagBlock *block;
} MsdagRun;

/* Where an item of an input goes. */
typedef struct {
  guint input;
  MsdagSlot *slot;
  gint64 item; /* among the slot's */
} MsdagDestination;

/* What the engine keeps for each input. */
typedef struct {
  guint pointers[MSDAG_MAX_PLANES]; /* each used plane's place in the header */
  MsdagRun pending;

  /* Of a further input's frames: */
  guint64 serial, uploaded_serial; /* the last that was given, and the last that was uploaded */
  gint64 n_uploaded;
  const MsdagInput *due; /* the one that is being uploaded, or NULL */
  /* Of its samples: the next byte of the submission's. */
  guint part;
  gsize offset;
} MsdagEngineInput;

struct MsdagEngine {
  gatomicrefcount references; /* the owner's, and one for each job */
  MsdagDevice *device;
  MsdagBlockPool *blocks;
  MsdagPlan *plan;
  MsdagCompute *compute;
  guint n_inputs, n_outputs;
  guint n_frames; /* with addresses of their own in a header */
  gint64 timeout; /* microseconds */
  gboolean shares_memory;
  char *warning;

  MsdagStream *upload, *download;
  MsdagEvent *uploaded, *computed;
  MsdagSlot *slots;
  /* For a plan that counts: MsdagCounts for each slot, fetched after its batch. */
  MsdagBlock *counts;
  guint depth;

  GMutex feeding;
  MsdagSlot *open;
  MsdagEngineInput *inputs;
  MsdagBlock *marks; /* a batch of bytes that are not 0; made when first needed */
  gint64 *submitted, *launched, *scratch; /* each clock's count */
  double *params;                         /* the newest */
  GByteArray *partial;                    /* the start of a sample */
  gint64 rested; /* the end of the last launch, plus the time that it took the host */

  GMutex lock;
  GCond changed;
  _Atomic gint64 n_launched, n_retired; /* written under `lock` */
  atomic_bool gathering;                /* a batch is open */
  gboolean retiring;                    /* a thread waits on the oldest batch */
  _Atomic gint64 deadline;              /* when the open batch has waited long enough */
  GError *_Atomic error;                /* set once */

  _Atomic guint64 sliced_frames, bytes_uploaded, bytes_downloaded, bytes_staged;
  _Atomic guint64 not_finite, overflows;
};

static inline gint64
msdag_engine_in_flight (const MsdagEngine *engine)
{
  return engine->n_launched - engine->n_retired;
}

static inline MsdagCounts *
msdag_slot_get_count (const MsdagEngine *engine, const MsdagSlot *slot)
{
  return (MsdagCounts *) engine->counts->data + (slot - engine->slots);
}

static inline void
msdag_count (_Atomic guint64 *counter, guint64 amount)
{
  atomic_fetch_add_explicit (counter, amount, memory_order_relaxed);
}

/* engine.c */

MsdagEngine *msdag_engine_ref (MsdagEngine *engine);
void msdag_engine_unref (MsdagEngine *engine);

/* jobs.c. Call these with no lock held, but for the first three. */

/* With `feeding`: takes the next `count` input items. */
MsdagJob *msdag_job_new (MsdagEngine *engine, gint64 count, gboolean ends_stream);
/* Takes `error`, keeps it if it is the first, and wakes all waiters. Returns FALSE. */
gboolean msdag_engine_fail (MsdagEngine *engine, GError *error);
/* FALSE, with a copy of the error, once the engine has failed. */
gboolean msdag_engine_check (MsdagEngine *engine, GError **error);
/* Waits until `batch`, which is launched, is retired. */
gboolean msdag_engine_retire (MsdagEngine *engine, gint64 batch, GError **error);
/* Releases the inputs of a slot that the device is done with. */
void msdag_slot_release (MsdagSlot *slot);

/* batch.c. Call these with `feeding` held and the device entered. */

/* Opens a batch. If it has to wait for a slot, it lets go of `feeding` meanwhile. */
gboolean msdag_batch_open (MsdagEngine *engine, guint64 unwanted, guint64 in_place, GError **error);
void msdag_batch_add_job (MsdagEngine *engine, MsdagJob *job);
/* The batch's kernels will wait for what that CUstream has queued. */
void msdag_batch_follow (MsdagEngine *engine, gpointer foreign);
gboolean msdag_batch_launch (MsdagEngine *engine, GError **error);
/* Uploads, launches and downloads the open batch's one frame band by band. */
gboolean msdag_batch_launch_sliced (MsdagEngine *engine, const MsdagInput *frame, GError **error);
/* Whether the open batch should go now, with no more in it. */
gboolean msdag_batch_is_due (const MsdagEngine *engine);

/* upload.c; likewise. */

/* Where the open batch's next item of `in` goes. */
static inline MsdagDestination
msdag_engine_get_next (const MsdagEngine *engine)
{
  return (MsdagDestination){ 0, engine->open, engine->open->count };
}

/* One of the `bands` of a frame. */
gboolean msdag_upload_frame (MsdagEngine *engine, MsdagDestination to, const MsdagInput *frame,
    guint band, guint bands, GError **error);
/* To `offset` in that input of the open batch. Sets `*held` if the device reads `from` later. */
gboolean msdag_upload_samples (MsdagEngine *engine, guint input, gsize offset,
    const MsdagPlane *from, gsize size, gboolean *held, GError **error);
/* Whether the device would read so many bytes of samples where they are, with no staging. */
gboolean msdag_upload_holds_samples (const MsdagEngine *engine, const MsdagPlane *from, gsize size);
gboolean msdag_upload_flush (MsdagEngine *engine, GError **error);
/* Whether the frame's memory is read by the device itself, with no staging. */
gboolean msdag_upload_holds_frame (const MsdagEngine *engine, guint input, const MsdagInput *frame);
/* Points the kernels at the frame where it is, if they can read it there. */
gboolean msdag_upload_bind_frame (MsdagEngine *engine, guint input, const MsdagInput *frame);
/* Counts such a frame as uploaded, if it is the host's. */
void msdag_upload_count_bound (MsdagEngine *engine, guint input, const MsdagInput *frame);
/* Has the host list the frame's regions for the open batch's next item, if the plan reads them. */
void msdag_upload_list_regions (MsdagEngine *engine, guint input, const MsdagInput *frame);
/* Points the kernels at `at`, for one of the header's frames. */
void msdag_upload_bind_slot (MsdagEngine *engine, MsdagDestination at, gint64 frame);

/* further.c; likewise. `further` is a submission's. */

/* Points the kernels at each further input's frame for the open batch's next item. */
gboolean msdag_further_bind_frames (
    MsdagEngine *engine, MsdagJob *job, const MsdagFurther *further, GError **error);
/* Then uploads a band of each of those frames that the device lacks. */
gboolean msdag_further_upload_frames (MsdagEngine *engine, guint band, guint bands, GError **error);
/* Gives `job` the runs of samples that the device will read where they are. */
void msdag_further_begin_samples (MsdagEngine *engine, MsdagJob *job, const MsdagFurther *further);
/* Then uploads their next `count` samples, to follow those that the open batch has. */
gboolean msdag_further_upload_samples (
    MsdagEngine *engine, const MsdagFurther *further, gint64 count, GError **error);

/* download.c; likewise. */

/* Gives the open batch's jobs their results' memory. `end` is each clock's count after it. */
gboolean msdag_download_prepare (MsdagEngine *engine, const gint64 *end, GError **error);
gboolean msdag_download_give_blocks (
    MsdagEngine *engine, MsdagJob *job, guint64 unwanted, GError **error);
/* Queues what a band, or with `bands` 1 the batch, has finished. */
gboolean msdag_download_queue (
    MsdagEngine *engine, const gint64 *end, guint band, guint bands, GError **error);
/* Points the kernels at an output's planes for one of the header's frames: at `planes`, or with
 * NULL into `item`. */
void msdag_download_bind (
    MsdagEngine *engine, guint index, gint64 frame, guint8 *item, const MsdagPlane *planes);
