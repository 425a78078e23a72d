/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves the metas that have coordinates with their picture. */
#include "media/regions.h"

#include "media/analytics.h"

/* By name, since the element may have been built without the library that has the type. */
static gboolean
is_analytics (const GstMeta *meta)
{
  return g_str_equal (g_type_name (meta->info->api), "GstAnalyticsRelationMetaAPI");
}

/* In some versions of GStreamer, overlays and analytics lack the tags. */
gboolean
msdag_meta_has_coordinates (const GstMeta *meta)
{
  const GType api = meta->info->api;

  return gst_meta_api_type_has_tag (
             api, g_quark_from_static_string (GST_META_TAG_VIDEO_SIZE_STR)) ||
      gst_meta_api_type_has_tag (
          api, g_quark_from_static_string (GST_META_TAG_VIDEO_ORIENTATION_STR)) ||
      api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE || is_analytics (meta);
}

/* A corner that is left of the frame or above it has wrapped around, and is negative again here. */
static GstVideoRectangle
box_of (guint x, guint y, guint width, guint height)
{
  return (GstVideoRectangle){ (int) x, (int) y, (int) MIN (width, G_MAXINT),
    (int) MIN (height, G_MAXINT) };
}

GstVideoRectangle
msdag_region_meta_get_box (const GstVideoRegionOfInterestMeta *meta)
{
  return box_of (meta->x, meta->y, meta->w, meta->h);
}

static void
move_region (
    const GstVideoRegionOfInterestMeta *given, const MsdagGeometry *geometry, GstBuffer *buffer)
{
  GstVideoRectangle box = msdag_region_meta_get_box (given);

  if (!msdag_geometry_move_shown (geometry, &box))
    return;

  GstVideoRegionOfInterestMeta *made = gst_buffer_add_video_region_of_interest_meta_id (
      buffer, given->roi_type, box.x, box.y, box.w, box.h);
  made->id = given->id;
  made->parent_id = given->parent_id;
  for (const GList *param = given->params; param; param = param->next)
    gst_video_region_of_interest_meta_add_param (made, gst_structure_copy (param->data));
}

static void
move_crop (const GstVideoCropMeta *given, const MsdagGeometry *geometry, GstBuffer *buffer)
{
  GstVideoRectangle box = box_of (given->x, given->y, given->width, given->height);

  if (!msdag_geometry_move_shown (geometry, &box))
    return;

  GstVideoCropMeta *made = gst_buffer_add_video_crop_meta (buffer);
  made->x = box.x;
  made->y = box.y;
  made->width = box.w;
  made->height = box.h;
}

/* An overlay's own pixels are stretched over its box, so the box is moved whole. */
static void
move_overlays (GstVideoOverlayComposition *given, const MsdagGeometry *geometry, GstBuffer *buffer)
{
  g_autoptr (GstVideoOverlayComposition) made = gst_video_overlay_composition_new (NULL);

  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (given); i++) {
    GstVideoOverlayRectangle *overlay = gst_video_overlay_composition_get_rectangle (given, i);
    GstVideoRectangle shown;

    gst_video_overlay_rectangle_get_render_rectangle (
        overlay, &shown.x, &shown.y, (guint *) &shown.w, (guint *) &shown.h);
    const GstVideoRectangle box = msdag_geometry_move (geometry, shown);
    if (!msdag_geometry_move_shown (geometry, &shown))
      continue;

    g_autoptr (GstVideoOverlayRectangle) moved = gst_video_overlay_rectangle_copy (overlay);
    gst_video_overlay_rectangle_set_render_rectangle (moved, box.x, box.y, box.w, box.h);
    gst_video_overlay_composition_add_rectangle (made, moved);
  }
  if (gst_video_overlay_composition_n_rectangles (made) > 0)
    gst_buffer_add_video_overlay_composition_meta (buffer, made);
}

gboolean
msdag_meta_move (GstMeta *meta, const MsdagGeometry *geometry, GstBuffer *buffer)
{
  const GType api = meta->info->api;

  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region ((GstVideoRegionOfInterestMeta *) meta, geometry, buffer);
  else if (api == GST_VIDEO_CROP_META_API_TYPE)
    move_crop ((GstVideoCropMeta *) meta, geometry, buffer);
  else if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE &&
      geometry->kind != MSDAG_GEOMETRY_TURNED)
    move_overlays (((GstVideoOverlayCompositionMeta *) meta)->overlay, geometry, buffer);
  else
    return is_analytics (meta) && msdag_analytics_move (meta, geometry, buffer);
  return TRUE;
}
