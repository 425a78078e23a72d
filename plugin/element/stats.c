/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `stats` property. */
#include "element/stats.h"

static void
set_count (GstStructure *stats, const char *name, guint64 count)
{
  gst_structure_set (stats, name, G_TYPE_UINT64, count, NULL);
}

static void
set_latencies (GstStructure *stats, MsdagQueues *queues)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queues->lock);

  set_count (stats, "latency-p50", msdag_histogram_get_percentile (&queues->latencies, 50));
  set_count (stats, "latency-p90", msdag_histogram_get_percentile (&queues->latencies, 90));
  set_count (stats, "latency-p99", msdag_histogram_get_percentile (&queues->latencies, 99));
  set_count (stats, "latency-max", queues->latencies.longest);
}

GstStructure *
msdag_stats_collect (MsdagRunning *running, MsdagQueues *queues)
{
  const MsdagTotals *totals = &running->totals;

  g_mutex_lock (&running->lock);
  g_autoptr (MsdagOpenBackend) backend = msdag_open_backend_ref (running->backend);
  g_autoptr (MsdagCompiledGraph) compiled = msdag_compiled_graph_ref (running->compiled);
  MsdagEngineStats counts = totals->retired;
  guint64 compiles = totals->compiles;
  GstStructure *stats = gst_structure_new ("msdag-stats", "backend", G_TYPE_STRING,
      totals->backend ? totals->backend : "", "device", G_TYPE_STRING,
      totals->device ? totals->device : "", NULL);
  set_count (stats, "batch-size", totals->batch_size);
  set_count (stats, "depth", totals->depth);
  set_count (stats, "graphs", totals->graphs);
  set_count (stats, "buffers", running->buffers);
  set_count (stats, "dropped", running->dropped);
  set_count (stats, "late", running->late);
  set_count (stats, "packets-lost", running->packets_lost);
  set_count (stats, "packets-dropped", running->packets_dropped);
  set_count (stats, "packet-restarts", running->packet_restarts);
  g_mutex_unlock (&running->lock);

  if (compiled)
    msdag_engine_add_stats (compiled->engine, &counts);
  set_count (stats, "batches", counts.batches);
  set_count (stats, "sliced-frames", counts.sliced_frames);
  set_count (stats, "bytes-uploaded", counts.bytes_uploaded);
  set_count (stats, "bytes-downloaded", counts.bytes_downloaded);
  set_count (stats, "bytes-staged", counts.bytes_staged);
  set_count (stats, "not-finite", counts.not_finite);
  set_count (stats, "region-overflows", counts.overflows);
  set_count (
      stats, "compiles", compiles + (backend ? msdag_device_get_compiles (backend->device) : 0));
  set_count (stats, "pinned-bytes", backend ? msdag_block_pool_get_pinned (backend->blocks) : 0);
  set_count (stats, "device-bytes", compiled ? compiled->plan->device_bytes : 0);
  MsdagMemoryUse process = msdag_device_get_memory_use ();
  set_count (stats, "process-pinned-bytes", process.pinned);
  set_count (stats, "process-device-bytes", process.device);
  set_latencies (stats, queues);
  return stats;
}
