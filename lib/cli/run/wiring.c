/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses which stream goes where, and links sources, element and outputs. */
#include "cli/run/job.h"

#include "cli/run/elements.h"

#define VIDEO MSDAG_MEDIA_BIT (MSDAG_MEDIA_VIDEO)
#define AUDIO MSDAG_MEDIA_BIT (MSDAG_MEDIA_AUDIO)
#define BYTES MSDAG_MEDIA_BIT (MSDAG_MEDIA_BYTES)

gboolean
msdag_job_set_graph (MsdagJob *job, const char *path, const char *text, GError **error)
{
  gboolean allow_code;

  g_object_get (job->element, "allow-code", &allow_code, NULL);
  g_object_set (job->element, path ? "location" : "dag", path ? path : text, NULL);
  msdag_graph_unref (job->graph);
  job->graph = path ? msdag_graph_load (path, allow_code, error)
                    : msdag_graph_parse (text, allow_code, error);
  return job->graph != NULL;
}

/* What an input may be. Where the graph takes both, an output that is only sound decides. */
static guint
list_readable (const MsdagJob *job, guint input)
{
  guint media = 0;

  if (msdag_graph_unpacks (job->graph, input))
    return BYTES;
  if (msdag_graph_unpacks (job->graph, 0))
    return AUDIO;
  for (MsdagMedia one = MSDAG_MEDIA_VIDEO; one <= MSDAG_MEDIA_AUDIO; one++)
    media |= msdag_graph_accepts (job->graph, one) ? MSDAG_MEDIA_BIT (one) : 0;
  for (guint i = 0; media & AUDIO && i < job->outputs->len; i++)
    if (msdag_file_output_list_media (job->outputs->pdata[i]) == AUDIO)
      media = AUDIO;
  return media;
}

gboolean
msdag_job_add_sources (MsdagJob *job, GError **error)
{
  MsdagSource *lead = job->sources->pdata[0];

  for (guint i = 0; i < job->outputs->len; i++)
    if (msdag_file_output_is_film (job->outputs->pdata[i]))
      lead->kept = job->no_sound ? VIDEO : VIDEO | AUDIO;
  for (guint i = 0; i < job->sources->len; i++) {
    MsdagSource *source = job->sources->pdata[i];

    source->read = list_readable (job, i);
    if (!msdag_source_add (source, GST_BIN (job->pipeline), error))
      return FALSE;
  }
  return TRUE;
}

/* Near enough to tell what kind of media the graph will make of it. */
static gboolean
guess_spec (const MsdagTrack *stream, MsdagSpec *spec)
{
  const GstStructure *fields = stream->caps ? gst_caps_get_structure (stream->caps, 0) : NULL;
  g_autofree char *text = NULL;
  int a = 0, b = 0;

  if (fields && gst_structure_has_name (fields, "other/tensors")) {
    g_auto (GStrv) sizes = g_strsplit (gst_structure_get_string (fields, "dimensions"), ":", 3);

    text = g_strdup_printf (
        "%s:%sx%sx%s", gst_structure_get_string (fields, "types"), sizes[1], sizes[2], sizes[0]);
  } else if (stream->media == MSDAG_MEDIA_VIDEO) {
    gst_structure_get (fields, "width", G_TYPE_INT, &a, "height", G_TYPE_INT, &b, NULL);
    text = g_strdup_printf ("%s:%dx%d", gst_structure_get_string (fields, "format"), a, b);
  } else if (stream->media == MSDAG_MEDIA_AUDIO) {
    gst_structure_get (fields, "channels", G_TYPE_INT, &a, "rate", G_TYPE_INT, &b, NULL);
    text = g_strdup_printf ("F32LE:%d:%d", a, b);
  }
  return msdag_spec_parse (spec, text ? text : "bytes", NULL);
}

/* Several films may keep one stream, and the graph may read it too, so it goes through a tee. */
static GstPad *
branch (MsdagJob *job, const MsdagTrack *stream, GError **error)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (stream->pad);
  GstElement *tee =
      peer ? GST_PAD_PARENT (peer) : msdag_elements_add (GST_BIN (job->pipeline), "tee", error);

  if (!tee || (!peer && !msdag_elements_link (stream->pad, tee, error)))
    return NULL;
  return gst_element_request_pad_simple (tee, "src_%u");
}

/* A graph may draw a picture of its sound, and a film then keeps that sound too. */
static gboolean
link_stream (
    MsdagJob *job, MsdagSource *source, const MsdagTrack *stream, GstPad *sink, GError **error)
{
  MsdagTrack copy = *stream;

  if (stream->media != MSDAG_MEDIA_AUDIO || !(source->kept & AUDIO))
    return msdag_source_link (source, stream, sink, error);

  g_autoptr (GstPad) pad = copy.pad = branch (job, stream, error);
  return pad && msdag_source_link (source, &copy, sink, error);
}

/* Links each input's stream to the element. `ir` stays NULL without outputs, or if the graph does
 * not suit them, and then the element will say why. */
static const MsdagTrack *
link_inputs (MsdagJob *job, MsdagIr **ir, GError **error)
{
  GstBin *pipeline = GST_BIN (job->pipeline);
  const MsdagTrack *lead = NULL;
  MsdagSpec specs[MSDAG_MAX_INPUTS];
  gboolean are_known = job->outputs->len > 0;

  for (guint i = 0; i < job->sources->len; i++) {
    MsdagSource *source = job->sources->pdata[i];
    const guint media =
        lead && source->read == (VIDEO | AUDIO) ? MSDAG_MEDIA_BIT (lead->media) : source->read;
    const MsdagTrack *stream = msdag_source_find (source, media, error);
    g_autofree char *name =
        lead ? g_strconcat ("sink_", msdag_graph_get_inputs (job->graph)[i - 1], NULL) : NULL;
    g_autoptr (GstPad) sink = name ? gst_element_request_pad_simple (job->element, name)
                                   : gst_element_get_static_pad (job->element, "sink");

    if (!stream)
      return NULL;
    are_known = are_known && guess_spec (stream, &specs[i]);
    if (lead && stream->media == MSDAG_MEDIA_AUDIO) {
      GstElement *resampler =
          msdag_elements_add_line (pipeline, "audioconvert ! audioresample quality=10", error);

      if (!resampler || !msdag_elements_link (resampler, sink, error))
        return NULL;
      gst_object_unref (sink);
      sink = gst_element_get_static_pad (resampler, "sink");
      specs[i].rate = specs[0].rate;
    }
    if (!link_stream (job, source, stream, sink, error))
      return NULL;
    lead = lead ? lead : stream;
  }
  *ir = are_known ? msdag_graph_lower_all (job->graph, specs, NULL) : NULL;
  return lead;
}

static MsdagMedia
find_result (const MsdagIr *ir, const MsdagFileOutput *output, MsdagMedia input)
{
  const guint held = msdag_file_output_list_media (output);

  for (guint i = 0; ir && i < ir->outputs->len; i++) {
    const MsdagOutput *result = ir->outputs->pdata[i];

    if (result->is_report || !g_str_equal (result->name, msdag_file_output_get_port (output)))
      continue;
    /* A picture that came as a tensor leaves as one, unless downstream takes only video. */
    return msdag_spec_has_tensor_frames (msdag_ir_lead (ir)) && held & VIDEO &&
            !(held & MSDAG_MEDIA_BIT (result->spec.media))
        ? MSDAG_MEDIA_VIDEO
        : result->spec.media;
  }
  return ir || held & MSDAG_MEDIA_BIT (input) ? input : (MsdagMedia) g_bit_nth_lsf (held, -1);
}

/* A film keeps all sound tracks beside a result that is video, and the picture beside sound. */
static gboolean
keep_streams (MsdagJob *job, MsdagFileOutput *film, MsdagMedia result, GError **error)
{
  MsdagSource *source = job->sources->pdata[0];
  const guint kept = source->kept & ~MSDAG_MEDIA_BIT (result);
  gboolean has_video = FALSE;

  if (!msdag_source_check_decoders (source, kept, error))
    return FALSE;
  for (guint i = 0; i < source->streams->len && !has_video; i++) {
    const MsdagTrack *stream = &g_array_index (source->streams, MsdagTrack, i);

    if (!(kept & MSDAG_MEDIA_BIT (stream->media)) ||
        (stream->pad == job->lead && stream->media == MSDAG_MEDIA_VIDEO))
      continue;

    g_autoptr (GstPad) pad = branch (job, stream, error);
    if (!pad ||
        !msdag_file_output_add (
            film, GST_BIN (job->pipeline), pad, stream->media, FALSE, stream->is_coded, error))
      return FALSE;
    has_video = stream->media == MSDAG_MEDIA_VIDEO;
  }
  return TRUE;
}

static gboolean
link_output (MsdagJob *job, MsdagFileOutput *output, MsdagMedia result, GError **error)
{
  const char *port = msdag_file_output_get_port (output);
  const gboolean is_main = g_str_equal (port, "out");
  g_autofree char *name = g_strconcat ("src_", port, NULL);
  g_autoptr (GstPad) pad = is_main ? gst_element_get_static_pad (job->element, "src")
                                   : gst_element_request_pad_simple (job->element, name);

  return msdag_file_output_add (output, GST_BIN (job->pipeline), pad, result,
             !is_main || msdag_graph_has_out (job->graph), FALSE, error) &&
      (!msdag_file_output_is_film (output) || keep_streams (job, output, result, error));
}

/* Without any output, something must still take the stream. */
static gboolean
discard_result (MsdagJob *job, GError **error)
{
  GstElement *sink =
      msdag_elements_add_line (GST_BIN (job->pipeline), "fakesink async=false", error);

  return sink && msdag_elements_link (job->element, sink, error);
}

gboolean
msdag_job_connect (MsdagJob *job, GError **error)
{
  g_autoptr (MsdagIr) ir = NULL;

  gst_bin_add (GST_BIN (job->pipeline), job->element);
  const MsdagTrack *lead = link_inputs (job, &ir, error);
  if (!lead)
    return FALSE;
  job->lead = lead->pad;
  for (guint i = 0; i < job->outputs->len; i++) {
    MsdagFileOutput *output = job->outputs->pdata[i];

    if (ir && g_strcmp0 (msdag_ir_lead (ir)->format, "uint16") == 0)
      msdag_file_output_keep_16_bits (output);
    if (!link_output (job, output, find_result (ir, output, lead->media), error))
      return FALSE;
  }
  if (job->outputs->len == 0 && !discard_result (job, error))
    return FALSE;

  /* An element that does not start has posted its error. */
  if (gst_bin_sync_children_states (GST_BIN (job->pipeline)))
    for (guint i = 0; i < job->sources->len; i++)
      msdag_source_release (job->sources->pdata[i]);
  return TRUE;
}
