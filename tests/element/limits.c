/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stated limits as the element reports them, and what it does with memory. */
#include "usage.h"

#define LIMIT (8 * MIB)
#define LIMITED " memory-limit=8388608"
#define SQUARE "video/x-raw, format=GRAY8, width=512, height=512, framerate=25/1"
#define OBLONG "video/x-raw, format=GRAY8, width=1024, height=256, framerate=25/1"
#define SQUARE_SIZE ((gsize) 512 * 512)
/* Twice the limit. */
#define KEPT 64

/* The graph is `first`, then `piece` so many times with its number in it, then `last`. */
static const struct {
  const char *first, *piece;
  guint times;
  const char *last, *caps, *words;
} refusals[] = {
  { "in", " ", 1 << 20, "", GREY, "1 MiB" },
  { "", "-", 201, "in", GREY, "nesting 200 deep" },
  { "in", "+in", 10001, "", GREY, "10,000 nodes" },
  { "def f(x) = -x;", "def f@(x) = f$(f$(x));", 40, "f40(in)", GREY, "10,000 nodes" },
  { "", "output o@ = in;", 64, "in", GREY, "the limit is 64" },
  { "in", "", 0, "", "video/x-raw, format=GRAY8, width=8, height=16385", "16384x16384" },
  { "resize(in, 16385, 1)", "", 0, "", GREY, "16384" },
  { "delay(ema(resize(in, 16384, 16384), 0.5), 100)", "", 0, "", GREY, "memory-limit" },
};

static char *
write_graph (guint index)
{
  GString *text = g_string_new (refusals[index].first);

  for (guint i = 1; i <= refusals[index].times; i++) {
    g_autoptr (GString) piece = g_string_new (refusals[index].piece);
    char number[16], before[16];

    g_snprintf (number, sizeof number, "%u", i);
    g_snprintf (before, sizeof before, "%.0u", i - 1);
    g_string_replace (piece, "@", number, 0);
    g_string_replace (piece, "$", before, 0);
    g_string_append (text, piece->str);
  }
  return g_string_free (g_string_append (text, refusals[index].last), FALSE);
}

GST_START_TEST (each_limit_is_one_error_that_names_it)
{
  g_autofree char *graph = write_graph (__i__);
  GstElement *element = test_element ("");
  GstHarness *h = NULL;

  g_object_set (element, "dag", graph, NULL);
  if (gst_element_set_state (element, GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE)
    h = test_harness_for (gst_object_ref (element), refusals[__i__].caps);
  test_expect (element, GST_MESSAGE_ERROR, refusals[__i__].words);
  test_expect_no_complaint (element);
  g_clear_pointer (&h, gst_harness_teardown);
  test_free (element);
}
GST_END_TEST;

static void
check_limit (GstElement *element)
{
  fail_unless (test_stat (element, "process-pinned-bytes") <= LIMIT, "too much is pinned");
  fail_unless (test_stat (element, "process-device-bytes") <= LIMIT, "too much on the device");
}

static GstBuffer *
process_flat (GstHarness *h, GstBuffer *frame, guint8 level)
{
  gst_buffer_memset (frame, 0, level, SQUARE_SIZE);
  fail_unless_equals_int (gst_harness_push (h, frame), GST_FLOW_OK);

  GstBuffer *result = gst_harness_pull (h);
  check_limit (h->element);
  return result;
}

static GstBuffer *
new_square (void)
{
  return gst_buffer_new_allocate (NULL, SQUARE_SIZE, NULL);
}

GST_START_TEST (the_limit_holds_while_both_sides_keep_buffers_and_caps_change)
{
  GstHarness *h = test_harness (INVERT " depth=3 batch-size=2" LIMITED, SQUARE);
  GstBufferPool *pool = test_offered_pool (h, 0);
  GstBuffer *inputs[KEPT], *outputs[2 * KEPT];

  for (guint i = 0; i < KEPT; i++)
    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &inputs[i], NULL), GST_FLOW_OK);
  for (guint i = 0; i < KEPT; i++)
    outputs[i] = process_flat (h, inputs[i], i);
  fail_unless (test_stat (h->element, "pinned-bytes") > LIMIT - 2 * SQUARE_SIZE);
  gst_harness_set_src_caps_str (h, OBLONG);
  for (guint i = KEPT; i < 2 * KEPT; i++)
    outputs[i] = process_flat (h, new_square (), i);
  for (guint i = 0; i < 2 * KEPT; i++)
    fail_unless_equals_int (test_level (outputs[i]), 255 - i);
  test_expect_no_complaint (h->element);
  gst_buffer_pool_set_active (pool, FALSE);
  gst_object_unref (pool);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (the_limit_holds_while_a_new_graph_takes_over)
{
  GstHarness *h = test_harness (INVERT " depth=3 batch-size=4" LIMITED, SQUARE);

  fail_unless_equals_int (test_level (process_flat (h, new_square (), 5)), 250);
  fail_unless (test_stat (h->element, "device-bytes") > LIMIT / 2);
  g_object_set (h->element, "dag", "delay(in, 30)", NULL);
  test_expect (h->element, GST_MESSAGE_WARNING, "of memory-limit until the new one takes over");
  g_object_set (h->element, "dag", "in", NULL);
  TEST_AWAIT (test_level (process_flat (h, new_square (), 5)) == 5);
  test_expect (h->element, GST_MESSAGE_WARNING, "To fit memory-limit");
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (an_integrated_gpu_has_one_budget_for_both_kinds_of_memory)
{
  g_setenv ("MSDAG_INTEGRATED", "1", TRUE);
  GstHarness *h = test_harness (INVERT " depth=3 batch-size=4" LIMITED, SQUARE);
  GstBuffer *outputs[KEPT];

  g_unsetenv ("MSDAG_INTEGRATED");
  for (guint i = 0; i < KEPT; i++) {
    outputs[i] = process_flat (h, new_square (), i);
    fail_unless (test_stat (h->element, "process-pinned-bytes") +
            test_stat (h->element, "process-device-bytes") <=
        LIMIT);
  }
  fail_unless (test_stat (h->element, "pinned-bytes") > LIMIT / 2);
  test_expect (h->element, GST_MESSAGE_WARNING, "depth is 3 and batch-size is 2");
  for (guint i = 0; i < KEPT; i++)
    fail_unless_equals_int (test_level (outputs[i]), 255 - i);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (memory_that_is_used_again_shows_nothing_between_rows)
{
  GstHarness *h = test_harness (INVERT " depth=1", "video/x-raw, format=GRAY8, width=3, height=2");

  for (int i = 0; i < 4; i++) {
    GstBuffer *frame = gst_harness_push_and_pull (h, gst_buffer_new_memdup ("\1\2\3x\4\5\6x", 8));

    test_drain (h);
    test_check_bytes (gst_buffer_ref (frame), (guint8[]){ 254, 253, 252, 0, 251, 250, 249, 0 }, 8);
    fail_unless_equals_int (gst_buffer_memset (frame, 0, 0xaa, 8), 8);
    gst_buffer_unref (frame);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

static void
live_once (guint cycle)
{
  static const char *const graphs[] = { "1 - in", "ema(box(in, 1), 0.5)", "in +",
    "crop(in, 0, 0, 99, 99)" };
  guint which = cycle % G_N_ELEMENTS (graphs);
  GstElement *pipeline = test_pipeline (
      "videotestsrc num-buffers=3 ! " GREY " ! msdagbin dag=\"%s\" ! fakesink", graphs[which]);

  if (which < 2) {
    test_play (pipeline);
  } else {
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    test_expect (pipeline, GST_MESSAGE_ERROR, graphs[which]);
  }
  test_free (pipeline);
}

GST_START_TEST (two_hundred_pipelines_leave_nothing_behind)
{
  for (guint cycle = 0; cycle < 20; cycle++)
    live_once (cycle);

  TestUsage warm = test_usage ();
  for (guint cycle = 0; cycle < 200; cycle++)
    live_once (cycle);
  fail_unless (warm.device == 0 && warm.pinned == 0);
  /* The driver has pools of its own. */
  test_check_flat (&warm, test_on_gpu () ? 4 * MIB : MIB / 8);
}
GST_END_TEST;

void
add_limits (TCase *tests)
{
  tcase_add_loop_test (tests, each_limit_is_one_error_that_names_it, 0, G_N_ELEMENTS (refusals));
  tcase_add_test (tests, the_limit_holds_while_both_sides_keep_buffers_and_caps_change);
  tcase_add_test (tests, the_limit_holds_while_a_new_graph_takes_over);
  tcase_add_test (tests, an_integrated_gpu_has_one_budget_for_both_kinds_of_memory);
  tcase_add_test (tests, memory_that_is_used_again_shows_nothing_between_rows);
  tcase_add_test (tests, two_hundred_pipelines_leave_nothing_behind);
}
