/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An element with the further input `b`, fed by two harnesses or by two sources. */
#include "pairs.h"

GstHarness *
test_further (GstHarness *lead, const char *caps, gboolean live)
{
  GstHarness *harness = gst_harness_new_with_element (lead->element, "sink_b", NULL);

  gst_harness_set_live (lead, live);
  gst_harness_set_live (harness, live);
  gst_harness_use_testclock (lead);
  if (caps)
    gst_harness_set_src_caps_str (harness, caps);
  return harness;
}

void
test_push_flat (GstHarness *harness, guint number, guint8 level)
{
  fail_unless_equals_int (gst_harness_push (harness, test_flat_frame (number, level)), GST_FLOW_OK);
}

static GstPadProbeReturn
write_number (GstPad *pad, GstPadProbeInfo *info, gpointer index)
{
  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);
  const guint32 number = GST_BUFFER_OFFSET (buffer) + 1;

  gst_buffer_memset (buffer, 0, 0, gst_buffer_get_size (buffer));
  gst_buffer_fill (buffer, GPOINTER_TO_UINT (index) * sizeof number, &number, sizeof number);
  return GST_PAD_PROBE_OK;
}

void
test_number_frames (GstElement *source, guint index)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (source, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, write_number, GUINT_TO_POINTER (index), NULL);
}

static GstPadProbeReturn
check_pair (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  TestPairs *pairs = data;
  guint32 numbers[3] = { 0 };

  gst_buffer_extract (info->data, 0, numbers, sizeof numbers);

  const guint current = (guint) ((numbers[0] - 1) * (guint64) pairs->rate / 25 + 1);
  const guint expected = pairs->last > 0 ? MIN (current, pairs->last) : current;
  if (numbers[0] == 0 || numbers[2] != 0) {
    pairs->wrong++;
  } else if (numbers[1] == expected) {
    pairs->exact++;
  } else if (!pairs->may_lack || (numbers[1] > expected && !pairs->is_live)) {
    if (pairs->wrong++ == 0)
      g_print ("frame %u met frame %u, and not %u\n", numbers[0], numbers[1], expected);
  }
  pairs->frames++;
  return GST_PAD_PROBE_OK;
}

void
test_watch_pairs (GstElement *sink, TestPairs *pairs)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (sink, "sink");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, check_pair, pairs, NULL);
}
