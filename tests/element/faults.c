/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each call to the device fails in turn, and memory runs out. */
#include "pairs.h"
#include "usage.h"

#define BUFFERS 5
#define SAMPLES 48
/* A few failures cost only speed, so the calls have run out when this many in a row do nothing. */
#define QUIET_RUNS 12

#define VIDEO_GRAPH "dag=\"1 - in + 0 * (box(in, 1) + delay(in) + mean(in))\" depth=2 "
#define SIGNAL_GRAPH                                                                               \
  "dag=\"in | fir([1, 0]) | frames(16) | fft | ifft | real | tensor('s16')\" depth=2 "

static const struct {
  const char *properties, *caps;
} streams[] = {
  { VIDEO_GRAPH "batch-size=2 " FOR_EVER, GREY },
  { VIDEO_GRAPH "slices=2 streams=2 cuda-graph=false", GREY },
  { SIGNAL_GRAPH "batch-size=32", MONO },
  { "dag=\"input b; 1 - max(in, b)\" depth=2 batch-size=2", GREY },
};

typedef struct {
  guint errors, warnings;
  gboolean complete;
} Outcome;

/* What came out must be the start of the right result. Returns whether it is all of it. */
static gboolean
check_output (GstHarness *h, gboolean is_video)
{
  guint count = 0;

  for (GstBuffer *buffer; (buffer = gst_harness_try_pull (h)); count++) {
    gint16 samples[16];

    for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
      samples[i] = (gint16) (count * G_N_ELEMENTS (samples) + i);
    if (is_video)
      test_check_frame (buffer, count, TRUE);
    else
      test_check_bytes (buffer, samples, sizeof samples);
  }
  return count == (is_video ? BUFFERS : BUFFERS * SAMPLES / 16);
}

static void
count_complaints (GstElement *element, Outcome *outcome)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);

  for (GstMessage *message;
       (message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING));
       gst_message_unref (message)) {
    g_autoptr (GError) error = NULL;
    gboolean is_error = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;

    (is_error ? gst_message_parse_error : gst_message_parse_warning) (message, &error, NULL);
    fail_unless (strstr (error->message, "on purpose"), "%s", error->message);
    fail_unless (is_error || strstr (error->message, "depth=1"), "%s", error->message);
    outcome->errors += is_error;
    outcome->warnings += !is_error;
  }
}

static Outcome
run_stream (guint index)
{
  gboolean is_video = g_str_equal (streams[index].caps, GREY);
  GstHarness *h = test_harness (streams[index].properties, streams[index].caps);
  GstHarness *b =
      strstr (streams[index].properties, "input b") ? test_further (h, GREY, FALSE) : NULL;
  Outcome outcome = { 0 };

  for (guint i = 0; i < BUFFERS; i++) {
    if (b)
      gst_harness_push (b, test_frame (i));
    gst_harness_push (h, is_video ? test_frame (i) : test_ramp (i * SAMPLES, SAMPLES));
  }
  gst_harness_push_event (h, gst_event_new_eos ());
  test_drain (h);
  outcome.complete = check_output (h, is_video);
  gst_element_set_state (h->element, GST_STATE_NULL);
  count_complaints (h->element, &outcome);
  g_clear_pointer (&b, gst_harness_teardown);
  gst_harness_teardown (h);
  return outcome;
}

GST_START_TEST (each_device_call_fails_in_turn)
{
  Outcome total = { 0 };
  TestUsage before = test_usage ();

  for (guint call = 1, quiet = 0; quiet < QUIET_RUNS; call++) {
    g_autofree char *text = g_strdup_printf ("%u", call);

    g_setenv ("MSDAG_FAIL_CALL", text, TRUE);
    Outcome outcome = run_stream (__i__);
    TestUsage after = test_usage ();
    fail_unless (outcome.errors == 1 || (outcome.errors == 0 && outcome.complete),
        "call %u gave %u errors", call, outcome.errors);
    fail_unless (after.device == before.device && after.pinned == before.pinned,
        "call %u left memory behind", call);
    quiet = outcome.errors + outcome.warnings > 0 ? 0 : quiet + 1;
    total.errors += outcome.errors;
    total.warnings += outcome.warnings;
  }
  fail_unless (total.errors >= 20 && total.warnings >= 2, "%u errors and %u warnings", total.errors,
      total.warnings);
}
GST_END_TEST;

static GstFlowReturn
push_alone (GstHarness *h)
{
  GstFlowReturn flow = gst_harness_push (h, test_frame (0));

  test_drain (h);
  return flow;
}

GST_START_TEST (a_failed_element_works_again_after_a_stop)
{
  g_setenv ("MSDAG_FAIL_CALL", "60", TRUE);
  GstHarness *h = test_harness (INVERT " depth=2 batch-size=1", GREY);
  g_autoptr (GstElement) element = gst_object_ref (h->element);

  /* With no output held, the call that fails cannot be a pinning, which would be no error. */
  gst_harness_set_drop_buffers (h, TRUE);
  TEST_AWAIT (push_alone (h) == GST_FLOW_ERROR);
  test_expect (element, GST_MESSAGE_ERROR, "on purpose");
  test_flush (h);
  fail_unless_equals_int (gst_harness_push (h, test_frame (0)), GST_FLOW_ERROR);
  test_expect_no_complaint (element);
  gst_harness_teardown (h);

  g_unsetenv ("MSDAG_FAIL_CALL");
  h = test_harness_for (g_steal_pointer (&element), GREY);
  test_push_frames (h, 0, 3);
  test_pull_frames (h, 0, 3, TRUE);
  gst_harness_teardown (h);
}
GST_END_TEST;

#define BIG_GREY "video/x-raw, format=GRAY8, width=4096, height=4096, framerate=25/1"
#define BIG_SIZE (16 * MIB)

GST_START_TEST (failed_pinning_costs_depth_or_names_the_bytes_and_the_property)
{
  g_setenv ("MSDAG_FAIL_PINNING_ABOVE", "268435456", TRUE);
  GstHarness *h = test_harness (INVERT " depth=20 batch-size=1", BIG_GREY);

  test_expect (h->element, GST_MESSAGE_WARNING, "Running with depth=15 in place of 20");
  for (guint8 level = 1; level <= 3; level++) {
    GstBuffer *frame =
        gst_buffer_new_wrapped (memset (g_malloc (BIG_SIZE), level, BIG_SIZE), BIG_SIZE);
    fail_unless_equals_int (test_level (gst_harness_push_and_pull (h, frame)), 255 - level);
  }
  gst_harness_teardown (h);

  h = test_harness (INVERT " batch-size=20", BIG_GREY);
  test_expect (h->element, GST_MESSAGE_ERROR, "Cannot pin 335544320 bytes; a lower memory-limit");
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

static GstPadProbeReturn
end_after_a_hundred (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  gst_buffer_unref (GST_PAD_PROBE_INFO_BUFFER (info));
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = ++*(guint *) count < 100 ? GST_FLOW_OK : GST_FLOW_EOS;
  return GST_PAD_PROBE_HANDLED;
}

/* All of this buffer's frames would be 4 TiB. */
GST_START_TEST (a_buffer_whose_result_no_memory_holds_flows_until_downstream_ends)
{
  GstHarness *h = test_harness ("dag=\"frames(in, 65536, hop=1)\" batch-size=16", MONO);
  guint count = 0;

  gst_pad_add_probe (h->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, end_after_a_hundred, &count, NULL);
  fail_unless_equals_int (gst_harness_push (h, test_ramp (0, 16 << 20)), GST_FLOW_EOS);
  test_drain (h);
  fail_unless (count >= 100 && count < 10000, "%u frames came out", count);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

static void
forget_switches (void)
{
  g_unsetenv ("MSDAG_FAIL_CALL");
  g_unsetenv ("MSDAG_FAIL_PINNING_ABOVE");
}

void
add_faults (TCase *tests)
{
  tcase_add_checked_fixture (tests, forget_switches, forget_switches);
  tcase_add_loop_test (tests, each_device_call_fails_in_turn, 0, G_N_ELEMENTS (streams));
  tcase_add_test (tests, a_failed_element_works_again_after_a_stop);
  tcase_add_test (tests, failed_pinning_costs_depth_or_names_the_bytes_and_the_property);
  tcase_add_test (tests, a_buffer_whose_result_no_memory_holds_flows_until_downstream_ends);
}
