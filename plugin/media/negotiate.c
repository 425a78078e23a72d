/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an output's caps from the graph's default and what downstream takes. */
#include "media/negotiate.h"

#include "formats/samples/encoding.h"
#include "media/caps.h"
#include "media/channels.h"
#include "media/demand.h"
#include "media/layout.h"
#include "media/negotiate-video.h"

#define LONGEST_QUOTED_CAPS 400
/* NNStreamer's limit. */
#define MOST_TENSOR_AXES 16
/* rawaudioparse's limit. */
#define MOST_PARSED_CHANNELS 64

gboolean
msdag_negotiate_refuse (const char *output, const GstCaps *caps, const GstCaps *peer,
    const char *reason, GError **error)
{
  g_autofree char *ours = gst_caps_to_string (caps), *theirs = gst_caps_to_string (peer);

  g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
      "The graph's '%s' is %s, but downstream takes only %.*s%s%s%s", output, ours,
      LONGEST_QUOTED_CAPS, theirs, strlen (theirs) > LONGEST_QUOTED_CAPS ? " ..." : "",
      reason ? "\n" : "", reason ? reason : "");
  return FALSE;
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
  msdag_structure_set_ratio (fields, "framerate", spec->rate);
  return fields;
}

static void
append_string (GValue *list, const char *text)
{
  GValue item = G_VALUE_INIT;

  g_value_set_string (g_value_init (&item, G_TYPE_STRING), text);
  gst_value_list_append_and_take_value (list, &item);
}

/* To NNStreamer, last axes of size 1 make no difference: 640:480:3:1 is a batch of one 640:480:3.
 * This makes `dimensions` a list of all spellings, with the one that it had first. */
static void
allow_all_spellings (GstStructure *tensor, const MsdagSpec *spec)
{
  const char *own = gst_structure_get_string (tensor, "dimensions");
  g_autoptr (GString) text = g_string_new (NULL);
  GValue spellings = G_VALUE_INIT;
  int fewest = spec->rank;

  while (fewest > 1 && spec->dimensions[fewest - 1] == 1)
    fewest--;
  append_string (g_value_init (&spellings, GST_TYPE_LIST), own);
  for (int i = 0; i < MOST_TENSOR_AXES; i++) {
    g_string_append_printf (text, "%s%d", i > 0 ? ":" : "", i < fewest ? spec->dimensions[i] : 1);
    if (i + 1 >= fewest && !g_str_equal (text->str, own))
      append_string (&spellings, text->str);
  }
  gst_structure_take_value (tensor, "dimensions", &spellings);
}

/* Packed samples as the audio that they are, or NULL if audio caps cannot say that. */
static GstStructure *
describe_unparsed_audio (const MsdagSpec *spec, const MsdagFormat *input)
{
  static const char kinds[] = {
    [MSDAG_ENCODING_UNSIGNED] = 'U', [MSDAG_ENCODING_SIGNED] = 'S', [MSDAG_ENCODING_FLOAT] = 'F'
  };
  MsdagEncoding encoding;

  if (!msdag_encoding_parse (&encoding, MSDAG_MEDIA_BYTES, spec->format, NULL))
    return NULL;

  const gsize channels = spec->item_size / (gsize) encoding.width;
  if (spec->rate.d != 1 || spec->rate.n > G_MAXINT || channels > MOST_PARSED_CHANNELS)
    return NULL;

  const char *order = encoding.width == 1 ? "" : encoding.big_endian ? "BE" : "LE";
  g_autofree char *format = g_strdup_printf ("%c%d%s", kinds[encoding.kind], encoding.depth, order);
  GstStructure *fields = gst_structure_new (MSDAG_UNPARSED_AUDIO_CAPS, "format", G_TYPE_STRING,
      format, "layout", G_TYPE_STRING, "interleaved", "rate", G_TYPE_INT, (int) spec->rate.n,
      "channels", G_TYPE_INT, (int) channels, NULL);
  if (channels > 1)
    gst_structure_set (fields, "channel-mask", GST_TYPE_BITMASK,
        msdag_channels_get_mask ((int) channels, input), NULL);
  return fields;
}

/* The structures of `peer` that are called `name` and are in one kind of memory. */
static GstCaps *
list_demands (const GstCaps *peer, const char *name, gboolean cuda)
{
  if (!peer || gst_caps_is_any (peer))
    return cuda ? gst_caps_new_empty () : gst_caps_new_empty_simple (name);

  GstCaps *demands = gst_caps_new_empty ();
  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    const GstStructure *demand = gst_caps_get_structure (peer, i);
    gboolean suits = cuda ? msdag_caps_names_cuda (peer, i)
                          : gst_caps_features_is_equal (gst_caps_get_features (peer, i),
                                GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY);
    if (suits && gst_structure_has_name (demand, name))
      gst_caps_append_structure (demands, gst_structure_copy (demand));
  }
  return demands;
}

/* The alternatives among `demands` that allow `ours`, or NULL if none does. */
static GstCaps *
match (const GstStructure *ours, const GstCaps *demands)
{
  g_autoptr (GstCaps) matches = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (demands); i++) {
    GstStructure *both = gst_structure_intersect (ours, gst_caps_get_structure (demands, i));
    if (both)
      gst_caps_append_structure (matches, both);
  }
  return gst_caps_is_empty (matches) ? NULL : g_steal_pointer (&matches);
}

/* The same for the first audio format of `demands` that the element can write. */
static GstCaps *
match_other_audio_format (const GstStructure *ours, const GstCaps *demands)
{
  g_autoptr (GstStructure) other = gst_structure_copy (ours);
  GstCaps *matches = NULL;

  for (guint i = 0; i < gst_caps_get_size (demands) && !matches; i++) {
    g_autoptr (GPtrArray) names =
        msdag_demand_list_strings (gst_caps_get_structure (demands, i), "format");
    for (guint j = 0; j < names->len && !matches; j++) {
      gst_structure_set (other, "format", G_TYPE_STRING, names->pdata[j], NULL);
      if (g_strv_contains (msdag_audio_format_names (), names->pdata[j]))
        matches = match (other, demands);
    }
  }
  return matches;
}

/* For each field of `wishes` in turn, keeps only the `matches` that allow it, if any does. */
static void
prefer (GstCaps **matches, const GstStructure *wishes)
{
  for (int i = 0; i < gst_structure_n_fields (wishes); i++) {
    const char *name = gst_structure_nth_field_name (wishes, i);
    g_autoptr (GstStructure) wish = gst_structure_new_empty (gst_structure_get_name (wishes));
    gst_structure_set_value (wish, name, gst_structure_get_value (wishes, name));
    GstCaps *narrower = match (wish, *matches);
    if (narrower)
      gst_caps_take (matches, narrower);
  }
}

/* These start as the fields of an audio input, so that unknown ones reach the output. */
static GstStructure *
audio_wishes (const MsdagOutput *output, const MsdagFormat *input)
{
  GstStructure *wishes = input->spec.media == MSDAG_MEDIA_AUDIO
      ? gst_structure_copy (gst_caps_get_structure (input->caps, 0))
      : gst_structure_new_empty (MSDAG_AUDIO_CAPS);
  const int channels = output->spec.channels;

  gst_structure_remove_field (wishes, MSDAG_COMPLEX_FIELD);
  /* Mono needs no mask, and neither does stereo that came without one. */
  const gboolean is_new =
      input->spec.media != MSDAG_MEDIA_AUDIO || channels != input->spec.channels;
  if (is_new)
    gst_structure_remove_field (wishes, "channel-mask");
  if (channels > (is_new ? 1 : 2) || gst_structure_has_field (wishes, "channel-mask"))
    gst_structure_set (
        wishes, "channel-mask", GST_TYPE_BITMASK, msdag_channels_get_mask (channels, input), NULL);
  if (!gst_structure_has_field (wishes, "layout"))
    gst_structure_set (wishes, "layout", G_TYPE_STRING, "interleaved", NULL);
  return wishes;
}

/* Fixed caps in one kind of memory, or NULL. `reason` is as for msdag_negotiate_video(). */
static GstCaps *
choose_caps (const MsdagOutput *output, const MsdagFormat *input, const GstCaps *peer,
    gboolean cuda, char **reason)
{
  g_autoptr (GstStructure) ours = describe (&output->spec);
  g_autoptr (GstCaps) demands = list_demands (peer, gst_structure_get_name (ours), cuda);

  if (output->spec.media == MSDAG_MEDIA_VIDEO) {
    GstStructure *fields = msdag_negotiate_video (output, input, demands, reason);
    GstCaps *caps = fields ? gst_caps_new_full (fields, NULL) : NULL;
    if (caps && cuda)
      gst_caps_set_features (caps, 0, gst_caps_features_from_string (MSDAG_CUDA_FEATURE));
    return caps;
  }

  if (output->spec.media == MSDAG_MEDIA_TENSOR)
    allow_all_spellings (ours, &output->spec);
  if (output->spec.media == MSDAG_MEDIA_AUDIO)
    gst_caps_take (
        &demands, msdag_channels_meet_demands (output->spec.channels, input, demands, reason));

  GstCaps *matches = match (ours, demands);
  if (output->spec.media == MSDAG_MEDIA_AUDIO) {
    g_autoptr (GstStructure) wishes = audio_wishes (output, input);
    if (!matches)
      matches = match_other_audio_format (ours, demands);
    if (matches)
      prefer (&matches, wishes);
  }
  return matches ? gst_caps_fixate (matches) : NULL;
}

/* Whether `peer` is a parser of raw audio or video, which takes bytes under another name. It gets
 * `caps` if they can describe the samples. Otherwise it gets none, as from a file, and goes by its
 * own properties. */
static gboolean
suits_parser (
    const MsdagOutput *output, const MsdagFormat *input, const GstCaps *peer, GstCaps **caps)
{
  g_autoptr (GstCaps) audio = list_demands (peer, MSDAG_UNPARSED_AUDIO_CAPS, FALSE);
  g_autoptr (GstCaps) video = list_demands (peer, MSDAG_UNPARSED_VIDEO_CAPS, FALSE);
  g_autoptr (GstStructure) ours = describe_unparsed_audio (&output->spec, input);

  if (gst_caps_is_empty (audio) || !ours)
    return !gst_caps_is_empty (audio) || !gst_caps_is_empty (video);

  GstCaps *matches = match (ours, audio);
  *caps = matches ? gst_caps_fixate (matches) : NULL;
  return *caps != NULL;
}

/* Frames in system memory have GStreamer's default layout, which kernels must be able to write. */
static gboolean
check_layout (const MsdagFormat *format, GError **error)
{
  const MsdagSpec *spec = &format->spec;

  if (msdag_frame_fits (spec, format->video.offset, format->video.stride, format->video.size))
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
      "GStreamer's layout for %s frames of %dx%d has no room for all their pixels. Use another "
      "format or size.",
      spec->format, spec->width, spec->height);
  return FALSE;
}

gboolean
msdag_negotiate_output (MsdagFormat *format, const MsdagOutput *output, const MsdagFormat *input,
    const GstCaps *peer, gboolean may_use_cuda, GError **error)
{
  MsdagMedia media = output->spec.media;
  g_autofree char *reason = NULL;
  g_autoptr (GstCaps) caps = may_use_cuda ? choose_caps (output, input, peer, TRUE, &reason) : NULL;

  if (!caps)
    caps = choose_caps (output, input, peer, FALSE, &reason);

  const gboolean is_found =
      caps || (media == MSDAG_MEDIA_BYTES && suits_parser (output, input, peer, &caps));
  /* A field whose list is empty allows nothing, and so has not been fixed. */
  if (!is_found || (caps && !gst_caps_is_fixed (caps))) {
    g_autoptr (GstCaps) ours = gst_caps_new_full (describe (&output->spec), NULL);
    return msdag_negotiate_refuse (output->name, ours, peer, reason, error);
  }

  if (media != MSDAG_MEDIA_VIDEO && media != MSDAG_MEDIA_AUDIO) {
    *format = (MsdagFormat){ .caps = g_steal_pointer (&caps), .spec = output->spec };
    return TRUE;
  }
  if (!msdag_format_read (format, caps, media, error))
    return FALSE;
  format->spec.rate = output->spec.rate;
  if (media == MSDAG_MEDIA_AUDIO)
    return TRUE;
  msdag_negotiate_complete_video (format, output);
  return check_layout (format, error);
}

GstCaps *
msdag_negotiate_list_choices (const MsdagOutput *output, gboolean may_use_cuda)
{
  const MsdagSpec *spec = &output->spec;
  g_autoptr (GstCaps) all = msdag_caps_new_output (spec->media, may_use_cuda);

  if (spec->media == MSDAG_MEDIA_BYTES)
    return g_steal_pointer (&all);

  GstStructure *fixed = describe (spec);
  g_autoptr (GstCaps) choices = gst_caps_new_full (fixed, NULL);
  if (spec->media == MSDAG_MEDIA_TENSOR)
    allow_all_spellings (fixed, spec);
  else
    gst_structure_remove_field (fixed, "format");

  /* Square pixels give the frame another size. */
  if (spec->media == MSDAG_MEDIA_VIDEO && spec->pixel_aspect.n != spec->pixel_aspect.d) {
    GstStructure *square = gst_structure_copy (fixed);
    gst_structure_remove_fields (square, "width", "height", NULL);
    msdag_structure_set_ratio (square, "pixel-aspect-ratio", msdag_ratio (1, 1));
    gst_caps_append_structure (choices, square);
  }
  gst_caps_set_features_simple (choices, gst_caps_features_new_any ());
  return gst_caps_intersect_full (all, choices, GST_CAPS_INTERSECT_FIRST);
}
