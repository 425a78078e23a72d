/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Downstream changes its caps again before upstream has followed the last change. */
#include "support.h"

/* Downstream of a harness, as with a capsfilter that an application keeps setting. */
typedef struct {
  const char *_Atomic caps;
  atomic_int queries, buffers; /* the one that takes its count to 0 sets the caps back to GREY */
} Filter;

static void
set_filter (Filter *filter, GstPad *pad, const char *caps)
{
  filter->caps = caps;
  gst_pad_push_event (pad, gst_event_new_reconfigure ());
}

static GstPadProbeReturn
apply_filter (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Filter *filter = data;
  g_autoptr (GstCaps) caps = gst_caps_from_string (filter->caps);

  if (GST_IS_BUFFER (info->data) && --filter->buffers == 0) {
    set_filter (filter, pad, GREY);
    gst_buffer_unref (info->data);
    GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GST_FLOW_NOT_NEGOTIATED;
    return GST_PAD_PROBE_HANDLED;
  }
  if (GST_IS_BUFFER (info->data))
    return GST_PAD_PROBE_OK;
  if (GST_QUERY_TYPE (info->data) == GST_QUERY_ACCEPT_CAPS) {
    GstCaps *asked;
    gst_query_parse_accept_caps (info->data, &asked);
    gst_query_set_accept_caps_result (info->data, gst_caps_can_intersect (asked, caps));
    return GST_PAD_PROBE_HANDLED;
  }
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_CAPS)
    return GST_PAD_PROBE_OK;
  gst_query_set_caps_result (info->data, caps);
  if (--filter->queries == 0)
    set_filter (filter, pad, GREY);
  return GST_PAD_PROBE_HANDLED;
}

/* A graph that only reports has had one frame, and then downstream has changed to WIDE. */
static GstHarness *
start_filter (Filter *filter)
{
  GstHarness *h = test_harness ("dag=\"report level = mean(in)\"", GREY);

  *filter = (Filter){ GREY };
  test_push_frames (h, 0, 1);
  test_pull_frames (h, 0, 1, FALSE);
  test_drain (h);
  test_offer_any_video (h);
  gst_pad_add_probe (h->sinkpad,
      GST_PAD_PROBE_TYPE_PUSH | GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      apply_filter, filter, NULL);
  set_filter (filter, h->sinkpad, WIDE);
  return h;
}

static void
end_filter (GstHarness *h, guint frames)
{
  test_finish (h);
  fail_unless_equals_int (gst_harness_buffers_received (h), frames);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}

GST_START_TEST (downstream_may_change_back_between_any_two_queries)
{
  Filter filter;
  GstHarness *h = start_filter (&filter);

  filter.queries = __i__;
  gst_harness_set_src_caps_str (h, MONO_VIEW);
  test_push_frames (h, 1, 2);
  end_filter (h, 3);
}
GST_END_TEST;

GST_START_TEST (a_frame_that_a_second_change_refuses_is_pushed_again)
{
  Filter filter;
  GstHarness *h = start_filter (&filter);

  filter.buffers = 1;
  test_push_frames (h, 1, 1);
  test_pull_frames (h, 1, 1, FALSE);
  end_filter (h, 2);
}
GST_END_TEST;

/* As they do through a queue. */
GST_START_TEST (caps_from_before_the_change_may_come_after_further_frames)
{
  Filter filter;
  GstHarness *h = start_filter (&filter);

  gst_caps_unref (gst_pad_peer_query_caps (h->srcpad, NULL));
  test_push_frames (h, 1, 1);
  gst_harness_set_src_caps_str (h, MONO_VIEW);
  test_push_frames (h, 2, 1);
  end_filter (h, 3);
}
GST_END_TEST;

void
add_toggling (TCase *tests)
{
  tcase_add_loop_test (tests, downstream_may_change_back_between_any_two_queries, 1, 7);
  tcase_add_test (tests, a_frame_that_a_second_change_refuses_is_pushed_again);
  tcase_add_test (tests, caps_from_before_the_change_may_come_after_further_frames);
}
