/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA memory on the pads, and the pipeline's CUDA context. */
#include "gpu.h"

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcuda.h>

#include "bin.h"

gboolean
msdag_gpu_is_built (void)
{
  return TRUE;
}

gboolean
msdag_gpu_is_usable (void)
{
  return gst_cuda_load_library ();
}

static GstObject *
get_context (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  GstObject *context = self->cuda_context ? gst_object_ref (self->cuda_context) : NULL;
  GST_OBJECT_UNLOCK (self);
  return context;
}

void
msdag_gpu_set_context (MsdagBin *self, GstContext *context)
{
  GstCudaContext *offered = NULL;

  if (!gst_cuda_handle_set_context (
          &self->element, context, msdag_settings_get (self).cuda_device_id, &offered))
    return;
  GST_OBJECT_LOCK (self);
  if (!self->cuda_context)
    self->cuda_context = (GstObject *) g_steal_pointer (&offered);
  GST_OBJECT_UNLOCK (self);
  gst_clear_object (&offered);
}

gboolean
msdag_gpu_answer_context (MsdagBin *self, GstQuery *query)
{
  g_autoptr (GstObject) context =
      GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT ? get_context (self) : NULL;

  return context &&
      gst_cuda_handle_context_query (&self->element, query, (GstCudaContext *) context);
}

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer unused)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CUDA_CONTEXT_TYPE);
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  if (context)
    gst_element_set_context (element, context);
  return TRUE;
}

/* gst_cuda_ensure_element_context() cannot look without making one, which costs a few hundred
 * megabytes of the GPU for each pipeline. */
static void
look_for_context (MsdagBin *self)
{
  ask_peer (&self->element, self->sink, NULL);
  gst_element_foreach_src_pad (&self->element, ask_peer, NULL);

  g_autoptr (GstObject) found = get_context (self);
  if (!found)
    gst_element_post_message (
        &self->element, gst_message_new_need_context (GST_OBJECT (self), GST_CUDA_CONTEXT_TYPE));
}

static void
create_context (MsdagBin *self)
{
  int device_id = msdag_settings_get (self).cuda_device_id;
  GstCudaContext *created = gst_cuda_context_new (MAX (device_id, 0));

  if (!created)
    return;
  GstContext *context = gst_context_new_cuda_context (created);
  gst_object_unref (created);
  gst_element_set_context (&self->element, context);
  gst_element_post_message (
      &self->element, gst_message_new_have_context (GST_OBJECT (self), context));
}

GstObject *
msdag_gpu_find_context (MsdagBin *self, gboolean create)
{
  if (!msdag_gpu_is_usable ())
    return NULL;

  GstObject *context = get_context (self);
  if (!context) {
    look_for_context (self);
    context = get_context (self);
  }
  if (!context && create) {
    create_context (self);
    context = get_context (self);
  }
  return context;
}

void
msdag_gpu_use_context (GstObject *context, MsdagDeviceOptions *options)
{
  guint device_id = 0;

  g_object_get (context, "cuda-device-id", &device_id, NULL);
  options->device_id = (int) device_id;
  options->context = gst_cuda_context_get_handle ((GstCudaContext *) context);
  options->context_owner = gst_object_ref (context);
  options->release_context = gst_object_unref;
}

/* Memory without a stream uses the default one. Waiting for that also waits for all of GStreamer's
 * streams, so for any element that still reads a frame which has gone back to its pool. */
static gpointer
get_stream (GstMemory *memory)
{
  GstCudaStream *stream = gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory));

  return stream ? gst_cuda_stream_get_handle (stream) : CU_STREAM_LEGACY;
}

gboolean
msdag_gpu_can_read (GstObject *context, GstMemory *memory, GstMapFlags *flags, gpointer *stream)
{
  if (!context || !gst_is_cuda_memory (memory) ||
      gst_cuda_context_get_handle (GST_CUDA_MEMORY_CAST (memory)->context) !=
          gst_cuda_context_get_handle ((GstCudaContext *) context))
    return FALSE;
  *flags = (GstMapFlags) (GST_MAP_READ | GST_MAP_CUDA);
  *stream = get_stream (memory);
  return TRUE;
}

/* GStreamer's CUDA allocator lacks these formats. Each has one plane, so it fits RGBA's memory. */
static gboolean
needs_disguise (const MsdagFormat *format)
{
  static const char *const formats[] = { "GRAY8", "GRAY16_LE", "RGBA64_LE", "xRGB", "xBGR", NULL };

  return g_strv_contains (formats, format->spec.format);
}

static GstBufferPool *
pool_new (GstObject *context, GstCaps *caps)
{
  GstBufferPool *pool = gst_cuda_buffer_pool_new ((GstCudaContext *) context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstVideoInfo info;

  gst_cuda_memory_init_once ();
  gst_video_info_from_caps (&info, caps);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  return pool;
}

GstBufferPool *
msdag_gpu_input_pool_new (GstObject *context, const MsdagFormat *format)
{
  return needs_disguise (format) ? NULL : pool_new (context, format->caps);
}

GstBufferPool *
msdag_gpu_output_pool_new (GstObject *context, const MsdagFormat *format, GError **error)
{
  g_autoptr (GstCaps) caps = gst_caps_copy (format->caps);

  if (needs_disguise (format))
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, "RGBA", "width", G_TYPE_INT,
        (int) (format->spec.planes[0].stride / 4), "colorimetry", G_TYPE_STRING, "sRGB", NULL);

  g_autoptr (GstBufferPool) pool = pool_new (context, caps);
  if (pool && gst_buffer_pool_set_active (pool, TRUE))
    return g_steal_pointer (&pool);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
      "GStreamer could not make a pool of CUDA memory for %s frames of %dx%d.", format->spec.format,
      format->spec.width, format->spec.height);
  return NULL;
}

GstBuffer *
msdag_gpu_acquire (const MsdagProduct *product, MsdagDeviceFrame *frame, GError **error)
{
  g_autoptr (GstBuffer) buffer = NULL;
  GstMapInfo map;

  /* The map marks any copy on the host as old. The device pointer lasts as long as the memory. */
  if (gst_buffer_pool_acquire_buffer (product->pool, &buffer, NULL) != GST_FLOW_OK ||
      !gst_buffer_map (buffer, &map, (GstMapFlags) (GST_MAP_WRITE | GST_MAP_CUDA))) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
        "The GPU has no memory for another output frame of %zu bytes.",
        product->format.spec.item_size);
    return NULL;
  }

  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  meta->format = GST_VIDEO_INFO_FORMAT (&product->format.video);
  meta->width = GST_VIDEO_INFO_WIDTH (&product->format.video);
  for (guint i = 0; i < meta->n_planes; i++)
    frame->planes[i] = (MsdagPlane){ map.data + meta->offset[i], meta->stride[i] };
  frame->stream = get_stream (map.memory);
  gst_buffer_unmap (buffer, &map);
  return g_steal_pointer (&buffer);
}
