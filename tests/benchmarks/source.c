/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gets the memory for a ring of input buffers, and fills it with noise. */
#include "source.h"

/* Buffer i is a window on one block of noise, this far after buffer i - 1. */
#define NOISE_STEP 1028
/* And this far after that of the pad before. */
#define PAD_STEP ((gsize) 100)

static gboolean
read_input_info (Source *source)
{
  g_autoptr (GstCaps) raw = gst_caps_copy (source->caps);
  GstStructure *structure = gst_caps_get_structure (raw, 0);
  if (gst_structure_has_name (structure, "video/x-bayer")) {
    gst_structure_set_name (structure, "video/x-raw");
    gst_structure_set (structure, "format", G_TYPE_STRING, "GRAY8", NULL);
  }
  return gst_structure_has_name (structure, "video/x-raw") &&
      gst_video_info_from_caps (&source->info, raw);
}

void
source_init (Source *source, GstPad *pad, const char *caps, gsize size, guint place)
{
  *source = (Source){ pad, place, gst_caps_from_string (caps),
    .ring = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref) };
  source->size = read_input_info (source) ? source->info.size : size;
}

void
source_clear (Source *source)
{
  g_ptr_array_unref (source->ring);
  if (source->pool)
    gst_buffer_pool_set_active (source->pool, FALSE);
  gst_clear_object (&source->pool);
  gst_object_unref (source->pad);
  gst_caps_unref (source->caps);
  g_free (source->noise);
}

const char *
source_ask_for_memory (Source *source)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (source->caps, TRUE);
  g_autoptr (GstAllocator) allocator = NULL;
  guint size = 0;
  gst_pad_peer_query (source->pad, query);
  if (gst_query_get_n_allocation_pools (query))
    gst_query_parse_nth_allocation_pool (query, 0, &source->pool, &size, NULL, NULL);
  if (!source->pool && gst_query_get_n_allocation_params (query))
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  if (allocator)
    source->pool = gst_buffer_pool_new ();
  if (!source->pool)
    return "the elements offer neither a pool nor an allocator";

  GstStructure *config = gst_buffer_pool_get_config (source->pool);
  gst_buffer_pool_config_set_params (config, source->caps, source->size, 0, 0);
  if (allocator)
    gst_buffer_pool_config_set_allocator (config, allocator, NULL);
  if (gst_buffer_pool_has_option (source->pool, GST_BUFFER_POOL_OPTION_VIDEO_META))
    gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (source->pool, config) ||
      !gst_buffer_pool_set_active (source->pool, TRUE))
    return "the pool on offer did not start";
  return NULL;
}

guint8 *
source_noise_new (gsize size)
{
  gsize words = size / 8 + 1;
  guint64 *noise = g_new (guint64, words);
  for (gsize i = 0; i < words; i++) {
    /* SplitMix64, since GRand would take longer than the measurement. */
    guint64 z = (i + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    noise[i] = z ^ z >> 31;
  }
  return (guint8 *) noise;
}

static gboolean
fill (const Source *source, GstBuffer *buffer, const guint8 *data)
{
  if (!source->info.size || !gst_buffer_get_video_meta (buffer))
    return gst_buffer_fill (buffer, 0, data, source->size) == source->size;
  GstVideoFrame from = { .info = source->info }, to;
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (&source->info); i++)
    from.data[i] = (gpointer) (data + source->info.offset[i]);
  if (!gst_video_frame_map (&to, &source->info, buffer, GST_MAP_WRITE))
    return FALSE;
  gboolean copied = gst_video_frame_copy (&to, &from);
  gst_video_frame_unmap (&to);
  return copied;
}

const guint8 *
source_get_bytes (const Source *source, gsize i)
{
  return source->noise + i * NOISE_STEP + source->place * PAD_STEP;
}

const char *
source_fill_ring (Source *source, guint length)
{
  source->noise = source_noise_new (source->size + (gsize) (length + 1) * NOISE_STEP);
  for (gsize i = 0; i < length; i++) {
    GstBuffer *buffer = source->pool ? NULL : gst_buffer_new_allocate (NULL, source->size, NULL);
    if (!buffer && gst_buffer_pool_acquire_buffer (source->pool, &buffer, NULL) != GST_FLOW_OK)
      return "the pool ran out of buffers";
    g_ptr_array_add (source->ring, buffer);
    if (!fill (source, buffer, source_get_bytes (source, i)))
      return "cannot fill an input";
  }
  return NULL;
}
