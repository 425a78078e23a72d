/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts the input into batches: gathers small buffers, splits long ones and slices a lone frame. */
#include "runtime/engine-private.h"

typedef struct {
  MsdagEngine *engine;
  const MsdagInput *input;
  MsdagJob *job;
  guint64 in_place; /* the outputs that have a target */
  gboolean held;    /* the device reads the input's own memory */
} Submission;

/* Keeps the open batch if it can take `count` more items with the newest params. Otherwise launches
 * it and opens another. */
static gboolean
ensure_batch (Submission *self, gint64 count, gboolean alone, GError **error)
{
  MsdagEngine *engine = self->engine;
  const MsdagSlot *open = engine->open;
  const MsdagPlan *plan = engine->plan;

  if (open != NULL && !alone && open->count + count <= plan->options.batch_size &&
      open->unwanted == self->input->unwanted && open->in_place == self->in_place &&
      memcmp (open->params, engine->params, plan->ir->n_params * sizeof (double)) == 0)
    return TRUE;
  return (open == NULL || msdag_batch_launch (engine, error)) &&
      msdag_batch_open (engine, self->input->unwanted, self->in_place, error);
}

static guint64
find_targets (const MsdagEngine *engine, const MsdagInput *input)
{
  guint64 found = 0;

  for (guint i = 0; input->targets != NULL && i < engine->n_outputs; i++)
    found |= (guint64) (input->targets[i] != NULL) << i;
  return found;
}

static void
bind_targets (Submission *self)
{
  MsdagEngine *engine = self->engine;

  for (guint i = 0; i < engine->n_outputs; i++) {
    const MsdagResult *result = &self->job->results[i];
    guint clock = msdag_plan_get_output_clock (engine->plan, i);

    if ((self->in_place >> i & 1) == 0 || result->count == 0)
      continue;
    const MsdagDeviceFrame *target = self->input->targets[i];
    msdag_download_bind (engine, i, result->first - engine->launched[clock], NULL, target->planes);
    msdag_batch_follow (engine, target->stream);
  }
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
should_slice (const MsdagEngine *engine)
{
  const MsdagPlan *plan = engine->plan;

  return plan->options.slices > 1 && engine->open->count == 0 &&
      (engine->timeout == 0 || plan->options.batch_size == 1) &&
      (plan->always_slice || msdag_engine_in_flight (engine) == 0);
}

static gboolean
submit_frame (Submission *self, GError **error)
{
  MsdagEngine *engine = self->engine;
  const MsdagInput *frame = self->input;

  self->job = msdag_job_new (engine, 1, FALSE);
  if (!ensure_batch (self, 1, FALSE, error))
    return FALSE;

  MsdagSlot *slot = engine->open;
  gboolean sliced = should_slice (engine);
  gboolean bound = !sliced && msdag_upload_bind_frame (engine, 0, frame);

  if (bound)
    msdag_upload_count_bound (engine, 0, frame);
  msdag_upload_list_regions (engine, 0, frame);
  join_batch (self);
  self->held = bound || msdag_upload_holds_frame (engine, 0, frame);
  if (self->held)
    hand_over (self);
  /* A time that nothing reads is left out, so that the header does not change with each batch. */
  if (engine->plan->frame_facts != 0)
    slot->facts[slot->count * engine->n_inputs] =
        (MsdagHeaderFacts){ engine->plan->frame_facts >> MSDAG_FACT_TIME & 1 ? frame->time : 0,
          (gint32) frame->fields };
  bind_targets (self);
  if (frame->on_device && bound)
    msdag_batch_follow (engine, frame->stream);
  else if (frame->on_device && !msdag_stream_wait_foreign (engine->upload, frame->stream, error))
    return FALSE;
  if (!msdag_further_bind_frames (engine, self->job, frame->further, error))
    return FALSE;
  if (sliced)
    return msdag_batch_launch_sliced (engine, frame, error);
  if ((!bound &&
          !msdag_upload_frame (engine, msdag_engine_get_next (engine), frame, 0, 1, error)) ||
      !msdag_further_upload_frames (engine, 0, 1, error))
    return FALSE;
  slot->count++;
  return !msdag_batch_is_due (engine) || msdag_batch_launch (engine, error);
}

/* Adds `count` samples to the open batch: first the kept start of one, then bytes from `rest`. */
static gboolean
add_samples (Submission *self, gint64 count, MsdagPlane *rest, GError **error)
{
  MsdagEngine *engine = self->engine;
  gsize item_size = msdag_ir_lead (engine->plan->ir)->item_size, kept = engine->partial->len;
  gsize offset = engine->open->count * item_size, size = count * item_size - kept;
  MsdagPlane start = { .data = engine->partial->data };

  if (!msdag_upload_samples (engine, 0, offset, &start, kept, &self->held, error) ||
      !msdag_upload_samples (engine, 0, offset + kept, rest, size, &self->held, error) ||
      !msdag_further_upload_samples (engine, self->input->further, count, error))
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

  if (!ensure_batch (self, count, split, error))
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
  gsize item_size = msdag_ir_lead (engine->plan->ir)->item_size, size = self->input->size;
  gint64 left = (gint64) ((engine->partial->len + size) / item_size);
  gsize tail = left > 0 ? (engine->partial->len + size) % item_size : size;
  MsdagPlane rest = self->input->planes[0];

  /* The input may be released as soon as its last batch is launched. */
  g_autofree guint8 *tail_bytes = tail > 0 ? g_memdup2 (rest.data + size - tail, tail) : NULL;
  self->job = msdag_job_new (engine, left, FALSE);
  msdag_further_begin_samples (engine, self->job, self->input->further);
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

  if (!ensure_batch (self, 0, TRUE, error))
    return FALSE;
  engine->open->ends_stream = TRUE;
  join_batch (self);
  bind_targets (self);
  return msdag_batch_launch (engine, error);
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
  Submission self = { engine, input, .in_place = find_targets (engine, input) };

  if (ir->n_params > 0)
    memcpy (engine->params, input->params, ir->n_params * sizeof (double));
  MsdagJob *job = feed (
      &self, msdag_ir_lead (ir)->media == MSDAG_MEDIA_VIDEO ? submit_frame : submit_samples, error);
  if (!self.held && input->release != NULL)
    input->release (input->owner);
  return job;
}

MsdagJob *
msdag_engine_finish (MsdagEngine *engine, const MsdagInput *input, gsize *leftover, GError **error)
{
  Submission self = { engine, input, .in_place = find_targets (engine, input) };

  *leftover = engine->partial->len;
  return feed (&self, submit_end, error);
}
