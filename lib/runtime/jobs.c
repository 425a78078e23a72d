/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Jobs, and waiting for the batches that they are in. */
#include "runtime/engine-private.h"

#include "passes/ready.h"

/* A sleeping wait costs tens of microseconds more, which matters only with nothing else queued. */
#define LONGEST_SPIN 500
/* Threads that busy-wait for a single batch, counted over the whole process so that many elements
 * do not take each other's cores. */
#define MOST_SPINNERS 2

MsdagJob *
msdag_job_new (MsdagEngine *engine, gint64 count, gboolean ends_stream)
{
  const MsdagPlan *plan = engine->plan;
  MsdagJob *job = g_malloc0 (sizeof *job + engine->n_outputs * sizeof job->results[0]);
  gint64 *before = engine->submitted, *after = engine->scratch;

  g_atomic_ref_count_init (&job->references);
  job->engine = msdag_engine_ref (engine);
  job->last_batch = MSDAG_NO_BATCH;
  job->first = before[MSDAG_INPUT_CLOCK];
  job->count = count;
  msdag_ready_items (plan, job->first + count, ends_stream, after);
  for (guint i = 0; i < engine->n_outputs; i++) {
    guint clock = msdag_plan_get_output_clock (plan, i);
    job->results[i].first = before[clock];
    job->results[i].count = after[clock] - before[clock];
  }
  engine->submitted = after;
  engine->scratch = before;
  return job;
}

MsdagJob *
msdag_job_ref (MsdagJob *job)
{
  g_atomic_ref_count_inc (&job->references);
  return job;
}

static void
release_inputs (MsdagJob *job)
{
  if (job->release != NULL)
    job->release (job->owner);
  job->release = NULL;
  for (guint i = 0; job->holds != NULL && i < job->holds->len; i++) {
    const MsdagHold *hold = &g_array_index (job->holds, MsdagHold, i);
    hold->release (hold->owner);
  }
  g_clear_pointer (&job->holds, g_array_unref);
}

void
msdag_job_unref (MsdagJob *job)
{
  if (!g_atomic_ref_count_dec (&job->references))
    return;
  for (guint i = 0; i < job->engine->n_outputs; i++)
    g_clear_pointer (&job->results[i].block, msdag_block_unref);
  /* Inputs are still held only if the engine failed while the job was in flight. */
  release_inputs (job);
  msdag_engine_unref (job->engine);
  g_free (job);
}

void
msdag_job_get_input (const MsdagJob *job, gint64 *first, gint64 *count)
{
  *first = job->first;
  *count = job->count;
}

const MsdagResult *
msdag_job_get_result (const MsdagJob *job, guint output)
{
  return &job->results[output];
}

gboolean
msdag_engine_fail (MsdagEngine *engine, GError *error)
{
  g_mutex_lock (&engine->lock);
  if (engine->error == NULL)
    engine->error = g_steal_pointer (&error);
  g_cond_broadcast (&engine->changed);
  g_mutex_unlock (&engine->lock);
  g_clear_error (&error);
  return FALSE;
}

gboolean
msdag_engine_check (MsdagEngine *engine, GError **error)
{
  const GError *failure = engine->error;

  if (failure != NULL)
    g_propagate_error (error, g_error_copy (failure));
  return failure == NULL;
}

void
msdag_slot_release (MsdagSlot *slot)
{
  for (guint i = 0; i < slot->jobs->len; i++) {
    MsdagJob *job = g_ptr_array_index (slot->jobs, i);

    if (job->last_batch == slot->batch)
      release_inputs (job);
    msdag_job_unref (job);
  }
  g_ptr_array_set_size (slot->jobs, 0);
}

static gboolean
spin (MsdagEngine *engine, MsdagEvent *event, gboolean *done, GError **error)
{
  static atomic_int spinners;
  gint64 limit = g_get_monotonic_time () + LONGEST_SPIN;
  gboolean allowed = atomic_fetch_add (&spinners, 1) < MOST_SPINNERS, ok;

  do
    ok = msdag_event_query (event, done, error);
  while (ok && !*done && allowed && !engine->gathering && msdag_engine_in_flight (engine) == 1 &&
      g_get_monotonic_time () < limit);
  spinners--;
  return ok;
}

static gboolean
await (MsdagEngine *engine, MsdagSlot *slot, GError **error)
{
  gboolean on_gpu = msdag_device_get_info (engine->device)->backend == MSDAG_BACKEND_CUDA;
  gboolean done = FALSE;

  if (slot->rapid)
    return msdag_event_await (slot->done_quietly, error);
  msdag_device_enter (engine->device);
  gboolean ok = (!on_gpu || spin (engine, slot->done, &done, error)) &&
      (done || msdag_event_sleep (slot->done, error));
  msdag_device_leave (engine->device);
  return ok;
}

static gboolean
take_counts (MsdagEngine *engine, const MsdagCounts *counts, GError **error)
{
  engine->not_finite = MAX (engine->not_finite, counts->not_finite);
  engine->overflows = MAX (engine->overflows, counts->overflows);
  if (counts->bad_detections > 0)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_DEVICE,
        "A model gave detect a score that is NaN, or a box that is not finite, so its run counts "
        "as failed. Check that its input has the range that it was trained on; a float16 model may "
        "have overflowed.");
  return counts->bad_detections == 0;
}

/* With `lock` held, which it lets go of meanwhile. */
static void
retire_oldest (MsdagEngine *engine)
{
  MsdagSlot *slot = &engine->slots[engine->n_retired % engine->depth];
  GError *failure = NULL;

  engine->retiring = TRUE;
  g_mutex_unlock (&engine->lock);
  const gboolean ok = await (engine, slot, &failure) &&
      (engine->counts == NULL ||
          take_counts (engine, msdag_slot_get_count (engine, slot), &failure));
  if (ok)
    msdag_slot_release (slot);
  else
    msdag_engine_fail (engine, failure);

  g_mutex_lock (&engine->lock);
  engine->n_retired += ok;
  engine->retiring = FALSE;
  g_cond_broadcast (&engine->changed);
}

gboolean
msdag_engine_retire (MsdagEngine *engine, gint64 batch, GError **error)
{
  g_mutex_lock (&engine->lock);
  while (engine->n_retired <= batch && engine->error == NULL) {
    if (engine->retiring)
      g_cond_wait (&engine->changed, &engine->lock);
    else
      retire_oldest (engine);
  }
  g_mutex_unlock (&engine->lock);
  return engine->n_retired > batch || msdag_engine_check (engine, error);
}

/* With `feeding` held. */
static void
launch_open_batch (MsdagEngine *engine)
{
  GError *failure = NULL;

  if (engine->error != NULL || engine->open == NULL)
    return;
  msdag_device_enter (engine->device);
  if (!msdag_batch_launch (engine, &failure))
    msdag_engine_fail (engine, failure);
  msdag_device_leave (engine->device);
}

void
msdag_engine_close_batch (MsdagEngine *engine)
{
  g_mutex_lock (&engine->feeding);
  launch_open_batch (engine);
  g_mutex_unlock (&engine->feeding);
}

/* Returns when `batch`, which is open, has been launched by anyone, or never will be. */
static void
see_launched (MsdagEngine *engine, gint64 batch)
{
  /* Earlier batches hold input buffers that upstream may need back to fill this one. */
  msdag_engine_retire (engine, batch - 1, NULL);

  g_mutex_lock (&engine->lock);
  while (engine->n_launched <= batch && engine->error == NULL &&
      g_get_monotonic_time () < engine->deadline)
    g_cond_wait_until (&engine->changed, &engine->lock, engine->deadline);
  g_mutex_unlock (&engine->lock);

  g_mutex_lock (&engine->feeding);
  if (engine->n_launched <= batch)
    launch_open_batch (engine);
  g_mutex_unlock (&engine->feeding);

  /* Only an engine that is being freed can have left it. */
  g_mutex_lock (&engine->lock);
  while (engine->n_launched <= batch && engine->error == NULL)
    g_cond_wait (&engine->changed, &engine->lock);
  g_mutex_unlock (&engine->lock);
}

gboolean
msdag_job_wait (MsdagJob *job, GError **error)
{
  MsdagEngine *engine = job->engine;

  if (engine->n_retired > job->last_batch)
    return TRUE;
  if (engine->n_launched <= job->last_batch)
    see_launched (engine, job->last_batch);
  if (!msdag_engine_retire (engine, job->last_batch, error))
    return FALSE;

  /* The open batch may be due now. If a thread is submitting, it checks that itself. */
  if (engine->gathering && g_mutex_trylock (&engine->feeding)) {
    if (engine->error == NULL && engine->open != NULL && msdag_batch_is_due (engine))
      launch_open_batch (engine);
    g_mutex_unlock (&engine->feeding);
  }
  return TRUE;
}
