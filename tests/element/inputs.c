/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pads of further inputs, when nothing is live: links, events, memory and changes of graph. */
#include <glib/gstdio.h>
#include <gst/app/app.h>

#include "pairs.h"

#define SINK "fakesink name=sink"
#define MIXER "msdagbin name=m " SUM " ! " SINK " "

static void
number_and_watch (GstElement *pipeline, TestPairs *pairs)
{
  test_number_frames (test_child (pipeline, "a"), 0);
  test_number_frames (test_child (pipeline, "b"), 1);
  test_watch_pairs (test_child (pipeline, "sink"), pairs);
}

static void
tear_down (GstHarness *h, GstHarness *b)
{
  test_expect_no_complaint (h->element);
  gst_harness_teardown (b);
  gst_harness_teardown (h);
}

GST_START_TEST (an_input_that_is_never_linked_is_named)
{
  static const char *const sources[] = { "", "is-live=true", "is-live=true num-buffers=2" };
  GstElement *pipeline = test_pipeline (NUMBERED ("a", "%s", "25") " ! " MIXER, sources[__i__]);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  test_expect (pipeline, GST_MESSAGE_ERROR, "nothing is linked to the pad sink_b");
  test_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (a_link_may_come_after_the_first_frame_of_in)
{
  GstHarness *h = test_harness (SUM, GREY);
  TestPusher pusher;

  gst_harness_set_live (h, FALSE);
  test_pusher_start (&pusher, h, 0, 1);
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  GstHarness *b = test_further (h, GREY, FALSE);
  test_push_flat (b, 0, 9);
  fail_unless_equals_int (test_pusher_join (&pusher), GST_FLOW_OK);
  TEST_PULL_LEVEL (h, 9);
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (pads_are_requested_by_name_or_in_order)
{
  GstElement *element = test_element ("dag=\"input left_eye; input b; in + left_eye + b\"");
  g_autoptr (GstPad) left = gst_element_request_pad_simple (element, "sink_%s");
  g_autoptr (GstPad) other = gst_element_request_pad_simple (element, "sink_%s");

  fail_unless_equals_string (GST_PAD_NAME (left), "sink_left_eye");
  fail_unless_equals_string (GST_PAD_NAME (other), "sink_b");
  fail_if (gst_element_request_pad_simple (element, "sink_%s"));
  gst_element_release_request_pad (element, left);

  g_autoptr (GstPad) again = gst_element_request_pad_simple (element, "sink_left_eye");
  g_autoptr (GstPad) misspelt = gst_element_request_pad_simple (element, "sink_c");
  fail_unless (again && again != left);
  gst_element_set_state (element, GST_STATE_PAUSED);
  test_expect (
      element, GST_MESSAGE_WARNING, "no statement 'input c', so it ignores the pad sink_c");
  test_free (element);
}
GST_END_TEST;

GST_START_TEST (a_late_link_without_a_name_is_for_in_until_that_is_linked)
{
  GstElement *element = test_element ("dag=\"input b; in + b\"");
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) decoded = gst_object_ref_sink (gst_pad_new ("decoded", GST_PAD_SRC));

  gst_element_set_state (element, GST_STATE_PAUSED);
  fail_if (gst_element_request_pad_simple (element, "sink_%s"));
  fail_unless_equals_int (
      gst_pad_link_full (decoded, sink, GST_PAD_LINK_CHECK_NOTHING), GST_PAD_LINK_OK);

  g_autoptr (GstPad) further = gst_element_request_pad_simple (element, "sink_%s");
  fail_unless_equals_string (GST_PAD_NAME (further), "sink_b");
  test_free (element);
}
GST_END_TEST;

GST_START_TEST (a_link_while_running_is_refused_for_the_other_media)
{
  GstHarness *h = test_harness (SUM, __i__ == 0 ? GREY : MONO);
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (h->element, "sink_b");
  g_autoptr (GstCaps) offered = gst_pad_query_caps (pad, NULL);
  g_autoptr (GstCaps) video = gst_caps_from_string ("video/x-raw, width=2");
  g_autoptr (GstCaps) audio = gst_caps_from_string ("audio/x-raw, rate=1234");

  fail_unless_equals_int (gst_caps_can_intersect (offered, video), __i__ == 0);
  fail_unless_equals_int (gst_caps_can_intersect (offered, audio), __i__ == 1);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (one_thread_may_feed_both_pads)
{
  static const char *const orders[] = { "t. ! m.sink t. ! m.sink_b", "t. ! m.sink_b t. ! m.sink" };
  GstElement *pipeline = test_pipeline (
      NUMBERED ("a", "num-buffers=100", "25") " ! tee name=t msdagbin name=m dag=\"input b; in + "
                                              "crop(pad(b, 4, 0, 0, 0), 0, 0, 16, 8)\" ! " SINK
                                              " %s",
      orders[__i__]);
  TestPairs pairs = { 25 };

  test_number_frames (test_child (pipeline, "a"), 0);
  test_watch_pairs (test_child (pipeline, "sink"), &pairs);
  test_play (pipeline);
  test_free (pipeline);
  fail_unless_equals_int (pairs.exact, 100);
}
GST_END_TEST;

GST_START_TEST (a_result_leaves_as_soon_as_its_frames_are_known)
{
  GstHarness *h = test_harness (SUM, GREY), *b = test_further (h, GREY, FALSE);

  test_push_flat (h, 0, 1);
  test_push_flat (b, 0, 10);
  TEST_PULL_LEVEL (h, 11);

  test_push_flat (h, 1, 2);
  test_push_flat (h, 2, 3);
  test_send (b, gst_event_new_gap (FRAME_TIME, FRAME_TIME));
  TEST_PULL_LEVEL (h, 12);
  fail_unless_equals_int (test_stat (h->element, "buffers"), 2);
  test_send (b, gst_event_new_eos ());
  TEST_PULL_LEVEL (h, 13);
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (only_the_events_of_in_leave_and_its_end_ends_the_others)
{
  GstHarness *h = test_harness (SUM, GREY), *b = test_further (h, GREY, FALSE);

  test_push_flat (b, 0, 10);
  test_push_flat (h, 0, 1);
  GString *log = test_log (h);
  test_send (b, test_mark ());
  test_flush (b);
  test_push_flat (b, 1, 20);
  test_push_flat (h, 1, 2);
  test_finish (h);
  fail_unless_equals_string (log->str, "1 eos");
  fail_unless_equals_int (gst_harness_push (b, test_flat_frame (2, 30)), GST_FLOW_EOS);
  TEST_PULL_LEVEL (h, 11);
  TEST_PULL_LEVEL (h, 22);
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (frames_line_up_by_running_time)
{
  GstHarness *h = test_harness (SUM, GREY), *b = test_further (h, GREY, FALSE);

  test_send (h, test_segment (100 * FRAME_TIME));
  gst_pad_set_offset (b->srcpad, FRAME_TIME);
  test_send (b, test_segment (7 * FRAME_TIME));
  for (guint i = 0; i < 3; i++) {
    test_push_flat (b, 7 + i, 10 * (i + 1));
    test_push_flat (h, 100 + i, 1);
    TEST_PULL_LEVEL (h, 10 * i + 1);
  }
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (a_still_picture_outlasts_flushes_graphs_and_its_pad)
{
  GstHarness *h = test_harness (SUM, GREY), *b = test_further (h, GREY, FALSE);

  test_push_flat (b, 0, 10);
  test_push_flat (h, 0, 1);
  TEST_PULL_LEVEL (h, 11);
  test_flush (b);
  test_send (b, gst_event_new_eos ());
  test_flush (h);
  test_push_flat (h, 0, 2);
  TEST_PULL_LEVEL (h, 12);

  gst_harness_teardown (b);
  test_flush (h);
  g_object_set (h->element, "dag", "input b; b - in", NULL);
  test_push_flat (h, 0, 3);
  TEST_PULL_LEVEL (h, 7);

  b = test_further (h, GREY, FALSE);
  test_push_flat (b, 1, 50);
  test_push_flat (h, 1, 4);
  TEST_PULL_LEVEL (h, 46);
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (a_new_graph_may_add_an_input_and_drop_it)
{
  GstHarness *h = test_harness ("dag=in", GREY);
  guint next = 0;

  test_push_flat (h, next++, 1);
  TEST_PULL_LEVEL (h, 1);
  g_object_set (h->element, "dag", "input b; in + b", NULL);
  GstHarness *b = test_further (h, GREY, FALSE);
  for (guint graphs = 2; graphs <= 4; graphs++) {
    guint8 level;

    do {
      test_push_flat (b, next, 10 + next % 100);
      test_push_flat (h, next++, 1);
      level = test_level (gst_harness_pull (h));
    } while (test_stat (h->element, "graphs") < graphs);
    fail_unless_equals_int (level, graphs == 3 ? 1 : 11 + (next - 1) % 100);
    g_object_set (h->element, "dag", graphs == 2 ? "in" : "input b; in + b", NULL);
  }
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (a_new_graph_whose_input_is_never_linked_is_refused)
{
  GstHarness *h = test_harness (INVERT, GREY);

  test_push_frames (h, 0, 1);
  g_object_set (h->element, "dag", "input b; in + b", NULL);
  test_expect (h->element, GST_MESSAGE_WARNING, "nothing is linked to the pad sink_b");
  test_push_frames (h, 1, 1);
  test_pull_frames (h, 0, 2, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (the_offered_pool_needs_no_staging_and_batches_stay_full)
{
  GstHarness *h = test_harness (SUM " batch-size=4 " FOR_EVER, GREY),
             *b = test_further (h, GREY, FALSE);
  GstHarness *harnesses[] = { b, h };
  GstBufferPool *pools[] = { test_offered_pool (b, 0), test_offered_pool (h, 0) };

  for (guint i = 0; i < 16; i++) {
    GstBuffer *frame = NULL;

    fail_unless_equals_int (
        gst_buffer_pool_acquire_buffer (pools[i % 2], &frame, NULL), GST_FLOW_OK);
    gst_buffer_memset (frame, 0, i, FRAME_SIZE);
    GST_BUFFER_PTS (frame) = i / 2 * FRAME_TIME;
    fail_unless_equals_int (gst_harness_push (harnesses[i % 2], frame), GST_FLOW_OK);
  }
  for (guint i = 0; i < 8; i++)
    TEST_PULL_LEVEL (h, 4 * i + 1);
  fail_unless_equals_int (test_stat (h->element, "bytes-staged"), 0);
  fail_unless_equals_int (test_stat (h->element, "bytes-uploaded"), 16 * FRAME_SIZE);
  fail_unless_equals_int (test_stat (h->element, "batches"), 2);
  for (guint i = 0; i < 2; i++) {
    gst_buffer_pool_set_active (pools[i], FALSE);
    gst_object_unref (pools[i]);
  }
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (a_drain_gives_the_kept_frame_back)
{
  GstHarness *h = test_harness (SUM, GREY), *b = test_further (h, GREY, FALSE);
  g_autoptr (GstBuffer) frame = test_flat_frame (0, 10);

  GST_BUFFER_DURATION (frame) = GST_SECOND;
  gst_harness_push (b, gst_buffer_ref (frame));
  test_push_flat (h, 0, 1);
  TEST_PULL_LEVEL (h, 11);
  test_drain (b);
  fail_unless (gst_buffer_is_writable (frame));
  gst_buffer_memset (frame, 0, 99, FRAME_SIZE);
  test_push_flat (h, 1, 2);
  TEST_PULL_LEVEL (h, 12);
  tear_down (h, b);
}
GST_END_TEST;

GST_START_TEST (a_further_signal_is_asked_for_the_rate_of_in)
{
  static const char *const lines[] = {
    "audiotestsrc num-buffers=5 ! audio/x-raw, rate=8000 ! m.sink audiotestsrc ! m.sink_b",
    "audiotestsrc num-buffers=5 ! audio/x-raw, channels=2, channel-mask=(bitmask)3 ! deinterleave "
    "name=d d.src_0 ! m.sink d.src_1 ! m.sink_b",
  };
  if (test_skip_if (__func__,
          __i__ == 1 &&
              !gst_registry_check_feature_version (gst_registry_get (), "deinterleave", 1, 0, 0),
          "needs deinterleave"))
    return;

  GstElement *pipeline = test_pipeline (MIXER "%s", lines[__i__]);
  test_play (pipeline);
  fail_unless_equals_int (test_stat (test_child (pipeline, "m"), "buffers"), 5);
  test_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (a_further_signal_that_starts_first_waits_for_that_rate)
{
  GstElement *pipeline =
      test_pipeline (MIXER "appsrc name=a format=time ! m.sink audiotestsrc ! m.sink_b");
  GstAppSrc *lead = GST_APP_SRC (test_child (pipeline, "a"));
  g_autoptr (GstCaps) caps = gst_caps_from_string (MONO);

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  gst_app_src_set_caps (lead, caps);
  gst_app_src_push_buffer (lead, test_ramp (0, 80));
  gst_app_src_end_of_stream (lead);
  test_play (pipeline);
  test_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (after_a_seek_past_its_end_a_file_shows_its_last_frame)
{
  g_autofree char *path = NULL;
  guint32 frames[50][FRAME_SIZE / 4] = { { 0 } };

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    frames[i][1] = i + 1;
  path = test_write_file (frames, sizeof frames);

  GstElement *pipeline = test_pipeline (
      NUMBERED ("a", "", "25") " ! " MIXER "filesrc location=%s ! rawvideoparse format=gray8 "
                               "width=16 height=8 framerate=25/1 ! m.sink_b",
      path);
  TestPairs pairs = { 25, G_N_ELEMENTS (frames) };
  const guint places[] = { 250, 10, 49, 50, 0, 1000 };

  test_number_frames (test_child (pipeline, "a"), 0);
  test_watch_pairs (test_child (pipeline, "sink"), &pairs);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  for (guint i = 0; i <= G_N_ELEMENTS (places); i++) {
    fail_unless_equals_int (
        gst_element_get_state (pipeline, NULL, NULL, PATIENCE), GST_STATE_CHANGE_SUCCESS);
    fail_unless_equals_int (pairs.exact, i + 1);
    if (i < G_N_ELEMENTS (places))
      fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH | (i % 2 ? GST_SEEK_FLAG_KEY_UNIT : GST_SEEK_FLAG_ACCURATE),
          places[i] * FRAME_TIME));
  }
  test_free (pipeline);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (a_loop_of_segments_stays_in_step)
{
  GstElement *pipeline =
      test_pipeline (NUMBERED ("a", "", "25") " ! " MIXER NUMBERED ("b", "", "60") " ! m.sink_b");
  TestPairs pairs = { 60 };

  number_and_watch (pipeline, &pairs);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, PATIENCE);
  for (guint i = 0; i < 5; i++) {
    fail_unless (gst_element_seek (pipeline, 1, GST_FORMAT_TIME,
        (i == 0 ? GST_SEEK_FLAG_FLUSH : 0) | (i < 4 ? GST_SEEK_FLAG_SEGMENT : 0), GST_SEEK_TYPE_SET,
        GST_SECOND, GST_SEEK_TYPE_SET, 2 * GST_SECOND));
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_message_unref (test_message (pipeline, i < 4 ? GST_MESSAGE_SEGMENT_DONE : GST_MESSAGE_EOS));
  }
  test_free (pipeline);
  fail_unless (pairs.exact >= 5 * 25 && pairs.wrong == 0);
}
GST_END_TEST;

void
add_inputs (TCase *tests)
{
  tcase_add_loop_test (tests, an_input_that_is_never_linked_is_named, 0, 3);
  tcase_add_test (tests, a_link_may_come_after_the_first_frame_of_in);
  tcase_add_test (tests, pads_are_requested_by_name_or_in_order);
  tcase_add_test (tests, a_late_link_without_a_name_is_for_in_until_that_is_linked);
  tcase_add_loop_test (tests, a_link_while_running_is_refused_for_the_other_media, 0, 2);
  tcase_add_loop_test (tests, one_thread_may_feed_both_pads, 0, 2);
  tcase_add_test (tests, a_result_leaves_as_soon_as_its_frames_are_known);
  tcase_add_test (tests, only_the_events_of_in_leave_and_its_end_ends_the_others);
  tcase_add_test (tests, frames_line_up_by_running_time);
  tcase_add_test (tests, a_still_picture_outlasts_flushes_graphs_and_its_pad);
  tcase_add_test (tests, a_new_graph_may_add_an_input_and_drop_it);
  tcase_add_test (tests, a_new_graph_whose_input_is_never_linked_is_refused);
  tcase_add_test (tests, the_offered_pool_needs_no_staging_and_batches_stay_full);
  tcase_add_test (tests, a_drain_gives_the_kept_frame_back);
  tcase_add_loop_test (tests, a_further_signal_is_asked_for_the_rate_of_in, 0, 2);
  tcase_add_test (tests, a_further_signal_that_starts_first_waits_for_that_rate);
  tcase_add_test (tests, after_a_seek_past_its_end_a_file_shows_its_last_frame);
  tcase_add_test (tests, a_loop_of_segments_stays_in_step);
}
