/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Submits the buffers of `in` to the running graph, and queues their jobs. */
#include "input/feed.h"

#include "input/allocation.h"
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

/* How many samples `size` more bytes complete; 0 for video. */
static gint64
count_samples (const MsdagFeed *self, gsize size)
{
  const MsdagSpec *spec = &self->running->compiled->input.spec;

  return spec->media == MSDAG_MEDIA_VIDEO ? 0 : (gint64) ((self->partial + size) / spec->item_size);
}

/* With what the further inputs have for its frame, or its `count` samples. */
static MsdagJob *
submit (MsdagFeed *self, MsdagInput *input, const MsdagStamp *stamp, gint64 count, GError **error)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;
  MsdagJob *job = NULL;

  if (compiled->n_further == 0)
    return msdag_engine_submit (compiled->engine, input, error);

  const MsdagSpan span = msdag_span_of_items (&self->timing, &compiled->input, stamp, count);
  input->further = self->aligner->further;
  if (msdag_aligner_map (self->aligner, &span, error))
    job = msdag_engine_submit (compiled->engine, input, error);
  else
    input->release (input->owner);
  msdag_aligner_unmap (self->aligner);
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

  const gint64 samples = count_samples (self, input->size);
  if (compiled->input.spec.media != MSDAG_MEDIA_VIDEO)
    self->partial = (self->partial + input->size) % compiled->input.spec.item_size;
  input->unwanted = ~(wanted | compiled->reports);
  if (wanted & compiled->on_device)
    targets = acquire_targets (compiled, wanted & compiled->on_device, &error);
  input->targets = targets ? targets->pointers : NULL;
  if (!error)
    entry->job = input->release ? submit (self, input, &entry->stamp, samples, &error)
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

/* As run_job(), for one of several jobs that share `whole`, which the last takes. Returns whether
 * another should follow. */
static gboolean
run_piece (
    MsdagFeed *self, MsdagInput *piece, MsdagEntry *whole, gboolean more, GstFlowReturn *flow)
{
  const MsdagCompiledGraph *compiled = whole->compiled;
  /* Input that passes through follows its reports, unless other pads might be waiting for it. */
  gboolean passes_first = compiled->reports != G_MAXUINT64 >> (64 - MAX (compiled->n_outputs, 1));
  MsdagEntry entry = *whole;

  entry.stamp.pts = entry.stamp.dts = entry.stamp.duration = GST_CLOCK_TIME_NONE;
  entry.stamp.is_piece = TRUE;
  entry.buffer = passes_first || !more ? g_steal_pointer (&whole->buffer) : NULL;
  if (entry.stamp.metas)
    gst_buffer_ref (entry.stamp.metas);
  whole->stamp.flags &= ~MSDAG_ONCE_FLAGS;
  *flow = run_job (self, piece, &entry);
  /* An unlinked pad may be linked again, so the samples must still be counted. */
  if (more && (*flow == GST_FLOW_OK || *flow == GST_FLOW_NOT_LINKED))
    return TRUE;
  whole->compiled = NULL;
  msdag_entry_clear (whole);
  return FALSE;
}

/* As run_job(), with a job for each piece of `input`. */
static GstFlowReturn
run_pieces (MsdagFeed *self, const MsdagInput *input, MsdagEntry *whole)
{
  g_autoptr (MsdagPieces) pieces = msdag_pieces_new (input);
  GstFlowReturn flow;
  MsdagInput piece;
  gboolean more;

  do
    more = msdag_pieces_cut (pieces, self->piece_size - self->partial, &piece);
  while (run_piece (self, &piece, whole, more, &flow));
  return flow;
}

/* The same for the items that the packets have ready. */
static GstFlowReturn
run_packets (MsdagFeed *self, MsdagEntry *whole)
{
  const MsdagFormat *format = &whole->compiled->input;
  MsdagInput piece = { .params = self->params.values };
  MsdagPacketReader *reader = &self->packets.reader;
  GstFlowReturn flow;

  self->has_input = TRUE;
  do {
    if (msdag_packet_input_read (&self->packets, format, self->piece_size, &piece))
      whole->stamp.flags |= GST_BUFFER_FLAG_DISCONT;
    msdag_packet_input_report (&self->packets, self->running, self->element);
  } while (run_piece (self, &piece, whole, msdag_packet_reader_has_items (reader), &flow));

  /* After a failure, the reader must still keep its place, and let go of the buffer. */
  while (msdag_packet_reader_has_items (reader))
    msdag_packet_input_read (&self->packets, format, self->piece_size, &piece);
  return flow;
}

/* A batch that waits for its timeout could hold all the buffers of such a pool, and stall upstream.
 * So they are staged, which releases them at once. */
static gboolean
has_limited_pool (MsdagFeed *self, const GstBuffer *buffer)
{
  if (buffer->pool && buffer->pool != self->pool) {
    self->is_pool_limited = msdag_pool_is_limited (buffer->pool);
    self->pool = buffer->pool;
  }
  return buffer->pool && self->is_pool_limited;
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

static void
read_params (MsdagFeed *self, GstClockTime time)
{
  const MsdagParamSet *params = &self->running->compiled->parsed->params;

  if (params->count > 0)
    msdag_param_set_read (params,
        gst_segment_to_stream_time (&self->timing.segment, GST_FORMAT_TIME, time), &self->params,
        self->element);
}

/* Takes `buffer`, and what `entry` holds. */
static GstFlowReturn
feed_packets (MsdagFeed *self, GstBuffer *buffer, MsdagEntry *entry)
{
  const MsdagCompiledGraph *compiled = entry->compiled;
  g_autoptr (GstBuffer) owned = buffer;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ)) {
    g_autoptr (GError) error = g_error_new_literal (
        MSDAG_ERROR, MSDAG_ERROR_FORMAT, "A buffer of packets cannot be mapped for reading.");
    return msdag_stream_error_post (self->error, error);
  }
  if (msdag_packet_input_screen (&self->packets, buffer, self->running, self->element))
    msdag_packet_input_give (&self->packets, &map, &compiled->input, &entry->stamp);
  else
    entry->stamp.pts = GST_CLOCK_TIME_NONE;
  msdag_timing_stamp (&self->timing, &compiled->input, &entry->stamp, TRUE);
  read_params (self, msdag_stamp_get_time (&entry->stamp, &compiled->input));
  entry->stamp.metas = msdag_metas_take (buffer);
  entry->buffer = compiled->passes_through ? gst_buffer_ref (buffer) : NULL;
  atomic_fetch_add_explicit (&self->running->buffers, 1, memory_order_relaxed);

  GstFlowReturn flow = run_packets (self, entry);
  if (compiled->passes_through && compiled->batch_timeout > 0 && has_limited_pool (self, buffer))
    msdag_engine_close_batch (compiled->engine);
  gst_buffer_unmap (buffer, &map);
  return flow;
}

MsdagSpan
msdag_feed_measure (const MsdagFeed *self, GstBuffer *buffer)
{
  const MsdagFormat *input = &self->running->compiled->input;
  const gsize size = gst_buffer_get_size (buffer);
  MsdagTiming timing = self->timing;
  MsdagStamp stamp = { 0 };

  msdag_stamp_read (&stamp, buffer);
  msdag_timing_stamp (&timing, input, &stamp, TRUE);
  return msdag_span_of_items (&timing, input, &stamp,
      input->spec.packets.size > 0 ? msdag_bytes_count_items (&input->spec, size)
                                   : count_samples (self, size));
}

MsdagSpan
msdag_feed_measure_gap (const MsdagFeed *self, GstEvent *gap)
{
  const MsdagFormat *input = &self->running->compiled->input;
  GstClockTime start;
  GstSegment segment;

  gst_event_parse_gap (gap, &start, NULL);
  msdag_segment_to_time (&segment, &self->timing.given, input, self->timing.base);

  MsdagSpan span = msdag_span_of_times (&segment, start, 0, msdag_ratio (0, 1));
  span.origin = (gint64) span.start;
  return span;
}

GstFlowReturn
msdag_feed_buffer (MsdagFeed *self, GstBuffer *buffer)
{
  MsdagCompiledGraph *compiled = self->running->compiled;
  gboolean is_video = compiled->input.spec.media == MSDAG_MEDIA_VIDEO;
  MsdagEntry entry = { .compiled = compiled, .output = -1, .arrived = gst_util_get_timestamp () };
  MsdagInput input = { 0 };
  g_autoptr (GError) error = NULL;

  msdag_stamp_read (&entry.stamp, buffer);
  msdag_packet_reader_use (&self->packets.reader, &compiled->input.spec.packets);
  if (compiled->input.spec.packets.size > 0)
    return feed_packets (self, buffer, &entry);

  msdag_timing_stamp (&self->timing, &compiled->input, &entry.stamp, TRUE);
  if (is_video && self->qos->enabled && drop_if_late (self, &entry.stamp)) {
    self->timing.dropped = TRUE;
    gst_buffer_unref (buffer);
    return msdag_queues_wait_for_space (&self->output_side->queues, compiled);
  }

  GstClockTime time = msdag_stamp_get_time (&entry.stamp, &compiled->input);
  read_params (self, time);
  input.params = self->params.values;
  input.time = is_video ? msdag_timing_get_seconds (&self->timing, time) : 0;
  if (compiled->input.spec.interlacing != MSDAG_PROGRESSIVE) {
    entry.stamp.flags |= msdag_fields_get_meta_flags (buffer);
    input.fields = msdag_fields_of_frame (&compiled->input, entry.stamp.flags);
  }
  gboolean limited = compiled->batch_timeout > 0 && has_limited_pool (self, buffer);
  entry.stamp.metas = msdag_metas_take (buffer);
  entry.buffer = compiled->passes_through ? gst_buffer_ref (buffer) : NULL;
  if (!msdag_input_map (&input, buffer, &compiled->input, compiled->backend, &error)) {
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

void
msdag_feed_end_packets (MsdagFeed *self, guint64 offset)
{
  MsdagPacketReader *reader = &self->packets.reader;
  MsdagEntry entry = {
    .compiled = self->running->compiled, .output = -1, .arrived = gst_util_get_timestamp ()
  };

  if (entry.compiled && msdag_feed_count_missing (self) > 0 && reader->layout.size > 0 &&
      (self->is_reset || msdag_feed_reset_engine (self) == GST_FLOW_OK)) {
    msdag_packet_reader_end (reader);
    msdag_timing_stamp (&self->timing, &entry.compiled->input, &entry.stamp, FALSE);
    read_params (self, msdag_stamp_get_time (&entry.stamp, &entry.compiled->input));
    run_packets (self, &entry);
  }
  msdag_packet_reader_start (reader, offset);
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
  msdag_timing_stamp (&self->timing, &self->running->compiled->input, &entry.stamp, FALSE);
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
  msdag_packet_reader_start (&self->packets.reader, 0);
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

gsize
msdag_feed_count_missing (const MsdagFeed *self)
{
  const MsdagSpec *spec = &self->running->compiled->input.spec;
  const MsdagPacketReader *reader = &self->packets.reader;

  if (spec->packets.size > 0 && reader->held > 0 &&
      memcmp (&spec->packets, &reader->layout, sizeof reader->layout) == 0)
    return spec->packets.size - reader->held;
  return self->partial > 0 ? spec->item_size - self->partial : 0;
}

void
msdag_feed_complete_sample (MsdagFeed *self, GstBuffer **buffer)
{
  gsize missing = msdag_feed_count_missing (self);
  gsize size = gst_buffer_get_size (*buffer);

  /* After a break inside a packet, the engine is not ready for its rest. */
  if (size <= missing || (!self->is_reset && msdag_feed_reset_engine (self) != GST_FLOW_OK))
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
  msdag_packet_input_clear (&self->packets);
  g_clear_pointer (&self->params.values, g_free);
}
