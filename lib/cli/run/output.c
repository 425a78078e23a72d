/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the way from a pad to a file: caps, encoder, and muxer or writer. */
#include "cli/run/output.h"

#include "cli/run/elements.h"
#include "cli/run/kinds.h"
#include "cli/run/wav.h"

#include <gst/video/video.h>
#include <stdatomic.h>

/* Meets downstream's caps for a stream that the graph does not make. */
#define CONVERTER "msdagbin backend=cpu dag=in"
/* One stream of a film may be far ahead of the other. */
#define LONG_QUEUE "queue max-size-buffers=0 max-size-time=0 max-size-bytes=268435456"
#define STEADY "steady"
#define STILL_TIME (GST_SECOND / 25)

struct MsdagFileOutput {
  char *port, *name;
  const MsdagKind *kind;
  const char *video_caps;
  MsdagTarget *target;
  MsdagWriter *writer;
  int descriptor;  /* without a writer */
  GstElement *end; /* the muxer, or the writer's sink */
  /* Until the first frame: the video encoder's launch line or NULL, and the pad that it feeds. */
  const char *encoder;
  GstPad *encoded;
  /* For a film: whether the run was interrupted, and whether the graph's result has ended. */
  atomic_bool is_cut, has_ended;
};

static gboolean
open_file (MsdagFileOutput *output, MsdagClaims *claims, GError **error)
{
  const MsdagWriting writing = output->kind->writing;
  const gboolean numbered =
      writing == MSDAG_WRITE_PICTURE && msdag_target_has_number (output->name);

  output->target = msdag_target_new (output->name, numbered, claims);
  if (!output->kind->muxer) {
    output->writer = msdag_writer_new (
        numbered ? MSDAG_WRITE_PICTURES : writing, output->target, output->name, error);
    return output->writer != NULL;
  }

  FILE *file = msdag_target_open (output->target, error);
  output->descriptor = file ? fileno (file) : -1;
  return file != NULL;
}

MsdagFileOutput *
msdag_file_output_new (const char *port, const char *name, MsdagClaims *claims, GError **error)
{
  MsdagFileOutput *output = g_new0 (MsdagFileOutput, 1);

  output->port = g_strdup (port);
  output->name = g_strdup (name);
  if (!(output->kind = msdag_kind_find (name, error)) || !open_file (output, claims, error))
    g_clear_pointer (&output, msdag_file_output_free);
  else
    output->video_caps = output->kind->video_caps;
  return output;
}

void
msdag_file_output_free (MsdagFileOutput *output)
{
  gst_clear_object (&output->encoded);
  msdag_target_free (output->target);
  g_free (output->writer);
  g_free (output->port);
  g_free (output->name);
  g_free (output);
}

const char *
msdag_file_output_get_port (const MsdagFileOutput *output)
{
  return output->port;
}

guint
msdag_file_output_list_media (const MsdagFileOutput *output)
{
  return output->kind->media;
}

gboolean
msdag_file_output_is_film (const MsdagFileOutput *output)
{
  return output->kind->is_film;
}

void
msdag_file_output_keep_16_bits (MsdagFileOutput *output)
{
  if (output->kind->deep_caps)
    output->video_caps = output->kind->deep_caps;
}

static GstElement *
add_line (MsdagFileOutput *output, GstBin *pipeline, const char *line, GError **error)
{
  GstElement *bin = msdag_elements_add_line (pipeline, line, error);

  if (bin)
    msdag_elements_set_subject (bin, "write", output->name);
  return bin;
}

static gboolean
add_end (MsdagFileOutput *output, GstBin *pipeline, GError **error)
{
  GstElement *sink = msdag_elements_add (pipeline, output->writer ? "fakesink" : "fdsink", error);

  if (!sink)
    return FALSE;
  g_object_set (sink, "sync", FALSE, "async", FALSE, "enable-last-sample", FALSE, NULL);
  msdag_elements_set_subject (sink, "write", output->name);
  if (output->writer) {
    msdag_writer_attach (output->writer, sink);
    output->end = sink;
    return TRUE;
  }
  g_object_set (sink, "fd", output->descriptor, NULL);
  if (!(output->end = msdag_elements_add (pipeline, output->kind->muxer, error)))
    return FALSE;
  msdag_elements_set_subject (output->end, "write", output->name);
  return msdag_elements_link (output->end, sink, error);
}

static gboolean
is_upright (GstPad *pad)
{
  gboolean upright = TRUE;

  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, i);
    g_autofree char *orientation = NULL;
    GstTagList *tags;

    if (!event)
      return upright;
    gst_event_parse_tag (event, &tags);
    if (gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation))
      upright &= g_str_equal (orientation, "rotate-0");
  }
}

/* A frame that passed through a graph may still lie on its side, and any `pad` turns it upright.
 * H.264 needs even sides of at least one block. */
static char *
describe_encoding (const MsdagFileOutput *output, GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const gboolean is_film = output->kind->is_film;
  GString *line = g_string_new (NULL);
  GstVideoInfo video;

  gst_video_info_from_caps (&video, caps);
  if (!is_upright (pad) ||
      (is_film && ((video.width | video.height) % 2 || MIN (video.width, video.height) < 16)))
    g_string_printf (line,
        "msdagbin backend=cpu dag=\"def lack(n) = %s; "
        "pad(in, 0, 0, lack(width(in)), lack(height(in)))\" ! ",
        is_film ? "max(n % 2, 16 - n)" : "0 * n");
  if (is_film)
    g_string_append (line, "videoscale ! capsfilter name=" STEADY " ! ");
  return g_string_free (
      g_string_append (line, output->encoder ? output->encoder : "identity"), FALSE);
}

/* A film keeps the size and the colorimetry of its first frame, as players expect. */
static GstPadProbeReturn
keep_first_caps (GstPad *pad, GstPadProbeInfo *info, gpointer filter)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  caps = gst_caps_make_writable (caps);
  gst_structure_remove_field (gst_caps_get_structure (caps, 0), "framerate");
  g_object_set (filter, "caps", caps, NULL);
  if (!GST_BUFFER_DURATION_IS_VALID (info->data)) { /* a still picture */
    info->data = gst_buffer_make_writable (info->data);
    GST_BUFFER_DURATION (info->data) = STILL_TIME;
  }
  return GST_PAD_PROBE_REMOVE;
}

static gboolean
start_encoder (MsdagFileOutput *output, GstPad *pad, GError **error)
{
  g_autofree char *line = describe_encoding (output, pad);
  GstElement *encoder = add_line (output, GST_BIN (GST_OBJECT_PARENT (output->end)), line, error);

  if (!encoder || !msdag_elements_link (encoder, output->encoded, error))
    return FALSE;

  g_autoptr (GstElement) filter = gst_bin_get_by_name (GST_BIN (encoder), STEADY);
  if (filter)
    gst_pad_add_probe (
        filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, keep_first_caps, filter, NULL);
  gst_element_sync_state_with_parent (encoder);
  return msdag_elements_link (pad, encoder, error);
}

/* The size and the orientation are known only with the first frame. */
static GstPadProbeReturn
add_video_encoder (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  MsdagFileOutput *output = data;
  g_autoptr (GError) error = NULL;

  if (GST_IS_EVENT (info->data) && GST_EVENT_TYPE (info->data) != GST_EVENT_EOS)
    return GST_PAD_PROBE_OK;
  if (GST_IS_EVENT (info->data))
    g_set_error (&error, MSDAG_ERROR, MSDAG_ERROR_FORMAT,
        "Cannot write %s: the stream ended before its first frame", output->name);
  else
    start_encoder (output, pad, &error);
  if (error)
    msdag_elements_post_error (output->end, error);
  return GST_PAD_PROBE_REMOVE;
}

/* Without an encoder the writer is linked from the start, and only a frame on its side needs more.
 */
static GstPadProbeReturn
turn_upright (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  MsdagFileOutput *output = data;
  g_autoptr (GError) error = NULL;

  if (!is_upright (pad) && gst_pad_unlink (pad, output->encoded) &&
      !start_encoder (output, pad, &error))
    msdag_elements_post_error (output->end, error);
  return GST_PAD_PROBE_REMOVE;
}

/* The launch line up to the video encoder, or for other media up to the muxer or the writer. */
static char *
describe_start (const MsdagFileOutput *output, MsdagMedia media, gboolean converts,
    gboolean is_coded, GError **error)
{
  const MsdagKind *kind = output->kind;
  const char *caps = media == MSDAG_MEDIA_VIDEO ? output->video_caps
      : media == MSDAG_MEDIA_AUDIO              ? kind->audio_caps
                                                : NULL;

  if (is_coded)
    return g_strdup (LONG_QUEUE);
  if (media == MSDAG_MEDIA_AUDIO && kind->audio_encoders) {
    const char *encoder = msdag_elements_choose (kind->audio_encoders, "AAC", error);

    return encoder ? g_strdup_printf (LONG_QUEUE " ! audioconvert ! audioresample ! %s", encoder)
                   : NULL;
  }
  return g_strdup_printf ("%s%scapsfilter caps=\"%s\"",
      !converts && kind->is_film ? LONG_QUEUE " ! " : "", !converts && caps ? CONVERTER " ! " : "",
      caps ? caps : "ANY");
}

static GstPad *
get_end_pad (const MsdagFileOutput *output, MsdagMedia media)
{
  if (!output->kind->is_film)
    return gst_element_get_static_pad (output->end, "sink");
  return gst_element_request_pad_simple (
      output->end, media == MSDAG_MEDIA_VIDEO ? "video_%u" : "audio_%u");
}

static GstPadProbeReturn
note_end (GstPad *pad, GstPadProbeInfo *info, gpointer output)
{
  if (GST_EVENT_TYPE (info->data) == GST_EVENT_EOS)
    ((MsdagFileOutput *) output)->has_ended = TRUE;
  return GST_PAD_PROBE_OK;
}

/* The muxer takes its streams in step, so what comes after the result's end lies beyond it. */
static GstPadProbeReturn
drop_if_cut (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  MsdagFileOutput *output = data;

  return output->is_cut && output->has_ended ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

void
msdag_file_output_cut (MsdagFileOutput *output)
{
  output->is_cut = TRUE;
}

gboolean
msdag_file_output_add (MsdagFileOutput *output, GstBin *pipeline, GstPad *pad, MsdagMedia media,
    gboolean converts, gboolean is_coded, GError **error)
{
  const MsdagKind *kind = output->kind;
  const gboolean is_result = output->end == NULL;

  if (!msdag_kind_check (kind, output->name, media, error) ||
      (is_result && !add_end (output, pipeline, error)))
    return FALSE;

  g_autofree char *line = describe_start (output, media, converts, is_coded, error);
  GstElement *start = line ? add_line (output, pipeline, line, error) : NULL;
  if (!start || !msdag_elements_link (pad, start, error))
    return FALSE;

  g_autoptr (GstPad) source = gst_element_get_static_pad (start, "src");
  g_autoptr (GstPad) end = get_end_pad (output, media);
  if (is_result)
    gst_pad_add_probe (end, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, note_end, output, NULL);
  else
    gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, drop_if_cut, output, NULL);
  if (media != MSDAG_MEDIA_VIDEO)
    return msdag_elements_link (source, end, error);
  output->encoded = g_steal_pointer (&end);
  if (!kind->video_encoders) {
    gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_BUFFER, turn_upright, output, NULL);
    return msdag_elements_link (source, output->encoded, error);
  }
  output->encoder = msdag_elements_choose (kind->video_encoders, kind->video_codec, error);
  gst_pad_add_probe (source, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, add_video_encoder, output, NULL);
  return output->encoder != NULL;
}

gboolean
msdag_file_output_finish (MsdagFileOutput *output, GError **error)
{
  if (output->kind->is_wav && !msdag_wav_widen (output->descriptor))
    return msdag_target_fail (output->target, error);
  return (!output->writer || msdag_writer_finish (output->writer, error)) &&
      msdag_target_close (output->target, error);
}

gboolean
msdag_file_output_commit (MsdagFileOutput *output, GError **error)
{
  return msdag_target_commit (output->target, error);
}
