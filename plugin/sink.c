/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sink pad: the buffers, events and queries that come from upstream. */
#include "sink.h"

#include "bin.h"
#include "gpu.h"
#include "offers.h"
#include "outlet.h"
#include "route.h"

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  return msdag_feed_buffer ((MsdagBin *) parent, buffer);
}

static void
push_to_all (MsdagBin *self, GstEvent *event)
{
  g_autoptr (GPtrArray) outlets = msdag_queues_list_outlets (&self->queues);

  for (guint i = 0; i < outlets->len; i++)
    gst_pad_push_event (g_ptr_array_index (outlets, i), gst_event_ref (event));
  gst_event_unref (event);
}

static void
start_flush (MsdagBin *self, GstEvent *event)
{
  msdag_queues_set_flushing (&self->queues, TRUE);
  push_to_all (self, event);
  msdag_bin_close_batch (self);
}

static void
stop_flush (MsdagBin *self, GstEvent *event)
{
  /* An upstream that was linked in the middle of its flush has sent no FLUSH_START. */
  if (!msdag_queues_set_flushing (&self->queues, TRUE)) {
    GstEvent *start = gst_event_new_flush_start ();
    gst_event_set_seqnum (start, gst_event_get_seqnum (event));
    start_flush (self, start);
  }
  msdag_feed_flush (self);
  msdag_queues_discard (&self->queues);
  msdag_qos_reset (&self->qos);
  push_to_all (self, event);
  msdag_queues_set_flushing (&self->queues, FALSE);
}

/* The same stream may be announced again, as when upstream is linked anew. */
static gboolean
starts_new_stream (MsdagBin *self, GstEvent *event)
{
  g_autoptr (GstEvent) last = gst_pad_get_sticky_event (self->sink, GST_EVENT_STREAM_START, 0);
  const char *id, *last_id = NULL;

  gst_event_parse_stream_start (event, &id);
  if (last)
    gst_event_parse_stream_start (last, &last_id);
  return g_strcmp0 (id, last_id) != 0;
}

static void
end_stream (MsdagBin *self)
{
  msdag_feed_finish (self);
  /* Reports must be on the bus before EOS is, even when no sink waits for `src`. */
  if (self->setup && self->setup->reports && !gst_pad_is_linked (&self->src->pad))
    msdag_queues_drain (&self->queues, self->src);
}

static void
follow_event (MsdagBin *self, GstEvent *event)
{
  const GstSegment *segment;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_STREAM_START:
      if (starts_new_stream (self, event))
        msdag_feed_finish (self);
      msdag_queues_forget_eos (&self->queues);
      break;
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      msdag_timeline_set_segment (&self->feed.timeline, segment);
      msdag_queues_forget_eos (&self->queues);
      break;
    case GST_EVENT_GAP:
      self->feed.timeline.jumped = TRUE;
      break;
    case GST_EVENT_EOS:
      end_stream (self);
      break;
    default:
      break;
  }
}

static GstFlowReturn
queue_event (MsdagBin *self, GstEvent *event)
{
  gboolean is_gap = GST_EVENT_TYPE (event) == GST_EVENT_GAP;

  if (self->attention)
    msdag_route_bind (self);
  follow_event (self, event);
  msdag_bin_close_batch (self);
  msdag_route_event (self, event);
  if (is_gap && self->setup &&
      msdag_queues_wait_for_room (&self->queues, self->setup) == GST_FLOW_FLUSHING)
    return GST_FLOW_FLUSHING;
  return GST_FLOW_OK;
}

static GstFlowReturn
set_caps (MsdagBin *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  GstFlowReturn flow = msdag_feed_set_caps (self, caps);
  gst_event_unref (event);
  return flow;
}

static GstFlowReturn
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  MsdagBin *self = (MsdagBin *) parent;

  GST_DEBUG_OBJECT (self, "%" GST_PTR_FORMAT, event);
  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      start_flush (self, event);
      return GST_FLOW_OK;
    case GST_EVENT_FLUSH_STOP:
      stop_flush (self, event);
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
drain_downstream (GstPad *pad, gpointer query)
{
  gst_pad_peer_query (pad, query);
  return FALSE;
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  MsdagBin *self = (MsdagBin *) parent;

  if (GST_QUERY_IS_SERIALIZED (query) && msdag_feed_drain (self) != GST_FLOW_OK)
    return FALSE;
  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return msdag_offer_caps (self, query);
    case GST_QUERY_ACCEPT_CAPS:
      return msdag_offer_accept_caps (self, query);
    case GST_QUERY_ALLOCATION:
      return msdag_offer_allocation (self, query);
    case GST_QUERY_DRAIN:
      gst_pad_forward (pad, drain_downstream, query);
      return TRUE;
    default:
      return msdag_gpu_answer_context (self, query) || gst_pad_query_default (pad, parent, query);
  }
}

static gboolean
activate (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  msdag_queues_set_flushing (&((MsdagBin *) parent)->queues, !active);
  return TRUE;
}

GstPad *
msdag_sink_new (GstPadTemplate *template)
{
  GstPad *pad = gst_pad_new_from_template (template, "sink");

  gst_pad_set_chain_function (pad, chain);
  gst_pad_set_event_full_function (pad, handle_event);
  gst_pad_set_query_function (pad, handle_query);
  gst_pad_set_activatemode_function (pad, activate);
  return pad;
}
