/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Maps an input buffer for the engine, in any kind of memory and with any strides. */
#include "program/map.h"

#include "media/given.h"
#include "media/interleave.h"
#include "media/layout.h"
#include "memory/gpu.h"
#include "memory/pinned.h"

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
    if (!msdag_plane_fits (&spec->planes[i], offset, stride, size))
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
    if (map->data &&
        !msdag_plane_fits (&spec->planes[i], (guint8 *) data - map->data, stride, map->size))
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

static gboolean
map_buffer (MsdagInput *input, GstBuffer *buffer, const MsdagFormat *format,
    const MsdagOpenBackend *backend)
{
  const MsdagSpec *spec = &format->spec;
  GstVideoMeta *meta = spec->media == MSDAG_MEDIA_VIDEO ? gst_buffer_get_video_meta (buffer) : NULL;
  GstMemory *only = gst_buffer_n_memory (buffer) == 1 ? gst_buffer_peek_memory (buffer, 0) : NULL;
  MsdagPlane whole = { 0 };

  input->release = (GDestroyNotify) gst_mini_object_unref;
  input->owner = buffer;
  input->list_regions = msdag_given_regions_list;
  input->metas = buffer;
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
  if (format->on_device && only)
    input->on_device = msdag_gpu_can_read (backend->cuda_context, only, &flags, &input->stream);
  return (meta && map_planes (input, mapping, spec, meta, flags)) ||
      map_whole (input, mapping, spec, meta, flags);
}

gboolean
msdag_input_map (MsdagInput *input, GstBuffer *buffer, const MsdagFormat *format,
    const MsdagOpenBackend *backend, GError **error)
{
  if (format->planar && gst_buffer_n_memory (buffer) > 0)
    buffer = msdag_audio_interleave (buffer, &format->audio);
  if (buffer && map_buffer (input, buffer, format, backend))
    return TRUE;

  g_autofree char *expected = msdag_spec_to_string (&format->spec);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "A buffer of %zu bytes cannot be read as %s: it is too small for its caps and strides, or "
      "cannot be mapped.",
      buffer ? gst_buffer_get_size (buffer) : 0, expected);
  if (buffer)
    input->release (input->owner);
  return FALSE;
}

const char *
msdag_input_explain (const MsdagInput *input, const MsdagCompiledGraph *compiled)
{
  const MsdagDevice *device = compiled->backend->device;
  const MsdagBlock *block = input->planes[0].block;

  if (input->on_device)
    return "input is CUDA memory, and stays on the GPU";
  if (compiled->input.on_device)
    return "input is downloaded and staged: it is not CUDA memory of this element's context";
  if (compiled->input.planar)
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
