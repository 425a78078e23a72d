/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens an input, and decodes those of its streams that are needed. */
#include "cli/run/source.h"

#include "cli/run/decoders.h"
#include "cli/run/elements.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_SIZE (1 << 20)
#define DECODED (MSDAG_MEDIA_BIT (MSDAG_MEDIA_VIDEO) | MSDAG_MEDIA_BIT (MSDAG_MEDIA_AUDIO))

/* decodebin's GstAutoplugSelectResult, which is in no header. */
enum {
  AUTOPLUG_TRY,
  AUTOPLUG_EXPOSE,
  AUTOPLUG_SKIP,
};

/* A recording is named by either of its files, or by what their names share. */
static char *
find_sigmf_stem (const char *path)
{
  g_autofree char *meta = g_strconcat (path, ".sigmf-meta", NULL);

  if (g_str_has_suffix (path, ".sigmf-meta") || g_str_has_suffix (path, ".sigmf-data"))
    return g_strndup (path, strlen (path) - strlen (".sigmf-meta"));
  if (!g_file_test (path, G_FILE_TEST_EXISTS) && g_file_test (meta, G_FILE_TEST_EXISTS))
    return g_strdup (path);
  return NULL;
}

static gboolean
locate_file (MsdagSource *source, const char *name, MsdagClaims *claims, GError **error)
{
  g_autofree char *stem = find_sigmf_stem (name);
  g_autofree char *path = stem ? g_strconcat (stem, ".sigmf-data", NULL) : g_strdup (name);
  g_autofree char *folder = g_get_current_dir ();
  const char *fault = NULL;
  struct stat status;

  if (stat (path, &status) != 0 || access (path, R_OK) != 0)
    fault = g_strerror (errno);
  else if (S_ISDIR (status.st_mode))
    fault = g_strerror (EISDIR);
  else if (g_str_has_suffix (path, ".sigmf"))
    fault = "it is a SigMF archive; extract it first, with tar -xf";
  if (fault) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, "Cannot read %s: %s", path, fault);
    return FALSE;
  }
  msdag_claims_add_input (claims, path);
  if (g_regex_match_simple ("\\.npy$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
      !(source->array = msdag_array_file_open (path, error)))
    return FALSE;
  if (stem) {
    source->sigmf = g_strconcat (stem, ".sigmf-meta", NULL);
    msdag_claims_add_input (claims, source->sigmf);
  }

  g_autofree char *whole = g_build_filename (g_path_is_absolute (path) ? "" : folder, path, NULL);
  source->uri = g_filename_to_uri (whole, NULL, error);
  return source->uri != NULL;
}

static gboolean
locate (MsdagSource *source, const char *name, MsdagClaims *claims, GError **error)
{
  name = g_str_equal (name, "-") ? "fd://0" : name;

  g_autofree char *path = g_filename_from_uri (name, NULL, NULL);
  if (path || !strstr (name, "://") || !gst_uri_is_valid (name))
    return locate_file (source, path ? path : name, claims, error);
  if (g_str_has_prefix (name, "fd://")) {
    path = g_strconcat ("/dev/fd/", name + strlen ("fd://"), NULL);
    msdag_claims_add_input (claims, path);
  }
  source->uri = g_strdup (name);
  return TRUE;
}

static void
clear_stream (gpointer data)
{
  MsdagTrack *stream = data;

  gst_object_unref (stream->pad);
  gst_clear_caps (&stream->caps);
}

MsdagSource *
msdag_source_new (const char *name, MsdagClaims *claims, GError **error)
{
  MsdagSource *source = g_new0 (MsdagSource, 1);

  g_mutex_init (&source->lock);
  source->name = g_strdup (g_str_equal (name, "-") ? "standard input" : name);
  source->streams = g_array_new (FALSE, FALSE, sizeof (MsdagTrack));
  g_array_set_clear_func (source->streams, clear_stream);
  if (!locate (source, name, claims, error))
    g_clear_pointer (&source, msdag_source_free);
  return source;
}

void
msdag_source_free (MsdagSource *source)
{
  g_mutex_clear (&source->lock);
  g_array_unref (source->streams);
  for (guint i = 0; i < G_N_ELEMENTS (source->missing); i++)
    g_free (source->missing[i]);
  g_free (source->name);
  g_free (source->uri);
  g_free (source->sigmf);
  g_clear_pointer (&source->array, msdag_array_file_free);
  g_free (source);
}

static const char *
get_type (const GstCaps *caps)
{
  return gst_structure_get_name (gst_caps_get_structure (caps, 0));
}

static gboolean
matches (const GstCaps *caps, const char *text)
{
  g_autoptr (GstCaps) pattern = gst_caps_from_string (text);

  return gst_caps_is_subset (caps, pattern);
}

/* AAC stays as it is if it will most likely go straight into a film. */
static gboolean
should_decode (GstElement *decoder, GstPad *pad, GstCaps *caps, MsdagSource *source)
{
  return !(source->kept & MSDAG_MEDIA_BIT (MSDAG_MEDIA_AUDIO)) ||
      !(source->read & MSDAG_MEDIA_BIT (MSDAG_MEDIA_VIDEO)) ||
      !matches (caps, "audio/mpeg, mpegversion=4, stream-format=raw");
}

static int
select_factory (GstElement *decoder, GstPad *pad, GstCaps *caps, GstElementFactory *factory,
    MsdagSource *source)
{
  const gboolean is_audio = g_str_has_prefix (get_type (caps), "audio/");
  const guint media = MSDAG_MEDIA_BIT (is_audio ? MSDAG_MEDIA_AUDIO : MSDAG_MEDIA_VIDEO);

  if (!((source->read | source->kept) & media) &&
      gst_element_factory_list_is_type (factory, GST_ELEMENT_FACTORY_TYPE_DECODER))
    return AUTOPLUG_EXPOSE;
  /* The first two need a file in one piece, and no parser gives them that. gdkpixbufdec comes next.
   * pngparse would hide a file that is cut short. */
  if (g_strv_contains ((const char *[]){ "avdec_bmp", "avdec_tiff", "pngparse", NULL },
          GST_OBJECT_NAME (factory)))
    return AUTOPLUG_SKIP;
  return AUTOPLUG_TRY;
}

static GstPadProbeReturn
hold (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  return GST_PAD_PROBE_OK;
}

/* Takes `caps`. */
static void
add_stream (MsdagSource *source, GstPad *pad, GstCaps *caps, MsdagMedia media)
{
  MsdagTrack stream = { gst_object_ref (pad), caps, media,
    .is_coded = caps && g_str_equal (get_type (caps), "audio/mpeg") };

  stream.block = gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BLOCK_DOWNSTREAM, hold, NULL, NULL);
  g_array_append_val (source->streams, stream);
}

static void
on_pad_added (GstElement *decoder, GstPad *pad, MsdagSource *source)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  if (!caps)
    caps = gst_pad_query_caps (pad, NULL);
  if (source->is_ready || gst_caps_get_size (caps) == 0)
    return;
  if (g_strv_contains ((const char *[]){ "video/x-raw", "video/x-bayer", NULL }, get_type (caps)))
    add_stream (source, pad, g_steal_pointer (&caps), MSDAG_MEDIA_VIDEO);
  else if (g_str_equal (get_type (caps), "audio/x-raw") || !should_decode (NULL, pad, caps, source))
    add_stream (source, pad, g_steal_pointer (&caps), MSDAG_MEDIA_AUDIO);
}

static void
on_no_more_pads (GstElement *element, MsdagSource *source)
{
  g_mutex_lock (&source->lock);
  const gboolean was_ready = source->is_ready;
  source->is_ready = TRUE;
  g_mutex_unlock (&source->lock);
  if (!was_ready)
    gst_element_post_message (element,
        gst_message_new_application (
            GST_OBJECT (element), gst_structure_new_empty (MSDAG_SOURCE_READY)));
}

/* Radio programs save their samples as WAV too, and that header is no sample. */
static gboolean
add_reader (MsdagSource *source, GstBin *pipeline, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (source->uri, -1);
  GstElement *last = gst_element_make_from_uri (GST_URI_SRC, source->uri, NULL, NULL);

  if (!last) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "Cannot read %s: GStreamer has no source for such a URI", source->name);
    return FALSE;
  }
  source->element = last;
  gst_bin_add (pipeline, last);
  if (g_str_has_prefix (lower, "file:") || g_str_has_prefix (lower, "fd:"))
    g_object_set (last, "blocksize", BLOCK_SIZE, NULL);
  if (g_str_has_suffix (lower, ".wav")) {
    if (!(last = msdag_elements_add (pipeline, "wavparse", error)) ||
        !msdag_elements_link (source->element, last, error))
      return FALSE;
    msdag_elements_set_subject (last, "read", source->name);
  }

  g_autoptr (GstPad) pad = gst_element_get_static_pad (last, "src");
  if (!pad) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
        "Cannot read %s: the graph unpacks raw bytes, and this source gives none", source->name);
    return FALSE;
  }
  add_stream (source, pad, NULL, MSDAG_MEDIA_BYTES);
  on_no_more_pads (last, source);
  return TRUE;
}

static gboolean
add_decoder (MsdagSource *source, GstBin *pipeline, GError **error)
{
  if (!(source->element = msdag_decoders_add (pipeline, source->uri, source->name, error)))
    return FALSE;
  g_object_connect (source->element, "signal::autoplug-continue", should_decode, source,
      "signal::autoplug-select", select_factory, source, "signal::pad-added", on_pad_added, source,
      "signal::no-more-pads", on_no_more_pads, source, NULL);
  return TRUE;
}

static gboolean
add_array (MsdagSource *source, GstBin *pipeline, GError **error)
{
  const gboolean is_video = source->read & MSDAG_MEDIA_BIT (MSDAG_MEDIA_VIDEO);
  GstCaps *caps = NULL;

  if (source->read == MSDAG_MEDIA_BIT (MSDAG_MEDIA_AUDIO))
    return msdag_array_file_ask_for_unpack (source->array, error);
  source->element = msdag_array_file_add (source->array, pipeline, is_video ? &caps : NULL, error);
  if (!source->element)
    return FALSE;
  add_stream (source, source->element->srcpads->data, caps,
      is_video ? MSDAG_MEDIA_VIDEO : MSDAG_MEDIA_BYTES);
  on_no_more_pads (source->element, source);
  return TRUE;
}

gboolean
msdag_source_add (MsdagSource *source, GstBin *pipeline, GError **error)
{
  if (source->array                ? !add_array (source, pipeline, error)
          : source->read & DECODED ? !add_decoder (source, pipeline, error)
                                   : !add_reader (source, pipeline, error))
    return FALSE;
  msdag_elements_set_subject (source->element, "read", source->name);
  return TRUE;
}

void
msdag_source_note_missing (MsdagSource *source, GstMessage *message)
{
  const GstStructure *missing = gst_message_get_structure (message);
  const GValue *detail = gst_structure_get_value (missing, "detail");
  const char *type = GST_VALUE_HOLDS_CAPS (detail) ? get_type (gst_value_get_caps (detail)) : "";

  if (!source->element || !gst_object_has_as_ancestor (message->src, GST_OBJECT (source->element)))
    return;
  /* Subtitles and a camera's own data are not needed. */
  if (g_regex_match_simple ("^(text|subtitle|subpicture|closedcaption|meta)/", type, 0, 0))
    return;

  char **slot =
      &source->missing[g_str_has_prefix (type, "audio/") ? MSDAG_MEDIA_AUDIO : MSDAG_MEDIA_VIDEO];
  if (!*slot)
    *slot = msdag_elements_explain_missing (missing);
}

static const MsdagTrack *
find_stream (const MsdagSource *source, MsdagMedia media)
{
  for (guint i = 0; i < source->streams->len; i++)
    if (g_array_index (source->streams, MsdagTrack, i).media == media)
      return &g_array_index (source->streams, MsdagTrack, i);
  return NULL;
}

gboolean
msdag_source_check_decoders (MsdagSource *source, guint media, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&source->lock);

  for (guint i = 0; i < G_N_ELEMENTS (source->missing); i++) {
    if (media & MSDAG_MEDIA_BIT (i) && source->missing[i] && !find_stream (source, i)) {
      g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE, "Cannot read %s: %s", source->name,
          source->missing[i]);
      return FALSE;
    }
  }
  return TRUE;
}

const MsdagTrack *
msdag_source_find (MsdagSource *source, guint media, GError **error)
{
  for (MsdagMedia one = MSDAG_MEDIA_VIDEO; one <= MSDAG_MEDIA_BYTES; one++) {
    const MsdagTrack *stream = find_stream (source, one);

    if (!msdag_source_check_decoders (source, media & MSDAG_MEDIA_BIT (one), error))
      return NULL;
    if (stream && media & MSDAG_MEDIA_BIT (one))
      return stream;
  }
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_MEDIA, "This run needs %s, and %s has none",
      media == DECODED                                   ? "video or sound"
          : media == MSDAG_MEDIA_BIT (MSDAG_MEDIA_AUDIO) ? "sound"
                                                         : "video",
      source->name);
  return NULL;
}

static void
link_decoded (GstElement *decoder, GstPad *pad, GstPad *sink)
{
  msdag_elements_link (pad, sink, NULL);
}

gboolean
msdag_source_link (MsdagSource *source, const MsdagTrack *stream, GstPad *sink, GError **error)
{
  const gboolean has_palette = stream->caps && matches (stream->caps, "video/x-raw, format=RGB8P");

  if (!stream->is_coded && !has_palette)
    return msdag_elements_link (stream->pad, sink, error);

  GstElement *step = msdag_elements_add (GST_BIN (GST_OBJECT_PARENT (source->element)),
      has_palette ? "videoconvert" : "decodebin", error);
  if (!step || !msdag_elements_link (stream->pad, step, error))
    return FALSE;
  msdag_elements_set_subject (step, "read", source->name);
  if (has_palette)
    return msdag_elements_link (step, sink, error);
  g_signal_connect_object (step, "pad-added", G_CALLBACK (link_decoded), sink, 0);
  return TRUE;
}

void
msdag_source_release (MsdagSource *source)
{
  for (guint i = 0; i < source->streams->len; i++) {
    const MsdagTrack *stream = &g_array_index (source->streams, MsdagTrack, i);

    gst_pad_remove_probe (stream->pad, stream->block);
  }
}

void
msdag_source_close (MsdagSource *source)
{
  g_mutex_lock (&source->lock);
  source->is_ready = TRUE;
  g_mutex_unlock (&source->lock);
}

static void
send_end (GstElement *element, gpointer peer)
{
  gst_pad_send_event (peer, gst_event_new_eos ());
}

/* Each on a thread of its own, as a muxer may hold one stream until another has ended. */
void
msdag_source_end (MsdagSource *source)
{
  for (guint i = 0; i < source->streams->len; i++) {
    GstPad *peer = gst_pad_get_peer (g_array_index (source->streams, MsdagTrack, i).pad);

    if (peer)
      gst_element_call_async (source->element, send_end, peer, gst_object_unref);
  }
}
