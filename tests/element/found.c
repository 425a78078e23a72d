/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that a graph finds, as metas on the buffers of src. */
#include "support.h"

#if HAVE_ANALYTICS
#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#endif

#define SPOTS "meta spot = blobs(in > 0.5)"

static const GstVideoRectangle lit[] = { { 2, 2, 6, 4 }, { 10, 0, 4, 2 }, { 0 }, { 12, 4, 2, 4 } };

static GstVideoRegionOfInterestMeta *
next_region (GstBuffer *buffer, gpointer *state)
{
  return (GstVideoRegionOfInterestMeta *) gst_buffer_iterate_meta_filtered (
      buffer, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

static guint
count_regions (GstBuffer *buffer)
{
  return gst_buffer_get_n_meta (buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

GST_START_TEST (a_meta_is_where_its_pixels_are)
{
  static const struct {
    const char *graph;
    int width;
    const char *orientation;
    gboolean made_square; /* the input's pixels are twice as wide as downstream takes them */
  } cases[] = {
    { SPOTS, 16 },
    { SPOTS, 16, "rotate-90" },
    { SPOTS "; in", 16, "rotate-90" },
    { SPOTS "; 1 * in", 8, "rotate-90" },
    { "out = crop(in, 4, 0, 8, 8) | flip_x; " SPOTS, 8 },
    { SPOTS "; delay(in) | transpose", 8 },
    { SPOTS "; concat(0 * xpos(in), flip_x(in))", 32 },
    { "meta spot = blobs(concat(0 * flip_x(in), in) > 0.5)", 16, "rotate-90" },
    { "meta spot = blobs(resize(in, 8) > 0.5); in", 32, NULL, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *properties = g_strdup_printf ("dag=\"%s\"", cases[i].graph);
    GstHarness *h = test_harness (properties, NULL);

    if (cases[i].made_square)
      gst_harness_set_sink_caps_str (h, "video/x-raw, pixel-aspect-ratio=1/1");
    gst_harness_set_src_caps_str (h, cases[i].made_square ? GREY ", pixel-aspect-ratio=2/1" : GREY);
    if (cases[i].orientation)
      test_send (h, test_orientation (cases[i].orientation, GST_TAG_SCOPE_STREAM));
    for (guint j = 0; j < G_N_ELEMENTS (lit); j++) {
      g_autoptr (GstBuffer) buffer = gst_harness_push_and_pull (h, test_lit_frame (j, lit[j]));
      test_expect_no_complaint (h->element);
      test_check_box (test_get_region (buffer), test_find_lit (buffer, cases[i].width));
    }
    gst_harness_teardown (h);
  }
}
GST_END_TEST;

/* The last frame of each pair is what counts, so the output is ready after the regions are. */
GST_START_TEST (metas_wait_for_their_frames_in_a_batch)
{
  GstHarness *h = test_harness ("dag=\"" SPOTS "; average(in, 2)\" batch-size=3 " FOR_EVER, GREY);

  for (guint j = 0; j < 2 * G_N_ELEMENTS (lit); j++)
    gst_harness_push (h, test_lit_frame (j, lit[j / 2]));
  test_finish (h);
  for (guint j = 0; j < G_N_ELEMENTS (lit); j++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    test_check_box (test_get_region (buffer), lit[j]);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (metas_have_labels_and_scores_and_leave_the_input_alone)
{
  GstHarness *h = test_harness (
      "dag=\"meta pets = detect([1, 2, 5, 7], [0.6, 0.75], in, labels=['cat', 'grüner Hund']);"
      "meta thing = detect([9, -3, 20, 1.5], [0, 1], in); report pets = pets;"
      "output thing = in\"",
      GREY);
  GstHarness *other = gst_harness_new_with_element (h->element, NULL, "src_thing");
  g_autoptr (GstBuffer) given = test_frame (0);
  static const char *const labels[] = { "old", "grüner Hund", "cat", "thing-1" };
  static const double scores[] = { 0, 0.75, 0.6, 1 };
  gpointer state = NULL;

  gst_buffer_add_video_region_of_interest_meta (given, "old", 0, 0, 1, 1)->id = 5;
  g_autoptr (GstBuffer) buffer = gst_harness_push_and_pull (h, gst_buffer_ref (given));
  g_autoptr (GstBuffer) plain = gst_harness_pull (other);
  fail_unless (count_regions (given) == 1 && count_regions (plain) == 1);
  fail_unless (gst_buffer_peek_memory (buffer, 0) == gst_buffer_peek_memory (given, 0));
  fail_unless_equals_int (count_regions (buffer), 4);
  for (int i = 0; i < 4; i++) {
    GstVideoRegionOfInterestMeta *meta = next_region (buffer, &state);
    const GstStructure *detection = gst_video_region_of_interest_meta_get_param (meta, "detection");
    double score = 0;

    fail_unless_equals_string (g_quark_to_string (meta->roi_type), labels[i]);
    fail_unless_equals_int (meta->id, 5 + i);
    fail_unless (i == 0 || gst_structure_get_double (detection, "confidence", &score));
    fail_unless (ABS (score - scores[i]) < 1e-6);
    if (i == 3)
      test_check_box (BOX (meta->x, meta->y, meta->w, meta->h), BOX (9, 0, 7, 2));
  }
  gst_harness_teardown (other);
  gst_harness_teardown (h);
}
GST_END_TEST;

#if HAVE_ANALYTICS

GST_START_TEST (a_meta_is_a_detection_too)
{
  GstHarness *h = test_harness ("dag=\"" SPOTS "; flip_x(in)\"", GREY);
  g_autoptr (GstBuffer) buffer = gst_harness_push_and_pull (h, test_lit_frame (0, lit[0]));
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd detection;
  GstVideoRectangle box;
  float score;

  fail_unless (meta && gst_analytics_relation_get_length (meta) == 1);
  fail_unless (gst_analytics_relation_meta_get_od_mtd (meta, 0, &detection));
  gst_analytics_od_mtd_get_location (&detection, &box.x, &box.y, &box.w, &box.h, &score);
  test_check_box (box, BOX (8, 2, 6, 4));
  fail_unless (score == 24.0f / FRAME_SIZE);
  fail_unless_equals_string (
      g_quark_to_string (gst_analytics_od_mtd_get_obj_type (&detection)), "spot");
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_tracker_follows_the_metas)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("ioutracker");
  guint64 ids[5];

  if (test_skip_if (__func__, factory == NULL, "needs ioutracker"))
    return;

  GstElement *pipeline =
      test_pipeline ("msdagbin name=m dag=\"" SPOTS "\" ! ioutracker name=tracker");
  GstHarness *h = gst_harness_new_with_element (test_child (pipeline, "m"), "sink", NULL);
  GstHarness *tracked =
      gst_harness_new_with_element (test_child (pipeline, "tracker"), NULL, "src");

  gst_harness_set_src_caps_str (h, GREY);
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++) {
    gst_harness_push (h, test_lit_frame (i, BOX (i, 1, 10, 6)));

    g_autoptr (GstBuffer) buffer = gst_harness_pull (tracked);
    GstAnalyticsTrackingMtd track;
    GstClockTime first, last;
    gboolean lost;
    fail_unless (
        gst_analytics_relation_meta_iterate (gst_buffer_get_analytics_relation_meta (buffer),
            &(gpointer){ NULL }, gst_analytics_tracking_mtd_get_mtd_type (), &track));
    gst_analytics_tracking_mtd_get_info (&track, &ids[i], &first, &last, &lost);
    fail_unless (ids[i] == ids[0] && !lost);
  }
  gst_harness_teardown (h);
  gst_harness_teardown (tracked);
  test_free (pipeline);
}
GST_END_TEST;

#endif

void
add_found (TCase *tests)
{
  tcase_add_test (tests, a_meta_is_where_its_pixels_are);
  tcase_add_test (tests, metas_wait_for_their_frames_in_a_batch);
  tcase_add_test (tests, metas_have_labels_and_scores_and_leave_the_input_alone);
#if HAVE_ANALYTICS
  tcase_add_test (tests, a_meta_is_a_detection_too);
  tcase_add_test (tests, a_tracker_follows_the_metas);
#else
  test_skip_if ("a_meta_is_a_detection_too", TRUE, "needs gstreamer-analytics");
#endif
}
