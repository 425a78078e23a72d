/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds an input buffer's bytes for the engine, wherever and however they lie. */
#include "input.h"

#include "gpu.h"
#include "pinned.h"

/* A buffer that stays mapped until the engine has read it. */
typedef struct {
  GstBuffer *buffer;
  GstVideoMeta *meta; /* if it mapped the planes; else one map has the whole buffer */
  int n_maps;
  GstMapInfo maps[MSDAG_MAX_PLANES];
} Mapping;

static void
unmap (Mapping *mapping)
{
  for (int i = 0; i < mapping->n_maps; i++)
    if (mapping->meta)
      gst_video_meta_unmap (mapping->meta, i, &mapping->maps[i]);
    else
      gst_buffer_unmap (mapping->buffer, &mapping->maps[i]);
  mapping->n_maps = 0;
  mapping->meta = NULL;
}

static void
release_mapping (gpointer data)
{
  Mapping *mapping = data;

  unmap (mapping);
  gst_buffer_unref (mapping->buffer);
  g_free (mapping);
}

static gboolean
fits (const MsdagPlaneLayout *layout, gint64 offset, gint64 stride, gsize size)
{
  gint64 last = offset + stride * (layout->rows - 1);

  return (layout->rows == 1 || (gsize) ABS (stride) >= layout->row_bytes) &&
      MIN (offset, last) >= 0 && MAX (offset, last) + layout->row_bytes <= size;
}

/* For a buffer whose bytes are all at `data`. */
static gboolean
locate (MsdagInput *input, const MsdagSpec *spec, const GstVideoMeta *meta, MsdagPlane whole,
    gsize size)
{
  input->size = size;
  input->planes[0] = whole;
  for (int i = 0; spec->media == MSDAG_MEDIA_VIDEO && i < spec->n_planes; i++) {
    gint64 offset = (gint64) (meta ? meta->offset[i] : spec->planes[i].offset);
    gint64 stride = meta ? meta->stride[i] : (gint64) spec->planes[i].stride;
    if (!fits (&spec->planes[i], offset, stride, size))
      return FALSE;
    input->planes[i] = (MsdagPlane){ whole.data + offset, stride, whole.block };
  }
  return TRUE;
}

static gboolean
map_planes (MsdagInput *input, Mapping *mapping, const MsdagSpec *spec, GstVideoMeta *meta,
    GstMapFlags flags)
{
  mapping->meta = meta;
  for (int i = 0; i < spec->n_planes; i++) {
    GstMapInfo *map = &mapping->maps[i];
    gpointer data;
    int stride;
    *map = (GstMapInfo) GST_MAP_INFO_INIT;
    if (!gst_video_meta_map (meta, i, map, &data, &stride, flags))
      return FALSE;
    mapping->n_maps++;
    /* A meta with a map function of its own need not say how much it mapped. */
    if (map->data && !fits (&spec->planes[i], (guint8 *) data - map->data, stride, map->size))
      return FALSE;
    input->planes[i] = (MsdagPlane){ data, stride, msdag_pinned_peek (map->memory, NULL) };
  }
  return TRUE;
}

static gboolean
map_whole (MsdagInput *input, Mapping *mapping, const MsdagSpec *spec, const GstVideoMeta *meta,
    GstMapFlags flags)
{
  GstMapInfo *map = &mapping->maps[0];

  unmap (mapping);
  if (!gst_buffer_map (mapping->buffer, map, flags))
    return FALSE;
  mapping->n_maps = 1;
  return locate (input, spec, meta, (MsdagPlane){ map->data }, map->size);
}

void
msdag_samples_interleave (const GstAudioBuffer *planar, guint8 *interleaved, gboolean undo)
{
  gsize width = GST_AUDIO_BUFFER_BPS (planar), step = GST_AUDIO_BUFFER_BPF (planar);

  for (int c = 0; c < planar->n_planes; c++) {
    guint8 *apart = planar->planes[c], *together = interleaved + c * width;
    for (gsize i = 0; i < planar->n_samples; i++, apart += width, together += step)
      memcpy (undo ? apart : together, undo ? together : apart, width);
  }
}

/* Takes `buffer`. Without a meta, its channels follow each other with no gaps. */
static GstBuffer *
interleave (GstBuffer *buffer, const GstAudioInfo *info)
{
  GstBuffer *interleaved = NULL;
  GstAudioBuffer planar;

  if (!gst_buffer_get_audio_meta (buffer)) {
    buffer = gst_buffer_make_writable (buffer);
    gst_buffer_add_audio_meta (buffer, info, gst_buffer_get_size (buffer) / info->bpf, NULL);
  }
  if (gst_audio_buffer_map (&planar, info, buffer, GST_MAP_READ)) {
    gsize size = planar.n_samples * info->bpf;
    guint8 *data = g_malloc (MAX (size, 1));
    msdag_samples_interleave (&planar, data, FALSE);
    gst_audio_buffer_unmap (&planar);
    interleaved = gst_buffer_new_wrapped_full (0, data, MAX (size, 1), 0, size, data, g_free);
  }
  gst_buffer_unref (buffer);
  return interleaved;
}

static gboolean
map_buffer (MsdagInput *input, GstBuffer *buffer, const MsdagSetup *setup)
{
  const MsdagSpec *spec = &setup->input.spec;
  GstVideoMeta *meta = spec->media == MSDAG_MEDIA_VIDEO ? gst_buffer_get_video_meta (buffer) : NULL;
  GstMemory *only = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  MsdagPlane whole = { 0 };

  input->release = (GDestroyNotify) gst_mini_object_unref;
  input->owner = buffer;
  if (meta && (int) meta->n_planes < spec->n_planes)
    return FALSE;
  if (only && (whole.block = msdag_pinned_peek (only, &whole.data)))
    return locate (input, spec, meta, whole, only->size);

  Mapping *mapping = g_new (Mapping, 1);
  mapping->buffer = buffer;
  mapping->meta = NULL;
  mapping->n_maps = 0;
  input->release = release_mapping;
  input->owner = mapping;

  GstMapFlags flags = GST_MAP_READ;
  if (setup->input.on_device && only)
    input->on_device =
        msdag_gpu_can_read (setup->processor->cuda_context, only, &flags, &input->stream);
  return (meta && map_planes (input, mapping, spec, meta, flags)) ||
      map_whole (input, mapping, spec, meta, flags);
}

gboolean
msdag_input_map (MsdagInput *input, GstBuffer *buffer, const MsdagSetup *setup, GError **error)
{
  if (setup->input.planar && gst_buffer_n_memory (buffer) > 0)
    buffer = interleave (buffer, &setup->input.audio);
  if (buffer && map_buffer (input, buffer, setup))
    return TRUE;

  g_autofree char *expected = msdag_spec_to_string (&setup->input.spec);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "A buffer of %zu bytes cannot be read as %s: it is too small for its caps and strides, or "
      "cannot be mapped.",
      buffer ? gst_buffer_get_size (buffer) : 0, expected);
  if (buffer)
    input->release (input->owner);
  return FALSE;
}

const char *
msdag_input_explain (const MsdagInput *input, const MsdagSetup *setup)
{
  const MsdagDevice *device = setup->processor->device;
  const MsdagBlock *block = input->planes[0].block;

  if (input->on_device)
    return "input is CUDA memory, and stays on the GPU";
  if (setup->input.on_device)
    return "input is downloaded and staged: it is not CUDA memory of this element's context";
  if (setup->input.planar)
    return "input is copied: its channels must be interleaved";
  if (msdag_device_get_info (device)->shares_memory)
    return "input is in memory that the CPU back end can read";
  if (!block)
    return "input is staged: upstream did not take it from the pool or "
           "allocator that it was offered";
  if (!msdag_block_is_pinned_for (block, device))
    return "input is staged: its block is past memory-limit, or pinned for another device";
  return "input is pinned, and needs no staging";
}
