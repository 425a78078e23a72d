/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The 4K jobs, whose frames stay in CUDA memory: against NPP, and against the plan's estimate. */
#include "resident.h"

#include "measure.h"
#include "npp-calls.h"

#include <math.h>

/* NPP's box is so slow that it would flatter the mean. */
#define NOT_IN_THE_MEAN "4k-box15"

void
resident_run (Bench *bench, const Job *job)
{
  if (!bench_wants (bench, INPUT_POOL))
    return;
  const double ours =
      bench_has_cuda_memory (bench) ? 1e6 / bench_rate (bench, job, INPUT_POOL, "", 1) : NAN;

  if (npp_has_job (job->name)) {
    const double theirs = bench_npp (bench, job);
    bench_target (bench, job, "a frame", " µs", ours, "NPP", theirs, AT_MOST, 1);
    bench_remember (bench, job->name, "ours", ours);
    bench_remember (bench, job->name, "NPP", theirs);
  }
  const GstStructure *estimate =
      bench_ask (bench, &bench->worker, bench_request (bench, "estimate", job, INPUT_POOL, ""));
  bench_target (bench, job, "the plan's estimate", " µs", measure_get (estimate, "value"),
      "the measured time", ours, WITHIN, 2);
}

void
resident_run_mean (Bench *bench, const Job *job)
{
  double our_logs = 0, their_logs = 0;
  int count = 0, all = 0;
  for (job = jobs; job->name; job++) {
    if (!npp_has_job (job->name) || g_str_equal (job->name, NOT_IN_THE_MEAN))
      continue;
    const double ours = bench_recall (bench, job->name, "ours");
    const double theirs = bench_recall (bench, job->name, "NPP");
    all++;
    if (!isnan (ours / theirs)) {
      our_logs += log (ours);
      their_logs += log (theirs);
      count++;
    }
  }
  g_autofree char *what = count == all || count == 0
      ? g_strdup ("4K jobs without box, geometric mean")
      : g_strdup_printf ("only %d of the %d 4K jobs without box, geometric mean", count, all);
  bench_target (bench, NULL, what, "/s", 1e6 / exp (our_logs / count), "NPP",
      1e6 / exp (their_logs / count), AT_LEAST, 2.5);
}
