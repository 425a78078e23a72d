/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each part of the benchmark: its measurements, and the ratios that they are held to. */
#include "targets.h"

#include "measure.h"
#include "models.h"
#include "pictures.h"
#include "resident.h"
#include "schedulers.h"

#include <glib/gstdio.h>
#include <math.h>

#define NVCODEC_BEST "cudaconvertscale"
#define START_RUNS 3

static void
rate_target (Bench *bench, const Job *job, Input input, double rate, const char *against_what,
    double against, double ratio)
{
  if (bench_wants (bench, input))
    bench_target (
        bench, job, input_names[input], "/s", rate, against_what, against, AT_LEAST, ratio);
}

typedef struct {
  double pool, pageable;
} Rates;

/* Both kinds of input; the pool's rate is held to `of_bus` times the bus limit, if that is set. */
static Rates
measure_job (Bench *bench, const Job *job, double of_bus)
{
  Rates rates;
  rates.pool = bench_rate (bench, job, INPUT_POOL, "", 1);
  rates.pageable = bench_rate (bench, job, INPUT_PAGEABLE, "", 1);
  if (of_bus > 0)
    rate_target (
        bench, job, INPUT_POOL, rates.pool, "bus limit", bench_bus_limit (bench, job), of_bus);
  return rates;
}

static void
against_nvcodec (Bench *bench, const Job *job, double rate, double ratio)
{
  if (bench_wants (bench, INPUT_POOL))
    rate_target (bench, job, INPUT_POOL, rate, "nvcodec at its best",
        bench_peer (bench, "rate", job, INPUT_POOL, NVCODEC_BEST), ratio);
}

static void
against_cupy (Bench *bench, const Job *job, double rate, double ratio)
{
  if (bench_wants (bench, INPUT_POOL))
    rate_target (
        bench, job, INPUT_POOL, rate, "CuPy on four streams", bench_cupy (bench, job), ratio);
}

static void
run_conversion (Bench *bench, const Job *job)
{
  Rates rates = measure_job (bench, job, 0.92);
  against_nvcodec (bench, job, rates.pool, 1.1);
  rate_target (
      bench, job, INPUT_PAGEABLE, rates.pageable, "bus limit", bench_bus_limit (bench, job), 0.9);
}

static void
run_edges (Bench *bench, const Job *job)
{
  against_cupy (bench, job, measure_job (bench, job, 0.92).pool, 8);
}

static void
run_small (Bench *bench, const Job *job)
{
  against_nvcodec (bench, job, measure_job (bench, job, 0).pool, 2.2);
}

static void
run_detector (Bench *bench, const Job *job)
{
  measure_job (bench, job, 0.92);
}

static void
run_fanout (Bench *bench, const Job *job)
{
  double rate = measure_job (bench, job, 0).pool;
  double serial = bench_rate (bench, job, INPUT_POOL, "scheduler=serial", 1);
  rate_target (bench, job, INPUT_POOL, rate, "`scheduler=serial`", serial, 2.5);
}

static void
run_signal (Bench *bench, const Job *job)
{
  against_cupy (bench, job, measure_job (bench, job, 0.75).pool, 5);
}

static void
run_transform (Bench *bench, const Job *job)
{
  against_cupy (bench, job, bench_against_bus (bench, job, 0.8), 5);
}

static void
run_pll (Bench *bench, const Job *job)
{
  double millions =
      bench_rate (bench, job, INPUT_POOL, "", 1) * job->size / sizeof (gint16[2]) / 1e6;
  bench_target (bench, job, "samples of 64 channels", " million/s", millions, "a fixed rate", 200,
      AT_LEAST, 1);
}

static void
run_packets (Bench *bench, const Job *job)
{
  double rate = measure_job (bench, job, 0).pageable;
  double singly = bench_rate (bench, job, INPUT_PAGEABLE, "batch-size=4096", 1);
  rate_target (bench, job, INPUT_PAGEABLE, rate, "a fixed rate", 100000, 1);
  rate_target (bench, job, INPUT_PAGEABLE, rate, "no gathering", singly, 2);
}

static void
run_heavy (Bench *bench, const Job *job)
{
  bench_against_bus (bench, job, 0.85);
}

static void
run_instances (Bench *bench, const Job *job)
{
  job = job_find ("motion");
  const GstStructure *one =
      bench_ask (bench, &bench->worker, bench_request (bench, "rate", job, INPUT_POOL, ""));
  bench_target (bench, job, "32 instances together", "/s",
      bench_rate (bench, job, INPUT_POOL, "", 32), "one instance", measure_get (one, "value"),
      AT_LEAST, 0.7);
}

static void
run_cuda_convert (Bench *bench, const Job *job)
{
  double rate = bench_has_cuda_memory (bench) ? bench_rate (bench, job, INPUT_POOL, "", 1) : NAN;
  bench_target (bench, NULL, "convert, CUDA memory on both sides", "/s", rate, "`cudaconvertscale`",
      bench_peer (bench, "rate", job, INPUT_POOL, NVCODEC_BEST), AT_LEAST, 1);
}

static void
run_cuda_three (Bench *bench, const Job *job)
{
  double rate = NAN, apart = NAN;
  if (bench_has_cuda_memory (bench)) {
    rate = bench_rate (bench, job, INPUT_POOL, "", 1);
    GstStructure *request = bench_request (bench, "rate", job, INPUT_POOL, "as three elements");
    const char *caps = gst_structure_get_string (request, "in-caps");
    g_autofree char *elements = g_strdup_printf (
        "msdagbin dag=\"flip_x(in)\" ! %s ! msdagbin dag=\"sqrt(in)\" ! %s ! msdagbin dag=\"1-in\"",
        caps, caps);
    gst_structure_set (request, "elements", G_TYPE_STRING, elements, NULL);
    apart = measure_get (bench_ask (bench, &bench->worker, request), "value");
  }
  bench_target (bench, NULL, "three operators in one graph, CUDA memory", "/s", rate,
      "three elements", apart, AT_LEAST, 2);
}

static void
run_latency (Bench *bench, const Job *job)
{
  job = job_find ("swizzle");
  const GstStructure *reply =
      bench_ask (bench, &bench->worker, bench_request (bench, "latency", job, INPUT_POOL, ""));
  double median = measure_get (reply, "value");
  bench_target (bench, job, "median latency", " µs", median, "nvcodec at its best",
      bench_peer (bench, "latency", job, INPUT_POOL, NVCODEC_BEST), AT_MOST, 0.85);
  bench_target (bench, job, "99th percentile of latency", " µs", measure_get (reply, "p99"),
      "the median", median, AT_MOST, 1.5);
}

static void
against_videoconvert (Bench *bench, guint threads)
{
  const Job *job = job_find ("convert");
  g_autofree char *ours = g_strdup_printf ("backend=cpu threads=%u", threads);
  g_autofree char *theirs = g_strdup_printf ("videoconvert n-threads=%u", threads);
  g_autofree char *what = g_strdup_printf ("CPU back end, `threads=%u`", threads);
  double rate = bench_rate (bench, job, INPUT_PAGEABLE, ours, 1);
  bench_target (bench, job, what, "/s", rate, "`videoconvert`, as many threads",
      bench_peer (bench, "rate", job, INPUT_PAGEABLE, theirs), AT_LEAST, 1);
}

static void
run_cpu (Bench *bench, const Job *job)
{
  against_videoconvert (bench, 1);
  if (g_get_num_processors () > 1)
    against_videoconvert (bench, g_get_num_processors ());
}

static void
remove_tree (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name (folder));) {
    g_autofree char *child = g_build_filename (path, name, NULL);
    remove_tree (child);
  }
  g_remove (path);
}

/* Seconds from spawning a process to its first frame. */
static double
time_start (Bench *bench, const Job *job, const char *cache)
{
  g_auto (Worker) worker = { bench->worker.command, cache, bench->worker.timeout };
  GstStructure *request = bench_request (bench, "first-frame", job, INPUT_POOL, "");
  measure_set (request, "since", stream_now ());
  return measure_get (bench_ask (bench, &worker, request), "value");
}

static void
run_start (Bench *bench, const Job *job)
{
  job = job_find ("edges");
  double empty[START_RUNS], warm[START_RUNS];
  for (int run = 0; run < START_RUNS; run++) {
    g_autofree char *cache = g_dir_make_tmp ("msdag-benchmark-XXXXXX", NULL);
    empty[run] = cache ? time_start (bench, job, cache) : NAN;
    warm[run] = cache ? time_start (bench, job, cache) : NAN;
    if (cache)
      remove_tree (cache);
  }
  bench_target (bench, job, "start to first frame, empty cache", " s",
      measure_quantile (empty, START_RUNS, 0.5), "a fixed time", 1.5, AT_MOST, 1);
  bench_target (bench, job, "start to first frame, warm cache", " s",
      measure_quantile (warm, START_RUNS, 0.5), "a fixed time", 0.5, AT_MOST, 1);
}

static double
time_planning (Bench *bench, int nodes)
{
  GstStructure *request = gst_structure_new (
      "planning", "title", G_TYPE_STRING, "planning", "nodes", G_TYPE_INT, nodes, NULL);
  return 1e3 * measure_get (bench_ask (bench, &bench->worker, request), "value");
}

static void
run_planning (Bench *bench, const Job *job)
{
  double few = time_planning (bench, 100);
  bench_target (bench, NULL, "planning 1,000 nodes", " ms", time_planning (bench, 1000),
      "100 nodes", few, AT_MOST, 15);
}

static void
run_memory (Bench *bench, const Job *job)
{
  g_auto (Worker) worker = { bench->worker.command, NULL, 10 * bench->worker.timeout };
  const GstStructure *reply =
      bench_ask (bench, &worker, bench_request (bench, "memory", job, INPUT_PAGEABLE, ""));
  bench_target (bench, NULL, "resident memory after ten million buffers", " MB",
      measure_get (reply, "value") / 1e6, "after one million", measure_get (reply, "earlier") / 1e6,
      AT_MOST, 1.01);
}

const Part parts[] = {
  { "convert", run_conversion },
  { "swizzle", run_conversion },
  { "shrink", run_conversion },
  { "edges", run_edges },
  { "small", run_small },
  { "detector", run_detector },
  { "fanout", run_fanout },
  { "spectrum", run_signal },
  { "packets", run_packets },
  { "fm", run_signal },
  { "lens", run_heavy },
  { "raw-camera", run_heavy },
  { "thermal", run_heavy },
  { "motion", run_heavy },
  { "blur8", run_heavy },
  { "long-filter", run_heavy },
  { "channelize64", run_transform },
  { "channelize1024", run_transform },
  { "stft", run_transform },
  { "pll", run_pll },
  { "tool-overlay", pictures_run_tool },
  { "tool-crop", pictures_run_tool },
  { "tool-warp", pictures_run_tool },
  { "tool-rotate", pictures_run_tool },
  { "tool-lut3d", pictures_run_lut3d },
  { "tool-equalize", pictures_run_tool },
  { "tool-otsu", pictures_run_tool },
  { "tool-clahe", pictures_run_tool },
  { "tool-bilateral", pictures_run_tool },
  { "mosaic", pictures_run_mosaic },
  { "cuda-mosaic", pictures_run_cuda_mosaic },
  { "instances", run_instances },
  { "cuda-convert", run_cuda_convert },
  { "cuda-three", run_cuda_three },
  { "4k-convert", resident_run },
  { "4k-edges", resident_run },
  { "4k-blur2", resident_run },
  { "4k-blur8", resident_run },
  { "4k-convolve7", resident_run },
  { "4k-median1", resident_run },
  { "4k-median2", resident_run },
  { "4k-harris", resident_run },
  { "4k-bilateral", resident_run },
  { "4k-demosaic", resident_run },
  { "4k-cubic", resident_run },
  { "4k-area", resident_run },
  { "4k-dilate7", resident_run },
  { "4k-box15", resident_run },
  { "4k-mean", resident_run_mean },
  { "schedulers", schedulers_run_all },
  { "ten-kernels-small", schedulers_run },
  { "ten-kernels-cuda", schedulers_run },
  { "ten-kernels-cuda-small", schedulers_run },
  { "faces", models_run_faces },
  { "two-models", models_run_two },
  { "latency", run_latency },
  { "cpu", run_cpu },
  { "start", run_start },
  { "planning", run_planning },
  { "memory", run_memory },
  { NULL },
};
