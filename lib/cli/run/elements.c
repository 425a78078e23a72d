/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes and links elements, and translates their errors. */
#include "cli/run/elements.h"

#include "cli/run/png-decoder.h"
#include "cli/run/png-encoder.h"

#include <string.h>

#define PLUGIN_FILE "libgstmsdag.so"
#define CODECS "gstreamer1.0-libav"
#define SUBJECT "msdag-subject"

/* Debian's and Ubuntu's packages. Each list has elements, media types and URI schemes. */
static const struct {
  const char *package, *provides;
} packages[] = {
  { "gstreamer1.0-plugins-base",
      " appsrc uridecodebin decodebin audioconvert audioresample videoconvert videoscale "
      "application/ogg "
      "audio/ogg video/ogg audio/x-vorbis audio/x-opus video/x-theora " },
  { "gstreamer1.0-plugins-good",
      " mp4mux qtmux matroskamux wavenc wavparse gdkpixbufdec jpegenc video/quicktime "
      "audio/x-m4a "
      "video/x-matroska video/webm video/x-msvideo video/x-flv audio/x-wav audio/x-flac "
      "image/bmp image/tiff image/jpeg video/x-vp8 video/x-vp9 application/x-id3 application/x-rtp "
      "http https rtsp "
      "udp " },
  { "gstreamer1.0-plugins-bad",
      " video/mpegts video/x-av1 image/webp image/x-portable-pixmap image/x-portable-graymap "
      "audio/x-aiff application/x-yuv4mpeg application/mxf srt rtmp " },
  { "gstreamer1.0-plugins-ugly", " x264enc video/x-ms-asf " },
};

static const char *
find_package (const char *name, const char *otherwise)
{
  g_autofree char *word = g_strdup_printf (" %s ", name);

  for (guint i = 0; i < G_N_ELEMENTS (packages); i++)
    if (strstr (packages[i].provides, word))
      return packages[i].package;
  return otherwise;
}

/* In the build folder, or where it is installed. An installed tree may have been moved. */
static char *
find_own_plugin (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ? program : MSDAG_BIN_DIR "/msdag");

  if (!g_str_has_suffix (folder, MSDAG_BIN_DIR))
    return g_build_filename (folder, "../../plugin", PLUGIN_FILE, NULL);
  folder[strlen (folder) - strlen (MSDAG_BIN_DIR)] = '\0';
  return g_strconcat (folder, MSDAG_PLUGIN_DIR "/" PLUGIN_FILE, NULL);
}

gboolean
msdag_elements_init (GError **error)
{
  g_autofree char *path = find_own_plugin ();
  g_autoptr (GError) cause = NULL;

  if (!gst_init_check (NULL, NULL, error))
    return FALSE;

  gst_element_register (NULL, "msdagpngdec", GST_RANK_PRIMARY + 1, msdag_png_decoder_get_type ());
  gst_element_register (NULL, MSDAG_PNG_ENCODER_NAME, GST_RANK_NONE, msdag_png_encoder_get_type ());

  /* It reads BMP and TIFF, but is never chosen at its own rank. */
  g_autoptr (GstElementFactory) pictures = gst_element_factory_find ("gdkpixbufdec");
  if (pictures)
    gst_plugin_feature_set_rank (GST_PLUGIN_FEATURE (pictures), GST_RANK_MARGINAL);

  g_autoptr (GstPlugin) plugin = gst_registry_lookup (gst_registry_get (), PLUGIN_FILE);
  if (plugin && (g_getenv ("GST_PLUGIN_PATH") || !g_file_test (path, G_FILE_TEST_EXISTS)))
    return TRUE;

  g_autoptr (GstPlugin) own = gst_plugin_load_file (path, &cause);
  if (!own)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "Cannot load the element msdagbin: %s\nSet GST_PLUGIN_PATH to the folder of " PLUGIN_FILE,
        cause->message);
  return own != NULL;
}

static void
report_missing_element (const char *name, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "GStreamer's element %s is missing. Install the package %s.", name,
      find_package (name, "gstreamer1.0-plugins-bad"));
}

GstElement *
msdag_elements_add (GstBin *bin, const char *factory, GError **error)
{
  GstElement *element = gst_element_factory_make (factory, NULL);

  if (element)
    gst_bin_add (bin, element);
  else
    report_missing_element (factory, error);
  return element;
}

GstElement *
msdag_elements_add_line (GstBin *bin, const char *line, GError **error)
{
  g_autoptr (GstParseContext) context = gst_parse_context_new ();
  g_autoptr (GError) cause = NULL;
  GstElement *element = gst_parse_bin_from_description_full (
      line, TRUE, context, GST_PARSE_FLAG_FATAL_ERRORS, &cause);
  g_auto (GStrv) missing = gst_parse_context_get_missing_elements (context);

  if (element)
    gst_bin_add (bin, element);
  else if (missing)
    report_missing_element (missing[0], error);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return element;
}

static GstPad *
get_pad (gpointer object, const char *name)
{
  return GST_IS_PAD (object) ? gst_object_ref (object) : gst_element_get_static_pad (object, name);
}

gboolean
msdag_elements_link (gpointer from, gpointer to, GError **error)
{
  g_autoptr (GstPad) source = get_pad (from, "src");
  g_autoptr (GstPad) sink = get_pad (to, "sink");
  /* Caps are left to the stream, where the element explains what it cannot take. */
  const GstPadLinkReturn result = gst_pad_link_full (source, sink, GST_PAD_LINK_CHECK_HIERARCHY);

  if (result != GST_PAD_LINK_OK)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL, "Cannot link %s:%s to %s:%s: %s",
        GST_DEBUG_PAD_NAME (source), GST_DEBUG_PAD_NAME (sink), gst_pad_link_get_name (result));
  return result == GST_PAD_LINK_OK;
}

static char *
get_first_word (const char *line)
{
  return g_strndup (line, strcspn (line, " "));
}

const char *
msdag_elements_choose (const char *const *lines, const char *purpose, GError **error)
{
  g_autofree char *best = get_first_word (lines[0]);

  for (guint i = 0; lines[i]; i++) {
    g_autofree char *name = get_first_word (lines[i]);
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

    if (factory)
      return lines[i];
  }
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "There is no %s encoder. Install the package %s, which has %s.", purpose,
      find_package (best, CODECS), best);
  return NULL;
}

char *
msdag_elements_explain_missing (const GstStructure *missing)
{
  const GValue *detail = gst_structure_get_value (missing, "detail");
  const gboolean is_codec = GST_VALUE_HOLDS_CAPS (detail);
  const char *name = gst_structure_get_string (missing, "name");
  const char *package = is_codec
      ? find_package (
            gst_structure_get_name (gst_caps_get_structure (gst_value_get_caps (detail), 0)),
            CODECS)
      : find_package (g_value_get_string (detail), NULL);

  if (!package)
    return g_strdup_printf ("GStreamer has no %s.", name);
  return g_strdup_printf ("GStreamer has no %s. Install the package %s.", name, package);
}

void
msdag_elements_set_subject (GstElement *element, const char *action, const char *name)
{
  g_object_set_data_full (
      G_OBJECT (element), SUBJECT, g_strdup_printf ("Cannot %s %s", action, name), g_free);
}

void
msdag_elements_post_error (GstElement *element, const GError *error)
{
  gst_element_post_message (
      element, gst_message_new_error (GST_OBJECT (element), (GError *) error, NULL));
}

/* Of an error from msdagbin. */
static MsdagError
find_code (const GError *error)
{
  if (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT))
    return MSDAG_ERROR_LIMIT;
  if (g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ))
    return MSDAG_ERROR_FILE;
  return MSDAG_ERROR_GRAPH;
}

GError *
msdag_elements_read_error (GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;
  const char *subject = NULL;

  gst_message_parse_error (message, &error, &debug);
  if (error->domain == MSDAG_ERROR || error->domain == G_OPTION_ERROR)
    return g_steal_pointer (&error);
  for (GstObject *at = message->src; at && !subject; at = GST_OBJECT_PARENT (at))
    subject = g_object_get_data (G_OBJECT (at), SUBJECT);
  if (!subject)
    return g_error_new_literal (MSDAG_ERROR, find_code (error), error->message);

  /* The first line of the debug text is a place in GStreamer's source. The cause follows it. */
  const char *cause = debug ? strchr (debug, '\n') : NULL;
  if (g_error_matches (error, GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND))
    cause = "\nIf it is raw samples, have the graph read them, as in unpack(in, 'cu8', 2.4e6).";
  if (cause && strstr (cause, "not-negotiated"))
    return g_error_new (MSDAG_ERROR, MSDAG_ERROR_FORMAT,
        "%s: its format does not suit the graph, or an output cannot hold the result. The sound of "
        "a film, for example, has at most 6 channels; leave it out with --no-sound, or write a "
        ".wav or .npy.",
        subject);
  return g_error_new (
      MSDAG_ERROR, MSDAG_ERROR_FILE, "%s: %s%s", subject, error->message, cause ? cause : "");
}
