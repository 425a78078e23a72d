/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries metas from an input buffer to the outputs that it begins. */
#include "metas.h"

static gboolean
has_tag (const GstMeta *meta, const char *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api, g_quark_from_static_string (tag));
}

static gboolean
describes_memory (const GstMeta *meta)
{
  GType api = meta->info->api;

  return api == GST_VIDEO_META_API_TYPE || api == GST_AUDIO_META_API_TYPE ||
      api == GST_PARENT_BUFFER_META_API_TYPE || has_tag (meta, GST_META_TAG_MEMORY_STR) ||
      has_tag (meta, GST_META_TAG_MEMORY_REFERENCE_STR);
}

static void
copy (GstMeta *meta, GstBuffer *from, GstBuffer *to)
{
  GstMetaTransformCopy whole = { FALSE, 0, (gsize) -1 };

  meta->info->transform_func (to, meta, from, _gst_meta_transform_copy, &whole);
}

GstBuffer *
msdag_metas_take (GstBuffer *buffer)
{
  GstBuffer *metas = NULL;
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (!meta->info->transform_func || describes_memory (meta))
      continue;
    if (!metas)
      metas = gst_buffer_new ();
    copy (meta, buffer, metas);
  }
  return metas;
}

static gboolean
still_holds (const GstMeta *meta, const MsdagSpec *from, const MsdagSpec *to)
{
  if (has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR))
    return g_strcmp0 (from->format, to->format) == 0;
  if (has_tag (meta, GST_META_TAG_AUDIO_CHANNELS_STR) && from->channels != to->channels)
    return FALSE;
  return !has_tag (meta, GST_META_TAG_AUDIO_RATE_STR) || msdag_ratio_equal (from->rate, to->rate);
}

void
msdag_metas_give (
    GstBuffer *metas, const MsdagFormat *from, GstBuffer *buffer, const MsdagFormat *to)
{
  gboolean resized = from->spec.media == MSDAG_MEDIA_VIDEO && to->spec.media == MSDAG_MEDIA_VIDEO &&
      (from->spec.width != to->spec.width || from->spec.height != to->spec.height);
  GstVideoMetaTransform scale = { (GstVideoInfo *) &from->video, (GstVideoInfo *) &to->video };
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (metas, &state));) {
    if (!meta->info->transform_func || !still_holds (meta, &from->spec, &to->spec))
      continue;
    if (resized && has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR))
      meta->info->transform_func (
          buffer, meta, metas, gst_video_meta_transform_scale_get_quark (), &scale);
    else
      copy (meta, metas, buffer);
  }
}
