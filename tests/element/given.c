/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that come with an input, as a value in the graph. */
#include "support.h"

#if HAVE_ANALYTICS
#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#endif

static GstBuffer *
add_region (GstBuffer *buffer, const char *label, GstVideoRectangle box, float confidence)
{
  GstVideoRegionOfInterestMeta *meta =
      gst_buffer_add_video_region_of_interest_meta (buffer, label, box.x, box.y, box.w, box.h);

  if (confidence > 0)
    gst_video_region_of_interest_meta_add_param (meta,
        gst_structure_new (
            "any", "confidence", G_TYPE_FLOAT, confidence, "label_id", G_TYPE_UINT, 7, NULL));
  return buffer;
}

/* The next report must have these regions, each as "label class score x,y wxh;". */
static void
expect_report (GstElement *element, const char *expected)
{
  g_autoptr (GstMessage) message = test_message (element, GST_MESSAGE_ELEMENT);
  const GValue *regions = gst_structure_get_value (gst_message_get_structure (message), "value");
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < gst_value_array_get_size (regions); i++) {
    const GstStructure *region = gst_value_get_structure (gst_value_array_get_value (regions, i));
    double score, x, y, width, height;
    int class;

    fail_unless (gst_structure_get (region, "class", G_TYPE_INT, &class, "score", G_TYPE_DOUBLE,
        &score, "x", G_TYPE_DOUBLE, &x, "y", G_TYPE_DOUBLE, &y, "width", G_TYPE_DOUBLE, &width,
        "height", G_TYPE_DOUBLE, &height, NULL));
    g_string_append_printf (text, "%s %d %.0f%% %g,%g %gx%g;",
        gst_structure_get_string (region, "label"), class, 100 * score, x, y, width, height);
  }
  fail_unless_equals_string (text->str, expected);
}

GST_START_TEST (given_regions_are_where_their_pixels_are)
{
  static const char *const settings[] = { "slices=2", "batch-size=3 " FOR_EVER };
  static const GstVideoRectangle boxes[] = { { 2, 2, 6, 4 }, { 10, 0, 4, 2 }, { 0 },
    { 12, 4, 2, 4 }, { 0, 0, 16, 8 } };

  for (guint i = 0; i < G_N_ELEMENTS (settings); i++) {
    g_autofree char *properties = g_strconcat (settings[i],
        " dag=\"p = flip_x(delay(in)); 0.5 + (p - inside(regions(in, 'face'), p)) / 2\"", NULL);
    GstHarness *h = test_harness (properties, GREY);
    guint8 grey[FRAME_SIZE];

    test_send (h, test_orientation ("rotate-90", GST_TAG_SCOPE_STREAM));
    for (guint j = 0; j < G_N_ELEMENTS (boxes); j++) {
      GstBuffer *buffer = add_region (test_lit_frame (j, boxes[j]), "car", BOX (0, 0, 9, 7), 0);
      gst_harness_push (h, boxes[j].w > 0 ? add_region (buffer, "face", boxes[j], 0) : buffer);
    }
    test_finish (h);
    memset (grey, 128, sizeof grey);
    for (guint j = 0; j < G_N_ELEMENTS (boxes); j++)
      test_check_bytes (gst_harness_pull (h), grey, sizeof grey);
    gst_harness_teardown (h);
  }
}
GST_END_TEST;

GST_START_TEST (the_best_given_regions_are_kept)
{
  GstHarness *h = test_harness (
      "dag=\"report all = regions(in, max=2); report pets = regions(in, ['cat', 'dog'])\"", GREY);

  for (guint i = 0; i < 3; i++) {
    GstBuffer *buffer = test_frame (i);

    add_region (buffer, "dog", BOX (1, 2, 3, 4), 0.25f);
    if (i > 0) {
      add_region (buffer, "car", BOX (-2, 0, 30, 1), 0);
      add_region (buffer, "cat", BOX (5, 5, 1, 1), 0.5f);
    }
    gst_buffer_unref (gst_harness_push_and_pull (h, buffer));
    if (i == 1)
      test_expect (h->element, GST_MESSAGE_WARNING, "more regions");
    expect_report (
        h->element, i > 0 ? "car 0 100% -2,0 30x1;cat 7 50% 5,5 1x1;" : "dog 7 25% 1,2 3x4;");
    expect_report (
        h->element, i > 0 ? "cat 0 50% 5,5 1x1;dog 1 25% 1,2 3x4;" : "dog 1 25% 1,2 3x4;");
  }
  fail_unless_equals_uint64 (test_stat (h->element, "region-overflows"), 2);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (each_input_has_its_own_regions)
{
  GstElement *element =
      test_element ("dag=\"input b; report a = regions(in); report r = regions(b)\"");
  GstHarness *b = gst_harness_new_with_element (element, "sink_b", NULL);
  GstHarness *h = test_harness_for (element, GREY);
  GstBuffer *still = add_region (test_frame (0), "logo", BOX (1, 1, 2, 2), 0);

  gst_harness_set_src_caps_str (b, GREY);
  gst_harness_push (b, still);
  gst_harness_push_event (b, gst_event_new_eos ());
  for (int i = 0; i < 2; i++) {
    gst_buffer_unref (
        gst_harness_push_and_pull (h, add_region (test_frame (i), "face", BOX (i, 0, 3, 3), 0)));
    expect_report (h->element, i == 0 ? "face 0 100% 0,0 3x3;" : "face 0 100% 1,0 3x3;");
    expect_report (h->element, "logo 0 100% 1,1 2x2;");
  }
  gst_harness_teardown (b);
  gst_harness_teardown (h);
}
GST_END_TEST;

#if HAVE_ANALYTICS

GST_START_TEST (detections_are_regions_and_count_once)
{
  GstHarness *h = test_harness ("dag=\"report r = regions(in)\"", GREY);
  GstBuffer *buffer = add_region (test_frame (0), "cat", BOX (5, 5, 1, 1), 0.5f);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (buffer);
  const GQuark cat = g_quark_from_static_string ("cat");
  GstAnalyticsMtd made;

  gst_analytics_relation_meta_add_od_mtd (meta, cat, 5, 5, 1, 1, 0.5f, &made);
  gst_analytics_relation_meta_add_one_cls_mtd (meta, 0.9f, cat, &made);
  gst_analytics_relation_meta_add_od_mtd (meta, cat, 1, 2, 3, 4, 0.75f, &made);
  gst_buffer_unref (gst_harness_push_and_pull (h, buffer));
  expect_report (h->element, "cat 0 75% 1,2 3x4;cat 7 50% 5,5 1x1;");
  gst_harness_teardown (h);
}
GST_END_TEST;

#endif

void
add_given (TCase *tests)
{
  tcase_add_test (tests, given_regions_are_where_their_pixels_are);
  tcase_add_test (tests, the_best_given_regions_are_kept);
  tcase_add_test (tests, each_input_has_its_own_regions);
#if HAVE_ANALYTICS
  tcase_add_test (tests, detections_are_regions_and_count_once);
#else
  test_skip_if ("detections_are_regions_and_count_once", TRUE, "needs gstreamer-analytics");
#endif
}
