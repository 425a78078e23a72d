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
  bench->card = ask_for_card (&bench->worker);
  report_init (&bench->report);
}

gboolean
bench_finish (Bench *bench)
{
  gboolean clean = bench->report.failures->len == 0;
  worker_stop (&bench->worker);
  worker_stop (&bench->cupy);
  report_finish (&bench->report, bench->card);
  g_hash_table_unref (bench->replies);
  g_free (bench->card);
  return clean;
}

gboolean
bench_wants (const Bench *bench, Input input)
{
  return !bench->only || g_str_equal (bench->only, input_names[input]);
}

static GstStructure *
request_new (const Bench *bench, const char *kind, const Job *job, Input input, const char *label)
{
  g_autofree char *title = g_strjoin (" ", job->name, kind, input_names[input], label, NULL);
  return gst_structure_new (kind, "title", G_TYPE_STRING, g_strchomp (title), "job", G_TYPE_STRING,
      job->name, "pool", G_TYPE_INT, input == INPUT_POOL, "instances", G_TYPE_INT, 1, "seconds",
      G_TYPE_DOUBLE, bench->seconds, NULL);
}

static char *
join_settings (const Bench *bench, const char *properties)
{
  return g_strstrip (g_strjoin (" ", bench->settings, properties, NULL));
}

GstStructure *
bench_request (
    const Bench *bench, const char *kind, const Job *job, Input input, const char *properties)
{
  g_autofree char *pipelines = g_build_filename (bench->source, "pipelines", NULL);
  g_autofree char *graph = job_describe (job, pipelines);
  g_autofree char *settings = join_settings (bench, properties);
  g_autofree char *elements = g_strdup_printf (
      "msdagbin name=subject backend=%s %s %s", bench->card ? "cuda" : "cpu", graph, settings);
  g_autofree char *reference = g_strdup_printf ("msdagbin backend=cpu fuse=false %s", graph);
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
      bench->card && !g_str_has_prefix (job->name, "cuda-") && !strstr (settings, "backend=cpu");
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
