/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order of reports, and the bound on those that watch samples. */
#include "support.h"

/* On a ramp, each value is the number of the sample at which its item begins. */
#define THREE_RATES                                                                                \
  "dag=\"x = in * 32768; report slow = amin(frames(x, 300, 200)); "                                \
  "report fast = amin(frames(x, 30)); report rare = x when floor(x / 170) * 170 == x\""
#define LOUD "dag=\"x = in * 32768; report loud = x when x >= 750\""

typedef struct {
  char name[8];
  guint sample;
  guint64 skipped;
} Report;

/* The next report, whose time must be that of the sample that its value names. */
static gboolean
pop_report (GstHarness *h, Report *report)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (h->element);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ELEMENT);
  GstClockTime time;
  double value;

  if (!message)
    return FALSE;

  const GstStructure *fields = gst_message_get_structure (message);
  fail_unless (gst_structure_get (fields, "timestamp", G_TYPE_UINT64, &time, "value", G_TYPE_DOUBLE,
      &value, "skipped", G_TYPE_UINT64, &report->skipped, NULL));
  g_strlcpy (report->name, gst_structure_get_string (fields, "name"), sizeof report->name);
  report->sample = (guint) value;
  fail_unless_equals_uint64 (time, report->sample * SAMPLE_TIME);
  return TRUE;
}

static void
expect_report (GstHarness *h, const char *name, guint sample, guint64 skipped)
{
  Report report;

  fail_unless (pop_report (h, &report), "no '%s' at %u", name, sample);
  fail_unless_equals_string (report.name, name);
  fail_unless_equals_int (report.sample, sample);
  fail_unless_equals_uint64 (report.skipped, skipped);
}

static void
push_ramp (GstHarness *h, guint total, guint size)
{
  for (guint i = 0; i < total; i += size)
    fail_unless_equals_int (
        gst_harness_push (h, test_ramp (i, MIN (size, total - i))), GST_FLOW_OK);
}

GST_START_TEST (reports_of_any_rate_and_lookahead_come_in_order_of_time)
{
  static const guint sizes[] = { 7, 160, 1000 };
  GstHarness *h = test_harness (THREE_RATES, MONO);
  Report extra;

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    push_ramp (h, 1000, sizes[i]);
    test_finish (h);
    for (guint sample = 0; sample < 1000; sample++) {
      if (sample % 200 == 0 && sample + 300 <= 1000)
        expect_report (h, "slow", sample, 0);
      if (sample % 30 == 0 && sample + 30 <= 1000)
        expect_report (h, "fast", sample, 0);
      if (sample % 170 == 0)
        expect_report (h, "rare", sample, 0);
    }
    fail_if (pop_report (h, &extra));
    test_new_stream (h, "again");
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_report_waits_no_longer_than_it_must_and_not_past_a_flush)
{
  GstHarness *h = test_harness (THREE_RATES, MONO);
  Report report, last = { 0 };

  /* The next slow frame begins at 200. */
  push_ramp (h, 400, 100);
  test_drain (h);
  while (pop_report (h, &report))
    last = report;
  fail_unless_equals_int (last.sample, 180);

  test_flush (h);
  push_ramp (h, 10, 10);
  test_finish (h);
  expect_report (h, "rare", 0, 0);
  fail_if (pop_report (h, &report));
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_report_of_every_sample_is_bounded_and_counts_what_it_leaves_out)
{
  static const guint sizes[] = { 33, 2700 };
  /* A tenth of a second has 800 samples. These are the ones that meet the condition in each. */
  static const guint windows[][2] = { { 750, 800 }, { 800, 1600 }, { 1600, 2400 }, { 2400, 2700 } };
  GstHarness *h = test_harness (LOUD, MONO);
  Report extra;

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    push_ramp (h, 2700, sizes[i]);
    test_finish (h);
    for (guint w = 0; w < G_N_ELEMENTS (windows); w++) {
      guint first = windows[w][0], count = windows[w][1] - first;
      for (guint k = 0; k < MIN (count, 99); k++)
        expect_report (h, "loud", first + k, 0);
      if (count > 99)
        expect_report (h, "loud", first + count - 1, count - 100);
    }
    fail_if (pop_report (h, &extra));
    test_new_stream (h, "again");
  }
  gst_harness_teardown (h);
}
GST_END_TEST;

void
add_reports (TCase *tests)
{
  tcase_add_test (tests, reports_of_any_rate_and_lookahead_come_in_order_of_time);
  tcase_add_test (tests, a_report_waits_no_longer_than_it_must_and_not_past_a_flush);
  tcase_add_test (tests, a_report_of_every_sample_is_bounded_and_counts_what_it_leaves_out);
}
