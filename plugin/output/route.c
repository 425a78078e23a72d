/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which serialized events go to which source pads. For the streaming thread. */
#include "output/route.h"

#include "common/messages.h"
#include "media/caps.h"
#include "media/orientation.h"
#include "output/enqueue.h"
#include "output/src-pad.h"

/* A source pad, and where its events come from. */
typedef struct {
  MsdagSrcPad *pad;
  const MsdagRouteSource *source;
} Route;

/* Each output is a stream of its own, in the input's group. */
static GstEvent *
start_stream (const MsdagSrcPad *pad, GstEvent *upstream)
{
  const char *input_id;
  GstStreamFlags flags;
  guint group;

  gst_event_parse_stream_start (upstream, &input_id);
  gst_event_parse_stream_flags (upstream, &flags);
  g_autofree char *id = g_strdup_printf ("%s/%s", input_id, pad->name);
  GstEvent *event = gst_event_new_stream_start (id);
  gst_event_set_stream_flags (event, flags);
  gst_event_set_seqnum (event, gst_event_get_seqnum (upstream));
  if (gst_event_parse_group_id (upstream, &group))
    gst_event_set_group_id (event, group);
  return event;
}

static void
send (const Route *route, GstEvent *event)
{
  MsdagSrcPad *pad = route->pad;
  gboolean starts = GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START;

  pad->routed.has_stream_start |= starts;
  if (starts && &pad->pad != pad->side->src)
    event = start_stream (pad, event);
  else if (pad->routed.upright && msdag_event_has_orientation (event))
    event = msdag_event_new_upright (event);
  else
    gst_event_ref (event);

  const MsdagRouteSource *source = route->source;
  MsdagEntry entry = {
    .event = event,
    .compiled = msdag_compiled_graph_ref (source->compiled),
    .output = -1,
    .stamp.epoch = source->epoch,
    .segment_base = source->segment_base,
    .takes_space = GST_EVENT_TYPE (event) == GST_EVENT_GAP,
  };
  if (source->empty_buffer && pad->routed.passes_through)
    entry.buffer = gst_buffer_ref (source->empty_buffer);
  msdag_queues_push (&pad->side->queues, &pad->queue, &entry);
}

static void
resend (const Route *route, GstEventType type)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (route->source->pad, type, 0);

  if (event)
    send (route, event);
}

static gboolean
follows_caps (GstEvent *event)
{
  GstEventType type = GST_EVENT_TYPE (event);

  return type != GST_EVENT_STREAM_START && type != GST_EVENT_CAPS && type != GST_EVENT_EOS;
}

static gboolean
catch_up (GstPad *sink, GstEvent **event, gpointer route)
{
  if (follows_caps (*event))
    send (route, *event);
  return TRUE;
}

static gboolean
resend_orientation (GstPad *sink, GstEvent **event, gpointer route)
{
  if (msdag_event_has_orientation (*event))
    send (route, *event);
  return TRUE;
}

static void
open_pad (Route *route, const MsdagFormat *format, gboolean upright)
{
  MsdagRouted *routed = &route->pad->routed;
  gboolean passes_through = format == &route->source->compiled->input;

  if (format->caps && !msdag_caps_equal (format->caps, routed->caps)) {
    g_autoptr (GstEvent) event = gst_event_new_caps (format->caps);
    gst_caps_replace (&routed->caps, format->caps);
    send (route, event);
  }
  if (upright != routed->upright) {
    routed->upright = upright;
    if (routed->opened)
      gst_pad_sticky_events_foreach (route->source->pad, resend_orientation, route);
  }
  /* Input that passes through keeps a segment in bytes, and all else gets one in time. */
  if (!routed->opened)
    gst_pad_sticky_events_foreach (route->source->pad, catch_up, route);
  else if (passes_through != routed->passes_through &&
      route->source->segment_format != GST_FORMAT_TIME)
    resend (route, GST_EVENT_SEGMENT);
  routed->opened = TRUE;
  routed->passes_through = passes_through;
}

static void
bind_pad (Route *route)
{
  MsdagSrcPad *pad = route->pad;
  MsdagRouted *routed = &pad->routed;
  const MsdagCompiledGraph *compiled = route->source->compiled;
  const MsdagFormat *format =
      compiled ? msdag_compiled_graph_get_format (compiled, pad->name) : NULL;
  const gboolean upright = format && msdag_compiled_graph_turns_upright (compiled, pad->name);

  if (atomic_exchange (&pad->restarted, FALSE)) {
    routed->has_stream_start = routed->opened = routed->warned = FALSE;
    gst_clear_caps (&routed->caps);
  }
  if (!routed->has_stream_start)
    resend (route, GST_EVENT_STREAM_START);
  if (upright && route->source->awaits_tag && !routed->opened)
    return;
  if (format)
    open_pad (route, format, upright);
  else if (compiled && !routed->warned)
    msdag_post_warning (pad->side->element,
        "The graph has no output '%s', so pad %s%s gets no buffers.", pad->name,
        MSDAG_SRC_PAD_PREFIX, pad->name);
  routed->warned = compiled && !format;
  msdag_queues_bind (&pad->side->queues, &pad->queue, format != NULL,
      format ? msdag_compiled_graph_find_output (compiled, pad->name) : -1);
}

void
msdag_route_bind (MsdagOutputSide *side, const MsdagRouteSource *source)
{
  g_autoptr (GPtrArray) pads = msdag_queues_list_pads (&side->queues);

  for (guint i = 0; i < pads->len; i++)
    bind_pad (&(Route){ g_ptr_array_index (pads, i), source });
}

void
msdag_route_event (MsdagOutputSide *side, const MsdagRouteSource *source, GstEvent *event)
{
  g_autoptr (GPtrArray) pads = msdag_queues_list_pads (&side->queues);
  gboolean needs_caps = GST_EVENT_TYPE (event) == GST_EVENT_GAP ||
      (GST_EVENT_IS_STICKY (event) && follows_caps (event));

  for (guint i = 0; i < pads->len; i++) {
    Route route = { g_ptr_array_index (pads, i), source };
    if (route.pad->routed.opened || !needs_caps)
      send (&route, event);
  }
  gst_event_unref (event);
}
