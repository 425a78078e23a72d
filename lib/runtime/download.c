/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The download lane: a batch's items of each output come down as one copy, into one block, which
 * the batch's jobs then share. */
#include "runtime/engine-private.h"

static inline gboolean
has_bit (guint64 bits, guint i)
{
  return (bits >> i & 1) != 0;
}

void
msdag_download_bind (
    MsdagEngine *engine, guint index, gint64 frame, guint8 *item, const MsdagPlane *planes)
{
  const MsdagOutput *output = msdag_plan_get_output (engine->plan, index);

  for (int i = 0; i < output->spec.n_planes; i++) {
    const MsdagPlaneLayout *layout = &output->spec.planes[i];
    guint pointer = engine->plan->info[output->planes[i]->id].array->pointer;

    engine->open->planes[frame * engine->plan->n_pointers + pointer] = planes != NULL
        ? (MsdagHeaderPlane){ planes[i].data, planes[i].stride }
        : (MsdagHeaderPlane){ item + layout->offset, (gint64) layout->stride };
  }
}

gboolean
msdag_download_give_blocks (MsdagEngine *engine, MsdagJob *job, guint64 unwanted, GError **error)
{
  job->has_blocks = TRUE;
  for (guint i = 0; i < engine->n_outputs; i++) {
    MsdagResult *result = &job->results[i];
    gsize size = result->count * msdag_plan_get_output (engine->plan, i)->spec.item_size;

    if (size == 0 || has_bit (unwanted, i))
      continue;
    if ((result->block = msdag_block_new (engine->blocks, size, FALSE, error)) == NULL)
      return FALSE;
    result->data = result->block->data;
  }
  return TRUE;
}

/* Where item `first` of an output goes. */
static guint8 *
find_destination (MsdagEngine *engine, guint index, gint64 first, gint64 count, GError **error)
{
  const MsdagOutput *output = msdag_plan_get_output (engine->plan, index);
  gsize item_size = output->spec.item_size;
  GPtrArray *jobs = engine->open->jobs;
  const MsdagJob *oldest = g_ptr_array_index (jobs, 0);

  if (oldest->has_blocks)
    return oldest->results[index].data + (first - oldest->results[index].first) * item_size;

  /* Rounded up, so that batches of different lengths can reuse the same few blocks. */
  gint64 capacity = MIN (
      msdag_power_of_two (count), msdag_plan_get_clock (engine->plan, output->planes[0])->capacity);
  MsdagBlock *block = msdag_block_new (engine->blocks, capacity * item_size, FALSE, error);
  if (block == NULL)
    return NULL;
  for (guint i = 0; i < jobs->len; i++) {
    MsdagResult *result = &((MsdagJob *) g_ptr_array_index (jobs, i))->results[index];
    if (result->count > 0) {
      result->block = msdag_block_ref (block);
      result->data = block->data + (result->first - first) * item_size;
    }
  }
  guint8 *data = block->data;
  msdag_block_unref (block);
  return data;
}

static gsize
end_of_plane (const MsdagSpec *spec, int plane)
{
  return plane + 1 < spec->n_planes ? spec->planes[plane + 1].offset : spec->item_size;
}

/* Kernels that write straight into a used block leave other data between the rows. */
static void
clear_padding (const MsdagSpec *spec, guint8 *frame)
{
  for (int i = 0; i < spec->n_planes; i++) {
    const MsdagPlaneLayout *layout = &spec->planes[i];
    gsize padding = layout->stride - layout->row_bytes;
    gsize end = layout->offset + layout->rows * layout->stride;

    for (int row = 1; padding > 0 && row <= layout->rows; row++)
      memset (frame + layout->offset + row * layout->stride - padding, 0, padding);
    memset (frame + end, 0, end_of_plane (spec, i) - end);
  }
}

static void
write_in_place (MsdagEngine *engine, guint index, guint8 *to, gint64 count)
{
  const MsdagSpec *spec = &msdag_plan_get_output (engine->plan, index)->spec;

  for (gint64 frame = 0; frame < MIN (count, engine->n_frames); frame++)
    msdag_download_bind (engine, index, frame, to + frame * spec->item_size, NULL);
  for (gint64 frame = 0; spec->media == MSDAG_MEDIA_VIDEO && frame < count; frame++)
    clear_padding (spec, to + frame * spec->item_size);
}

gboolean
msdag_download_prepare (MsdagEngine *engine, const gint64 *end, GError **error)
{
  MsdagSlot *slot = engine->open;

  for (guint i = 0; i < engine->n_outputs; i++) {
    const MsdagOutput *output = msdag_plan_get_output (engine->plan, i);
    guint clock = msdag_plan_get_output_clock (engine->plan, i);
    gint64 first = engine->launched[clock];
    gint64 count = end[clock] - first;

    slot->downloads[i] = NULL;
    if (count == 0 || has_bit (slot->unwanted | slot->in_place, i))
      continue;
    guint8 *to = find_destination (engine, i, first, count, error);
    if (to == NULL)
      return FALSE;
    if (engine->shares_memory)
      write_in_place (engine, i, to, count);
    else
      slot->downloads[i] = to;
    msdag_count (&engine->bytes_downloaded, count * output->spec.item_size);
  }
  return TRUE;
}

static gboolean
queue_bytes (MsdagEngine *engine, guint index, gsize begin, gsize end, GError **error)
{
  MsdagSlot *slot = engine->open;
  const guint8 *from = slot->memory + engine->plan->output_offsets[index];
  gsize size = end - begin;
  MsdagCopy copy = { slot->downloads[index] + begin, from + begin, size, 1, size, (gssize) size };

  return size == 0 || msdag_stream_copy (engine->download, MSDAG_COPY_DOWN, &copy, error);
}

/* How far into an item a plane is finished. A finished plane takes the padding after it along. */
static gsize
finished_bytes (const MsdagEngine *engine, const MsdagOutput *output, int plane, guint bands_done)
{
  const MsdagSpec *spec = &output->spec;
  int rows = msdag_compute_get_rows (engine->compute, output->planes[plane], bands_done);

  if (rows == MAX (output->planes[plane]->shape.y, 1))
    return end_of_plane (spec, plane);
  return spec->planes[plane].offset +
      (spec->media == MSDAG_MEDIA_VIDEO ? rows * spec->planes[plane].stride : 0);
}

static gboolean
queue_band (MsdagEngine *engine, guint index, guint band, GError **error)
{
  const MsdagOutput *output = msdag_plan_get_output (engine->plan, index);

  for (int plane = 0; plane < output->spec.n_planes; plane++)
    if (!queue_bytes (engine, index, finished_bytes (engine, output, plane, band),
            finished_bytes (engine, output, plane, band + 1), error))
      return FALSE;
  return TRUE;
}

gboolean
msdag_download_queue (
    MsdagEngine *engine, const gint64 *end, guint band, guint bands, GError **error)
{
  for (guint i = 0; i < engine->n_outputs; i++) {
    const MsdagOutput *output = msdag_plan_get_output (engine->plan, i);
    guint clock = msdag_plan_get_output_clock (engine->plan, i);
    gint64 count = end[clock] - engine->launched[clock];

    if (engine->open->downloads[i] != NULL &&
        !(bands > 1 ? queue_band (engine, i, band, error)
                    : queue_bytes (engine, i, 0, count * output->spec.item_size, error)))
      return FALSE;
  }
  return TRUE;
}
