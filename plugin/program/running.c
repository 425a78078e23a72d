/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The compiled graph that is running, its back end, and the counts of all that have run. */
#include "program/running.h"

#include "common/messages.h"

void
msdag_running_init (MsdagRunning *running)
{
  g_mutex_init (&running->lock);
}

void
msdag_running_clear (MsdagRunning *running)
{
  g_mutex_clear (&running->lock);
}

static void
name_device (MsdagTotals *totals, const MsdagOpenBackend *backend)
{
  totals->backend = msdag_open_backend_is_cuda (backend) ? "cuda" : "cpu";
  totals->device = g_intern_string (msdag_device_get_info (backend->device)->name);
}

static void
count_old_engine (MsdagTotals *totals, const MsdagEngineStats *counts)
{
  totals->retired.batches += counts->batches;
  totals->retired.sliced_frames += counts->sliced_frames;
  totals->retired.bytes_uploaded += counts->bytes_uploaded;
  totals->retired.bytes_downloaded += counts->bytes_downloaded;
  totals->retired.bytes_staged += counts->bytes_staged;
  totals->retired.not_finite += counts->not_finite;
  totals->retired.overflows += counts->overflows;
}

static void
count_new_graph (MsdagTotals *totals, const MsdagCompiledGraph *compiled)
{
  name_device (totals, compiled->backend);
  totals->graphs += totals->serial != compiled->parsed->serial;
  totals->serial = compiled->parsed->serial;
  totals->batch_size = compiled->plan->options.batch_size;
  totals->depth = compiled->plan->options.depth;
}

void
msdag_running_start (MsdagRunning *running, MsdagOpenBackend *backend)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&running->lock);

  running->backend = backend;
  running->totals = (MsdagTotals){ 0 };
  running->buffers = running->dropped = running->late = 0;
  running->packets_lost = running->packets_dropped = running->packet_restarts = 0;
  running->warned_of_values = running->warned_of_regions = FALSE;
  name_device (&running->totals, backend);
}

/* Under the lock. Returns the old back end, for the caller to release after unlocking. */
static MsdagOpenBackend *
exchange_backend (MsdagRunning *running, MsdagOpenBackend *backend)
{
  MsdagOpenBackend *old = running->backend;

  running->backend = msdag_open_backend_ref (backend);
  if (old)
    running->totals.compiles += msdag_device_get_compiles (old->device);
  return old;
}

void
msdag_running_replace (MsdagRunning *running, MsdagCompiledGraph *compiled)
{
  g_autoptr (MsdagCompiledGraph) old = running->compiled;
  g_autoptr (MsdagOpenBackend) old_backend = NULL;
  MsdagEngineStats counts = { 0 };

  if (old) {
    /* This completes its jobs, so its counts are final. A failure shows in the jobs. */
    msdag_engine_reset (old->engine, 0, NULL);
    msdag_engine_add_stats (old->engine, &counts);
  }
  g_mutex_lock (&running->lock);
  running->compiled = compiled;
  if (compiled && compiled->backend != running->backend)
    old_backend = exchange_backend (running, compiled->backend);
  count_old_engine (&running->totals, &counts);
  if (compiled)
    count_new_graph (&running->totals, compiled);
  g_mutex_unlock (&running->lock);
}

void
msdag_running_stop (MsdagRunning *running, GstElement *element)
{
  msdag_running_replace (running, NULL);

  g_mutex_lock (&running->lock);
  g_autoptr (MsdagOpenBackend) backend = exchange_backend (running, NULL);
  g_mutex_unlock (&running->lock);
  msdag_open_backend_write_trace (backend, element);
  /* Upstream's pool may keep the back end for a while yet, so its idle blocks are freed now. */
  if (backend)
    msdag_block_pool_trim (backend->blocks);
}

MsdagCompiledGraph *
msdag_running_get_compiled (MsdagRunning *running)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&running->lock);

  return msdag_compiled_graph_ref (running->compiled);
}

MsdagParsedGraph *
msdag_running_get_parsed (MsdagRunning *running)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&running->lock);

  return running->compiled ? msdag_parsed_graph_ref (running->compiled->parsed) : NULL;
}

MsdagOpenBackend *
msdag_running_get_backend (MsdagRunning *running)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&running->lock);

  return msdag_open_backend_ref (running->backend);
}

void
msdag_running_check_values (
    MsdagRunning *running, const MsdagCompiledGraph *compiled, GstElement *element)
{
  MsdagEngineStats counts = { 0 };

  if (!compiled->plan->counts)
    return;
  msdag_engine_add_stats (compiled->engine, &counts);
  if (counts.not_finite > 0 && !atomic_exchange (&running->warned_of_values, TRUE))
    msdag_post_warning (element,
        "A NaN or an infinity, from the input or from a step such as 0 / 0, has reached an "
        "operator with state, or params have made an iir unstable. There ema and previous hold "
        "their values, a filter keeps its last good setting, and the others read 0. not-finite in "
        "stats counts such values.");
  if (counts.overflows > 0 && !atomic_exchange (&running->warned_of_regions, TRUE))
    msdag_post_warning (element,
        "A frame has more regions than the max of its detect, blobs or regions, so only the best "
        "were kept. Raise max to keep them all. region-overflows in stats counts such frames.");
}

void
msdag_running_close_batch (MsdagRunning *running)
{
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (running);

  if (compiled)
    msdag_engine_close_batch (compiled->engine);
}
