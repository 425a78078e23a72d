/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Logs, blocks and drives the flow through a harness. */
#include "support.h"

static GstPadProbeReturn
write_log (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GString *log = data;

  if (log->len > 0)
    g_string_append_c (log, ' ');
  if (GST_IS_BUFFER (info->data))
    g_string_append_printf (log, "%u", (guint) (GST_BUFFER_PTS (info->data) / FRAME_TIME));
  else
    g_string_append (
        log, gst_event_has_name (info->data, "mark") ? "mark" : GST_EVENT_TYPE_NAME (info->data));
  return GST_PAD_PROBE_OK;
}

static void
free_log (gpointer log)
{
  g_string_free (log, TRUE);
}

GString *
test_log (GstHarness *harness)
{
  GString *log = g_string_new (NULL);

  test_drain (harness);
  gst_pad_add_probe (harness->sinkpad,
      GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, write_log, log, free_log);
  return log;
}

static GstPadProbeReturn
stay_blocked (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_PAD_PROBE_OK;
}

gulong
test_block_pad (GstPad *pad)
{
  return gst_pad_add_probe (
      pad, GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, stay_blocked, NULL, NULL);
}

gulong
test_block (GstHarness *harness)
{
  return test_block_pad (harness->sinkpad);
}

void
test_unblock (GstHarness *harness, gulong id)
{
  gst_pad_remove_probe (harness->sinkpad, id);
}

static GstPadProbeReturn
offer_any_video (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("video/x-raw");

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_set_caps_result (query, caps);
  return GST_PAD_PROBE_HANDLED;
}

void
test_offer_any_video (GstHarness *harness)
{
  gst_pad_add_probe (
      harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, offer_any_video, NULL, NULL);
}

static gpointer
push_until_refused (gpointer data)
{
  TestPusher *pusher = data;
  GstFlowReturn flow = GST_FLOW_OK;

  while (pusher->pushed < pusher->count &&
      (flow = gst_pad_push (
           pusher->harness->srcpad, test_frame (pusher->first + pusher->pushed))) == GST_FLOW_OK)
    pusher->pushed++;
  return GINT_TO_POINTER (flow);
}

void
test_pusher_start (TestPusher *pusher, GstHarness *harness, guint first, guint count)
{
  *pusher = (TestPusher){ harness, first, count };
  pusher->thread = g_thread_new ("pusher", push_until_refused, pusher);
}

void
test_pusher_await_stall (TestPusher *pusher, guint least)
{
  guint before;

  TEST_AWAIT (pusher->pushed >= least);
  do {
    before = pusher->pushed;
    g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  } while (pusher->pushed != before);
}

GstFlowReturn
test_pusher_join (TestPusher *pusher)
{
  return (GstFlowReturn) GPOINTER_TO_INT (g_thread_join (pusher->thread));
}
