/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that upstream is offered to put its buffers in.
 *
 * Input that passes through ends up downstream, so there downstream's answer stands: its pools, how
 * many buffers it holds, its alignment and its metas. The element fills in the rest. */
#include "input/allocation.h"

#include "common/messages.h"
#include "media/caps.h"
#include "memory/gpu.h"
#include "memory/pinned.h"
#include "output/enqueue.h"

/* Of a further input: the current frame and the next. */
#define KEPT_FRAMES 2

static MsdagParsedGraph *
get_graph (const MsdagOffers *self)
{
  MsdagParsedGraph *running = msdag_running_get_parsed (self->running);

  return running ? running : msdag_graph_properties_get (self->graph);
}

static void
ask_downstream (const MsdagOffers *self, GstQuery *query)
{
  guint index;

  msdag_queues_ask (&self->output_side->queues, self->output_side->src, query);
  /* With this meta upstream would leave cropping to downstream, and the graph would see the wrong
   * pixels. */
  while (gst_query_find_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, &index))
    gst_query_remove_nth_allocation_meta (query, index);
}

static GstBufferPool *
new_pinned_pool (const MsdagFormat *format, GstAllocator *allocator)
{
  gboolean is_raw =
      gst_structure_has_name (gst_caps_get_structure (format->caps, 0), MSDAG_VIDEO_CAPS);
  GstBufferPool *pool = is_raw ? msdag_pinned_pool_new (allocator) : gst_buffer_pool_new ();
  GstStructure *config = gst_buffer_pool_get_config (pool);

  gst_buffer_pool_config_set_params (config, format->caps, format->spec.item_size, 0, 0);
  gst_buffer_pool_config_set_allocator (config, allocator, NULL);
  if (!gst_buffer_pool_set_config (pool, config))
    gst_clear_object (&pool);
  return pool;
}

/* The pool that upstream will take, or NULL. */
static GstBufferPool *
get_first_pool (GstQuery *query)
{
  GstBufferPool *pool = NULL;

  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  return pool;
}

/* Whether downstream has asked for memory of its own kind, such as a display's. GStreamer's plain
 * pools have none, and use whatever allocator upstream is offered. */
static gboolean
has_special_memory (GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = get_first_pool (query);
  g_autoptr (GstAllocator) allocator = NULL;

  if (gst_query_get_n_allocation_params (query) > 0)
    gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);
  return (allocator && g_strcmp0 (allocator->mem_type, GST_ALLOCATOR_SYSMEM) != 0) ||
      (pool && G_OBJECT_TYPE (pool) != GST_TYPE_BUFFER_POOL &&
          G_OBJECT_TYPE (pool) != GST_TYPE_VIDEO_BUFFER_POOL);
}

static void
offer_pool (const MsdagOffers *self, GstQuery *query, const MsdagFormat *format,
    GstAllocator *allocator, GstObject *context)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = format->spec.item_size, their_size, least, most;
  gboolean need_pool;

  gst_query_parse_allocation (query, NULL, &need_pool);
  if (need_pool && !format->on_device)
    pool = new_pinned_pool (format, allocator);
  else if (need_pool && context)
    pool = msdag_gpu_input_pool_new (context, format);
  if (pool) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
    gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  }
  if (gst_query_get_n_allocation_pools (query) > 0) {
    gst_query_parse_nth_allocation_pool (query, 0, NULL, &their_size, &least, &most);
    gst_query_set_nth_allocation_pool (query, 0, pool, MAX (size, their_size), least, most);
  } else {
    gst_query_add_allocation_pool (query, pool, size, 0, 0);
  }
  GST_CAT_INFO_OBJECT (msdag_memory_debug, self->element,
      "offering %" GST_PTR_FORMAT " for frames of %u bytes", pool, size);
}

static void
offer_allocator (GstQuery *query, GstAllocator *allocator)
{
  GstAllocationParams params;

  if (gst_query_get_n_allocation_params (query) == 0) {
    gst_query_add_allocation_param (query, allocator, NULL);
    return;
  }
  gst_query_parse_nth_allocation_param (query, 0, NULL, &params);
  gst_query_set_nth_allocation_param (query, 0, allocator, &params);
}

static void
offer_own_memory (
    const MsdagOffers *self, GstQuery *query, gboolean as_bytes, gboolean passes_through)
{
  g_autoptr (MsdagOpenBackend) backend = msdag_running_get_backend (self->running);

  /* A pad that is requested during a change of state may be active a little too early. */
  if (!backend)
    return;

  g_autoptr (GstAllocator) allocator = msdag_pinned_allocator_new (backend);
  g_autoptr (GstBufferPool) their_pool = passes_through ? get_first_pool (query) : NULL;
  MsdagFormat format = { 0 };
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!as_bytes && msdag_caps_get_media (caps) == MSDAG_MEDIA_VIDEO && gst_caps_is_fixed (caps) &&
      msdag_format_read (&format, caps, MSDAG_MEDIA_VIDEO, NULL)) {
    /* A graph that waits for its other inputs has not yet moved to the pipeline's context. */
    g_autoptr (GstObject) context = format.on_device && msdag_open_backend_is_cuda (backend)
        ? msdag_gpu_find_context (self->output_side->cuda, TRUE)
        : NULL;

    if (!their_pool)
      offer_pool (self, query, &format, allocator, context);
    if ((format.on_device || !passes_through) &&
        !gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL))
      gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  }
  if (!format.on_device)
    offer_allocator (query, allocator);
  gst_clear_caps (&format.caps);
}

gboolean
msdag_offer_allocation (const MsdagOffers *self, GstQuery *query)
{
  g_autoptr (MsdagParsedGraph) parsed = get_graph (self);
  const gboolean passes_through =
      !msdag_graph_has_out (parsed->graph) && gst_pad_is_linked (self->output_side->src);

  if (passes_through)
    ask_downstream (self, query);
  if (passes_through && has_special_memory (query))
    GST_CAT_INFO_OBJECT (msdag_memory_debug, self->element, "offering downstream's memory");
  else
    offer_own_memory (self, query, msdag_graph_unpacks (parsed->graph, 0), passes_through);
  return TRUE;
}

gboolean
msdag_offer_further_allocation (const MsdagOffers *self, GstQuery *query, gboolean as_bytes)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint size;

  offer_own_memory (self, query, as_bytes, FALSE);
  if (gst_query_get_n_allocation_pools (query) > 0) {
    gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);
    gst_query_set_nth_allocation_pool (query, 0, pool, size, KEPT_FRAMES, 0);
  }
  return TRUE;
}

gboolean
msdag_pool_is_limited (GstBufferPool *pool)
{
  g_autoptr (GstStructure) config = pool ? gst_buffer_pool_get_config (pool) : NULL;
  guint most = 0;

  if (config)
    gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &most);
  return most > 0;
}
