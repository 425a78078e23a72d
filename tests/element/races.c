/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stress threads race pushes against everything else that an application can do. Each race lasts
 * MSDAG_RACE_SECONDS. */
#include "source.h"

#define LEAST_TURNS 10
#define LEAST_FRAMES 50
#define PUSHER_PAUSE 50
#define BURST 20
#define N_RIVALS 8

typedef enum {
  FLUSHES = 1 << 0,
  SEEKS = 1 << 1,
  CAPS = 1 << 2,
  PARAMS = 1 << 3,
  SWAPS = 1 << 4,
  PADS = 1 << 5,
  QUERIES = 1 << 6,
  STATES = 1 << 7,
} Rivals;

typedef struct {
  void (*act) (TestSource *source, guint turn);
  TestSource *source;
  atomic_uint turns;
  GstHarnessThread *thread;
} Racer;

static void
push (TestSource *source, guint turn)
{
  test_source_push (source, turn % BURST + 1);
}

/* As in a real source, one flush ends before the next begins. */
static GMutex seeking;

static void
flush (TestSource *source, guint turn)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&seeking);

  test_source_restart (source, turn * 7919 % 100000);
}

static void
seek (TestSource *source, guint turn)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&seeking);

  test_source_seek (source, turn * 104729 % 100000);
}

static void
change_caps (TestSource *source, guint turn)
{
  test_source_set_size (source, turn % 2 ? WIDTH : HEIGHT, turn % 2 ? HEIGHT : WIDTH);
}

static void
change_param (TestSource *source, guint turn)
{
  if (turn % 2)
    g_object_set (source->harness->element, "params", "flip=1", NULL);
  else
    gst_child_proxy_set (GST_CHILD_PROXY (source->harness->element), "flip::value", 0.0, NULL);
}

static void
swap_graph (TestSource *source, guint turn)
{
  g_object_set (source->harness->element, "dag",
      turn % 2 ? BUSY_GRAPH : "param flip = 0; output side = in; abs(in - flip)", NULL);
}

static gboolean
take_anything (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS)
    return gst_pad_query_default (pad, parent, query);
  gst_query_set_caps_result (query, GST_CAPS_ANY);
  return TRUE;
}

static void
borrow_pad (TestSource *source, guint turn)
{
  GstElement *element = source->harness->element;
  g_autoptr (GstPad) sink = gst_object_ref_sink (gst_pad_new ("side", GST_PAD_SINK));
  g_autoptr (GstPad) pad = gst_element_request_pad_simple (element, "src_side");

  gst_pad_set_query_function (sink, take_anything);
  test_watch (sink, TRUE);
  gst_pad_set_active (sink, TRUE);
  gst_pad_link (pad, sink);
  g_usleep (turn % 4 * G_TIME_SPAN_MILLISECOND);
  gst_element_release_request_pad (element, pad);
}

static void
ask_and_reconfigure (TestSource *source, guint turn)
{
  g_autoptr (GstStructure) stats = NULL;
  g_autoptr (GstQuery) latency = gst_query_new_latency ();
  GstPad *pad = source->harness->sinkpad;

  g_object_get (source->harness->element, "stats", &stats, NULL);
  gst_pad_peer_query (pad, latency);
  gst_caps_unref (gst_pad_peer_query_caps (pad, NULL));
  gst_pad_push_event (pad, gst_event_new_reconfigure ());
}

/* A pad that stops forgets its events, and linking it anew has them sent again. */
static void
change_state (TestSource *source, guint turn)
{
  static const GstState lower[] = { GST_STATE_NULL, GST_STATE_PAUSED, GST_STATE_READY };
  GstHarness *h = source->harness;
  g_autoptr (GstPad) sink = gst_pad_get_peer (h->srcpad);

  gst_element_set_state (h->element, lower[turn % G_N_ELEMENTS (lower)]);
  GST_PAD_STREAM_LOCK (h->srcpad);
  gst_element_set_state (h->element, GST_STATE_PLAYING);
  gst_pad_unlink (h->srcpad, sink);
  gst_pad_link (h->srcpad, sink);
  GST_PAD_STREAM_UNLOCK (h->srcpad);
  g_usleep (turn % 4 * 5 * G_TIME_SPAN_MILLISECOND);
}

static void
take_turn (gpointer thread, gpointer data)
{
  Racer *racer = data;

  racer->act (racer->source, racer->turns);
  racer->turns++;
}

static void
start (Racer *racer, TestSource *source, gulong pause)
{
  racer->source = source;
  racer->thread = gst_harness_stress_custom_start (source->harness, NULL, take_turn, racer, pause);
}

static void
race (Rivals rivals, const char *settings)
{
  g_autofree char *properties = g_strconcat ("dag=\"" BUSY_GRAPH "\" ", settings, NULL);
  TestSource *source = test_source_new (properties, FALSE);
  TestWatcher *watcher = test_watch (source->harness->sinkpad, (rivals & STATES) != 0);
  static const Racer all[N_RIVALS + 1] = { { flush }, { seek }, { change_caps }, { change_param },
    { swap_graph }, { borrow_pad }, { ask_and_reconfigure }, { change_state }, { push } };
  /* Not on the stack, since the threads of a test that fails run on. */
  Racer *racers = g_memdup2 (all, sizeof all), *pusher = &racers[N_RIVALS];

  change_caps (source, 0);
  start (pusher, source, PUSHER_PAUSE);
  for (guint i = 0; i < N_RIVALS; i++)
    if (rivals >> i & 1)
      start (&racers[i], source,
          G_TIME_SPAN_MILLISECOND * (rivals == 1u << i ? 1 : 3 * (N_RIVALS - i)));
  g_usleep ((gulong) (test_setting ("MSDAG_RACE_SECONDS", 0.3) * G_USEC_PER_SEC));
  for (guint i = 0; i < N_RIVALS; i++)
    TEST_AWAIT (!racers[i].thread || racers[i].turns >= LEAST_TURNS);
  /* Frames must get past a lone rival. On a slow machine, several may leave no time for any. */
  for (guint i = 0; i < N_RIVALS; i++) {
    if (!racers[i].thread)
      continue;
    TEST_AWAIT (rivals != 1u << i || test_watcher_get_count (watcher) >= LEAST_FRAMES);
    gst_harness_stress_thread_stop (racers[i].thread);
  }
  gst_harness_stress_thread_stop (pusher->thread);

  /* A stop may have cut a flush in two. */
  if (rivals & STATES)
    test_source_restart (source, 0);
  fail_unless_equals_int (test_source_push (source, BURST), GST_FLOW_OK);
  test_source_settle (source, watcher);
  test_source_free (source);
  g_free (racers);
}

static const char *const settings[] = { "", "depth=2 batch-size=4 " FOR_EVER };

#define RACE_TEST(name, rivals)                                                                    \
  GST_START_TEST (name)                                                                            \
  {                                                                                                \
    race (rivals, settings[__i__]);                                                                \
  }                                                                                                \
  GST_END_TEST

RACE_TEST (pushes_race_flushes, FLUSHES);
RACE_TEST (pushes_race_seeks, SEEKS);
RACE_TEST (pushes_race_caps_changes, CAPS);
RACE_TEST (pushes_race_param_changes, PARAMS);
RACE_TEST (pushes_race_graph_swaps, SWAPS);
RACE_TEST (pushes_race_pad_requests_and_releases, PADS);
RACE_TEST (pushes_race_state_changes, STATES);
RACE_TEST (pad_releases_race_state_changes, PADS | STATES);
RACE_TEST (pushes_race_all_but_state_changes, STATES - 1);
RACE_TEST (pushes_race_everything, 2 * STATES - 1);

void
add_races (TCase *tests)
{
  const int n = G_N_ELEMENTS (settings);

  tcase_add_loop_test (tests, pushes_race_flushes, 0, n);
  tcase_add_loop_test (tests, pushes_race_seeks, 0, n);
  tcase_add_loop_test (tests, pushes_race_caps_changes, 0, n);
  tcase_add_loop_test (tests, pushes_race_param_changes, 0, n);
  tcase_add_loop_test (tests, pushes_race_graph_swaps, 0, n);
  tcase_add_loop_test (tests, pushes_race_pad_requests_and_releases, 0, n);
  tcase_add_loop_test (tests, pushes_race_state_changes, 0, n);
  tcase_add_loop_test (tests, pad_releases_race_state_changes, 0, n);
  tcase_add_loop_test (tests, pushes_race_all_but_state_changes, 0, n);
  tcase_add_loop_test (tests, pushes_race_everything, 0, n);
}
