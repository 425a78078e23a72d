/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Buffers of samples that are larger than a few batches. */
#include "support.h"

#define REPACK "dag=\"unpack(in, 'ci16', 8000) | pack('ci16')\""
#define BATCH 16384
#define SAMPLES ((gsize) 40 * BATCH)
#define SIZED " batch-size=16384 depth=2"

/* Noise in memory from the allocator that the element offers. */
static GstBuffer *
pinned_noise (GstHarness *h, gsize size)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, FALSE);
  g_autoptr (GstBuffer) noise = test_noise (size, 1);
  g_autoptr (GstAllocator) allocator = NULL;
  GstMapInfo map;

  fail_unless (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_param (query, 0, &allocator, NULL);

  GstBuffer *buffer = gst_buffer_new_allocate (allocator, size, NULL);
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  gst_buffer_extract (noise, 0, map.data, size);
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

GST_START_TEST (pieces_join_up_in_bytes_and_in_time_with_no_copy)
{
  GstHarness *h = test_harness (REPACK SIZED, "application/octet-stream");
  g_autoptr (GstBuffer) whole = pinned_noise (h, 4 * SAMPLES);
  gsize next = 0;

  /* The large buffer begins inside a sample. */
  GST_BUFFER_PTS (whole) = GST_SECOND;
  GST_BUFFER_FLAG_SET (whole, GST_BUFFER_FLAG_DISCONT);
  gst_harness_push (h, gst_buffer_copy_region (whole, GST_BUFFER_COPY_ALL, 0, 3));
  gst_harness_push (h, gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 3, -1));
  test_finish (h);
  fail_unless (gst_harness_buffers_in_queue (h) > 1);
  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (h));) {
    gsize count = gst_buffer_get_size (buffer) / 4;
    g_autofree guint8 *expected = g_malloc (4 * count);
    gst_buffer_extract (whole, 4 * next, expected, 4 * count);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), GST_SECOND + next * SAMPLE_TIME);
    fail_unless_equals_uint64 (GST_BUFFER_DURATION (buffer), count * SAMPLE_TIME);
    fail_unless_equals_uint64 (GST_BUFFER_OFFSET (buffer), 4 * next);
    fail_unless_equals_int (GST_BUFFER_IS_DISCONT (buffer), next == 0);
    test_check_bytes (buffer, expected, 4 * count);
    next += count;
  }
  fail_unless_equals_uint64 (next, SAMPLES);
  fail_unless_equals_uint64 (test_stat (h->element, "bytes-staged"), 3);
  fail_unless_equals_uint64 (test_stat (h->element, "batches"), SAMPLES / BATCH);
  fail_unless_equals_uint64 (test_stat (h->element, "buffers"), 2);
  gst_harness_teardown (h);
}
GST_END_TEST;

static gpointer
push_large_buffer (gpointer harness)
{
  GstBuffer *buffer = gst_buffer_new_wrapped (g_malloc0 (4 * SAMPLES), 4 * SAMPLES);

  return GINT_TO_POINTER (gst_pad_push (((GstHarness *) harness)->srcpad, buffer));
}

GST_START_TEST (a_blocked_sink_holds_a_buffer_back_and_a_flush_drops_its_rest)
{
  /* The buffer would become 2.5 MiB. */
  GstHarness *h = test_harness (REPACK SIZED " memory-limit=1048576", "application/octet-stream");
  gulong block = test_block (h);
  GThread *pusher = g_thread_new ("pusher", push_large_buffer, h);

  TEST_AWAIT (gst_pad_is_blocking (h->sinkpad) && test_stat (h->element, "batches") >= 4);
  g_usleep (50 * G_TIME_SPAN_MILLISECOND);
  test_send (h, gst_event_new_flush_start ());
  fail_unless_equals_int (GPOINTER_TO_INT (g_thread_join (pusher)), GST_FLOW_FLUSHING);
  test_send (h, gst_event_new_flush_stop (TRUE));
  fail_unless (test_stat (h->element, "bytes-downloaded") <= 1048576);
  test_unblock (h, block);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_large_buffer_passes_through_whole_and_after_its_reports)
{
  GstHarness *h =
      test_harness ("dag=\"report peak = amax(frames(in, 8000))\" batch-size=4096", MONO);
  g_autoptr (GstBus) bus = gst_element_get_bus (h->element);
  GstBuffer *buffer = test_ramp (0, 32000);
  g_autoptr (GstBuffer) same = gst_harness_push_and_pull (h, buffer);

  fail_unless (same == buffer && GST_BUFFER_PTS (same) == 0);
  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);
    GstClockTime time;
    double peak;
    fail_unless (message &&
        gst_structure_get (gst_message_get_structure (message), "timestamp", G_TYPE_UINT64, &time,
            "value", G_TYPE_DOUBLE, &peak, NULL));
    fail_unless_equals_uint64 (time, i * GST_SECOND);
    fail_unless_equals_float (peak * 32768, 8000 * i + 7999);
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_pieces (TCase *tests)
{
  tcase_add_test (tests, pieces_join_up_in_bytes_and_in_time_with_no_copy);
  tcase_add_test (tests, a_blocked_sink_holds_a_buffer_back_and_a_flush_drops_its_rest);
  tcase_add_test (tests, a_large_buffer_passes_through_whole_and_after_its_reports);
}
