/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts the input into batches: gathers small buffers, splits long ones and slices a lone frame. */
#include "runtime/engine-private.h"

typedef struct {
  MsdagEngine *engine;
  const MsdagInput *input;
  MsdagJob *job;
  gboolean held; /* the device reads the input's own memory */
} Submission;

/* A batch that takes `count` more items with the newest params. */
static gboolean
make_room (Submission *self, gint64 count, gboolean alone, GError **error)
{
  MsdagEngine *engine = self->engine;
  const MsdagSlot *open = engine->open;
  const MsdagPlan *plan = engine->plan;

  if (open != NULL && !alone && open->count + count <= plan->options.batch_size &&
      open->unwanted == self->input->unwanted &&
      memcmp (open->params, engine->params, plan->ir->n_params * sizeof (double)) == 0)
    return TRUE;
  return (open == NULL || msdag_batch_launch (engine, error)) &&
      msdag_batch_open (engine, self->input->unwanted, error);
}

static gboolean
has_targets (const Submission *self)
{
  for (guint i = 0; self->input->targets != NULL && i < self->engine->n_outputs; i++)
    if (self->input->targets[i] != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
bind_targets (Submission *self, GError **error)
{
  MsdagEngine *engine = self->engine;

  for (guint i = 0; self->input->targets != NULL && i < engine->n_outputs; i++) {
    const MsdagDeviceFrame *target = self->input->targets[i];

    if (target == NULL)
      continue;
    msdag_download_bind (engine, i, NULL, target->planes);
    engine->open->in_place |= (guint64) 1 << i;
    if (!msdag_stream_wait_foreign (
            msdag_compute_get_stream (engine->compute), target->stream, error))
      return FALSE;
  }
  return TRUE;
}

static void
join_batch (Submission *self)
{
  self->job->last_batch = self->engine->open->batch;
  msdag_batch_add_job (self->engine, self->job);
}

/* From here on the batch's retirement releases the input. */
static void
hand_over (Submission *self)
{
  self->job->release = self->input->release;
  self->job->owner = self->input->owner;
}

static gboolean
should_slice (const Submission *self, gboolean alone)
{
  const MsdagEngine *engine = self->engine;
  const MsdagPlan *plan = engine->plan;

  return plan->options.slices > 1 && engine->open->count == 0 &&
      (engine->timeout == 0 || plan->options.batch_size == 1 || alone) &&
      (plan->always_slice || (msdag_engine_in_flight (engine) == 0 && !alone));
}

static gboolean
submit_frame (Submission *self, GError **error)
{
  MsdagEngine *engine = self->engine;
  const MsdagInput *frame = self->input;
  /* A header has room for one frame's own addresses. */
  gboolean alone = frame->on_device || has_targets (self);

  self->job = msdag_job_new (engine, 1, FALSE);
  if (!make_room (self, 1, alone, error))
    return FALSE;

  MsdagSlot *slot = engine->open;
  gboolean sliced = should_slice (self, alone);
  gboolean bound = !sliced && msdag_upload_bind_frame (engine, frame);
  MsdagStream *reader = bound ? msdag_compute_get_stream (engine->compute) : engine->upload;

  join_batch (self);
  self->held = bound || msdag_upload_holds_frame (engine, frame);
  if (self->held)
    hand_over (self);
  if (engine->plan->has_timestamps)
    slot->times[slot->count] = frame->time;
  if (!bind_targets (self, error) ||
      (frame->on_device && !msdag_stream_wait_foreign (reader, frame->stream, error)))
    return FALSE;
  if (sliced)
    return msdag_batch_launch_sliced (engine, frame, error);
  if (!bound && !msdag_upload_frame (engine, frame, 0, 1, error))
    return FALSE;
  slot->count++;
  return !(alone || msdag_batch_is_due (engine)) || msdag_batch_launch (engine, error);
}

/* Adds `count` samples to the open batch: first the kept start of one, then bytes from `rest`. */
static gboolean
add_samples (Submission *self, gint64 count, MsdagPlane *rest, GError **error)
{
  MsdagEngine *engine = self->engine;
  gsize item_size = engine->plan->ir->input.item_size, kept = engine->partial->len;
  gsize offset = engine->open->count * item_size, size = count * item_size - kept;
  MsdagPlane start = { .data = engine->partial->data };

  if (!msdag_upload_samples (engine, offset, &start, kept, &self->held, error) ||
      !msdag_upload_samples (engine, offset + kept, rest, size, &self->held, error))
    return FALSE;
  g_byte_array_set_size (engine->partial, 0);
  engine->open->count += count;
  rest->data += size;
  return TRUE;
}

static gboolean
submit_piece (Submission *self, gint64 count, gboolean is_last, MsdagPlane *rest, GError **error)
{
  MsdagEngine *engine = self->engine;
  gboolean split = self->job->has_blocks;

  if (!make_room (self, count, split, error))
    return FALSE;
  if (is_last)
    join_batch (self);
  else
    msdag_batch_add_job (engine, self->job);

  gboolean added = add_samples (self, count, rest, error);
  if (self->held && is_last)
    hand_over (self);
  return added && (!(split || msdag_batch_is_due (engine)) || msdag_batch_launch (engine, error));
}

static gboolean
submit_samples (Submission *self, GError **error)
{
  MsdagEngine *engine = self->engine;
  gint64 most = engine->plan->options.batch_size;
  gsize item_size = engine->plan->ir->input.item_size, size = self->input->size;
  gint64 left = (gint64) ((engine->partial->len + size) / item_size);
  gsize tail = left > 0 ? (engine->partial->len + size) % item_size : size;
  MsdagPlane rest = self->input->planes[0];

  /* The input may be released as soon as its last batch is launched. */
  g_autofree guint8 *tail_bytes = tail > 0 ? g_memdup2 (rest.data + size - tail, tail) : NULL;
  self->job = msdag_job_new (engine, left, FALSE);
  if (left > most && !msdag_download_give_blocks (engine, self->job, self->input->unwanted, error))
    return FALSE;
  for (; left > 0; left -= most)
    if (!submit_piece (self, MIN (left, most), left <= most, &rest, error))
      return FALSE;
  if (tail > 0)
    g_byte_array_append (engine->partial, tail_bytes, tail);
  return TRUE;
}

static gboolean
submit_end (Submission *self, GError **error)
{
  MsdagEngine *engine = self->engine;
  gboolean owes = FALSE;

  self->job = msdag_job_new (engine, 0, TRUE);
  for (guint i = 0; i < engine->n_outputs; i++)
    owes |= self->job->results[i].count > 0;
  if (!owes)
    return engine->open == NULL || msdag_batch_launch (engine, error);

  if (!make_room (self, 0, TRUE, error))
    return FALSE;
  engine->open->ends_stream = TRUE;
  join_batch (self);
  return bind_targets (self, error) && msdag_batch_launch (engine, error);
}

static MsdagJob *
feed (Submission *self, gboolean (*submit) (Submission *, GError **), GError **error)
{
  MsdagEngine *engine = self->engine;
  GError *failure = NULL;

  g_mutex_lock (&engine->feeding);
  msdag_device_enter (engine->device);
  gboolean ok =
      engine->error == NULL && (submit (self, &failure) || msdag_engine_fail (engine, failure));
  msdag_device_leave (engine->device);
  /* Earlier pieces may be on their way up; their slots keep the job, and so the input. */
  if (!ok && self->held)
    hand_over (self);
  g_mutex_unlock (&engine->feeding);

  if (ok)
    return self->job;
  msdag_engine_check (engine, error);
  g_clear_pointer (&self->job, msdag_job_unref);
  return NULL;
}

MsdagJob *
msdag_engine_submit (MsdagEngine *engine, const MsdagInput *input, GError **error)
{
  const MsdagIr *ir = engine->plan->ir;
  Submission self = { engine, input };

  if (ir->n_params > 0)
    memcpy (engine->params, input->params, ir->n_params * sizeof (double));
  MsdagJob *job =
      feed (&self, ir->input.media == MSDAG_MEDIA_VIDEO ? submit_frame : submit_samples, error);
  if (!self.held && input->release != NULL)
    input->release (input->owner);
  return job;
}

MsdagJob *
msdag_engine_finish (MsdagEngine *engine, const MsdagInput *input, gsize *leftover, GError **error)
{
  Submission self = { engine, input };

  *leftover = engine->partial->len;
  return feed (&self, submit_end, error);
}
