/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What upstream is offered: the caps that the graph takes, and memory to put them in. */
#include "offers.h"

#include "bin.h"
#include "gpu.h"
#include "outlet.h"
#include "pinned.h"

static gboolean
downstream_names_cuda (MsdagBin *self)
{
  g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (&self->src->pad, NULL);

  for (guint i = 0; i < gst_caps_get_size (peer); i++)
    if (msdag_caps_names_cuda (peer, i))
      return TRUE;
  return FALSE;
}

static gboolean
takes_cuda (MsdagBin *self, const MsdagRecipe *recipe)
{
  g_autoptr (MsdagProcessor) processor = msdag_bin_get_processor (self);
  gboolean on_gpu = processor ? msdag_processor_is_cuda (processor)
                              : msdag_settings_get (self).backend != MSDAG_CHOICE_CPU;

  /* Input that passes through is not downloaded for anyone. */
  return on_gpu && msdag_gpu_is_usable () &&
      (!recipe || msdag_graph_has_out (recipe->graph) || downstream_names_cuda (self));
}

/* A graph that does not parse takes anything, so the user sees its error and no failed link. */
static GstCaps *
list_caps (MsdagBin *self, const MsdagRecipe *recipe)
{
  GstCaps *caps = gst_caps_new_empty ();

  if (!recipe)
    return gst_caps_merge (caps, gst_caps_new_any ());
  for (MsdagMedia media = MSDAG_MEDIA_VIDEO; media <= MSDAG_MEDIA_BYTES; media++)
    if (msdag_graph_accepts (recipe->graph, media))
      caps = gst_caps_merge (caps,
          msdag_caps_new_input (media, media == MSDAG_MEDIA_VIDEO && takes_cuda (self, recipe)));
  return caps;
}

/* Until a new graph has taken over, the input of the one that runs must stay welcome. */
static GstCaps *
get_caps (MsdagBin *self)
{
  g_autoptr (MsdagRecipe) wanted = msdag_recipes_get (self);
  g_autoptr (MsdagSetup) setup = msdag_bin_get_setup (self);
  GstCaps *caps = list_caps (self, wanted);

  if (setup && setup->recipe != wanted)
    caps = gst_caps_merge (list_caps (self, setup->recipe), caps);
  return caps;
}

gboolean
msdag_offer_caps (MsdagBin *self, GstQuery *query)
{
  g_autoptr (GstCaps) caps = get_caps (self);

  msdag_caps_answer (query, caps);
  return TRUE;
}

gboolean
msdag_offer_accept_caps (MsdagBin *self, GstQuery *query)
{
  g_autoptr (GstCaps) ours = get_caps (self);
  GstCaps *caps;

  gst_query_parse_accept_caps (query, &caps);
  gst_query_set_accept_caps_result (query, gst_caps_can_intersect (caps, ours));
  return TRUE;
}

static gboolean
takes_video_meta (MsdagBin *self, GstCaps *caps)
{
  if (!self->setup || !self->setup->passes_through || !gst_pad_is_linked (&self->src->pad))
    return TRUE;

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  return gst_pad_peer_query (&self->src->pad, query) &&
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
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

static void
offer_frames (MsdagBin *self, GstQuery *query, const MsdagFormat *format, GstAllocator *allocator)
{
  g_autoptr (GstBufferPool) pool = NULL;
  guint size = format->spec.item_size;
  gboolean need_pool;

  gst_query_parse_allocation (query, NULL, &need_pool);
  if (need_pool && !format->on_device)
    pool = new_pinned_pool (format, allocator);
  else if (need_pool && self->processor->cuda_context)
    pool = msdag_gpu_input_pool_new (self->processor->cuda_context, format);
  if (pool) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (pool);
    gst_buffer_pool_config_get_params (config, NULL, &size, NULL, NULL);
  }
  gst_query_add_allocation_pool (query, pool, size, 0, 0);
  if (format->on_device || takes_video_meta (self, format->caps))
    gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  GST_CAT_INFO_OBJECT (
      msdag_memory_debug, self, "offering %" GST_PTR_FORMAT " for frames of %u bytes", pool, size);
}

gboolean
msdag_offer_allocation (MsdagBin *self, GstQuery *query)
{
  g_autoptr (GstAllocator) allocator = msdag_pinned_allocator_new (self->processor);
  gboolean as_bytes = self->setup && self->setup->input.spec.media == MSDAG_MEDIA_BYTES;
  MsdagFormat format = { 0 };
  GstCaps *caps;

  self->feed.pool = NULL;
  gst_query_parse_allocation (query, &caps, NULL);
  if (!as_bytes && msdag_caps_get_media (caps) == MSDAG_MEDIA_VIDEO && gst_caps_is_fixed (caps) &&
      msdag_format_read (&format, caps, MSDAG_MEDIA_VIDEO, NULL))
    offer_frames (self, query, &format, allocator);
  if (!format.on_device)
    gst_query_add_allocation_param (query, allocator, NULL);
  gst_clear_caps (&format.caps);
  return TRUE;
}
