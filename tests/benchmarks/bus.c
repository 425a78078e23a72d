/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bus limit: copies alone, in both directions at once. */
#include "measure.h"

#include "driver.h"
#include "stream.h"

#include <math.h>

#define AREA ((gsize) 256 << 20)
#define STREAM_NON_BLOCKING 1

/* One direction: copies take their turns through an area of pinned and of device memory. */
typedef struct {
  guint8 *host, *device;
  gpointer stream;
} Lane;

static Lane lane_up, lane_down;

static gboolean
open_lane (Lane *lane)
{
  return lane->stream ||
      !(cuda.allocate_host (&lane->host, AREA) || cuda.allocate (&lane->device, AREA) ||
          cuda.create_stream (&lane->stream, STREAM_NON_BLOCKING));
}

static gsize
place (guint64 turn, gsize size)
{
  gsize step = GST_ROUND_UP_N (size, (gsize) 4096);
  return turn % (AREA / step) * step;
}

/* Returns pairs of copies a second, or NaN on failure. */
static double
time_copies (gsize up, gsize down, guint64 count)
{
  int status = 0;
  gint64 start = stream_now ();
  for (guint64 i = 0; i < count; i++) {
    gsize from = place (i, up), to = place (i, down);
    status |= cuda.upload (lane_up.device + from, lane_up.host + from, up, lane_up.stream);
    status |= cuda.download (lane_down.host + to, lane_down.device + to, down, lane_down.stream);
  }
  status |= cuda.wait (lane_up.stream);
  status |= cuda.wait (lane_down.stream);
  return status ? NAN : count * 1e9 / (stream_now () - start);
}

/* Buffers a second when `group` of them share each copy. */
static double
time_group (double up, double down, guint group, double seconds)
{
  gsize up_bytes = ceil (up * group), down_bytes = ceil (down * group);
  double rates[MEASURE_RUNS], guess = time_copies (up_bytes, down_bytes, 64);
  if (isnan (guess))
    return NAN;
  for (int run = 0; run < MEASURE_RUNS; run++)
    rates[run] = time_copies (up_bytes, down_bytes, MAX (guess * seconds / MEASURE_RUNS, 64));
  return group * measure_quantile (rates, MEASURE_RUNS, 0.5);
}

gboolean
measure_bus (const GstStructure *request, GstStructure *reply, GError **error)
{
  double up = measure_get (request, "up"), down = measure_get (request, "down"), best = NAN;
  if (!driver_open (error))
    return FALSE;
  cuda.set_current (cuda.context);
  if (open_lane (&lane_up) && open_lane (&lane_down)) {
    const double copy_sizes[] = { 0, 1 << 20, 8 << 20 };
    for (guint i = 0, tried = 0; i < G_N_ELEMENTS (copy_sizes); i++) {
      guint group = MAX (copy_sizes[i] / MAX (up, down), 1);
      if (group != tried)
        best = fmax (best, time_group (up, down, group, measure_get (request, "seconds") / 2));
      tried = group;
    }
  }
  cuda.set_current (NULL);
  measure_set (reply, "value", best);
  return !isnan (best) || driver_fail (error, "a CUDA call failed");
}
