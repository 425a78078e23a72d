/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an output's caps from the graph's default and what downstream takes. */
#include "negotiate.h"

#include "formats/ports.h"

#define LONGEST_QUOTED_CAPS 400

gboolean
msdag_negotiate_refuse (
    const char *output, const GstCaps *caps, const GstCaps *peer, GError **error)
{
  g_autofree char *ours = gst_caps_to_string (caps), *theirs = gst_caps_to_string (peer);

  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "The graph's '%s' is %s, but downstream takes only %.*s%s", output, ours, LONGEST_QUOTED_CAPS,
      theirs, strlen (theirs) > LONGEST_QUOTED_CAPS ? " ..." : "");
  return FALSE;
}

static void
set_fraction (GstStructure *fields, const char *name, MsdagRatio ratio)
{
  int n = (int) ratio.n, d = (int) MAX (ratio.d, 1);

  if (ratio.n > G_MAXINT || ratio.d > G_MAXINT)
    gst_util_double_to_fraction (MIN (msdag_ratio_value (ratio), G_MAXINT), &n, &d);
  gst_structure_set (fields, name, GST_TYPE_FRACTION, n, d, NULL);
}

static GstStructure *
describe_tensor (const MsdagSpec *spec)
{
  g_autoptr (GString) dimensions = g_string_new (spec->rank == 0 ? "1" : NULL);

  for (int i = 0; i < spec->rank; i++)
    g_string_append_printf (dimensions, "%s%d", i > 0 ? ":" : "", spec->dimensions[i]);
  return gst_structure_new (MSDAG_TENSOR_CAPS, "format", G_TYPE_STRING, "static", "num_tensors",
      G_TYPE_INT, 1, "types", G_TYPE_STRING, spec->format, "dimensions", G_TYPE_STRING,
      dimensions->str, NULL);
}

/* The fields that the graph decides, with its default format. */
static GstStructure *
describe (const MsdagSpec *spec)
{
  GstStructure *fields;

  switch (spec->media) {
    case MSDAG_MEDIA_VIDEO:
      fields = gst_structure_new (MSDAG_VIDEO_CAPS, "format", G_TYPE_STRING, spec->format, "width",
          G_TYPE_INT, spec->width, "height", G_TYPE_INT, spec->height, NULL);
      break;
    case MSDAG_MEDIA_TENSOR:
      fields = describe_tensor (spec);
      break;
    case MSDAG_MEDIA_AUDIO:
      return gst_structure_new (MSDAG_AUDIO_CAPS, "format", G_TYPE_STRING, spec->format, "rate",
          G_TYPE_INT, (int) spec->rate.n, "channels", G_TYPE_INT, spec->channels, NULL);
    default:
      return gst_structure_new_empty (MSDAG_BYTES_CAPS);
  }
  set_fraction (fields, "framerate", spec->rate);
  return fields;
}

/* The alternatives among `peer` in one kind of memory that allow `ours`, or NULL if none does. */
static GstCaps *
match (const GstStructure *ours, const GstCaps *peer, gboolean cuda)
{
  g_autoptr (GstCaps) matches = gst_caps_new_empty ();

  if (gst_caps_is_any (peer) && !cuda)
    gst_caps_append_structure (matches, gst_structure_copy (ours));
  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    gboolean suits = cuda ? msdag_caps_names_cuda (peer, i)
                          : gst_caps_features_is_equal (gst_caps_get_features (peer, i),
                                GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY);
    GstStructure *both =
        suits ? gst_structure_intersect (ours, gst_caps_get_structure (peer, i)) : NULL;
    if (both)
      gst_caps_append_structure (matches, both);
  }
  return gst_caps_is_empty (matches) ? NULL : g_steal_pointer (&matches);
}

/* The same for the first format that `peer` lists and `supported` has. */
static GstCaps *
match_other_format (
    const GstStructure *ours, const GstCaps *peer, gboolean cuda, const char *const *supported)
{
  g_autoptr (GstStructure) other = gst_structure_copy (ours);

  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    const GValue *list = gst_structure_get_value (gst_caps_get_structure (peer, i), "format");
    guint count = !list ? 0 : GST_VALUE_HOLDS_LIST (list) ? gst_value_list_get_size (list) : 1;
    for (guint j = 0; j < count; j++) {
      const GValue *name = GST_VALUE_HOLDS_LIST (list) ? gst_value_list_get_value (list, j) : list;
      if (!G_VALUE_HOLDS_STRING (name) || !g_strv_contains (supported, g_value_get_string (name)))
        continue;
      gst_structure_set_value (other, "format", name);
      GstCaps *matches = match (other, peer, cuda);
      if (matches)
        return matches;
    }
  }
  return NULL;
}

static GstCaps *
choose_format (const GstStructure *ours, MsdagMedia media, const GstCaps *peer, gboolean cuda)
{
  GstCaps *matches = match (ours, peer, cuda);

  if (matches || (media != MSDAG_MEDIA_VIDEO && media != MSDAG_MEDIA_AUDIO))
    return matches;
  return match_other_format (ours, peer, cuda,
      media == MSDAG_MEDIA_VIDEO ? msdag_video_format_names () : msdag_audio_format_names ());
}

/* Narrows `matches` to each of the `wishes` in turn that one of them allows. */
static void
prefer (GstCaps **matches, const GstStructure *wishes)
{
  for (int i = 0; i < gst_structure_n_fields (wishes); i++) {
    const char *name = gst_structure_nth_field_name (wishes, i);
    g_autoptr (GstStructure) wish = gst_structure_new_empty (gst_structure_get_name (wishes));
    gst_structure_set_value (wish, name, gst_structure_get_value (wishes, name));
    GstCaps *narrower = match (wish, *matches, FALSE);
    if (narrower)
      gst_caps_take (matches, narrower);
  }
}

/* Only the matrix and the range are converted, so the rest of the input's colorimetry holds. */
static char *
choose_colorimetry (const MsdagSpec *spec, const char *format, const MsdagFormat *input)
{
  GstVideoInfo info;

  gst_video_info_set_format (
      &info, gst_video_format_from_string (format), spec->width, spec->height);
  if (input->spec.media == MSDAG_MEDIA_VIDEO && GST_VIDEO_INFO_IS_YUV (&input->video) &&
      GST_VIDEO_INFO_IS_YUV (&info)) {
    info.colorimetry = input->video.colorimetry;
  } else if (input->spec.media == MSDAG_MEDIA_VIDEO && !GST_VIDEO_INFO_IS_GRAY (&input->video) &&
      GST_VIDEO_INFO_IS_RGB (&info)) {
    info.colorimetry.transfer = input->video.colorimetry.transfer;
    info.colorimetry.primaries = input->video.colorimetry.primaries;
  }
  return gst_video_colorimetry_to_string (&info.colorimetry);
}

/* The input's fields, where it is of the same media, so that those we know nothing of carry on. */
static GstStructure *
inherit (const MsdagFormat *input, MsdagMedia media, const char *name)
{
  if (input->spec.media != media)
    return gst_structure_new_empty (name);

  GstStructure *fields = gst_structure_copy (gst_caps_get_structure (input->caps, 0));
  gst_structure_set_name (fields, name);
  return fields;
}

static GstStructure *
video_wishes (const MsdagOutput *output, const char *format, const MsdagFormat *input)
{
  GstStructure *wishes = inherit (input, MSDAG_MEDIA_VIDEO, MSDAG_VIDEO_CAPS);
  g_autofree char *colorimetry = choose_colorimetry (&output->spec, format, input);

  if (g_strcmp0 (format, input->spec.format) != 0)
    gst_structure_remove_field (wishes, "chroma-site");
  if (output->spec.height != input->spec.height)
    gst_structure_remove_fields (wishes, "interlace-mode", "field-order", NULL);
  if (!gst_structure_has_field (wishes, "interlace-mode"))
    gst_structure_set (wishes, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
  set_fraction (wishes, "pixel-aspect-ratio",
      output->spec.pixel_aspect.n > 0 ? output->spec.pixel_aspect : msdag_ratio (1, 1));
  gst_structure_set (wishes, "colorimetry", G_TYPE_STRING, colorimetry, NULL);
  return wishes;
}

static GstStructure *
audio_wishes (const MsdagOutput *output, const MsdagFormat *input)
{
  GstStructure *wishes = inherit (input, MSDAG_MEDIA_AUDIO, MSDAG_AUDIO_CAPS);

  if (output->spec.channels != input->spec.channels)
    gst_structure_remove_field (wishes, "channel-mask");
  if (output->spec.channels > 2 && !gst_structure_has_field (wishes, "channel-mask"))
    gst_structure_set (wishes, "channel-mask", GST_TYPE_BITMASK, (guint64) 0, NULL);
  if (!gst_structure_has_field (wishes, "layout"))
    gst_structure_set (wishes, "layout", G_TYPE_STRING, "interleaved", NULL);
  return wishes;
}

/* Takes `matches`, which all have the same format. */
static GstCaps *
fixate (GstCaps *matches, const MsdagOutput *output, const MsdagFormat *input)
{
  const char *format = gst_structure_get_string (gst_caps_get_structure (matches, 0), "format");
  g_autoptr (GstStructure) wishes = NULL;

  if (output->spec.media == MSDAG_MEDIA_VIDEO)
    wishes = video_wishes (output, format, input);
  else if (output->spec.media == MSDAG_MEDIA_AUDIO)
    wishes = audio_wishes (output, input);
  if (wishes)
    prefer (&matches, wishes);
  return gst_caps_fixate (matches);
}

gboolean
msdag_negotiate_output (MsdagFormat *format, const MsdagOutput *output, const MsdagFormat *input,
    const GstCaps *peer, gboolean may_use_cuda, GError **error)
{
  MsdagMedia media = output->spec.media;
  g_autoptr (GstCaps) ours = gst_caps_new_full (describe (&output->spec), NULL);
  const GstStructure *fields = gst_caps_get_structure (ours, 0);
  GstCaps *in_cuda = peer && may_use_cuda ? choose_format (fields, media, peer, TRUE) : NULL;
  GstCaps *matches = in_cuda ? in_cuda : choose_format (fields, media, peer ? peer : ours, FALSE);

  if (!matches)
    return msdag_negotiate_refuse (output->name, ours, peer, error);

  gboolean on_device = in_cuda != NULL;
  g_autoptr (GstCaps) caps = fixate (matches, output, input);
  if (on_device)
    gst_caps_set_features (caps, 0, gst_caps_features_from_string (MSDAG_CUDA_FEATURE));
  if (media != MSDAG_MEDIA_VIDEO && media != MSDAG_MEDIA_AUDIO) {
    *format = (MsdagFormat){ .caps = g_steal_pointer (&caps), .spec = output->spec };
    return TRUE;
  }
  if (!msdag_format_read (format, caps, media, error))
    return FALSE;
  format->spec.rate = output->spec.rate;
  return TRUE;
}
