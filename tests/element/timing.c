/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Timestamps by count, raw bytes, and QoS. */
#include <glib/gstdio.h>
#include <gst/app/app.h>

#include "support.h"

#define REPACK "dag=\"unpack(in, 'ci16', 8000) | pack('ci16')\""

static void
check_times (GstBuffer *buffer, GstClockTime time, GstClockTime duration)
{
  fail_unless (buffer);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), time);
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (buffer), duration);
  gst_buffer_unref (buffer);
}

GST_START_TEST (a_changed_rate_is_timed_by_the_count)
{
  GstHarness *h = test_harness ("dag=\"decimate(in, 4)\"", MONO);

  /* Samples 0, 4 and 8 of the stream; then none; then 12 and 16. */
  gst_harness_push (h, test_ramp (800, 10));
  gst_harness_push (h, test_ramp (810, 1));
  GstBuffer *jittery = test_ramp (811, 7);
  GST_BUFFER_PTS (jittery) += GST_MSECOND;
  gst_harness_push (h, jittery);
  check_times (gst_harness_pull (h), 800 * SAMPLE_TIME, 12 * SAMPLE_TIME);
  check_times (gst_harness_pull (h), 812 * SAMPLE_TIME, 8 * SAMPLE_TIME);

  GstBuffer *later = test_ramp (4000, 6);
  GST_BUFFER_FLAG_SET (later, GST_BUFFER_FLAG_DISCONT);
  later = gst_harness_push_and_pull (h, later);
  fail_unless (GST_BUFFER_IS_DISCONT (later));
  check_times (later, 4002 * SAMPLE_TIME, 4 * SAMPLE_TIME);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (each_frame_of_samples_is_a_buffer_with_the_time_of_its_first)
{
  GstHarness *h = test_harness ("dag=\"frames(in, 100, 50)\"", MONO);

  for (guint i = 0; i < 10; i++) {
    GstBuffer *buffer = test_ramp (30 * i, 30);
    if (i == 0)
      GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
    gst_harness_push (h, buffer);
  }
  test_finish (h);
  fail_unless_equals_int (gst_harness_buffers_in_queue (h), 5);
  for (guint i = 0; i < 5; i++) {
    GstBuffer *buffer = gst_harness_pull (h);
    float start = 0;
    gst_buffer_extract (buffer, 0, &start, sizeof start);
    fail_unless_equals_float (start * 32768, 50 * i);
    fail_unless_equals_int (GST_BUFFER_IS_DISCONT (buffer), i == 0);
    check_times (buffer, 50 * i * SAMPLE_TIME, 50 * SAMPLE_TIME);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (timestamps_stay_exact_far_into_a_stream)
{
  const guint64 start = (guint64) 1 << 40;

  g_setenv ("MSDAG_FIRST_ITEM", "1099511627776", TRUE);
  GstHarness *h = test_harness ("dag=\"decimate(in, 4)\"", MONO);
  g_unsetenv ("MSDAG_FIRST_ITEM");
  for (guint i = 0; i < 3; i++)
    check_times (gst_harness_push_and_pull (h, test_noise (16, i)), (start + 8 * i) * SAMPLE_TIME,
        8 * SAMPLE_TIME);
  gst_harness_teardown (h);
}
GST_END_TEST;

/* A second of samples, and one byte more. */
static char *
write_capture (GstBuffer **contents)
{
  char *path;
  GstMapInfo map;

  *contents = test_noise (4 * 8000 + 1, 1);
  gst_buffer_map (*contents, &map, GST_MAP_READ);
  path = test_write_file (map.data, map.size);
  gst_buffer_unmap (*contents, &map);
  return path;
}

/* From sample `start` to the end, in a time segment that starts there. */
static void
pull_capture (GstAppSink *sink, GstBuffer *contents, gsize start)
{
  gsize next = start;

  for (GstSample *sample; (sample = gst_app_sink_try_pull_sample (sink, PATIENCE));
       gst_sample_unref (sample)) {
    GstBuffer *buffer = gst_sample_get_buffer (sample);
    const GstSegment *segment = gst_sample_get_segment (sample);
    gsize size = gst_buffer_get_size (buffer);
    g_autofree guint8 *expected = g_malloc (size);
    fail_unless (segment->format == GST_FORMAT_TIME && segment->start == start * SAMPLE_TIME);
    fail_unless_equals_int (size % 4, 0);
    gst_buffer_extract (contents, 4 * next, expected, size);
    test_check_bytes (gst_buffer_ref (buffer), expected, size);
    check_times (gst_buffer_ref (buffer), next * SAMPLE_TIME, size / 4 * SAMPLE_TIME);
    next += size / 4;
  }
  fail_unless_equals_uint64 (next, 8000);
}

GST_START_TEST (a_file_of_samples_cut_anywhere_plays_and_seeks_in_time)
{
  g_autoptr (GstBuffer) contents = NULL;
  g_autofree char *path = write_capture (&contents);
  GstElement *pipeline = test_pipeline ("filesrc location=\"%s\" blocksize=1001 ! msdagbin " REPACK
                                        " ! appsink name=sink sync=false",
      path);
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "sink"));
  gint64 duration = 0;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  pull_capture (sink, contents, 0);
  test_expect (pipeline, GST_MESSAGE_WARNING, "1 byte is left over");
  fail_unless (gst_element_query_duration (pipeline, GST_FORMAT_TIME, &duration));
  fail_unless_equals_int64 (duration, GST_SECOND);
  fail_unless (
      gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND / 4));
  pull_capture (sink, contents, 2000);
  test_free (pipeline);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (empty_buffers_and_single_bytes_lose_nothing)
{
  GstHarness *h = test_harness (REPACK, NULL);

  test_send (h, test_segment (0));
  for (guint8 i = 0; i < 8; i++) {
    fail_unless_equals_int (gst_harness_push (h, gst_buffer_new ()), GST_FLOW_OK);
    fail_unless_equals_int (gst_harness_push (h, gst_buffer_new_memdup (&i, 1)), GST_FLOW_OK);
  }
  test_finish (h);
  test_check_bytes (gst_harness_take_all_data_as_buffer (h), "\0\1\2\3\4\5\6\7", 8);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

static void
report_lateness (GstHarness *h)
{
  gst_harness_push_upstream_event (
      h, gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 2, 2 * FRAME_TIME + 1, 0));
}

GST_START_TEST (late_frames_are_dropped_and_counted_only_with_qos)
{
  GstHarness *h = test_harness (INVERT, GREY);
  guint64 processed, dropped;

  report_lateness (h);
  test_push_frames (h, 0, 1);
  test_pull_frames (h, 0, 1, TRUE);
  g_object_set (h->element, "qos", TRUE, NULL);
  test_push_frames (h, 1, 4);

  GstBuffer *buffer = gst_harness_pull (h);
  fail_unless (GST_BUFFER_IS_DISCONT (buffer));
  test_check_frame (buffer, 3, TRUE);
  test_pull_frames (h, 4, 1, TRUE);
  fail_unless_equals_uint64 (test_stat (h->element, "dropped"), 2);
  fail_unless (test_stat (h->element, "bytes-uploaded") <= 3 * FRAME_SIZE);
  gst_message_unref (test_message (h->element, GST_MESSAGE_QOS));
  g_autoptr (GstMessage) second = test_message (h->element, GST_MESSAGE_QOS);
  gst_message_parse_qos_stats (second, NULL, &processed, &dropped);
  fail_unless (processed == 1 && dropped == 2);

  test_flush (h);
  test_push_frames (h, 0, 1);
  test_pull_frames (h, 0, 1, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (late_samples_are_never_dropped)
{
  GstHarness *h = test_harness ("qos=true", MONO);

  report_lateness (h);
  check_times (gst_harness_push_and_pull (h, test_ramp (0, 8)), 0, 8 * SAMPLE_TIME);
  fail_unless_equals_uint64 (test_stat (h->element, "dropped"), 0);
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_timing (TCase *tests)
{
  tcase_add_test (tests, a_changed_rate_is_timed_by_the_count);
  tcase_add_test (tests, each_frame_of_samples_is_a_buffer_with_the_time_of_its_first);
  tcase_add_test (tests, timestamps_stay_exact_far_into_a_stream);
  tcase_add_test (tests, a_file_of_samples_cut_anywhere_plays_and_seeks_in_time);
  tcase_add_test (tests, empty_buffers_and_single_bytes_lose_nothing);
  tcase_add_test (tests, late_frames_are_dropped_and_counted_only_with_qos);
  tcase_add_test (tests, late_samples_are_never_dropped);
}
