/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Two sources at unequal rates race each other, and all that an application can do. Each result
 * must still be made of the right two frames. Each race lasts MSDAG_RACE_SECONDS. */
#include "pairs.h"

#define LEAST_TURNS 5
#define LEAST_FRAMES 20
#define FURTHER_CAPS "video/x-raw, format=GRAY8, width=16, height=%d, framerate=%u/1"
#define GRAPH "input b; in + crop(b, 0, 0, 16, 8)"
/* The same result, from several kernels and with history. */
#define BUSY_GRAPH GRAPH " + 0 * (mean(b) + delay(in))"

typedef struct {
  GstElement *pipeline, *element, *source, *filter;
  TestPairs pairs;
  gboolean seeks; /* some rival does */
  atomic_bool is_stalled;
} Race;

typedef void Act (Race *race, guint turn);

typedef struct {
  Act *act;
  Race *race;
  atomic_uint turns;
  atomic_bool ends;
  GThread *thread;
} Rival;

static const struct {
  guint rate;
  const char *settings;
} variants[] = { { 60, "" }, { 10, "depth=2 batch-size=4 batch-timeout=1000000" } };

static void
set_height (Race *race, int height)
{
  g_autofree char *text = g_strdup_printf (FURTHER_CAPS, height, race->pairs.rate);

  gst_util_set_object_arg (G_OBJECT (race->filter), "caps", text);
}

static GstPadProbeReturn
drop_if_stalled (GstPad *pad, GstPadProbeInfo *info, gpointer race)
{
  return ((Race *) race)->is_stalled ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/* Not on the stack, since the threads of a test that fails run on. */
static Race *
race_new (guint variant, const char *lead, const char *further)
{
  Race *race = g_new0 (Race, 1);

  race->pipeline = test_pipeline (
      NUMBERED ("a", "%s", "25") " ! msdagbin name=m dag=\"" GRAPH "\" %s ! fakesink name=sink "
                                 "videotestsrc name=b %s ! capsfilter name=filter "
                                 "caps-change-mode=delayed ! m.sink_b",
      lead, variants[variant].settings, further);
  race->element = test_child (race->pipeline, "m");
  race->source = test_child (race->pipeline, "b");
  race->filter = test_child (race->pipeline, "filter");
  race->pairs.rate = variants[variant].rate;
  set_height (race, HEIGHT);
  test_number_frames (test_child (race->pipeline, "a"), 0);
  test_number_frames (race->source, 1);
  test_watch_pairs (test_child (race->pipeline, "sink"), &race->pairs);
  gst_pad_add_probe (
      race->filter->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, drop_if_stalled, race, NULL);
  return race;
}

static void
race_free (Race *race)
{
  test_expect_no_complaint (race->pipeline);
  test_free (race->pipeline);
  fail_unless_equals_int (race->pairs.wrong, 0);
  g_free (race);
}

/* An application does not seek and change the state at once. */
static GMutex steering;

static void
seek (Race *race, guint turn)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&steering);

  gst_element_seek_simple (
      race->pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, turn * 7919 % 1000 * GST_SECOND / 5);
}

/* It begins again at running time 0, and must catch up. */
static void
flush_further (Race *race, guint turn)
{
  if (turn % 4 == 0)
    seek (race, 0);
  gst_element_seek_simple (race->source, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0);
}

static void
swap_graph (Race *race, guint turn)
{
  g_object_set (race->element, "dag", turn % 2 ? GRAPH : BUSY_GRAPH, NULL);
}

static void
change_state (Race *race, guint turn)
{
  static const GstState lower[] = { GST_STATE_READY, GST_STATE_PAUSED, GST_STATE_NULL };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&steering);

  gst_element_set_state (race->pipeline, lower[turn % G_N_ELEMENTS (lower)]);
  gst_element_set_state (race->pipeline, GST_STATE_PLAYING);
  /* videotestsrc numbers its frames wrongly after a seek that comes before its caps. */
  if (race->seeks)
    gst_element_get_state (race->pipeline, NULL, NULL, PATIENCE);
}

static void
ask (Race *race, guint turn)
{
  g_autoptr (GstQuery) latency = gst_query_new_latency ();
  g_autoptr (GstStructure) stats = NULL;

  g_object_get (race->element, "stats", &stats, NULL);
  gst_element_query (race->pipeline, latency);
}

static void
stall (Race *race, guint turn)
{
  race->is_stalled = TRUE;
  g_usleep (turn % 4 * 20 * G_TIME_SPAN_MILLISECOND);
  race->is_stalled = FALSE;
  g_usleep (20 * G_TIME_SPAN_MILLISECOND);
}

/* It comes back on a new pad, and with other caps. */
static void
replace_pad (Race *race, guint turn)
{
  g_autoptr (GstPad) pad = gst_element_get_static_pad (race->element, "sink_b");

  gst_element_set_state (race->source, GST_STATE_NULL);
  gst_element_release_request_pad (race->element, pad);
  g_usleep (turn % 3 * G_TIME_SPAN_MILLISECOND);
  set_height (race, HEIGHT + (int) (turn % 2));
  gst_element_link_pads (race->filter, "src", race->element, "sink_b");
  gst_element_sync_state_with_parent (race->source);
  g_usleep (turn % 4 * 5 * G_TIME_SPAN_MILLISECOND);
}

static gpointer
take_turns (gpointer data)
{
  Rival *rival = data;

  for (; !rival->ends; rival->turns++) {
    rival->act (rival->race, rival->turns);
    g_usleep ((1 + rival->turns % 5 * 3) * G_TIME_SPAN_MILLISECOND);
  }
  return NULL;
}

/* Takes `race`. `acts` ends with NULL. */
static void
run (Race *race, Act *const *acts)
{
  g_autoptr (GPtrArray) rivals = g_ptr_array_new_with_free_func (g_free);

  gst_element_set_state (race->pipeline, GST_STATE_PLAYING);
  gst_element_get_state (race->pipeline, NULL, NULL, PATIENCE);
  TEST_AWAIT (race->pairs.frames > 0);
  race->seeks = acts[0] == seek;
  for (; *acts; acts++) {
    Rival *rival = g_memdup2 (&(Rival){ *acts, race }, sizeof *rival);
    rival->thread = g_thread_new ("rival", take_turns, rival);
    g_ptr_array_add (rivals, rival);
  }
  g_usleep ((gulong) (test_setting ("MSDAG_RACE_SECONDS", 0.2) * G_USEC_PER_SEC));
  for (guint i = 0; i < rivals->len; i++) {
    Rival *rival = g_ptr_array_index (rivals, i);

    TEST_AWAIT (rival->turns >= LEAST_TURNS);
    rival->ends = TRUE;
    g_thread_join (rival->thread);
  }

  const guint before = race->pairs.frames;
  TEST_AWAIT (race->pairs.frames >= before + (race->pairs.may_lack ? 2 : LEAST_FRAMES));
  race_free (race);
}

#define RACE_TEST(name, ...)                                                                       \
  GST_START_TEST (name)                                                                            \
  {                                                                                                \
    run (race_new (__i__, "", ""), (Act *[]){ __VA_ARGS__, NULL });                                \
  }                                                                                                \
  GST_END_TEST

RACE_TEST (inputs_race_seeks, seek);
RACE_TEST (inputs_race_flushes_of_one_input, flush_further);
RACE_TEST (inputs_race_graph_swaps, swap_graph, ask);
RACE_TEST (inputs_race_state_changes, change_state, ask);
RACE_TEST (inputs_race_seeks_swaps_and_state_changes, seek, swap_graph, change_state);

GST_START_TEST (inputs_race_pad_releases_and_new_caps)
{
  Race *race = race_new (__i__, "", "");

  race->pairs.may_lack = TRUE;
  run (race, (Act *[]){ replace_pad, swap_graph, ask, NULL });
}
GST_END_TEST;

GST_START_TEST (live_inputs_race_stalls_and_pad_releases)
{
  Race *race = race_new (__i__, "is-live=true", "is-live=true");

  /* Each source begins its timestamps when it starts, so the frames' numbers do not line up. */
  race->pairs = (TestPairs){ race->pairs.rate, .may_lack = TRUE, .is_live = TRUE };
  run (race, (Act *[]){ stall, replace_pad, swap_graph, ask, NULL });
}
GST_END_TEST;

static GstPadProbeReturn
number_samples (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *buffer = info->data = gst_buffer_make_writable (info->data);

  for (gsize i = 0; i < gst_buffer_get_size (buffer) / 2; i++) {
    const gint16 sample = (gint16) ((GST_BUFFER_OFFSET (buffer) + i) % 9973 + 1);
    gst_buffer_fill (buffer, 2 * i, &sample, sizeof sample);
  }
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
check_silence (GstPad *pad, GstPadProbeInfo *info, gpointer pairs)
{
  const gsize size = gst_buffer_get_size (info->data);
  g_autofree guint8 *silence = g_malloc0 (size);

  ((TestPairs *) pairs)->wrong += gst_buffer_memcmp (info->data, 0, silence, size) != 0;
  ((TestPairs *) pairs)->frames++;
  return GST_PAD_PROBE_OK;
}

static void
swap_signal_graph (Race *race, guint turn)
{
  g_object_set (
      race->element, "dag", turn % 2 ? "input b; in - b" : "input b; delay(b) - delay(in)", NULL);
}

GST_START_TEST (signals_race_seeks_and_swaps)
{
  static const char *const names[] = { "a", "b" };
  Race *race = g_new0 (Race, 1);

  race->pipeline = test_pipeline (
      "audiotestsrc name=a samplesperbuffer=%d ! " MONO
      " ! msdagbin name=m dag=\"input b; in - b\" batch-size=500 ! fakesink name=sink "
      "audiotestsrc name=b samplesperbuffer=%d ! " MONO " ! m.sink_b",
      __i__ ? 1700 : 33, __i__ ? 99 : 20000);
  race->element = test_child (race->pipeline, "m");
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    gst_pad_add_probe (test_child (race->pipeline, names[i])->srcpads->data,
        GST_PAD_PROBE_TYPE_BUFFER, number_samples, NULL, NULL);
  gst_pad_add_probe (test_child (race->pipeline, "sink")->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      check_silence, &race->pairs, NULL);
  run (race, (Act *[]){ seek, swap_signal_graph, NULL });
}
GST_END_TEST;

GST_START_TEST (inputs_end_in_any_order)
{
  const guint counts[] = { 1, 2, 30, 200 };

  for (guint i = 0; i < 16; i++) {
    g_autofree char *lead = g_strdup_printf ("num-buffers=%u", counts[i / 4]);
    g_autofree char *further = g_strdup_printf ("num-buffers=%u", counts[i % 4]);
    Race *race = race_new (__i__, lead, further);

    race->pairs.last = counts[i % 4];
    test_play (race->pipeline);
    fail_unless_equals_int (race->pairs.exact, counts[i / 4]);
    race_free (race);
  }
}
GST_END_TEST;

void
add_input_races (TCase *tests)
{
  const int n = G_N_ELEMENTS (variants);

  tcase_add_loop_test (tests, inputs_race_seeks, 0, n);
  tcase_add_loop_test (tests, inputs_race_flushes_of_one_input, 0, n);
  tcase_add_loop_test (tests, inputs_race_graph_swaps, 0, n);
  tcase_add_loop_test (tests, inputs_race_state_changes, 0, n);
  tcase_add_loop_test (tests, inputs_race_seeks_swaps_and_state_changes, 0, n);
  tcase_add_loop_test (tests, inputs_race_pad_releases_and_new_caps, 0, n);
  tcase_add_loop_test (tests, live_inputs_race_stalls_and_pad_releases, 0, n);
  tcase_add_loop_test (tests, signals_race_seeks_and_swaps, 0, 2);
  tcase_add_loop_test (tests, inputs_end_in_any_order, 0, n);
}
