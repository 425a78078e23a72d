/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times the MS-DAG mapping and the verifier on 10,000 and 100,000 tasks, in CPU time, and prints
 * the result as JSON. Fails if ten times the tasks take more than 15 times as long to map. */
#include "schedule/verify.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define FEW 10000
#define MANY 100000
#define TARGET 15
#define STREAMS 8
#define REACH 64
#define ROUNDS 7

typedef struct {
  MsdagTaskGraph *graph;
  GArray *accesses;
  const char **names;
  double map_seconds, verify_seconds; /* the least so far */
} Job;

static double
get_cpu_seconds (void)
{
  return (double) clock () / CLOCKS_PER_SEC;
}

/* Each task reads one to three of the last REACH results, and writes its own. */
static Job
make_job (guint n_tasks)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  Job job = { msdag_task_graph_new (), g_array_new (FALSE, FALSE, sizeof (MsdagAccess)),
    g_new (const char *, n_tasks), INFINITY, INFINITY };

  for (guint task = 0; task < n_tasks; task++) {
    job.names[task] = "task";
    msdag_task_graph_add_task (job.graph, "task", g_rand_double_range (rand, 2, 100));
    for (int left = g_rand_int_range (rand, 1, 4); left >= 0; left--) {
      guint array = task + (left ? g_rand_int_range (rand, 0, REACH) : REACH);
      MsdagAccess access = { task, array, array, array + 1, left == 0 };

      msdag_task_graph_add_access (job.graph, array, access.writes);
      g_array_append_val (job.accesses, access);
    }
  }
  return job;
}

/* Both sizes are timed over as many tasks in all. On a busy machine a lone short run would escape
 * the interruptions that every long one meets. */
static void
time_job (Job *job)
{
  guint repeats = MANY / msdag_task_graph_count_tasks (job->graph);
  double mapping = 0, verifying = 0;

  for (guint i = 0; i < repeats; i++) {
    g_autoptr (GError) error = NULL;
    double start = get_cpu_seconds ();
    g_autoptr (MsdagSchedule) schedule =
        msdag_schedule_new (job->graph, MSDAG_SCHEDULER_MSDAG, STREAMS);
    double mapped = get_cpu_seconds ();

    if (!msdag_schedule_verify (schedule, job->names, (const MsdagAccess *) job->accesses->data,
            job->accesses->len, &error))
      g_error ("%s", error->message);
    verifying += get_cpu_seconds () - mapped;
    mapping += mapped - start;
  }
  job->map_seconds = fmin (job->map_seconds, mapping / repeats);
  job->verify_seconds = fmin (job->verify_seconds, verifying / repeats);
}

int
main (void)
{
  Job jobs[] = { make_job (FEW), make_job (MANY) };

  for (int round = 0; round < ROUNDS; round++) {
    time_job (&jobs[0]);
    time_job (&jobs[1]);
  }
  for (int i = 0; i < 2; i++) {
    printf ("%s{\"tasks\": %d, \"map_ms\": %.3f, \"verify_ms\": %.3f}%s\n", i ? " " : "[",
        i ? MANY : FEW, 1e3 * jobs[i].map_seconds, 1e3 * jobs[i].verify_seconds, i ? "]" : ",");
    msdag_task_graph_free (jobs[i].graph);
    g_array_unref (jobs[i].accesses);
    g_free (jobs[i].names);
  }
  return jobs[1].map_seconds > TARGET * jobs[0].map_seconds;
}
