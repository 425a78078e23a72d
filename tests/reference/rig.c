/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drives one element through bare pads and logs all that comes out of it as JSON. */
#include "rig.h"

#include "rig-json.h"

#include <gst/video/video.h>

struct Rig {
  GstElement *pipeline, *element;
  GstPad *source;
  GPtrArray *sinks;  /* GstPad, each with the caps that it takes as its template */
  GPtrArray *inputs; /* Rig, for each further input */
  GstFormat format;

  GMutex lock; /* for the rest */
  GCond changed;
  GString *log;
  GPtrArray *data; /* copies, so that no test holds on to the element's memory */
  guint ended;
  gboolean failed;
};

/* Logs and frees `entry`. */
static void
log_entry (Rig *rig, GstStructure *entry)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->lock);
  g_string_append (rig->log, rig->log->len ? "," : "");
  rig_append_structure (rig->log, entry);
  rig->failed |= gst_structure_has_name (entry, "error");
  rig->ended += gst_structure_has_name (entry, "eos");
  g_cond_broadcast (&rig->changed);
  gst_structure_free (entry);
}

static void
log_problem (Rig *rig, GstMessage *message)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *debug = NULL;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, &debug);
  else
    gst_message_parse_warning (message, &error, &debug);
  log_entry (rig,
      gst_structure_new (GST_MESSAGE_TYPE_NAME (message), "text", G_TYPE_STRING, error->message,
          "debug", G_TYPE_STRING, debug, NULL));
}

static GstBusSyncReply
on_message (GstBus *bus, GstMessage *message, gpointer rig)
{
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR ||
      GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
    log_problem (rig, message);
  else if (gst_message_has_name (message, "msdag-report"))
    log_entry (rig, gst_structure_copy (gst_message_get_structure (message)));
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GstFlowReturn
on_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  Rig *rig = GST_PAD_ELEMENT_PRIVATE (pad);
  gsize size = gst_buffer_get_size (buffer);
  gpointer data = g_malloc (size + 1);
  gst_buffer_extract (buffer, 0, data, size);
  g_mutex_lock (&rig->lock);
  guint index = rig->data->len;
  g_ptr_array_add (rig->data, data);
  g_mutex_unlock (&rig->lock);
  log_entry (rig,
      gst_structure_new ("buffer", "pad", G_TYPE_STRING, GST_PAD_NAME (pad), "index", G_TYPE_UINT,
          index, "size", G_TYPE_UINT64, (guint64) size, "pts", G_TYPE_INT64,
          GST_BUFFER_PTS (buffer), "duration", G_TYPE_INT64, GST_BUFFER_DURATION (buffer), "flags",
          G_TYPE_UINT, GST_BUFFER_FLAGS (buffer), NULL));
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static gboolean
on_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  Rig *rig = GST_PAD_ELEMENT_PRIVATE (pad);
  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS) {
    GstCaps *caps;
    gst_event_parse_caps (event, &caps);
    g_autofree char *text = gst_caps_to_string (caps);
    GstStructure *entry = gst_structure_copy (gst_caps_get_structure (caps, 0));
    gst_structure_set_name (entry, "caps");
    gst_structure_set (
        entry, "pad", G_TYPE_STRING, GST_PAD_NAME (pad), "text", G_TYPE_STRING, text, NULL);
    log_entry (rig, entry);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS) {
    log_entry (rig, gst_structure_new_empty ("eos"));
  }
  gst_event_unref (event);
  return TRUE;
}

char *
rig_load (const char *plugin)
{
  g_autoptr (GError) error = NULL;
  gst_init (NULL, NULL);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL);
  g_autoptr (GstPlugin) loaded = gst_plugin_load_file (plugin, &error);
  return loaded ? NULL : g_strdup (error->message);
}

void
rig_free_text (char *text)
{
  g_free (text);
}

/* A rig that feeds `sink`, and has no pipeline yet. */
static Rig *
new_feeder (GstPad *sink)
{
  Rig *rig = g_new0 (Rig, 1);
  rig->source = gst_object_ref_sink (gst_pad_new ("source", GST_PAD_SRC));
  rig->sinks = g_ptr_array_new_with_free_func (gst_object_unref);
  rig->log = g_string_new (NULL);
  rig->data = g_ptr_array_new_with_free_func (g_free);
  rig->inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) rig_free);
  gst_pad_link_full (rig->source, sink, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_set_active (rig->source, TRUE);
  return rig;
}

Rig *
rig_new (const char *factory)
{
  GstElement *element = gst_element_factory_make (factory, NULL);
  if (!element)
    return NULL;
  GstElement *pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  gst_bin_add (GST_BIN (pipeline), element);

  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  Rig *rig = new_feeder (sink);
  rig->element = element;
  rig->pipeline = pipeline;

  g_autoptr (GstBus) bus = gst_element_get_bus (rig->pipeline);
  gst_bus_set_sync_handler (bus, on_message, rig, NULL);
  return rig;
}

Rig *
rig_add_input (Rig *rig, const char *pad)
{
  g_autoptr (GstPad) sink = gst_element_request_pad_simple (rig->element, pad);
  Rig *feeder = sink ? new_feeder (sink) : NULL;
  if (feeder)
    g_ptr_array_add (rig->inputs, feeder);
  return feeder;
}

void
rig_stop (Rig *rig)
{
  if (rig->pipeline)
    gst_element_set_state (rig->pipeline, GST_STATE_NULL);
}

void
rig_free (Rig *rig)
{
  rig_stop (rig);
  gst_clear_object (&rig->pipeline);
  g_ptr_array_unref (rig->inputs);
  gst_object_unref (rig->source);
  g_ptr_array_unref (rig->sinks);
  g_ptr_array_unref (rig->data);
  g_string_free (rig->log, TRUE);
  g_free (rig);
}

gboolean
rig_set (Rig *rig, const char *name, const char *value)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (rig->element), name);
  if (!spec)
    return FALSE;
  g_auto (GValue) parsed = G_VALUE_INIT;
  g_value_init (&parsed, spec->value_type);
  if (G_VALUE_HOLDS_STRING (&parsed))
    g_value_set_string (&parsed, value);
  else if (!gst_value_deserialize (&parsed, value))
    return FALSE;
  g_object_set_property (G_OBJECT (rig->element), name, &parsed);
  return TRUE;
}

gboolean
rig_add_output (Rig *rig, const char *pad, const char *caps)
{
  g_autoptr (GstCaps) taken = gst_caps_from_string (caps ? caps : "ANY");
  g_autoptr (GstPad) source = gst_element_get_static_pad (rig->element, pad);
  if (!source)
    source = gst_element_request_pad_simple (rig->element, pad);
  if (!source || !taken)
    return FALSE;
  g_autoptr (GstPadTemplate) template =
      gst_object_ref_sink (gst_pad_template_new (pad, GST_PAD_SINK, GST_PAD_ALWAYS, taken));
  GstPad *sink = gst_object_ref_sink (gst_pad_new_from_template (template, pad));
  g_ptr_array_add (rig->sinks, sink);
  gst_pad_set_element_private (sink, rig);
  gst_pad_set_chain_function (sink, on_buffer);
  gst_pad_set_event_function (sink, on_event);
  gst_pad_set_active (sink, TRUE);
  return gst_pad_link_full (source, sink, GST_PAD_LINK_CHECK_NOTHING) == GST_PAD_LINK_OK;
}

gboolean
rig_play (Rig *rig)
{
  return gst_element_set_state (rig->pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
}

static gboolean
push_segment (Rig *rig)
{
  GstSegment segment;
  gst_segment_init (&segment, rig->format);
  return gst_pad_push_event (rig->source, gst_event_new_segment (&segment));
}

gboolean
rig_set_caps (Rig *rig, const char *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  return parsed && gst_caps_is_fixed (parsed) &&
      gst_pad_push_event (rig->source, gst_event_new_caps (parsed));
}

gboolean
rig_start_stream (Rig *rig, const char *caps)
{
  g_autofree char *id = g_uuid_string_random ();
  g_mutex_lock (&rig->lock);
  rig->ended = 0;
  g_mutex_unlock (&rig->lock);
  rig->format = caps ? GST_FORMAT_TIME : GST_FORMAT_BYTES;
  return gst_pad_push_event (rig->source, gst_event_new_stream_start (id)) &&
      (!caps || rig_set_caps (rig, caps)) && push_segment (rig);
}

void
rig_flush (Rig *rig)
{
  gst_pad_push_event (rig->source, gst_event_new_flush_start ());
  gst_pad_push_event (rig->source, gst_event_new_flush_stop (TRUE));
  push_segment (rig);
}

gboolean
rig_set_orientation (Rig *rig, const char *orientation)
{
  return gst_pad_push_event (rig->source,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL)));
}

gboolean
rig_push (Rig *rig, const void *data, gsize size, gint64 pts, gint64 duration, guint flags,
    guint planes, const gint *strides, const gsize *offsets)
{
  GstBuffer *buffer = size ? gst_buffer_new_memdup (data, size) : gst_buffer_new ();
  GST_BUFFER_FLAG_SET (buffer, flags);
  GST_BUFFER_PTS (buffer) = pts < 0 ? GST_CLOCK_TIME_NONE : (GstClockTime) pts;
  GST_BUFFER_DURATION (buffer) = duration < 0 ? GST_CLOCK_TIME_NONE : (GstClockTime) duration;
  if (planes) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->source);
    GstVideoInfo info;
    gst_video_info_from_caps (&info, caps);
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (&info), info.width, info.height, planes, (gsize *) offsets,
        (gint *) strides);
  }
  GstFlowReturn flow = gst_pad_push (rig->source, buffer);
  if (flow != GST_FLOW_OK)
    log_entry (
        rig, gst_structure_new ("flow", "text", G_TYPE_STRING, gst_flow_get_name (flow), NULL));
  return flow == GST_FLOW_OK;
}

gboolean
rig_end_stream (Rig *rig)
{
  if (!gst_pad_push_event (rig->source, gst_event_new_eos ()))
    return FALSE;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&rig->lock);
  while (!rig->failed && rig->ended < rig->sinks->len)
    g_cond_wait (&rig->changed, &rig->lock);
  return !rig->failed;
}

char *
rig_describe (Rig *rig)
{
  g_autoptr (GstStructure) stats = NULL;
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (rig->element), "stats"))
    g_object_get (rig->element, "stats", &stats, NULL);
  /* Stopping first lets an error that is still on its way reach the log. */
  rig_stop (rig);

  GString *json = g_string_new ("{\"stats\":");
  if (stats)
    rig_append_structure (json, stats);
  else
    g_string_append (json, "{}");
  g_string_append_printf (json, ",\"log\":[%s]}", rig->log->str);
  return g_string_free (json, FALSE);
}

const void *
rig_get_data (Rig *rig, guint index)
{
  return g_ptr_array_index (rig->data, index);
}
