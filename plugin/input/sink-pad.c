/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pad `sink`: the buffers, events and queries that come from upstream. */
#include "input/sink-pad.h"

#include "input/allocation.h"
#include "input/breaks.h"
#include "input/further/seek.h"
#include "input/refusal.h"
#include "input/replace/renegotiate.h"
#include "input/submit.h"
#include "output/enqueue.h"

typedef GstPadClass MsdagSinkPadClass;
GType msdag_sink_pad_get_type (void);
G_DEFINE_TYPE (MsdagSinkPad, msdag_sink_pad, GST_TYPE_PAD)

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return msdag_chain_buffer (&((MsdagSinkPad *) pad)->chain, buffer);
}

static void
set_flushing (MsdagFeed *feed, gboolean flushing)
{
  MsdagFurtherQueues *further = &feed->aligner->queues;

  msdag_further_queues_set (further, &further->is_flushing, flushing);
  msdag_queues_set_flushing (&feed->output_side->queues, flushing);
}

/* Once `in` has ended, the further inputs are told to end too. `last` is its last such event. */
static void
tell_further (MsdagFeed *feed, GstEventType last)
{
  MsdagFurtherQueues *further = &feed->aligner->queues;

  msdag_further_queues_set (further, &further->has_ended, last == GST_EVENT_EOS);
  msdag_further_queues_set (further, &further->is_segment_done, last == GST_EVENT_SEGMENT_DONE);
}

static void
start_flush (MsdagFeed *feed, GstEvent *event)
{
  set_flushing (feed, TRUE);
  tell_further (feed, GST_EVENT_FLUSH_START);
  msdag_output_side_push_event (feed->output_side, event);
  msdag_running_close_batch (feed->running);
}

static void
stop_flush (MsdagFeed *feed, GstEvent *event)
{
  /* An upstream that was linked in the middle of its flush has sent no FLUSH_START. */
  if (!msdag_queues_set_flushing (&feed->output_side->queues, TRUE)) {
    GstEvent *start = gst_event_new_flush_start ();
    gst_event_set_seqnum (start, gst_event_get_seqnum (event));
    start_flush (feed, start);
  }
  msdag_feed_flush (feed);
  msdag_note_landing (&feed->aligner->queues, event);
  msdag_queues_discard (&feed->output_side->queues);
  msdag_qos_reset (feed->qos);
  msdag_output_side_push_event (feed->output_side, event);
  set_flushing (feed, FALSE);
}

static void
end_stream (MsdagFeed *feed)
{
  const MsdagCompiledGraph *compiled = feed->running->compiled;

  msdag_feed_end_packets (feed, 0);
  msdag_feed_finish (feed);
  msdag_aligner_check_links (feed->aligner);
  tell_further (feed, GST_EVENT_EOS);
  /* Reports must be on the bus before EOS is, even when no sink waits for `src`. */
  if (compiled && compiled->reports && !gst_pad_is_linked (feed->output_side->src))
    msdag_queues_drain (&feed->output_side->queues, feed->output_side->src);
}

/* For an event that begins a stream or a segment. */
static void
go_on (MsdagFeed *feed)
{
  msdag_queues_forget_eos (&feed->output_side->queues);
  tell_further (feed, GST_EVENT_SEGMENT);
  feed->aligner->queues.lead_thread = g_thread_self ();
  feed->aligner->queues.must_survey = TRUE;
}

/* The further inputs move on through a gap too, or they would hold up a demuxer that feeds both. */
static void
follow_gap (MsdagFeed *feed, GstEvent *event)
{
  if (msdag_aligner_is_needed (feed->aligner)) {
    const MsdagSpan span = msdag_feed_measure_gap (feed, event);
    msdag_aligner_wait (feed->aligner, &span, FALSE);
  }
  msdag_breaks_follow_gap (feed, event);
}

static void
follow_event (MsdagSinkPad *self, GstEvent *event)
{
  MsdagFeed *feed = &self->feed;
  MsdagOrientationTags tags = feed->tags;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      if (msdag_event_starts_new_stream (feed->pad, event)) {
        msdag_feed_end_packets (feed, 0);
        msdag_feed_finish (feed);
        msdag_replacer_set_tags (self->replacer, &(MsdagOrientationTags){ 0 });
      }
      go_on (feed);
      break;
    case GST_EVENT_TAG:
      msdag_orientation_tags_follow (&tags, event);
      msdag_replacer_set_tags (self->replacer, &tags);
      break;
    case GST_EVENT_SEGMENT:
      msdag_breaks_follow_segment (feed, event);
      msdag_note_landing (&feed->aligner->queues, event);
      go_on (feed);
      break;
    case GST_EVENT_SEGMENT_DONE:
      msdag_breaks_follow_segment_done (feed);
      tell_further (feed, GST_EVENT_SEGMENT_DONE);
      break;
    case GST_EVENT_GAP:
      follow_gap (feed, event);
      break;
    case GST_EVENT_EOS:
      end_stream (feed);
      break;
    default:
      break;
  }
}

static GstFlowReturn
queue_event (MsdagSinkPad *self, GstEvent *event)
{
  MsdagFeed *feed = &self->feed;
  gboolean is_gap = GST_EVENT_TYPE (event) == GST_EVENT_GAP;

  /* Such events must not overtake the caps. If those are refused, the error is on the bus. */
  if (!GST_EVENT_IS_STICKY (event) || GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    msdag_replacer_settle (self->replacer);
  if (is_gap)
    msdag_replacer_start_without_caps (self->replacer);
  if (self->replacer->attention)
    msdag_feed_bind_outputs (feed);
  follow_event (self, event);
  if (!is_gap)
    msdag_feed_queue_event (feed, event);
  else if (msdag_feed_queue_gap (feed, event, NULL) == GST_FLOW_FLUSHING)
    return GST_FLOW_FLUSHING;
  return GST_FLOW_OK;
}

static GstFlowReturn
set_caps (MsdagSinkPad *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  self->refusing = FALSE;
  msdag_note_lead_caps (&self->feed.aligner->queues, caps);
  GstFlowReturn flow = msdag_replacer_set_caps (self->replacer, caps);
  gst_event_unref (event);
  return flow;
}

static GstFlowReturn
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  MsdagSinkPad *self = (MsdagSinkPad *) pad;

  GST_DEBUG_OBJECT (parent, "%" GST_PTR_FORMAT, event);
  if (GST_EVENT_IS_SERIALIZED (event) && GST_EVENT_TYPE (event) != GST_EVENT_FLUSH_STOP)
    msdag_chain_catch_up (&self->chain);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      start_flush (&self->feed, event);
      return GST_FLOW_OK;
    case GST_EVENT_FLUSH_STOP:
      msdag_chain_drop_deferred (&self->chain);
      stop_flush (&self->feed, event);
      return GST_FLOW_OK;
    case GST_EVENT_CAPS:
      return set_caps (self, event);
    default:
      if (GST_EVENT_IS_SERIALIZED (event))
        return queue_event (self, event);
      return gst_pad_event_default (pad, parent, event) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }
}

static gboolean
answer_caps (MsdagSinkPad *self, GstQuery *query)
{
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (self->feed.running);
  const GstCaps *current = compiled ? compiled->input.caps : NULL;
  GstCaps *filter, *offered;

  msdag_offer_caps (&self->offers, query);
  gst_query_parse_caps (query, &filter);
  gst_query_parse_caps_result (query, &offered);
  if (current && (!filter || gst_caps_can_intersect (filter, current)) &&
      !gst_caps_can_intersect (offered, current))
    self->replacer->has_withdrawn_caps = TRUE;
  return TRUE;
}

static gboolean
answer_accept_caps (MsdagSinkPad *self, GstQuery *query)
{
  GstCaps *caps;

  gst_query_parse_accept_caps (query, &caps);
  const gboolean accepted =
      msdag_offers_include (&self->offers, caps, msdag_replacer_is_in_change (self->replacer));
  g_autoptr (GError) error =
      accepted ? NULL : msdag_refusal_explain (&self->offers, &self->pad, caps);
  if (error && !atomic_exchange (&self->refusing, TRUE))
    msdag_post_error (self->feed.element, error);
  gst_query_set_accept_caps_result (query, accepted);
  return TRUE;
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  MsdagSinkPad *self = (MsdagSinkPad *) pad;

  if (GST_QUERY_IS_SERIALIZED (query))
    msdag_chain_catch_up (&self->chain);
  if (GST_QUERY_TYPE (query) == GST_QUERY_DRAIN) {
    msdag_replacer_settle (self->replacer);
    msdag_running_close_batch (self->feed.running);
    return msdag_queues_drain_downstream (&self->feed.output_side->queues) == GST_FLOW_OK;
  }
  if (GST_QUERY_IS_SERIALIZED (query) && msdag_feed_drain (&self->feed) != GST_FLOW_OK)
    return FALSE;
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return answer_caps (self, query);
    case GST_QUERY_ACCEPT_CAPS:
      return answer_accept_caps (self, query);
    case GST_QUERY_ALLOCATION:
      /* A new pool may follow, and may even have the address of the old one. */
      self->feed.pool = NULL;
      return msdag_offer_allocation (&self->offers, query);
    default:
      return msdag_gpu_answer_context (self->cuda, query) ||
          gst_pad_query_default (pad, parent, query);
  }
}

static gboolean
activate (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  ((MsdagSinkPad *) pad)->refusing = FALSE;
  set_flushing (&((MsdagSinkPad *) pad)->feed, !active);
  return TRUE;
}

static void
msdag_sink_pad_class_init (MsdagSinkPadClass *klass)
{
}

static void
msdag_sink_pad_init (MsdagSinkPad *self)
{
}

MsdagSinkPad *
msdag_sink_pad_new (GstPadTemplate *template, const MsdagFeed *feed, const MsdagOffers *offers,
    MsdagReplacer *replacer, MsdagPipelineContext *cuda)
{
  MsdagSinkPad *self = g_object_new (msdag_sink_pad_get_type (), "name", "sink", "direction",
      GST_PAD_SINK, "template", template, NULL);

  self->feed = *feed;
  self->feed.pad = &self->pad;
  self->offers = *offers;
  self->replacer = replacer;
  self->chain = (MsdagChain){ &self->feed, replacer };
  self->cuda = cuda;
  gst_pad_set_chain_function (&self->pad, chain);
  gst_pad_set_event_full_function (&self->pad, handle_event);
  gst_pad_set_query_function (&self->pad, handle_query);
  gst_pad_set_activatemode_function (&self->pad, activate);
  return self;
}
