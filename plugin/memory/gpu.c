/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA memory on the pads, and the pipeline's CUDA context. */
#include "memory/gpu.h"

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcuda.h>

#include "media/caps.h"
#include "media/layout.h"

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
get_context (MsdagPipelineContext *self)
{
  GST_OBJECT_LOCK (self->element);
  GstObject *context = self->context ? gst_object_ref (self->context) : NULL;
  GST_OBJECT_UNLOCK (self->element);
  return context;
}

void
msdag_gpu_set_context (MsdagPipelineContext *self, GstContext *context)
{
  GstCudaContext *offered = NULL;

  if (!gst_cuda_handle_set_context (
          self->element, context, msdag_settings_get (self->settings).cuda_device_id, &offered))
    return;
  GST_OBJECT_LOCK (self->element);
  if (!self->context)
    self->context = (GstObject *) g_steal_pointer (&offered);
  GST_OBJECT_UNLOCK (self->element);
  gst_clear_object (&offered);
}

gboolean
msdag_gpu_answer_context (MsdagPipelineContext *self, GstQuery *query)
{
  g_autoptr (GstObject) context =
      GST_QUERY_TYPE (query) == GST_QUERY_CONTEXT ? get_context (self) : NULL;

  return context &&
      gst_cuda_handle_context_query (self->element, query, (GstCudaContext *) context);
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
look_for_context (MsdagPipelineContext *self)
{
  gst_element_foreach_sink_pad (self->element, ask_peer, NULL);
  gst_element_foreach_src_pad (self->element, ask_peer, NULL);

  g_autoptr (GstObject) found = get_context (self);
  if (!found)
    gst_element_post_message (self->element,
        gst_message_new_need_context (GST_OBJECT (self->element), GST_CUDA_CONTEXT_TYPE));
}

static void
create_context (MsdagPipelineContext *self)
{
  int device_id = msdag_settings_get (self->settings).cuda_device_id;
  GstCudaContext *created = gst_cuda_context_new (MAX (device_id, 0));

  if (!created)
    return;
  GstContext *context = gst_context_new_cuda_context (created);
  gst_object_unref (created);
  gst_element_set_context (self->element, context);
  gst_element_post_message (
      self->element, gst_message_new_have_context (GST_OBJECT (self->element), context));
}

GstObject *
msdag_gpu_find_context (MsdagPipelineContext *self, gboolean create)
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

/* Memory without a stream uses the default stream. A wait for that one includes all of GStreamer's
 * streams, so it also covers an element that still reads a frame after returning it to its pool. */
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

/* NULL if GStreamer's CUDA allocator lacks the format, or the GPU has no memory. */
static GstBufferPool *
pool_new (GstObject *context, GstCaps *caps)
{
  gst_cuda_memory_init_once ();

  GstBufferPool *pool = gst_cuda_buffer_pool_new ((GstCudaContext *) context);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  gst_buffer_pool_config_set_params (config, caps, info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  return pool;
}

/* Makes the buffer a frame of `spec`. Returns its meta, or NULL unless `size` bytes hold it. */
static const GstVideoMeta *
fit_frame (GstBuffer *buffer, const MsdagSpec *spec, gsize size)
{
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);

  if (!meta || gst_buffer_n_memory (buffer) != 1)
    return NULL;
  msdag_frame_adopt (spec, meta);
  return msdag_frame_fits (spec, meta->offset, meta->stride, size) ? meta : NULL;
}

/* An active pool for frames of `caps`, or NULL unless they can hold a frame of `spec`. */
static GstBufferPool *
try_pool (GstObject *context, GstCaps *caps, const MsdagSpec *spec)
{
  g_autoptr (GstBufferPool) pool = pool_new (context, caps);
  GstBuffer *buffer = NULL;

  if (!pool || !gst_buffer_pool_set_active (pool, TRUE))
    return NULL;

  const gboolean fits = gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) == GST_FLOW_OK &&
      fit_frame (buffer, spec, gst_buffer_get_size (buffer));
  gst_clear_buffer (&buffer);
  if (fits)
    return g_steal_pointer (&pool);
  gst_buffer_pool_set_active (pool, FALSE);
  return NULL;
}

/* Upstream may configure a pool anew from the caps alone, so it gets a plain one or none. */
GstBufferPool *
msdag_gpu_input_pool_new (GstObject *context, const MsdagFormat *format)
{
  GstBufferPool *pool = try_pool (context, format->caps, &format->spec);

  if (pool)
    gst_buffer_pool_set_active (pool, FALSE);
  return pool;
}

static GstBufferPool *
try_pool_of (GstObject *context, const char *name, int width, int height, const MsdagSpec *spec)
{
  g_autoptr (GstCaps) caps = gst_caps_new_simple (MSDAG_VIDEO_CAPS, "format", G_TYPE_STRING, name,
      "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);

  gst_caps_set_features (caps, 0, gst_caps_features_from_string (MSDAG_CUDA_FEATURE));
  return try_pool (context, caps, spec);
}

/* GStreamer's CUDA allocator lacks most formats, and gives NV21 of odd height one row too few. The
 * video meta tells downstream where the planes are, so any memory that is large enough will do. The
 * frame's own format is tried first, because elements that read textures go by the memory's. */
GstBufferPool *
msdag_gpu_output_pool_new (GstObject *context, const MsdagFormat *format, GError **error)
{
  const MsdagSpec *spec = &format->spec;
  GstBufferPool *pool = try_pool (context, format->caps, spec);
  int width, height;

  if (!pool && spec->height % 2 != 0)
    pool = try_pool_of (context, spec->format, spec->width, spec->height + 1, spec);
  msdag_frame_get_stacked_size (spec, &width, &height);
  if (!pool)
    pool = try_pool_of (context, "RGBA", width, height, spec);
  if (!pool)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
        "GStreamer could not make a pool of CUDA memory for %s frames of %dx%d.", spec->format,
        spec->width, spec->height);
  return pool;
}

GstBuffer *
msdag_gpu_acquire (
    GstBufferPool *pool, const MsdagFormat *format, MsdagDeviceFrame *frame, GError **error)
{
  const MsdagSpec *spec = &format->spec;
  g_autoptr (GstBuffer) buffer = NULL;
  GstMapInfo map;

  /* The map marks any copy on the host as old. The device pointer lasts as long as the memory. */
  if (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL) != GST_FLOW_OK ||
      !gst_buffer_map (buffer, &map, (GstMapFlags) (GST_MAP_WRITE | GST_MAP_CUDA))) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
        "The GPU has no memory for another output frame of %zu bytes.", spec->item_size);
    return NULL;
  }

  const GstVideoMeta *meta = fit_frame (buffer, spec, map.size);
  for (int i = 0; meta && i < spec->n_planes; i++)
    frame->planes[i] = (MsdagPlane){ map.data + meta->offset[i], meta->stride[i] };
  frame->stream = get_stream (map.memory);
  gst_buffer_unmap (buffer, &map);
  if (meta)
    return g_steal_pointer (&buffer);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEMORY,
      "A buffer of CUDA memory, with %zu bytes, cannot hold a %s frame of %dx%d.",
      gst_buffer_get_size (buffer), spec->format, spec->width, spec->height);
  return NULL;
}
