/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes elements and pipelines, sends them events, and reads their messages. */
#include "support.h"

#include <glib/gstdio.h>

static const char *
test_backend (void)
{
  const char *backend = g_getenv ("MSDAG_TEST_BACKEND");

  return backend && *backend ? backend : "cpu";
}

gboolean
test_on_gpu (void)
{
  return g_str_equal (test_backend (), "cuda");
}

double
test_setting (const char *name, double fallback)
{
  const char *text = g_getenv (name);

  return text && *text ? g_ascii_strtod (text, NULL) : fallback;
}

gboolean
test_skip_if (const char *test, gboolean condition, const char *reason)
{
  if (condition)
    g_print ("SKIP %s: %s\n", test, reason);
  return condition;
}

/* GStreamer 1.22's parser leaks the child that `child::property=` names; 1.28's does not. Leak
 * checkers pass over an object that has this flag and is still pointed to. */
static void
excuse_children (GstElement *element)
{
  static GSList *volatile excused;

  if (GST_CHECK_VERSION (1, 28, 0) || GST_IS_BIN (element) || !GST_IS_CHILD_PROXY (element))
    return;
  for (guint i = 0; i < gst_child_proxy_get_children_count (GST_CHILD_PROXY (element)); i++) {
    g_autoptr (GObject) child = gst_child_proxy_get_child_by_index (GST_CHILD_PROXY (element), i);
    GST_OBJECT_FLAG_SET (child, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    excused = g_slist_prepend (excused, child);
  }
}

static GstElement *
launch (const char *line)
{
  g_autoptr (GString) text = g_string_new (line);
  g_autofree char *element = g_strconcat ("msdagbin backend=", test_backend (), NULL);
  g_autoptr (GError) error = NULL;

  g_string_replace (text, "msdagbin", element, 0);
  GstElement *made = gst_parse_launch (text->str, &error);
  if (error)
    ck_abort_msg ("%s: %s", text->str, error->message);
  if (strstr (line, "::"))
    excuse_children (made);
  return gst_object_ref_sink (made);
}

GstElement *
test_element (const char *properties)
{
  g_autofree char *line = g_strconcat ("msdagbin ", properties, NULL);
  g_autoptr (GstBus) bus = gst_bus_new ();
  GstElement *element = launch (line);

  gst_element_set_bus (element, bus);
  return element;
}

static void
empty_bus (gpointer bus)
{
  gst_bus_set_flushing (bus, TRUE);
  gst_object_unref (bus);
}

GstHarness *
test_harness_for (GstElement *element, const char *caps)
{
  GstHarness *harness = gst_harness_new_with_element (element, "sink", "src");

  /* Messages that nobody read would keep the element alive, and the sink pad too. */
  g_object_set_data_full (
      G_OBJECT (harness->srcpad), "bus", gst_element_get_bus (element), empty_bus);
  gst_object_unref (element);
  if (caps)
    gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

GstHarness *
test_harness (const char *properties, const char *caps)
{
  return test_harness_for (test_element (properties), caps);
}

GstElement *
test_pipeline (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return launch (line);
}

static char *
text_of (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, &error, NULL);
  else
    gst_message_parse_warning (message, &error, NULL);
  return g_strdup (error->message);
}

void
test_play (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  g_autoptr (GstMessage) message = test_message (pipeline, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    ck_abort_msg ("%s: %s", GST_MESSAGE_SRC_NAME (message), text_of (message));
}

void
test_free (GstElement *element)
{
  fail_unless_equals_int (
      gst_element_set_state (element, GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
  empty_bus (gst_element_get_bus (element));
  gst_object_unref (element);
}

GstElement *
test_child (GstElement *pipeline, const char *name)
{
  GstElement *child = gst_bin_get_by_name (GST_BIN (pipeline), name);

  gst_object_unref (child);
  return child;
}

char *
test_write_file (gconstpointer data, gsize size)
{
  char *path = NULL;

  g_close (g_file_open_tmp ("msdag-XXXXXX", &path, NULL), NULL);
  fail_unless (g_file_set_contents (path, data, (gssize) size, NULL));
  return path;
}

guint64
test_stat (GstElement *element, const char *name)
{
  g_autoptr (GstStructure) stats = NULL;
  guint64 value = 0;

  g_object_get (element, "stats", &stats, NULL);
  if (!gst_structure_get_uint64 (stats, name, &value))
    ck_abort_msg ("stats has no %s", name);
  return value;
}

GstMessage *
test_message (GstElement *element, GstMessageType types)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  GstMessage *message = gst_bus_timed_pop_filtered (bus, PATIENCE, types);

  fail_unless (message, "no message came");
  return message;
}

void
test_expect (GstElement *element, GstMessageType type, const char *words)
{
  g_autoptr (GstMessage) message = test_message (element, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  g_autofree char *text = text_of (message);

  fail_unless (GST_MESSAGE_TYPE (message) == type && strstr (text, words),
      "expected '%s', got the %s: %s", words, GST_MESSAGE_TYPE_NAME (message), text);
}

void
test_expect_no_complaint (GstElement *element)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  GstMessage *message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

  if (message)
    ck_abort_msg ("unexpected: %s", text_of (message));
}

void
test_send (GstHarness *harness, GstEvent *event)
{
  const char *name = GST_EVENT_TYPE_NAME (event);

  fail_unless (gst_harness_push_event (harness, event), "%s was refused", name);
}

GstEvent *
test_segment (GstClockTime start)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = start;
  return gst_event_new_segment (&segment);
}

GstEvent *
test_mark (void)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty ("mark"));
}

GstEvent *
test_orientation (const char *orientation, GstTagScope scope)
{
  GstTagList *tags = gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL);

  gst_tag_list_set_scope (tags, scope);
  return gst_event_new_tag (tags);
}

void
test_finish (GstHarness *harness)
{
  test_send (harness, gst_event_new_eos ());
  for (;;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (harness);
    fail_unless (event, "EOS did not come out");
    if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
      return;
  }
}

void
test_flush (GstHarness *harness)
{
  test_send (harness, gst_event_new_flush_start ());
  test_send (harness, gst_event_new_flush_stop (TRUE));
  test_send (harness, test_segment (0));
}

void
test_new_stream (GstHarness *harness, const char *id)
{
  test_send (harness, gst_event_new_stream_start (id));
  test_send (harness, test_segment (0));
}

void
test_drain (GstHarness *harness)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
}

GstBufferPool *
test_offered_pool (GstHarness *harness, guint most_buffers)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;
  guint size;

  fail_unless (gst_pad_peer_query (harness->srcpad, query));
  fail_unless (gst_query_get_n_allocation_pools (query) > 0);
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, NULL, NULL);

  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, caps, size, 0, most_buffers);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}
