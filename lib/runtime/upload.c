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

static gboolean
flush_run (MsdagEngine *engine, guint input, GError **error)
{
  MsdagRun run = engine->inputs[input].pending;
  MsdagCopy copy = { run.to, run.from, run.size, 1, run.size, (gssize) run.size };

  engine->inputs[input].pending.size = 0;
  return run.size == 0 || queue_copy (engine, MSDAG_COPY_UP, &copy, error);
}

gboolean
msdag_upload_flush (MsdagEngine *engine, GError **error)
{
  for (guint i = 0; i < engine->n_inputs; i++)
    if (!flush_run (engine, i, error))
      return FALSE;
  return TRUE;
}

/* One copy cannot span two blocks, even where they touch. */
static gboolean
add_run (MsdagEngine *engine, guint input, MsdagRun run, gsize widest_gap, GError **error)
{
  MsdagRun *pending = &engine->inputs[input].pending;
  gsize distance = (guintptr) run.to - (guintptr) pending->to;

  if (pending->size > 0 && run.block == pending->block &&
      (guintptr) run.from - (guintptr) pending->from == distance && distance >= pending->size &&
      distance - pending->size <= widest_gap) {
    pending->size = distance + run.size;
    return TRUE;
  }
  gboolean ok = flush_run (engine, input, error);
  *pending = run;
  return ok;
}

static gboolean
flush_if_long (MsdagEngine *engine, guint input, GError **error)
{
  return engine->inputs[input].pending.size < LONG_RUN || flush_run (engine, input, error);
}

static const MsdagSpec *
get_spec (const MsdagEngine *engine, guint input)
{
  return &msdag_ir_input (engine->plan->ir, input)->spec;
}

/* The input's first item in the slot. */
static guint8 *
get_memory (const MsdagEngine *engine, const MsdagSlot *slot, guint input)
{
  return slot->memory + engine->plan->inputs[input].offset;
}

static MsdagBlock *
get_staging (MsdagEngine *engine, MsdagSlot *slot, guint input, GError **error)
{
  if (slot->staging[input] == NULL)
    slot->staging[input] = msdag_block_new (engine->blocks,
        get_spec (engine, input)->item_size * engine->plan->options.batch_size, FALSE, error);
  return slot->staging[input];
}

static gboolean
is_pinned (const MsdagEngine *engine, const MsdagPlane *plane)
{
  return plane->block != NULL && msdag_block_is_pinned_for (plane->block, engine->device);
}

gboolean
msdag_upload_holds_samples (const MsdagEngine *engine, const MsdagPlane *from, gsize size)
{
  return size >= FEW_BYTES && is_pinned (engine, from);
}

gboolean
msdag_upload_samples (MsdagEngine *engine, guint input, gsize offset, const MsdagPlane *from,
    gsize size, gboolean *held, GError **error)
{
  MsdagRun run = { get_memory (engine, engine->open, input) + offset, from->data, size,
    from->block };

  if (size == 0 || !engine->plan->inputs[input].uploads[0])
    return TRUE;
  if (msdag_upload_holds_samples (engine, from, size)) {
    *held = TRUE;
  } else {
    if ((run.block = get_staging (engine, engine->open, input, error)) == NULL)
      return FALSE;
    MsdagCopy copy = { run.block->data + offset, from->data, size, 1, size, (gssize) size };
    msdag_device_stage (engine->device, &copy, 1);
    msdag_count (&engine->bytes_staged, size);
    run.from = copy.to;
  }
  return add_run (engine, input, run, 0, error) && flush_if_long (engine, input, error);
}

gboolean
msdag_upload_holds_frame (const MsdagEngine *engine, guint input, const MsdagInput *frame)
{
  const MsdagSpec *spec = get_spec (engine, input);

  for (int i = 0; i < spec->n_planes && !frame->on_device; i++)
    if (engine->plan->inputs[input].uploads[i] &&
        (!is_pinned (engine, &frame->planes[i]) ||
            frame->planes[i].stride < (gssize) spec->planes[i].row_bytes))
      return FALSE;
  return TRUE;
}

static void
bind_plane (MsdagEngine *engine, guint input, int plane, gint64 frame, guint8 *data, gint64 stride)
{
  if (engine->plan->inputs[input].uploads[plane])
    engine->open->planes[frame * engine->plan->n_pointers + engine->inputs[input].pointers[plane]] =
        (MsdagHeaderPlane){ data, stride };
}

void
msdag_upload_bind_slot (MsdagEngine *engine, MsdagDestination at, gint64 frame)
{
  const MsdagSpec *spec = get_spec (engine, at.input);
  guint8 *item = get_memory (engine, at.slot, at.input) + at.item * spec->item_size;

  for (int i = 0; i < spec->n_planes; i++)
    bind_plane (
        engine, at.input, i, frame, item + spec->planes[i].offset, (gint64) spec->planes[i].stride);
  if (spec->media != MSDAG_MEDIA_VIDEO)
    bind_plane (engine, at.input, MSDAG_MISSING_PORT, frame,
        at.slot->memory + engine->plan->inputs[at.input].missing_offset, 1);
}

gboolean
msdag_upload_bind_frame (MsdagEngine *engine, guint input, const MsdagInput *frame)
{
  const MsdagPlan *plan = engine->plan;
  const MsdagSpec *spec = get_spec (engine, input);
  const gboolean has_own_address =
      input > 0 || plan->options.batch_size == 1 || msdag_plan_is_scattered (plan);

  if (!has_own_address || !(frame->on_device || engine->shares_memory))
    return FALSE;
  for (int i = 0; i < spec->n_planes; i++) {
    const MsdagPlane *plane = &frame->planes[i];
    const gsize word = msdag_type_size (msdag_ir_input (plan->ir, input)->ports[i]->type);

    if (plan->inputs[input].uploads[i] &&
        ((guintptr) plane->data | (guintptr) plane->stride) % word != 0)
      return FALSE;
  }
  for (int i = 0; i < spec->n_planes; i++)
    bind_plane (
        engine, input, i, engine->open->count, frame->planes[i].data, frame->planes[i].stride);
  return TRUE;
}

void
msdag_upload_count_bound (MsdagEngine *engine, guint input, const MsdagInput *frame)
{
  const MsdagSpec *spec = get_spec (engine, input);

  for (int i = 0; i < spec->n_planes && !frame->on_device; i++)
    if (engine->plan->inputs[input].uploads[i])
      msdag_count (&engine->bytes_uploaded, spec->planes[i].row_bytes * spec->planes[i].rows);
}

void
msdag_upload_list_regions (MsdagEngine *engine, guint input, const MsdagInput *frame)
{
  const MsdagIr *ir = engine->plan->ir;
  const MsdagSlot *slot = engine->open;

  for (guint i = 0; slot->lists != NULL && frame->list_regions != NULL && i < ir->queries->len;
       i++) {
    const MsdagRegionQuery *query = &g_array_index (ir->queries, MsdagRegionQuery, i);

    if (query->input == input)
      frame->list_regions (
          frame->metas, query, slot->lists + slot->count * ir->query_words + query->first_word);
  }
}

/* The band's rows of each used plane, from the frame to the same place in `item`. */
static guint
list_copies (const MsdagEngine *engine, guint input, const MsdagInput *frame, guint band,
    guint bands, guint8 *item, MsdagCopy *copies, const MsdagBlock **blocks)
{
  const MsdagSpec *spec = get_spec (engine, input);
  guint n_copies = 0;

  for (int i = 0; i < spec->n_planes; i++) {
    const MsdagPlaneLayout *layout = &spec->planes[i];
    int first = msdag_band_rows (layout->rows, band, bands);
    int rows = msdag_band_rows (layout->rows, band + 1, bands) - first;

    if (!engine->plan->inputs[input].uploads[i] || rows == 0)
      continue;
    blocks[n_copies] = frame->planes[i].block;
    copies[n_copies++] = (MsdagCopy){
      .to = item + layout->offset + first * layout->stride,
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
stage_copies (MsdagEngine *engine, MsdagDestination to, MsdagCopy *copies,
    const MsdagBlock **blocks, guint n_copies)
{
  const MsdagBlock *staging = to.slot->staging[to.input];

  msdag_device_stage (engine->device, copies, n_copies);
  for (guint i = 0; i < n_copies; i++) {
    msdag_count (&engine->bytes_staged, copies[i].bytes * copies[i].rows);
    copies[i].from = copies[i].to;
    copies[i].from_stride = (gssize) copies[i].to_stride;
    copies[i].to = get_memory (engine, to.slot, to.input) + (copies[i].from - staging->data);
    blocks[i] = staging;
  }
}

gboolean
msdag_upload_frame (MsdagEngine *engine, MsdagDestination to, const MsdagInput *frame, guint band,
    guint bands, GError **error)
{
  gboolean staged = !msdag_upload_holds_frame (engine, to.input, frame), ok = TRUE;
  MsdagCopy copies[MSDAG_MAX_PLANES];
  const MsdagBlock *blocks[MSDAG_MAX_PLANES];

  if (staged && get_staging (engine, to.slot, to.input, error) == NULL)
    return FALSE;
  guint8 *base = staged ? to.slot->staging[to.input]->data : get_memory (engine, to.slot, to.input);
  guint n_copies = list_copies (engine, to.input, frame, band, bands,
      base + to.item * get_spec (engine, to.input)->item_size, copies, blocks);
  if (staged)
    stage_copies (engine, to, copies, blocks, n_copies);

  for (guint i = 0; ok && i < n_copies; i++) {
    const MsdagCopy *copy = &copies[i];
    MsdagRun run = { copy->to, copy->from, (copy->rows - 1) * copy->to_stride + copy->bytes,
      blocks[i] };

    if (frame->on_device)
      ok = queue_copy (engine, MSDAG_COPY_ON_DEVICE, copy, error);
    else if (copy->from_stride == (gssize) copy->to_stride)
      /* Between the planes of a band lie other bands, which kernels may be reading. */
      ok = add_run (engine, to.input, run, bands > 1 ? 0 : WIDEST_GAP, error);
    else
      ok = flush_run (engine, to.input, error) && queue_copy (engine, MSDAG_COPY_UP, copy, error);
  }
  return ok && flush_if_long (engine, to.input, error);
}
