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

typedef struct {
  char digest[65];
  guint frames;
  guint64 uploaded, downloaded; /* by the element called m */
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
  result.uploaded = test_stat (test_child (pipeline, "m"), "bytes-uploaded");
  result.downloaded = test_stat (test_child (pipeline, "m"), "bytes-downloaded");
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
  tcase_add_test (tests, a_sink_that_takes_anything_gets_system_memory);
  tcase_add_test (tests, two_instances_in_a_row_stay_on_the_gpu);
  tcase_add_test (tests, a_slow_producer_is_waited_for);
  tcase_add_test (tests, a_decoded_clip_needs_no_upload);
}
