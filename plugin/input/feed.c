/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Submits one sink pad's buffers to the running graph, and queues their jobs. */
#include "input/feed.h"

#include "input/pieces.h"
#include "media/fields.h"
#include "media/metas.h"
#include "memory/gpu.h"
#include "output/enqueue.h"
#include "output/route.h"
#include "program/map.h"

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
acquire_targets (const MsdagCompiledGraph *compiled, guint64 outputs, GError **error)
{
  g_autoptr (Targets) targets = g_new0 (Targets, 1);

  for (guint i = 0; i < compiled->n_outputs; i++) {
    if (!(outputs >> i & 1))
      continue;
    const MsdagCompiledOutput *output = &compiled->outputs[i];
    targets->buffers[i] =
        msdag_gpu_acquire (output->pool, &output->format, &targets->frames[i], error);
    if (!targets->buffers[i])
      return NULL;
    targets->pointers[i] = &targets->frames[i];
  }
  return g_steal_pointer (&targets);
}

/* A frame that no pad took, because its pad has just gone, must not be freed while the job still
 * writes it. */
static void
wait_for_unclaimed (const Targets *targets, const MsdagEntry *entry)
{
  for (guint i = 0; i < entry->compiled->n_outputs; i++)
    if (targets->buffers[i]) {
      msdag_engine_close_batch (entry->compiled->engine);
      msdag_job_wait (entry->job, NULL);
    }
}

static MsdagJob *
finish_engine (MsdagFeed *self, const MsdagInput *input, GError **error)
{
  gsize leftover = 0;
  MsdagJob *job = msdag_engine_finish (self->running->compiled->engine, input, &leftover, error);

  if (leftover > 0)
    msdag_post_warning (self->element,
        "The stream ended inside a sample: its last %zu byte%s left over, "
        "of the %zu that a sample has.",
        leftover, leftover == 1 ? " is" : "s are", self->running->compiled->input.spec.item_size);
  return job;
}

/* Submits `input`, or ends the stream for one without data, and queues the job. Takes what `entry`
 * holds. */
static GstFlowReturn
run_job (MsdagFeed *self, MsdagInput *input, MsdagEntry *entry)
{
  MsdagCompiledGraph *compiled = entry->compiled;
  guint64 wanted = self->output_side->queues.wanted;
  g_autoptr (Targets) targets = NULL;
  g_autoptr (GError) error = NULL;

  if (compiled->input.spec.media != MSDAG_MEDIA_VIDEO)
    self->partial = (self->partial + input->size) % compiled->input.spec.item_size;
  input->unwanted = ~(wanted | compiled->reports);
  if (wanted & compiled->on_device)
    targets = acquire_targets (compiled, wanted & compiled->on_device, &error);
  input->targets = targets ? targets->pointers : NULL;
  if (!error)
    entry->job = input->release ? msdag_engine_submit (compiled->engine, input, &error)
                                : finish_engine (self, input, &error);
  else if (input->release)
    input->release (input->owner);

  GstFlowReturn flow;
  if (entry->job) {
    msdag_job_get_input (entry->job, &entry->stamp.first, &entry->stamp.count);
    self->timing.next_item += entry->stamp.count;
    flow = msdag_queues_push_job (
        &self->output_side->queues, entry, targets ? targets->buffers : NULL);
    if (targets)
      wait_for_unclaimed (targets, entry);
  } else {
    flow = msdag_stream_error_post (self->error, error);
  }
  entry->compiled = NULL;
  msdag_entry_clear (entry);
  return flow;
}

/* As run_job(), with a job for each piece of `input`. */
static GstFlowReturn
run_pieces (MsdagFeed *self, const MsdagInput *input, MsdagEntry *whole)
{
  const MsdagCompiledGraph *compiled = whole->compiled;
  g_autoptr (MsdagPieces) pieces = msdag_pieces_new (input);
  /* Input that passes through follows its reports, unless other pads might be waiting for it. */
  gboolean passes_first = compiled->reports != G_MAXUINT64 >> (64 - MAX (compiled->n_outputs, 1));
  GstFlowReturn flow = GST_FLOW_OK;
  gboolean more = TRUE;

  whole->stamp.pts = whole->stamp.dts = whole->stamp.duration = GST_CLOCK_TIME_NONE;
  whole->stamp.is_piece = TRUE;
  /* An unlinked pad may be linked again, so the samples must still be counted. */
  while (more && (flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED)) {
    MsdagEntry entry = *whole;
    MsdagInput piece;

    more = msdag_pieces_cut (pieces, self->piece_size - self->partial, &piece);
    entry.buffer = passes_first || !more ? g_steal_pointer (&whole->buffer) : NULL;
    if (entry.stamp.metas)
      gst_buffer_ref (entry.stamp.metas);
    whole->stamp.flags &= ~MSDAG_ONCE_FLAGS;
    flow = run_job (self, &piece, &entry);
  }
  whole->compiled = NULL;
  msdag_entry_clear (whole);
  return flow;
}

/* A batch that waits for its timeout could hold all the buffers of such a pool, and stall upstream.
 * So they are staged, which releases them at once. */
static gboolean
has_limited_pool (MsdagFeed *self, const GstBuffer *buffer)
{
  if (buffer->pool && buffer->pool != self->pool) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (buffer->pool);
    gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &self->pool_limit);
    self->pool = buffer->pool;
  }
  return buffer->pool && self->pool_limit > 0;
}

static void
explain_staging (MsdagFeed *self, const MsdagInput *input, gboolean limited)
{
  if (gst_debug_category_get_threshold (msdag_memory_debug) < GST_LEVEL_INFO)
    return;

  const char *reason = limited ? "input is staged: its pool is limited, and batch-timeout is set"
                               : msdag_input_explain (input, self->running->compiled);
  if (reason != self->reason)
    GST_CAT_INFO_OBJECT (msdag_memory_debug, self->element, "%s", reason);
  self->reason = reason;
}

/* Returns whether the frame is late. If so, it is counted and a QoS message is posted. */
static gboolean
drop_if_late (MsdagFeed *self, const MsdagStamp *stamp)
{
  GstMessage *message = msdag_qos_check (
      self->qos, &self->timing.segment, stamp, self->element, self->output_side->latency.live);

  if (!message)
    return FALSE;
  gst_message_set_qos_stats (
      message, GST_FORMAT_BUFFERS, self->running->buffers, ++self->running->dropped);
  GST_DEBUG_OBJECT (
      self->element, "dropping the late frame at %" GST_TIME_FORMAT, GST_TIME_ARGS (stamp->pts));
  gst_element_post_message (self->element, message);
  return TRUE;
}

GstFlowReturn
msdag_feed_buffer (MsdagFeed *self, GstBuffer *buffer)
{
  MsdagCompiledGraph *compiled = self->running->compiled;
  const MsdagParamSet *params = &compiled->parsed->params;
  gboolean is_video = compiled->input.spec.media == MSDAG_MEDIA_VIDEO;
  MsdagEntry entry = { .compiled = compiled, .output = -1, .arrived = gst_util_get_timestamp () };
  MsdagInput input = { 0 };
  g_autoptr (GError) error = NULL;

  msdag_timing_stamp (&self->timing, &compiled->input, buffer, &entry.stamp);
  if (is_video && self->qos->enabled && drop_if_late (self, &entry.stamp)) {
    self->timing.dropped = TRUE;
    gst_buffer_unref (buffer);
    return msdag_queues_wait_for_space (&self->output_side->queues, compiled);
  }

  GstClockTime time = msdag_stamp_get_time (&entry.stamp, &compiled->input);
  if (params->count > 0)
    msdag_param_set_read (params,
        gst_segment_to_stream_time (&self->timing.segment, GST_FORMAT_TIME, time), &self->params,
        self->element);
  input.params = self->params.values;
  input.time = is_video ? msdag_timing_get_seconds (&self->timing, time) : 0;
  if (compiled->input.spec.interlacing != MSDAG_PROGRESSIVE) {
    entry.stamp.flags |= msdag_fields_get_meta_flags (buffer);
    input.fields = msdag_fields_of_frame (&compiled->input, entry.stamp.flags);
  }
  gboolean limited = compiled->batch_timeout > 0 && has_limited_pool (self, buffer);
  entry.stamp.metas = msdag_metas_take (buffer);
  entry.buffer = compiled->passes_through ? gst_buffer_ref (buffer) : NULL;
  if (!msdag_input_map (&input, buffer, compiled, &error)) {
    entry.compiled = NULL;
    msdag_entry_clear (&entry);
    return msdag_stream_error_post (self->error, error);
  }

  for (int i = 0; limited && i < MSDAG_MAX_PLANES; i++)
    input.planes[i].block = NULL;
  explain_staging (self, &input, limited);
  self->has_input = TRUE;
  atomic_fetch_add_explicit (&self->running->buffers, 1, memory_order_relaxed);
  GstFlowReturn flow = !is_video && input.size > self->piece_size
      ? run_pieces (self, &input, &entry)
      : run_job (self, &input, &entry);
  if (limited && compiled->passes_through)
    msdag_engine_close_batch (compiled->engine);
  return flow;
}

static void
forget_stream (MsdagFeed *self)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;

  msdag_timing_restart (&self->timing, compiled ? &compiled->input : NULL);
  self->has_input = self->is_reset = FALSE;
  self->partial = 0;
}

GstFlowReturn
msdag_feed_finish (MsdagFeed *self)
{
  MsdagEntry entry = {
    .compiled = self->running->compiled, .output = -1, .arrived = gst_util_get_timestamp ()
  };
  MsdagInput nothing = { 0 };

  if (!self->has_input)
    return GST_FLOW_OK;
  msdag_timing_stamp (&self->timing, &self->running->compiled->input, NULL, &entry.stamp);
  entry.is_last = TRUE;
  GstFlowReturn flow = run_job (self, &nothing, &entry);
  msdag_engine_close_batch (self->running->compiled->engine);
  forget_stream (self);
  return flow;
}

void
msdag_feed_break (MsdagFeed *self)
{
  GstClockTime first_time = self->timing.first_time;

  msdag_feed_finish (self);
  self->timing.first_time = first_time;
}

GstFlowReturn
msdag_feed_reset_engine (MsdagFeed *self)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;
  g_autoptr (GError) error = NULL;

  if (!msdag_engine_reset (compiled->engine, self->timing.start_item, &error))
    return msdag_stream_error_post (self->error, error);
  self->piece_size = msdag_pieces_choose_size (compiled);
  self->lookahead = 0;
  for (guint i = 0; i < compiled->n_outputs; i++)
    self->lookahead = MAX (self->lookahead, compiled->outputs[i].lookahead);
  self->is_reset = TRUE;
  return GST_FLOW_OK;
}

void
msdag_feed_flush (MsdagFeed *self)
{
  forget_stream (self);
  msdag_timing_init (&self->timing, self->timing.start_item);
  if (self->running->compiled)
    msdag_feed_reset_engine (self);
}

GstFlowReturn
msdag_feed_drain (MsdagFeed *self)
{
  msdag_running_close_batch (self->running);
  return msdag_queues_drain (&self->output_side->queues, NULL);
}

void
msdag_feed_complete_sample (MsdagFeed *self, GstBuffer **buffer)
{
  gsize missing = self->running->compiled->input.spec.item_size - self->partial;
  gsize size = gst_buffer_get_size (*buffer);

  if (size <= missing)
    return;

  g_autoptr (GstBuffer) whole = *buffer;
  *buffer = gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, missing, size - missing);
  msdag_feed_buffer (self, gst_buffer_copy_region (whole, GST_BUFFER_COPY_ALL, 0, missing));
}

static MsdagRouteSource
get_route_source (const MsdagFeed *self)
{
  return (MsdagRouteSource){ self->pad, self->timing.given.format, self->running->compiled,
    self->awaits_tag, self->timing.base, self->timing.epoch };
}

void
msdag_feed_queue_event (MsdagFeed *self, GstEvent *event)
{
  MsdagRouteSource source = get_route_source (self);

  msdag_running_close_batch (self->running);
  msdag_route_event (self->output_side, &source, event);
}

GstFlowReturn
msdag_feed_queue_gap (MsdagFeed *self, GstEvent *gap, GstBuffer *buffer)
{
  MsdagRouteSource source = get_route_source (self);

  source.empty_buffer = buffer;
  msdag_running_close_batch (self->running);
  msdag_route_event (self->output_side, &source, gap);
  gst_clear_buffer (&buffer);
  return source.compiled ? msdag_queues_wait_for_space (&self->output_side->queues, source.compiled)
                         : GST_FLOW_OK;
}

void
msdag_feed_bind_outputs (MsdagFeed *self)
{
  MsdagRouteSource source = get_route_source (self);

  msdag_route_bind (self->output_side, &source);
}

void
msdag_feed_forget_graph (MsdagFeed *self)
{
  self->params.valid = self->is_reset = FALSE;
}

void
msdag_feed_start (MsdagFeed *self)
{
  msdag_timing_init (
      &self->timing, msdag_device_get_info (self->running->backend->device)->first_item);
  self->tags = (MsdagOrientationTags){ 0 };
  self->has_input = self->awaits_tag = FALSE;
  self->partial = 0;
  self->reason = NULL;
  self->pool = NULL;
}

void
msdag_feed_stop (MsdagFeed *self)
{
  msdag_feed_forget_graph (self);
  g_clear_pointer (&self->params.values, g_free);
}
