/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times NPP on a ring of random frames in device memory, on the default stream. */
#include "measure.h"

#include "driver.h"
#include "npp-calls.h"
#include "source.h"

#include <math.h>

/* Even as grey frames, these do not fit a GPU's cache. */
#define RING 16
/* The start of an output, which is read to see that NPP wrote it. */
#define PROBE_BYTES 65536

/* Values of CUdevice_attribute. */
enum {
  THREADS_IN_BLOCK = 1,
  SHARED_BYTES_IN_BLOCK = 8,
  MULTIPROCESSORS = 16,
  THREADS_IN_MULTIPROCESSOR = 39,
  MAJOR = 75,
  MINOR = 76,
};

/* The first frame of each ring. It is kept for the next job. */
static NppWork first;

static gboolean
describe_device (NppContext *context)
{
  int shared_bytes = 0;
  int status = cuda.get_attribute (&context->multiprocessors, MULTIPROCESSORS, 0) ||
      cuda.get_attribute (&context->threads_in_multiprocessor, THREADS_IN_MULTIPROCESSOR, 0) ||
      cuda.get_attribute (&context->threads_in_block, THREADS_IN_BLOCK, 0) ||
      cuda.get_attribute (&shared_bytes, SHARED_BYTES_IN_BLOCK, 0) ||
      cuda.get_attribute (&context->major, MAJOR, 0) ||
      cuda.get_attribute (&context->minor, MINOR, 0);
  context->shared_bytes_in_block = shared_bytes;
  return status == 0;
}

static gboolean
upload (guint8 *to, const void *from, gsize size)
{
  return !cuda.upload (to, from, size, NULL) && !cuda.wait (NULL);
}

static gboolean
prepare (GError **error)
{
  if (first.weights)
    return TRUE;

  float weights[NPP_WEIGHTS];
  for (int i = 0; i < NPP_WEIGHTS; i++)
    weights[i] = 1.0f / NPP_WEIGHTS;
  guint8 *table = NULL;
  g_autofree guint8 *noise = source_noise_new (NPP_FRAME_BYTES);
  gboolean ready = describe_device (&first.context) &&
      !cuda.allocate (&first.in, RING * NPP_FRAME_BYTES) &&
      !cuda.allocate (&first.out, RING * NPP_FRAME_BYTES) &&
      !cuda.allocate (&first.scratch, NPP_SCRATCH_BYTES) &&
      !cuda.allocate (&table, sizeof weights) && upload (table, weights, sizeof weights);
  for (int i = 0; ready && i < RING; i++)
    ready = upload (first.in + i * NPP_FRAME_BYTES, noise, NPP_FRAME_BYTES);
  first.weights = (const float *) table;
  return ready || driver_fail (error, "a CUDA call failed");
}

/* Gives the microseconds for each of `count` frames. */
static gboolean
time_frames (const NppWay *way, guint count, double *microseconds, GError **error)
{
  NppWork work = first;
  gint64 start = stream_now ();
  for (guint i = 0; i < count; i++) {
    work.in = first.in + i % RING * NPP_FRAME_BYTES;
    work.out = first.out + i % RING * NPP_FRAME_BYTES;
    int status = way->run (&work, way->radius);
    if (status < 0) {
      g_autofree char *text = g_strdup_printf ("NPP returned %d", status);
      return driver_fail (error, text);
    }
  }
  if (cuda.wait (NULL))
    return driver_fail (error, "a kernel of NPP failed");
  *microseconds = (stream_now () - start) / 1e3 / count;
  return TRUE;
}

/* Runs one frame, which also loads the kernels. */
static gboolean
check_that_it_writes (const NppWay *way, GError **error)
{
  g_autofree guint8 *probe = g_malloc0 (PROBE_BYTES);
  double unused;
  if (!upload (first.out, probe, PROBE_BYTES))
    return driver_fail (error, "a CUDA call failed");
  if (!time_frames (way, 1, &unused, error))
    return FALSE;
  if (cuda.download (probe, first.out, PROBE_BYTES, NULL) || cuda.wait (NULL))
    return driver_fail (error, "a CUDA call failed");

  gsize written = 0;
  for (gsize i = 0; i < PROBE_BYTES; i++)
    written += probe[i] != 0;
  return written > PROBE_BYTES / 16 || driver_fail (error, "NPP wrote no output");
}

/* Lowers `best` to this way's time, if that is less. */
static gboolean
time_way (const NppWay *way, double seconds, double *best, GError **error)
{
  double guess = NAN, times[MEASURE_RUNS];
  if (!check_that_it_writes (way, error) || !time_frames (way, RING, &guess, error))
    return FALSE;
  for (int run = 0; run < MEASURE_RUNS; run++)
    if (!time_frames (way, MAX (1e6 * seconds / MEASURE_RUNS / guess, RING), &times[run], error))
      return FALSE;
  *best = fmin (*best, measure_quantile (times, MEASURE_RUNS, 0.5));
  return TRUE;
}

/* The best of the ways that work. It is an error only if none does. */
static double
time_job (const char *job, double seconds, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  double best = NAN;
  for (const NppWay *way = npp_ways; way->job; way++) {
    if (!g_str_equal (way->job, job))
      continue;
    g_clear_error (&refusal);
    if (!time_way (way, seconds, &best, &refusal))
      g_printerr ("%s: one of NPP's ways failed: %s\n", job, refusal->message);
  }
  if (isnan (best) && refusal)
    g_propagate_error (error, g_steal_pointer (&refusal));
  return best;
}

gboolean
measure_npp (const GstStructure *request, GstStructure *reply, GError **error)
{
  double best = NAN;
  if (!driver_open (error))
    return FALSE;
  if (!npp_open ())
    return TRUE;

  cuda.set_current (cuda.context);
  if (prepare (error))
    best = time_job (
        gst_structure_get_string (request, "job"), measure_get (request, "seconds") / 2, error);
  cuda.set_current (NULL);
  measure_set (reply, "value", best);
  return !isnan (best);
}
