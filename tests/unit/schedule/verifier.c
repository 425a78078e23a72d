/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The verifier on schedules made by hand, and the schedulers on random programs under it. */
#include "base/error.h"
#include "schedule/verify.h"

#include <string.h>

#define MAX_TASKS 60
#define N_PROGRAMS 150

typedef struct {
  MsdagTaskGraph *graph;
  GArray *accesses;
  const char *names[MAX_TASKS];
} Program;

static void
clear_program (Program *program)
{
  msdag_task_graph_free (program->graph);
  g_array_unref (program->accesses);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Program, clear_program)

static void
add_access (Program *program, guint task, guint array, gboolean writes)
{
  MsdagAccess access = { task, array, 100 * array, 100 * array + 100, writes };

  msdag_task_graph_add_access (program->graph, array, writes);
  g_array_append_val (program->accesses, access);
}

/* Some tasks cost nothing, and some overwrite an older array. */
static Program
make_program (guint seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  Program program = { msdag_task_graph_new (), g_array_new (FALSE, FALSE, sizeof (MsdagAccess)) };
  int n_tasks = g_rand_int_range (rand, 1, MAX_TASKS + 1);

  for (int task = 0; task < n_tasks; task++) {
    g_autofree char *name = g_strdup_printf ("t%d", task);

    msdag_task_graph_add_task (program.graph, name, g_rand_int_range (rand, 0, 12));
    program.names[task] = msdag_task_graph_get_name (program.graph, task);
    for (int reads = g_rand_int_range (rand, 0, 4); reads > 0; reads--)
      add_access (&program, task, g_rand_int_range (rand, 0, task + 1), FALSE);
    add_access (&program, task,
        g_rand_int_range (rand, 0, 5) ? task + 1 : g_rand_int_range (rand, 0, task + 1), TRUE);
  }
  return program;
}

static gboolean
verify (const Program *program, const MsdagSchedule *schedule)
{
  return msdag_schedule_verify (schedule, program->names,
      (const MsdagAccess *) program->accesses->data, program->accesses->len, NULL);
}

/* From the accesses alone, by comparing every pair. */
static double
measure_critical_path (const Program *program)
{
  const MsdagAccess *all = (const MsdagAccess *) program->accesses->data;
  double end[MAX_TASKS] = { 0 }, longest = 0;

  for (const MsdagAccess *b = all; b < all + program->accesses->len; b++) {
    double start = 0;

    for (const MsdagAccess *a = all; a->task < b->task; a++)
      if (a->array == b->array && (a->writes || b->writes))
        start = MAX (start, end[a->task]);
    end[b->task] =
        MAX (end[b->task], start + msdag_task_graph_get_cost (program->graph, b->task, MSDAG_NONE));
    longest = MAX (longest, end[b->task]);
  }
  return longest;
}

static void
check_times (const MsdagSchedule *schedule, gboolean keeps_branches)
{
  double free_at[MAX_TASKS] = { 0 };
  guint branch_stream[MAX_TASKS] = { 0 };
  guint64 used = 0;

  for (guint i = 0; i < schedule->n_tasks; i++) {
    const MsdagPlacement *place = &schedule->tasks[schedule->order[i]];

    g_assert_cmpfloat (place->start, >=, free_at[place->stream]);
    g_assert_cmpfloat (place->end, <=, schedule->makespan);
    for (guint k = 0; k < place->n_waits; k++)
      g_assert_cmpfloat (place->start, >=, schedule->tasks[place->waits[k]].end);
    if (keeps_branches && branch_stream[place->branch])
      g_assert_cmpuint (place->stream + 1, ==, branch_stream[place->branch]);
    branch_stream[place->branch] = place->stream + 1;
    free_at[place->stream] = place->end;
    used |= (guint64) 1 << place->stream;
  }
  g_assert_cmphex (used, ==, ((guint64) 1 << schedule->n_streams) - 1);
}

static guint
check_every_wait_is_needed (const Program *program, MsdagSchedule *schedule)
{
  guint n_waits = 0;

  for (guint task = 0; task < schedule->n_tasks; task++) {
    MsdagPlacement *place = &schedule->tasks[task];

    for (guint k = 0; k < place->n_waits; k++, n_waits++) {
      guint removed = place->waits[k];

      place->waits[k] = place->waits[--place->n_waits];
      g_assert_false (verify (program, schedule));
      place->waits[k] = removed;
      place->n_waits++;
    }
  }
  return n_waits;
}

static void
test_random_programs (gconstpointer data)
{
  static const guint limits[] = { 1, 2, 3, 8, 32 };
  MsdagScheduler scheduler = GPOINTER_TO_UINT (data);
  guint n_waits = 0;

  for (guint seed = 0; seed < N_PROGRAMS; seed++) {
    g_auto (Program) program = make_program (seed);
    guint limit = limits[seed % G_N_ELEMENTS (limits)];
    g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (program.graph, scheduler, limit);
    g_autoptr (MsdagSchedule) again = msdag_schedule_new (program.graph, scheduler, limit);

    g_assert_true (verify (&program, schedule));
    g_assert_cmpuint (schedule->n_streams, <=, limit);
    check_times (schedule, scheduler != MSDAG_SCHEDULER_HEFT);
    n_waits += check_every_wait_is_needed (&program, schedule);
    for (guint i = 0; i < schedule->n_tasks; i++) {
      g_assert_cmpuint (schedule->order[i], ==, again->order[i]);
      g_assert_cmpuint (schedule->tasks[i].stream, ==, again->tasks[i].stream);
    }
  }
  g_assert_cmpint (n_waits > 0, ==, scheduler != MSDAG_SCHEDULER_SERIAL);
}

static void
test_unlimited_streams_reach_the_critical_path (void)
{
  for (guint seed = 0; seed < N_PROGRAMS; seed++) {
    g_auto (Program) program = make_program (seed);
    g_autoptr (MsdagSchedule) schedule =
        msdag_schedule_new (program.graph, MSDAG_SCHEDULER_MSDAG, 0);

    g_assert_true (verify (&program, schedule));
    g_assert_cmpfloat (schedule->makespan, ==, measure_critical_path (&program));
  }
}

static void
test_join_of_more_streams_than_a_device_has (void)
{
  g_auto (Program)
      program = { msdag_task_graph_new (), g_array_new (FALSE, FALSE, sizeof (MsdagAccess)) };

  for (guint task = 0; task < MAX_TASKS; task++) {
    program.names[task] = "task";
    msdag_task_graph_add_task (program.graph, "task", 1);
    add_access (&program, task, 0, task == MAX_TASKS - 1);
  }

  g_autoptr (MsdagSchedule) schedule = msdag_schedule_new (program.graph, MSDAG_SCHEDULER_MSDAG, 0);
  g_assert_true (verify (&program, schedule));
  g_assert_cmpuint (check_every_wait_is_needed (&program, schedule), ==, MAX_TASKS - 2);
}

#define READS(task, array, begin, end)                                                             \
  {                                                                                                \
    (task) - 'a', array, begin, end, FALSE                                                         \
  }
#define WRITES(task, array, begin, end)                                                            \
  {                                                                                                \
    (task) - 'a', array, begin, end, TRUE                                                          \
  }

typedef struct {
  const char *name;
  const char *order, *streams; /* of the tasks a, b and c, with no waits */
  MsdagAccess accesses[3];
  const char *fault; /* NULL when it is safe */
} Case;

static const Case cases[] = {
  { "readers-together", "abc", "012", { READS ('a', 0, 0, 8), READS ('b', 0, 0, 8) } },
  { "disjoint-bytes", "abc", "012", { WRITES ('a', 0, 0, 8), WRITES ('b', 0, 8, 16) } },
  { "one-byte-shared", "abc", "012", { WRITES ('a', 0, 0, 9), READS ('b', 0, 8, 16) },
      "'b' may start before the end of 'a'" },
  { "write-overtakes-read", "abc", "011",
      { READS ('a', 0, 0, 8), READS ('b', 0, 0, 8), WRITES ('c', 0, 0, 8) },
      "'c' may start before the end of 'a'" },
  { "ordered-backwards", "bac", "000", { WRITES ('a', 0, 0, 8), WRITES ('b', 0, 0, 8) },
      "'b' may start before the end of 'a'" },
  { "reuse-afterwards", "abc", "000",
      { WRITES ('a', 0, 0, 8), READS ('b', 0, 0, 8), WRITES ('c', 1, 4, 12) } },
  { "reuse-by-an-earlier-task", "bca", "000",
      { WRITES ('b', 0, 0, 8), READS ('c', 0, 0, 8), WRITES ('a', 1, 4, 12) } },
  { "reuse-in-between", "abc", "000",
      { WRITES ('a', 0, 0, 8), WRITES ('b', 1, 4, 12), READS ('c', 0, 0, 8) },
      "'b' takes over memory that may still be in use by 'c'" },
  { "reuse-on-another-stream", "abc", "001",
      { WRITES ('a', 0, 0, 8), READS ('b', 0, 0, 8), WRITES ('c', 1, 0, 8) },
      "'c' takes over memory that may still be in use by 'a'" },
  { "output-over-own-input", "abc", "000",
      { WRITES ('a', 0, 0, 8), READS ('b', 0, 0, 8), WRITES ('b', 1, 0, 8) },
      "'b' takes over memory that may still be in use by 'b'" },
  { "constants-overlap", "abc", "012", { READS ('a', 0, 0, 8), READS ('b', 1, 0, 8) } },
  { "constant-overwritten", "abc", "012", { READS ('a', 0, 0, 8), WRITES ('b', 1, 7, 9) },
      "'b' takes over memory that may still be in use by 'a'" },
  { "task-runs-twice", "aab", "000", { READS ('a', 0, 0, 8) }, "each task once" },
};

static const char *const letters[] = { "a", "b", "c" };

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  MsdagPlacement tasks[3] = { 0 };
  guint order[3], n_accesses = 0;
  MsdagSchedule schedule = { 3, 3, tasks, order };
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 3; i++) {
    order[i] = test->order[i] - 'a';
    tasks[i].stream = test->streams[i] - '0';
    n_accesses += test->accesses[i].end > 0;
  }

  gboolean safe = msdag_schedule_verify (&schedule, letters, test->accesses, n_accesses, &error);
  g_assert_cmpint (safe, ==, test->fault == NULL);
  if (test->fault) {
    g_assert_error (error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL);
    g_assert_nonnull (strstr (error->message, test->fault));
  }
}

static void
test_wait_needs_an_earlier_record (void)
{
  MsdagPlacement tasks[2] = { { .stream = 0, .signals = TRUE },
    { .stream = 1, .n_waits = 1, .waits = (guint[]){ 0 } } };
  MsdagSchedule forwards = { 2, 2, tasks, (guint[]){ 0, 1 } };
  MsdagSchedule backwards = { 2, 2, tasks, (guint[]){ 1, 0 } };

  g_assert_true (msdag_schedule_verify (&forwards, letters, NULL, 0, NULL));
  g_assert_false (msdag_schedule_verify (&backwards, letters, NULL, 0, NULL));
  tasks[0].signals = FALSE;
  g_assert_false (msdag_schedule_verify (&forwards, letters, NULL, 0, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *path = g_strconcat ("/verifier/", cases[i].name, NULL);
    g_test_add_data_func (path, &cases[i], test_case);
  }
  g_test_add_func ("/verifier/wait-needs-a-record", test_wait_needs_an_earlier_record);
  for (guint i = 0; msdag_scheduler_names[i]; i++) {
    g_autofree char *path =
        g_strconcat ("/random/safe-with-no-spare-wait/", msdag_scheduler_names[i], NULL);
    g_test_add_data_func (path, GUINT_TO_POINTER (i), test_random_programs);
  }
  g_test_add_func ("/random/critical-path", test_unlimited_streams_reach_the_critical_path);
  g_test_add_func ("/wide-join", test_join_of_more_streams_than_a_device_has);
  return g_test_run ();
}
