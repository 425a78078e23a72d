/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Metas with coordinates, and navigation events, against where the pixels really go. */
#include "support.h"

#if HAVE_ANALYTICS
#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#endif

/* This shows columns 4 to 15, and takes x to 16 - x. */
#define CUT_AND_FLIP "dag=\"crop(in, 4, 0, 12, 8) | flip_x\""
#define WARP "dag=\"sample(in, xpos(in) / 2, ypos(in))\""

/* A black frame in which `box` is white, and is a region. */
static GstBuffer *
lit_frame (GstVideoRectangle box)
{
  GstBuffer *buffer = test_lit_frame (0, box);

  gst_buffer_add_video_region_of_interest_meta (buffer, "face", box.x, box.y, box.w, box.h);
  return buffer;
}

static GstBuffer *
run (const char *properties, GstBuffer *buffer)
{
  GstHarness *h = test_harness (properties, GREY);

  buffer = gst_harness_push_and_pull (h, buffer);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
  return buffer;
}

GST_START_TEST (a_region_is_where_its_pixels_are)
{
  static const struct {
    const char *properties;
    int width;
    const char *orientation;
  } cases[] = {
    { CUT_AND_FLIP, 12 },
    { "dag=\"transpose(in) | flip_y\"", 8 },
    { "dag=\"rename(in, 'yx', 'xy')\"", 8 },
    { "dag=\"take([0, 1], crop(in, 4, 0, 12, 8))\"", 12 },
    { "dag=\"resize(in, 48, 56, method='nearest') | crop(9, 7, 20, 21)\"", 20 },
    { "dag=\"letterbox(in, 8, 8) | tensor('u8')\"", 8 },
    { "dag=\"crop(in, 4, 0, 8, 4) | pad(4, 4, 4, 4)\"", 16 },
    { "dag=\"crop(in, 8, 0, 8, 8) | pad(8, 0, 8, 0)\"", 24 },
    { "dag=\"crop(in, 0, 0, 8, 12)\"", 8, "rotate-90" },
    { "dag=in", 16, "rotate-90" },
    { "dag=\"concat(0 * xpos(in), in, 0 * in)\"", 48 },
    { "dag=\"overlay(0 * xpos(in), crop(in, 0, 2, 16, 6), 3, 1)\"", 16 },
    { "dag=\"rotate(in, 90)\"", 16 },
    { "dag=\"delay(in) | flip_x\"", 16 },
    { "dag=\"delay(in, 2)\"", 16 },
    { "dag=\"0 * delay(in) + in\"", 16 },
  };
  static const GstVideoRectangle boxes[] = { { 2, 2, 6, 4 }, { 0, 0, 16, 8 }, { 14, 6, 2, 2 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *h = test_harness (cases[i].properties, GREY);
    if (cases[i].orientation)
      test_send (h, test_orientation (cases[i].orientation, GST_TAG_SCOPE_STREAM));
    for (guint j = 0; j < G_N_ELEMENTS (boxes); j++) {
      g_autoptr (GstBuffer) buffer = gst_harness_push_and_pull (h, lit_frame (boxes[j]));
      test_expect_no_complaint (h->element);
      test_check_box (test_get_region (buffer), test_find_lit (buffer, cases[i].width));
    }
    gst_harness_teardown (h);
  }
}
GST_END_TEST;

GST_START_TEST (a_region_is_rounded_outwards_and_keeps_its_details)
{
  GstBuffer *given = lit_frame (BOX (3, 1, 2, 2));
  GstVideoRegionOfInterestMeta *meta = gst_buffer_get_video_region_of_interest_meta (given);

  meta->id = 7;
  meta->parent_id = 3;
  gst_video_region_of_interest_meta_add_param (meta, gst_structure_new_empty ("detection"));
  g_autoptr (GstBuffer) buffer = run ("dag=\"resize(in, 8)\"", given);
  test_check_box (test_get_region (buffer), BOX (1, 0, 2, 2));
  meta = gst_buffer_get_video_region_of_interest_meta (buffer);
  fail_unless (meta->id == 7 && meta->parent_id == 3);
  fail_unless_equals_string (g_quark_to_string (meta->roi_type), "face");
  fail_unless (gst_video_region_of_interest_meta_get_param (meta, "detection"));
}
GST_END_TEST;

GST_START_TEST (a_rotated_region_is_the_box_around_its_corners)
{
  g_autoptr (GstBuffer) middle = run ("dag=\"rotate(in, 45)\"", lit_frame (BOX (6, 2, 4, 4)));
  g_autoptr (GstBuffer) cut = run ("dag=\"rotate(in, 45)\"", lit_frame (BOX (8, 0, 4, 4)));
  g_autoptr (GstBuffer) gone = run ("dag=\"rotate(in, 45)\"", lit_frame (BOX (14, 0, 2, 2)));

  test_check_box (test_get_region (middle), BOX (5, 1, 6, 6));
  test_check_box (test_get_region (cut), BOX (5, 0, 6, 4));
  fail_if (gst_buffer_get_video_region_of_interest_meta (gone));
}
GST_END_TEST;

GST_START_TEST (a_warp_drops_regions_and_a_reduction_keeps_them)
{
  static const char *const warps[] = { WARP, "dag=\"take(in, 15 - xpos(in), over='x')\"",
    "dag=\"param left = 0; crop(in, left, 0, 8, 8)\"", "dag=\"topk(in, 8, over='y')\"",
    "dag=\"rename(in, 'yx', 'xn') | rename('n', 'y')\"" };
  g_autoptr (GstBuffer) counted = run ("dag=histogram(in)", lit_frame (BOX (3, 1, 2, 2)));

  for (guint i = 0; i < G_N_ELEMENTS (warps); i++) {
    g_autoptr (GstBuffer) warped = run (warps[i], lit_frame (BOX (3, 1, 2, 2)));
    fail_if (gst_buffer_get_video_region_of_interest_meta (warped), "%s", warps[i]);
  }
  test_check_box (test_get_region (counted), BOX (3, 1, 2, 2));
}
GST_END_TEST;

static GstBuffer *
frame_with_other_metas (void)
{
  GstBuffer *buffer = test_frame (0);
  g_autoptr (GstBuffer) pixels = test_noise (16, 0);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (buffer);

  crop->x = crop->y = 2;
  crop->width = crop->height = 4;
  gst_buffer_add_video_meta (pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, 2, 2);
  g_autoptr (GstVideoOverlayRectangle) text =
      gst_video_overlay_rectangle_new_raw (pixels, 6, 2, 4, 2, 0);
  g_autoptr (GstVideoOverlayComposition) overlay = gst_video_overlay_composition_new (text);
  gst_buffer_add_video_overlay_composition_meta (buffer, overlay);
  gst_buffer_add_custom_meta (buffer, "TestOutline");
  gst_buffer_add_custom_meta (buffer, "TestLevels");
  return buffer;
}

GST_START_TEST (other_metas_are_moved_or_dropped)
{
  static const char *outline[] = { GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  static const char *levels[] = { GST_META_TAG_VIDEO_COLORSPACE_STR, NULL };
  GstVideoRectangle box;

  gst_meta_register_custom ("TestOutline", outline, NULL, NULL, NULL);
  gst_meta_register_custom ("TestLevels", levels, NULL, NULL, NULL);
  g_autoptr (GstBuffer) cut = run ("dag=\"crop(in, 4, 1, 12, 6)\"", frame_with_other_metas ());
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (cut);
  test_check_box (BOX (crop->x, crop->y, crop->width, crop->height), BOX (0, 1, 2, 4));
  gst_video_overlay_rectangle_get_render_rectangle (
      gst_video_overlay_composition_get_rectangle (
          gst_buffer_get_video_overlay_composition_meta (cut)->overlay, 0),
      &box.x, &box.y, (guint *) &box.w, (guint *) &box.h);
  test_check_box (box, BOX (2, 1, 4, 2));
  fail_if (gst_buffer_get_custom_meta (cut, "TestOutline"));
  fail_unless (gst_buffer_get_custom_meta (cut, "TestLevels"));

  g_autoptr (GstBuffer) flipped = run (CUT_AND_FLIP, frame_with_other_metas ());
  fail_if (gst_buffer_get_video_overlay_composition_meta (flipped));

  GstHarness *h = test_harness ("dag=\"resize(in, 8)\"", NULL);
  gst_harness_set_caps_str (h, GREY, "video/x-raw, format=GRAY8, colorimetry=2:0:0:0");
  g_autoptr (GstBuffer) limited = gst_harness_push_and_pull (h, frame_with_other_metas ());
  fail_unless (gst_buffer_get_custom_meta (limited, "TestOutline"));
  fail_if (gst_buffer_get_custom_meta (limited, "TestLevels"));
  gst_harness_teardown (h);
}
GST_END_TEST;

/* Sends `event` up by `from`. Returns it as it reaches `h`'s upstream, or NULL. */
static GstEvent *
navigate (GstHarness *h, GstHarness *from, GstEvent *event)
{
  gst_harness_push_upstream_event (from, event);
  while ((event = gst_harness_try_pull_upstream_event (h)) &&
      GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION)
    gst_event_unref (event);
  return event;
}

static void
check_point (GstEvent *event, double x, double y)
{
  double got_x = 0, got_y = 0;

  fail_unless (event && gst_navigation_event_get_coordinates (event, &got_x, &got_y));
  fail_unless (ABS (got_x - x) + ABS (got_y - y) < 1e-9, "the point is %g, %g", got_x, got_y);
  gst_event_unref (event);
}

GST_START_TEST (pointer_events_go_back_by_their_own_pad)
{
  GstHarness *h = test_harness ("dag=\"output small = resize(in, 4) | flip_x; "
                                "output bent = sample(in, xpos(in) / 2, ypos(in))\"",
      NULL);
  GstHarness *small = gst_harness_new_with_element (h->element, NULL, "src_small");
  GstHarness *bent = gst_harness_new_with_element (h->element, NULL, "src_bent");

  gst_harness_set_src_caps_str (h, GREY);
  test_push_frames (h, 0, 1);
  check_point (navigate (h, h, gst_navigation_event_new_mouse_move (1, 0.5, 0)), 1, 0.5);
  check_point (
      navigate (h, small, gst_navigation_event_new_mouse_button_press (1, 1, 0.5, 0)), 12, 2);
  check_point (navigate (h, small, gst_navigation_event_new_touch_down (0, 4, 2, 1, 0)), 0, 8);
  fail_if (navigate (h, bent, gst_navigation_event_new_mouse_move (1, 1, 0)));
  g_autoptr (GstEvent) key = navigate (h, bent, gst_navigation_event_new_key_press ("a", 0));
  fail_unless (key);
  gst_harness_teardown (bent);
  gst_harness_teardown (small);
  gst_harness_teardown (h);
}
GST_END_TEST;

#if HAVE_ANALYTICS

static void
add_object (GstAnalyticsRelationMeta *meta, const char *name, GstVideoRectangle box)
{
  GstAnalyticsMtd object, label, track;

  gst_analytics_relation_meta_add_od_mtd (
      meta, g_quark_from_string (name), box.x, box.y, box.w, box.h, 0.75F, &object);
  gst_analytics_relation_meta_add_one_cls_mtd (meta, 0.5F, g_quark_from_string (name), &label);
  gst_analytics_relation_meta_add_tracking_mtd (meta, 100 + box.x, 0, &track);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, object.id, label.id);
  gst_analytics_relation_meta_set_relation (
      meta, GST_ANALYTICS_REL_TYPE_IS_PART_OF, track.id, object.id);
}

static GstBuffer *
analysed_frame (void)
{
  GstBuffer *buffer = test_frame (0);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (buffer);
  GstAnalyticsMtd scene;

  add_object (meta, "cat", BOX (0, 0, 4, 4));
  add_object (meta, "dog", BOX (2, 1, 6, 3));
  gst_analytics_relation_meta_add_one_cls_mtd (meta, 1, g_quark_from_string ("garden"), &scene);
  return buffer;
}

GST_START_TEST (detections_move_with_their_labels_and_tracks)
{
  g_autoptr (GstBuffer) buffer = run (CUT_AND_FLIP, analysed_frame ());
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsMtd object, label, track, scene;
  GstVideoRectangle box;
  float confidence;
  guint64 id;

  fail_unless_equals_int (gst_analytics_relation_get_length (meta), 4);
  fail_unless (gst_analytics_relation_meta_get_od_mtd (meta, 0, &object) &&
      gst_analytics_relation_meta_get_cls_mtd (meta, 1, &label) &&
      gst_analytics_relation_meta_get_tracking_mtd (meta, 2, &track) &&
      gst_analytics_relation_meta_get_cls_mtd (meta, 3, &scene));
  gst_analytics_od_mtd_get_location (&object, &box.x, &box.y, &box.w, &box.h, &confidence);
  test_check_box (box, BOX (8, 1, 4, 3));
  fail_unless (confidence == 0.75F && gst_analytics_cls_mtd_get_level (&label, 0) == 0.5F);
  fail_unless_equals_int (gst_analytics_od_mtd_get_obj_type (&object), g_quark_from_string ("dog"));
  fail_unless_equals_int (gst_analytics_cls_mtd_get_quark (&label, 0), g_quark_from_string ("dog"));
  fail_unless_equals_int (
      gst_analytics_cls_mtd_get_quark (&scene, 0), g_quark_from_string ("garden"));
  fail_unless (gst_analytics_tracking_mtd_get_info (&track, &id, NULL, NULL, NULL) && id == 102);
  fail_unless (
      gst_analytics_relation_meta_get_relation (meta, 0, 1) == GST_ANALYTICS_REL_TYPE_RELATE_TO);
  fail_unless (
      gst_analytics_relation_meta_get_relation (meta, 2, 0) == GST_ANALYTICS_REL_TYPE_IS_PART_OF);

  g_autoptr (GstBuffer) warped = run (WARP, analysed_frame ());
  fail_if (gst_buffer_get_analytics_relation_meta (warped));
}
GST_END_TEST;

#if GST_CHECK_VERSION(1, 26, 0)

GST_START_TEST (angles_and_masks_are_mirrored)
{
  GstBuffer *given = test_frame (0), *mask = gst_buffer_new_memdup ("\1\2\3\4", 4);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta (given);
  GstAnalyticsMtd mtd;
  GstVideoRectangle box;
  float angle, confidence;

  gst_buffer_add_video_meta (mask, 0, GST_VIDEO_FORMAT_GRAY8, 4, 1);
  gst_analytics_relation_meta_add_oriented_od_mtd (meta, 0, 8, 3, 4, 2, 0.25F, 1, &mtd);
  gst_analytics_relation_meta_add_segmentation_mtd (
      meta, mask, GST_SEGMENTATION_TYPE_INSTANCE, 4, (guint[]){ 1, 2, 3, 4 }, 0, 5, 8, 1, &mtd);
  g_autoptr (GstBuffer) buffer = run (CUT_AND_FLIP, given);
  meta = gst_buffer_get_analytics_relation_meta (buffer);

  fail_unless (gst_analytics_relation_meta_get_od_mtd (meta, 0, &mtd));
  gst_analytics_od_mtd_get_oriented_location (
      &mtd, &box.x, &box.y, &box.w, &box.h, &angle, &confidence);
  test_check_box (box, BOX (4, 3, 4, 2));
  fail_unless (angle == -0.25F);

  fail_unless (gst_analytics_relation_meta_get_mtd (
      meta, 1, gst_analytics_segmentation_mtd_get_mtd_type (), &mtd));
  mask = gst_analytics_segmentation_mtd_get_mask (
      &mtd, &box.x, &box.y, (guint *) &box.w, (guint *) &box.h);
  test_check_box (box, BOX (8, 5, 4, 1));
  test_check_bytes (mask, "\4\4\3\3", 4);
  fail_unless_equals_int (gst_analytics_segmentation_mtd_get_region_id (&mtd, 3), 4);
  /* The element counts on the kind being the first member of the data. */
  fail_unless_equals_int (
      *(int *) gst_analytics_relation_meta_get_mtd_data (meta, 1), GST_SEGMENTATION_TYPE_INSTANCE);
}
GST_END_TEST;

#endif
#endif

void
add_regions (TCase *tests)
{
  tcase_add_test (tests, a_region_is_where_its_pixels_are);
  tcase_add_test (tests, a_region_is_rounded_outwards_and_keeps_its_details);
  tcase_add_test (tests, a_rotated_region_is_the_box_around_its_corners);
  tcase_add_test (tests, a_warp_drops_regions_and_a_reduction_keeps_them);
  tcase_add_test (tests, other_metas_are_moved_or_dropped);
  tcase_add_test (tests, pointer_events_go_back_by_their_own_pad);
#if HAVE_ANALYTICS
  tcase_add_test (tests, detections_move_with_their_labels_and_tracks);
#if GST_CHECK_VERSION(1, 26, 0)
  tcase_add_test (tests, angles_and_masks_are_mirrored);
#endif
#else
  test_skip_if ("detections_move_with_their_labels_and_tracks", TRUE, "needs gstreamer-analytics");
#endif
}
