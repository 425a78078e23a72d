/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bundles keep launch graphs around opaque tasks, and every order that the schedule has. */
#include "common.h"

#include "runtime/bundles.h"

#define MOST_TASKS 64

static MsdagPlan *
plan_unfused (const char *graph, guint streams)
{
  return make_plan (graph, "F32LE:1:48000", (MsdagPlanOptions){ .streams = streams });
}

/* By task, a bit for each task that a device would have finished before it. */
static void
find_finished (const GPtrArray *bundles, guint64 *finished)
{
  guint64 streams[MSDAG_MAX_STREAMS] = { 0 }, ends[MOST_TASKS] = { 0 };

  for (guint i = 0; i < bundles->len; i++) {
    const MsdagBundle *bundle = g_ptr_array_index (bundles, i);
    const MsdagBundledTask *tasks = (const MsdagBundledTask *) bundle->tasks->data;
    guint64 start = streams[bundle->stream];

    for (guint k = 0; k < bundle->waits->len; k++) {
      const guint other = g_array_index (bundle->waits, guint, k);

      g_assert_cmpuint (other, <, i);
      g_assert_true (((const MsdagBundle *) g_ptr_array_index (bundles, other))->signals);
      start |= ends[other];
    }
    for (guint j = 0; j < bundle->tasks->len; j++) {
      finished[tasks[j].task] = start;
      for (guint k = 0; k < tasks[j].after->len; k++) {
        const guint other = tasks[g_array_index (tasks[j].after, guint, k)].task;
        finished[tasks[j].task] |= finished[other] | 1ULL << other;
      }
      ends[i] |= start | 1ULL << tasks[j].task;
    }
    streams[bundle->stream] = ends[i];
  }
}

static guint
check_and_count (const MsdagPlan *plan)
{
  g_autoptr (GPtrArray) apart = msdag_bundles_new (plan, FALSE);
  g_autoptr (GPtrArray) joined = msdag_bundles_new (plan, TRUE);
  guint64 scheduled[MOST_TASKS] = { 0 }, kept[MOST_TASKS] = { 0 };
  guint tasks = 0;

  g_assert_cmpuint (plan->kernels->len, <=, MOST_TASKS);
  g_assert_cmpuint (apart->len, ==, plan->kernels->len);
  find_finished (apart, scheduled);
  find_finished (joined, kept);
  for (guint i = 0; i < plan->kernels->len; i++) {
    const MsdagPlacement *place = &plan->schedule->tasks[i];

    for (guint k = 0; k < place->n_waits; k++)
      g_assert_true (scheduled[i] >> place->waits[k] & 1);
    g_assert_cmphex (scheduled[i] & ~kept[i], ==, 0);
  }
  for (guint i = 0; i < joined->len; i++)
    tasks += ((const MsdagBundle *) g_ptr_array_index (joined, i))->tasks->len;
  g_assert_cmpuint (tasks, ==, plan->kernels->len);
  return joined->len;
}

static void
test_generated_kernels_are_one_graph (void)
{
  g_autoptr (MsdagPlan) plan = plan_unfused ("sin(in) * cos(in) + tanh(in) * exp(in)", 4);

  g_assert_cmpuint (plan->schedule->n_streams, >, 1);
  g_assert_cmpuint (check_and_count (plan), ==, 1);
}

static void
test_a_transform_has_a_graph_on_each_side (void)
{
  g_autoptr (MsdagPlan) plan =
      plan_unfused ("s = rfft(frames(sin(in) * cos(in), 60)); abs(s) * arg(s) + 1", 4);

  g_assert_cmpuint (plan->kernels->len, >, 10);
  g_assert_cmpuint (check_and_count (plan), ==, 3);
}

static void
test_a_transform_of_a_power_of_two_stays_in_the_graph (void)
{
  g_autoptr (MsdagPlan) plan = plan_unfused ("in | stft(1024, 256) | istft", 4);

  g_assert_cmpuint (check_and_count (plan), ==, 1);
}

static void
test_random_plans_keep_their_order (void)
{
  for (int round = 0; round < 200; round++) {
    g_autoptr (GString) graph = g_string_new ("a0 = fft(frames(in, 8)); sum = a0;");

    for (int i = 1; i < 12; i++)
      g_string_append_printf (graph, "a%d = %s(a%d * a%d); sum = sum + a%d;", i,
          g_test_rand_bit () ? "fft" : "conj", g_test_rand_int_range (0, i),
          g_test_rand_int_range (0, i), i);

    g_autoptr (MsdagPlan) plan =
        plan_unfused (g_string_append (graph, "sum")->str, g_test_rand_int_range (1, 9));
    g_assert_cmpuint (check_and_count (plan), <, plan->kernels->len);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/bundles/one-graph", test_generated_kernels_are_one_graph);
  g_test_add_func ("/bundles/transform", test_a_transform_has_a_graph_on_each_side);
  g_test_add_func ("/bundles/random", test_random_plans_keep_their_order);
  g_test_add_func (
      "/bundles/generated-transform", test_a_transform_of_a_power_of_two_stays_in_the_graph);
  return g_test_run ();
}
