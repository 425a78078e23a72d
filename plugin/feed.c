/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Feeds the engine, and changes setups between buffers. */
#include "bin.h"
#include "gpu.h"
#include "input.h"
#include "metas.h"
#include "route.h"

/* The CUDA frames that one job writes. */
typedef struct {
  GstBuffer *buffers[MSDAG_MAX_OUTPUTS];
  MsdagDeviceFrame frames[MSDAG_MAX_OUTPUTS];
  const MsdagDeviceFrame *pointers[MSDAG_MAX_OUTPUTS];
} Targets;

static void
free_targets (Targets *targets)
{
  for (guint i = 0; i < MSDAG_MAX_OUTPUTS; i++)
    gst_clear_buffer (&targets->buffers[i]);
  g_free (targets);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Targets, free_targets)

static Targets *
acquire_targets (const MsdagSetup *setup, guint64 products, GError **error)
{
  g_autoptr (Targets) targets = g_new0 (Targets, 1);

  for (guint i = 0; i < setup->n_products; i++) {
    if (!(products >> i & 1))
      continue;
    targets->buffers[i] = msdag_gpu_acquire (&setup->products[i], &targets->frames[i], error);
    if (!targets->buffers[i])
      return NULL;
    targets->pointers[i] = &targets->frames[i];
  }
  return g_steal_pointer (&targets);
}

/* A frame whose pad has just gone is still being written. */
static void
await_orphans (const Targets *targets, const MsdagEntry *entry)
{
  for (guint i = 0; i < entry->setup->n_products; i++)
    if (targets->buffers[i]) {
      msdag_engine_close_batch (entry->setup->engine);
      msdag_job_wait (entry->job, NULL);
    }
}

static MsdagJob *
finish_engine (MsdagBin *self, const MsdagInput *input, GError **error)
{
  gsize leftover = 0;
  MsdagJob *job = msdag_engine_finish (self->setup->engine, input, &leftover, error);

  if (leftover > 0)
    msdag_post_warning (self,
        "The stream ended inside a sample: its last %zu byte%s left over, "
        "of the %zu that a sample has.",
        leftover, leftover == 1 ? " is" : "s are", self->setup->input.spec.item_size);
  return job;
}

/* Submits `input`, or ends the stream for one without data, and queues the job. Takes what `entry`
 * holds. */
static GstFlowReturn
run_job (MsdagBin *self, MsdagInput *input, MsdagEntry *entry)
{
  MsdagSetup *setup = entry->setup;
  guint64 wanted = self->queues.wanted;
  g_autoptr (Targets) targets = NULL;
  g_autoptr (GError) error = NULL;

  input->unwanted = ~(wanted | setup->reports);
  if (wanted & setup->on_device)
    targets = acquire_targets (setup, wanted & setup->on_device, &error);
  input->targets = targets ? targets->pointers : NULL;
  if (!error)
    entry->job = input->release ? msdag_engine_submit (setup->engine, input, &error)
                                : finish_engine (self, input, &error);
  else if (input->release)
    input->release (input->owner);

  GstFlowReturn flow;
  if (entry->job) {
    msdag_job_get_input (entry->job, &entry->stamp.first, &entry->stamp.count);
    self->feed.timeline.next_item += entry->stamp.count;
    flow = msdag_queues_push_job (&self->queues, entry, targets ? targets->buffers : NULL);
    if (targets)
      await_orphans (targets, entry);
  } else {
    flow = msdag_bin_fail (self, error);
  }
  entry->setup = NULL;
  msdag_entry_clear (entry);
  return flow;
}

/* A pool with few buffers could not fill a batch that held on to them, so they are staged. */
static gboolean
is_scarce (MsdagFeed *feed, const GstBuffer *buffer)
{
  if (buffer->pool && buffer->pool != feed->pool) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
    gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &feed->pool_limit);
    feed->pool = buffer->pool;
  }
  return buffer->pool && feed->pool_limit > 0;
}

static void
explain_staging (MsdagBin *self, const MsdagInput *input, gboolean scarce)
{
  if (gst_debug_category_get_threshold (msdag_memory_debug) < GST_LEVEL_INFO)
    return;

  const char *reason = scarce ? "input is staged: its pool is limited, and batch-timeout is set"
                              : msdag_input_explain (input, self->setup);
  if (reason != self->feed.reason)
    GST_CAT_INFO_OBJECT (msdag_memory_debug, self, "%s", reason);
  self->feed.reason = reason;
}

static GstFlowReturn
submit (MsdagBin *self, GstBuffer *buffer)
{
  MsdagFeed *feed = &self->feed;
  MsdagSetup *setup = self->setup;
  const MsdagKnobs *knobs = &setup->recipe->knobs;
  gboolean is_video = setup->input.spec.media == MSDAG_MEDIA_VIDEO;
  MsdagEntry entry = { .setup = setup, .product = -1, .arrived = gst_util_get_timestamp () };
  MsdagInput input = { 0 };
  g_autoptr (GError) error = NULL;

  msdag_timeline_stamp (&feed->timeline, setup, buffer, &entry.stamp);
  if (is_video && self->qos.enabled && msdag_qos_drop (self, &entry.stamp)) {
    feed->timeline.dropped = TRUE;
    gst_buffer_unref (buffer);
    return msdag_queues_wait_for_room (&self->queues, setup);
  }

  GstClockTime time = msdag_stamp_get_time (&entry.stamp, setup);
  if (knobs->count > 0)
    msdag_knobs_read (knobs,
        gst_segment_to_stream_time (&feed->timeline.segment, GST_FORMAT_TIME, time), &feed->reading,
        self);
  input.params = feed->reading.values;
  input.time = is_video ? msdag_timeline_get_seconds (&feed->timeline, time) : 0;
  gboolean scarce = setup->batch_timeout > 0 && is_scarce (feed, buffer);
  entry.stamp.metas = msdag_metas_take (buffer);
  entry.buffer = setup->passes_through ? gst_buffer_ref (buffer) : NULL;
  if (!msdag_input_map (&input, buffer, setup, &error)) {
    entry.setup = NULL;
    msdag_entry_clear (&entry);
    return msdag_bin_fail (self, error);
  }

  for (int i = 0; scarce && i < MSDAG_MAX_PLANES; i++)
    input.planes[i].block = NULL;
  explain_staging (self, &input, scarce);
  if (!is_video)
    feed->partial = (feed->partial + input.size) % setup->input.spec.item_size;
  feed->fed = TRUE;
  atomic_fetch_add_explicit (&self->totals.buffers, 1, memory_order_relaxed);
  GstFlowReturn flow = run_job (self, &input, &entry);
  if (scarce && setup->passes_through)
    msdag_engine_close_batch (setup->engine);
  return flow;
}

static void
forget_stream (MsdagBin *self)
{
  msdag_timeline_restart (&self->feed.timeline, self->setup);
  self->feed.fed = self->feed.clean = FALSE;
  self->feed.partial = 0;
}

GstFlowReturn
msdag_feed_finish (MsdagBin *self)
{
  MsdagEntry entry = { .setup = self->setup, .product = -1, .arrived = gst_util_get_timestamp () };
  MsdagInput nothing = { 0 };

  if (!self->feed.fed)
    return GST_FLOW_OK;
  msdag_timeline_stamp (&self->feed.timeline, self->setup, NULL, &entry.stamp);
  entry.is_last = TRUE;
  GstFlowReturn flow = run_job (self, &nothing, &entry);
  msdag_engine_close_batch (self->setup->engine);
  forget_stream (self);
  return flow;
}

static GstFlowReturn
reset_engine (MsdagBin *self)
{
  g_autoptr (GError) error = NULL;

  if (!msdag_engine_reset (self->setup->engine, self->feed.timeline.start_item, &error))
    return msdag_bin_fail (self, error);
  self->feed.clean = TRUE;
  return GST_FLOW_OK;
}

void
msdag_feed_flush (MsdagBin *self)
{
  forget_stream (self);
  msdag_timeline_init (&self->feed.timeline, self->feed.timeline.start_item);
  if (self->setup)
    reset_engine (self);
}

GstFlowReturn
msdag_feed_drain (MsdagBin *self)
{
  msdag_bin_close_batch (self);
  return msdag_queues_drain (&self->queues, NULL);
}

/* Takes `setup`, which may be NULL. The old one's jobs stay queued, and keep it alive. */
static void
replace_setup (MsdagBin *self, MsdagSetup *setup)
{
  g_autoptr (MsdagSetup) old = self->setup;
  g_autoptr (MsdagProcessor) old_processor = NULL;
  MsdagEngineStats counts = { 0 };

  if (old) {
    /* This completes its jobs, so its counts are final. A failure shows in the jobs. */
    msdag_engine_reset (old->engine, 0, NULL);
    msdag_engine_add_stats (old->engine, &counts);
  }
  GST_OBJECT_LOCK (self);
  self->setup = setup;
  if (setup && setup->processor != self->processor) {
    old_processor = self->processor;
    self->processor = msdag_processor_ref (setup->processor);
  }
  msdag_totals_retire (&self->totals, &counts, old_processor);
  if (setup)
    msdag_totals_adopt (&self->totals, setup);
  GST_OBJECT_UNLOCK (self);
  self->feed.reading.valid = self->feed.clean = FALSE;
}

static void
adopt (MsdagBin *self, MsdagSetup *setup)
{
  const MsdagPlanOptions *options = &setup->plan->options;
  const char *warning = msdag_engine_get_warning (setup->engine);

  replace_setup (self, setup);
  if (setup->plan->shrunk)
    msdag_post_warning (self,
        "To fit memory-limit (%" G_GUINT64_FORMAT " bytes), depth is %u and batch-size is %u.",
        setup->processor->memory_limit, options->depth, options->batch_size);
  if (warning)
    msdag_post_warning (self, "%s", warning);
  msdag_route_bind (self);
  msdag_latency_review (self);
}

static MsdagSetup *
compile_wanted (MsdagBin *self, GstCaps *caps, GError **error)
{
  for (;;) {
    g_autoptr (MsdagRecipe) recipe = msdag_recipes_get (self);
    MsdagSetup *setup = msdag_setup_new (self, recipe, caps, FALSE, error);
    if (setup)
      return setup;

    msdag_recipes_retreat (self, recipe, *error);
    g_autoptr (MsdagRecipe) next = msdag_recipes_get (self);
    if (next == recipe)
      return NULL;
    g_clear_error (error);
  }
}

static GstFlowReturn
rebuild (MsdagBin *self, GstCaps *caps)
{
  g_autoptr (GstCaps) kept = caps ? gst_caps_ref (caps) : NULL;
  g_autoptr (GError) error = NULL;

  msdag_feed_finish (self);
  if (msdag_feed_drain (self) != GST_FLOW_OK)
    return GST_FLOW_FLUSHING;
  if (self->setup) {
    replace_setup (self, NULL);
    msdag_swap_cancel (self);
    msdag_block_pool_trim (self->processor->blocks);
  }

  MsdagSetup *setup = compile_wanted (self, kept, &error);
  if (!setup) {
    self->feed.refused = TRUE;
    msdag_route_bind (self);
    return msdag_bin_fail (self, error);
  }
  if (self->feed.refused)
    self->failed = FALSE;
  self->feed.refused = FALSE;
  adopt (self, setup);
  /* A graph may have been set while there was no setup to compile it against. */
  msdag_swap_request (self);
  return GST_FLOW_OK;
}

GstFlowReturn
msdag_feed_set_caps (MsdagBin *self, GstCaps *caps)
{
  if (self->setup && msdag_caps_equal (caps, self->setup->input.caps))
    return GST_FLOW_OK;
  return rebuild (self, caps);
}

static void
take_over (MsdagBin *self, MsdagSetup *next)
{
  /* Then upstream must ask again for its pool, and whether frames may have strides. */
  gboolean offer_changes =
      next->passes_through != self->setup->passes_through || next->processor != self->processor;

  GST_INFO_OBJECT (self, "the new graph takes over");
  msdag_feed_finish (self);
  adopt (self, next);
  if (offer_changes)
    gst_pad_push_event (self->sink, gst_event_new_reconfigure ());
}

static GstFlowReturn
attend (MsdagBin *self)
{
  GstFlowReturn flow = GST_FLOW_OK;

  self->attention = FALSE;
  /* A stream that has not begun begins with the newest graph. */
  MsdagSetup *next = msdag_swap_take (self, !self->feed.fed);
  gboolean changed = msdag_queues_check_links (&self->queues, FALSE) || next;
  if (next)
    take_over (self, next);
  if (changed && !msdag_setup_suits_downstream (self->setup, self))
    flow = rebuild (self, self->setup->input.caps);
  if (flow != GST_FLOW_OK) {
    self->attention = TRUE;
    return flow;
  }
  msdag_route_bind (self);
  msdag_queues_check_links (&self->queues, TRUE);
  return GST_FLOW_OK;
}

/* Setups change between samples, or I and Q would swap. This gives the old one the rest of a
 * sample that it has begun, if `buffer` has more than that. */
static void
complete_sample (MsdagBin *self, GstBuffer **buffer)
{
  gsize missing = self->setup->input.spec.item_size - self->feed.partial;
  gsize size = gst_buffer_get_size (*buffer);

  if (size <= missing)
    return;

  g_autoptr (GstBuffer) whole = *buffer;
  *buffer = gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, missing, size - missing);
  submit (self, gst_buffer_copy_region (whole, GST_BUFFER_COPY_ALL, 0, missing));
}

static GstFlowReturn
prepare (MsdagBin *self, GstBuffer **buffer)
{
  GstFlowReturn flow = GST_FLOW_OK;

  if (self->failed)
    return self->feed.refused ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
  if (!self->setup) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (self->sink);
    flow = rebuild (self, caps);
  }
  if (flow == GST_FLOW_OK && self->attention && self->feed.partial > 0)
    complete_sample (self, buffer);
  if (flow == GST_FLOW_OK && self->attention && self->feed.partial == 0)
    flow = attend (self);
  if (flow == GST_FLOW_OK && !self->feed.clean)
    flow = reset_engine (self);
  return flow;
}

GstFlowReturn
msdag_feed_buffer (MsdagBin *self, GstBuffer *buffer)
{
  if (G_UNLIKELY (self->attention || self->failed || !self->feed.clean)) {
    GstFlowReturn flow = prepare (self, &buffer);
    if (flow != GST_FLOW_OK) {
      gst_buffer_unref (buffer);
      return flow;
    }
  }
  return submit (self, buffer);
}

void
msdag_feed_start (MsdagBin *self)
{
  const char *first_item = g_getenv ("MSDAG_FIRST_ITEM");

  self->feed = (MsdagFeed){ 0 };
  msdag_timeline_init (
      &self->feed.timeline, first_item ? MAX (g_ascii_strtoll (first_item, NULL, 0), 0) : 0);
}

void
msdag_feed_stop (MsdagBin *self)
{
  replace_setup (self, NULL);
  g_clear_pointer (&self->feed.reading.values, g_free);
}
