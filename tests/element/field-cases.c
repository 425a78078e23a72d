/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Faults that people report against comparable elements. */
#include <gst/app/app.h>

#include "support.h"

#define HD "video/x-raw, format=NV12, width=1920, height=1080, framerate=25/1"

/* Takes `packed`, an HD frame, and lays it out as a decoder might. */
static GstBuffer *
pad_frame (GstBuffer *packed, int luma_stride, int chroma_stride, gboolean apart)
{
  gsize offset[GST_VIDEO_MAX_PLANES] = { 0, (gsize) luma_stride * 1088 };
  int stride[GST_VIDEO_MAX_PLANES] = { luma_stride, chroma_stride };
  gsize size = offset[1] + (gsize) chroma_stride * 544;
  guint8 *bytes = memset (g_malloc (size), 0xAA, size);

  for (gsize row = 0; row < 1620; row++)
    gst_buffer_extract (packed, row * 1920,
        bytes + (row < 1080 ? row * luma_stride : offset[1] + (row - 1080) * chroma_stride), 1920);
  gst_buffer_unref (packed);

  GstBuffer *buffer = gst_buffer_new_memdup (bytes, apart ? offset[1] : size);
  if (apart)
    buffer =
        gst_buffer_append (buffer, gst_buffer_new_memdup (bytes + offset[1], size - offset[1]));
  g_free (bytes);
  gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_NV12, 1920, 1080, 2, offset, stride);
  return buffer;
}

/* Takes both. */
static void
check_same (GstBuffer *buffer, GstBuffer *expected)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (expected, &map, GST_MAP_READ));
  test_check_bytes (buffer, map.data, map.size);
  gst_buffer_unmap (expected, &map);
  gst_buffer_unref (expected);
}

GST_START_TEST (padded_planes_give_the_same_as_packed_ones)
{
  static const int layouts[][3] = { { 2048, 2048, FALSE }, { 2048, 2048, TRUE },
    { 1984, 2112, FALSE }, { 1920, 1921, TRUE } };
  const gsize size = 1920 * 1620;
  GstHarness *h = test_harness ("batch-size=4 " FOR_EVER, HD);

  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    fail_unless_equals_int (
        gst_harness_push (
            h, pad_frame (test_noise (size, i), layouts[i][0], layouts[i][1], layouts[i][2])),
        GST_FLOW_OK);
  test_finish (h);
  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    check_same (gst_harness_pull (h), test_noise (size, i));
  gst_harness_teardown (h);
}
GST_END_TEST;

static GstBuffer *
crop_through (const char *element)
{
  GstElement *pipeline = test_pipeline (
      "videotestsrc num-buffers=1 pattern=zone-plate kx2=20 ky2=20 ! video/x-raw, format=GRAY8, "
      "width=40, height=20 ! videocrop left=3 right=21 top=5 bottom=7 ! %s ! fakesink name=sink",
      element);
  g_autoptr (GstSample) sample = NULL;

  test_play (pipeline);
  g_object_get (test_child (pipeline, "sink"), "last-sample", &sample, NULL);
  GstBuffer *buffer = gst_buffer_copy_deep (gst_sample_get_buffer (sample));
  test_free (pipeline);
  return buffer;
}

GST_START_TEST (a_crop_upstream_is_honoured)
{
  check_same (crop_through ("msdagbin"), crop_through ("identity"));
}
GST_END_TEST;

/* `in` keeps the picture, so each part must come out as it went in, under its own caps. */
static void
run_part (GstHarness *h, const char *text, guint count)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, caps);
  test_send (h, gst_event_new_caps (caps));
  for (guint i = 0; i < count; i++)
    fail_unless_equals_int (gst_harness_push (h, test_noise (info.size, i)), GST_FLOW_OK);
  for (guint i = 0; i < count; i++) {
    g_autoptr (GstBuffer) expected = test_noise (info.size, i), buffer = gst_harness_pull (h);
    GstVideoFrame a, b;
    fail_unless (gst_video_frame_map (&a, &info, expected, GST_MAP_READ) &&
        gst_video_frame_map (&b, &info, buffer, GST_MAP_READ));
    for (int c = 0; c < 3; c++)
      for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&a, c); y++)
        for (int x = 0; x < GST_VIDEO_FRAME_COMP_WIDTH (&a, c); x++) {
          int at =
              y * GST_VIDEO_FRAME_COMP_STRIDE (&a, c) + x * GST_VIDEO_FRAME_COMP_PSTRIDE (&a, c);
          if (GST_VIDEO_FRAME_COMP_DATA (&a, c)[at] != GST_VIDEO_FRAME_COMP_DATA (&b, c)[at])
            ck_abort_msg ("%s: frame %u differs at %d, %d", text, i, x, y);
        }
    gst_video_frame_unmap (&a);
    gst_video_frame_unmap (&b);
  }
  g_autoptr (GstCaps) output = gst_pad_get_current_caps (h->sinkpad);
  fail_unless (gst_caps_is_subset (output, caps), "%s", gst_caps_to_string (output));
}

GST_START_TEST (caps_change_between_frames)
{
  GstHarness *h =
      test_harness ("", "video/x-raw, format=NV12, width=640, height=360, framerate=25/1");

  run_part (h, "video/x-raw, format=NV12, width=640, height=360, framerate=25/1", 5);
  run_part (h, "video/x-raw, format=I420, width=321, height=241, framerate=25/1", 7);
  run_part (h, "video/x-raw, format=I420, width=321, height=243, framerate=25/1", 2);
  run_part (
      h, "video/x-raw, format=I420, width=321, height=243, framerate=25/1, colorimetry=bt709", 2);

  guint64 compiles = test_stat (h->element, "compiles");
  run_part (
      h, "video/x-raw, format=I420, width=321, height=243, framerate=60/1, colorimetry=bt709", 2);
  fail_unless_equals_uint64 (test_stat (h->element, "compiles"), compiles);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (new_caps_start_from_fresh_state_and_the_same_caps_do_not)
{
  GstHarness *h = test_harness (DELAY, GREY);

  test_push_frames (h, 0, 1);
  gst_harness_set_src_caps_str (h, GREY);
  test_push_frames (h, 1, 1);
  gst_harness_set_src_caps_str (h, GREY ", pixel-aspect-ratio=2/1");
  test_push_frames (h, 2, 1);
  test_pull_frames (h, 0, 1, FALSE);
  test_pull_frames (h, 0, 1, FALSE);
  test_pull_frames (h, 2, 1, FALSE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (every_frame_of_a_partial_batch_comes_out)
{
  static const guint counts[] = { 0, 1, 7, 8, 9, 101 };

  for (guint i = 0; i < G_N_ELEMENTS (counts); i++) {
    GstHarness *h = test_harness (INVERT " batch-size=8 " FOR_EVER, GREY);
    test_push_frames (h, 0, counts[i]);
    test_finish (h);
    fail_unless_equals_int (gst_harness_buffers_in_queue (h), counts[i]);
    test_pull_frames (h, 0, counts[i], TRUE);
    gst_harness_teardown (h);
  }
}
GST_END_TEST;

GST_START_TEST (flushes_with_every_slot_full_leave_nothing_behind)
{
  GstHarness *h = test_harness (DELAY " depth=2 batch-size=1", GREY);
  TestPusher pusher;

  for (guint round = 0; round < 200; round++) {
    gulong block = test_block (h);
    guint64 before = test_stat (h->element, "buffers");
    test_pusher_start (&pusher, h, 1000, G_MAXUINT);
    TEST_AWAIT (
        test_stat (h->element, "buffers") == before + 4 && gst_pad_is_blocking (h->sinkpad));
    test_send (h, gst_event_new_flush_start ());
    fail_unless_equals_int (test_pusher_join (&pusher), GST_FLOW_FLUSHING);
    test_send (h, gst_event_new_flush_stop (TRUE));
    test_send (h, test_segment (0));
    test_unblock (h, block);

    test_push_frames (h, round, 1);
    test_pull_frames (h, round, 1, FALSE);
    test_flush (h);
  }
  fail_unless_equals_int (gst_harness_buffers_received (h), 200);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (seeks_and_a_stop_return_while_the_sink_is_blocked)
{
  GstElement *pipeline =
      test_pipeline ("videotestsrc ! " GREY " ! msdagbin " INVERT " ! appsink name=sink");
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "sink"));

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  for (guint i = 0; i < 200; i++) {
    fail_unless_equals_int (
        gst_element_get_state (pipeline, NULL, NULL, PATIENCE), GST_STATE_CHANGE_SUCCESS);
    g_autoptr (GstSample) sample = gst_app_sink_try_pull_preroll (sink, PATIENCE);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), i * GST_SECOND);
    fail_unless (gst_element_seek_simple (
        pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (i + 1) * GST_SECOND));
  }
  gst_element_get_state (pipeline, NULL, NULL, PATIENCE);
  test_expect_no_complaint (pipeline);
  test_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (three_streams_share_no_state)
{
  GstHarness *h = test_harness (DELAY, GREY);

  for (guint stream = 0; stream < 3; stream++) {
    test_push_frames (h, 100 * stream, 50);
    /* The second stream follows the first without an EOS. */
    if (stream > 0)
      test_finish (h);
    test_new_stream (h, stream == 0 ? "second" : "third");
    test_drain (h);
    fail_unless_equals_int (gst_harness_buffers_in_queue (h), 50);
    test_pull_frames (h, 100 * stream, 1, FALSE);
    test_pull_frames (h, 100 * stream, 49, FALSE);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

static GstPadProbeReturn
note_running_time (GstPad *pad, GstPadProbeInfo *info, gpointer first)
{
  g_autoptr (GstElement) sink = gst_pad_get_parent_element (pad);
  GstClockTime now = gst_element_get_current_running_time (sink);

  if (GST_CLOCK_TIME_IS_VALID (now))
    *(GstClockTimeDiff *) first =
        MIN (*(GstClockTimeDiff *) first, GST_CLOCK_DIFF (GST_BUFFER_PTS (info->data), now));
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (a_live_stream_is_not_left_late_by_compiling)
{
  /* A constant that no cache has seen. */
  GstElement *pipeline =
      test_pipeline ("videotestsrc is-live=true num-buffers=30 ! video/x-raw, format=GRAY8, "
                     "width=16, height=8, framerate=30/1 ! msdagbin dag=\"in / %u\" "
                     "! fakesink name=sink sync=true max-lateness=200000000",
          g_random_int_range (2, 1 << 24));
  GstElement *sink = test_child (pipeline, "sink");
  GstClockTimeDiff least_delay = G_MAXINT64;
  g_autoptr (GstStructure) stats = NULL;
  guint64 rendered = 0;

  gst_pad_add_probe (
      sink->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER, note_running_time, &least_delay, NULL);
  test_play (pipeline);
  g_object_get (sink, "stats", &stats, NULL);
  gst_structure_get_uint64 (stats, "rendered", &rendered);
  fail_unless_equals_uint64 (rendered, 30);
  test_free (pipeline);
  fail_unless (least_delay < 100 * GST_MSECOND);
}
GST_END_TEST;

GST_START_TEST (three_frames_and_then_silence_all_come_out)
{
  GstHarness *h = test_harness (INVERT, GREY);

  test_push_frames (h, 0, 3);
  test_pull_frames (h, 0, 3, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_slow_sink_blocks_upstream_within_a_few_frames)
{
  GstHarness *h = test_harness (INVERT " depth=2", GREY);
  TestPusher pusher;

  gst_harness_set_blocking_push_mode (h);
  test_pusher_start (&pusher, h, 0, 30);
  test_pusher_await_stall (&pusher, 1);
  guint64 pinned = test_stat (h->element, "pinned-bytes");
  for (guint i = 0; i < 30; i++) {
    fail_unless (pusher.pushed <= i + 4, "%u frames ahead", pusher.pushed - i);
    test_pull_frames (h, i, 1, TRUE);
    g_usleep (20 * G_TIME_SPAN_MILLISECOND);
  }
  fail_unless_equals_int (test_pusher_join (&pusher), GST_FLOW_OK);
  fail_unless (test_stat (h->element, "pinned-bytes") <= 2 * pinned);
  gst_harness_teardown (h);
}
GST_END_TEST;

static const guint flag_sets[] = { GST_BUFFER_FLAG_DISCONT, 0,
  GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DELTA_UNIT, GST_VIDEO_BUFFER_FLAG_TFF,
  GST_BUFFER_FLAG_CORRUPTED | GST_BUFFER_FLAG_GAP, 0 };

static GstBuffer *
decorated_frame (guint i, GstCaps *clock)
{
  GstBuffer *buffer = test_frame (i);

  GST_BUFFER_PTS (buffer) += i * i;
  GST_BUFFER_DTS (buffer) = 7 * i;
  GST_BUFFER_DURATION (buffer) -= i;
  GST_BUFFER_OFFSET (buffer) = 100 + i;
  GST_BUFFER_FLAG_SET (buffer, flag_sets[i]);
  gst_buffer_add_reference_timestamp_meta (buffer, clock, 1000 + i, GST_CLOCK_TIME_NONE);
  gst_buffer_add_video_region_of_interest_meta (buffer, "face", i, 1, 4, 2);
  if (i % 2 == 1)
    gst_structure_set (
        gst_custom_meta_get_structure (gst_buffer_add_custom_meta (buffer, "TestNumber")), "number",
        G_TYPE_UINT, i, NULL);
  return buffer;
}

static void
check_decorations (GstBuffer *buffer, guint i)
{
  GstVideoRegionOfInterestMeta *region = gst_buffer_get_video_region_of_interest_meta (buffer);
  GstCustomMeta *custom = gst_buffer_get_custom_meta (buffer, "TestNumber");
  guint number = i;

  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), i * FRAME_TIME + i * i);
  fail_unless_equals_uint64 (GST_BUFFER_DTS (buffer), 7 * i);
  fail_unless_equals_uint64 (GST_BUFFER_DURATION (buffer), FRAME_TIME - i);
  fail_unless_equals_uint64 (GST_BUFFER_OFFSET (buffer), 100 + i);
  fail_unless_equals_int (GST_BUFFER_FLAGS (buffer) & ~GST_BUFFER_FLAG_TAG_MEMORY, flag_sets[i]);
  fail_unless_equals_int (gst_buffer_get_n_meta (buffer, GST_REFERENCE_TIMESTAMP_META_API_TYPE), 1);
  fail_unless_equals_uint64 (
      gst_buffer_get_reference_timestamp_meta (buffer, NULL)->timestamp, 1000 + i);
  fail_unless (region->x == 2 * i && region->y == 3 && region->w == 8 && region->h == 6);
  fail_unless_equals_int (custom != NULL, i % 2);
  if (custom)
    gst_structure_get_uint (gst_custom_meta_get_structure (custom), "number", &number);
  fail_unless_equals_int (number, i);
}

GST_START_TEST (each_frame_keeps_its_own_times_flags_and_metas)
{
  static const char *no_tags[] = { NULL };
  GstHarness *h = test_harness ("dag=\"resize(in, 32, 24)\" batch-size=8 " FOR_EVER, GREY);
  g_autoptr (GstCaps) clock = gst_caps_new_empty_simple ("timestamp/x-test");
  GString *log = test_log (h);

  gst_meta_register_custom ("TestNumber", no_tags, NULL, NULL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (flag_sets); i++) {
    gst_harness_push (h, decorated_frame (i, clock));
    if (i == 2)
      test_send (h, test_mark ());
  }
  test_finish (h);
  fail_unless_equals_string (log->str, "0 1 2 mark 3 4 5 eos");
  for (guint i = 0; i < G_N_ELEMENTS (flag_sets); i++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    check_decorations (buffer, i);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

static char *
digest_of_run (const char *properties)
{
  g_autofree char *all = g_strconcat (properties,
      " dag=\"a = in | median | box(2) | dilate; b = erode(in); c = in | sobel_x | abs | box(1); "
      "(a + b + c + delay(in)) / 4\"",
      NULL);
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_MD5);
  GstHarness *h = test_harness (all, GREY);

  test_push_frames (h, 0, 10000);
  for (guint i = 0; i < 10000; i++) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    guint8 pixels[FRAME_SIZE];
    if (!buffer || GST_BUFFER_PTS (buffer) != i * FRAME_TIME)
      ck_abort_msg ("frame %u is missing with %s", i, properties);
    g_checksum_update (
        digest, pixels, (gssize) gst_buffer_extract (buffer, 0, pixels, sizeof pixels));
  }
  gst_harness_teardown (h);
  return g_strdup (g_checksum_get_string (digest));
}

GST_START_TEST (any_number_of_streams_gives_the_serial_bytes)
{
  g_autofree char *serial = digest_of_run ("scheduler=serial depth=1");

  for (guint streams = 1; streams <= 8; streams++) {
    g_autofree char *properties = g_strdup_printf ("streams=%u", streams);
    g_autofree char *parallel = digest_of_run (properties);
    fail_unless_equals_string (parallel, serial);
  }
}
GST_END_TEST;

void
add_field_cases (TCase *tests)
{
  tcase_add_test (tests, padded_planes_give_the_same_as_packed_ones);
  tcase_add_test (tests, a_crop_upstream_is_honoured);
  tcase_add_test (tests, caps_change_between_frames);
  tcase_add_test (tests, new_caps_start_from_fresh_state_and_the_same_caps_do_not);
  tcase_add_test (tests, every_frame_of_a_partial_batch_comes_out);
  tcase_add_test (tests, flushes_with_every_slot_full_leave_nothing_behind);
  tcase_add_test (tests, seeks_and_a_stop_return_while_the_sink_is_blocked);
  tcase_add_test (tests, three_streams_share_no_state);
  tcase_add_test (tests, a_live_stream_is_not_left_late_by_compiling);
  tcase_add_test (tests, three_frames_and_then_silence_all_come_out);
  tcase_add_test (tests, a_slow_sink_blocks_upstream_within_a_few_frames);
  tcase_add_test (tests, each_frame_keeps_its_own_times_flags_and_metas);
  tcase_add_test (tests, any_number_of_streams_gives_the_serial_bytes);
}
