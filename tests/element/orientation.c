/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The image-orientation tag: what the graph sees, and which caps and tags go downstream. */
#include "support.h"

#define COPY "dag=\"1 * in\""
/* This fits only a frame that has been turned on its side. */
#define TALL_CROP "dag=\"crop(in, 0, 0, 8, 12)\""

static void
send_tag (GstHarness *h, const char *orientation)
{
  test_send (h, test_orientation (orientation, GST_TAG_SCOPE_STREAM));
}

/* Downstream's frames must be `width` wide, and its last orientation tag `tag`, or "none". */
static void
check_downstream (GstHarness *h, int width, const char *tag)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  g_autofree char *orientation = NULL;
  int given = 0;

  gst_structure_get_int (gst_caps_get_structure (caps, 0), "width", &given);
  fail_unless_equals_int (given, width);
  for (guint i = 0; i < 2 && !orientation; i++) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (h->sinkpad, GST_EVENT_TAG, i);
    GstTagList *tags = NULL;
    if (event)
      gst_event_parse_tag (event, &tags);
    if (tags)
      gst_tag_list_get_string (tags, GST_TAG_IMAGE_ORIENTATION, &orientation);
  }
  fail_unless_equals_string (orientation ? orientation : "none", tag);
}

static void
check_next_frame (GstHarness *h, int width, const char *tag)
{
  test_level (gst_harness_push_and_pull (h, test_frame (0)));
  check_downstream (h, width, tag);
}

GST_START_TEST (each_orientation_turns_as_videoflip_does)
{
  static const char *const tags[] = { "rotate-0", "rotate-90", "rotate-180", "rotate-270",
    "flip-rotate-0", "flip-rotate-90", "flip-rotate-180", "flip-rotate-270" };

  for (guint i = 0; i < G_N_ELEMENTS (tags); i++) {
    GstHarness *flip = gst_harness_new_parse ("videoflip video-direction=auto");
    GstHarness *h = test_harness (COPY, GREY);
    guint8 expected[FRAME_SIZE];

    gst_harness_set_src_caps_str (flip, GREY);
    send_tag (flip, tags[i]);
    send_tag (h, tags[i]);
    g_autoptr (GstBuffer) turned = gst_harness_push_and_pull (flip, test_frame (9));
    gst_buffer_extract (turned, 0, expected, sizeof expected);
    test_check_bytes (gst_harness_push_and_pull (h, test_frame (9)), expected, sizeof expected);
    check_downstream (h, i % 2 ? HEIGHT : WIDTH, "rotate-0");
    gst_harness_teardown (flip);
    gst_harness_teardown (h);
  }
}
GST_END_TEST;

GST_START_TEST (downstream_never_sees_the_sideways_size)
{
  GstHarness *h = test_harness (COPY, NULL);
  GString *log = test_log (h);

  gst_harness_set_src_caps_str (h, GREY);
  gst_object_unref (test_offered_pool (h, 0));
  send_tag (h, "rotate-90");
  check_next_frame (h, HEIGHT, "rotate-0");
  fail_unless (strstr (log->str, "caps") == g_strrstr (log->str, "caps"), "%s", log->str);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (what_fits_only_the_upright_size_waits_for_the_tag)
{
  GstHarness *h = test_harness (TALL_CROP, GREY);

  send_tag (h, "rotate-270");
  check_next_frame (h, 8, "rotate-0");
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);

  h = test_harness (COPY, NULL);
  gst_harness_set_sink_caps_str (h, "video/x-raw, width=8");
  gst_harness_set_src_caps_str (h, GREY);
  send_tag (h, "rotate-90");
  check_next_frame (h, 8, "rotate-0");
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (the_error_comes_if_the_tag_does_not)
{
  for (int ends = 0; ends < 2; ends++) {
    GstHarness *h = test_harness (TALL_CROP, GREY);

    test_expect_no_complaint (h->element);
    if (ends)
      gst_harness_push_event (h, gst_event_new_eos ());
    else
      fail_if (gst_harness_push (h, test_frame (0)) == GST_FLOW_OK);
    test_expect (h->element, GST_MESSAGE_ERROR, "crop");
    gst_harness_teardown (h);
  }

  GstHarness *h = test_harness ("dag=\"crop(in, 0, 0, 12, 12)\"", NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (GREY);
  gst_harness_push_event (h, gst_event_new_caps (caps));
  test_expect (h->element, GST_MESSAGE_ERROR, "crop");
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (tags_replace_those_of_their_scope_until_a_new_stream)
{
  GstHarness *h = test_harness (COPY, GREY);

  check_next_frame (h, WIDTH, "none");
  test_send (h, test_orientation ("rotate-90", GST_TAG_SCOPE_GLOBAL));
  check_next_frame (h, HEIGHT, "rotate-0");
  send_tag (h, "rotate-180");
  check_next_frame (h, WIDTH, "rotate-0");
  test_send (h, gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "Holiday", NULL)));
  check_next_frame (h, HEIGHT, "rotate-0");
  test_flush (h);
  check_next_frame (h, HEIGHT, "rotate-0");
  test_new_stream (h, "next");
  test_check_frame (gst_harness_push_and_pull (h, test_frame (5)), 5, FALSE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_tag_that_changes_nothing_keeps_the_state)
{
  GstHarness *h = test_harness (DELAY, GREY);

  test_push_frames (h, 1, 1);
  send_tag (h, "rotate-90");
  send_tag (h, "rotate-0");
  test_push_frames (h, 2, 1);
  test_pull_frames (h, 1, 1, FALSE);
  test_pull_frames (h, 1, 1, FALSE);
  gst_harness_teardown (h);
}
GST_END_TEST;

static void
replace_graph (GstHarness *h, const char *graph)
{
  const guint64 graphs = test_stat (h->element, "graphs");

  g_object_set (h->element, "dag", graph, NULL);
  TEST_AWAIT ((test_level (gst_harness_push_and_pull (h, test_frame (0))),
      test_stat (h->element, "graphs") > graphs));
}

GST_START_TEST (only_the_input_itself_keeps_its_bits_and_tag)
{
  GstHarness *h = test_harness ("dag=\"output turned = 1 * in; output same = in\"", GREY);

  send_tag (h, "rotate-90");
  test_check_frame (gst_harness_push_and_pull (h, test_frame (3)), 3, FALSE);
  check_downstream (h, WIDTH, "rotate-90");

  GstHarness *turned = gst_harness_new_with_element (h->element, NULL, "src_turned");
  GstHarness *same = gst_harness_new_with_element (h->element, NULL, "src_same");
  check_next_frame (h, WIDTH, "rotate-90");
  test_level (gst_harness_pull (turned));
  check_downstream (turned, HEIGHT, "rotate-0");
  test_check_frame (gst_harness_pull (same), 0, FALSE);
  check_downstream (same, WIDTH, "rotate-90");
  gst_harness_teardown (turned);
  gst_harness_teardown (same);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (the_tag_follows_a_change_of_graph)
{
  GstHarness *h = test_harness ("", GREY);

  send_tag (h, "rotate-90");
  check_next_frame (h, WIDTH, "rotate-90");
  replace_graph (h, "1 - in");
  check_next_frame (h, HEIGHT, "rotate-0");
  replace_graph (h, "in");
  check_next_frame (h, WIDTH, "rotate-90");
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_orientation (TCase *tests)
{
  tcase_add_test (tests, each_orientation_turns_as_videoflip_does);
  tcase_add_test (tests, downstream_never_sees_the_sideways_size);
  tcase_add_test (tests, what_fits_only_the_upright_size_waits_for_the_tag);
  tcase_add_test (tests, the_error_comes_if_the_tag_does_not);
  tcase_add_test (tests, tags_replace_those_of_their_scope_until_a_new_stream);
  tcase_add_test (tests, a_tag_that_changes_nothing_keeps_the_state);
  tcase_add_test (tests, only_the_input_itself_keeps_its_bits_and_tag);
  tcase_add_test (tests, the_tag_follows_a_change_of_graph);
}
