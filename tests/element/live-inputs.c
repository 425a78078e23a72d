/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Further inputs that are live: late, dead and changing ones, on a clock that the tests move. */
#include "pairs.h"

#define LEAD_LATENCY (20 * GST_MSECOND)
#define FURTHER_LATENCY (45 * GST_MSECOND)
/* What the element allows for jitter, and at first for processing. */
#define JITTER (10 * GST_MSECOND)
#define PROCESSING (5 * GST_MSECOND)
#define SMALL "video/x-raw, format=GRAY8, width=8, height=4, framerate=25/1"

typedef struct {
  GstHarness *h, *b;
} Live;

static Live
start (const char *properties, const char *caps, const char *further_caps)
{
  Live live = { test_harness (properties, caps) };

  live.b = test_further (live.h, further_caps, TRUE);
  gst_harness_set_upstream_latency (live.h, LEAD_LATENCY);
  gst_harness_set_upstream_latency (live.b, FURTHER_LATENCY);
  return live;
}

static void
stop (Live live)
{
  test_expect_no_complaint (live.h->element);
  gst_harness_teardown (live.b);
  gst_harness_teardown (live.h);
}

/* Waits until the element waits on the clock, and returns for which time. */
static GstClockTime
await_deadline (Live live)
{
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (live.h);
  GstClockID id;

  gst_test_clock_wait_for_next_pending_id (clock, &id);
  const GstClockTime time = gst_clock_id_get_time (id);
  gst_clock_id_unref (id);
  return time;
}

/* Pushes frame `number` of `in` when it is due, and expects that `b` is waited for in vain. */
static void
push_alone (Live live, guint number, guint8 level)
{
  gst_harness_set_time (live.h, number * FRAME_TIME + LEAD_LATENCY);
  test_push_flat (live.h, number, level);
  fail_unless_equals_clocktime (
      await_deadline (live), number * FRAME_TIME + FURTHER_LATENCY + JITTER);
  fail_unless_equals_int (gst_harness_buffers_in_queue (live.h), 0);
  gst_harness_crank_single_clock_wait (live.h);
}

GST_START_TEST (the_latency_is_that_of_the_slowest_input)
{
  Live live = start (SUM, GREY, GREY);

  test_push_flat (live.b, 0, 10);
  test_push_flat (live.h, 0, 1);
  TEST_PULL_LEVEL (live.h, 11);
  fail_unless_equals_clocktime (
      gst_harness_query_latency (live.h), FURTHER_LATENCY + JITTER + PROCESSING);
  gst_harness_set_live (live.b, FALSE);
  fail_unless_equals_clocktime (gst_harness_query_latency (live.h), LEAD_LATENCY + PROCESSING);
  stop (live);
}
GST_END_TEST;

GST_START_TEST (a_stalled_input_keeps_its_frame_and_may_come_back)
{
  Live live = start (SUM, GREY, GREY);

  test_push_flat (live.b, 0, 10);
  test_push_flat (live.h, 0, 1);
  TEST_PULL_LEVEL (live.h, 11);
  for (guint i = 1; i < 3; i++) {
    push_alone (live, i, 2);
    TEST_PULL_LEVEL (live.h, 12);
  }

  /* A frame that is late is still better than the one before it. */
  test_push_flat (live.b, 1, 20);
  push_alone (live, 3, 3);
  TEST_PULL_LEVEL (live.h, 23);

  test_push_flat (live.h, 4, 4);
  await_deadline (live);
  test_push_flat (live.b, 4, 50);
  TEST_PULL_LEVEL (live.h, 54);
  fail_unless_equals_int (test_stat (live.h->element, "late"), 3);
  stop (live);
}
GST_END_TEST;

static GstBuffer *
small_frame (guint number, guint8 level)
{
  GstBuffer *frame = test_flat_frame (number, level);

  gst_buffer_set_size (frame, FRAME_SIZE / 4);
  return frame;
}

/* Until the graph has been compiled for small frames, `in` goes on with `level`. */
static void
play_until_small (Live live, guint from, guint8 level)
{
  gst_harness_set_src_caps_str (live.b, SMALL);
  for (guint i = from;; i++) {
    gst_harness_push (live.b, small_frame (i, 100));
    test_push_flat (live.h, i, 1);

    const guint8 result = test_level (gst_harness_pull (live.h));
    if (result == 101 && i > from)
      return;
    fail_unless_equals_int (result, level);
    g_usleep (G_TIME_SPAN_MILLISECOND);
  }
}

#define SUM_OF_ANY "dag=\"input b; in + resize(b, 16, 8)\""

GST_START_TEST (an_input_that_is_dead_from_the_start_is_black)
{
  Live live = start (SUM_OF_ANY, GREY, NULL);

  push_alone (live, 0, 1);
  TEST_PULL_LEVEL (live.h, 1);
  play_until_small (live, 1, 1);
  stop (live);
}
GST_END_TEST;

GST_START_TEST (new_caps_are_compiled_for_while_the_last_frame_stays)
{
  Live live = start (SUM_OF_ANY, GREY, GREY);

  test_push_flat (live.b, 0, 10);
  test_push_flat (live.h, 0, 1);
  TEST_PULL_LEVEL (live.h, 11);
  if (__i__ == 1) {
    gst_harness_teardown (live.b);
    test_push_flat (live.h, 1, 1);
    TEST_PULL_LEVEL (live.h, 11);
    live.b = test_further (live.h, NULL, TRUE);
  }
  play_until_small (live, 2, 11);
  stop (live);
}
GST_END_TEST;

GST_START_TEST (time_runs_on_through_new_caps)
{
  Live live = start ("dag=\"input b; resize(b, 16, 8) * (time(in) > 0)\"", GREY, GREY);
  guint8 level = 10;

  test_push_flat (live.b, 0, level);
  test_push_flat (live.h, 0, 1);
  TEST_PULL_LEVEL (live.h, 0);
  gst_harness_set_src_caps_str (live.b, SMALL);
  for (guint i = 1; level == 10; i++) {
    g_usleep (G_TIME_SPAN_MILLISECOND);
    gst_harness_push (live.b, small_frame (i, 100));
    test_push_flat (live.h, i, 1);
    level = test_level (gst_harness_pull (live.h));
  }
  fail_unless_equals_int (level, 100);
  stop (live);
}
GST_END_TEST;

GST_START_TEST (new_caps_that_do_not_suit_are_an_error)
{
  Live live = start (SUM, GREY, GREY);
  guint next = 0;

  test_push_flat (live.b, next, 10);
  test_push_flat (live.h, next++, 1);
  gst_harness_set_src_caps_str (live.b, SMALL);
  TEST_AWAIT ((gst_harness_push (live.b, small_frame (next, 10)),
      gst_harness_push (live.h, test_flat_frame (next++, 1)) != GST_FLOW_OK));
  test_expect (live.h->element, GST_MESSAGE_ERROR, "y=4 x=8");
  stop (live);
}
GST_END_TEST;

GST_START_TEST (a_stalled_in_holds_no_other_input_up)
{
  Live live = start (SUM, GREY, GREY);
  g_autoptr (GstBuffer) oldest = test_flat_frame (0, 0);

  gst_harness_push (live.b, gst_buffer_ref (oldest));
  for (guint i = 1; i < 200; i++) {
    gst_harness_set_time (live.h, i * FRAME_TIME);
    test_push_flat (live.b, i, i);
  }
  fail_unless (gst_buffer_is_writable (oldest));
  test_push_flat (live.h, 0, 1);
  fail_unless (test_level (gst_harness_pull (live.h)) > 100);
  test_push_flat (live.h, 197, 1);
  TEST_PULL_LEVEL (live.h, 198);
  stop (live);
}
GST_END_TEST;

GST_START_TEST (samples_that_are_late_read_as_zeros)
{
  Live live = start ("dag=\"input b; b\"", MONO, MONO);
  gint16 expected[80] = { 0 };

  gst_harness_push (live.b, test_ramp (0, 50));
  gst_harness_set_time (live.h, LEAD_LATENCY);
  gst_harness_push (live.h, test_ramp (0, 80));
  const GstClockTime deadline = await_deadline (live);
  fail_unless_equals_clocktime (deadline, 80 * SAMPLE_TIME + FURTHER_LATENCY + JITTER);
  gst_harness_crank_single_clock_wait (live.h);
  for (gint16 i = 0; i < 50; i++)
    expected[i] = i;
  test_check_bytes (gst_harness_pull (live.h), expected, sizeof expected);
  fail_unless_equals_clocktime (gst_harness_query_latency (live.h), deadline + PROCESSING);

  gst_harness_push (live.b, test_ramp (50, 110));
  gst_harness_push (live.h, test_ramp (80, 80));
  for (gint16 i = 0; i < 80; i++)
    expected[i] = (gint16) (80 + i);
  test_check_bytes (gst_harness_pull (live.h), expected, sizeof expected);
  stop (live);
}
GST_END_TEST;

void
add_live_inputs (TCase *tests)
{
  tcase_add_test (tests, the_latency_is_that_of_the_slowest_input);
  tcase_add_test (tests, a_stalled_input_keeps_its_frame_and_may_come_back);
  tcase_add_test (tests, an_input_that_is_dead_from_the_start_is_black);
  tcase_add_loop_test (tests, new_caps_are_compiled_for_while_the_last_frame_stays, 0, 2);
  tcase_add_test (tests, time_runs_on_through_new_caps);
  tcase_add_test (tests, new_caps_that_do_not_suit_are_an_error);
  tcase_add_test (tests, a_stalled_in_holds_no_other_input_up);
  tcase_add_test (tests, samples_that_are_late_read_as_zeros);
}
