/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CUDA memory on the pads, against GStreamer's nvcodec elements. These need a GPU. */
#include <gst/app/app.h>

#include "support.h"

#define CUDA "video/x-raw(memory:CUDAMemory)"
#define SYSTEM "video/x-raw"
#define SOURCE                                                                                     \
  "videotestsrc num-buffers=40 pattern=zone-plate kx2=20 ky2=20 kt=1 ! video/x-raw, format=NV12, " \
  "width=642, height=362"
#define BLUR "msdagbin name=m dag=\"gaussian(in, 1)\""
/* Without its closing quote. */
#define FIND "msdagbin name=m dag=\"meta r = blobs(crop(luma(in), 290, 150, 64, 64) > 0.6)"

typedef struct {
  char digest[65];
  guint frames;
  guint64 uploaded, downloaded; /* by the element called m, if there is one */
} Run;

static gboolean
skip (const char *test)
{
  return test_skip_if (test, !test_on_gpu (), "needs a GPU");
}

/* Only the pixels count, since CUDA memory has its own strides. */
static void
add_pixels (GChecksum *digest, GstSample *sample)
{
  GstVideoInfo info;
  GstVideoFrame frame;

  fail_unless (gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
  fail_unless (gst_video_frame_map (&frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ));
  /* In the formats used here, component p is the first of plane p. */
  for (guint p = 0; p < GST_VIDEO_FRAME_N_PLANES (&frame); p++)
    for (gssize y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (&frame, p); y++)
      g_checksum_update (digest,
          (guint8 *) GST_VIDEO_FRAME_PLANE_DATA (&frame, p) +
              y * GST_VIDEO_FRAME_PLANE_STRIDE (&frame, p),
          (gssize) GST_VIDEO_FRAME_COMP_WIDTH (&frame, p) *
              GST_VIDEO_FRAME_COMP_PSTRIDE (&frame, p));
  gst_video_frame_unmap (&frame);
}

static Run
run (const char *source, const char *rest)
{
  GstElement *pipeline =
      test_pipeline ("%s ! %s ! appsink name=sink sync=false max-buffers=8", source, rest);
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "sink"));
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  Run result = { 0 };

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (GstSample *sample; (sample = gst_app_sink_try_pull_sample (sink, PATIENCE / 4));
       gst_sample_unref (sample)) {
    add_pixels (digest, sample);
    result.frames++;
  }
  test_expect_no_complaint (pipeline);
  fail_unless (gst_app_sink_is_eos (sink) && result.frames > 0, "%s", rest);
  g_strlcpy (result.digest, g_checksum_get_string (digest), sizeof result.digest);
  g_autoptr (GstElement) counted = gst_bin_get_by_name (GST_BIN (pipeline), "m");
  if (counted) {
    result.uploaded = test_stat (counted, "bytes-uploaded");
    result.downloaded = test_stat (counted, "bytes-downloaded");
  }
  test_free (pipeline);
  return result;
}

static void
check_run (
    const Run *expected, const char *source, const char *rest, gboolean uploads, gboolean downloads)
{
  Run result = run (source, rest);

  fail_unless (result.frames == expected->frames && g_str_equal (result.digest, expected->digest),
      "other bytes from %s", rest);
  fail_unless ((result.uploaded > 0) == uploads && (result.downloaded > 0) == downloads,
      "%" G_GUINT64_FORMAT " bytes up and %" G_GUINT64_FORMAT " down in %s", result.uploaded,
      result.downloaded, rest);
}

GST_START_TEST (cuda_memory_on_either_side_gives_the_same_bytes)
{
  if (skip (__func__))
    return;
  Run system = run (SOURCE, BLUR);
  check_run (
      &system, SOURCE, "cudaupload ! " CUDA " ! " BLUR " ! cudadownload ! " SYSTEM, FALSE, FALSE);
  check_run (&system, SOURCE, "cudaupload ! " CUDA " ! " BLUR " ! " SYSTEM, FALSE, TRUE);
  check_run (&system, SOURCE, BLUR " ! cudadownload ! " SYSTEM, TRUE, FALSE);
  check_run (&system, SOURCE, BLUR " cuda-device-id=0 ! " CUDA, TRUE, FALSE);
}
GST_END_TEST;

/* `a` and `b` are what comes after each source. `b` is slower and ends sooner. */
static char *
describe_pair (const char *a, const char *b, const char *rest)
{
  return g_strdup_printf (
      "%s ! m.sink videotestsrc num-buffers=9 pattern=ball ! video/x-raw, format=NV12, "
      "width=322, height=182, framerate=11/1 ! %s ! m.sink_b "
      "msdagbin name=m dag=\"input b; 0.5 * (in + resize(b, 642, 362))\" ! %s",
      a, b, rest);
}

GST_START_TEST (each_input_may_be_in_either_memory)
{
  static const char *const memories[] = { "identity", "cudaupload ! " CUDA };

  if (skip (__func__))
    return;
  g_autofree char *plain = describe_pair (memories[0], memories[0], SYSTEM);
  Run system = run (SOURCE, plain);
  for (guint i = 1; i < 8; i++) {
    g_autofree char *rest = describe_pair (
        memories[i & 1], memories[i >> 1 & 1], i & 4 ? CUDA " ! cudadownload ! " SYSTEM : SYSTEM);
    check_run (&system, SOURCE, rest, (i & 3) != 3, !(i & 4));
  }
}
GST_END_TEST;

/* Only the boxes come down, and the second element draws what the metas say. */
GST_START_TEST (frames_in_cuda_memory_get_their_regions)
{
  static const char *const finders[] = { FIND "\"", FIND "; in\"" };

  if (skip (__func__))
    return;
  Run system = run (SOURCE, FIND "; draw(in, r)\"");
  for (guint i = 0; i < G_N_ELEMENTS (finders); i++) {
    g_autofree char *rest = g_strdup_printf ("cudaupload ! " CUDA " ! %s ! " CUDA
                                             " ! msdagbin dag=\"draw(in, regions(in))\" ! " SYSTEM,
        finders[i]);
    const Run result = run (SOURCE, rest);

    fail_unless (g_str_equal (result.digest, system.digest), "other bytes from %s", rest);
    fail_unless (result.uploaded == 0 && result.downloaded < result.frames * 8192);
  }
}
GST_END_TEST;

GST_START_TEST (a_sink_that_takes_anything_gets_system_memory)
{
  if (skip (__func__))
    return;
  Run system = run (SOURCE, BLUR);
  fail_unless (system.uploaded > 0 && system.downloaded > 0);
  check_run (&system, SOURCE, "cudaupload ! " CUDA " ! " BLUR, FALSE, TRUE);
}
GST_END_TEST;

GST_START_TEST (two_instances_in_a_row_stay_on_the_gpu)
{
  static const char *const firsts[] = { "1 - in", "luma(in)", "average(in, 3)" };

  if (skip (__func__))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (firsts); i++) {
    g_autofree char *source = g_strdup_printf (SOURCE " ! msdagbin dag=\"%s\"", firsts[i]);
    Run system = run (source, SYSTEM " ! " BLUR);
    check_run (&system, source, BLUR, FALSE, TRUE);
  }
}
GST_END_TEST;

/* A moving colour picture, written as `format` by an instance of its own. */
static char *
new_source (const char *memory, const char *format, gboolean odd)
{
  return g_strdup_printf ("videotestsrc num-buffers=12 pattern=colors horizontal-speed=3 ! " SYSTEM
                          ", format=RGBA, width=%d, height=%d ! msdagbin ! %s, format=%s",
      odd ? 131 : 192, odd ? 35 : 36, memory, format);
}

/* The instance called m must get the same frames by CUDA memory as by system memory. */
static void
check_format (const char *format, gboolean odd)
{
  const char *rest = "msdagbin name=m ! " SYSTEM ", format=RGBA64_LE";
  g_autofree char *by_system = new_source (SYSTEM, format, odd);
  g_autofree char *by_cuda = new_source (CUDA, format, odd);

  g_print ("%s of %s size\n", format, odd ? "odd" : "even");
  Run system = run (by_system, rest);
  check_run (&system, by_cuda, rest, FALSE, TRUE);
}

GST_START_TEST (each_kind_of_layout_fits_its_cuda_memory)
{
  /* GStreamer's allocator has the first seven, and lacks the rest. */
  static const char *const odd[] = { "NV21", "NV12", "I420", "P010_10LE", "YUY2", "RGB", "GBRA",
    "GRAY8", "RGBA64_LE", "NV24", "AV12", "A420_10LE", "YUV9", "Y210", "v210", "UYVP",
    "NV12_10LE32" };
  static const char *const even[] = { "NV21", "I420", "GRAY16_LE", "NV16", "A420", "v210" };

  if (skip (__func__))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (odd); i++)
    check_format (odd[i], TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (even); i++)
    check_format (even[i], FALSE);
}
GST_END_TEST;

GST_START_TEST (others_can_read_a_frame_in_memory_that_was_made_to_fit)
{
  static const char *const cases[][2] = {
    { "NV21", "cudadownload ! " SYSTEM },
    { "I420", "cudadownload ! " SYSTEM },
    { "NV21", "identity" },
    { "NV24", "identity" },
    { "GRAY8", "identity" },
  };

  if (skip (__func__))
    return;
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *by_system = new_source (SYSTEM, cases[i][0], TRUE);
    g_autofree char *by_cuda = new_source (CUDA, cases[i][0], TRUE);
    Run system = run (by_system, "identity"), result = run (by_cuda, cases[i][1]);
    fail_unless (g_str_equal (result.digest, system.digest), "other bytes from %s ! %s",
        cases[i][0], cases[i][1]);
  }
}
GST_END_TEST;

/* Returns whether there is a pool. If so, its frames must hold their last row of chroma. */
static gboolean
check_offered_pool (const char *text)
{
  GstHarness *h = test_harness ("", text);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;
  GstBuffer *buffer = NULL;

  fail_unless (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  if (pool) {
    fail_unless (gst_buffer_pool_set_active (pool, TRUE));
    fail_unless_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), GST_FLOW_OK);
    const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
    fail_unless (
        meta->offset[1] + (gsize) meta->stride[1] * ((meta->height - 1) / 2) + meta->width <=
        gst_buffer_get_size (buffer));
    gst_buffer_unref (buffer);
    gst_buffer_pool_set_active (pool, FALSE);
    gst_object_unref (pool);
  }
  gst_harness_teardown (h);
  return pool != NULL;
}

GST_START_TEST (upstream_is_offered_only_frames_that_fit)
{
  if (skip (__func__))
    return;
  fail_unless (check_offered_pool (CUDA ", format=NV12, width=192, height=35, framerate=30/1"));
  check_offered_pool (CUDA ", format=NV21, width=192, height=35, framerate=30/1");
  check_offered_pool (CUDA ", format=AV12, width=192, height=35, framerate=30/1");
}
GST_END_TEST;

GST_START_TEST (a_slow_producer_is_waited_for)
{
  /* Each frame is still on its way through these kernels when it is pushed. */
  const char *source =
      SOURCE " ! cudaupload ! cudascale ! " CUDA ", width=7680, height=4320 ! cudaconvert ! " CUDA
             ", format=RGBA ! cudascale ! " CUDA ", width=8192, height=8192 ! cudascale ! " CUDA
             ", width=642, height=362";

  if (skip (__func__))
    return;
  Run system = run (source, "cudadownload ! " SYSTEM " ! " BLUR);
  check_run (&system, source, BLUR " ! cudadownload ! " SYSTEM, FALSE, FALSE);
  check_run (&system, source, "identity sleep-time=5000 ! " BLUR, FALSE, TRUE);
}
GST_END_TEST;

GST_START_TEST (a_decoded_clip_needs_no_upload)
{
  const char *samples = g_getenv ("MSDAG_SAMPLES");

  if (skip (__func__) || test_skip_if (__func__, !samples, "needs MSDAG_SAMPLES"))
    return;
  g_autofree char *source = g_strdup_printf (
      "filesrc location=\"%s/bottle-detection.mp4\" ! qtdemux ! h264parse ! nvh264dec", samples);
  Run system = run (source, SYSTEM " ! " BLUR);
  fail_unless_equals_int (system.frames, 1189);
  check_run (&system, source, BLUR " ! cudadownload ! " SYSTEM, FALSE, FALSE);
  check_run (&system, source, BLUR, FALSE, TRUE);
}
GST_END_TEST;

void
add_cuda (TCase *tests)
{
  tcase_add_test (tests, cuda_memory_on_either_side_gives_the_same_bytes);
  tcase_add_test (tests, each_input_may_be_in_either_memory);
  tcase_add_test (tests, frames_in_cuda_memory_get_their_regions);
  tcase_add_test (tests, a_sink_that_takes_anything_gets_system_memory);
  tcase_add_test (tests, two_instances_in_a_row_stay_on_the_gpu);
  tcase_add_test (tests, each_kind_of_layout_fits_its_cuda_memory);
  tcase_add_test (tests, others_can_read_a_frame_in_memory_that_was_made_to_fit);
  tcase_add_test (tests, upstream_is_offered_only_frames_that_fit);
  tcase_add_test (tests, a_slow_producer_is_waited_for);
  tcase_add_test (tests, a_decoded_clip_needs_no_upload);
}
