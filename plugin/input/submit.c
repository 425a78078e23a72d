/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stamps and maps each buffer of `in` and submits it, and ends the stream. */
#include "input/submit.h"

#include "input/allocation.h"
#include "input/jobs.h"
#include "media/fields.h"
#include "media/metas.h"
#include "output/enqueue.h"
#include "program/map.h"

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

  GstFlowReturn flow = msdag_feed_run_packets (self, entry);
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
                                   : msdag_feed_count_samples (self, size));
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
      ? msdag_feed_run_pieces (self, &input, &entry)
      : msdag_feed_run_job (self, &input, &entry);
  if (limited && compiled->passes_through)
    msdag_engine_close_batch (compiled->engine);
  return flow;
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
    msdag_feed_run_packets (self, &entry);
  }
  msdag_packet_reader_start (reader, offset);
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
  GstFlowReturn flow = msdag_feed_run_job (self, &nothing, &entry);
  msdag_engine_close_batch (self->running->compiled->engine);
  msdag_feed_forget_stream (self);
  return flow;
}

void
msdag_feed_break (MsdagFeed *self)
{
  GstClockTime first_time = self->timing.first_time;

  msdag_feed_finish (self);
  self->timing.first_time = first_time;
}
