/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries metas from an input buffer to the output buffers that begin in it. */
#include "media/metas.h"

#include "media/regions.h"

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
has_same_colours (const MsdagSpec *from, const MsdagSpec *to)
{
  return g_strcmp0 (from->format, to->format) == 0 && from->full_range == to->full_range &&
      from->colour.matrix == to->colour.matrix &&
      msdag_colour_means_the_same (&from->colour, &to->colour);
}

static gboolean
still_holds (const GstMeta *meta, const MsdagSpec *from, const MsdagSpec *to)
{
  if (has_tag (meta, GST_META_TAG_VIDEO_COLORSPACE_STR))
    return has_same_colours (from, to);
  if (has_tag (meta, GST_META_TAG_AUDIO_CHANNELS_STR) && from->channels != to->channels)
    return FALSE;
  return !has_tag (meta, GST_META_TAG_AUDIO_RATE_STR) || msdag_ratio_equal (from->rate, to->rate);
}

/* For a meta with coordinates that the element cannot move itself. Its tags say whether a change of
 * size matters to it; one with neither tag has no known way to follow. */
static void
scale (GstMeta *meta, GstBuffer *from, const GstVideoInfo *input, GstBuffer *to,
    const MsdagGeometry *geometry)
{
  GstVideoInfo output = *input;
  GstVideoMetaTransform sizes = { (GstVideoInfo *) input, &output };
  const GstVideoRectangle frame =
      msdag_geometry_move (geometry, (GstVideoRectangle){ 0, 0, input->width, input->height });

  output.width = frame.w;
  output.height = frame.h;
  if (has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR))
    meta->info->transform_func (
        to, meta, from, gst_video_meta_transform_scale_get_quark (), &sizes);
  else if (has_tag (meta, GST_META_TAG_VIDEO_ORIENTATION_STR))
    copy (meta, from, to);
}

void
msdag_metas_give (GstBuffer *metas, const MsdagFormat *from, GstBuffer *buffer,
    const MsdagFormat *to, const MsdagGeometry *geometry)
{
  const MsdagGeometryKind kind = geometry->kind;
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (metas, &state));) {
    if (!meta->info->transform_func || !still_holds (meta, &from->spec, &to->spec))
      continue;
    if (kind == MSDAG_GEOMETRY_AS_GIVEN || !msdag_meta_has_coordinates (meta))
      copy (meta, metas, buffer);
    else if (kind != MSDAG_GEOMETRY_WARPED && !msdag_meta_move (meta, geometry, buffer) &&
        kind == MSDAG_GEOMETRY_SCALED)
      scale (meta, metas, &from->video, buffer, geometry);
  }
}
