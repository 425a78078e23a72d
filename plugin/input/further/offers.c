/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that upstream of a further input is offered: those of the same kind as `in`. */
#include "input/further/offers.h"

#include "input/further/waiting.h"
#include "media/caps.h"

static gboolean
is_unpacked (const MsdagGraph *graph, const char *name)
{
  const int input = msdag_graph_find_input (graph, name);

  return input > 0 && msdag_graph_unpacks (graph, input);
}

gboolean
msdag_further_is_unpacked (const MsdagOffers *offers, const MsdagFurtherQueue *queue)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (offers->graph);

  return parsed && is_unpacked (parsed->graph, queue->name);
}

/* What `in` has, or may get. An element such as deinterleave that feeds both pads asks this one in
 * turn, and then gets ANY. */
static GstCaps *
get_lead_caps (GstPad *lead)
{
  static _Thread_local gboolean is_asking;
  GstCaps *caps = gst_pad_get_current_caps (lead);

  if (caps || is_asking)
    return caps ? caps : gst_caps_new_any ();
  is_asking = TRUE;
  g_autoptr (GstCaps) possible = gst_pad_peer_query_caps (lead, NULL);
  caps = gst_pad_query_caps (lead, possible);
  is_asking = FALSE;
  return caps;
}

/* The one rate that all of `caps` have, or 0. */
static int
find_rate (const GstCaps *caps)
{
  int common = 0, rate;

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    if (!gst_structure_get_int (gst_caps_get_structure (caps, i), "rate", &rate) ||
        (i > 0 && rate != common))
      return 0;
    common = rate;
  }
  return common;
}

/* The rate that `in` has or will have, or 0. If upstream can choose, as a resampler can, what it is
 * offered must not depend on which of the two starts sooner. */
static int
find_lead_rate (
    MsdagFurtherQueues *all, const MsdagGraph *graph, const GstCaps *lead, const GstCaps *filter)
{
  const gboolean has_choice = filter && msdag_caps_list_media (filter) == 1u << MSDAG_MEDIA_AUDIO &&
      find_rate (filter) == 0;
  const int rate = find_rate (lead);

  if (msdag_graph_unpacks (graph, 0))
    return (int) MIN (msdag_ratio_value (msdag_graph_find_unpacked_rate (graph)), G_MAXINT);
  return rate > 0 ? rate : msdag_wait_for_rate (all, has_choice);
}

static GstCaps *
list_audio (int rate)
{
  GstCaps *caps = msdag_caps_new_input (MSDAG_MEDIA_AUDIO, FALSE);

  if (rate > 0)
    gst_caps_set_simple (caps, "rate", G_TYPE_INT, rate, NULL);
  return caps;
}

static GstCaps *
list_pictures (const MsdagOffers *offers)
{
  return gst_caps_merge (
      msdag_caps_new_input (MSDAG_MEDIA_VIDEO, msdag_offers_may_use_cuda (offers)),
      msdag_caps_new_input (MSDAG_MEDIA_TENSOR, FALSE));
}

static GstCaps *
list_suitable (const MsdagOffers *offers, MsdagParsedGraph *parsed, MsdagFurtherQueues *all,
    const GstCaps *filter)
{
  const MsdagSignature *signature = msdag_parsed_graph_get_signature (parsed);
  g_autoptr (GstCaps) lead = get_lead_caps (all->lead);
  const guint media = msdag_caps_list_input_media (lead);
  GstCaps *caps = gst_caps_new_empty ();

  if (msdag_signature_takes (signature, MSDAG_MEDIA_VIDEO) && (media >> MSDAG_MEDIA_VIDEO & 1))
    caps = gst_caps_merge (caps, list_pictures (offers));
  if (msdag_signature_takes (signature, MSDAG_MEDIA_BYTES) ||
      (msdag_signature_takes (signature, MSDAG_MEDIA_AUDIO) && (media >> MSDAG_MEDIA_AUDIO & 1)))
    caps = gst_caps_merge (caps, list_audio (find_lead_rate (all, parsed->graph, lead, filter)));
  return caps;
}

/* If upstream can make nothing that suits, it is offered all that the element reads, so that the
 * user sees an error that says why, and no failed link. But a link that is made while running may
 * be to any stream of a demuxer, and must fail for the other media. */
gboolean
msdag_further_offer_caps (
    const MsdagOffers *offers, const MsdagFurtherQueue *queue, GstQuery *query)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (offers->graph);
  g_autoptr (GstCaps) caps = NULL;
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  if (!parsed || is_unpacked (parsed->graph, queue->name)) {
    msdag_caps_answer (query, GST_CAPS_ANY);
    return TRUE;
  }
  caps = list_suitable (offers, parsed, queue->all, filter);
  if (!filter || !gst_caps_can_intersect (filter, caps)) {
    const gboolean is_choosing =
        !filter && gst_pad_is_active (queue->all->lead) && !gst_caps_is_empty (caps);
    const guint media = is_choosing ? msdag_caps_list_media (caps) : G_MAXUINT;

    if (media >> MSDAG_MEDIA_VIDEO & 1)
      caps = gst_caps_merge (caps, list_pictures (offers));
    if (media >> MSDAG_MEDIA_AUDIO & 1)
      caps = gst_caps_merge (caps, msdag_caps_new_input (MSDAG_MEDIA_AUDIO, FALSE));
  }
  msdag_caps_answer (query, caps);
  return TRUE;
}
