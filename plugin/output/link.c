/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad's link to downstream, as its task sees it. */
#include "output/link.h"

#include "common/messages.h"
#include "media/caps.h"
#include "media/negotiate.h"
#include "output/convert.h"

#define BUFFERS_TO_SETTLE 100

static void
stop_converting (MsdagLink *self)
{
  g_clear_pointer (&self->converter, msdag_compiled_graph_unref);
  g_clear_pointer (&self->resampler, msdag_rate_converter_free);
  g_clear_pointer (&self->retimer, g_free);
  g_clear_error (&self->refusal);
  self->warned = FALSE;
}

void
msdag_link_clear (MsdagLink *self)
{
  stop_converting (self);
  gst_clear_caps (&self->caps);
  gst_clear_caps (&self->agreed);
  self->checked = self->announced = FALSE;
  self->unsettled = 0;
}

/* Pushes the samples that the resampler holds, unless a flush has taken their segment away. */
static void
finish_resampling (MsdagLink *self)
{
  if (!self->resampler)
    return;

  g_autoptr (GstEvent) segment = gst_pad_get_sticky_event (self->queue->pad, GST_EVENT_SEGMENT, 0);
  g_autoptr (GstBuffer) tail = msdag_rate_converter_finish (self->resampler);
  if (tail && segment)
    gst_pad_push (self->queue->pad, g_steal_pointer (&tail));
}

void
msdag_link_set_caps (MsdagLink *self, GstEvent *event)
{
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  finish_resampling (self);
  stop_converting (self);
  gst_caps_replace (&self->caps, caps);
  self->checked = FALSE;
}

/* Bytes and tensors stay as they are, but downstream may have another name for them. */
static GstCaps *
rename_caps (MsdagLink *self, const MsdagCompiledGraph *compiled, const GstCaps *peer)
{
  int index = msdag_compiled_graph_find_output (compiled, self->name);
  MsdagFormat format = { 0 };

  if (index < 0 || !msdag_caps_equal (compiled->outputs[index].format.caps, self->caps))
    return NULL;
  msdag_negotiate_output (&format, msdag_plan_get_output (compiled->plan, index), &compiled->input,
      peer, FALSE, &self->refusal);
  return format.caps;
}

static GstCaps *
start_converter (MsdagLink *self, const MsdagCompiledGraph *compiled, GstCaps *caps, GstCaps *peer,
    GError **error)
{
  self->converter =
      msdag_converter_new (self->side, compiled->backend, self->name, caps, peer, error);
  return self->converter ? gst_caps_ref (self->converter->outputs[0].format.caps) : NULL;
}

static GstCaps *
start_retimer (MsdagLink *self, const MsdagCompiledGraph *compiled, GstCaps *peer)
{
  MsdagRetimer retimer;
  g_autoptr (GstCaps) retimed = msdag_retimer_init (&retimer, self->caps, peer);
  g_autoptr (GError) error = NULL;

  /* A capsfilter with caps-change-mode=delayed still takes the frames as they are. */
  if (!retimed || gst_pad_peer_query_accept_caps (self->queue->pad, self->caps))
    return NULL;

  GstCaps *caps = gst_caps_can_intersect (peer, retimed)
      ? gst_caps_ref (retimed)
      : start_converter (self, compiled, retimed, peer, &error);
  if (caps)
    self->retimer = g_memdup2 (&retimer, sizeof retimer);
  return caps;
}

/* Other caps for the same buffers, or for the converter's. NULL if `peer` takes none. */
static GstCaps *
adapt (MsdagLink *self, const MsdagCompiledGraph *compiled, GstCaps *peer)
{
  if (msdag_caps_get_media (self->caps) == MSDAG_MEDIA_BYTES ||
      msdag_caps_names_tensors (self->caps))
    return rename_caps (self, compiled, peer);

  GST_INFO_OBJECT (self->queue->pad, "converting what is queued to %" GST_PTR_FORMAT, peer);

  GstCaps *caps = start_converter (self, compiled, self->caps, peer, &self->refusal);
  if (caps)
    return caps;
  if (msdag_caps_get_media (self->caps) == MSDAG_MEDIA_AUDIO)
    self->resampler = msdag_rate_converter_new (self->caps, peer, &caps);
  else
    caps = start_retimer (self, compiled, peer);
  if (caps)
    g_clear_error (&self->refusal);
  return caps;
}

/* Returns whether `agreed` has changed. */
static gboolean
negotiate (MsdagLink *self, const MsdagCompiledGraph *compiled)
{
  self->reconfigures = self->queue->reconfigures;
  self->checked = TRUE;
  if (!self->caps)
    return FALSE;

  g_autoptr (GstCaps) peer = msdag_pad_ask_peer (self->queue->pad, NULL);
  g_autoptr (GstCaps) adapted = NULL;
  gboolean suits = gst_caps_can_intersect (peer, self->caps);
  if (!suits)
    self->unsettled = BUFFERS_TO_SETTLE;
  if (!suits && (self->converter || self->resampler || self->retimer) &&
      gst_caps_can_intersect (peer, self->agreed))
    return FALSE;
  stop_converting (self);
  if (!suits && compiled)
    adapted = adapt (self, compiled, peer);

  GstCaps *agreed = adapted ? adapted : self->caps;
  if (msdag_caps_equal (agreed, self->agreed))
    return FALSE;
  gst_caps_replace (&self->agreed, agreed);
  self->announced = FALSE;
  return TRUE;
}

/* A pad that is flushing does not keep the event, so it may take several tries. */
static void
announce (MsdagLink *self)
{
  GstPad *pad = self->queue->pad;

  gst_pad_push_event (pad, gst_event_new_caps (self->agreed));

  g_autoptr (GstCaps) kept = gst_pad_get_current_caps (pad);
  self->announced = msdag_caps_equal (kept, self->agreed);
}

void
msdag_link_update (MsdagLink *self, const MsdagCompiledGraph *compiled)
{
  if (G_UNLIKELY (!self->checked || self->reconfigures != self->queue->reconfigures))
    negotiate (self, compiled);
  if (G_UNLIKELY (self->agreed && !self->announced))
    announce (self);
}

GstFlowReturn
msdag_link_push (MsdagLink *self, const MsdagCompiledGraph *compiled, GstBuffer *buffer)
{
  g_autoptr (GError) error = NULL;

  msdag_link_update (self, compiled);
  self->unsettled -= self->unsettled > 0;
  if (self->converter && !(buffer = msdag_converter_run (self->converter, buffer, &error)))
    return self->side->callbacks->job_failed (error, self->side->user_data);
  if (self->resampler && !(buffer = msdag_rate_converter_run (self->resampler, buffer)))
    return GST_FLOW_OK;
  if (self->retimer)
    return msdag_retimer_push (self->retimer, self->queue->pad, buffer);
  return gst_pad_push (self->queue->pad, buffer);
}

gboolean
msdag_link_push_event (MsdagLink *self, const MsdagCompiledGraph *compiled, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);

  if (type != GST_EVENT_STREAM_START)
    msdag_link_update (self, compiled);
  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT || type == GST_EVENT_GAP ||
      type == GST_EVENT_SEGMENT_DONE || type == GST_EVENT_EOS)
    finish_resampling (self);
  if (type == GST_EVENT_SEGMENT && self->retimer)
    self->retimer->origin = GST_CLOCK_TIME_NONE;
  return gst_pad_push_event (self->queue->pad, event);
}

gboolean
msdag_link_is_unsettled (MsdagLink *self, const MsdagCompiledGraph *compiled)
{
  msdag_link_update (self, compiled);
  return self->unsettled > 0;
}

gboolean
msdag_link_has_changed (MsdagLink *self, const MsdagCompiledGraph *compiled, GstFlowReturn flow)
{
  if (flow != GST_FLOW_NOT_NEGOTIATED && flow != GST_FLOW_NOT_LINKED)
    return FALSE;
  if (self->reconfigures != self->queue->reconfigures)
    return TRUE;
  if (flow == GST_FLOW_NOT_LINKED)
    return FALSE;
  /* A link is made a moment before its RECONFIGURE event is sent. */
  if (!self->refusal && negotiate (self, compiled))
    return TRUE;
  if (self->refusal && !self->warned)
    msdag_post_error_as_warning (
        self->side->element, self->refusal, "The buffers that were queued for it are lost.");
  self->warned = self->refusal != NULL;
  return FALSE;
}
