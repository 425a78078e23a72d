/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Downstream changes while results are queued, and mixers that wait for both of two pads. */
#include <gst/app/app.h>
#include <gst/audio/audio.h>
#include <math.h>

#include "support.h"

#define QUEUED 4

/* A sink pad that takes only some caps, and keeps what it gets. */
typedef struct {
  GstPad *pad;
  GAsyncQueue *buffers;
  atomic_bool ended;
} Sink;

static GstFlowReturn
keep_buffer (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  g_async_queue_push (((Sink *) gst_pad_get_element_private (pad))->buffers, buffer);
  return GST_FLOW_OK;
}

static gboolean
note_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    ((Sink *) gst_pad_get_element_private (pad))->ended = TRUE;
  gst_event_unref (event);
  return TRUE;
}

static void
sink_init (Sink *sink, const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GstPadTemplate) template =
      gst_object_ref_sink (gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));

  *sink = (Sink){ gst_object_ref_sink (gst_pad_new_from_template (template, "sink")),
    g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref) };
  gst_pad_set_element_private (sink->pad, sink);
  gst_pad_set_chain_function (sink->pad, keep_buffer);
  gst_pad_set_event_function (sink->pad, note_event);
  gst_pad_set_active (sink->pad, TRUE);
}

static void
sink_clear (Sink *sink)
{
  gst_object_unref (sink->pad);
  g_async_queue_unref (sink->buffers);
}

static GstBuffer *
sink_pull (Sink *sink)
{
  GstBuffer *buffer = g_async_queue_timeout_pop (sink->buffers, PATIENCE / GST_USECOND);

  fail_unless (buffer, "no buffer came");
  return buffer;
}

/* Blocks the element's own pad, as an application does before it relinks. */
static gulong
block_source (GstHarness *h)
{
  return test_block_pad (GST_PAD_PEER (h->sinkpad));
}

static void
relink (GstHarness *h, gulong block, Sink *sink)
{
  g_autoptr (GstPad) pad = gst_pad_get_peer (h->sinkpad);

  TEST_AWAIT (gst_pad_is_blocking (pad));
  gst_pad_unlink (pad, h->sinkpad);
  fail_unless_equals_int (
      gst_pad_link_full (pad, sink->pad, GST_PAD_LINK_CHECK_NOTHING), GST_PAD_LINK_OK);
  gst_pad_remove_probe (pad, block);
}

static void
push_marked_frames (GstHarness *h, guint from, guint count)
{
  for (guint i = from; i < from + count; i++) {
    GstBuffer *buffer = test_frame (i);
    gst_buffer_add_video_region_of_interest_meta (buffer, "spot", i, 1, 2, 3);
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
  }
}

/* In 16 bits, a level has the same byte twice. */
static void
pull_wide_frames (Sink *sink, guint count, gboolean inverted)
{
  for (guint i = 0; i < count; i++) {
    GstBuffer *buffer = sink_pull (sink);
    guint8 bytes[2 * FRAME_SIZE];
    for (guint k = 0; k < sizeof bytes; k++)
      bytes[k] = inverted ? 255 - test_pixel (i, k / 2) : test_pixel (i, k / 2);
    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), i * FRAME_TIME);
    fail_unless_equals_int (gst_buffer_get_video_region_of_interest_meta (buffer)->x, i);
    test_check_bytes (buffer, bytes, sizeof bytes);
  }
}

static void
relink_frames (const char *properties, const char *pad, gboolean inverted, guint later)
{
  GstHarness *h = test_harness (properties, GREY);
  GstHarness *branch = pad ? gst_harness_new_with_element (h->element, NULL, pad) : NULL;
  Sink sink;

  sink_init (&sink, WIDE);
  test_drain (h);
  gulong block = block_source (branch ? branch : h);
  push_marked_frames (h, 0, QUEUED);
  if (later == 0)
    test_send (h, gst_event_new_eos ());
  relink (branch ? branch : h, block, &sink);
  push_marked_frames (h, QUEUED, later);
  if (later > 0)
    test_send (h, gst_event_new_eos ());
  pull_wide_frames (&sink, QUEUED + later, inverted);
  TEST_AWAIT (sink.ended);
  fail_unless_equals_int (g_async_queue_length (sink.buffers), 0);
  test_expect_no_complaint (h->element);
  gst_element_set_state (h->element, GST_STATE_NULL);
  g_clear_pointer (&branch, gst_harness_teardown);
  gst_harness_teardown (h);
  sink_clear (&sink);
}

GST_START_TEST (queued_frames_reach_a_new_link_in_its_format)
{
  relink_frames (INVERT, NULL, TRUE, 3);
}
GST_END_TEST;

GST_START_TEST (they_do_so_after_upstream_has_ended)
{
  relink_frames (INVERT, NULL, TRUE, 0);
}
GST_END_TEST;

GST_START_TEST (they_do_so_on_a_request_pad)
{
  relink_frames ("dag=\"output negative = 1 - in; out = in\"", "src_negative", TRUE, 3);
}
GST_END_TEST;

GST_START_TEST (input_that_passes_through_is_converted_until_upstream_follows)
{
  relink_frames ("dag=\"report level = mean(in)\"", NULL, FALSE, 3);
}
GST_END_TEST;

GST_START_TEST (queued_samples_reach_a_new_link_in_its_format)
{
  GstHarness *h = test_harness ("", MONO);
  gulong block = block_source (h);
  float expected[100];
  Sink sink;

  sink_init (&sink, "audio/x-raw, format=F32LE");
  for (guint i = 0; i < 2 * QUEUED; i++) {
    if (i == QUEUED)
      relink (h, block, &sink);
    fail_unless_equals_int (gst_harness_push (h, test_ramp (100 * i, 100)), GST_FLOW_OK);
  }
  for (guint i = 0; i < 2 * QUEUED; i++) {
    GstBuffer *buffer = sink_pull (&sink);
    for (guint k = 0; k < 100; k++)
      expected[k] = (float) (100 * i + k) / 32768;
    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), 100 * SAMPLE_TIME * i);
    test_check_bytes (buffer, expected, sizeof expected);
  }
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
  sink_clear (&sink);
}
GST_END_TEST;

GST_START_TEST (a_filter_keeps_its_state_when_the_format_changes)
{
  GstHarness *h = test_harness ("dag=\"delay(in, 3)\"", MONO);
  gulong block = block_source (h);
  float expected[100];
  Sink sink;

  sink_init (&sink, "audio/x-raw, format=F32LE");
  for (int i = 0; i < 2 * QUEUED; i++) {
    if (i == QUEUED)
      relink (h, block, &sink);
    fail_unless_equals_int (gst_harness_push (h, test_ramp (100 * i, 100)), GST_FLOW_OK);
  }
  for (int i = 0; i < 2 * QUEUED; i++) {
    for (int k = 0; k < 100; k++)
      expected[k] = (float) MAX (100 * i + k - 3, 0) / 32768;
    test_check_bytes (sink_pull (&sink), expected, sizeof expected);
  }
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
  sink_clear (&sink);
}
GST_END_TEST;

#define TONE_HZ 20
#define TONE_RATE 1000
#define TONE_SAMPLES 100
#define TONE_CAPS "audio/x-raw, format=F32LE, layout=interleaved, channels=1, rate=1000"

static float
tone_at (double seconds)
{
  return (float) (0.5 * sin (2 * G_PI * TONE_HZ * seconds));
}

static void
push_tone (GstHarness *h, guint count)
{
  for (guint i = 0; i < count; i++) {
    float samples[TONE_SAMPLES];
    for (guint k = 0; k < TONE_SAMPLES; k++)
      samples[k] = tone_at ((double) (TONE_SAMPLES * i + k) / TONE_RATE);

    GstBuffer *buffer = gst_buffer_new_memdup (samples, sizeof samples);
    GST_BUFFER_DURATION (buffer) = TONE_SAMPLES * GST_SECOND / TONE_RATE;
    GST_BUFFER_PTS (buffer) = i * GST_BUFFER_DURATION (buffer);
    fail_unless_equals_int (gst_harness_push (h, buffer), GST_FLOW_OK);
  }
}

/* The tone begins and ends abruptly, so only the middle can be exact. */
static void
pull_tone (Sink *sink)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (sink->pad);
  GstAudioInfo info;

  fail_unless (caps && gst_audio_info_from_caps (&info, caps));
  const gsize total = (gsize) QUEUED * TONE_SAMPLES * info.rate / TONE_RATE;
  gsize next = 0;
  while (g_async_queue_length (sink->buffers) > 0) {
    g_autoptr (GstBuffer) buffer = sink_pull (sink);
    GstAudioBuffer map;

    fail_unless_equals_uint64 (GST_BUFFER_PTS (buffer), GST_FRAMES_TO_CLOCK_TIME (next, info.rate));
    fail_unless (gst_audio_buffer_map (&map, &info, buffer, GST_MAP_READ));
    for (gsize k = 0; k < map.n_samples; k++, next++) {
      const float *last_plane = map.planes[map.n_planes - 1];
      const float value = last_plane[(k + 1) * info.channels / map.n_planes - 1];

      if (next > total / 8 && next < total - total / 8)
        fail_unless (
            fabsf (value - tone_at ((double) next / info.rate)) < 1e-3f, "%g at %zu", value, next);
    }
    gst_audio_buffer_unmap (&map);
  }
  fail_unless_equals_uint64 (next, total);
}

static const char *const other_audio[] = { "audio/x-raw, rate=2205", "audio/x-raw, rate=500",
  "audio/x-raw, channels=2", "audio/x-raw, rate=3000, channels=2, layout=non-interleaved" };

GST_START_TEST (queued_samples_reach_a_new_link_at_its_rate_and_channels)
{
  GstHarness *h =
      test_harness (__i__ % 2 ? "" : "dag=\"report level = in | frames(100) | rms\"", TONE_CAPS);
  gulong block = block_source (h);
  Sink sink;

  sink_init (&sink, other_audio[__i__ / 2]);
  push_tone (h, QUEUED);
  test_send (h, gst_event_new_eos ());
  relink (h, block, &sink);
  TEST_AWAIT (sink.ended);
  pull_tone (&sink);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
  sink_clear (&sink);
}
GST_END_TEST;

GST_START_TEST (a_flush_discards_what_the_resampler_holds)
{
  GstHarness *h = test_harness ("", TONE_CAPS);
  gulong block = block_source (h);
  GstSegment segment;
  Sink sink;

  sink_init (&sink, other_audio[0]);
  push_tone (h, 1);
  relink (h, block, &sink);
  gst_buffer_unref (sink_pull (&sink));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  test_send (h, gst_event_new_flush_start ());
  test_send (h, gst_event_new_flush_stop (TRUE));
  test_send (h, gst_event_new_segment (&segment));
  test_send (h, gst_event_new_eos ());
  TEST_AWAIT (sink.ended);
  fail_unless_equals_int (g_async_queue_length (sink.buffers), 0);
  gst_harness_teardown (h);
  sink_clear (&sink);
}
GST_END_TEST;

/* Four frames at 25 a second, and which of them each new frame shows. */
static const struct {
  const char *caps;
  int rate;
  const char *shown;
} other_rates[] = {
  { "video/x-raw, framerate=75/1", 75, "000111222333" },
  { "video/x-raw, framerate=[ 30/1, 60/1 ]", 30, "00123" },
  { "video/x-raw, framerate=10/1", 10, "02" },
  { WIDE ", framerate=50/1", 50, "00112233" },
  { "video/x-raw, framerate=0/1", 25, "0123" },
};

GST_START_TEST (queued_frames_reach_a_new_link_at_its_frame_rate)
{
  const gboolean inverted = __i__ % 2;
  const char *shown = other_rates[__i__ / 2].shown;
  GstHarness *h = test_harness (inverted ? INVERT : "dag=\"report level = mean(in)\"", GREY);
  gulong block = block_source (h);
  Sink sink;

  sink_init (&sink, other_rates[__i__ / 2].caps);
  for (guint i = 0; i < QUEUED; i++)
    fail_unless_equals_int (gst_harness_push (h, test_flat_frame (i, 10 * i)), GST_FLOW_OK);
  test_send (h, gst_event_new_eos ());
  relink (h, block, &sink);
  TEST_AWAIT (sink.ended);
  fail_unless_equals_int (g_async_queue_length (sink.buffers), strlen (shown));
  for (guint i = 0; shown[i]; i++) {
    GstBuffer *buffer = sink_pull (&sink);
    const int level = 10 * (shown[i] - '0');

    fail_unless_equals_uint64 (
        GST_BUFFER_PTS (buffer), i * GST_SECOND / other_rates[__i__ / 2].rate);
    fail_unless_equals_int (test_level (buffer), inverted ? 255 - level : level);
  }
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
  sink_clear (&sink);
}
GST_END_TEST;

GST_START_TEST (frames_that_a_new_link_cannot_take_are_not_lost_in_silence)
{
  GstHarness *h = test_harness (INVERT, GREY);
  gulong block = block_source (h);
  Sink sink;

  sink_init (&sink, "audio/x-raw, rate=99");
  test_push_frames (h, 0, QUEUED);
  test_send (h, gst_event_new_eos ());
  relink (h, block, &sink);
  test_expect (h->element, GST_MESSAGE_WARNING, "rate=(int)99");
  TEST_AWAIT (sink.ended);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
  sink_clear (&sink);
}
GST_END_TEST;

GST_START_TEST (a_capsfilter_may_change_while_frames_are_queued)
{
  GstElement *pipeline =
      test_pipeline ("videotestsrc num-buffers=40 pattern=black ! " GREY " ! msdagbin " INVERT
                     " ! capsfilter name=filter ! appsink name=sink sync=false max-buffers=1");
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, "sink"));
  gsize size = 0;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < 40; i++) {
    if (i % 10 == 5)
      gst_util_set_object_arg (
          G_OBJECT (test_child (pipeline, "filter")), "caps", i % 20 == 15 && i < 35 ? GREY : WIDE);

    g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (sink, PATIENCE);
    GstVideoInfo info;
    fail_unless (sample && gst_video_info_from_caps (&info, gst_sample_get_caps (sample)));
    fail_unless_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)), i * FRAME_TIME);
    size = gst_buffer_get_size (gst_sample_get_buffer (sample));
    fail_unless_equals_uint64 (size, info.size);
  }
  fail_unless_equals_uint64 (size, 2 * FRAME_SIZE);
  test_expect_no_complaint (pipeline);
  test_free (pipeline);
}
GST_END_TEST;

/* Upstream could make any video. Two frames are queued when `sink` is linked. Then come caps that
 * upstream chose before that, if any, and two more frames. */
static void
relink_before_upstream_follows (const char *properties, const char *late_caps, Sink *sink)
{
  GstHarness *h = test_harness (properties, GREY);
  gboolean asked = FALSE;

  test_offer_any_video (h);
  gulong block = block_source (h);
  for (guint i = 0; i < 4; i++) {
    if (i == 2) {
      while (gst_harness_upstream_events_in_queue (h) > 0)
        gst_event_unref (gst_harness_pull_upstream_event (h));
      relink (h, block, sink);
    }
    if (i == 2 && late_caps)
      gst_harness_set_src_caps_str (h, late_caps);
    fail_unless_equals_int (gst_harness_push (h, test_flat_frame (i, 10 * i)), GST_FLOW_OK);
  }
  test_send (h, gst_event_new_eos ());
  TEST_AWAIT (sink->ended);
  for (GstEvent *event; (event = gst_harness_try_pull_upstream_event (h)); gst_event_unref (event))
    asked |= GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE;
  fail_unless (asked);
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}

static void
pull_flat_frames (Sink *sink, gsize size, gboolean inverted)
{
  for (guint i = 0; i < 4; i++) {
    GstBuffer *buffer = sink_pull (sink);
    fail_unless_equals_uint64 (gst_buffer_get_size (buffer), size);
    fail_unless_equals_int (test_level (buffer), inverted ? 255 - 10 * i : 10 * i);
  }
  sink_clear (sink);
}

GST_START_TEST (upstream_is_asked_for_a_new_size_and_frames_are_scaled_until_then)
{
  Sink sink;

  sink_init (&sink, "video/x-raw, width=8, height=4");
  relink_before_upstream_follows (INVERT, __i__ ? MONO_VIEW : NULL, &sink);
  pull_flat_frames (&sink, 32, TRUE);
}
GST_END_TEST;

/* An orientation tag would make the old size fit, but the stream has shown that it has none. */
GST_START_TEST (it_is_asked_too_when_width_and_height_change_places)
{
  Sink sink;

  sink_init (&sink, "video/x-raw, width=8, height=16");
  relink_before_upstream_follows (INVERT, NULL, &sink);
  pull_flat_frames (&sink, FRAME_SIZE, TRUE);
}
GST_END_TEST;

GST_START_TEST (input_that_passes_through_may_come_in_caps_from_before_the_change)
{
  Sink sink;

  sink_init (&sink, WIDE);
  relink_before_upstream_follows ("dag=\"report level = mean(in)\"", MONO_VIEW, &sink);
  pull_flat_frames (&sink, 2 * FRAME_SIZE, FALSE);
}
GST_END_TEST;

static void
mix_two_rates (const char *graph)
{
  GstElement *pipeline = test_pipeline (
      "concat name=c ! msdagbin name=m dag=\"%s\" ! compositor name=x ! fakesink m.src_slow ! x. "
      "videotestsrc num-buffers=33 ! " GREY " ! c. "
      "videotestsrc num-buffers=33 ! " GREY ", pixel-aspect-ratio=2/1 ! c.",
      graph);

  test_play (pipeline);
  fail_unless_equals_uint64 (test_stat (test_child (pipeline, "m"), "buffers"), 66);
  test_free (pipeline);
}

GST_START_TEST (two_rates_into_one_mixer_get_past_new_caps)
{
  mix_two_rates ("output slow = decimate(in, 10); out = in");
}
GST_END_TEST;

GST_START_TEST (they_do_so_where_the_allocation_query_passes_through)
{
  mix_two_rates ("output slow = decimate(in, 10)");
}
GST_END_TEST;

void
add_relinking (TCase *tests)
{
  tcase_add_test (tests, queued_frames_reach_a_new_link_in_its_format);
  tcase_add_test (tests, they_do_so_after_upstream_has_ended);
  tcase_add_test (tests, they_do_so_on_a_request_pad);
  tcase_add_test (tests, input_that_passes_through_is_converted_until_upstream_follows);
  tcase_add_test (tests, queued_samples_reach_a_new_link_in_its_format);
  tcase_add_test (tests, a_filter_keeps_its_state_when_the_format_changes);
  tcase_add_loop_test (tests, queued_samples_reach_a_new_link_at_its_rate_and_channels, 0,
      2 * G_N_ELEMENTS (other_audio));
  tcase_add_test (tests, a_flush_discards_what_the_resampler_holds);
  tcase_add_loop_test (
      tests, queued_frames_reach_a_new_link_at_its_frame_rate, 0, 2 * G_N_ELEMENTS (other_rates));
  tcase_add_test (tests, frames_that_a_new_link_cannot_take_are_not_lost_in_silence);
  tcase_add_test (tests, a_capsfilter_may_change_while_frames_are_queued);
  tcase_add_loop_test (
      tests, upstream_is_asked_for_a_new_size_and_frames_are_scaled_until_then, 0, 2);
  tcase_add_test (tests, it_is_asked_too_when_width_and_height_change_places);
  tcase_add_test (tests, input_that_passes_through_may_come_in_caps_from_before_the_change);
  tcase_add_test (tests, two_rates_into_one_mixer_get_past_new_caps);
  tcase_add_test (tests, they_do_so_where_the_allocation_query_passes_through);
}
