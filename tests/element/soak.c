/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream at full rate for MSDAG_SOAK_SECONDS, with seeks and caps changes. */
#include "neighbour.h"
#include "source.h"
#include "usage.h"

#define ROUNDS 6
/* Small frames make many buffers, which shows a leak of a few bytes in each. */
static const struct {
  int width, height;
  gboolean pooled;
} phases[] = { { 1920, 1080, TRUE }, { 64, 36, TRUE }, { 1280, 720, FALSE }, { 16, 8, FALSE } };
#define LEGS 8
#define BURST 8
#define HEAP_SLACK (4 * MIB)
#define MOST_BYTES (512 * MIB)

typedef struct {
  TestSource *source;
  TestWatcher *watcher;
  TestNeighbour *neighbour;
  gint64 leg_time;
  guint seeks;
} Soak;

/* Every other seek comes with frames in flight. Before the rest, all must have come out. */
static void
run_leg (Soak *soak, guint leg)
{
  gint64 end = g_get_monotonic_time () + soak->leg_time;
  GstFlowReturn flow;

  do
    flow = test_source_push (soak->source, BURST);
  while (flow == GST_FLOW_OK && g_get_monotonic_time () < end);
  if (leg % 2 || flow != GST_FLOW_OK)
    test_source_settle (soak->source, soak->watcher);
  if (leg + 1 < LEGS)
    fail_unless (test_source_seek (soak->source, ++soak->seeks * 7919 % 1000000));
}

/* New caps free all that the former needed, so a leak within a stream shows only here. */
static void
run_phase (Soak *soak, guint phase)
{
  TestUsage early = { 0 };

  soak->source->pooled = phases[phase].pooled;
  test_source_set_size (soak->source, phases[phase].width, phases[phase].height);
  for (guint leg = 0; leg < LEGS; leg++) {
    run_leg (soak, leg);
    if (leg == 1)
      early = test_usage ();
  }

  TestUsage late = test_usage ();
  fail_unless (late.device == early.device && MAX (late.pinned, late.device) <= MOST_BYTES);
  fail_unless (late.heap - early.heap <= HEAP_SLACK, "the heap grew by %" G_GINT64_FORMAT " bytes",
      late.heap - early.heap);
  if (soak->neighbour)
    test_neighbour_check (soak->neighbour);
}

/* Always the same state, whatever was in flight. */
static void
come_to_rest (Soak *soak)
{
  soak->source->pooled = FALSE;
  test_source_set_size (soak->source, HEIGHT, WIDTH);
  fail_unless_equals_int (test_source_push (soak->source, 1), GST_FLOW_OK);
  test_source_settle (soak->source, soak->watcher);
}

GST_START_TEST (a_long_stream_loses_no_frame_and_gains_no_memory)
{
  double seconds = test_setting ("MSDAG_SOAK_SECONDS", 2);
  const guint n_legs = ROUNDS * G_N_ELEMENTS (phases) * LEGS;
  Soak soak = {
    .neighbour = test_on_gpu () ? test_neighbour_start () : NULL,
    .source = test_source_new ("dag=\"" BUSY_GRAPH "\" params=flip=1", FALSE),
    .leg_time = (gint64) (seconds * G_USEC_PER_SEC / n_legs),
  };
  TestUsage warm = { 0 }, last = { 0 };

  soak.watcher = test_watch (soak.source->harness->sinkpad, FALSE);
  for (guint round = 0; round < ROUNDS; round++) {
    for (guint phase = 0; phase < G_N_ELEMENTS (phases); phase++)
      run_phase (&soak, phase);
    come_to_rest (&soak);
    last = test_usage ();
    test_print_usage ("after a round", &last);
    if (round == 1)
      warm = last;
  }
  test_check_flat (&warm, HEAP_SLACK);
  g_print ("%" G_GUINT64_FORMAT " frames, %u seeks and %zu caps changes\n",
      test_watcher_get_count (soak.watcher), soak.seeks, ROUNDS * (G_N_ELEMENTS (phases) + 1));
  test_source_free (soak.source);
  if (soak.neighbour)
    test_neighbour_stop (soak.neighbour);
}
GST_END_TEST;

void
add_soak (TCase *tests)
{
  tcase_add_test (tests, a_long_stream_loses_no_frame_and_gains_no_memory);
}
