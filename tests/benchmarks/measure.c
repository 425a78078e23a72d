/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Measures elements: rate, latency, start and memory. */
#include "measure.h"

#include "check.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define LATENCY_FRAMES 20000

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
measure_quantile (double *values, gsize count, double fraction)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[(gsize) (fraction * count)];
}

double
measure_get (const GstStructure *structure, const char *field)
{
  const GValue *value = structure ? gst_structure_get_value (structure, field) : NULL;
  GValue number = G_VALUE_INIT;
  g_value_init (&number, G_TYPE_DOUBLE);
  return value && g_value_transform (value, &number) ? g_value_get_double (&number) : NAN;
}

void
measure_set (GstStructure *structure, const char *field, double value)
{
  if (isfinite (value))
    gst_structure_set (structure, field, G_TYPE_DOUBLE, value, NULL);
}

static char *
copy_caps (const GstStructure *request, const char *field)
{
  const char *caps = gst_structure_get_string (request, field);
  if (caps && measure_get (request, "cuda-caps") > 0)
    return g_strconcat (CUDA_VIDEO, strchr (caps, ','), NULL);
  return g_strdup (caps);
}

Stream *
measure_open (const GstStructure *request, const char *field, guint ring, GError **error)
{
  g_autofree char *in_caps = copy_caps (request, "in-caps");
  g_autofree char *out_caps = copy_caps (request, "out-caps");
  StreamSetup setup = {
    .elements = gst_structure_get_string (request, field),
    .in_caps = in_caps,
    .out_caps = out_caps,
    .pads = gst_structure_get_string (request, "pads"),
    .pad_caps = gst_structure_get_string (request, "pad-caps"),
    .size = measure_get (request, "size"),
    .pool = measure_get (request, "pool") > 0 && !g_str_equal (field, "reference"),
    .on_device = measure_get (request, "on-device") > 0,
    .ring = ring,
    .unchecked = gst_structure_has_field (request, "rival"),
  };
  return stream_new (&setup, error);
}

static gboolean
check_output (const GstStructure *request, const Stream *stream, GError **error)
{
  const Job *job = job_find (gst_structure_get_string (request, "job"));
  if (!gst_structure_get_string (request, "reference"))
    return TRUE;
  if (job && job->formula)
    return check_by_formula (stream, job->formula, error);
  g_autoptr (Stream) reference = measure_open (request, "reference", 2, error);
  return reference && check_by_reference (stream, reference, error);
}

/* A stream and the thread that keeps it full. */
typedef struct {
  Stream *stream;
  GThread *thread;
  gint stop;
  double bytes_a_second[MEASURE_RUNS];
  StreamProgress mark;
} Feeder;

static gpointer
feed (gpointer data)
{
  Feeder *feeder = data;
  gboolean flowing = TRUE;
  while (flowing && !g_atomic_int_get (&feeder->stop))
    flowing = stream_push (feeder->stream);
  return NULL;
}

static void
feeder_free (gpointer data)
{
  Feeder *feeder = data;
  g_clear_pointer (&feeder->stream, stream_free);
  g_free (feeder);
}

/* Waits until `count` more buffers are out than at the mark, and then moves the mark. Returns the
 * bytes a second between the two. */
static double
advance_mark (Feeder *feeder, guint count)
{
  StreamProgress from = feeder->mark;
  while ((feeder->mark = stream_get_progress (feeder->stream)).buffers < from.buffers + count &&
      !stream_has_failed (feeder->stream))
    g_usleep (1000);
  return (feeder->mark.bytes - from.bytes) * 1e9 / (feeder->mark.time - from.time);
}

static double
cpu_nanoseconds (void)
{
  struct timespec used;
  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &used);
  return GST_TIMESPEC_TO_TIME (used);
}

/* Returns the cores that the process kept busy. */
static double
time_runs (Feeder **feeders, guint count, double seconds)
{
  gulong run_length = seconds * G_USEC_PER_SEC / MEASURE_RUNS;
  for (guint i = 0; i < count; i++)
    advance_mark (feeders[i], MIN (stream_get_ring (feeders[i]->stream), 32));
  g_usleep (run_length);
  for (guint i = 0; i < count; i++)
    advance_mark (feeders[i], 0);

  double cpu = cpu_nanoseconds (), start = stream_now ();
  for (int run = 0; run < MEASURE_RUNS; run++) {
    if (run % 2 == 0)
      stream_keep_next (feeders[0]->stream);
    g_usleep (run_length);
    for (guint i = 0; i < count; i++)
      feeders[i]->bytes_a_second[run] = advance_mark (feeders[i], 1);
  }
  return (cpu_nanoseconds () - cpu) / (stream_now () - start);
}

static double
output_bytes_each (Stream *stream)
{
  return (double) stream_get_progress (stream).bytes / stream_get_pushed (stream);
}

static void
add_stats (GstStructure *reply, Stream *stream)
{
  g_autoptr (GstStructure) stats = stream_get_stats (stream);
  double buffers = stream_get_pushed (stream);
  double uploaded = measure_get (stats, "bytes-uploaded") / buffers;
  double size = stream_get_input_size (stream);
  measure_set (reply, "batch", buffers / measure_get (stats, "batches"));
  measure_set (reply, "staged", measure_get (stats, "bytes-staged") / buffers);
  measure_set (reply, "up", uploaded > 0 ? MIN (uploaded, size) : size);
  measure_set (reply, "down", output_bytes_each (stream));
}

gboolean
measure_rate (const GstStructure *request, GstStructure *reply, GError **error)
{
  guint count = measure_get (request, "instances");
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (feeder_free);
  for (guint i = 0; i < count; i++) {
    Feeder *feeder = g_new0 (Feeder, 1);
    g_ptr_array_add (owned, feeder);
    feeder->stream = measure_open (request, "elements", count > 1 ? 8 : 0, error);
    if (!feeder->stream)
      return FALSE;
  }
  Feeder **feeders = (Feeder **) owned->pdata;
  for (guint i = 0; i < count; i++)
    feeders[i]->thread = g_thread_new ("feeder", feed, feeders[i]);
  measure_set (reply, "cores", time_runs (feeders, count, measure_get (request, "seconds")));
  for (guint i = 0; i < count; i++)
    g_atomic_int_set (&feeders[i]->stop, TRUE);
  for (guint i = 0; i < count; i++)
    g_thread_join (feeders[i]->thread);

  double rates[MEASURE_RUNS] = { 0 };
  for (guint i = 0; i < count; i++) {
    if (!stream_finish (feeders[i]->stream, error))
      return FALSE;
    for (int run = 0; run < MEASURE_RUNS; run++)
      rates[run] += feeders[i]->bytes_a_second[run] / output_bytes_each (feeders[i]->stream);
  }
  measure_set (reply, "value", measure_quantile (rates, MEASURE_RUNS, 0.5));
  add_stats (reply, feeders[0]->stream);
  return check_output (request, feeders[0]->stream, error);
}

gboolean
measure_latency (const GstStructure *request, GstStructure *reply, GError **error)
{
  g_autoptr (Stream) stream = measure_open (request, "elements", 0, error);
  if (!stream)
    return FALSE;
  for (guint i = 0; i < 2 * stream_get_ring (stream) && stream_push (stream); i++)
    stream_catch_up (stream);

  g_autofree double *times = g_new0 (double, LATENCY_FRAMES);
  gint64 start = stream_now (), end = start + measure_get (request, "seconds") * GST_SECOND;
  gsize count = 0;
  for (; count < LATENCY_FRAMES && start < end; start = stream_now ()) {
    if (!stream_push (stream) || !stream_catch_up (stream))
      break;
    times[count++] = (stream_get_progress (stream).time - start) / 1e3;
  }
  measure_set (reply, "value", measure_quantile (times, count, 0.5));
  measure_set (reply, "p99", measure_quantile (times, count, 0.99));
  return stream_finish (stream, error) && check_output (request, stream, error);
}

gboolean
measure_first_frame (const GstStructure *request, GstStructure *reply, GError **error)
{
  g_autoptr (Stream) stream = measure_open (request, "elements", 2, error);
  if (!stream)
    return FALSE;
  if (stream_push (stream) && stream_catch_up (stream))
    measure_set (
        reply, "value", (stream_get_progress (stream).time - measure_get (request, "since")) / 1e9);
  stream_push (stream);
  return stream_finish (stream, error) && check_output (request, stream, error);
}

static double
resident_after (Stream *stream, guint64 buffers)
{
  gboolean flowing = TRUE;
  while (flowing && stream_get_pushed (stream) < buffers)
    flowing = stream_push (stream);
  g_autofree char *pages = NULL;
  if (!g_file_get_contents ("/proc/self/statm", &pages, NULL, NULL))
    return NAN;
  return g_ascii_strtod (strchr (pages, ' '), NULL) * sysconf (_SC_PAGESIZE);
}

gboolean
measure_memory (const GstStructure *request, GstStructure *reply, GError **error)
{
  g_autoptr (Stream) stream = measure_open (request, "elements", 0, error);
  if (!stream)
    return FALSE;
  measure_set (reply, "earlier", resident_after (stream, 1000000));
  stream_keep_next (stream);
  measure_set (reply, "value", resident_after (stream, 10000000));
  return stream_finish (stream, error) && check_output (request, stream, error);
}
