/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Errors, warnings, stats and the trace. */
#include <glib/gstdio.h>

#include "support.h"

/* Takes `element`. */
static void
check_refusal (GstElement *element, const char *words)
{
  fail_unless_equals_int (
      gst_element_set_state (element, GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
  test_expect (element, GST_MESSAGE_ERROR, words);
  test_expect_no_complaint (element);
  test_free (element);
}

GST_START_TEST (a_mistake_is_one_error_at_the_start)
{
  check_refusal (
      test_pipeline ("videotestsrc ! msdagbin dag=\"in + * 2\" ! fakesink"), "in + * 2\n");
  check_refusal (test_element ("location=/no/such.msdag"), "/no/such.msdag");
  check_refusal (test_element ("dag=\"param gain = 1; in * gain\" params=\"gian=2\""), "gian");
  check_refusal (
      test_pipeline (
          "videotestsrc ! msdagbin name=m dag=\"output small = in\" m.src_smal ! fakesink"),
      "the outputs small");
}
GST_END_TEST;

GST_START_TEST (a_mended_graph_starts)
{
  GstElement *element = test_element ("dag=\"in +\"");

  fail_unless_equals_int (
      gst_element_set_state (element, GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
  g_object_set (element, "dag", "1 - in", NULL);

  GstHarness *h = test_harness_for (element, GREY);
  test_push_frames (h, 0, 1);
  test_pull_frames (h, 0, 1, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (allow_code_false_refuses_code_at_the_start_and_later)
{
  const char *code = "kernel k(s) { return s(0, 0); }; k(in)";

  check_refusal (test_element ("dag=\"kernel k(s) { return s(0, 0); }; k(in)\" allow-code=false"),
      "allow-code");
  check_refusal (test_element ("allow-code=false dag=\"in * load('gains.txt')\""), "allow-code");

  GstHarness *h = test_harness (INVERT " allow-code=false", GREY);
  g_object_set (h->element, "dag", code, NULL);
  test_expect (h->element, GST_MESSAGE_WARNING, "allow-code");
  test_push_frames (h, 0, 1);
  test_pull_frames (h, 0, 1, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_missing_gpu_is_an_error_for_cuda_and_a_warning_for_auto)
{
  GstElement *strict = test_element ("cuda-device-id=999"),
             *lenient = test_element (INVERT " cuda-device-id=999");
  g_autoptr (GstStructure) stats = NULL;

  gst_util_set_object_arg (G_OBJECT (strict), "backend", "cuda");
  check_refusal (strict, "");
  gst_util_set_object_arg (G_OBJECT (lenient), "backend", "auto");

  GstHarness *h = test_harness_for (lenient, GREY);
  test_expect (h->element, GST_MESSAGE_WARNING, "Running on the CPU");
  test_push_frames (h, 0, 1);
  test_pull_frames (h, 0, 1, TRUE);
  g_object_get (h->element, "stats", &stats, NULL);
  fail_unless_equals_string (gst_structure_get_string (stats, "backend"), "cpu");
  gst_harness_teardown (h);
}
GST_END_TEST;

static void
check_stream_error (const char *properties, const char *caps, GstBuffer *buffer, const char *words)
{
  GstHarness *h = test_harness (properties, caps);

  if (!caps)
    test_send (h, test_segment (0));
  for (int i = 0; i < 2; i++)
    fail_unless (gst_harness_push (h, gst_buffer_ref (buffer)) <= GST_FLOW_NOT_NEGOTIATED);
  gst_buffer_unref (buffer);
  test_expect (h->element, GST_MESSAGE_ERROR, words);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}

GST_START_TEST (input_that_does_not_suit_is_one_error)
{
  check_stream_error ("dag=\"crop(in, 10, 0, 10, 4)\"", GREY, test_frame (0), "^");
  check_stream_error (INVERT, GREY, test_noise (FRAME_SIZE - 1, 0), "127 bytes");
  check_stream_error (INVERT, NULL, test_frame (0), "unpack");
  check_stream_error (
      "", "video/x-raw, format=GRAY8, width=16385, height=8, framerate=1/1", test_frame (0), "16");
  check_stream_error ("memory-limit=1000000",
      "video/x-raw, format=RGBA, width=1920, height=1080, framerate=1/1", test_frame (0),
      "memory-limit");
}
GST_END_TEST;

GST_START_TEST (an_unused_node_and_a_tight_memory_limit_warn)
{
  GstHarness *h = test_harness (
      "dag=\"spare = in * 2; 1 - in\" depth=16 batch-size=4096 memory-limit=2000000", GREY);

  test_expect (h->element, GST_MESSAGE_WARNING, "spare");
  test_expect (h->element, GST_MESSAGE_WARNING, "memory-limit");
  test_push_frames (h, 0, 100);
  test_pull_frames (h, 0, 100, TRUE);
  fail_unless (test_stat (h->element, "pinned-bytes") <= 2000000 &&
      test_stat (h->element, "device-bytes") <= 2000000);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (stats_count_and_outlast_the_stop)
{
  GstHarness *h = test_harness (INVERT " batch-size=8 depth=3 " FOR_EVER, GREY);
  GstElement *element = h->element;

  test_push_frames (h, 0, 12);
  test_finish (h);
  gst_element_set_state (element, GST_STATE_NULL);
  fail_unless_equals_uint64 (test_stat (element, "buffers"), 12);
  fail_unless_equals_uint64 (test_stat (element, "batches"), 2);
  fail_unless_equals_uint64 (test_stat (element, "bytes-uploaded"), 12 * FRAME_SIZE);
  fail_unless_equals_uint64 (test_stat (element, "bytes-downloaded"), 12 * FRAME_SIZE);
  fail_unless (test_stat (element, "batch-size") == 8 && test_stat (element, "depth") == 3);
  fail_unless (0 < test_stat (element, "latency-p50"));
  fail_unless (test_stat (element, "latency-p50") <= test_stat (element, "latency-p99"));
  fail_unless (test_stat (element, "latency-p99") <= test_stat (element, "latency-max"));
  gst_element_set_state (element, GST_STATE_PLAYING);
  fail_unless_equals_uint64 (test_stat (element, "buffers"), 0);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (the_trace_is_written_at_eos_and_at_the_stop)
{
  g_autofree char *folder = g_dir_make_tmp ("trace-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (folder, "trace.json", NULL), *text = NULL;
  g_autofree char *properties = g_strdup_printf (INVERT " trace-file=\"%s\"", path);
  GstHarness *h = test_harness (properties, GREY);

  test_push_frames (h, 0, 3);
  test_finish (h);
  fail_unless (g_file_get_contents (path, &text, NULL, NULL) && strstr (text, "traceEvents"));
  g_unlink (path);
  gst_harness_teardown (h);
  fail_unless_equals_int (g_unlink (path), 0);
  g_rmdir (folder);
}
GST_END_TEST;

void
add_messages (TCase *tests)
{
  tcase_add_test (tests, a_mistake_is_one_error_at_the_start);
  tcase_add_test (tests, a_mended_graph_starts);
  tcase_add_test (tests, allow_code_false_refuses_code_at_the_start_and_later);
  tcase_add_test (tests, a_missing_gpu_is_an_error_for_cuda_and_a_warning_for_auto);
  tcase_add_test (tests, input_that_does_not_suit_is_one_error);
  tcase_add_test (tests, an_unused_node_and_a_tight_memory_limit_warn);
  tcase_add_test (tests, stats_count_and_outlast_the_stop);
  tcase_add_test (tests, the_trace_is_written_at_eos_and_at_the_stop);
}
