/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The `stats` property. */
#include "bin.h"

/* Each doubling of latency has this many buckets. */
#define STEP_BITS 4
#define STEPS (1 << STEP_BITS)

void
msdag_latencies_add (MsdagLatencies *latencies, GstClockTime latency)
{
  guint shift = g_bit_storage (latency | STEPS) - STEP_BITS - 1;

  latencies->counts[(guint64) shift * STEPS + (latency >> shift)]++;
  latencies->total++;
  latencies->longest = MAX (latencies->longest, latency);
}

static GstClockTime
percentile (const MsdagLatencies *latencies, guint percent)
{
  guint64 rank = (latencies->total * percent + 99) / 100, seen = 0;
  guint bucket = 0;

  while ((seen += latencies->counts[bucket]) < rank)
    bucket++;

  guint shift = MAX (bucket / STEPS, 1) - 1;
  GstClockTime middle =
      ((GstClockTime) (bucket - shift * STEPS) << shift) + (((guint64) 1 << shift) >> 1);
  return MIN (middle, latencies->longest);
}

static void
name_device (MsdagTotals *totals, const MsdagProcessor *processor)
{
  totals->backend = msdag_processor_is_cuda (processor) ? "cuda" : "cpu";
  totals->device = g_intern_string (msdag_device_get_info (processor->device)->name);
}

void
msdag_stats_reset (MsdagBin *self, const MsdagProcessor *processor)
{
  GST_OBJECT_LOCK (self);
  self->totals = (MsdagTotals){ 0 };
  name_device (&self->totals, processor);
  GST_OBJECT_UNLOCK (self);
  g_mutex_lock (&self->queues.lock);
  self->queues.latencies = (MsdagLatencies){ 0 };
  g_mutex_unlock (&self->queues.lock);
}

void
msdag_totals_retire (
    MsdagTotals *totals, const MsdagEngineStats *counts, const MsdagProcessor *processor)
{
  totals->retired.batches += counts->batches;
  totals->retired.sliced_frames += counts->sliced_frames;
  totals->retired.bytes_uploaded += counts->bytes_uploaded;
  totals->retired.bytes_downloaded += counts->bytes_downloaded;
  totals->retired.bytes_staged += counts->bytes_staged;
  if (processor)
    totals->compiles += msdag_device_get_compiles (processor->device);
}

void
msdag_totals_adopt (MsdagTotals *totals, const MsdagSetup *setup)
{
  name_device (totals, setup->processor);
  totals->graphs += totals->recipe != setup->recipe->serial;
  totals->recipe = setup->recipe->serial;
  totals->batch_size = setup->plan->options.batch_size;
  totals->depth = setup->plan->options.depth;
}

static void
set_count (GstStructure *stats, const char *name, guint64 count)
{
  gst_structure_set (stats, name, G_TYPE_UINT64, count, NULL);
}

static void
set_latencies (GstStructure *stats, MsdagQueues *queues)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queues->lock);

  set_count (stats, "latency-p50", percentile (&queues->latencies, 50));
  set_count (stats, "latency-p90", percentile (&queues->latencies, 90));
  set_count (stats, "latency-p99", percentile (&queues->latencies, 99));
  set_count (stats, "latency-max", queues->latencies.longest);
}

GstStructure *
msdag_stats_collect (MsdagBin *self)
{
  const MsdagTotals *totals = &self->totals;

  GST_OBJECT_LOCK (self);
  g_autoptr (MsdagProcessor) processor = msdag_processor_ref (self->processor);
  g_autoptr (MsdagSetup) setup = msdag_setup_ref (self->setup);
  MsdagEngineStats counts = totals->retired;
  guint64 compiles = totals->compiles;
  GstStructure *stats = gst_structure_new ("msdag-stats", "backend", G_TYPE_STRING,
      totals->backend ? totals->backend : "", "device", G_TYPE_STRING,
      totals->device ? totals->device : "", NULL);
  set_count (stats, "batch-size", totals->batch_size);
  set_count (stats, "depth", totals->depth);
  set_count (stats, "graphs", totals->graphs);
  set_count (stats, "buffers", totals->buffers);
  set_count (stats, "dropped", totals->dropped);
  GST_OBJECT_UNLOCK (self);

  if (setup)
    msdag_engine_add_stats (setup->engine, &counts);
  set_count (stats, "batches", counts.batches);
  set_count (stats, "sliced-frames", counts.sliced_frames);
  set_count (stats, "bytes-uploaded", counts.bytes_uploaded);
  set_count (stats, "bytes-downloaded", counts.bytes_downloaded);
  set_count (stats, "bytes-staged", counts.bytes_staged);
  set_count (stats, "compiles",
      compiles + (processor ? msdag_device_get_compiles (processor->device) : 0));
  set_count (
      stats, "pinned-bytes", processor ? msdag_block_pool_get_pinned (processor->blocks) : 0);
  set_count (stats, "device-bytes", setup ? setup->plan->device_bytes : 0);
  MsdagMemoryUse process = msdag_device_get_memory_use ();
  set_count (stats, "process-pinned-bytes", process.pinned);
  set_count (stats, "process-device-bytes", process.device);
  set_latencies (stats, &self->queues);
  return stats;
}
