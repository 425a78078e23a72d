/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that a source pad says it can have: what the graph makes of what upstream offers.
 *
 * Until the graph has been compiled for an input, that is all caps of the right media. So a muxer
 * gives the right pad, and a wrong size or rate gets an error that names it, not a failed link. */
#include "element/output-caps.h"

#include "media/caps.h"
#include "media/sizes.h"

typedef struct {
  MsdagBin *bin;
  const char *output;
  GstCaps *filter;
} Question;

/* The media of the output for the first input of its kind that upstream offers, as a bit; or 0. */
static guint
try_upstream (const Question *question, const MsdagGraph *graph, GstCaps *offered, MsdagMedia media)
{
  g_autoptr (GstCaps) all = msdag_caps_new_input (media, TRUE);
  g_autoptr (GstCaps) caps = gst_caps_intersect_full (offered, all, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (MsdagIr) ir = NULL;
  g_autoptr (GError) error = NULL;
  MsdagFormat input;

  if (media == MSDAG_MEDIA_BYTES || gst_caps_is_empty (caps))
    return 0;
  caps = gst_caps_fixate (caps);
  if (msdag_format_read (&input, caps, media, &error))
    ir = msdag_graph_lower (graph, &input.spec, &error);
  gst_clear_caps (&input.caps);
  for (guint i = 0; ir && i < ir->outputs->len; i++) {
    const MsdagOutput *output = g_ptr_array_index (ir->outputs, i);
    if (g_str_equal (output->name, question->output))
      return 1u << output->spec.media;
  }
  return 0;
}

/* A bit for each media that the output may have when the input is `media`. */
static guint
list_media (const Question *question, MsdagParsedGraph *parsed, const MsdagCompiledGraph *compiled,
    GstCaps *offered, MsdagMedia media)
{
  const MsdagSignature *signature = msdag_parsed_graph_get_signature (parsed);
  const guint possible = msdag_signature_list_media (signature, media, question->output);

  if (msdag_signature_find_output (signature, media, question->output))
    return possible;
  if (compiled && compiled->input.spec.media == media)
    return 1u << msdag_compiled_graph_get_format (compiled, question->output)->spec.media;

  const guint tried = try_upstream (question, parsed->graph, offered, media);
  return tried ? tried : possible;
}

/* A bit for each media that the graph takes and upstream offers. If there is none, the trouble is
 * at the sink pad, and these are all that the graph takes. */
static guint
list_inputs (MsdagParsedGraph *parsed, const GstCaps *offered)
{
  guint taken = 0;

  for (MsdagMedia media = MSDAG_MEDIA_VIDEO; media <= MSDAG_MEDIA_BYTES; media++)
    if (msdag_signature_takes (msdag_parsed_graph_get_signature (parsed), media))
      taken |= 1u << media;

  const guint both = taken & msdag_caps_list_input_media (offered);
  return both ? both : taken;
}

/* `compiled` is NULL, or is `parsed` for the present input. */
static GstCaps *
list_results (
    const Question *question, MsdagParsedGraph *parsed, const MsdagCompiledGraph *compiled)
{
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (&question->bin->sink->pad, NULL);
  GstCaps *caps = gst_caps_new_empty ();

  if (compiled) {
    const MsdagCompiledOutput *output =
        &compiled->outputs[msdag_compiled_graph_find_output (compiled, question->output)];
    if (output->format.caps)
      caps = gst_caps_merge (caps, gst_caps_ref (output->format.caps));
    caps = gst_caps_merge (caps, gst_caps_ref (output->choices));
    if (compiled->input.spec.media == MSDAG_MEDIA_BYTES ||
        msdag_sizes_are_settled (offered, compiled->input.caps))
      return caps;
  }

  const guint inputs = list_inputs (parsed, offered);
  for (MsdagMedia input = MSDAG_MEDIA_VIDEO; input <= MSDAG_MEDIA_BYTES; input++) {
    if (!(inputs >> input & 1))
      continue;

    guint results = list_media (question, parsed, compiled, offered, input);
    if (input == MSDAG_MEDIA_VIDEO && msdag_caps_names_tensors (offered))
      results |= 1u << MSDAG_MEDIA_TENSOR;

    const gboolean with_cuda =
        input == MSDAG_MEDIA_VIDEO && msdag_offers_may_use_cuda (&question->bin->sink->offers);
    for (MsdagMedia result = MSDAG_MEDIA_VIDEO; result <= MSDAG_MEDIA_TENSOR; result++)
      if (results >> result & 1)
        caps = gst_caps_merge (caps, msdag_caps_new_output (result, with_cuda));
  }
  return caps;
}

/* What upstream offers, in its own order, as far as the graph takes it. */
static GstCaps *
list_passing (const Question *question, MsdagParsedGraph *parsed)
{
  const MsdagSignature *signature = msdag_parsed_graph_get_signature (parsed);
  const gboolean with_cuda = msdag_offers_may_use_cuda (&question->bin->sink->offers);
  g_autoptr (GstCaps) offered =
      gst_pad_peer_query_caps (&question->bin->sink->pad, question->filter);
  g_autoptr (GstCaps) taken = gst_caps_new_empty ();

  for (MsdagMedia media = MSDAG_MEDIA_VIDEO; media <= MSDAG_MEDIA_BYTES; media++)
    if (msdag_signature_takes (signature, media))
      taken = gst_caps_merge (taken, msdag_caps_new_input (media, with_cuda));
  if (msdag_signature_takes (signature, MSDAG_MEDIA_VIDEO))
    taken = gst_caps_merge (taken, msdag_caps_new_input (MSDAG_MEDIA_TENSOR, FALSE));
  return gst_caps_intersect_full (offered, taken, GST_CAPS_INTERSECT_FIRST);
}

/* A graph that does not parse, or lacks the output, gets its own message and no failed link. */
static GstCaps *
list_caps (const Question *question, MsdagParsedGraph *parsed, const MsdagCompiledGraph *compiled)
{
  const gboolean is_main = g_str_equal (question->output, MSDAG_MAIN_OUTPUT);

  if (parsed && is_main && !msdag_graph_has_out (parsed->graph))
    return list_passing (question, parsed);
  if (parsed &&
      (is_main || g_strv_contains (msdag_graph_get_outputs (parsed->graph), question->output)))
    return list_results (question, parsed, compiled);
  return gst_pad_get_pad_template_caps (question->bin->output_side.src);
}

gboolean
msdag_bin_answer_output_caps (MsdagBin *self, const char *output, GstQuery *query)
{
  g_autoptr (MsdagParsedGraph) wanted = msdag_graph_properties_get (&self->graph);
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (&self->running);
  Question question = { self, output };

  gst_query_parse_caps (query, &question.filter);
  g_autoptr (GstCaps) caps =
      compiled ? list_caps (&question, compiled->parsed, compiled) : gst_caps_new_empty ();
  /* A graph that has been set may take over at any moment. */
  if (!compiled || compiled->parsed != wanted)
    caps = gst_caps_merge (caps, list_caps (&question, wanted, NULL));
  msdag_caps_answer (query, caps);
  return TRUE;
}
