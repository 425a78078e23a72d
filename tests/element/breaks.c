/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Segments, gaps and outages, above all for outputs that look ahead. */
#include <glib/gstdio.h>

#include "support.h"

#define MEAN_OF_4 "dag=\"average(in, 4)\""
/* Audio whose sample j is the mean of the input's 8 j to 8 j + 7. */
#define MEAN_OF_8 "dag=\"average(in, 8)\""
#define REPACK "dag=\"unpack(in, 'ci16', 8000) | pack('ci16')\""

static void
push_flat_frames (GstHarness *h, guint from, guint count)
{
  for (guint i = from; i < from + count; i++)
    fail_unless_equals_int (gst_harness_push (h, test_flat_frame (i, 10 * i)), GST_FLOW_OK);
}

static void
pull_levels (GstHarness *h, const guint8 *levels, guint count)
{
  fail_unless_equals_int (gst_harness_buffers_in_queue (h), count);
  for (guint i = 0; i < count; i++)
    fail_unless_equals_int (test_level (gst_harness_pull (h)), levels[i]);
}

static void
pull_gap (GstHarness *h, GstClockTime start, GstClockTime end)
{
  GstClockTime time, duration;

  for (;;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (h);
    fail_unless (event, "no gap came");
    if (GST_EVENT_TYPE (event) != GST_EVENT_GAP)
      continue;
    gst_event_parse_gap (event, &time, &duration);
    fail_unless_equals_uint64 (time, start);
    fail_unless_equals_uint64 (time + duration, end);
    return;
  }
}

static void
pull_timed (GstHarness *h, GstClockTime start, GstClockTime end, gboolean discont)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (h);

  fail_unless (buffer, "no buffer came");
  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), start);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer) + GST_BUFFER_DURATION (buffer), end);
  fail_unless_equals_int (GST_BUFFER_IS_DISCONT (buffer), discont);
}

static GstEvent *
next_loop (GstClockTime base)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.base = base;
  return gst_event_new_segment (&segment);
}

GST_START_TEST (what_is_owed_leaves_in_its_own_segment)
{
  GstHarness *h = test_harness (MEAN_OF_4, GREY);
  GString *log = test_log (h);

  push_flat_frames (h, 0, 6);
  test_send (h, next_loop (6 * FRAME_TIME));
  push_flat_frames (h, 0, 3);
  /* The same segment once more is no break. */
  test_send (h, next_loop (6 * FRAME_TIME));
  push_flat_frames (h, 3, 2);
  test_send (h, gst_event_new_segment_done (GST_FORMAT_TIME, 5 * FRAME_TIME));
  test_drain (h);
  fail_unless_equals_string (log->str, "0 4 segment segment 0 4 segment-done");
  pull_levels (h, (guint8[]){ 15, 45, 15, 40 }, 4);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_graph_that_owes_nothing_keeps_its_state_across_breaks)
{
  GstHarness *h = test_harness (DELAY, GREY);

  push_flat_frames (h, 1, 1);
  test_send (h, next_loop (GST_SECOND));
  push_flat_frames (h, 2, 1);
  test_send (h, gst_event_new_gap (3 * FRAME_TIME, 20 * FRAME_TIME));
  push_flat_frames (h, 23, 1);
  test_drain (h);
  pull_levels (h, (guint8[]){ 10, 10, 20 }, 3);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (what_is_owed_leaves_before_a_long_gap)
{
  GstHarness *h = test_harness (MEAN_OF_4, GREY);
  GString *log = test_log (h);

  /* The gap comes in parts, none of which is long. */
  push_flat_frames (h, 0, 2);
  for (guint i = 2; i < 8; i += 2)
    test_send (h, gst_event_new_gap (i * FRAME_TIME, 2 * FRAME_TIME));
  test_drain (h);
  fail_unless_equals_string (log->str, "0 gap gap");
  pull_gap (h, 4 * FRAME_TIME, 6 * FRAME_TIME);
  pull_gap (h, 6 * FRAME_TIME, 8 * FRAME_TIME);
  push_flat_frames (h, 8, 4);
  test_drain (h);
  fail_unless_equals_string (log->str, "0 gap gap 8");
  pull_levels (h, (guint8[]){ 5, 95 }, 2);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_short_gap_waits_for_the_items_that_began_before_it)
{
  GstHarness *h = test_harness (MEAN_OF_4, GREY);
  GString *log = test_log (h);

  push_flat_frames (h, 0, 3);
  test_send (h, gst_event_new_gap (3 * FRAME_TIME, 2 * FRAME_TIME));
  push_flat_frames (h, 5, 5);
  test_drain (h);
  fail_unless_equals_string (log->str, "0 gap 6");
  pull_gap (h, 4 * FRAME_TIME, 5 * FRAME_TIME);
  pull_levels (h, (guint8[]){ 20, 75 }, 2);

  /* One that still waits does not outlast a flush. */
  push_flat_frames (h, 10, 3);
  test_send (h, gst_event_new_gap (13 * FRAME_TIME, 2 * FRAME_TIME));
  test_drain (h);
  test_flush (h);
  push_flat_frames (h, 0, 8);
  test_finish (h);
  fail_unless (g_str_has_suffix (log->str, "segment 0 4 eos"), "%s", log->str);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (samples_on_each_side_of_a_lost_packet_have_their_own_time)
{
  GstHarness *h = test_harness (MEAN_OF_8, MONO);

  /* The group that begins at 16 is completed by the packet after the loss. */
  gst_harness_push (h, test_ramp (0, 20));
  gst_harness_push (h, test_ramp (820, 28));
  test_finish (h);
  pull_timed (h, 0, 16 * SAMPLE_TIME, FALSE);
  pull_timed (h, 16 * SAMPLE_TIME, 24 * SAMPLE_TIME, FALSE);
  pull_timed (h, 824 * SAMPLE_TIME, 848 * SAMPLE_TIME, TRUE);
  fail_unless_equals_int (gst_harness_buffers_in_queue (h), 0);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (nothing_is_mixed_across_an_outage)
{
  GstHarness *h = test_harness (MEAN_OF_8, MONO);

  gst_harness_push (h, test_ramp (0, 3));
  gst_harness_push (h, test_ramp (16000, 7));
  test_check_bytes (gst_harness_pull (h), (gint16[]){ 1 }, sizeof (gint16));
  test_finish (h);

  GstBuffer *after = gst_harness_pull (h);
  fail_unless (GST_BUFFER_IS_DISCONT (after) && GST_BUFFER_PTS (after) == 2 * GST_SECOND);
  test_check_bytes (after, (gint16[]){ 16003 }, sizeof (gint16));
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (bytes_follow_late_timestamps_and_ignore_jitter_and_bursts)
{
  /* Packets of 100 ms: when each arrives, and when it should play. */
  static const guint times[][2] = { { 0, 0 }, { 130, 100 }, { 130, 200 }, { 130, 300 },
    { 700, 700 }, { 790, 800 }, { 5900, 5900 } };
  GstHarness *h =
      test_harness ("dag=\"unpack(in, 'ci16', 8000) | decimate(2)\"", "application/octet-stream");

  for (guint i = 0; i < G_N_ELEMENTS (times); i++) {
    GstBuffer *buffer = test_noise (3200, i);
    GST_BUFFER_PTS (buffer) = times[i][0] * GST_MSECOND;
    gst_harness_push (h, buffer);
    pull_timed (h, times[i][1] * GST_MSECOND, (times[i][1] + 100) * GST_MSECOND, i == 4 || i == 6);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

static GstBuffer *
empty_gap (guint frame)
{
  GstBuffer *buffer = gst_buffer_new ();

  GST_BUFFER_PTS (buffer) = frame * FRAME_TIME;
  GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_GAP);
  return buffer;
}

/* Packets of 100 ms, of which 5 to 25 are held up and then all come at 2.5 s. */
GST_START_TEST (bytes_return_to_their_time_after_a_stall_that_lost_none)
{
  static const char *const graphs[] = { "dag=\"unpack(in, 'ci16', 8000) | decimate(2)\"",
    "dag=\"unpack(in, 'ci16', 8000) | average(8)\"" };
  GstHarness *h = test_harness (graphs[__i__], "application/octet-stream");

  for (guint i = 0; i < 60; i++) {
    GstBuffer *buffer = test_noise (3200, i);
    GST_BUFFER_PTS (buffer) = (i < 5 ? i : MAX (i, 25)) * 100 * GST_MSECOND;
    gst_harness_push (h, buffer);

    g_autoptr (GstBuffer) result = gst_harness_pull (h);
    if (i < 5 || i >= 45)
      fail_unless_equals_uint64 (GST_BUFFER_PTS (result), 100 * GST_MSECOND * i);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (an_empty_gap_buffer_is_a_gap_and_passes_through_as_it_is)
{
  GstHarness *h = test_harness ("dag=\"output slow = decimate(in, 10)\"", GREY);
  GstHarness *branch = gst_harness_new_with_element (h->element, NULL, "src_slow");
  GstBuffer *buffer = empty_gap (3);
  g_autoptr (GstBuffer) same = gst_harness_push_and_pull (h, buffer);

  fail_unless (same == buffer);
  pull_gap (branch, 3 * FRAME_TIME, 4 * FRAME_TIME);
  test_push_frames (h, 4, 1);
  test_pull_frames (branch, 4, 1, FALSE);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (branch);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (bytes_without_caps_may_begin_with_a_gap)
{
  GstHarness *h = test_harness (REPACK, NULL);

  test_send (h, test_segment (0));
  test_send (h, gst_event_new_gap (0, GST_SECOND));
  pull_gap (h, 0, GST_SECOND);
  fail_unless (gst_pad_has_current_caps (h->sinkpad));
  gst_harness_push (h, test_noise (32, 0));
  pull_timed (h, GST_SECOND, GST_SECOND + 8 * SAMPLE_TIME, FALSE);
  gst_harness_teardown (h);
}
GST_END_TEST;

/* Each buffer must begin at the running time where the last ended. */
static GstPadProbeReturn
follow_running_time (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_SEGMENT, 0);
  GstClockTime *reached = data;
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  if (gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (info->data)) ==
      *reached)
    *reached += GST_BUFFER_DURATION (info->data);
  return GST_PAD_PROBE_OK;
}

static void
seek_second_half (GstElement *pipeline, GstSeekFlags flags)
{
  fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME, flags, GST_SECOND / 2));
}

GST_START_TEST (a_file_that_ends_inside_a_sample_loops_on_in_running_time)
{
  g_autofree char *contents = g_malloc0 (4 * 8000 + 3);
  g_autofree char *path = test_write_file (contents, 4 * 8000 + 3);
  GstClockTime reached = 0;

  GstElement *pipeline =
      test_pipeline ("filesrc location=\"%s\" ! msdagbin " REPACK " ! fakesink name=sink", path);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  gst_element_get_state (pipeline, NULL, NULL, PATIENCE);
  gst_pad_add_probe (test_child (pipeline, "sink")->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      follow_running_time, &reached, NULL);
  seek_second_half (pipeline, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_SEGMENT);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 2; i++) {
    gst_message_unref (test_message (pipeline, GST_MESSAGE_SEGMENT_DONE));
    seek_second_half (pipeline, i == 0 ? GST_SEEK_FLAG_SEGMENT : GST_SEEK_FLAG_NONE);
  }
  gst_message_unref (test_message (pipeline, GST_MESSAGE_EOS));
  test_free (pipeline);
  g_unlink (path);
  fail_unless_equals_uint64 (reached, 3 * GST_SECOND / 2);
}
GST_END_TEST;

void
add_breaks (TCase *tests)
{
  tcase_add_test (tests, what_is_owed_leaves_in_its_own_segment);
  tcase_add_test (tests, a_graph_that_owes_nothing_keeps_its_state_across_breaks);
  tcase_add_test (tests, what_is_owed_leaves_before_a_long_gap);
  tcase_add_test (tests, a_short_gap_waits_for_the_items_that_began_before_it);
  tcase_add_test (tests, samples_on_each_side_of_a_lost_packet_have_their_own_time);
  tcase_add_test (tests, nothing_is_mixed_across_an_outage);
  tcase_add_test (tests, bytes_follow_late_timestamps_and_ignore_jitter_and_bursts);
  tcase_add_loop_test (tests, bytes_return_to_their_time_after_a_stall_that_lost_none, 0, 2);
  tcase_add_test (tests, an_empty_gap_buffer_is_a_gap_and_passes_through_as_it_is);
  tcase_add_test (tests, bytes_without_caps_may_begin_with_a_gap);
  tcase_add_test (tests, a_file_that_ends_inside_a_sample_loops_on_in_running_time);
}
