/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts the further inputs' frames and samples beside those of `in`.
 *
 * A frame may serve many items, and so outlast its batch. Therefore an input's places in all the
 * slots together are one ring, and each new frame takes the next place. There are as many places as
 * items can be in flight, and each item reads the newest frame, so none is overwritten in use. */
#include "runtime/engine-private.h"

static void
hold (MsdagJob *job, MsdagInput *part)
{
  const MsdagHold taken = { part->release, part->owner };

  if (part->release == NULL)
    return;
  if (job->holds == NULL)
    job->holds = g_array_sized_new (FALSE, FALSE, sizeof taken, job->engine->n_inputs);
  g_array_append_val (job->holds, taken);
  part->release = NULL;
}

static MsdagDestination
find_newest (const MsdagEngine *engine, guint input)
{
  const gint64 size = engine->plan->options.batch_size;
  const gint64 place = (engine->inputs[input].n_uploaded - 1) % (engine->depth * size);

  return (MsdagDestination){ input, &engine->slots[place / size], place % size };
}

static gboolean
bind_frame (
    MsdagEngine *engine, MsdagJob *job, guint index, const MsdagFurther *further, GError **error)
{
  MsdagEngineInput *input = &engine->inputs[index];
  MsdagSlot *slot = engine->open;
  MsdagInput *frame = &further->parts[0];
  const gboolean is_repeated = further->serial == input->serial;

  input->serial = further->serial;
  input->due = NULL;
  msdag_upload_list_regions (engine, index, frame);
  if (engine->plan->frame_facts >> MSDAG_FACT_FIELDS & 1)
    slot->facts[slot->count * engine->n_inputs + index].fields =
        (gint32) frame->fields | (is_repeated ? MSDAG_FRAME_REPEATED : 0);

  if (msdag_upload_bind_frame (engine, index, frame)) {
    hold (job, frame);
    if (frame->on_device)
      msdag_batch_follow (engine, frame->stream);
    if (!is_repeated)
      msdag_upload_count_bound (engine, index, frame);
    return TRUE;
  }
  if (further->serial != input->uploaded_serial) {
    input->uploaded_serial = further->serial;
    input->n_uploaded++;
    input->due = frame;
    if (msdag_upload_holds_frame (engine, index, frame))
      hold (job, frame);
    if (frame->on_device && !msdag_stream_wait_foreign (engine->upload, frame->stream, error))
      return FALSE;
  }
  msdag_upload_bind_slot (engine, find_newest (engine, index), slot->count);
  return TRUE;
}

gboolean
msdag_further_bind_frames (
    MsdagEngine *engine, MsdagJob *job, const MsdagFurther *further, GError **error)
{
  for (guint i = 1; i < engine->n_inputs; i++)
    if (!bind_frame (engine, job, i, &further[i - 1], error))
      return FALSE;
  return TRUE;
}

gboolean
msdag_further_upload_frames (MsdagEngine *engine, guint band, guint bands, GError **error)
{
  for (guint i = 1; i < engine->n_inputs; i++)
    if (engine->inputs[i].due != NULL &&
        !msdag_upload_frame (
            engine, find_newest (engine, i), engine->inputs[i].due, band, bands, error))
      return FALSE;
  return TRUE;
}

void
msdag_further_begin_samples (MsdagEngine *engine, MsdagJob *job, const MsdagFurther *further)
{
  for (guint i = 1; i < engine->n_inputs; i++) {
    engine->inputs[i].part = 0;
    engine->inputs[i].offset = 0;
    for (guint k = 0; k < further[i - 1].n_parts; k++) {
      MsdagInput *part = &further[i - 1].parts[k];
      if (msdag_upload_holds_samples (engine, &part->planes[0], part->size))
        hold (job, part);
    }
  }
}

static gboolean
zero_in_slot (MsdagEngine *engine, gsize offset, gsize size, GError **error)
{
  engine->open->uploads = TRUE;
  return msdag_stream_zero (engine->upload, engine->open->memory + offset, size, error);
}

/* Most batches lack no sample, so the marks are cleared only after one that did. */
static gboolean
clear_marks (MsdagEngine *engine, guint index, GError **error)
{
  const MsdagInputInfo *info = &engine->plan->inputs[index];
  MsdagSlot *slot = engine->open;

  if (!info->uploads[MSDAG_MISSING_PORT] || slot->count > 0 || (slot->unmarked >> index & 1))
    return TRUE;
  slot->unmarked |= (guint64) 1 << index;
  return zero_in_slot (engine, info->missing_offset, engine->plan->options.batch_size, error);
}

static gboolean
mark_missing (MsdagEngine *engine, guint index, gsize first, gsize count, GError **error)
{
  const gsize size = engine->plan->options.batch_size;
  MsdagSlot *slot = engine->open;

  if (engine->marks == NULL) {
    if ((engine->marks = msdag_block_new (engine->blocks, size, FALSE, error)) == NULL)
      return FALSE;
    memset (engine->marks->data, 1, size);
  }

  const MsdagCopy copy = { slot->memory + engine->plan->inputs[index].missing_offset + first,
    engine->marks->data, count, 1, count, (gssize) count };
  slot->unmarked &= ~((guint64) 1 << index);
  slot->uploads = TRUE;
  return msdag_stream_copy (engine->upload, MSDAG_COPY_UP, &copy, error);
}

/* `offset` and `size` are in bytes of the open batch's samples. */
static gboolean
fill_missing (MsdagEngine *engine, guint index, gsize offset, gsize size, GError **error)
{
  const MsdagInputInfo *info = &engine->plan->inputs[index];
  const gsize item_size = msdag_ir_input (engine->plan->ir, index)->spec.item_size;

  return (!info->uploads[0] || zero_in_slot (engine, info->offset + offset, size, error)) &&
      (!info->uploads[MSDAG_MISSING_PORT] ||
          mark_missing (engine, index, offset / item_size, size / item_size, error));
}

static gboolean
upload_samples (
    MsdagEngine *engine, guint index, const MsdagFurther *further, gint64 count, GError **error)
{
  MsdagEngineInput *input = &engine->inputs[index];
  const gsize item_size = msdag_ir_input (engine->plan->ir, index)->spec.item_size;
  gsize offset = engine->open->count * item_size;
  const gsize end = offset + count * item_size;
  gboolean ok = clear_marks (engine, index, error), held;

  while (ok && offset < end) {
    g_assert (input->part < further->n_parts);

    const MsdagInput *part = &further->parts[input->part];
    const gsize size = MIN (end - offset, part->size - input->offset);
    MsdagPlane from = part->planes[0];

    if (from.data == NULL) {
      ok = fill_missing (engine, index, offset, size, error);
    } else {
      from.data += input->offset;
      ok = msdag_upload_samples (engine, index, offset, &from, size, &held, error);
    }
    offset += size;
    input->offset += size;
    if (input->offset == part->size) {
      input->part++;
      input->offset = 0;
    }
  }
  return ok;
}

gboolean
msdag_further_upload_samples (
    MsdagEngine *engine, const MsdagFurther *further, gint64 count, GError **error)
{
  for (guint i = 1; i < engine->n_inputs; i++)
    if (!upload_samples (engine, i, &further[i - 1], count, error))
      return FALSE;
  return TRUE;
}
