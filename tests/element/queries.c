/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Caps and allocation queries, in both directions and among real neighbours. */
#include <glib/gstdio.h>
#include <gst/app/app.h>

#include "support.h"

#define VIDEO "video/x-raw"
#define PICTURES "video/x-raw video/x-bayer"
#define AUDIO "audio/x-raw"
#define TENSOR "other/tensors"
#define BYTES "application/octet-stream audio/x-unaligned-raw video/x-unaligned-raw"
#define FRAMES "videotestsrc num-buffers=2"
#define SOUND "audiotestsrc num-buffers=2"
#define WATCH "dag=\"report level = mean(in, over='c')\""

/* The pad of the element called `m` must offer caps of these names, and of no others. */
static void
check_names (const char *line, const char *pad_name, const char *expected)
{
  GstElement *pipeline = test_pipeline ("( %s )", line);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_child (pipeline, "m"), pad_name);
  g_autoptr (GstCaps) caps = gst_pad_query_caps (pad, NULL);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const char *name = gst_structure_get_name (gst_caps_get_structure (caps, i));
    if (!strstr (names->str, name))
      g_string_append_printf (names, "%s%s", names->len > 0 ? " " : "", name);
  }
  fail_unless (g_str_equal (names->str, expected), "%s of '%s': %s", pad_name, line, names->str);
  gst_object_unref (pipeline);
}

GST_START_TEST (a_source_pad_offers_what_the_graph_makes_of_upstream)
{
  static const char *const cases[][3] = {
    { "", "1 - in", VIDEO " " AUDIO },
    { FRAMES " ! queue !", "1 - in", VIDEO },
    { SOUND " ! msdagbin !", "1 - in", AUDIO },
    { "", "lowpass(in, 800)", AUDIO },
    { "", "lowpass(in, 40000)", AUDIO },
    { "", "resample(in, 160, 441)", AUDIO },
    { "", "luma(in)", VIDEO },
    { "", "crop(in, 3000, 0, 8, 8)", VIDEO },
    { FRAMES " !", "mean(in)", TENSOR },
    { FRAMES " ! msdagbin dag=in|tensor !", "1 - in", VIDEO " " TENSOR },
    { "", "psd(in, 64)", TENSOR },
    { "", "in | psd(64) | waterfall(8, 0, 1)", VIDEO },
    { "", "unpack(in, 'ru8', 8000)", AUDIO },
    { "", "pack(in, 'ri16')", BYTES },
    { SOUND " ! " AUDIO ", rate=11000 !", "in | lowpass(400) | decimate(11)", AUDIO },
    { SOUND " !", "report level = in", AUDIO },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *line =
        g_strdup_printf ("%s msdagbin name=m dag=\"%s\"", cases[i][0], cases[i][1]);
    check_names (line, "src", cases[i][2]);
  }
  check_names (SOUND " ! msdagbin name=m dag=\"output s = psd(in, 64); in\" m.src_s ! fakesink",
      "src_s", TENSOR);
}
GST_END_TEST;

GST_START_TEST (the_sink_pad_offers_what_suits_every_branch)
{
  static const char *const cases[][3] = {
    { "1 - in", "! fakesink", PICTURES " " AUDIO " " TENSOR },
    { "1 - in", "! queue ! audioconvert", AUDIO },
    { "1 - in", "! msdagbin ! videoconvert", PICTURES " " TENSOR },
    { "in - mean(in)", "! videoconvert", PICTURES " " TENSOR },
    { "in * [1, 0]", "! audioconvert", AUDIO },
    { "in | psd(64) | waterfall(8, 0, 1)", "! videoconvert", AUDIO },
    { "mean(in, over='c') | tensor", "! " TENSOR " ! fakesink", PICTURES " " AUDIO " " TENSOR },
    { "output s = in; 1 - in", "! fakesink m.src_s ! audioconvert", AUDIO },
    { "report level = mean(in, over='c')", "! audioconvert", AUDIO },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *line =
        g_strdup_printf ("msdagbin name=m dag=\"%s\" %s", cases[i][0], cases[i][1]);
    check_names (line, "sink", cases[i][2]);
  }
}
GST_END_TEST;

static gboolean
peer_accepts (GstPad *pad, const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  g_autoptr (GstCaps) offered = gst_pad_peer_query_caps (pad, NULL);
  const gboolean accepted = gst_pad_peer_query_accept_caps (pad, caps);

  fail_unless_equals_int (gst_caps_can_intersect (offered, caps), accepted);
  return accepted;
}

GST_START_TEST (ports_has_the_names_and_the_axes_for_a_tensor)
{
  GstHarness *h = test_harness ("dag=\"report m = mean(in); tensor(2 * in, layout='chw')\"",
      TENSOR ", format=static, num_tensors=1, types=float32, dimensions=(string)2:3:1");
  const float given[] = { -1, 2, -3, 4, -5, 6 }, wanted[] = { -2, -6, -10, 4, 8, 12 };
  g_autoptr (GstBuffer) result =
      gst_harness_push_and_pull (h, gst_buffer_new_memdup (given, sizeof given));
  g_autoptr (GstStructure) ports = NULL;
  g_autoptr (GstStructure) expected =
      gst_structure_from_string ("msdag-ports, inputs=<in>, outputs=<out>, output-axes=[axes, "
                                 "out=\"c=2 y=1 x=3\"], report-axes=[axes, m=\"c=2\"]",
          NULL);

  fail_unless (gst_buffer_memcmp (result, 0, wanted, sizeof wanted) == 0);
  g_object_get (h->element, "ports", &ports, NULL);
  fail_unless (gst_structure_is_equal (ports, expected));
  gst_harness_teardown (h);
}
GST_END_TEST;

GST_START_TEST (a_running_graph_tells_its_size_and_rate)
{
  GstHarness *h = test_harness ("dag=\"resize(in, 8, 4)\"", GREY);

  fail_unless (peer_accepts (h->sinkpad, VIDEO ", format=RGB, width=8, height=4, framerate=25/1"));
  fail_if (peer_accepts (h->sinkpad, VIDEO ", format=RGB, width=8, height=4, framerate=30/1"));
  fail_if (peer_accepts (h->sinkpad, GREY) || peer_accepts (h->sinkpad, MONO));
  gst_harness_teardown (h);

  h = test_harness ("dag=\"decimate(in, 2)\"", MONO);
  gst_harness_set_sink_caps_str (h, AUDIO);
  fail_unless (
      peer_accepts (h->sinkpad, AUDIO ", format=F64BE, layout=interleaved, channels=1, rate=4000"));
  fail_if (peer_accepts (h->sinkpad, MONO));
  fail_unless (peer_accepts (h->srcpad, MONO));
  fail_if (peer_accepts (h->srcpad, GREY));
  test_expect_no_complaint (h->element);
  gst_harness_teardown (h);
}
GST_END_TEST;

/* Plays the line, and checks the caps that the sink pad of `m` had. */
static void
check_input (const char *line, const char *expected)
{
  GstElement *pipeline = test_pipeline ("%s ! fakesink", line);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (expected);

  test_play (pipeline);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (test_child (pipeline, "m")->sinkpads->data);
  fail_unless (gst_caps_is_subset (caps, wanted), "%s: %s", line, gst_caps_to_string (caps));
  test_free (pipeline);
}

GST_START_TEST (upstream_makes_the_size_and_rate_that_the_graph_keeps)
{
  check_input (FRAMES " ! " VIDEO ", format=GRAY8, width=32, height=32 ! videoscale ! videorate ! "
                      "msdagbin name=m ! msdagbin ! " GREY,
      GREY);
  check_input (SOUND " ! " AUDIO ", format=S16LE, rate=44100, channels=2 ! audioconvert ! "
                     "audioresample ! msdagbin name=m ! " MONO,
      MONO);
  /* Not when the graph makes them, or an element after it can. */
  check_input (SOUND " ! msdagbin name=m dag=\"decimate(in, 2)\" ! " AUDIO ", rate=22050",
      AUDIO ", rate=44100");
  check_input (SOUND " ! msdagbin name=m ! audioresample ! " MONO, AUDIO ", rate=44100");
}
GST_END_TEST;

GST_START_TEST (muxers_give_the_right_pad)
{
  static const char *const muxers[] = { "matroskamux", "avimux", "qtmux" };

  for (guint i = 0; i < G_N_ELEMENTS (muxers); i++) {
    GstElement *pipeline =
        test_pipeline (SOUND " ! " MONO " ! msdagbin ! %s name=mux ! fakesink " FRAMES " ! " VIDEO
                             ", format=UYVY, width=16, height=16"
                             " ! msdagbin ! mux.",
            muxers[i]);
    test_play (pipeline);
    fail_unless_equals_int (test_child (pipeline, "mux")->numsinkpads, 2);
    test_free (pipeline);
  }
}
GST_END_TEST;

GST_START_TEST (a_demuxer_finds_the_stream_that_downstream_needs)
{
  g_autofree char *path = test_write_file ("", 0);
  GstElement *writer = test_pipeline (FRAMES " ! " GREY " ! matroskamux name=mux ! "
                                             "filesink location=\"%s\" " SOUND " ! " MONO " ! mux.",
      path);
  test_play (writer);
  test_free (writer);

  g_autofree char *start =
      g_strdup_printf ("filesrc location=\"%s\" ! decodebin ! msdagbin name=m", path);
  g_autofree char *sound = g_strconcat (start, " ! audioconvert", NULL);
  g_autofree char *picture = g_strconcat (start, " ! videoconvert", NULL);
  check_input (sound, MONO);
  check_input (picture, GREY);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (a_refusal_for_the_sake_of_downstream_says_why)
{
  static const char *const cases[][3] = {
    { INVERT, AUDIO, "downstream takes only audio/x-raw" },
    { WATCH, VIDEO ", format=RGB", "downstream takes only video/x-raw, format=(string)RGB" },
    { "dag=\"lowpass(in, 800)\"", AUDIO, "must be a signal" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstHarness *h = test_harness (cases[i][0], NULL);
    gst_harness_set_sink_caps_str (h, cases[i][1]);
    gst_harness_set_src_caps_str (h, GREY);
    fail_unless_equals_int (gst_harness_push (h, test_frame (0)), GST_FLOW_NOT_NEGOTIATED);
    test_expect (h->element, GST_MESSAGE_ERROR, cases[i][2]);
    test_expect_no_complaint (h->element);
    gst_harness_teardown (h);
  }
}
GST_END_TEST;

/* What the neighbours of `middle` are told, in this order: upstream, then downstream. */
static void
ask_around (const char *middle, GstCaps **answers)
{
  GstElement *pipeline = test_pipeline (
      "appsrc ! " GREY " ! %s name=m ! appsink caps=\"" VIDEO
      ", format={ BGRx, GRAY8 }, width=16, height=[ 2, 64 ], framerate=25/1; " MONO "\"",
      middle);
  GstElement *element = test_child (pipeline, "m");

  answers[0] = gst_pad_query_caps (element->sinkpads->data, NULL);
  answers[1] = gst_pad_query_caps (element->srcpads->data, NULL);
  test_free (pipeline);
}

GST_START_TEST (a_graph_without_out_has_the_caps_of_identity)
{
  GstCaps *ours[2], *theirs[2];

  ask_around ("msdagbin " WATCH, ours);
  ask_around ("identity", theirs);
  for (int i = 0; i < 2; i++) {
    fail_unless (
        gst_caps_is_strictly_equal (ours[i], theirs[i]), "%s", gst_caps_to_string (ours[i]));
    gst_caps_unref (ours[i]);
    gst_caps_unref (theirs[i]);
  }
  check_input (FRAMES
      " ! " VIDEO ", format=RGB ! videoconvert ! videoscale ! msdagbin name=m " WATCH " ! " GREY,
      GREY);
}
GST_END_TEST;

/* A sink that holds four buffers, wants them aligned, and can crop. `pool` may be NULL. */
static GstPadProbeReturn
propose (GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool (query, pool, FRAME_SIZE, 4, 9);
  gst_query_add_allocation_param (query, NULL, &(GstAllocationParams){ .align = 127 });
  gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  gst_query_add_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static void
check_allocation (GstBufferPool *theirs, gboolean is_pinned)
{
  GstHarness *h = test_harness (WATCH, GREY);
  g_autoptr (GstCaps) caps = gst_caps_from_string (GREY);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBufferPool) pool = NULL;
  g_autoptr (GstAllocator) allocator = NULL;
  GstAllocationParams params;
  guint size, least, most;

  gst_pad_add_probe (h->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, propose, theirs, NULL);
  fail_unless (gst_pad_peer_query (h->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, &size, &least, &most);
  fail_unless (theirs ? pool == theirs : pool != NULL);
  fail_unless (size == FRAME_SIZE && least == 4 && most == 9, "%u, %u to %u", size, least, most);
  gst_query_parse_nth_allocation_param (query, 0, &allocator, &params);
  fail_unless_equals_int (params.align, 127);
  fail_unless_equals_int (allocator != NULL, is_pinned);
  fail_unless_equals_int (gst_query_get_n_allocation_metas (query), 1);
  fail_unless (
      gst_query_find_allocation_meta (query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL));
  gst_harness_teardown (h);
}

GST_START_TEST (a_graph_without_out_passes_on_what_downstream_needs_of_buffers)
{
  const GType display = g_type_register_static_simple (GST_TYPE_BUFFER_POOL, "DisplayPool",
      sizeof (GstBufferPoolClass), NULL, sizeof (GstBufferPool), NULL, 0);
  g_autoptr (GstBufferPool) plain = gst_video_buffer_pool_new ();
  g_autoptr (GstBufferPool) special = gst_object_ref_sink (g_object_new (display, NULL));

  check_allocation (NULL, TRUE);
  check_allocation (plain, TRUE);
  check_allocation (special, FALSE);
}
GST_END_TEST;

GST_START_TEST (packed_samples_reach_the_raw_parsers)
{
  /* The second has no whole rate, so there the parser goes by its properties. */
  static const char *const cases[][3] = {
    { "8000", "rawaudioparse use-sink-caps=true", AUDIO ", format=S16BE, rate=8000, channels=2" },
    { "0.5", "rawaudioparse pcm-format=u8 num-channels=1", AUDIO ", format=U8, channels=1" },
    { "8000", "rawvideoparse format=gray8 width=16 height=8", GREY },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstElement *pipeline =
        test_pipeline ("appsrc name=source ! msdagbin dag=\"unpack(in, 'ci16_be', "
                       "%s) | pack('ci16_be')\" ! %s ! appsink name=sink sync=false",
            cases[i][0], cases[i][1]);
    GstAppSrc *source = GST_APP_SRC (test_child (pipeline, "source"));
    g_autoptr (GstCaps) wanted = gst_caps_from_string (cases[i][2]);
    g_autoptr (GstBuffer) sent = test_noise (FRAME_SIZE, i);
    guint8 bytes[FRAME_SIZE];

    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_app_src_push_buffer (source, gst_buffer_ref (sent));
    gst_app_src_end_of_stream (source);
    g_autoptr (GstSample) sample =
        gst_app_sink_try_pull_sample (GST_APP_SINK (test_child (pipeline, "sink")), PATIENCE);
    fail_unless (sample && gst_caps_is_subset (gst_sample_get_caps (sample), wanted));
    gst_buffer_extract (sent, 0, bytes, sizeof bytes);
    test_check_bytes (gst_buffer_ref (gst_sample_get_buffer (sample)), bytes, sizeof bytes);
    test_free (pipeline);
  }
}
GST_END_TEST;

void
add_queries (TCase *tests)
{
  tcase_add_test (tests, a_source_pad_offers_what_the_graph_makes_of_upstream);
  tcase_add_test (tests, the_sink_pad_offers_what_suits_every_branch);
  tcase_add_test (tests, ports_has_the_names_and_the_axes_for_a_tensor);
  tcase_add_test (tests, a_running_graph_tells_its_size_and_rate);
  tcase_add_test (tests, upstream_makes_the_size_and_rate_that_the_graph_keeps);
  tcase_add_test (tests, muxers_give_the_right_pad);
  tcase_add_test (tests, a_demuxer_finds_the_stream_that_downstream_needs);
  tcase_add_test (tests, a_refusal_for_the_sake_of_downstream_says_why);
  tcase_add_test (tests, a_graph_without_out_has_the_caps_of_identity);
  tcase_add_test (tests, a_graph_without_out_passes_on_what_downstream_needs_of_buffers);
  tcase_add_test (tests, packed_samples_reach_the_raw_parsers);
}
