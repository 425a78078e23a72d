/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bus limit. It opens the driver for itself, so that it shares no code with the element. */
#include "measure.h"

#include "stream.h"

#include <gmodule.h>
#include <math.h>

#define AREA ((gsize) 256 << 20)
#define STREAM_NON_BLOCKING 1

/* One direction: copies take their turns through an area of pinned and of device memory. */
typedef struct {
  guint8 *host;
  guint64 device;
  gpointer stream;
} Lane;

static struct {
  int (*init) (guint flags);
  int (*get_name) (char *name, int size, int device);
  int (*retain) (gpointer *context, int device);
  int (*set_current) (gpointer context);
  int (*allocate_host) (guint8 **host, gsize size);
  int (*allocate) (guint64 *device, gsize size);
  int (*create_stream) (gpointer *stream, guint flags);
  int (*upload) (guint64 to, const void *from, gsize size, gpointer stream);
  int (*download) (void *to, guint64 from, gsize size, gpointer stream);
  int (*wait) (gpointer stream);
  gpointer context;
  Lane up, down;
} cuda;

static gboolean
fail (GError **error, const char *text)
{
  g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, text);
  return FALSE;
}

static gboolean
open_driver (GError **error)
{
  const struct {
    const char *name;
    void *function;
  } symbols[] = {
    { "cuInit", &cuda.init },
    { "cuDeviceGetName", &cuda.get_name },
    { "cuDevicePrimaryCtxRetain", &cuda.retain },
    { "cuCtxSetCurrent", &cuda.set_current },
    { "cuMemAllocHost_v2", &cuda.allocate_host },
    { "cuMemAlloc_v2", &cuda.allocate },
    { "cuStreamCreate", &cuda.create_stream },
    { "cuMemcpyHtoDAsync_v2", &cuda.upload },
    { "cuMemcpyDtoHAsync_v2", &cuda.download },
    { "cuStreamSynchronize", &cuda.wait },
  };
  if (cuda.context)
    return TRUE;
  GModule *driver = g_module_open ("libcuda.so.1", G_MODULE_BIND_LOCAL);
  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (!driver || !g_module_symbol (driver, symbols[i].name, symbols[i].function))
      return fail (error, "no CUDA driver");
  return (!cuda.init (0) && !cuda.retain (&cuda.context, 0)) || fail (error, "no CUDA device");
}

gboolean
measure_card (const GstStructure *request, GstStructure *reply, GError **error)
{
  char name[256] = "";
  if (!open_driver (error))
    return FALSE;
  cuda.get_name (name, sizeof name, 0);
  gst_structure_set (reply, "card", G_TYPE_STRING, name, NULL);
  return TRUE;
}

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
    status |= cuda.upload (cuda.up.device + from, cuda.up.host + from, up, cuda.up.stream);
    status |= cuda.download (cuda.down.host + to, cuda.down.device + to, down, cuda.down.stream);
  }
  status |= cuda.wait (cuda.up.stream);
  status |= cuda.wait (cuda.down.stream);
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
  if (!open_driver (error))
    return FALSE;
  cuda.set_current (cuda.context);
  if (open_lane (&cuda.up) && open_lane (&cuda.down)) {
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
  return !isnan (best) || fail (error, "a CUDA call failed");
}
