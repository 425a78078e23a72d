/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that upstream is offered: those from which the graph makes what downstream takes. */
#include "input/offers.h"

#include "media/caps.h"
#include "media/sizes.h"
#include "memory/gpu.h"
#include "output/src-pad.h"
#include "program/compile.h"

/* The name of every output's caps. */
static GstStaticCaps any_output = GST_STATIC_CAPS (
    MSDAG_VIDEO_CAPS "(ANY); " MSDAG_AUDIO_CAPS "; " MSDAG_TENSOR_CAPS "; " MSDAG_BYTES_CAPS
                     "; " MSDAG_UNPARSED_AUDIO_CAPS "; " MSDAG_UNPARSED_VIDEO_CAPS);

/* What one graph can take. */
typedef struct {
  GstCaps *all;
  /* Those of `all` that have a size and a rate which downstream takes, where an output keeps its
   * input's. The others are accepted too, so that a mismatch gets an error that says why. */
  GstCaps *fitting;
} Offer;

static void
clear_offer (Offer *offer)
{
  gst_clear_caps (&offer->all);
  gst_clear_caps (&offer->fitting);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Offer, clear_offer)

gboolean
msdag_offers_may_use_cuda (const MsdagOffers *self)
{
  g_autoptr (MsdagOpenBackend) backend = msdag_running_get_backend (self->running);
  gboolean on_gpu = backend ? msdag_open_backend_is_cuda (backend)
                            : msdag_settings_get (self->settings).backend != MSDAG_CHOICE_CPU;

  return on_gpu && msdag_gpu_is_usable ();
}

static gboolean
names_cuda (const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    if (msdag_caps_names_cuda (caps, i))
      return TRUE;
  return FALSE;
}

/* A table from the name of each linked output to what downstream of it takes. */
static GHashTable *
ask_outputs (const MsdagOffers *self, const MsdagGraph *graph)
{
  g_autoptr (GPtrArray) pads = msdag_queues_list_pads (&self->output_side->queues);
  g_autoptr (GstCaps) filter = gst_static_caps_get (&any_output);
  GHashTable *downstream =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) gst_caps_unref);

  for (guint i = 0; i < pads->len; i++) {
    MsdagSrcPad *pad = g_ptr_array_index (pads, i);
    if (gst_pad_is_linked (&pad->pad) &&
        (&pad->pad != self->output_side->src || msdag_graph_has_out (graph)))
      g_hash_table_insert (
          downstream, g_strdup (pad->name), msdag_pad_ask_peer (&pad->pad, filter));
  }
  return downstream;
}

/* Narrows `fitting`, which is input of one media, to what suits every output. Returns FALSE if some
 * output would be of a media that downstream does not take. */
static gboolean
fit_outputs (GstCaps **fitting, const MsdagSignature *signature, MsdagMedia media,
    GHashTable *downstream, gboolean may_turn)
{
  GHashTableIter iter;
  gpointer name, taken;

  g_hash_table_iter_init (&iter, downstream);
  while (g_hash_table_iter_next (&iter, &name, &taken)) {
    const MsdagOutputKind *kind = msdag_signature_find_output (signature, media, name);

    if (!(msdag_caps_list_media (taken) & msdag_signature_list_media (signature, media, name)))
      return FALSE;
    if (kind && (kind->keeps_size || kind->keeps_rate))
      gst_caps_take (fitting,
          msdag_sizes_narrow (*fitting, taken, kind->keeps_size, kind->keeps_rate, may_turn));
  }
  return TRUE;
}

/* Tensors are read as video is, but a picture that is made from them may leave as either. */
static gboolean
tensors_fit_outputs (const MsdagSignature *signature, GHashTable *downstream)
{
  GHashTableIter iter;
  gpointer name, taken;

  g_hash_table_iter_init (&iter, downstream);
  while (g_hash_table_iter_next (&iter, &name, &taken))
    if (!msdag_caps_names_tensors (taken) &&
        !(msdag_caps_list_media (taken) &
            msdag_signature_list_media (signature, MSDAG_MEDIA_VIDEO, name)))
      return FALSE;
  return TRUE;
}

/* An orientation tag may yet turn the picture. But if downstream has stopped taking what an upright
 * stream gives, that stream needs another size. */
static gboolean
may_be_turned (const MsdagOffers *self, GHashTable *downstream)
{
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (self->running);

  return !compiled || compiled->input.spec.orientation.transpose ||
      msdag_compiled_graph_suits (compiled, downstream);
}

/* What the graph's outputs allow. If no input suits them, then all that the graph itself takes, so
 * that the user sees an error that says why, and no failed link. */
static Offer
offer_for_outputs (const MsdagOffers *self, MsdagParsedGraph *parsed, gboolean with_cuda)
{
  const MsdagSignature *signature = msdag_parsed_graph_get_signature (parsed);
  g_autoptr (GHashTable) downstream = ask_outputs (self, parsed->graph);
  const gboolean may_turn = may_be_turned (self, downstream);
  g_autoptr (GstCaps) unsuited = gst_caps_new_empty ();
  Offer offer = { gst_caps_new_empty (), gst_caps_new_empty () };

  for (MsdagMedia media = MSDAG_MEDIA_VIDEO; media <= MSDAG_MEDIA_BYTES; media++) {
    if (!msdag_signature_takes (signature, media))
      continue;

    GstCaps *all = msdag_caps_new_input (media, with_cuda);
    g_autoptr (GstCaps) fitting = gst_caps_ref (all);
    if (fit_outputs (&fitting, signature, media, downstream, may_turn)) {
      offer.all = gst_caps_merge (offer.all, all);
      offer.fitting = gst_caps_merge (offer.fitting, g_steal_pointer (&fitting));
    } else {
      unsuited = gst_caps_merge (unsuited, all);
    }
  }

  const gboolean none_suits = gst_caps_is_empty (offer.all);
  if (none_suits)
    gst_caps_replace (&offer.all, unsuited);
  if (!msdag_signature_takes (signature, MSDAG_MEDIA_VIDEO))
    return offer;

  const gboolean tensors_suit = tensors_fit_outputs (signature, downstream);
  if (tensors_suit)
    offer.fitting =
        gst_caps_merge (offer.fitting, msdag_caps_new_input (MSDAG_MEDIA_TENSOR, FALSE));
  if (tensors_suit || none_suits)
    offer.all = gst_caps_merge (offer.all, msdag_caps_new_input (MSDAG_MEDIA_TENSOR, FALSE));
  return offer;
}

/* Input that passes through is never downloaded, so it may be CUDA memory only if downstream names
 * that, or is not linked yet. `passing` is what downstream takes within `filter`, which may be
 * NULL. */
static gboolean
takes_cuda (const MsdagOffers *self, const MsdagParsedGraph *parsed, const GstCaps *passing,
    const GstCaps *filter)
{
  if (msdag_graph_has_out (parsed->graph) || !gst_pad_is_linked (self->output_side->src))
    return msdag_offers_may_use_cuda (self);
  if (!names_cuda (passing) || !msdag_offers_may_use_cuda (self))
    return FALSE;

  /* A sink that takes any caps repeats the filter. */
  g_autoptr (GstCaps) own = filter ? gst_pad_peer_query_caps (self->output_side->src, NULL) : NULL;
  return !own || names_cuda (own);
}

/* A graph that does not parse takes anything, so the user sees its error and no failed link. */
static GstCaps *
list_caps (const MsdagOffers *self, MsdagParsedGraph *parsed, GstCaps *filter)
{
  if (!parsed)
    return gst_caps_new_any ();

  /* Input that passes through must suit downstream as it is, and in downstream's order. */
  g_autoptr (GstCaps) taken = msdag_graph_has_out (parsed->graph)
      ? gst_caps_new_any ()
      : msdag_pad_ask_peer (self->output_side->src, filter);
  g_auto (Offer) offer = offer_for_outputs (self, parsed, takes_cuda (self, parsed, taken, filter));
  g_autoptr (GstCaps) caps = gst_caps_ref (offer.fitting);

  /* If upstream can make what fits, it is offered only that. Otherwise a converter would idle. */
  if (!filter || !gst_caps_can_intersect (filter, caps))
    caps = gst_caps_merge (caps, gst_caps_ref (offer.all));
  return gst_caps_intersect_full (taken, caps, GST_CAPS_INTERSECT_FIRST);
}

static gboolean
accepts (const MsdagOffers *self, MsdagParsedGraph *parsed, GstCaps *caps, gboolean may_convert)
{
  if (!parsed)
    return TRUE;

  g_auto (Offer) offer = offer_for_outputs (self, parsed, takes_cuda (self, parsed, caps, caps));
  return gst_caps_can_intersect (caps, offer.all) &&
      (msdag_graph_has_out (parsed->graph) || may_convert ||
          gst_pad_peer_query_accept_caps (self->output_side->src, caps));
}

/* Until a new graph has taken over, the caps of the running graph must still be accepted. */
void
msdag_offer_caps (const MsdagOffers *self, GstQuery *query)
{
  g_autoptr (MsdagParsedGraph) wanted = msdag_graph_properties_get (self->graph);
  g_autoptr (MsdagParsedGraph) running = msdag_running_get_parsed (self->running);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) caps = list_caps (self, wanted, filter);
  if (running && running != wanted)
    caps = gst_caps_merge (list_caps (self, running, filter), caps);
  msdag_caps_answer (query, caps);
}

gboolean
msdag_offers_include (const MsdagOffers *self, GstCaps *caps, gboolean in_change)
{
  g_autoptr (MsdagParsedGraph) wanted = msdag_graph_properties_get (self->graph);
  g_autoptr (MsdagParsedGraph) running = msdag_running_get_parsed (self->running);
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (self->running);

  /* The source pads convert until upstream has followed a change, so no buffer on its way is lost.
   */
  if (compiled && msdag_caps_equal (caps, compiled->input.caps))
    return TRUE;
  return accepts (self, wanted, caps, in_change) ||
      (running && running != wanted && accepts (self, running, caps, in_change));
}
