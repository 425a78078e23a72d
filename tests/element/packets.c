/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bytes in packets: seeks, segments, gaps and changes of the graph. */
#include "support.h"

#include <glib/gstdio.h>
#include <gst/app/gstappsink.h>

#define UNPACK "unpack(in, 'ri16', 8000, packet=44, header=4, counter=[0, 2])"
#define REPACK "dag=\"" UNPACK " | pack('ri16')\""
#define PACKET ((gsize) 44)
#define SAMPLES 20

/* Packets whose samples are their own indices. */
static GstBuffer *
make_packets (guint from, guint count)
{
  guint8 *bytes = g_malloc (count * PACKET);

  for (guint i = 0; i < count; i++) {
    GST_WRITE_UINT32_BE (bytes + i * PACKET, (from + i) << 16 | 0xffff);
    for (gsize k = 0; k < SAMPLES; k++)
      GST_WRITE_UINT16_LE (bytes + i * PACKET + 4 + 2 * k, (gsize) (from + i) * SAMPLES + k);
  }
  return gst_buffer_new_wrapped (bytes, count * PACKET);
}

static void
push_part (GstHarness *h, GstBuffer *packets, gsize start, gsize end)
{
  GstBuffer *part = gst_buffer_copy_region (packets, GST_BUFFER_COPY_ALL, start, end - start);

  fail_unless_equals_int (gst_harness_push (h, part), GST_FLOW_OK);
}

/* Checks the time and the samples of a buffer that begins with sample `from`, and returns the
 * sample after it. */
static guint
check_samples (GstBuffer *buffer, guint from)
{
  const guint count = gst_buffer_get_size (buffer) / 2;

  fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), from * SAMPLE_TIME);
  for (guint i = 0; i < count; i++) {
    guint8 sample[2];
    gst_buffer_extract (buffer, (gsize) 2 * i, sample, 2);
    fail_unless_equals_int (GST_READ_UINT16_LE (sample), from + i);
  }
  return from + count;
}

static void
pull_samples (GstHarness *h, guint from, guint end)
{
  while (from < end) {
    g_autoptr (GstBuffer) buffer = gst_harness_pull (h);
    from = check_samples (buffer, from);
  }
  fail_unless_equals_int (from, end);
}

static void
pull_to_the_end (GstAppSink *sink, guint from, guint end)
{
  for (GstSample *sample; (sample = gst_app_sink_try_pull_sample (sink, PATIENCE));) {
    from = check_samples (gst_sample_get_buffer (sample), from);
    gst_sample_unref (sample);
  }
  fail_unless_equals_int (from, end);
}

GST_START_TEST (a_file_of_packets_seeks_to_the_sample)
{
  g_autoptr (GstBuffer) packets = make_packets (0, 400);
  g_autofree guint8 *bytes = g_malloc (400 * PACKET);
  g_autofree char *path = NULL;
  gint64 duration = 0;

  gst_buffer_extract (packets, 0, bytes, 400 * PACKET);
  path = test_write_file (bytes, 400 * PACKET);

  GstElement *pipeline =
      test_pipeline ("filesrc location=\"%s\" blocksize=1001 ! msdagbin name=m " REPACK
                     " ! appsink name=sink sync=false",
          path);
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "sink"));
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  pull_to_the_end (sink, 0, 8000);
  fail_unless (gst_element_query_duration (pipeline, GST_FORMAT_TIME, &duration));
  fail_unless_equals_int64 (duration, GST_SECOND);

  static const guint ranges[][2] = { { 2007, 3013 }, { 4000, 4100 }, { 21, 25 } };
  for (guint i = 0; i < G_N_ELEMENTS (ranges); i++) {
    fail_unless (gst_element_seek (pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
        GST_SEEK_TYPE_SET, (gint64) (ranges[i][0] * SAMPLE_TIME), GST_SEEK_TYPE_SET,
        (gint64) (ranges[i][1] * SAMPLE_TIME)));
    pull_to_the_end (sink, ranges[i][0], ranges[i][1]);
  }
  fail_unless_equals_uint64 (test_stat (test_child (pipeline, "m"), "packets-lost"), 0);
  test_expect_no_complaint (pipeline);
  test_free (pipeline);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (a_new_graph_takes_over_between_packets_and_keeps_their_count)
{
  GstHarness *h = test_harness (REPACK, "application/octet-stream");
  g_autoptr (GstBuffer) packets = make_packets (0, 2);
  guint next = 1;

  /* Every buffer ends inside a packet. */
  push_part (h, packets, 0, PACKET + 7);
  g_object_set (h->element, "dag", "1 * " UNPACK " | pack('ri16')", NULL);
  for (; test_stat (h->element, "graphs") < 2; next++) {
    g_autoptr (GstBuffer) more = make_packets (next, 2);
    fail_unless (next < 1600);
    push_part (h, more, 7, PACKET + 7);
    g_usleep (next * G_TIME_SPAN_MILLISECOND);
  }

  g_autoptr (GstBuffer) last = make_packets (next, 1);
  push_part (h, last, 7, PACKET);
  gst_harness_push (h, make_packets (next + 3, 1));
  pull_samples (h, 0, (next + 1) * SAMPLES);
  fail_unless_equals_uint64 (test_stat (h->element, "packets-lost"), 2);
  fail_unless_equals_uint64 (test_stat (h->element, "packet-restarts"), 0);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_gap_stands_for_the_packets_that_it_covers)
{
  GstHarness *h = test_harness (REPACK, "application/octet-stream");
  const GstClockTime each = SAMPLES * SAMPLE_TIME;

  gst_harness_push (h, make_packets (0, 2));
  test_send (h, gst_event_new_gap (2 * each, 3 * each));
  gst_harness_push (h, make_packets (5, 1));
  pull_samples (h, 0, 2 * SAMPLES);
  pull_samples (h, 5 * SAMPLES, 6 * SAMPLES);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (packets_pass_through_a_graph_that_only_reports)
{
  GstHarness *h = test_harness (
      "dag=\"report peak = amax(frames(" UNPACK ", 40))\"", "application/octet-stream");
  g_autoptr (GstBus) bus = gst_element_get_bus (h->element);
  GstBuffer *packets = make_packets (0, 2);
  g_autoptr (GstBuffer) same = gst_harness_push_and_pull (h, packets);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);
  double peak;

  fail_unless (same == packets && message);
  fail_unless (gst_structure_get_double (gst_message_get_structure (message), "value", &peak));
  fail_unless_equals_float (peak * 32768, 39);
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_packets (TCase *tests)
{
  tcase_add_test (tests, a_file_of_packets_seeks_to_the_sample);
  tcase_add_test (tests, a_new_graph_takes_over_between_packets_and_keeps_their_count);
  tcase_add_test (tests, a_gap_stands_for_the_packets_that_it_covers);
  tcase_add_test (tests, packets_pass_through_a_graph_that_only_reports);
}
