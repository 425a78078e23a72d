/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replaces the graph on the streaming thread, when the input's caps or orientation change. */
#include "input/replace/renegotiate.h"

#include "input/submit.h"
#include "media/caps.h"

/* Takes `compiled`, which may be NULL. */
static void
set_running (MsdagReplacer *self, MsdagCompiledGraph *compiled)
{
  msdag_running_replace (self->running, compiled);
  msdag_feed_forget_graph (self->feed);
}

static void
reconfigure (gpointer pad, gpointer unused)
{
  gst_pad_push_event (pad, gst_event_new_reconfigure ());
}

/* The memory that upstream was offered before there was a graph is not pinned for its device. */
static void
offer_memory_again (MsdagReplacer *self)
{
  g_autoptr (GPtrArray) pads = msdag_further_queues_list_pads (&self->feed->aligner->queues, FALSE);

  g_ptr_array_foreach (pads, reconfigure, NULL);
  if (pads->len > 0)
    reconfigure (self->feed->pad, NULL);
}

void
msdag_replacer_install (MsdagReplacer *self, MsdagCompiledGraph *compiled)
{
  const MsdagPlanOptions *options = &compiled->plan->options;
  const char *warning = msdag_engine_get_warning (compiled->engine);
  const gboolean has_new_backend = compiled->backend != self->running->backend;

  set_running (self, compiled);
  self->has_run = TRUE;
  self->due_changes = 0;
  if (has_new_backend)
    offer_memory_again (self);
  if (compiled->plan->shrunk)
    msdag_post_warning (self->element,
        "To fit memory-limit (%" G_GUINT64_FORMAT " bytes), depth is %u and batch-size is %u.",
        compiled->backend->memory_limit, options->depth, options->batch_size);
  if (warning)
    msdag_post_warning (self->element, "%s", warning);
  msdag_feed_bind_outputs (self->feed);
  msdag_output_side_announce_latency (self->output_side);
}

/* Frees all that was compiled for the old caps, so that the next graph has all the memory. */
static void
release_graphs (MsdagReplacer *self)
{
  set_running (self, NULL);

  msdag_replace_note_caps_change (&self->machine);
  msdag_block_pool_trim (self->running->backend->blocks);
}

/* A failure reverts the properties to an earlier graph, if there is one; then that is tried. */
static MsdagCompiledGraph *
compile_for_caps (MsdagReplacer *self, GstCaps *caps, GError **error)
{
  const MsdagOrientation orientation = msdag_orientation_tags_get (&self->feed->tags);
  const MsdagOccasion occasion = self->feed->awaits_tag ? MSDAG_BEFORE_TAGS : MSDAG_FOR_GOOD;

  for (;;) {
    g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (self->graph);
    MsdagCompiledGraph *compiled =
        msdag_replacer_compile (self, parsed, caps, orientation, occasion, error);
    if (compiled || !*error)
      return compiled;

    g_autoptr (MsdagParsedGraph) next = msdag_graph_properties_get (self->graph);
    if (next == parsed)
      return NULL;
    g_clear_error (error);
  }
}

GstFlowReturn
msdag_replacer_renegotiate (MsdagReplacer *self, GstCaps *caps)
{
  g_autoptr (GstCaps) kept = caps ? gst_caps_ref (caps) : NULL;
  g_autoptr (GError) error = NULL;

  msdag_feed_finish (self->feed);
  if (msdag_feed_drain (self->feed) != GST_FLOW_OK)
    return GST_FLOW_FLUSHING;
  if (self->running->compiled)
    release_graphs (self);

  g_autoptr (MsdagParsedGraph) wanted = msdag_graph_properties_get (self->graph);
  const gboolean must_wait =
      msdag_graph_count_further (wanted->graph) > 0 && self->feed->awaits_tag;
  const GstFlowReturn flow =
      must_wait ? GST_FLOW_OK : msdag_aligner_await_formats (self->feed->aligner, wanted, FALSE);
  if (flow != GST_FLOW_OK)
    return flow;

  MsdagCompiledGraph *compiled = must_wait ? NULL : compile_for_caps (self, kept, &error);
  const gboolean was_refused = msdag_replace_is_refused (&self->machine);

  msdag_replace_note_attempt (&self->machine, compiled, error);
  if (error) {
    msdag_feed_bind_outputs (self->feed);
    return msdag_stream_error_post (self->error, error);
  }

  if (was_refused)
    self->error->posted = FALSE;
  if (!compiled)
    return GST_FLOW_OK;
  msdag_replacer_install (self, compiled);
  /* A graph may have been set while this one was compiled. */
  msdag_replacer_request (self);
  return GST_FLOW_OK;
}

GstFlowReturn
msdag_replacer_set_caps (MsdagReplacer *self, GstCaps *caps)
{
  const MsdagCompiledGraph *current = self->running->compiled;

  if (current && msdag_caps_equal (caps, current->input.caps))
    return GST_FLOW_OK;

  g_autoptr (MsdagParsedGraph) wanted = msdag_graph_properties_get (self->graph);
  self->feed->awaits_tag = msdag_caps_get_media (caps) == MSDAG_MEDIA_VIDEO ||
      msdag_graph_count_further (wanted->graph) > 0;

  GstFlowReturn flow = msdag_replacer_renegotiate (self, caps);
  if (flow != GST_FLOW_OK)
    self->feed->awaits_tag = FALSE;
  return flow;
}

/* Whether the running graph is for the orientation that the tags give. */
static gboolean
suits_tags (const MsdagReplacer *self)
{
  const MsdagCompiledGraph *current = self->running->compiled;

  return current->input.spec.media != MSDAG_MEDIA_VIDEO ||
      msdag_orientation_equal (
          current->input.spec.orientation, msdag_orientation_tags_get (&self->feed->tags));
}

void
msdag_replacer_set_tags (MsdagReplacer *self, const MsdagOrientationTags *tags)
{
  self->feed->tags = *tags;
  if (self->running->compiled && !suits_tags (self))
    self->feed->awaits_tag = TRUE;
}

GstFlowReturn
msdag_replacer_settle (MsdagReplacer *self)
{
  MsdagFeed *feed = self->feed;

  if (!feed->awaits_tag)
    return GST_FLOW_OK;
  feed->awaits_tag = FALSE;
  if (self->running->compiled && suits_tags (self)) {
    msdag_feed_bind_outputs (feed);
    return GST_FLOW_OK;
  }

  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (feed->pad);
  GstFlowReturn flow = msdag_replacer_renegotiate (self, caps);
  feed->awaits_tag = flow == GST_FLOW_FLUSHING;
  return flow;
}

void
msdag_replacer_start_without_caps (MsdagReplacer *self)
{
  if (self->running->compiled || self->error->posted || gst_pad_has_current_caps (self->feed->pad))
    return;

  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (self->graph);
  if (msdag_graph_accepts (parsed->graph, MSDAG_MEDIA_BYTES))
    msdag_replacer_renegotiate (self, NULL);
}
