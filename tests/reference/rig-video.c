/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Asks GStreamer how a video format is laid out, and has it pack and unpack frames. */
#include "rig.h"

#include <gst/video/video.h>

static gboolean
parse_video_caps (const char *caps, GstVideoInfo *info)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  return parsed && gst_video_info_from_caps (info, parsed);
}

char *
rig_video_layout (const char *caps)
{
  GstVideoInfo info;
  if (!parse_video_caps (caps, &info))
    return NULL;
  GString *json = g_string_new (NULL);
  g_string_printf (json, "{\"size\":%zu,\"colorimetry\":[%d,%d,%d,%d],\"planes\":[", info.size,
      info.colorimetry.range, info.colorimetry.matrix, info.colorimetry.transfer,
      info.colorimetry.primaries);
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (&info); i++)
    g_string_append_printf (json, "%s[%zu,%d]", i ? "," : "", info.offset[i], info.stride[i]);
  g_string_append (json, "],\"components\":[");
  for (guint i = 0; i < GST_VIDEO_INFO_N_COMPONENTS (&info); i++)
    g_string_append_printf (json, "%s[%u,%d,%d,%u,%u,%u]", i ? "," : "",
        GST_VIDEO_INFO_COMP_PLANE (&info, i), GST_VIDEO_INFO_COMP_WIDTH (&info, i),
        GST_VIDEO_INFO_COMP_HEIGHT (&info, i), GST_VIDEO_INFO_COMP_DEPTH (&info, i),
        1U << info.finfo->w_sub[i], 1U << info.finfo->h_sub[i]);
  g_string_append_printf (
      json, "],\"unpacked_bits\":%u}", gst_video_format_get_info (info.finfo->unpack_format)->bits);
  return g_string_free (json, FALSE);
}

gboolean
rig_convert_frame (const char *caps, guint8 *frame, guint8 *pixels, gboolean pack)
{
  GstVideoInfo info;
  if (!parse_video_caps (caps, &info))
    return FALSE;
  const GstVideoFormatInfo *format = info.finfo;
  const GstVideoPackFlags flags = GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE;
  gint row_size = info.width * gst_video_format_get_info (format->unpack_format)->pixel_stride[0];
  gpointer planes[GST_VIDEO_MAX_PLANES] = { NULL };
  for (guint i = 0; i < format->n_planes; i++)
    planes[i] = frame + info.offset[i];
  for (gint y = 0; y < info.height; y++, pixels += row_size) {
    if (pack)
      format->pack_func (
          format, flags, pixels, row_size, planes, info.stride, info.chroma_site, y, info.width);
    else
      format->unpack_func (format, flags, pixels, planes, info.stride, 0, y, info.width);
  }
  return TRUE;
}
