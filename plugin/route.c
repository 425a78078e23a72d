/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which serialized events go to which source pads. */
#include "route.h"

#include "bin.h"
#include "outlet.h"

/* Each output is a stream of its own, in the input's group. */
static GstEvent *
start_stream (const MsdagOutlet *outlet, GstEvent *upstream)
{
  const char *input_id;
  GstStreamFlags flags;
  guint group;

  gst_event_parse_stream_start (upstream, &input_id);
  gst_event_parse_stream_flags (upstream, &flags);
  g_autofree char *id = g_strdup_printf ("%s/%s", input_id, outlet->name);
  GstEvent *event = gst_event_new_stream_start (id);
  gst_event_set_stream_flags (event, flags);
  gst_event_set_seqnum (event, gst_event_get_seqnum (upstream));
  if (gst_event_parse_group_id (upstream, &group))
    gst_event_set_group_id (event, group);
  return event;
}

static void
send (MsdagOutlet *outlet, GstEvent *event)
{
  MsdagBin *self = outlet->bin;
  gboolean starts = GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START;

  outlet->announced |= starts;
  msdag_queues_push_event (&self->queues, outlet,
      starts && outlet != self->src ? start_stream (outlet, event) : gst_event_ref (event),
      self->setup);
}

static void
resend (MsdagOutlet *outlet, GstEventType type)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (outlet->bin->sink, type, 0);

  if (event)
    send (outlet, event);
}

static gboolean
follows_caps (GstEvent *event)
{
  GstEventType type = GST_EVENT_TYPE (event);

  return type != GST_EVENT_STREAM_START && type != GST_EVENT_CAPS && type != GST_EVENT_EOS;
}

static gboolean
catch_up (GstPad *sink, GstEvent **event, gpointer outlet)
{
  if (follows_caps (*event))
    send (outlet, *event);
  return TRUE;
}

static void
open_outlet (MsdagOutlet *outlet, const MsdagSetup *setup, const MsdagFormat *format)
{
  gboolean passes_through = format == &setup->input;

  if (format->caps && !msdag_caps_equal (format->caps, outlet->caps)) {
    g_autoptr (GstEvent) event = gst_event_new_caps (format->caps);
    gst_caps_replace (&outlet->caps, format->caps);
    send (outlet, event);
  }
  if (!outlet->opened)
    gst_pad_sticky_events_foreach (outlet->bin->sink, catch_up, outlet);
  else if (passes_through != outlet->passes_through &&
      outlet->bin->feed.timeline.given.format != GST_FORMAT_TIME)
    resend (outlet, GST_EVENT_SEGMENT);
  outlet->opened = TRUE;
  outlet->passes_through = passes_through;
}

static void
bind_outlet (MsdagOutlet *outlet)
{
  MsdagBin *self = outlet->bin;
  const MsdagSetup *setup = self->setup;
  const MsdagFormat *format = setup ? msdag_setup_get_format (setup, outlet->name) : NULL;

  if (atomic_exchange (&outlet->restarted, FALSE)) {
    outlet->announced = outlet->opened = outlet->missed = FALSE;
    gst_clear_caps (&outlet->caps);
  }
  if (!outlet->announced)
    resend (outlet, GST_EVENT_STREAM_START);
  if (format)
    open_outlet (outlet, setup, format);
  else if (setup && !outlet->missed)
    msdag_post_warning (self, "The graph has no output '%s', so pad %s%s gets no buffers.",
        outlet->name, MSDAG_PAD_PREFIX, outlet->name);
  outlet->missed = setup && !format;
  msdag_queues_bind (
      &self->queues, outlet, format != NULL, format ? msdag_setup_find (setup, outlet->name) : -1);
}

void
msdag_route_bind (MsdagBin *self)
{
  g_autoptr (GPtrArray) outlets = msdag_queues_list_outlets (&self->queues);

  for (guint i = 0; i < outlets->len; i++)
    bind_outlet (g_ptr_array_index (outlets, i));
}

void
msdag_route_event (MsdagBin *self, GstEvent *event)
{
  g_autoptr (GPtrArray) outlets = msdag_queues_list_outlets (&self->queues);
  gboolean needs_caps = GST_EVENT_TYPE (event) == GST_EVENT_GAP ||
      (GST_EVENT_IS_STICKY (event) && follows_caps (event));

  for (guint i = 0; i < outlets->len; i++) {
    MsdagOutlet *outlet = g_ptr_array_index (outlets, i);
    if (outlet->opened || !needs_caps)
      send (outlet, event);
  }
  gst_event_unref (event);
}
