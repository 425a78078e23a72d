/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between two buffers, lets a pending graph take over, and follows changes on the other pads. */
#include "input/replace/takeover.h"

#include "input/replace/renegotiate.h"
#include "input/submit.h"
#include "output/src-pad.h"
#include "program/compile.h"

/* Returns the graph that should take over, or NULL. */
static MsdagCompiledGraph *
take_pending (MsdagReplacer *self)
{
  const MsdagCompiledGraph *current = self->running->compiled;
  /* A stream that has not begun yet begins with the newest graph. */
  g_autoptr (MsdagCompiledGraph) next =
      msdag_replace_take_pending (&self->machine, !self->feed->has_input);

  /* The worker may compile a graph a second time while that graph is taking over. */
  if (next &&
      (next->parsed->serial > current->parsed->serial ||
          (msdag_replacer_is_up_to_date (self, next, current->parsed) &&
              !msdag_replacer_is_up_to_date (self, current, current->parsed))))
    return g_steal_pointer (&next);
  return NULL;
}

/* Takes `next`. The old graph's jobs stay queued, so nothing is waited for or dropped. */
static void
take_over (MsdagReplacer *self, MsdagCompiledGraph *next)
{
  /* In these cases upstream must ask again for its pool, and whether frames may have strides. */
  gboolean offer_changes = next->passes_through != self->running->compiled->passes_through ||
      next->backend != self->running->backend;

  GST_INFO_OBJECT (self->element, "the new graph takes over");
  if (next->parsed == self->running->compiled->parsed)
    msdag_feed_break (self->feed);
  else
    msdag_feed_finish (self->feed);
  msdag_replacer_install (self, next);
  if (offer_changes)
    gst_pad_push_event (self->feed->pad, gst_event_new_reconfigure ());
}

/* Whether compiling anew would make a click in a signal, though only an output's format differs. */
static gboolean
must_keep_history (const MsdagReplacer *self, GHashTable *downstream)
{
  const MsdagCompiledGraph *current = self->running->compiled;
  g_autoptr (GArray) further =
      msdag_aligner_list_formats (self->feed->aligner, current->parsed->graph, current->input.caps);
  const MsdagCompileRequest request = { .element = self->element,
    .parsed = current->parsed,
    .backend = current->backend,
    .caps = current->input.caps,
    .further = further,
    .downstream = downstream };
  g_autoptr (GError) error = NULL;

  return current->input.spec.media != MSDAG_MEDIA_VIDEO && self->feed->has_input &&
      msdag_plan_has_history (current->plan) && msdag_compile_check (&request, &error);
}

/* Where the running graph carries on though it does not suit downstream, the pads convert. */
static GstFlowReturn
follow_downstream (MsdagReplacer *self)
{
  const MsdagCompiledGraph *current = self->running->compiled;
  g_autoptr (GHashTable) downstream = msdag_src_pads_query_downstream (self->output_side);

  /* Only upstream can change input that passes through. */
  if (current->passes_through)
    g_hash_table_remove (downstream, MSDAG_MAIN_OUTPUT);
  if (msdag_compiled_graph_suits (current, downstream) || must_keep_history (self, downstream))
    return GST_FLOW_OK;
  if (!msdag_replacer_is_up_to_upstream (self, downstream, current->input.caps))
    return msdag_replacer_renegotiate (self, current->input.caps);
  gst_pad_push_event (self->feed->pad, gst_event_new_reconfigure ());
  return GST_FLOW_OK;
}

/* Lets a pending graph take over, and follows changes of the source pads and their links. */
static GstFlowReturn
apply_changes (MsdagReplacer *self)
{
  MsdagQueues *queues = &self->output_side->queues;
  GstFlowReturn flow = GST_FLOW_OK;

  self->attention = FALSE;
  MsdagCompiledGraph *next = take_pending (self);
  gboolean changed = msdag_queues_begin_caps_check (queues) || next;
  if (next)
    take_over (self, next);
  if (changed)
    flow = follow_downstream (self);
  if (flow != GST_FLOW_OK) {
    self->attention = TRUE;
    return flow;
  }
  msdag_feed_bind_outputs (self->feed);
  msdag_queues_end_caps_check (queues);
  return GST_FLOW_OK;
}

GstFlowReturn
msdag_replacer_prepare (MsdagReplacer *self, GstBuffer **buffer)
{
  MsdagFeed *feed = self->feed;

  if (self->error->posted)
    return msdag_replace_is_refused (&self->machine) ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;

  GstFlowReturn flow = msdag_replacer_settle (self);
  if (flow == GST_FLOW_OK && !self->running->compiled) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (feed->pad);
    flow = msdag_replacer_renegotiate (self, caps);
  }
  /* A graph takes over only between two samples or packets. Inside a sample, I and Q would be
   * swapped after it. */
  if (flow == GST_FLOW_OK && self->attention && msdag_feed_count_missing (feed) > 0)
    msdag_feed_complete_sample (feed, buffer);
  if (flow == GST_FLOW_OK && self->attention && msdag_feed_count_missing (feed) == 0)
    flow = apply_changes (self);
  if (flow == GST_FLOW_OK && !feed->is_reset)
    flow = msdag_feed_reset_engine (feed);
  return flow;
}

/* Live, the worker compiles for a further input's new format, so that `in` is not held up. If it
 * cannot, compiling here says why. Returns whether that is on its way. */
static gboolean
leave_to_worker (MsdagReplacer *self)
{
  MsdagFurtherQueues *queues = &self->feed->aligner->queues;

  g_mutex_lock (&queues->lock);
  const gboolean is_live = queues->latency.is_live;
  const guint changes = queues->due_changes;
  g_mutex_unlock (&queues->lock);

  if (is_live && changes != self->due_changes) {
    self->due_changes = changes;
    self->worker_failed = FALSE;
    msdag_replacer_request (self);
  }
  return is_live && !self->worker_failed;
}

GstFlowReturn
msdag_replacer_line_up (MsdagReplacer *self, const MsdagSpan *span, gboolean may_defer)
{
  MsdagFeed *feed = self->feed;
  GstFlowReturn flow = msdag_aligner_wait (feed->aligner, span, may_defer);

  /* As at a takeover, the graph changes only between two samples or packets. */
  if (flow != GST_FLOW_OK || msdag_aligner_suits (feed->aligner, self->running->compiled) ||
      leave_to_worker (self) || msdag_feed_count_missing (feed) > 0)
    return flow;

  GST_INFO_OBJECT (self->element, "a further input has a new format");
  msdag_feed_break (feed);
  flow = msdag_replacer_renegotiate (self, self->running->compiled->input.caps);
  return flow == GST_FLOW_OK ? MSDAG_FLOW_AGAIN : flow;
}
