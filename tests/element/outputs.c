/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Request pads, reports, and input that passes through. */
#include "support.h"

#define TWO_OUTPUTS "dag=\"output negative = 1 - in; out = in\""
#define ALARM "dag=\"m = mean(in); report bright = m when m > 0.5; report both = merge(m, 1 - m)\""

static GstHarness *
add_branch (GstHarness *h)
{
  return gst_harness_new_with_element (h->element, NULL, "src_negative");
}

GST_START_TEST (three_outputs_upload_once_and_preroll_without_queues)
{
  GstElement *pipeline =
      test_pipeline ("videotestsrc num-buffers=60 ! " GREY " ! msdagbin name=m depth=2 "
                     "dag=\"output slow = tensor(average(in, 20)); "
                     "output preview = resize(in, 8, 4); "
                     "report level = mean(in); out = 1 - in\" ! fakesink "
                     "m.src_slow ! fakesink m.src_preview ! video/x-raw, format=RGB ! fakesink");
  GstElement *element = test_child (pipeline, "m");

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  fail_unless_equals_int (
      gst_element_get_state (pipeline, NULL, NULL, PATIENCE), GST_STATE_CHANGE_SUCCESS);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i <= 60; i++) {
    g_autoptr (GstMessage) message =
        test_message (pipeline, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    fail_unless_equals_int (
        GST_MESSAGE_TYPE (message), i < 60 ? GST_MESSAGE_ELEMENT : GST_MESSAGE_EOS);
  }
  fail_unless_equals_uint64 (test_stat (element, "bytes-uploaded"), 60 * FRAME_SIZE);
  test_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (one_seek_through_two_sinks_reaches_the_source_once)
{
  GstElement *pipeline = test_pipeline (
      "videotestsrc ! " GREY " ! msdagbin name=m " TWO_OUTPUTS " ! fakesink m. ! fakesink");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_child (pipeline, "m"), "src_negative");

  fail_unless (pad);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  for (guint i = 1; i <= 20; i++) {
    gint64 position = 0;
    fail_unless_equals_int (
        gst_element_get_state (pipeline, NULL, NULL, PATIENCE), GST_STATE_CHANGE_SUCCESS);
    fail_unless (gst_element_query_position (pipeline, GST_FORMAT_TIME, &position));
    fail_unless_equals_int64 (position, (i - 1) * GST_SECOND);
    fail_unless (
        gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, i * GST_SECOND));
  }
  test_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (a_pad_joins_and_is_released_while_playing)
{
  GstHarness *h = test_harness (TWO_OUTPUTS, GREY);

  test_push_frames (h, 0, 5);
  test_pull_frames (h, 0, 5, FALSE);
  fail_unless_equals_uint64 (test_stat (h->element, "bytes-downloaded"), 5 * FRAME_SIZE);

  GstHarness *branch = add_branch (h);
  test_push_frames (h, 5, 5);
  test_pull_frames (branch, 5, 5, TRUE);
  g_autofree char *main_id = gst_pad_get_stream_id (h->sinkpad),
                  *id = gst_pad_get_stream_id (branch->sinkpad);
  fail_if (g_str_equal (id, main_id));

  /* Its task is blocked downstream, and releasing it must not wait for that. */
  test_block (branch);
  test_push_frames (h, 10, 1);
  TEST_AWAIT (gst_pad_is_blocking (branch->sinkpad));
  g_autoptr (GstPad) pad = gst_pad_get_peer (branch->sinkpad);
  gst_element_release_request_pad (h->element, pad);
  test_push_frames (h, 11, 100);
  test_finish (h);
  test_pull_frames (h, 5, 106, FALSE);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (branch);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (an_unlinked_branch_stops_nothing_and_can_be_linked_again)
{
  GstHarness *h = test_harness (TWO_OUTPUTS, GREY), *branch = add_branch (h);
  g_autoptr (GstPad) pad = gst_pad_get_peer (branch->sinkpad), src = gst_pad_get_peer (h->sinkpad);

  gst_pad_unlink (pad, branch->sinkpad);
  test_push_frames (h, 0, 1);
  test_drain (h);
  guint64 before = test_stat (h->element, "bytes-downloaded");
  test_push_frames (h, 1, 20);
  test_pull_frames (h, 0, 21, FALSE);
  test_drain (h);
  fail_unless_equals_uint64 (test_stat (h->element, "bytes-downloaded") - before, 20 * FRAME_SIZE);

  gst_pad_unlink (src, h->sinkpad);
  gst_harness_push (h, test_frame (21));
  test_drain (h);
  fail_unless_equals_int (gst_harness_push (h, test_frame (22)), GST_FLOW_NOT_LINKED);
  test_drain (h);

  fail_unless_equals_int (gst_pad_link (pad, branch->sinkpad), GST_PAD_LINK_OK);
  test_push_frames (h, 23, 5);
  test_pull_frames (branch, 23, 5, TRUE);
  gst_harness_teardown (branch);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_slow_branch_holds_upstream_though_the_other_is_fast)
{
  GstHarness *h = test_harness (TWO_OUTPUTS " depth=2", GREY), *branch = add_branch (h);
  TestPusher pusher;

  test_push_frames (h, 0, 1);
  test_drain (h);
  test_pull_frames (branch, 0, 1, TRUE);
  gst_harness_set_blocking_push_mode (branch);
  test_pusher_start (&pusher, h, 1, 20);
  for (guint i = 1; i <= 20; i++) {
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
    fail_unless (i > 5 || pusher.pushed <= i + 4, "%u frames ahead", pusher.pushed - i);
    test_pull_frames (branch, i, 1, TRUE);
  }
  test_pusher_join (&pusher);
  gst_harness_teardown (branch);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_branch_that_waits_for_the_other_does_not_stop_it)
{
  GstHarness *h = test_harness (TWO_OUTPUTS " depth=2", GREY), *branch = add_branch (h);

  /* As a muxer does while an encoder on the other branch fills. */
  test_push_frames (h, 0, 1);
  test_drain (h);
  gulong block = test_block (branch);
  test_push_frames (h, 1, 60);
  test_pull_frames (h, 0, 61, FALSE);
  test_unblock (branch, block);
  test_pull_frames (branch, 0, 61, TRUE);
  gst_harness_teardown (branch);
  gst_harness_teardown (h);
}
GST_END_TEST;

static GstMessage *
next_report (GstHarness *h, const char *name, guint frame)
{
  GstMessage *message = test_message (h->element, GST_MESSAGE_ELEMENT);
  const GstStructure *report = gst_message_get_structure (message);
  GstClockTime time, running_time, duration;

  fail_unless (gst_structure_has_name (report, "msdag-report"));
  fail_unless_equals_string (gst_structure_get_string (report, "name"), name);
  fail_unless (gst_structure_get (report, "timestamp", G_TYPE_UINT64, &time, "running-time",
      G_TYPE_UINT64, &running_time, "duration", G_TYPE_UINT64, &duration, NULL));
  fail_unless (
      time == frame * FRAME_TIME && running_time == time - GST_SECOND && duration == FRAME_TIME);
  return message;
}

static const GValue *
value_of (GstMessage *message)
{
  return gst_structure_get_value (gst_message_get_structure (message), "value");
}

GST_START_TEST (reports_are_posted_while_the_input_passes_through)
{
  GstHarness *h = test_harness (ALARM, GREY);

  test_send (h, test_segment (GST_SECOND));
  for (guint frame = 30; frame < 32; frame++) {
    GstBuffer *buffer = test_flat_frame (frame, frame == 30 ? 51 : 204);
    g_autoptr (GstBuffer) same = gst_harness_push_and_pull (h, buffer);
    fail_unless (same == buffer);
  }
  g_autoptr (GstMessage) dark = next_report (h, "both", 30);
  fail_unless_equals_int (gst_value_array_get_size (value_of (dark)), 2);
  fail_unless (G_APPROX_VALUE (
      g_value_get_double (gst_value_array_get_value (value_of (dark), 1)), 0.8, 1e-6));
  g_autoptr (GstMessage) alarm = next_report (h, "bright", 31);
  fail_unless (G_APPROX_VALUE (g_value_get_double (value_of (alarm)), 0.8, 1e-6));
  gst_message_unref (next_report (h, "both", 31));
  fail_unless (test_stat (h->element, "bytes-downloaded") < FRAME_SIZE);
  gst_harness_teardown (h);
}
GST_END_TEST;

static gboolean
offers_video_meta (GstHarness *h)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (GREY);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);

  fail_unless (gst_pad_peer_query (h->srcpad, query));
  return gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
}

GST_START_TEST (frames_that_pass_through_have_strides_only_if_downstream_takes_them)
{
  GstHarness *h = test_harness (ALARM, GREY);

  fail_if (offers_video_meta (h));
  gst_harness_add_propose_allocation_meta (h, GST_VIDEO_META_API_TYPE, NULL);
  fail_unless (offers_video_meta (h));
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_outputs (TCase *tests)
{
  tcase_add_test (tests, three_outputs_upload_once_and_preroll_without_queues);
  tcase_add_test (tests, one_seek_through_two_sinks_reaches_the_source_once);
  tcase_add_test (tests, a_pad_joins_and_is_released_while_playing);
  tcase_add_test (tests, an_unlinked_branch_stops_nothing_and_can_be_linked_again);
  tcase_add_test (tests, a_slow_branch_holds_upstream_though_the_other_is_fast);
  tcase_add_test (tests, a_branch_that_waits_for_the_other_does_not_stop_it);
  tcase_add_test (tests, reports_are_posted_while_the_input_passes_through);
  tcase_add_test (tests, frames_that_pass_through_have_strides_only_if_downstream_takes_them);
}
