/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The upload lane: input goes up from where it is if that is pinned, and is staged otherwise. */
#include "runtime/engine-private.h"

#include "passes/ready.h"

/* From here up a copy runs at the bus's full rate, so there is no reason to hold it back. */
#define LONG_RUN ((gsize) 1 << 20)
/* A gap of up to this many bytes is copied with the data, which is cheaper than two copies. */
#define WIDEST_GAP 256
/* Staging so few samples costs less than a copy of their own, and they join their neighbours. */
#define FEW_BYTES ((gsize) 32 << 10)

static gboolean
queue_copy (MsdagEngine *engine, MsdagCopyKind kind, const MsdagCopy *copy, GError **error)
{
  engine->open->uploads = TRUE;
  if (kind == MSDAG_COPY_UP)
    msdag_count (&engine->bytes_uploaded, copy->bytes * copy->rows);
  return msdag_stream_copy (engine->upload, kind, copy, error);
}

gboolean
msdag_upload_flush (MsdagEngine *engine, GError **error)
{
  MsdagRun run = engine->pending;
  MsdagCopy copy = { run.to, run.from, run.size, 1, run.size, (gssize) run.size };

  engine->pending.size = 0;
  return run.size == 0 || queue_copy (engine, MSDAG_COPY_UP, &copy, error);
}

/* One copy cannot span two blocks, even where they touch. */
static gboolean
add_run (MsdagEngine *engine, MsdagRun run, gsize widest_gap, GError **error)
{
  MsdagRun *pending = &engine->pending;
  gsize distance = (guintptr) run.to - (guintptr) pending->to;

  if (pending->size > 0 && run.block == pending->block &&
      (guintptr) run.from - (guintptr) pending->from == distance && distance >= pending->size &&
      distance - pending->size <= widest_gap) {
    pending->size = distance + run.size;
    return TRUE;
  }
  gboolean ok = msdag_upload_flush (engine, error);
  *pending = run;
  return ok;
}

static gboolean
flush_if_long (MsdagEngine *engine, GError **error)
{
  return engine->pending.size < LONG_RUN || msdag_upload_flush (engine, error);
}

static gboolean
need_staging (MsdagEngine *engine, GError **error)
{
  const MsdagPlan *plan = engine->plan;
  MsdagSlot *slot = engine->open;

  if (slot->staging == NULL)
    slot->staging = msdag_block_new (engine->blocks,
        msdag_ir_lead (plan->ir)->item_size * plan->options.batch_size, FALSE, error);
  return slot->staging != NULL;
}

static gboolean
is_pinned (const MsdagEngine *engine, const MsdagPlane *plane)
{
  return plane->block != NULL && msdag_block_is_pinned_for (plane->block, engine->device);
}

gboolean
msdag_upload_samples (MsdagEngine *engine, gsize offset, const MsdagPlane *from, gsize size,
    gboolean *held, GError **error)
{
  MsdagSlot *slot = engine->open;
  MsdagRun run = { slot->memory + offset, from->data, size, from->block };

  if (size == 0 || !engine->plan->inputs[0].uploads[0])
    return TRUE;
  if (size >= FEW_BYTES && is_pinned (engine, from)) {
    *held = TRUE;
  } else {
    if (!need_staging (engine, error))
      return FALSE;
    MsdagCopy copy = { slot->staging->data + offset, from->data, size, 1, size, (gssize) size };
    msdag_device_stage (engine->device, &copy, 1);
    msdag_count (&engine->bytes_staged, size);
    run.from = copy.to;
    run.block = slot->staging;
  }
  return add_run (engine, run, 0, error) && flush_if_long (engine, error);
}

gboolean
msdag_upload_holds_frame (const MsdagEngine *engine, const MsdagInput *frame)
{
  const MsdagSpec *spec = msdag_ir_lead (engine->plan->ir);

  for (int i = 0; i < spec->n_planes && !frame->on_device; i++)
    if (engine->plan->inputs[0].uploads[i] &&
        (!is_pinned (engine, &frame->planes[i]) ||
            frame->planes[i].stride < (gssize) spec->planes[i].row_bytes))
      return FALSE;
  return TRUE;
}

gboolean
msdag_upload_bind_frame (MsdagEngine *engine, const MsdagInput *frame)
{
  const MsdagPlan *plan = engine->plan;
  const MsdagSpec *spec = msdag_ir_lead (plan->ir);

  if (engine->n_frames != plan->options.batch_size || !(frame->on_device || engine->shares_memory))
    return FALSE;
  for (guint i = 0; i < plan->arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (plan->arrays, i);
    const MsdagPlane *plane = &frame->planes[array->plane];

    if (array->kind == MSDAG_ARRAY_INPUT &&
        ((guintptr) plane->data | (guintptr) plane->stride) %
                msdag_type_size (array->stage->type) !=
            0)
      return FALSE;
  }
  for (int i = 0; i < spec->n_planes; i++) {
    if (!plan->inputs[0].uploads[i])
      continue;
    engine->open->planes[engine->open->count * plan->n_pointers + engine->input_pointers[i]] =
        (MsdagHeaderPlane){ frame->planes[i].data, frame->planes[i].stride };
    if (!frame->on_device)
      msdag_count (&engine->bytes_uploaded, spec->planes[i].row_bytes * spec->planes[i].rows);
  }
  return TRUE;
}

/* The band's rows of each used plane, from the frame to the same place in `base`. */
static guint
list_copies (const MsdagEngine *engine, const MsdagInput *frame, guint band, guint bands,
    guint8 *base, MsdagCopy *copies, const MsdagBlock **blocks)
{
  const MsdagSpec *spec = msdag_ir_lead (engine->plan->ir);
  guint n_copies = 0;

  for (int i = 0; i < spec->n_planes; i++) {
    const MsdagPlaneLayout *layout = &spec->planes[i];
    int first = msdag_band_rows (layout->rows, band, bands);
    int rows = msdag_band_rows (layout->rows, band + 1, bands) - first;

    if (!engine->plan->inputs[0].uploads[i] || rows == 0)
      continue;
    blocks[n_copies] = frame->planes[i].block;
    copies[n_copies++] = (MsdagCopy){
      .to = base + engine->open->count * spec->item_size + layout->offset + first * layout->stride,
      .from = frame->planes[i].data + first * frame->planes[i].stride,
      .bytes = layout->row_bytes,
      .rows = rows,
      .to_stride = layout->stride,
      .from_stride = frame->planes[i].stride,
    };
  }
  return n_copies;
}

/* Stages the copies, and turns them into those from the staging block to the device. */
static void
stage_copies (MsdagEngine *engine, MsdagCopy *copies, const MsdagBlock **blocks, guint n_copies)
{
  MsdagSlot *slot = engine->open;

  msdag_device_stage (engine->device, copies, n_copies);
  for (guint i = 0; i < n_copies; i++) {
    msdag_count (&engine->bytes_staged, copies[i].bytes * copies[i].rows);
    copies[i].from = copies[i].to;
    copies[i].from_stride = (gssize) copies[i].to_stride;
    copies[i].to = slot->memory + (copies[i].from - slot->staging->data);
    blocks[i] = slot->staging;
  }
}

gboolean
msdag_upload_frame (
    MsdagEngine *engine, const MsdagInput *frame, guint band, guint bands, GError **error)
{
  MsdagSlot *slot = engine->open;
  gboolean staged = !msdag_upload_holds_frame (engine, frame), ok = TRUE;
  MsdagCopy copies[MSDAG_MAX_PLANES];
  const MsdagBlock *blocks[MSDAG_MAX_PLANES];

  if (staged && !need_staging (engine, error))
    return FALSE;
  guint n_copies = list_copies (
      engine, frame, band, bands, staged ? slot->staging->data : slot->memory, copies, blocks);
  if (staged)
    stage_copies (engine, copies, blocks, n_copies);

  for (guint i = 0; ok && i < n_copies; i++) {
    const MsdagCopy *copy = &copies[i];
    MsdagRun run = { copy->to, copy->from, (copy->rows - 1) * copy->to_stride + copy->bytes,
      blocks[i] };

    if (frame->on_device)
      ok = queue_copy (engine, MSDAG_COPY_ON_DEVICE, copy, error);
    else if (copy->from_stride == (gssize) copy->to_stride)
      /* Between the planes of a band lie other bands, which kernels may be reading. */
      ok = add_run (engine, run, bands > 1 ? 0 : WIDEST_GAP, error);
    else
      ok = msdag_upload_flush (engine, error) && queue_copy (engine, MSDAG_COPY_UP, copy, error);
  }
  return ok && flush_if_long (engine, error);
}
