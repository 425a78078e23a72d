/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Params, and changing the graph while it plays. */
#include <glib/gstdio.h>
#include <gst/controller/controller.h>

#include "support.h"

#define ADD "param lift = 0, 0 .. 255; in + lift / 255"
#define SUBTRACT "param lift = 0, 0 .. 255; 1 - in - lift / 255"

static guint8
level_of_black (GstHarness *h, guint number)
{
  return test_level (gst_harness_push_and_pull (h, test_flat_frame (number, 0)));
}

/* GStreamer 1.22.0's parser keeps a reference to a child whose property it has set. */
static GstHarness *
harness_from_line (const char *line)
{
  GstElement *element = test_element (line);
  g_autoptr (GObject) child = gst_child_proxy_get_child_by_name (GST_CHILD_PROXY (element), "lift");

  if (GST_VERSION_MINOR == 22 && GST_OBJECT_REFCOUNT_VALUE (child) == 3)
    g_object_unref (child);
  return test_harness_for (element, GREY);
}

GST_START_TEST (params_work_in_any_order_on_a_launch_line)
{
  static const char *const lines[] = {
    "lift::value=30 dag=\"" ADD "\"",
    "dag=\"" ADD "\" lift::value=30",
    "params=\"lift=30\" dag=\"" ADD "\"",
    "dag=\"" ADD "\" params=\"lift=30\"",
  };

  for (guint i = 0; i < G_N_ELEMENTS (lines); i++) {
    GstHarness *h = harness_from_line (lines[i]);
    g_autofree char *params = NULL;
    fail_unless_equals_int (level_of_black (h, 0), 30);
    g_object_get (h->element, "params", &params, NULL);
    fail_unless_equals_string (params, "lift=30");
    gst_harness_teardown (h);
  }
}
GST_END_TEST;

GST_START_TEST (a_misspelt_child_gets_a_warning_at_the_start)
{
  GstElement *element = test_element ("dag=\"" ADD "\"");

  fail_if (gst_child_proxy_lookup (GST_CHILD_PROXY (element), "lfit::value", NULL, NULL));
  GstHarness *h = test_harness_for (element, GREY);
  test_expect (h->element, GST_MESSAGE_WARNING, "no param 'lfit'");
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (each_of_a_thousand_changes_applies_from_the_next_buffer)
{
  GstHarness *h = test_harness ("dag=\"" ADD "\"", GREY);
  guint64 compiles = test_stat (h->element, "compiles");

  for (guint i = 0; i < 3000; i++) {
    g_autofree char *text = g_strdup_printf ("lift=%u", i / 3 % 256);
    if (i % 6 == 0)
      g_object_set (h->element, "params", text, NULL);
    else if (i % 3 == 0)
      gst_child_proxy_set (
          GST_CHILD_PROXY (h->element), "lift::value", (double) (i / 3 % 256), NULL);
    gst_harness_push (h, test_flat_frame (i, 0));
  }
  for (guint i = 0; i < 3000; i++)
    fail_unless_equals_int (test_level (gst_harness_pull (h)), i / 3 % 256);
  fail_unless_equals_uint64 (test_stat (h->element, "compiles"), compiles);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_control_binding_drives_a_param)
{
  GstHarness *h = test_harness ("dag=\"" ADD "\"", GREY);
  g_autoptr (GObject) child =
      gst_child_proxy_get_child_by_name (GST_CHILD_PROXY (h->element), "lift");
  GstControlSource *ramp = gst_interpolation_control_source_new ();

  g_object_set (ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 0, 0);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (ramp), 10 * FRAME_TIME, 300);
  gst_object_add_control_binding (GST_OBJECT (child),
      gst_direct_control_binding_new_absolute (GST_OBJECT (child), "value", ramp));
  gst_object_unref (ramp);
  for (guint i = 0; i <= 10; i++)
    fail_unless_equals_int (level_of_black (h, i), MIN (30 * i, 255));
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_wrong_param_while_playing_warns_and_changes_nothing)
{
  GstHarness *h = test_harness ("dag=\"" ADD "\" params=\"lift=9\"", GREY);

  g_object_set (h->element, "params", "lift=20, lfit=3", NULL);
  test_expect (h->element, GST_MESSAGE_WARNING, "lfit");
  fail_unless_equals_int (level_of_black (h, 0), 9);
  gst_child_proxy_set (GST_CHILD_PROXY (h->element), "lift::value", -4.0, NULL);
  fail_unless_equals_int (test_level (gst_harness_push_and_pull (h, test_flat_frame (1, 50))), 50);
  test_expect (h->element, GST_MESSAGE_WARNING, "outside its range");
  gst_harness_teardown (h);
}
GST_END_TEST;

/* Sets the graph, and pushes black frames until it has taken over. Returns the first new one. */
static GstBuffer *
swap (GstHarness *h, const char *property, const char *value)
{
  guint64 graphs = test_stat (h->element, "graphs");
  GstBuffer *last = NULL;

  g_object_set (h->element, property, value, NULL);
  TEST_AWAIT (
      (gst_clear_buffer (&last), last = gst_harness_push_and_pull (h, test_flat_frame (0, 0)),
          test_stat (h->element, "graphs") > graphs));
  return last;
}

GST_START_TEST (a_hundred_swaps_under_load_lose_no_frame)
{
  GstHarness *h = test_harness ("dag=\"in\"", GREY);
  guint next = 0, changes = 0;
  gboolean inverted = FALSE;

  for (guint round = 0; round <= 100; round++) {
    if (round > 0)
      g_object_set (h->element, "dag", round % 2 ? "1 - in" : "in", NULL);
    do {
      test_push_frames (h, next, 20);
      next += 20;
      g_usleep (500);
    } while (test_stat (h->element, "graphs") <= round);
  }
  test_finish (h);
  fail_unless_equals_int (gst_harness_buffers_in_queue (h), next);
  for (guint i = 0; i < next; i++) {
    GstBuffer *buffer = gst_harness_pull (h);
    if (test_level (gst_buffer_ref (buffer)) !=
        (inverted ? 255 - test_pixel (i, 0) : test_pixel (i, 0))) {
      inverted = !inverted;
      changes++;
    }
    test_check_frame (buffer, i, inverted);
  }
  fail_unless_equals_int (changes, 100);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_swap_keeps_params_by_name_and_may_change_the_caps)
{
  GstHarness *h = test_harness ("dag=\"" ADD "\" params=lift=30", GREY);

  fail_unless_equals_int (level_of_black (h, 0), 30);
  fail_unless_equals_int (
      test_level (swap (h, "dag", "param other = 7; " SUBTRACT " + 0 * other")), 225);
  fail_unless_equals_int (gst_child_proxy_get_children_count (GST_CHILD_PROXY (h->element)), 2);

  g_autoptr (GstBuffer) larger = swap (h, "dag", "resize(in, 32, 24)");
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  int width = 0;
  gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &width);
  fail_unless (width == 32 && gst_buffer_get_size (larger) == 32 * 24);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_bad_graph_warns_and_the_old_one_carries_on)
{
  static const char *const mistakes[][2] = {
    { "in +", "^" },
    { "gausian(in, 1)", "gaussian" },
    { "crop(in, 10, 0, 10, 4)", "crop" },
    { "resize(in, 32, 24)", "downstream" },
  };
  GstHarness *h = test_harness (INVERT, GREY);

  gst_harness_set_sink_caps_str (h, GREY);
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++) {
    g_autofree char *dag = NULL;
    test_push_frames (h, 2 * i, 1);
    g_object_set (h->element, "dag", mistakes[i][0], NULL);
    test_expect (h->element, GST_MESSAGE_WARNING, mistakes[i][1]);
    test_push_frames (h, 2 * i + 1, 1);
    test_pull_frames (h, 2 * i, 2, TRUE);
    g_object_get (h->element, "dag", &dag, NULL);
    fail_unless_equals_string (dag, "1 - in");
  }
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_file_is_read_again_at_each_start_and_each_setting)
{
  g_autofree char *path = test_write_file ("not a graph", 11);
  GstElement *element = test_element ("dag=\"1 - in\"");

  g_object_set (element, "location", path, NULL);
  gst_caps_unref (gst_pad_query_caps (element->sinkpads->data, NULL));
  g_file_set_contents (path, "in", -1, NULL);

  GstHarness *h = test_harness_for (element, GREY);
  fail_unless_equals_int (level_of_black (h, 0), 0);
  g_file_set_contents (path, "1 - in", -1, NULL);
  fail_unless_equals_int (test_level (swap (h, "location", path)), 255);
  gst_harness_teardown (h);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (a_graph_set_before_the_first_buffer_applies_to_it)
{
  GstHarness *h = test_harness ("", GREY);

  g_object_set (h->element, "dag", "1 - in", NULL);
  fail_unless_equals_int (level_of_black (h, 0), 255);
  gst_harness_teardown (h);
}
GST_END_TEST;

static void
set_graph_again (gpointer thread, gpointer element)
{
  g_object_set (element, "dag", "1 - in", NULL);
}

GST_START_TEST (graphs_set_faster_than_they_compile_do_not_hold_up_the_stream)
{
  GstHarness *h = test_harness (INVERT, GREY);
  GstHarnessThread *setter =
      gst_harness_stress_custom_start (h, NULL, set_graph_again, h->element, 0);

  for (guint round = 0; round < 20; round++) {
    TestPusher pusher;

    test_flush (h);
    test_pusher_start (&pusher, h, round, 1);
    TEST_AWAIT (pusher.pushed == 1);
    test_pusher_join (&pusher);
    test_pull_frames (h, round, 1, TRUE);
  }
  gst_harness_stress_thread_stop (setter);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_swap_inside_a_sample_keeps_i_and_q_and_the_time)
{
  GstHarness *h = test_harness ("dag=\"unpack(in, 'ci16', 8000) | pack('ci16')\"", "any/thing");
  g_autoptr (GByteArray) sent = g_byte_array_new ();
  gsize done = 0;

  for (guint round = 0; round < 3; round++) {
    if (round > 0)
      g_object_set (h->element, "dag", "unpack(in, 'ci16', 8000) | pack('ci16')", NULL);
    do {
      /* After the first, every buffer ends inside a sample. */
      guint8 bytes[8];
      gsize size = sent->len == 0 ? 5 : 8;
      GstBuffer *buffer = test_noise (size, sent->len);
      g_byte_array_append (sent, bytes, gst_buffer_extract (buffer, 0, bytes, size));
      fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
      g_usleep (500);
    } while (test_stat (h->element, "graphs") <= round);
  }
  test_drain (h);
  test_expect_no_complaint (h->element);
  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (h));) {
    gsize size = gst_buffer_get_size (buffer);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), done / 4 * SAMPLE_TIME);
    test_check_bytes (buffer, sent->data + done, size);
    done += size;
  }
  fail_unless_equals_uint64 (done, sent->len - 1);
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_control (TCase *tests)
{
  tcase_add_test (tests, params_work_in_any_order_on_a_launch_line);
  tcase_add_test (tests, a_misspelt_child_gets_a_warning_at_the_start);
  tcase_add_test (tests, each_of_a_thousand_changes_applies_from_the_next_buffer);
  tcase_add_test (tests, a_control_binding_drives_a_param);
  tcase_add_test (tests, a_wrong_param_while_playing_warns_and_changes_nothing);
  tcase_add_test (tests, a_hundred_swaps_under_load_lose_no_frame);
  tcase_add_test (tests, a_swap_keeps_params_by_name_and_may_change_the_caps);
  tcase_add_test (tests, a_bad_graph_warns_and_the_old_one_carries_on);
  tcase_add_test (tests, a_file_is_read_again_at_each_start_and_each_setting);
  tcase_add_test (tests, a_graph_set_before_the_first_buffer_applies_to_it);
  tcase_add_test (tests, graphs_set_faster_than_they_compile_do_not_hold_up_the_stream);
  tcase_add_test (tests, a_swap_inside_a_sample_keeps_i_and_q_and_the_time);
}
