/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns questions about jobs into requests to the workers, and remembers the replies. */
#include "bench.h"

#include "measure.h"

#include <math.h>

const char *const input_names[] = { "pool", "pageable", NULL };

/* Also holds the context open for the measurements that follow in that process. */
static char *
ask_for_card (Worker *worker)
{
  g_autoptr (GstStructure) request = gst_structure_new_empty ("card");
  g_autoptr (GstStructure) reply = worker_ask (worker, request);
  return g_strdup (gst_structure_get_string (reply, "card"));
}

void
bench_start (Bench *bench)
{
  bench->replies =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) gst_structure_free);
  bench->remembered = gst_structure_new_empty ("figures");
  bench->card = ask_for_card (&bench->worker);
  report_init (&bench->report);
}

gboolean
bench_finish (Bench *bench)
{
  if (worker_interrupted)
    report_failure (&bench->report, "the benchmark", "it was interrupted");
  gboolean clean = bench->report.failures->len == 0;
  worker_stop (&bench->worker);
  worker_stop (&bench->cupy);
  report_finish (&bench->report, bench->card);
  g_hash_table_unref (bench->replies);
  gst_structure_free (bench->remembered);
  g_free (bench->card);
  return clean;
}

gboolean
bench_wants (const Bench *bench, Input input)
{
  return !bench->only || g_str_equal (bench->only, input_names[input]);
}

gboolean
bench_has_cuda_memory (const Bench *bench)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find ("msdagbin");
  g_autoptr (GstCaps) caps = gst_caps_from_string (CUDA_VIDEO);
  g_autoptr (GstElementFactory) upload = gst_element_factory_find ("cudaupload");
  return bench->rehearse ||
      (bench->card && upload && factory && gst_element_factory_can_src_any_caps (factory, caps));
}

static void
shorten (GstStructure *video, const char *side, int factor)
{
  int length;
  if (gst_structure_get_int (video, side, &length))
    gst_structure_set (video, side, G_TYPE_INT, length / factor, NULL);
}

/* Gives the request a job's caps, which may be NULL, or those of its rehearsal. */
static void
set_caps (const Bench *bench, GstStructure *request, const char *field, const char *text)
{
  g_autofree char *stand_in = NULL;
  if (text && bench->rehearse &&
      (g_str_has_prefix (text, CUDA_VIDEO) || gst_structure_has_name (request, "turns"))) {
    g_autoptr (GstCaps) caps = gst_caps_from_string (text);
    gst_caps_set_features (caps, 0, NULL);
    shorten (gst_caps_get_structure (caps, 0), "width", bench->rehearse);
    shorten (gst_caps_get_structure (caps, 0), "height", bench->rehearse);
    stand_in = gst_caps_to_string (caps);
  }
  if (text)
    gst_structure_set (request, field, G_TYPE_STRING, stand_in ? stand_in : text, NULL);
}

static GstStructure *
request_new (const Bench *bench, const char *kind, const Job *job, Input input, const char *label)
{
  g_autofree char *title = g_strjoin (" ", job->name, kind, input_names[input], label, NULL);
  GstStructure *request = gst_structure_new (kind, "title", G_TYPE_STRING, g_strchomp (title),
      "job", G_TYPE_STRING, job->name, "pool", G_TYPE_INT, input == INPUT_POOL, "instances",
      G_TYPE_INT, 1, "seconds", G_TYPE_DOUBLE, bench->seconds, "size", G_TYPE_INT, (int) job->size,
      "on-device", G_TYPE_INT, job_is_on_device (job), NULL);
  set_caps (bench, request, "in-caps", job->in_caps);
  set_caps (bench, request, "out-caps", job->out_caps);
  set_caps (bench, request, "pad-caps", job->pad_caps);
  if (job->pads)
    gst_structure_set (request, "pads", G_TYPE_STRING, job->pads, NULL);
  return request;
}

static char *
join_settings (const Bench *bench, const char *properties)
{
  return g_strstrip (g_strjoin (" ", bench->settings, properties, NULL));
}

static char *
describe_job (const Bench *bench, const Job *job)
{
  g_autofree char *pipelines = g_build_filename (bench->source, "pipelines", NULL);
  return job_describe (job, pipelines);
}

char *
bench_describe (const Bench *bench, const Job *job, const char *properties)
{
  g_autofree char *graph = describe_job (bench, job);
  g_autofree char *settings = join_settings (bench, properties);
  return g_strdup_printf (
      "msdagbin name=subject backend=%s %s %s", bench->card ? "cuda" : "cpu", graph, settings);
}

GstStructure *
bench_request (
    const Bench *bench, const char *kind, const Job *job, Input input, const char *properties)
{
  g_autofree char *graph = describe_job (bench, job);
  g_autofree char *settings = join_settings (bench, properties);
  g_autofree char *elements = bench_describe (bench, job, properties);
  g_autofree char *reference =
      g_strdup_printf ("msdagbin name=subject backend=cpu fuse=false %s", graph);
  GstStructure *request = request_new (bench, kind, job, input, settings);
  gst_structure_set (
      request, "elements", G_TYPE_STRING, elements, "reference", G_TYPE_STRING, reference, NULL);
  return request;
}

const GstStructure *
bench_ask (Bench *bench, Worker *worker, GstStructure *request)
{
  g_autoptr (GstStructure) owned = request;
  g_autofree char *key = gst_structure_to_string (request);
  GstStructure *reply = g_hash_table_lookup (bench->replies, key);
  if (reply)
    return reply;
  if (worker_interrupted) {
    reply = gst_structure_new_empty ("reply");
    g_hash_table_insert (bench->replies, g_steal_pointer (&key), reply);
    return reply;
  }
  if (worker == &bench->worker && !worker->process && bench->card)
    g_free (ask_for_card (worker));

  gint64 start = stream_now ();
  reply = worker_ask (worker, request);
  g_hash_table_insert (bench->replies, g_steal_pointer (&key), reply);
  const char *title = gst_structure_get_string (request, "title");
  const char *error = gst_structure_get_string (reply, "error");
  g_autofree char *figure = g_strdup_printf ("%g", measure_get (reply, "value"));
  g_printerr ("%s: %s (%.1f s)\n", title, error ? error : figure, (stream_now () - start) / 1e9);
  if (error)
    report_failure (&bench->report, title, error);
  return reply;
}

double
bench_bus_limit (Bench *bench, const Job *job)
{
  return measure_get (g_hash_table_lookup (bench->replies, job->name), "value");
}

/* Files the bus limit of what `rate` moved under the job's name. */
static void
measure_bus_limit (Bench *bench, const Job *job, const GstStructure *rate)
{
  if (g_hash_table_contains (bench->replies, job->name) || !gst_structure_has_field (rate, "up"))
    return;
  GstStructure *request = request_new (bench, "bus", job, INPUT_POOL, "");
  measure_set (request, "up", measure_get (rate, "up"));
  measure_set (request, "down", measure_get (rate, "down"));
  const GstStructure *reply = bench_ask (bench, &bench->worker, request);
  g_hash_table_insert (bench->replies, g_strdup (job->name), gst_structure_copy (reply));
}

double
bench_rate (Bench *bench, const Job *job, Input input, const char *properties, guint instances)
{
  if (!bench_wants (bench, input))
    return NAN;
  GstStructure *request = bench_request (bench, "rate", job, input, properties);
  gst_structure_set (request, "instances", G_TYPE_INT, instances, NULL);
  const GstStructure *reply = bench_ask (bench, &bench->worker, request);

  g_autofree char *settings = join_settings (bench, properties);
  gboolean crosses_bus =
      bench->card && !job_is_on_device (job) && !strstr (settings, "backend=cpu");
  if (crosses_bus)
    measure_bus_limit (bench, job, reply);
  g_autofree char *name =
      instances > 1 ? g_strdup_printf ("%s, %u at once", job->name, instances) : NULL;
  report_rate (&bench->report, name ? name : job->name, input_names[input], settings, reply,
      crosses_bus ? bench_bus_limit (bench, job) : NAN);
  return measure_get (reply, "value");
}

double
bench_peer (Bench *bench, const char *kind, const Job *job, Input input, const char *elements)
{
  g_autoptr (GstElementFactory) nvcodec = gst_element_factory_find ("cudaconvertscale");
  if (!bench->peers || (strstr (elements, "cudaconvertscale") && !nvcodec))
    return NAN;
  /* nvcodec's best has CUDA memory at both ends, which are mapped as if they were the host's. */
  GstStructure *request = request_new (bench, kind, job, input, elements);
  gst_structure_set (request, "elements", G_TYPE_STRING, elements, "cuda-caps", G_TYPE_INT,
      g_str_equal (elements, "cudaconvertscale"), NULL);
  return measure_get (bench_ask (bench, &bench->worker, request), "value");
}

double
bench_cupy (Bench *bench, const Job *job)
{
  if (!bench->peers || !bench->card)
    return NAN;
  GstStructure *request = request_new (bench, "cupy", job, INPUT_POOL, "");
  return measure_get (bench_ask (bench, &bench->cupy, request), "value");
}

double
bench_npp (Bench *bench, const Job *job)
{
  if (!bench->peers || !bench->card)
    return NAN;
  GstStructure *request = request_new (bench, "npp", job, INPUT_POOL, "");
  return measure_get (bench_ask (bench, &bench->worker, request), "value");
}

void
bench_remember (Bench *bench, const char *job, const char *what, double figure)
{
  g_autofree char *key = g_strjoin (" ", job, what, bench->settings, NULL);
  measure_set (bench->remembered, key, figure);
}

double
bench_recall (const Bench *bench, const char *job, const char *what)
{
  g_autofree char *key = g_strjoin (" ", job, what, bench->settings, NULL);
  return measure_get (bench->remembered, key);
}

void
bench_target (Bench *bench, const Job *job, const char *what, const char *unit, double figure,
    const char *against_what, double against, Bound bound, double ratio)
{
  g_autofree char *title = g_strconcat (job ? job->name : "", job ? ", " : "", what,
      *bench->settings ? ", " : "", bench->settings, NULL);
  report_target (&bench->report, title, unit, figure, against_what, against, bound, ratio);
}

double
bench_against_bus (Bench *bench, const Job *job, double ratio)
{
  const double rate = bench_rate (bench, job, INPUT_POOL, "", 1);
  if (bench_wants (bench, INPUT_POOL))
    bench_target (bench, job, input_names[INPUT_POOL], "/s", rate, "bus limit",
        bench_bus_limit (bench, job), AT_LEAST, ratio);
  return rate;
}
