/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes each buffer of `in` to the feed. */
#include "input/chain.h"

#include "input/breaks.h"
#include "input/replace/takeover.h"
#include "input/submit.h"

/* Makes the graph and the further inputs ready for `*buffer`, which may be replaced. */
static GstFlowReturn
prepare (MsdagChain *self, GstBuffer **buffer, gboolean may_defer)
{
  MsdagFeed *feed = self->feed;
  GstFlowReturn flow = GST_FLOW_OK;

  /* Compiling would wait for their formats too, but cannot be put off. */
  if (G_UNLIKELY (!feed->running->compiled) && !feed->error->posted) {
    g_autoptr (MsdagParsedGraph) wanted = msdag_graph_properties_get (self->replacer->graph);
    flow = msdag_aligner_await_formats (feed->aligner, wanted, may_defer);
  }
  msdag_breaks_follow_buffer (feed, *buffer);
  while (flow == GST_FLOW_OK) {
    if (G_UNLIKELY (msdag_replacer_must_prepare (self->replacer)))
      flow = msdag_replacer_prepare (self->replacer, buffer);
    if (flow != GST_FLOW_OK || !msdag_aligner_is_needed (feed->aligner))
      break;

    const MsdagSpan span = msdag_feed_measure (feed, *buffer);
    if ((flow = msdag_replacer_line_up (self->replacer, &span, may_defer)) != MSDAG_FLOW_AGAIN)
      break;
    flow = GST_FLOW_OK;
  }
  return flow;
}

/* Takes `buffer`. If it is deferred, it is the first of those that are. */
static GstFlowReturn
process (MsdagChain *self, GstBuffer *buffer, gboolean may_defer)
{
  const GstFlowReturn flow = prepare (self, &buffer, may_defer);

  if (flow == MSDAG_FLOW_DEFERRED) {
    self->deferred_bytes += gst_buffer_get_size (buffer);
    g_queue_push_head (&self->deferred, buffer);
    self->has_deferred = TRUE;
    return flow;
  }
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (buffer);
    return flow;
  }

  GstEvent *gap = msdag_breaks_gap_from_buffer (self->feed, buffer);
  if (G_LIKELY (!gap))
    return msdag_feed_buffer (self->feed, buffer);
  msdag_breaks_follow_gap (self->feed, gap);
  return msdag_feed_queue_gap (self->feed, gap, buffer);
}

static GstFlowReturn
process_deferred (MsdagChain *self, gboolean may_defer)
{
  GstFlowReturn flow = GST_FLOW_OK;
  GstBuffer *buffer;

  while (flow != MSDAG_FLOW_DEFERRED && (buffer = g_queue_pop_head (&self->deferred))) {
    self->deferred_bytes -= gst_buffer_get_size (buffer);
    flow = process (self, buffer, may_defer);
  }
  self->has_deferred = self->deferred.length > 0;
  return flow;
}

void
msdag_chain_resume (MsdagChain *self)
{
  if (self->has_deferred && GST_PAD_STREAM_TRYLOCK (self->feed->pad)) {
    process_deferred (self, TRUE);
    GST_PAD_STREAM_UNLOCK (self->feed->pad);
  }
}

void
msdag_chain_drop_deferred (MsdagChain *self)
{
  GST_PAD_STREAM_LOCK (self->feed->pad);
  g_queue_clear_full (&self->deferred, (GDestroyNotify) gst_mini_object_unref);
  self->deferred_bytes = 0;
  self->has_deferred = FALSE;
  GST_PAD_STREAM_UNLOCK (self->feed->pad);
}

void
msdag_chain_catch_up (MsdagChain *self)
{
  GST_PAD_STREAM_LOCK (self->feed->pad);
  process_deferred (self, FALSE);
  GST_PAD_STREAM_UNLOCK (self->feed->pad);
}

static void
wait_elsewhere (GstElement *element, gpointer chain)
{
  msdag_chain_catch_up (chain);
}

/* A buffer has been deferred. Live, another thread then sees to its deadline. */
static GstFlowReturn
put_off (MsdagChain *self)
{
  if (msdag_is_too_much (self->deferred.length, self->deferred_bytes))
    return msdag_refuse_one_thread (self->feed->error);
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  if (msdag_further_queues_are_live (&self->feed->aligner->queues))
    gst_element_call_async (self->feed->element, wait_elsewhere, self, NULL);
  G_GNUC_END_IGNORE_DEPRECATIONS
  return GST_FLOW_OK;
}

GstFlowReturn
msdag_chain_buffer (MsdagChain *self, GstBuffer *buffer)
{
  GstFlowReturn flow;

  atomic_store_explicit (
      &self->feed->aligner->queues.lead_thread, g_thread_self (), memory_order_relaxed);
  if (G_LIKELY (self->deferred.length == 0)) {
    flow = process (self, buffer, TRUE);
  } else {
    self->deferred_bytes += gst_buffer_get_size (buffer);
    g_queue_push_tail (&self->deferred, buffer);
    flow = process_deferred (self, TRUE);
  }
  return flow == MSDAG_FLOW_DEFERRED ? put_off (self) : flow;
}
