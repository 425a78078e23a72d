/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The duties of an element that has work in flight. */
#include <time.h>

#include "neighbour.h"

#define GATHERING INVERT " batch-size=8 " FOR_EVER

GST_START_TEST (buffers_and_events_keep_their_order)
{
  GstHarness *h = test_harness (GATHERING, GREY);
  GString *log = test_log (h);

  test_push_frames (h, 0, 2);
  test_send (h, test_mark ());
  test_push_frames (h, 2, 1);
  test_send (h, gst_event_new_gap (3 * FRAME_TIME, FRAME_TIME));
  test_push_frames (h, 4, 1);
  test_send (h, test_segment (0));
  test_push_frames (h, 5, 1);
  test_finish (h);
  fail_unless_equals_string (log->str, "0 1 mark 2 gap 4 segment 5 eos");
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (caps_drain_and_allocation_wait_for_what_came_before)
{
  GstHarness *h = test_harness (GATHERING, GREY);

  test_push_frames (h, 0, 3);
  test_drain (h);
  fail_unless_equals_int (gst_harness_buffers_received (h), 3);

  test_push_frames (h, 3, 2);
  g_autoptr (GstBufferPool) pool = test_offered_pool (h, 0);
  fail_unless_equals_int (gst_harness_buffers_received (h), 5);

  test_push_frames (h, 5, 2);
  gst_harness_set_src_caps_str (h, "video/x-raw, format=GRAY8, width=16, height=8, framerate=5/1");
  fail_unless_equals_int (gst_harness_buffers_received (h), 7);
  test_pull_frames (h, 0, 7, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (caps_that_downstream_refuses_fail_at_once)
{
  GstHarness *h = test_harness (INVERT, NULL);

  gst_harness_set_sink_caps_str (h, "video/x-raw, width=99");
  gst_harness_set_src_caps_str (h, GREY);
  fail_unless_equals_int (gst_harness_push (h, test_frame (0)), GST_FLOW_NOT_NEGOTIATED);
  test_expect (h->element, GST_MESSAGE_ERROR, "width=(int)99");
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (flush_wakes_every_waiter_and_keeps_sticky_events)
{
  GstHarness *h = test_harness (INVERT " depth=2", GREY);
  GString *log = test_log (h);
  gulong block = test_block (h);
  TestPusher pusher;

  test_push_frames (h, 0, 1);
  TEST_AWAIT (gst_pad_is_blocking (h->sinkpad));
  test_send (h, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "kept", NULL)));
  test_send (h, test_segment (GST_SECOND));
  test_send (h, test_mark ());
  test_pusher_start (&pusher, h, 1, G_MAXUINT);
  test_pusher_await_stall (&pusher, 1);

  test_send (h, gst_event_new_flush_start ());
  fail_unless_equals_int (test_pusher_join (&pusher), GST_FLOW_FLUSHING);
  test_send (h, gst_event_new_flush_stop (TRUE));
  test_unblock (h, block);
  test_send (h, test_segment (0));
  test_push_frames (h, 77, 1);
  test_finish (h);
  fail_unless (g_str_has_suffix (log->str, " 77 eos") && strstr (log->str, "tag") &&
          !strstr (log->str, "mark"),
      "%s", log->str);
  fail_unless_equals_int (gst_harness_buffers_received (h), 1);
  gst_harness_teardown (h);
}
GST_END_TEST;

/* As when upstream is linked in the middle of its flush. */
GST_START_TEST (no_old_frame_follows_a_flush_whose_start_was_missed)
{
  GstHarness *h = test_harness (INVERT, GREY);
  gulong block = test_block (h);

  test_push_frames (h, 0, 2);
  TEST_AWAIT (gst_pad_is_blocking (h->sinkpad));
  test_send (h, gst_event_new_flush_stop (TRUE));
  test_unblock (h, block);
  test_send (h, test_segment (0));
  test_push_frames (h, 77, 1);
  test_finish (h);
  test_pull_frames (h, 77, 1, TRUE);
  fail_unless_equals_int (gst_harness_buffers_received (h), 1);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (flush_ends_a_batch_timeout_and_returns_pool_buffers)
{
  GstHarness *h = test_harness (GATHERING, GREY);
  GstBufferPool *pool = test_offered_pool (h, 2);
  GstBufferPoolAcquireParams at_once = { .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT };
  GstBuffer *buffer;

  for (int i = 0; i < 4; i++) {
    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, &at_once), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
    if (i % 2 == 1)
      test_flush (h);
  }
  gst_object_unref (pool);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (eos_follows_the_last_short_group_and_a_new_stream_works)
{
  GstHarness *h = test_harness ("dag=\"average(in, 2)\" batch-size=8 " FOR_EVER, GREY);

  for (int stream = 0; stream < 2; stream++) {
    for (guint i = 0; i < 3; i++)
      gst_harness_push (h, test_flat_frame (i, 20 * i + stream));
    test_finish (h);
    fail_unless_equals_int (gst_harness_buffers_in_queue (h), 2);
    fail_unless_equals_int (test_level (gst_harness_pull (h)), 10 + stream);
    fail_unless_equals_int (test_level (gst_harness_pull (h)), 40 + stream);
    test_new_stream (h, "again");
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

static GstPadProbeReturn
refuse (GstPad *pad, GstPadProbeInfo *info, gpointer flow)
{
  gst_buffer_unref (info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GPOINTER_TO_INT (flow);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST (downstream_flow_reaches_upstream)
{
  static const GstFlowReturn flows[] = { GST_FLOW_EOS, GST_FLOW_NOT_LINKED, GST_FLOW_NOT_NEGOTIATED,
    GST_FLOW_ERROR };
  GstHarness *h = test_harness (INVERT, GREY);

  for (guint i = 0; i < G_N_ELEMENTS (flows); i++) {
    gulong probe = gst_pad_add_probe (
        h->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, refuse, GINT_TO_POINTER (flows[i]), NULL);
    gst_harness_push (h, test_frame (0));
    test_drain (h);
    fail_unless_equals_int (gst_harness_push (h, test_frame (1)), flows[i]);
    test_flush (h);
    gst_pad_remove_probe (h->sinkpad, probe);
    test_push_frames (h, 2, 1);
    test_pull_frames (h, 2, 1, TRUE);
  }
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (failure_after_upstreams_eos_is_posted)
{
  GstHarness *h = test_harness (GATHERING, GREY);

  gst_pad_add_probe (
      h->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, refuse, GINT_TO_POINTER (GST_FLOW_ERROR), NULL);
  test_push_frames (h, 0, 3);
  test_finish (h);
  test_expect (h->element, GST_MESSAGE_ERROR, "stream error");
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_lone_frame_leaves_within_the_batch_timeout)
{
  GstHarness *h = test_harness (INVERT " batch-size=8 batch-timeout=20000000", GREY);

  for (guint i = 0; i < 3; i++) {
    test_push_frames (h, i, 1);
    test_pull_frames (h, i, 1, TRUE);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

static void
feed_from_two_buffers (const char *properties)
{
  GstHarness *h = test_harness (properties, GREY);
  GstBufferPool *pool = test_offered_pool (h, 2);

  for (guint i = 0; i < 50; i++) {
    g_autoptr (GstBuffer) frame = test_frame (i);
    guint8 pixels[FRAME_SIZE];
    GstBuffer *buffer;
    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
    gst_buffer_fill (buffer, 0, pixels, gst_buffer_extract (frame, 0, pixels, sizeof pixels));
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
  }
  /* The harness has kept all 50 until now. */
  test_finish (h);
  test_pull_frames (h, 0, 50, TRUE);
  gst_object_unref (pool);
  gst_harness_teardown (h);
}

GST_START_TEST (two_buffers_upstream_and_fifty_kept_downstream)
{
  feed_from_two_buffers (INVERT);
  feed_from_two_buffers (GATHERING);
}
GST_END_TEST;

static GstClockTime
latency_of (const char *properties, const char *caps)
{
  GstHarness *h = test_harness (properties, caps);
  GstClockTime latency = gst_harness_query_latency (h);

  gst_harness_teardown (h);
  return latency;
}

GST_START_TEST (latency_counts_processing_timeout_and_framing)
{
  GstClockTime processing = latency_of (INVERT, GREY);

  /* Compiling took longer than this, and must not count. */
  fail_unless (processing > 0 && processing <= 10 * GST_MSECOND);
  fail_unless_equals_uint64 (latency_of (INVERT " batch-size=8 batch-timeout=20000000", GREY),
      processing + 20 * GST_MSECOND);
  fail_unless_equals_uint64 (
      latency_of ("dag=\"frames(in, 100, 50)\"", MONO), processing + 99 * SAMPLE_TIME);
}
GST_END_TEST;

GST_START_TEST (video_without_a_frame_rate_works)
{
  GstHarness *h =
      test_harness (INVERT, "video/x-raw, format=GRAY8, width=16, height=8, framerate=0/1");
  GstBuffer *buffer = test_frame (3);

  GST_BUFFER_DURATION (buffer) = GST_CLOCK_TIME_NONE;
  buffer = gst_harness_push_and_pull (h, buffer);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), 3 * FRAME_TIME);
  fail_if (GST_BUFFER_DURATION_IS_VALID (buffer));
  test_check_frame (buffer, 3, TRUE);
  fail_unless (gst_harness_query_latency (h) <= 10 * GST_MSECOND);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (strides_are_honoured_and_output_has_the_default_layout)
{
  static const int strides[] = { 16, 17, 64, -20 };
  GstHarness *h = test_harness (GATHERING, GREY);

  for (guint i = 0; i < G_N_ELEMENTS (strides); i++) {
    GstBuffer *buffer = test_noise (1024, i);
    gsize offset[GST_VIDEO_MAX_PLANES] = { 301 };
    int stride[GST_VIDEO_MAX_PLANES] = { strides[i] };
    for (int p = 0; p < (int) FRAME_SIZE; p++)
      gst_buffer_memset (buffer, 301 + p / WIDTH * strides[i] + p % WIDTH, test_pixel (i, p), 1);
    gst_buffer_add_video_meta_full (
        buffer, 0, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT, 1, offset, stride);
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
  }
  test_finish (h);
  for (guint i = 0; i < G_N_ELEMENTS (strides); i++) {
    GstBuffer *buffer = gst_harness_pull (h);
    fail_if (gst_buffer_get_video_meta (buffer));
    test_check_frame (buffer, i, TRUE);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (metas_follow_the_first_frame_of_a_group)
{
  GstHarness *h = test_harness ("dag=\"average(in, 2)\" batch-size=8 " FOR_EVER, GREY);

  for (guint i = 0; i < 5; i++) {
    GstBuffer *buffer = test_frame (i);
    gst_buffer_add_video_region_of_interest_meta (buffer, "spot", i, 1, 2, 3);
    gst_harness_push (h, buffer);
  }
  test_finish (h);
  for (guint i = 0; i < 5; i += 2) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
    fail_unless_equals_int (gst_buffer_get_n_meta (buffer, api), 1);
    fail_unless_equals_int (gst_buffer_get_video_region_of_interest_meta (buffer)->x, i);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), i * FRAME_TIME);
    fail_unless_equals_uint64 (GST_BUFFER_DURATION (buffer), 2 * FRAME_TIME);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (pinned_buffers_outlive_the_element)
{
  GstHarness *h = test_harness (INVERT, GREY);
  GstBufferPool *pool = test_offered_pool (h, 0);
  GstBuffer *output = gst_harness_push_and_pull (h, test_frame (9)), *input;
  GstElement *element = h->element;
  guint8 expected[FRAME_SIZE];

  g_object_add_weak_pointer (G_OBJECT (element), (gpointer *) &element);
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  gst_bus_set_flushing (bus, TRUE);
  gst_harness_teardown (h);
  fail_unless (element == NULL);

  fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &input, NULL), GST_FLOW_OK);
  gst_object_unref (pool);
  gst_buffer_memset (input, 0, 5, FRAME_SIZE);
  memset (expected, 5, sizeof expected);
  test_check_bytes (input, expected, sizeof expected);
  fail_unless_equals_int (
      test_level (gst_buffer_copy_region (output, GST_BUFFER_COPY_MEMORY, 20, 9)),
      255 - test_pixel (9, 20));
  test_check_frame (gst_buffer_copy_deep (output), 9, TRUE);
  test_check_frame (output, 9, TRUE);
}
GST_END_TEST;

GST_START_TEST (the_applications_cuda_work_is_left_alone)
{
  if (test_skip_if (__func__, !test_on_gpu (), "needs a GPU"))
    return;

  TestNeighbour *neighbour = test_neighbour_start ();
  GstHarness *h = test_harness (INVERT, GREY);
  test_push_frames (h, 0, 500);
  test_neighbour_check (neighbour);
  test_pull_frames (h, 0, 500, TRUE);
  gst_harness_teardown (h);
  test_neighbour_stop (neighbour);
}
GST_END_TEST;

/* Takes each of the element's locks, so this hangs if one is held. */
static GstPadProbeReturn
call_back_in (GstPad *pad, GstPadProbeInfo *info, gpointer element)
{
  g_autoptr (GstStructure) stats = NULL;
  g_autofree char *dag = NULL;

  g_object_set (element, "params", "gain=1", NULL);
  g_object_get (element, "stats", &stats, "dag", &dag, NULL);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (no_lock_is_held_across_a_push_or_a_query)
{
  GstHarness *h = test_harness ("dag=\"param gain = 1; in * gain\"", NULL);

  gst_pad_add_probe (h->sinkpad,
      GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH |
          GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      call_back_in, h->element, NULL);
  gst_harness_set_src_caps_str (h, GREY);
  test_flush (h);
  test_push_frames (h, 0, 5);
  test_drain (h);
  test_finish (h);
  test_pull_frames (h, 0, 5, FALSE);
  gst_harness_teardown (h);
}
GST_END_TEST;

static GstClockTime
processor_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return GST_TIMESPEC_TO_TIME (now);
}

GST_START_TEST (an_idle_element_uses_no_processor)
{
  GstHarness *h = test_harness (GATHERING, GREY);

  /* The last frame is left waiting for its batch to fill. */
  test_push_frames (h, 0, 81);
  test_pull_frames (h, 0, 81 - 8, TRUE);
  g_usleep (G_USEC_PER_SEC / 5);

  GstClockTime before = processor_time ();
  g_usleep (G_USEC_PER_SEC);
  GstClockTime used = processor_time () - before;
  fail_unless (used <= GST_SECOND / 50, "%" G_GUINT64_FORMAT " ns in a second", used);
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_duties (TCase *tests)
{
  tcase_add_test (tests, buffers_and_events_keep_their_order);
  tcase_add_test (tests, caps_drain_and_allocation_wait_for_what_came_before);
  tcase_add_test (tests, caps_that_downstream_refuses_fail_at_once);
  tcase_add_test (tests, flush_wakes_every_waiter_and_keeps_sticky_events);
  tcase_add_test (tests, no_old_frame_follows_a_flush_whose_start_was_missed);
  tcase_add_test (tests, flush_ends_a_batch_timeout_and_returns_pool_buffers);
  tcase_add_test (tests, eos_follows_the_last_short_group_and_a_new_stream_works);
  tcase_add_test (tests, downstream_flow_reaches_upstream);
  tcase_add_test (tests, failure_after_upstreams_eos_is_posted);
  tcase_add_test (tests, a_lone_frame_leaves_within_the_batch_timeout);
  tcase_add_test (tests, two_buffers_upstream_and_fifty_kept_downstream);
  tcase_add_test (tests, latency_counts_processing_timeout_and_framing);
  tcase_add_test (tests, video_without_a_frame_rate_works);
  tcase_add_test (tests, strides_are_honoured_and_output_has_the_default_layout);
  tcase_add_test (tests, metas_follow_the_first_frame_of_a_group);
  tcase_add_test (tests, pinned_buffers_outlive_the_element);
  tcase_add_test (tests, the_applications_cuda_work_is_left_alone);
  tcase_add_test (tests, no_lock_is_held_across_a_push_or_a_query);
  tcase_add_test (tests, an_idle_element_uses_no_processor);
}
