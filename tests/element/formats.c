/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which caps go in and come out, and the memory that upstream is offered. */
#include <gst/app/app.h>
#include <gst/audio/audio.h>

#include "support.h"

#define YUV "video/x-raw, format=I420, width=16, height=8, framerate=25/1"

/* The element's caps for `input`, when downstream takes `allowed`, must be within `expected`. */
static void
check_output (const char *properties, const char *input, const char *allowed, const char *expected)
{
  GstHarness *h = test_harness (properties, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (expected);

  if (allowed)
    gst_harness_set_sink_caps_str (h, allowed);
  gst_harness_set_src_caps_str (h, input);
  test_expect_no_complaint (h->element);
  test_drain (h);

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  fail_unless (gst_caps_is_fixed (caps) && gst_caps_is_subset (caps, wanted), "%s",
      gst_caps_to_string (caps));
  gst_harness_teardown (h);
}

GST_START_TEST (the_default_format_wins_and_else_the_one_that_loses_least)
{
  check_output (INVERT, GREY, "video/x-raw, format={ BGRA, GRAY8 }", GREY);
  check_output (INVERT, GREY, "video/x-raw, format={ v210, BGRA, RGB }", "video/x-raw, format=RGB");
  check_output (INVERT, GREY,
      "video/x-raw, format=RGB, width=3; video/x-raw(memory:GLMemory), "
      "format=GRAY8; video/x-raw, format=BGRA",
      "video/x-raw, format=BGRA, framerate=25/1");
}
GST_END_TEST;

GST_START_TEST (colorimetry_is_the_inputs_unless_downstream_asks)
{
  check_output ("", YUV ", colorimetry=bt709, pixel-aspect-ratio=4/3",
      "video/x-raw, colorimetry={ bt601, bt709 }",
      YUV ", colorimetry=bt709, pixel-aspect-ratio=4/3");
  check_output ("", YUV, NULL, YUV ", colorimetry=bt601");
  check_output (
      "", YUV ", colorimetry=bt709", "video/x-raw, colorimetry=bt601", YUV ", colorimetry=bt601");
}
GST_END_TEST;

GST_START_TEST (signals_leave_as_audio_tensors_or_bytes)
{
  check_output (
      "dag=\"decimate(in, 4)\"", MONO, NULL, "audio/x-raw, format=S16LE, rate=2000, channels=1");
  check_output ("dag=\"frames(in, 100, 50)\"", MONO, NULL,
      "other/tensors, format=static, num_tensors=1, types=float32, dimensions=(string)\"100:1\", "
      "framerate=160/1");
  check_output ("dag=\"unpack(in, 'ci16', 8000) | pack('ci16')\"", "any/thing", NULL,
      "application/octet-stream");
}
GST_END_TEST;

static gboolean
accepts (const char *properties, const char *text)
{
  GstElement *element = test_element (properties);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GstCaps) offered = gst_pad_query_caps (element->sinkpads->data, NULL);
  gboolean accepted = gst_pad_query_accept_caps (element->sinkpads->data, caps);

  fail_unless_equals_int (gst_caps_can_intersect (offered, caps), accepted);
  test_free (element);
  return accepted;
}

GST_START_TEST (the_graph_narrows_the_sink_caps)
{
  fail_unless (accepts ("", GREY) && accepts ("", MONO));
  fail_if (
      accepts ("", "video/x-h264") || accepts ("", "video/x-raw, format=RGB8P, width=6, height=2"));
  fail_unless (accepts ("dag=luma(in)", YUV) && !accepts ("dag=luma(in)", MONO));
  fail_unless (accepts ("dag=\"unpack(in, 'ri8', 8000)\"", "video/x-h264"));
}
GST_END_TEST;

GST_START_TEST (a_format_that_is_not_taken_is_named)
{
  static const char *const cases[][3] = {
    { "format=RGB8P", "", "'RGB8P' is not taken" },
    { "format=NV12_64Z32", "queue ! identity !", "'NV12_64Z32' is not taken" },
    { "format=NV12_4L4", "( queue ) ! tee !", "'NV12_4L4' is not taken" },
    { "format=I420, interlace-mode=fields", "", "'fields' is not taken" },
    { "format=I420, interlace-mode=alternate", "", "'alternate' is not taken" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstElement *pipeline = test_pipeline ("appsrc name=source caps=\"video/x-raw, width=128, "
                                          "height=64, %s\" ! %s msdagbin ! fakesink",
        cases[i][0], cases[i][1]);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_app_src_push_buffer (GST_APP_SRC (test_child (pipeline, "source")), test_noise (16384, 0));
    test_expect (pipeline, GST_MESSAGE_ERROR, cases[i][2]);
    test_free (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (asking_about_a_format_is_no_error)
{
  GstHarness *h = test_harness ("", GREY);
  g_autoptr (GstCaps) caps = gst_caps_from_string ("video/x-raw, format=RGB8P, width=8, height=8");

  fail_if (gst_pad_peer_query_accept_caps (h->srcpad, caps));
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);

  GstElement *pipeline = test_pipeline ("videotestsrc num-buffers=1 ! video/x-raw, format=RGB8P ! "
                                        "videoconvert ! msdagbin ! fakesink");
  test_play (pipeline);
  test_free (pipeline);
}
GST_END_TEST;

GST_START_TEST (reconfiguring_rebuilds_only_for_another_format)
{
  GstHarness *h = test_harness (DELAY, GREY);

  test_push_frames (h, 0, 1);
  gst_harness_push_upstream_event (h, gst_event_new_reconfigure ());
  test_push_frames (h, 1, 1);
  test_pull_frames (h, 0, 1, FALSE);
  test_pull_frames (h, 0, 1, FALSE);

  gst_harness_set_sink_caps_str (h, "video/x-raw, format=GRAY16_LE");
  g_autoptr (GstBuffer) wide = gst_harness_push_and_pull (h, test_flat_frame (2, 9));
  fail_unless_equals_int (gst_buffer_memcmp (wide, 2 * FRAME_SIZE - 2, "\x09\x09", 2), 0);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (audio_need_not_be_interleaved)
{
  static const gint16 apart[] = { 1, 2, 3, 10, 20, 30 }, together[] = { 1, 10, 2, 20, 3, 30 };
  const char *planar = "audio/x-raw, format=S16LE, layout=non-interleaved, channels=2, rate=8000";
  GstHarness *h = test_harness ("", planar);

  g_autoptr (GstCaps) caps = gst_caps_from_string (planar);
  GstAudioInfo info;
  fail_unless (gst_audio_info_from_caps (&info, caps));

  GstBuffer *buffer = gst_harness_push_and_pull (h, gst_buffer_new_memdup (apart, sizeof apart));
  fail_unless (gst_audio_info_is_equal (&gst_buffer_get_audio_meta (buffer)->info, &info));
  fail_unless_equals_int (gst_buffer_get_audio_meta (buffer)->samples, 3);
  test_check_bytes (gst_buffer_ref (buffer), apart, sizeof apart);
  gst_harness_set_sink_caps_str (h, "audio/x-raw, layout=interleaved");
  test_check_bytes (gst_harness_push_and_pull (h, buffer), together, sizeof together);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (small_frames_of_the_pool_are_neighbours)
{
  GstHarness *h = test_harness (INVERT, GREY);
  g_autoptr (GstBufferPool) pool = test_offered_pool (h, 0);
  GstBuffer *frames[8];
  guint8 *last = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    GstMapInfo map;
    gst_buffer_pool_acquire_buffer (pool, &frames[i], NULL);
    gst_buffer_map (frames[i], &map, GST_MAP_WRITE);
    fail_unless (!last || map.data == last + FRAME_SIZE);
    last = memset (map.data, (int) i, map.size);
    gst_buffer_unmap (frames[i], &map);
  }
  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    fail_unless_equals_int (test_level (gst_harness_push_and_pull (h, frames[i])), 255 - i);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (the_pool_pads_frames_as_decoders_ask)
{
  GstHarness *h = test_harness (INVERT, GREY);
  g_autoptr (GstBufferPool) pool = test_offered_pool (h, 0);
  GstVideoAlignment padding = { 2, 2, 16, 16, { 63, 63, 63, 63 } };
  GstBuffer *buffer;

  gst_buffer_pool_set_active (pool, FALSE);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &padding);
  fail_unless (
      gst_buffer_pool_set_config (pool, config) && gst_buffer_pool_set_active (pool, TRUE));
  gst_buffer_pool_acquire_buffer (pool, &buffer, NULL);

  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  gsize stride = meta->stride[0];
  fail_unless (
      stride % 64 == 0 && meta->offset[0] >= 2 * stride + 16, "%zu, %zu", stride, meta->offset[0]);
  for (guint p = 0; p < FRAME_SIZE; p++)
    gst_buffer_memset (
        buffer, meta->offset[0] + p / WIDTH * stride + p % WIDTH, test_pixel (4, p), 1);
  test_check_frame (gst_harness_push_and_pull (h, buffer), 4, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (sources_and_other_instances_hand_over_pinned_memory)
{
  static const char *const sources[] = {
    "videotestsrc num-buffers=5 ! video/x-raw, format=NV12, width=640, height=360",
    "audiotestsrc num-buffers=5 samplesperbuffer=100000 ! " MONO,
  };

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++) {
    GstElement *pipeline = test_pipeline ("%s ! msdagbin name=a ! capsfilter caps=\"video/x-raw; "
                                          "audio/x-raw\" ! msdagbin name=b ! fakesink",
        sources[i]);
    test_play (pipeline);
    fail_unless_equals_uint64 (test_stat (test_child (pipeline, "b"), "buffers"), 5);
    fail_unless_equals_uint64 (test_stat (test_child (pipeline, "a"), "bytes-staged"), 0);
    fail_unless_equals_uint64 (test_stat (test_child (pipeline, "b"), "bytes-staged"), 0);
    test_free (pipeline);
  }
}
GST_END_TEST;

void
add_formats (TCase *tests)
{
  tcase_add_test (tests, the_default_format_wins_and_else_the_one_that_loses_least);
  tcase_add_test (tests, colorimetry_is_the_inputs_unless_downstream_asks);
  tcase_add_test (tests, signals_leave_as_audio_tensors_or_bytes);
  tcase_add_test (tests, the_graph_narrows_the_sink_caps);
  tcase_add_test (tests, a_format_that_is_not_taken_is_named);
  tcase_add_test (tests, asking_about_a_format_is_no_error);
  tcase_add_test (tests, reconfiguring_rebuilds_only_for_another_format);
  tcase_add_test (tests, audio_need_not_be_interleaved);
  tcase_add_test (tests, small_frames_of_the_pool_are_neighbours);
  tcase_add_test (tests, the_pool_pads_frames_as_decoders_ask);
  tcase_add_test (tests, sources_and_other_instances_hand_over_pinned_memory);
}
