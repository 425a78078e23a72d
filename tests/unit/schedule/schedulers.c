/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The three schedulers and the four relations, on graphs whose answers are known. */
#include "schedule/schedule.h"

static MsdagTaskGraph *
new_ten_task_example (void)
{
  static const double costs[10][3] = { { 14, 16, 9 }, { 13, 19, 18 }, { 11, 13, 19 }, { 13, 8, 17 },
    { 12, 13, 10 }, { 13, 16, 9 }, { 7, 15, 11 }, { 5, 11, 14 }, { 18, 12, 20 }, { 21, 7, 16 } };
  static const guint edges[][3] = { { 1, 2, 18 }, { 1, 3, 12 }, { 1, 4, 9 }, { 1, 5, 11 },
    { 1, 6, 14 }, { 2, 8, 19 }, { 2, 9, 16 }, { 3, 7, 23 }, { 4, 8, 27 }, { 4, 9, 23 },
    { 5, 9, 13 }, { 6, 8, 15 }, { 7, 10, 17 }, { 8, 10, 11 }, { 9, 10, 13 } };
  MsdagTaskGraph *graph = msdag_task_graph_new ();

  for (guint i = 0; i < G_N_ELEMENTS (costs); i++) {
    msdag_task_graph_add_task (graph, "task", 0);
    msdag_task_graph_set_costs (graph, costs[i], 3);
  }
  for (guint i = 0; i < G_N_ELEMENTS (edges); i++)
    msdag_task_graph_add_edge (graph, edges[i][0] - 1, edges[i][1] - 1, edges[i][2]);
  return graph;
}

/* Tasks are letters from 'a' with one digit of cost each, and edges are pairs: "ab ac". */
static MsdagTaskGraph *
new_graph (const char *costs, const char *edges)
{
  MsdagTaskGraph *graph = msdag_task_graph_new ();
  g_auto (GStrv) pairs = g_strsplit (edges, " ", -1);

  for (; *costs; costs++)
    msdag_task_graph_add_task (graph, "task", *costs - '0');
  for (char **pair = pairs; *pair; pair++)
    msdag_task_graph_add_edge (graph, (*pair)[0] - 'a', (*pair)[1] - 'a', 0);
  return graph;
}

static void
test_heft_gives_the_published_schedule (void)
{
  static const double published[10][3] = { { 2, 0, 9 }, { 0, 27, 40 }, { 2, 9, 28 }, { 1, 18, 26 },
    { 2, 28, 38 }, { 1, 26, 42 }, { 2, 38, 49 }, { 0, 57, 62 }, { 1, 56, 68 }, { 1, 73, 80 } };
  g_autoptr (MsdagTaskGraph) graph = new_ten_task_example ();
  g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, MSDAG_SCHEDULER_HEFT, 0);

  g_assert_cmpfloat (schedule->makespan, ==, 80);
  for (guint i = 0; i < 10; i++) {
    g_assert_cmpfloat (schedule->tasks[i].stream, ==, published[i][0]);
    g_assert_cmpfloat (schedule->tasks[i].start, ==, published[i][1]);
    g_assert_cmpfloat (schedule->tasks[i].end, ==, published[i][2]);
  }
}

static void
test_example_takes_76_on_streams_and_170_in_series (void)
{
  static const guint layers[10] = { 0, 0, 0, 0, 0, 0, 0, 1, 1, 2 };
  static const guint branches[10] = { 0, 1, 2, 3, 4, 5, 2, 6, 7, 8 };
  g_autoptr (MsdagTaskGraph) graph = new_ten_task_example ();
  g_autoptr (MsdagSchedule) streams = msdag_schedule_new (graph, MSDAG_SCHEDULER_MSDAG, 0);
  g_autoptr (MsdagSchedule) series = msdag_schedule_new (graph, MSDAG_SCHEDULER_SERIAL, 0);

  g_assert_cmpfloat (streams->makespan, ==, 76);
  g_assert_cmpuint (streams->n_streams, ==, 5);
  g_assert_cmpfloat (series->makespan, ==, 170);
  g_assert_cmpuint (series->n_streams, ==, 1);
  for (guint i = 0; i < 10; i++) {
    g_assert_cmpuint (streams->tasks[i].layer, ==, layers[i]);
    g_assert_cmpuint (streams->tasks[i].branch, ==, branches[i]);
    g_assert_cmpuint (series->order[i], ==, i);
  }
}

/* The second processor waits until 11 for task 1's input, and task 2 ranks last. */
static void
test_heft_inserts_into_a_gap (void)
{
  static const double costs[3][2] = { { 1, 99 }, { 99, 5 }, { 50, 4 } };
  g_autoptr (MsdagTaskGraph) graph = msdag_task_graph_new ();

  for (guint i = 0; i < 3; i++) {
    msdag_task_graph_add_task (graph, "task", 0);
    msdag_task_graph_set_costs (graph, costs[i], 2);
  }
  msdag_task_graph_add_edge (graph, 0, 1, 10);

  g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, MSDAG_SCHEDULER_HEFT, 0);
  g_assert_cmpfloat (schedule->tasks[1].start, ==, 11);
  g_assert_cmpuint (schedule->tasks[2].stream, ==, 1);
  g_assert_cmpfloat (schedule->tasks[2].start, ==, 0);
  g_assert_cmpfloat (schedule->makespan, ==, 16);
  g_assert_cmpuint (schedule->order[2], ==, 1);
}

static void
test_accesses_give_the_four_relations (void)
{
  static const gboolean writes[] = { TRUE, FALSE, FALSE, TRUE, FALSE };
  g_autoptr (MsdagTaskGraph) graph = msdag_task_graph_new ();
  g_autoptr (GString) found = g_string_new (NULL);
  guint n_edges;

  for (guint i = 0; i < G_N_ELEMENTS (writes); i++) {
    msdag_task_graph_add_task (graph, "task", 1);
    msdag_task_graph_add_access (graph, 7, writes[i]);
  }

  const MsdagEdge *edges = msdag_task_graph_get_edges (graph, &n_edges);
  for (guint i = 0; i < n_edges; i++)
    g_string_append_printf (
        found, "%u%u %s,", edges[i].from, edges[i].to, msdag_relation_names[edges[i].relation]);
  g_assert_cmpstr (found->str, ==, "01 flow,02 flow,12 input,03 output,13 anti,23 anti,34 flow,");

  /* Only the two readers may run together. */
  g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, MSDAG_SCHEDULER_MSDAG, 0);
  g_assert_cmpfloat (schedule->makespan, ==, 4);
}

static void
test_many_readers_make_few_edges (void)
{
  g_autoptr (MsdagTaskGraph) graph = msdag_task_graph_new ();
  guint n_edges;

  for (guint i = 0; i < 1000; i++) {
    msdag_task_graph_add_task (graph, "reader", 1);
    msdag_task_graph_add_access (graph, 0, FALSE);
  }
  msdag_task_graph_get_edges (graph, &n_edges);
  g_assert_cmpuint (n_edges, ==, 999);
}

static void
test_join_continues_its_most_critical_predecessor (void)
{
  g_autoptr (MsdagTaskGraph) graph = new_graph ("2531", "ad bd cd");
  g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, MSDAG_SCHEDULER_MSDAG, 0);

  g_assert_cmpuint (schedule->tasks[3].stream, ==, schedule->tasks[1].stream);
  g_assert_cmpuint (schedule->tasks[3].n_waits, ==, 2);
  g_assert_false (schedule->tasks[1].signals);
}

static void
test_free_stream_takes_the_longest_path (void)
{
  g_autoptr (MsdagTaskGraph) graph = new_graph ("3315", "cd");
  g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, MSDAG_SCHEDULER_MSDAG, 2);

  g_assert_cmpfloat (schedule->tasks[2].start, ==, 0);
  g_assert_cmpfloat (schedule->makespan, ==, 6);
}

static void
test_streams_that_do_not_help_are_left_out (void)
{
  g_autoptr (MsdagTaskGraph) graph = new_graph ("92222", "");

  for (MsdagScheduler s = MSDAG_SCHEDULER_MSDAG; s <= MSDAG_SCHEDULER_HEFT; s++) {
    g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, s, 32);

    g_assert_cmpfloat (schedule->makespan, ==, 9);
    g_assert_cmpuint (schedule->n_streams, ==, 2);
  }
}

static void
test_empty_graph (void)
{
  g_autoptr (MsdagTaskGraph) graph = msdag_task_graph_new ();

  for (MsdagScheduler s = 0; msdag_scheduler_names[s]; s++) {
    g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (graph, s, 4);

    g_assert_cmpuint (schedule->n_streams, ==, 0);
    g_assert_cmpfloat (schedule->makespan, ==, 0);
  }
}

static void
test_cycle_is_found_without_its_tail (void)
{
  g_autoptr (MsdagTaskGraph) acyclic = new_graph ("1111", "dc cb ba db");
  g_autoptr (MsdagTaskGraph) cyclic = new_graph ("11111", "eb bc cd db da");
  g_autoptr (GArray) cycle = msdag_task_graph_find_cycle (cyclic);

  g_assert_null (msdag_task_graph_find_cycle (acyclic));
  g_assert_cmpmem (
      cycle->data, cycle->len * sizeof (guint), ((guint[]){ 3, 1, 2 }), 3 * sizeof (guint));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/heft/published-schedule", test_heft_gives_the_published_schedule);
  g_test_add_func ("/heft/insertion", test_heft_inserts_into_a_gap);
  g_test_add_func ("/msdag/example", test_example_takes_76_on_streams_and_170_in_series);
  g_test_add_func ("/msdag/join", test_join_continues_its_most_critical_predecessor);
  g_test_add_func ("/msdag/longest-path-first", test_free_stream_takes_the_longest_path);
  g_test_add_func ("/streams/no-more-than-help", test_streams_that_do_not_help_are_left_out);
  g_test_add_func ("/graph/four-relations", test_accesses_give_the_four_relations);
  g_test_add_func ("/graph/many-readers", test_many_readers_make_few_edges);
  g_test_add_func ("/graph/empty", test_empty_graph);
  g_test_add_func ("/graph/cycle", test_cycle_is_found_without_its_tail);
  return g_test_run ();
}
