/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A request pad `sink_name`, which fills the queue of the further input of that name. Its events
 * end here, since the outputs follow `in`. */
#include "input/further/pad.h"

#include "input/allocation.h"
#include "input/further/fill.h"
#include "input/further/latency.h"
#include "input/further/offers.h"
#include "input/span.h"
#include "input/upstream.h"
#include "media/caps.h"
#include "media/orientation.h"

typedef struct {
  GstPad pad;
  MsdagFurtherContext context;
  MsdagFurtherQueue *queue;

  /* Under the stream lock. */
  MsdagInputCaps format;
  MsdagOrientationTags tags;
  MsdagRatio period; /* of frames, or 0 */
  GstSegment segment;
  gboolean has_datagrams;
  gboolean is_surveyed; /* upstream has been asked since the last segment whether it is live */
  gint64 origin, count; /* the last timestamp, and the frames since */
  gconstpointer pool;   /* only compared */
  gboolean has_limited_pool;
} MsdagFurtherPad;

typedef GstPadClass MsdagFurtherPadClass;
GType msdag_further_pad_get_type (void);
G_DEFINE_TYPE (MsdagFurtherPad, msdag_further_pad, GST_TYPE_PAD)

/* Takes `arrival`. */
static GstFlowReturn
enqueue (MsdagFurtherPad *self, MsdagArrival *arrival)
{
  const GstFlowReturn flow =
      msdag_fill_add (self->queue, &self->pad, arrival, self->has_limited_pool);

  if (flow == GST_FLOW_OK)
    msdag_chain_resume (self->context.chain);
  return flow == GST_FLOW_ERROR ? msdag_refuse_one_thread (self->context.error) : flow;
}

/* Takes `buffer`, which is NULL for a gap. */
static GstFlowReturn
add (MsdagFurtherPad *self, GstBuffer *buffer, GstClockTime pts, GstClockTime duration)
{
  MsdagArrival *arrival = g_new0 (MsdagArrival, 1);
  GstSegment in_time;

  msdag_segment_to_time (&in_time, &self->segment, NULL, 0);
  const MsdagSpan span = msdag_span_of_times (&in_time, pts, duration, self->period);
  *arrival = (MsdagArrival){ buffer, self->format, span.start, span.end, self->segment,
    .is_datagram = self->has_datagrams };
  if (arrival->format.caps)
    gst_caps_ref (arrival->format.caps);
  if (!self->is_surveyed)
    msdag_survey_latency (self->queue->all);
  self->is_surveyed = TRUE;
  return enqueue (self, arrival);
}

static GstFlowReturn
chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  MsdagFurtherPad *self = (MsdagFurtherPad *) pad;
  const GstClockTime duration = GST_BUFFER_DURATION (buffer);
  GstClockTime pts = GST_BUFFER_PTS (buffer);

  if (GST_CLOCK_TIME_IS_VALID (pts)) {
    self->origin = (gint64) pts;
    self->count = 0;
  } else {
    pts = msdag_time_by_count (self->origin, self->period, self->count);
  }
  self->count++;
  /* Such bytes, as from filesrc, are then refused like any others unless the graph unpacks them. */
  if (!self->format.caps)
    self->format.caps = gst_caps_new_empty_simple (MSDAG_BYTES_CAPS);
  if (buffer->pool != self->pool)
    self->has_limited_pool = msdag_pool_is_limited (buffer->pool);
  self->pool = buffer->pool;
  if (GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size (buffer) == 0)
    gst_clear_buffer (&buffer);
  return add (self, buffer, pts, duration);
}

/* A graph does not depend on the frame rate of a further input, so that is kept apart. */
static void
set_caps (MsdagFurtherPad *self, GstEvent *event)
{
  int frames = 0, seconds = 1;
  GstCaps *given;

  gst_event_parse_caps (event, &given);
  g_autoptr (GstCaps) caps = gst_caps_copy (given);
  if (msdag_caps_get_media (caps) == MSDAG_MEDIA_VIDEO) {
    gst_structure_get_fraction (gst_caps_get_structure (caps, 0), "framerate", &frames, &seconds);
    gst_structure_remove_field (gst_caps_get_structure (caps, 0), "framerate");
  }
  self->origin += msdag_period_times (self->period, self->count);
  self->count = 0;
  self->period = msdag_period_of (msdag_ratio (MAX (frames, 0), seconds));
  if (!msdag_caps_equal (caps, self->format.caps))
    gst_caps_replace (&self->format.caps, caps);
}

static void
set_segment (MsdagFurtherPad *self, GstEvent *event)
{
  gst_event_copy_segment (event, &self->segment);
  self->origin = self->segment.format == GST_FORMAT_TIME ? (gint64) self->segment.start : 0;
  self->count = 0;
  self->is_surveyed = FALSE;
  self->has_datagrams = msdag_upstream_gives_datagrams (&self->pad);
}

static void
publish (MsdagFurtherPad *self, GstEvent *event)
{
  const gboolean is_video = msdag_caps_get_media (self->format.caps) == MSDAG_MEDIA_VIDEO;

  self->format.orientation =
      is_video ? msdag_orientation_tags_get (&self->tags) : (MsdagOrientation){ 0 };
  msdag_fill_note_event (self->queue, &self->pad, event, &self->format);
}

/* A gap overtakes the frames that a decoder still holds, and they would then be shown too late. A
 * file that feeds only this pad needs no gaps, since its next frame or its end comes soon. */
static gboolean
can_ignore_gaps (MsdagFurtherPad *self)
{
  return msdag_caps_get_media (self->format.caps) == MSDAG_MEDIA_VIDEO &&
      msdag_upstream_get_duration (&self->pad) > 0 && !msdag_upstream_is_shared (&self->pad);
}

static GstFlowReturn
handle_event (GstPad *pad, GstObject *parent, GstEvent *given)
{
  MsdagFurtherPad *self = (MsdagFurtherPad *) pad;
  g_autoptr (GstEvent) event = given;
  const GstEventType type = GST_EVENT_TYPE (event);
  GstClockTime start, duration;

  GST_DEBUG_OBJECT (pad, "%" GST_PTR_FORMAT, event);
  switch (type) {
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      msdag_fill_set_flushing (self->queue, pad, type == GST_EVENT_FLUSH_START,
          type == GST_EVENT_FLUSH_STOP ? event : NULL);
      return GST_FLOW_OK;
    case GST_EVENT_GAP:
      if (can_ignore_gaps (self))
        return GST_FLOW_OK;
      gst_event_parse_gap (event, &start, &duration);
      return add (self, NULL, start, duration) == GST_FLOW_FLUSHING ? GST_FLOW_FLUSHING
                                                                    : GST_FLOW_OK;
    case GST_EVENT_STREAM_START:
      if (msdag_event_starts_new_stream (pad, event))
        self->tags = (MsdagOrientationTags){ 0 };
      break;
    case GST_EVENT_TAG:
      msdag_orientation_tags_follow (&self->tags, event);
      break;
    case GST_EVENT_CAPS:
      set_caps (self, event);
      break;
    case GST_EVENT_SEGMENT:
      set_segment (self, event);
      break;
    case GST_EVENT_EOS:
    case GST_EVENT_SEGMENT_DONE:
      break;
    default:
      return GST_FLOW_OK;
  }
  publish (self, event);
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE)
    msdag_chain_resume (self->context.chain);
  return GST_FLOW_OK;
}

static void
give_buffers_back (MsdagFurtherPad *self)
{
  msdag_running_close_batch (self->context.offers->running);

  MSDAG_FURTHER_LOCKED (self->queue->all);
  msdag_further_queue_give_back (self->queue);
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  MsdagFurtherPad *self = (MsdagFurtherPad *) pad;
  const MsdagOffers *offers = self->context.offers;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return msdag_further_offer_caps (offers, self->queue, query);
    case GST_QUERY_ACCEPT_CAPS:
      /* Caps that do not suit get an error that says why, once a graph is compiled for them. */
      gst_query_set_accept_caps_result (query, TRUE);
      return TRUE;
    case GST_QUERY_ALLOCATION:
      self->pool = NULL;
      return msdag_offer_further_allocation (
          offers, query, msdag_further_is_unpacked (offers, self->queue));
    case GST_QUERY_DRAIN:
      give_buffers_back (self);
      return TRUE;
    default:
      return msdag_gpu_answer_context (self->context.cuda, query) ||
          (!GST_QUERY_IS_SERIALIZED (query) && gst_pad_query_default (pad, parent, query));
  }
}

static gboolean
activate (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  MsdagFurtherPad *self = (MsdagFurtherPad *) pad;

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  msdag_fill_set_flushing (self->queue, pad, !active, NULL);
  if (!active) {
    GST_PAD_STREAM_LOCK (pad);
    gst_clear_caps (&self->format.caps);
    GST_PAD_STREAM_UNLOCK (pad);
  }
  return TRUE;
}

static void
set_linked (GstPad *pad, gboolean is_linked)
{
  g_autoptr (GstObject) element = gst_pad_get_parent (pad);

  /* A pad that has been released may outlive the element, and so its queue. */
  if (element)
    msdag_fill_set_linked (((MsdagFurtherPad *) pad)->queue, pad, is_linked);
}

static void
linked (GstPad *pad, GstPad *peer)
{
  set_linked (pad, TRUE);
}

static void
unlinked (GstPad *pad, GstPad *peer)
{
  set_linked (pad, FALSE);
}

static void
finalize (GObject *object)
{
  gst_clear_caps (&((MsdagFurtherPad *) object)->format.caps);
  G_OBJECT_CLASS (msdag_further_pad_parent_class)->finalize (object);
}

static void
msdag_further_pad_class_init (MsdagFurtherPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  klass->linked = linked;
  klass->unlinked = unlinked;
}

static void
msdag_further_pad_init (MsdagFurtherPad *self)
{
  self->period = msdag_ratio (0, 1);
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
}

GstPad *
msdag_further_pad_add (
    const MsdagFurtherContext *context, GstPadTemplate *template, const char *name)
{
  g_autofree char *pad_name = g_strconcat (MSDAG_SINK_PAD_PREFIX, name, NULL);
  g_autoptr (GstPad) pad = gst_object_ref_sink (g_object_new (msdag_further_pad_get_type (), "name",
      pad_name, "direction", GST_PAD_SINK, "template", template, NULL));
  MsdagFurtherPad *self = (MsdagFurtherPad *) pad;

  self->context = *context;
  self->queue = msdag_further_queues_get (context->queues, name);
  gst_pad_set_chain_function (pad, chain);
  gst_pad_set_event_full_function (pad, handle_event);
  gst_pad_set_query_function (pad, handle_query);
  gst_pad_set_activatemode_function (pad, activate);
  if (!msdag_fill_attach (self->queue, pad))
    return NULL;
  /* Adding a pad to a running element activates it. */
  if (gst_element_add_pad (context->queues->element, pad))
    return &self->pad;
  msdag_fill_detach (self->queue);
  return NULL;
}

void
msdag_further_pad_remove (GstPad *pad)
{
  g_autoptr (GstPad) kept = gst_object_ref (pad);
  MsdagFurtherPad *self = (MsdagFurtherPad *) pad;

  msdag_fill_detach (self->queue);
  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (self->context.queues->element, pad);
}

MsdagFurtherQueue *
msdag_further_pad_get_queue (GstPad *pad)
{
  return ((MsdagFurtherPad *) pad)->queue;
}
