/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The engine without GStreamer: gathering, and what a missing wait does. */
#include "common.h"

#include "../backend.h"
#include "runtime/engine.h"

#define SIDE 16
#define FRAMES 12
#define INPUT "GRAY8:" G_STRINGIFY (SIDE) "x" G_STRINGIFY (SIDE)
#define SEEDS 16

/* Two branches, which join. Each moves the picture by two pixels. */
static const char branches[] =
    "def left(x) = convolve(x, [[0, 0, 1]]); "
    "def up(x) = convolve(x, [[0], [0], [1]]); max(left(left(in)), up(up(in)))";

typedef guint8 Frame[SIDE][SIDE];

typedef struct {
  MsdagDevice *device;
  MsdagBlockPool *blocks;
  MsdagEngine *engine;
  Frame frames[FRAMES];
  MsdagJob *jobs[FRAMES];
  guint released;
} Rig;

static void
count_release (gpointer rig)
{
  ((Rig *) rig)->released++;
}

static void
rig_run (Rig *rig, MsdagPlan *plan, MsdagEngineOptions options)
{
  g_autoptr (GError) error = NULL;
  MsdagDeviceOptions wanted = { .backend = plan->options.backend, .device_id = -1 };

  rig->device = msdag_device_open (&wanted, &error);
  g_assert_no_error (error);
  rig->blocks = msdag_block_pool_new (rig->device, MSDAG_DEFAULT_MEMORY_LIMIT);
  rig->engine = msdag_engine_new (rig->device, rig->blocks, plan, &options, &error);
  g_assert_no_error (error);
  for (int i = 0; i < FRAMES; i++) {
    MsdagInput input = {
      .planes = { { rig->frames[i][0], SIDE } }, .release = count_release, .owner = rig
    };

    for (int at = 0; at < SIDE * SIDE; at++)
      rig->frames[i][at / SIDE][at % SIDE] = (guint8) g_test_rand_int ();
    rig->jobs[i] = msdag_engine_submit (rig->engine, &input, &error);
    g_assert_no_error (error);
  }
}

static void
rig_clear (Rig *rig)
{
  msdag_engine_free (rig->engine);
  g_assert_cmpuint (rig->released, ==, FRAMES);
  for (int i = 0; i < FRAMES; i++)
    msdag_job_unref (rig->jobs[i]);
  msdag_block_pool_close (rig->blocks);
  msdag_device_unref (rig->device);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rig, rig_clear)

static gboolean
branches_are_right (Rig *rig)
{
  gboolean right = TRUE;

  for (int i = 0; i < FRAMES; i++) {
    g_assert_true (msdag_job_wait (rig->jobs[i], NULL));
    const guint8 *out = msdag_job_get_result (rig->jobs[i], 0)->data;
    for (int y = 0; y < SIDE; y++)
      for (int x = 0; x < SIDE; x++)
        right &= out[y * SIDE + x] ==
            MAX (
                rig->frames[i][y][MIN (x + 2, SIDE - 1)], rig->frames[i][MIN (y + 2, SIDE - 1)][x]);
  }
  return right;
}

static MsdagPlan *
plan_branches (MsdagBackend backend, guint batch_size)
{
  MsdagPlanOptions options = { backend, .streams = 2, .batch_size = batch_size };
  return make_plan (branches, INPUT, options);
}

static void
test_batches_fill_under_a_timeout (void)
{
  g_auto (Rig) rig = { 0 };
  MsdagEngineStats stats = { 0 };

  rig_run (
      &rig, plan_branches (tested_backend (), 5), (MsdagEngineOptions){ TRUE, G_MAXINT64 / 4 });
  msdag_engine_add_stats (rig.engine, &stats);
  g_assert_cmpuint (stats.batches, ==, FRAMES / 5);
  msdag_engine_close_batch (rig.engine);
  g_assert_true (branches_are_right (&rig));
}

static void
test_jobs_outlive_their_engine (void)
{
  g_auto (Rig) rig = { 0 };
  g_autoptr (GError) error = NULL;

  rig_run (
      &rig, plan_branches (tested_backend (), 5), (MsdagEngineOptions){ TRUE, G_MAXINT64 / 4 });
  g_clear_pointer (&rig.engine, msdag_engine_free);
  g_assert_true (msdag_job_wait (rig.jobs[9], NULL));
  g_assert_false (msdag_job_wait (rig.jobs[10], &error));
  g_assert_nonnull (error);
}

static void
remove_last_wait (MsdagPlan *plan)
{
  MsdagPlacement *place = plan->schedule->tasks + plan->schedule->n_tasks;

  do
    g_assert_true (place-- > plan->schedule->tasks);
  while (place->n_waits == 0);
  place->n_waits--;
}

/* Of several random legal orders, how many give a wrong picture. */
static guint
count_wrong_orders (gboolean as_graph, gboolean damaged)
{
  guint wrong = 0;

  for (guint seed = 1; seed <= SEEDS; seed++) {
    g_autofree char *text = g_strdup_printf ("%u", seed);
    g_auto (Rig) rig = { 0 };
    MsdagPlan *plan = plan_branches (MSDAG_BACKEND_CPU, 1);

    if (damaged)
      remove_last_wait (plan);
    g_assert_cmpint (msdag_plan_verify (plan, NULL), ==, !damaged);
    g_setenv ("MSDAG_CPU_SHUFFLE", text, TRUE);
    rig_run (&rig, plan, (MsdagEngineOptions){ as_graph });
    wrong += !branches_are_right (&rig);
  }
  return wrong;
}

static void
test_a_missing_wait_shows (gconstpointer as_graph)
{
  g_assert_cmpuint (count_wrong_orders (GPOINTER_TO_INT (as_graph), FALSE), ==, 0);
  g_assert_cmpuint (count_wrong_orders (GPOINTER_TO_INT (as_graph), TRUE), >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/engine/batches-fill-under-a-timeout", test_batches_fill_under_a_timeout);
  g_test_add_func ("/engine/jobs-outlive-their-engine", test_jobs_outlive_their_engine);
  g_test_add_data_func (
      "/engine/a-missing-wait-shows/in-a-graph", GINT_TO_POINTER (TRUE), test_a_missing_wait_shows);
  g_test_add_data_func ("/engine/a-missing-wait-shows/on-streams", GINT_TO_POINTER (FALSE),
      test_a_missing_wait_shows);
  return g_test_run ();
}
