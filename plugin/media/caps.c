/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that the element supports, and questions about any caps. */
#include "media/caps.h"

#include <gst/audio/audio.h>
#include <gst/video/video.h>

#include "formats/ports.h"

static MsdagMedia
get_media (const GstStructure *fields)
{
  if (gst_structure_has_name (fields, MSDAG_VIDEO_CAPS) ||
      gst_structure_has_name (fields, MSDAG_BAYER_CAPS))
    return MSDAG_MEDIA_VIDEO;
  if (gst_structure_has_name (fields, MSDAG_TENSOR_CAPS))
    return MSDAG_MEDIA_TENSOR;
  return gst_structure_has_name (fields, MSDAG_AUDIO_CAPS) ? MSDAG_MEDIA_AUDIO : MSDAG_MEDIA_BYTES;
}

MsdagMedia
msdag_caps_get_media (const GstCaps *caps)
{
  if (!caps || gst_caps_get_size (caps) == 0)
    return MSDAG_MEDIA_BYTES;

  const MsdagMedia media = get_media (gst_caps_get_structure (caps, 0));
  return media == MSDAG_MEDIA_TENSOR ? MSDAG_MEDIA_VIDEO : media;
}

guint
msdag_caps_list_media (const GstCaps *caps)
{
  guint media = gst_caps_is_any (caps) ? G_MAXUINT : 0;

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    media |= 1u << get_media (gst_caps_get_structure (caps, i));
  return media;
}

guint
msdag_caps_list_input_media (const GstCaps *caps)
{
  return msdag_caps_list_media (caps) |
      (guint) msdag_caps_names_tensors (caps) << MSDAG_MEDIA_VIDEO;
}

gboolean
msdag_caps_names_tensors (const GstCaps *caps)
{
  return caps && !gst_caps_is_any (caps) && msdag_caps_list_media (caps) >> MSDAG_MEDIA_TENSOR & 1;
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

void
msdag_structure_set_ratio (GstStructure *fields, const char *name, MsdagRatio ratio)
{
  int n = (int) ratio.n, d = (int) MAX (ratio.d, 1);

  if (ratio.n > G_MAXINT || ratio.d > G_MAXINT)
    gst_util_double_to_fraction (MIN (msdag_ratio_value (ratio), G_MAXINT), &n, &d);
  gst_structure_set (fields, name, GST_TYPE_FRACTION, n, d, NULL);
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
  /* Any tensors, so that those which cannot be read get an error that says why. */
  if (media == MSDAG_MEDIA_TENSOR)
    return gst_caps_new_empty_simple (MSDAG_TENSOR_CAPS);
  return media == MSDAG_MEDIA_BYTES ? gst_caps_new_any () : new_caps (media, TRUE, with_cuda);
}

GstCaps *
msdag_caps_new_output (MsdagMedia media, gboolean with_cuda)
{
  if (media == MSDAG_MEDIA_BYTES)
    return gst_caps_from_string (
        MSDAG_BYTES_CAPS "; " MSDAG_UNPARSED_AUDIO_CAPS "; " MSDAG_UNPARSED_VIDEO_CAPS);
  if (media == MSDAG_MEDIA_TENSOR)
    return gst_caps_from_string (MSDAG_TENSOR_CAPS ", format=static, num_tensors=1");
  return new_caps (media, FALSE, with_cuda);
}

GstCaps *
msdag_caps_new_template (GstPadDirection direction, gboolean with_cuda)
{
  GstCaps *caps = new_caps (MSDAG_MEDIA_VIDEO, direction == GST_PAD_SINK, with_cuda);

  gst_caps_append (caps, new_caps (MSDAG_MEDIA_AUDIO, FALSE, FALSE));
  if (direction == GST_PAD_SINK) {
    gst_caps_append (caps, gst_caps_new_empty_simple (MSDAG_BYTES_CAPS));
    gst_caps_append (caps, msdag_caps_new_input (MSDAG_MEDIA_TENSOR, FALSE));
    return caps;
  }
  gst_caps_append (caps, msdag_caps_new_output (MSDAG_MEDIA_BYTES, FALSE));
  gst_caps_append (caps, msdag_caps_new_output (MSDAG_MEDIA_TENSOR, FALSE));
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

GstCaps *
msdag_pad_ask_peer (GstPad *pad, GstCaps *filter)
{
  GstCaps *caps = gst_pad_peer_query_caps (pad, filter);

  if (gst_caps_is_empty (caps))
    gst_caps_take (&caps, gst_pad_peer_query_caps (pad, filter));
  return caps;
}
