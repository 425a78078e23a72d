/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Caps, and the library's specs that they stand for. */
#include "caps.h"

#include "formats/ports.h"
#include "gpu.h"

MsdagMedia
msdag_caps_get_media (const GstCaps *caps)
{
  if (!caps || gst_caps_get_size (caps) == 0)
    return MSDAG_MEDIA_BYTES;

  const GstStructure *fields = gst_caps_get_structure (caps, 0);
  if (gst_structure_has_name (fields, MSDAG_VIDEO_CAPS) ||
      gst_structure_has_name (fields, MSDAG_BAYER_CAPS))
    return MSDAG_MEDIA_VIDEO;
  return gst_structure_has_name (fields, MSDAG_AUDIO_CAPS) ? MSDAG_MEDIA_AUDIO : MSDAG_MEDIA_BYTES;
}

gboolean
msdag_caps_equal (const GstCaps *a, const GstCaps *b)
{
  return a && b ? gst_caps_is_equal (a, b) : a == b;
}

gboolean
msdag_caps_names_cuda (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return features && !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, MSDAG_CUDA_FEATURE);
}

static MsdagMatrix
matrix_of (GstVideoColorMatrix matrix)
{
  switch (matrix) {
    case GST_VIDEO_COLOR_MATRIX_BT601:
      return MSDAG_MATRIX_BT601;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
      return MSDAG_MATRIX_BT2020;
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:
      return MSDAG_MATRIX_SMPTE240M;
    case GST_VIDEO_COLOR_MATRIX_FCC:
      return MSDAG_MATRIX_FCC;
    default:
      return MSDAG_MATRIX_BT709;
  }
}

static gboolean
refuse (const GstCaps *caps, GError **error)
{
  g_autofree char *text = gst_caps_to_string (caps);

  g_set_error (
      error, MSDAG_ERROR, MSDAG_ERROR_FORMAT, "These caps are incomplete or invalid: %s", text);
  return FALSE;
}

static gboolean
read_video_info (GstVideoInfo *info, const GstCaps *caps)
{
  if (gst_structure_has_name (gst_caps_get_structure (caps, 0), MSDAG_VIDEO_CAPS))
    return gst_video_info_from_caps (info, caps);

  g_autoptr (GstCaps) grey = gst_caps_copy (caps);
  gst_structure_set_name (gst_caps_get_structure (grey, 0), MSDAG_VIDEO_CAPS);
  gst_caps_set_simple (grey, "format", G_TYPE_STRING, "GRAY8", NULL);
  return gst_video_info_from_caps (info, grey);
}

static gboolean
read_video (MsdagFormat *format, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (format->caps, 0);
  const GstVideoInfo *info = &format->video;
  MsdagSpec *spec = &format->spec;

  /* The size is checked first: GStreamer refuses a huge one without naming any limit. */
  spec->format = g_intern_string (gst_structure_get_string (fields, "format"));
  if (!spec->format || !gst_structure_get_int (fields, "width", &spec->width) ||
      !gst_structure_get_int (fields, "height", &spec->height))
    return refuse (format->caps, error);
  if (!msdag_spec_lay_out (spec, error))
    return FALSE;
  if (!read_video_info (&format->video, format->caps))
    return refuse (format->caps, error);

  spec->rate = msdag_ratio (info->fps_n, MAX (info->fps_d, 1));
  if (info->par_n > 0 && info->par_d > 0)
    spec->pixel_aspect = msdag_ratio (info->par_n, info->par_d);
  if (GST_VIDEO_INFO_IS_YUV (info)) {
    spec->matrix = matrix_of (info->colorimetry.matrix);
    spec->full_range = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  }
  for (int i = 0; i < spec->n_planes; i++) {
    spec->planes[i].offset = info->offset[i];
    spec->planes[i].stride = info->stride[i];
  }
  spec->item_size = info->size;
  format->on_device = msdag_caps_names_cuda (format->caps, 0);
  return TRUE;
}

static gboolean
read_audio (MsdagFormat *format, GError **error)
{
  const GstAudioInfo *info = &format->audio;
  g_autoptr (GstCaps) caps = gst_caps_copy (format->caps);
  GstStructure *fields = gst_caps_get_structure (caps, 0);

  /* Positions mean nothing to a graph, so caps need none. But an audio meta must have those that
   * they do give. */
  gst_structure_set (fields, "channel-mask", GST_TYPE_BITMASK, (guint64) 0, NULL);
  if (!gst_audio_info_from_caps (&format->audio, format->caps) &&
      !gst_audio_info_from_caps (&format->audio, caps))
    return refuse (format->caps, error);
  format->spec.format = GST_AUDIO_INFO_NAME (info);
  format->spec.rate = msdag_ratio (info->rate, 1);
  format->spec.channels = info->channels;
  format->planar = info->layout == GST_AUDIO_LAYOUT_NON_INTERLEAVED;
  return msdag_spec_lay_out (&format->spec, error);
}

gboolean
msdag_format_read (MsdagFormat *format, GstCaps *caps, MsdagMedia media, GError **error)
{
  *format = (MsdagFormat){
    .caps = caps ? gst_caps_ref (caps) : NULL,
    .spec = { .media = media, .rate = { 0, 1 }, .pixel_aspect = { 1, 1 } },
  };
  if (media == MSDAG_MEDIA_VIDEO)
    return read_video (format, error);
  if (media == MSDAG_MEDIA_AUDIO)
    return read_audio (format, error);
  return msdag_spec_parse (&format->spec, "bytes", error);
}

static void
append (GstCaps *caps, const char *name, const char *const *formats, const char *other_fields)
{
  g_autofree char *list = g_strjoinv (", ", (char **) formats);
  g_autofree char *text =
      g_strdup_printf ("%s, format=(string){ %s }, %s", name, list, other_fields);

  gst_caps_append (caps, gst_caps_from_string (text));
}

static GstCaps *
new_caps (MsdagMedia media, gboolean with_bayer, gboolean with_cuda)
{
  static const char frames[] = "width=" GST_VIDEO_SIZE_RANGE ", height=" GST_VIDEO_SIZE_RANGE
                               ", framerate=" GST_VIDEO_FPS_RANGE;
  static const char samples[] = "rate=" GST_AUDIO_RATE_RANGE ", channels=" GST_AUDIO_CHANNELS_RANGE
                                ", layout=(string){ interleaved, non-interleaved }";
  GstCaps *caps = gst_caps_new_empty ();

  if (media == MSDAG_MEDIA_AUDIO) {
    append (caps, MSDAG_AUDIO_CAPS, msdag_audio_format_names (), samples);
    return caps;
  }
  append (caps, MSDAG_VIDEO_CAPS, msdag_video_format_names (), frames);
  if (with_cuda)
    append (caps, MSDAG_VIDEO_CAPS "(" MSDAG_CUDA_FEATURE ")", msdag_video_format_names (), frames);
  if (with_bayer)
    append (caps, MSDAG_BAYER_CAPS, msdag_bayer_format_names (), frames);
  return caps;
}

GstCaps *
msdag_caps_new_input (MsdagMedia media, gboolean with_cuda)
{
  return media == MSDAG_MEDIA_BYTES ? gst_caps_new_any () : new_caps (media, TRUE, with_cuda);
}

GstCaps *
msdag_caps_new_template (GstPadDirection direction)
{
  GstCaps *caps = new_caps (MSDAG_MEDIA_VIDEO, direction == GST_PAD_SINK, msdag_gpu_is_built ());

  gst_caps_append (caps, new_caps (MSDAG_MEDIA_AUDIO, FALSE, FALSE));
  gst_caps_append (caps, gst_caps_new_empty_simple (MSDAG_BYTES_CAPS));
  if (direction == GST_PAD_SRC)
    gst_caps_append (
        caps, gst_caps_from_string (MSDAG_TENSOR_CAPS ", format=static, num_tensors=1"));
  return caps;
}

void
msdag_caps_answer (GstQuery *query, GstCaps *caps)
{
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result = filter
      ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (caps);
  gst_query_set_caps_result (query, result);
}
