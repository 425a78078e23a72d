/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The format of a pad's buffers: its caps, and the library's spec that they stand for. */
#include "media/format.h"

#include "base/error.h"
#include "media/caps.h"
#include "media/colorimetry.h"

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

  /* A sensor has no fields, whatever its caps say. */
  g_autoptr (GstCaps) grey = gst_caps_copy (caps);
  gst_structure_set_name (gst_caps_get_structure (grey, 0), MSDAG_VIDEO_CAPS);
  gst_caps_set_simple (
      grey, "format", G_TYPE_STRING, "GRAY8", "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  return gst_video_info_from_caps (info, grey);
}

static gboolean
read_interlacing (const GstStructure *fields, MsdagSpec *spec, GError **error)
{
  const char *mode = gst_structure_get_string (fields, "interlace-mode");

  if (!mode || g_str_equal (mode, "progressive"))
    return TRUE;
  spec->interlacing = g_str_equal (mode, "mixed") ? MSDAG_MIXED : MSDAG_INTERLEAVED;
  if (spec->interlacing == MSDAG_MIXED || g_str_equal (mode, "interleaved"))
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "The interlace mode '%s' is not taken; msdagbin takes progressive, interleaved and mixed.",
      mode);
  return FALSE;
}

static gboolean
read_video (MsdagFormat *format, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (format->caps, 0);
  const GstVideoInfo *info = &format->video;
  const gboolean is_raw = gst_structure_has_name (fields, MSDAG_VIDEO_CAPS);
  MsdagSpec *spec = &format->spec;

  /* The size is checked first: GStreamer refuses a huge one without naming any limit. */
  spec->format = g_intern_string (gst_structure_get_string (fields, "format"));
  if (!spec->format || !gst_structure_get_int (fields, "width", &spec->width) ||
      !gst_structure_get_int (fields, "height", &spec->height))
    return refuse (format->caps, error);
  if (!msdag_spec_lay_out (spec, error) || (is_raw && !read_interlacing (fields, spec, error)))
    return FALSE;
  if (!read_video_info (&format->video, format->caps))
    return refuse (format->caps, error);

  spec->rate = msdag_ratio (info->fps_n, MAX (info->fps_d, 1));
  if (info->par_n > 0 && info->par_d > 0)
    spec->pixel_aspect = msdag_ratio (info->par_n, info->par_d);
  msdag_colorimetry_read (fields, &format->video, spec);
  format->on_device = msdag_caps_names_cuda (format->caps, 0);
  /* GstVideoInfo knows nothing of Bayer, so that keeps the library's layout. */
  if (!is_raw)
    return TRUE;
  for (int i = 0; i < spec->n_planes; i++) {
    spec->planes[i].offset = info->offset[i];
    spec->planes[i].stride = info->stride[i];
  }
  spec->item_size = info->size;
  return TRUE;
}

/* NNStreamer's dimensions are channels, width and height, and any that are left out are 1. */
static gboolean
read_dimensions (const char *text, MsdagSpec *spec)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", -1);
  int *const sizes[] = { &spec->channels, &spec->width, &spec->height };
  gint64 size;

  spec->width = spec->height = 1;
  for (guint i = 0; parts[i] != NULL; i++) {
    const gboolean is_kept = i < G_N_ELEMENTS (sizes);
    if (!g_ascii_string_to_signed (
            g_strstrip (parts[i]), 10, is_kept, is_kept ? G_MAXINT : 1, &size, NULL))
      return FALSE;
    if (is_kept)
      *sizes[i] = (int) size;
  }
  return spec->channels > 0;
}

static gboolean
read_tensor (MsdagFormat *format, GError **error)
{
  const GstStructure *fields = gst_caps_get_structure (format->caps, 0);
  const char *kind = gst_structure_get_string (fields, "format");
  const char *dimensions = gst_structure_get_string (fields, "dimensions");
  MsdagSpec *spec = &format->spec;
  int count = 1, frames = 0, seconds = 1;

  gst_structure_get_int (fields, "num_tensors", &count);
  spec->format = g_intern_string (gst_structure_get_string (fields, "types"));
  if (count != 1 || (kind && !g_str_equal (kind, "static")) || !spec->format || !dimensions ||
      !read_dimensions (dimensions, spec)) {
    g_autofree char *text = gst_caps_to_string (format->caps);

    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
        "msdagbin takes one static tensor whose dimensions are channels, width and height, as in "
        "types=float32, dimensions=3:640:480. These caps are not that: %s",
        text);
    return FALSE;
  }
  gst_structure_get_fraction (fields, "framerate", &frames, &seconds);
  spec->rate = msdag_ratio (MAX (frames, 0), MAX (seconds, 1));
  spec->full_range = TRUE;
  return msdag_spec_lay_out (spec, error) &&
      gst_video_info_set_format (&format->video, GST_VIDEO_FORMAT_GRAY8, spec->width, spec->height);
}

/* Mono and stereo need none. */
static gboolean
has_valid_mask (const GstStructure *fields, int channels)
{
  guint64 mask = 0;

  if (!gst_structure_get (fields, "channel-mask", GST_TYPE_BITMASK, &mask, NULL))
    return channels <= 2;

  g_autoptr (GEnumClass) positions = g_type_class_ref (GST_TYPE_AUDIO_CHANNEL_POSITION);
  return __builtin_popcountll (mask) == channels &&
      g_enum_get_value (positions, (int) g_bit_storage (mask) - 1) != NULL;
}

static gboolean
read_audio (MsdagFormat *format, GError **error)
{
  const GstAudioInfo *info = &format->audio;
  g_autoptr (GstCaps) caps = gst_caps_copy (format->caps);
  GstStructure *fields = gst_caps_get_structure (caps, 0);
  int channels;

  /* GStreamer crashes on a negative count. */
  if (!gst_structure_get_int (fields, "channels", &channels) || channels < 1)
    return refuse (format->caps, error);
  /* A graph ignores channel positions, so caps without a valid mask are read as unpositioned. A
   * valid mask is kept, because an audio meta must agree with the caps. */
  if (!has_valid_mask (fields, channels))
    gst_structure_set (fields, "channel-mask", GST_TYPE_BITMASK, (guint64) 0, NULL);
  if (!gst_audio_info_from_caps (&format->audio, caps))
    return refuse (format->caps, error);
  format->spec.format = GST_AUDIO_INFO_NAME (info);
  format->spec.rate = msdag_ratio (info->rate, 1);
  format->spec.channels = info->channels;
  gst_structure_get_boolean (fields, MSDAG_COMPLEX_FIELD, &format->spec.is_complex);
  if (format->spec.is_complex && info->channels % 2 != 0)
    return refuse (format->caps, error);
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
    return msdag_caps_names_tensors (caps) ? read_tensor (format, error)
                                           : read_video (format, error);
  if (media == MSDAG_MEDIA_AUDIO)
    return read_audio (format, error);
  return msdag_spec_parse (&format->spec, "bytes", error);
}

MsdagRatio
msdag_period_of (MsdagRatio rate)
{
  if (rate.n == 0)
    return msdag_ratio (0, 1);
  return msdag_ratio_multiply (msdag_ratio (rate.d, rate.n), msdag_ratio (GST_SECOND, 1));
}
