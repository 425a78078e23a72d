/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a further input is taken to be before it has caps, and to show before it has a frame. */
#include "input/further/stand-in.h"

#include "formats/video/format.h"
#include "media/caps.h"

/* Some of GStreamer's functions pack whole groups of pixels. */
#define SPARE_PIXELS 64

static void
fixate_video (GstStructure *fields, const GstStructure *lead)
{
  const char *name = gst_structure_get_string (lead, "format");
  const MsdagVideoFormat *format = msdag_video_format_find (name);
  int width = 1, height = 1;

  gst_structure_get_int (lead, "width", &width);
  gst_structure_get_int (lead, "height", &height);
  gst_structure_fixate_field_nearest_int (fields, "width", width);
  gst_structure_fixate_field_nearest_int (fields, "height", height);
  gst_structure_fixate_field_string (
      fields, "format", format && !msdag_video_format_is_colour (format) ? name : "RGBA");
  gst_structure_remove_fields (fields, "framerate", "pixel-aspect-ratio", "interlace-mode", NULL);
}

static void
fixate_audio (GstStructure *fields, const MsdagGraph *graph, const GstStructure *lead)
{
  const char *format = lead ? gst_structure_get_string (lead, "format") : NULL;
  int channels = 1, rate = 1;

  if (lead)
    gst_structure_get (lead, "channels", G_TYPE_INT, &channels, "rate", G_TYPE_INT, &rate, NULL);
  else
    rate = (int) CLAMP (msdag_ratio_value (msdag_graph_find_unpacked_rate (graph)), 1, G_MAXINT);
  gst_structure_fixate_field_nearest_int (fields, "channels", channels);
  gst_structure_fixate_field_string (fields, "format", format ? format : "F32LE");
  gst_structure_set (fields, "rate", G_TYPE_INT, rate, NULL);
}

GstCaps *
msdag_stand_in_choose_caps (GstPad *pad, const MsdagGraph *graph, GstCaps *lead)
{
  const MsdagMedia given =
      msdag_graph_unpacks (graph, 0) ? MSDAG_MEDIA_BYTES : msdag_caps_get_media (lead);
  const MsdagMedia media = given == MSDAG_MEDIA_VIDEO ? MSDAG_MEDIA_VIDEO : MSDAG_MEDIA_AUDIO;
  const GstStructure *model = given == media ? gst_caps_get_structure (lead, 0) : NULL;
  g_autoptr (GstCaps) all = msdag_caps_new_input (media, FALSE);
  g_autoptr (GstCaps) offered = pad ? gst_pad_peer_query_caps (pad, all) : gst_caps_new_empty ();
  GstCaps *caps = gst_caps_copy_nth (gst_caps_get_size (offered) > 0 ? offered : all, 0);

  if (media == MSDAG_MEDIA_VIDEO)
    fixate_video (gst_caps_get_structure (caps, 0), model);
  else
    fixate_audio (gst_caps_get_structure (caps, 0), graph, model);
  return gst_caps_fixate (caps);
}

/* Paints a frame whose pixels GStreamer packs from AYUV. */
static void
paint_black (const MsdagFormat *format, guint8 *frame)
{
  const GstVideoInfo *info = &format->video;
  const gboolean is_deep = info->finfo->unpack_format == GST_VIDEO_FORMAT_AYUV64;
  const guint8 black[] = { 0, format->spec.full_range ? 0 : 16, 128, 128 };
  const int count = 4 * (info->width + SPARE_PIXELS);
  g_autofree guint16 *row = g_new (guint16, count);
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };

  for (int i = 0; i < count; i++)
    if (is_deep)
      row[i] = black[i % 4] << 8;
    else
      ((guint8 *) row)[i] = black[i % 4];
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    planes[i] = frame + info->offset[i];
  for (int y = 0; y < info->height; y++)
    info->finfo->pack_func (info->finfo, GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE, row, 0, planes,
        info->stride, info->chroma_site, y, info->width);
}

GstBuffer *
msdag_stand_in_new_frame (const MsdagFormat *format)
{
  const gsize size = format->spec.item_size, padded = size + 8 * (gsize) SPARE_PIXELS;
  guint8 *frame = g_malloc0 (padded);

  if (GST_VIDEO_INFO_IS_YUV (&format->video))
    paint_black (format, frame);
  return gst_buffer_new_wrapped_full (0, frame, padded, 0, size, frame, g_free);
}
