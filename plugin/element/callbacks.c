/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the element does when its output side calls: errors, latency, and upstream events and
 * queries. */
#include "element/callbacks.h"

#include "element/bin.h"
#include "element/output-caps.h"
#include "input/seek.h"

static GstFlowReturn
job_failed (const GError *error, gpointer bin)
{
  return msdag_stream_error_post (&((MsdagBin *) bin)->error, error);
}

static void
flow_failed (GstFlowReturn flow, gpointer bin)
{
  MsdagBin *self = bin;

  if (!self->error.posted)
    GST_ELEMENT_FLOW_ERROR (self, flow);
}

static void
pads_changed (gpointer bin)
{
  ((MsdagBin *) bin)->replacer.attention = TRUE;
}

static void
latency_changed (gpointer bin)
{
  gst_element_post_message (bin, gst_message_new_latency (bin));
}

/* Takes `event`. A seek that arrives by several pads goes upstream only once. */
static gboolean
forward_seek (MsdagBin *self, GstPad *pad, GstEvent *event)
{
  g_autoptr (GstEvent) seek = event;
  guint32 seqnum = gst_event_get_seqnum (seek);

  GST_OBJECT_LOCK (self);
  gboolean done = self->seek_seqnum == seqnum && self->seek_pad != pad;
  GST_OBJECT_UNLOCK (self);
  if (done)
    return TRUE;
  if (!msdag_seek_inputs (&self->aligner.queues, &self->running, seek))
    return FALSE;

  GST_OBJECT_LOCK (self);
  self->seek_seqnum = seqnum;
  self->seek_pad = pad;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

/* Takes `event`. A pointer event that has no place in the input ends here. */
static gboolean
forward_navigation (MsdagBin *self, const char *output, GstEvent *event)
{
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (&self->running);
  int index = compiled ? msdag_compiled_graph_find_output (compiled, output) : -1;

  if (index >= 0)
    event = msdag_geometry_take_back (&compiled->outputs[index].geometry, event);
  g_clear_pointer (&compiled, msdag_compiled_graph_unref);
  return event && gst_pad_push_event (&self->sink->pad, event);
}

static void
send_further (MsdagBin *self, GstEvent *event)
{
  g_autoptr (GPtrArray) pads = msdag_further_queues_list_pads (&self->aligner.queues, FALSE);

  for (guint i = 0; i < pads->len; i++)
    gst_pad_push_event (g_ptr_array_index (pads, i), gst_event_ref (event));
}

static gboolean
handle_event (GstPad *pad, const char *output, GstEvent *event, gpointer bin)
{
  MsdagBin *self = bin;

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    return forward_seek (self, pad, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION)
    return forward_navigation (self, output, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_QOS)
    msdag_qos_update (&self->qos, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_LATENCY)
    send_further (self, event);
  return gst_pad_push_event (&self->sink->pad, event);
}

static gboolean
answer_latency (MsdagBin *self, GstPad *pad, const char *output, GstQuery *query)
{
  GstClockTime least, most;
  gboolean live;

  if (!gst_pad_peer_query (&self->sink->pad, query))
    return FALSE;
  msdag_add_further_latency (&self->aligner.queues, query);
  gst_query_parse_latency (query, &live, &least, &most);
  self->output_side.latency.live = live;

  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (&self->running);
  MsdagSettings settings = msdag_settings_get (&self->settings);
  GstClockTime own = msdag_latency_get (&self->output_side.latency, compiled, output, &settings);
  GST_DEBUG_OBJECT (pad, "adding a latency of %" GST_TIME_FORMAT, GST_TIME_ARGS (own));
  gst_query_set_latency (
      query, live, least + own, GST_CLOCK_TIME_IS_VALID (most) ? most + own : most);
  return TRUE;
}

static gboolean
handle_query (GstPad *pad, const char *output, GstQuery *query, gpointer bin)
{
  MsdagBin *self = bin;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return msdag_bin_answer_output_caps (self, output, query);
    case GST_QUERY_LATENCY:
      return answer_latency (self, pad, output, query);
    case GST_QUERY_DURATION:
    case GST_QUERY_SEEKING:
      return msdag_seek_answer (&self->sink->pad, &self->running, query);
    default:
      return msdag_gpu_answer_context (&self->cuda, query) ||
          gst_pad_query_default (pad, bin, query);
  }
}

const MsdagOutputCallbacks msdag_bin_output_callbacks = {
  .job_failed = job_failed,
  .flow_failed = flow_failed,
  .pads_changed = pads_changed,
  .latency_changed = latency_changed,
  .event = handle_event,
  .query = handle_query,
};
