/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stream of `in`: its state, and the way of its events to the source pads. */
#include "input/feed.h"

#include "input/pieces.h"
#include "output/enqueue.h"
#include "output/route.h"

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
msdag_feed_forget_stream (MsdagFeed *self)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;

  msdag_timing_restart (&self->timing, compiled ? &compiled->input : NULL);
  self->has_input = self->is_reset = FALSE;
  self->partial = 0;
}

void
msdag_feed_forget_graph (MsdagFeed *self)
{
  self->params.valid = self->is_reset = FALSE;
}

void
msdag_feed_flush (MsdagFeed *self)
{
  msdag_feed_forget_stream (self);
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
