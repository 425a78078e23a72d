/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a batch, and sends it down the three lanes. */
#include "runtime/engine-private.h"

#include "passes/ready.h"

/* With this many on the device, a batch that is not full loses nothing by gathering more: its own
 * upload has begun, and the others cover the compute and download lanes. */
#define BUSY 2
/* A smaller batch takes longer to launch than to run, so it waits until the device is idle. */
#define FEW_BYTES ((gint64) 256 << 10)
/* Microseconds. With less between batches, an interrupt for each can take a whole core in a virtual
 * machine, and hold up the very threads that feed the device. */
#define RAPID 80

/* Until a frame says otherwise, the kernels find everything in the slot. */
static void
bind_slot (MsdagEngine *engine, MsdagSlot *slot, guint frame)
{
  const MsdagPlan *plan = engine->plan;

  for (guint i = 0; i < engine->n_inputs; i++)
    msdag_upload_bind_slot (engine, (MsdagDestination){ i, slot, frame }, frame);
  for (guint i = 0; i < engine->n_outputs; i++) {
    guint8 *item = slot->memory + plan->output_offsets[i];
    msdag_download_bind (
        engine, i, frame, item + frame * msdag_plan_get_output (plan, i)->spec.item_size, NULL);
  }
}

gboolean
msdag_batch_open (MsdagEngine *engine, guint64 unwanted, guint64 in_place, GError **error)
{
  if (msdag_engine_in_flight (engine) == engine->depth) {
    g_mutex_unlock (&engine->feeding);
    gboolean freed = msdag_engine_retire (engine, engine->n_launched - engine->depth, error);
    g_mutex_lock (&engine->feeding);
    if (!freed)
      return FALSE;
  }

  MsdagSlot *slot = engine->open = &engine->slots[engine->n_launched % engine->depth];
  slot->batch = engine->n_launched;
  slot->count = 0;
  slot->unwanted = unwanted;
  slot->in_place = in_place;
  g_ptr_array_set_size (slot->foreign, 0);
  slot->uploads = slot->ends_stream = FALSE;
  memcpy (slot->params, engine->params, engine->plan->ir->n_params * sizeof (double));
  for (guint frame = 0; frame < engine->n_frames; frame++)
    bind_slot (engine, slot, frame);
  engine->deadline = engine->timeout > 0 ? g_get_monotonic_time () + engine->timeout : 0;
  engine->gathering = TRUE;
  return TRUE;
}

void
msdag_batch_add_job (MsdagEngine *engine, MsdagJob *job)
{
  g_ptr_array_add (engine->open->jobs, msdag_job_ref (job));
}

void
msdag_batch_follow (MsdagEngine *engine, gpointer foreign)
{
  if (!g_ptr_array_find (engine->open->foreign, foreign, NULL))
    g_ptr_array_add (engine->open->foreign, foreign);
}

/* Whether launching now is wasteful: the batch is small, or the host would spend over half its time
 * launching. Such a host never finds the device busy, and so would never gather buffers. */
static gboolean
host_is_bottleneck (const MsdagEngine *engine)
{
  gint64 bytes = engine->open->count * (gint64) msdag_ir_lead (engine->plan->ir)->item_size;
  return bytes < FEW_BYTES || g_get_monotonic_time () < engine->rested;
}

gboolean
msdag_batch_is_due (const MsdagEngine *engine)
{
  if (engine->open->count == engine->plan->options.batch_size)
    return TRUE;
  if (engine->timeout > 0 && g_get_monotonic_time () < engine->deadline)
    return FALSE;
  return msdag_engine_in_flight (engine) < (host_is_bottleneck (engine) ? 1 : BUSY);
}

static gboolean
follow (MsdagStream *later, MsdagStream *earlier, MsdagEvent *event, GError **error)
{
  return msdag_stream_record (earlier, event, error) && msdag_stream_wait (later, event, error);
}

static gboolean
has_downloads (const MsdagEngine *engine)
{
  for (guint i = 0; i < engine->n_outputs; i++)
    if (engine->open->downloads[i] != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
run_band (MsdagEngine *engine, const gint64 *end, guint band, guint bands, GError **error)
{
  MsdagSlot *slot = engine->open;
  MsdagStream *compute = msdag_compute_get_stream (engine->compute);
  MsdagWork work = { engine->launched, end, slot->planes, slot->params, slot->facts, slot->lists,
    (guint) (slot - engine->slots), band, bands };

  for (guint i = 0; band == 0 && i < slot->foreign->len; i++)
    if (!msdag_stream_wait_foreign (compute, g_ptr_array_index (slot->foreign, i), error))
      return FALSE;
  /* On the compute lane, the header would queue for the bus behind the next batch's upload. */
  if (!msdag_upload_flush (engine, error) ||
      !msdag_compute_send_header (
          engine->compute, &work, slot->uploads ? engine->upload : compute, error) ||
      (slot->uploads && !follow (compute, engine->upload, engine->uploaded, error)) ||
      !msdag_compute_run (engine->compute, &work, error))
    return FALSE;
  return !has_downloads (engine) ||
      (follow (engine->download, compute, engine->computed, error) &&
          msdag_download_queue (engine, end, band, bands, error));
}

/* Records the batch's end. It counts as rapid if it is full and the last `depth` batches came
 * quickly, so one short burst of launches is not enough. After a batch that is not full, it is
 * faster for the host to sleep while the next one gathers more input. */
static gboolean
mark_end (MsdagEngine *engine, GError **error)
{
  MsdagSlot *slot = engine->open;
  MsdagStream *last =
      has_downloads (engine) ? engine->download : msdag_compute_get_stream (engine->compute);
  gint64 now = g_get_monotonic_time ();

  slot->rapid = slot->count == engine->plan->options.batch_size &&
      now - slot->launch_time < (gint64) engine->depth * RAPID;
  slot->launch_time = now;
  if (engine->counts != NULL &&
      !msdag_compute_fetch_count (
          engine->compute, last, msdag_slot_get_count (engine, slot), error))
    return FALSE;
  return msdag_stream_record (last, slot->rapid ? slot->done_quietly : slot->done, error);
}

static gboolean
finish_launch (MsdagEngine *engine, GError **error)
{
  gint64 *end = engine->scratch;

  if (!mark_end (engine, error))
    return FALSE;
  engine->scratch = engine->launched;
  engine->launched = end;
  engine->open = NULL;
  engine->gathering = FALSE;

  g_mutex_lock (&engine->lock);
  engine->n_launched++;
  /* Threads wait for a launch only when there is a batch timeout. */
  if (engine->timeout > 0)
    g_cond_broadcast (&engine->changed);
  g_mutex_unlock (&engine->lock);
  return TRUE;
}

static const gint64 *
find_end (MsdagEngine *engine, gint64 count)
{
  msdag_ready_items (engine->plan, engine->launched[MSDAG_INPUT_CLOCK] + count,
      engine->open->ends_stream, engine->scratch);
  return engine->scratch;
}

gboolean
msdag_batch_launch (MsdagEngine *engine, GError **error)
{
  const gint64 *end = find_end (engine, engine->open->count), began = g_get_monotonic_time ();
  gboolean ok = msdag_download_prepare (engine, end, error) &&
      run_band (engine, end, 0, 1, error) && finish_launch (engine, error);

  engine->rested = 2 * g_get_monotonic_time () - began;
  return ok;
}

gboolean
msdag_batch_launch_sliced (MsdagEngine *engine, const MsdagInput *frame, GError **error)
{
  guint bands = engine->plan->options.slices;
  const gint64 *end = find_end (engine, 1);

  for (guint band = 0; band < bands; band++)
    if (!msdag_upload_frame (engine, msdag_engine_get_next (engine), frame, band, bands, error) ||
        !msdag_further_upload_frames (engine, band, bands, error) ||
        (band == 0 && !msdag_download_prepare (engine, end, error)) ||
        !run_band (engine, end, band, bands, error))
      return FALSE;
  msdag_count (&engine->sliced_frames, 1);
  return finish_launch (engine, error);
}
