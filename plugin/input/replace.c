/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The state machine that replaces the running graph.
 *
 * There are two ways to a new graph. When caps or orientation change, the streaming thread drains
 * the queues, frees the old graph and compiles; see renegotiate(). When the user sets a graph, a
 * worker compiles it while the old one runs on, and it takes over between two buffers; see
 * take_over(). */
#include "input/replace.h"

#include "media/caps.h"
#include "output/src-pad.h"
#include "program/compile.h"

typedef enum {
  START,           /* the element goes to PAUSED */
  STOP,            /* it goes back to READY */
  CAPS_CHANGED,    /* the running graph no longer suits the input or downstream */
  CAPS_ACCEPTED,   /* the streaming thread compiled a graph for the new caps */
  CAPS_REFUSED,    /* it could not */
  TAG_AWAITED,     /* it could not, but an orientation tag may still come and mend that */
  GRAPH_SET,       /* the wanted graph may differ from the running one */
  WORKER_COMPILED, /* the worker has a compiled graph */
  WORKER_IDLE,     /* it has answered every request */
  PENDING_TAKEN,   /* the streaming thread takes the pending graph, between two buffers */
} Event;

#define IN(state) (1u << MSDAG_REPLACE_##state)
#define WITH_GRAPH (IN (RUNNING) | IN (COMPILING) | IN (PENDING) | IN (PENDING_AND_COMPILING))

/* An event that is not listed for the current state is ignored. For example, a graph that is set
 * while there is NO_GRAPH needs no worker, since the next caps compile it anyway. */
static const struct {
  guint from; /* a set of states */
  Event event;
  MsdagReplaceState to;
} transitions[] = {
  { IN (STOPPED), START, MSDAG_REPLACE_NO_GRAPH },
  { IN (NO_GRAPH) | IN (REFUSED) | WITH_GRAPH, STOP, MSDAG_REPLACE_STOPPED },

  { WITH_GRAPH, CAPS_CHANGED, MSDAG_REPLACE_NO_GRAPH },
  { IN (NO_GRAPH) | IN (REFUSED), CAPS_ACCEPTED, MSDAG_REPLACE_RUNNING },
  { IN (NO_GRAPH) | IN (REFUSED), CAPS_REFUSED, MSDAG_REPLACE_REFUSED },
  { IN (NO_GRAPH) | IN (REFUSED), TAG_AWAITED, MSDAG_REPLACE_NO_GRAPH },

  { IN (RUNNING) | IN (COMPILING), GRAPH_SET, MSDAG_REPLACE_COMPILING },
  { IN (PENDING) | IN (PENDING_AND_COMPILING), GRAPH_SET, MSDAG_REPLACE_PENDING_AND_COMPILING },
  { IN (COMPILING) | IN (PENDING_AND_COMPILING), WORKER_COMPILED,
      MSDAG_REPLACE_PENDING_AND_COMPILING },
  { IN (COMPILING), WORKER_IDLE, MSDAG_REPLACE_RUNNING },
  { IN (PENDING_AND_COMPILING), WORKER_IDLE, MSDAG_REPLACE_PENDING },
  { IN (PENDING), PENDING_TAKEN, MSDAG_REPLACE_RUNNING },
  { IN (PENDING_AND_COMPILING), PENDING_TAKEN, MSDAG_REPLACE_COMPILING },
};

/* The only place where the state changes. Under the lock. Returns FALSE if the event is ignored. */
static gboolean
advance (MsdagReplacer *self, Event event)
{
  for (guint i = 0; i < G_N_ELEMENTS (transitions); i++)
    if (transitions[i].event == event && (transitions[i].from >> self->state & 1)) {
      self->state = transitions[i].to;
      return TRUE;
    }
  return FALSE;
}

typedef enum {
  BESIDE_RUNNING, /* on the worker */
  BEFORE_TAGS,    /* on the streaming thread, while an orientation tag may still come */
  FOR_GOOD,       /* on the streaming thread */
} Occasion;

/* Whether downstream needs other input than `caps`, such as another size, and upstream can make it.
 */
static gboolean
is_up_to_upstream (const MsdagReplacer *self, const GstCaps *caps)
{
  g_autoptr (GstCaps) possible = gst_pad_peer_query_caps (self->feed->pad, NULL);
  g_autoptr (GstCaps) offered = gst_pad_query_caps (self->feed->pad, possible);

  return caps && !gst_caps_is_empty (offered) && !gst_caps_can_intersect (offered, caps);
}

/* Compiles for what downstream takes now. After a failure, the properties go back to the newest
 * graph that did compile, if there is one. But a failure BEFORE_TAGS that a tag could cure changes
 * nothing, and sets no error. */
static MsdagCompiledGraph *
compile (MsdagReplacer *self, MsdagParsedGraph *parsed, GstCaps *caps, MsdagOrientation orientation,
    Occasion occasion, GError **error)
{
  g_autoptr (MsdagOpenBackend) backend = msdag_running_get_backend (self->running);
  g_autoptr (GHashTable) downstream = msdag_src_pads_query_downstream (self->output_side);

  /* Downstream may have changed since upstream chose `caps`. The pads convert until it has
   * followed. */
  if (occasion != BESIDE_RUNNING && self->has_run && self->attention &&
      is_up_to_upstream (self, caps))
    g_hash_table_remove_all (downstream);

  g_autoptr (GArray) further =
      msdag_aligner_list_formats (self->feed->aligner, parsed->graph, caps);
  MsdagCompileRequest request = {
    .element = self->element,
    .parsed = parsed,
    .backend = backend,
    .settings = msdag_settings_get (self->settings),
    .caps = caps,
    .orientation = orientation,
    .further = further,
    .downstream = downstream,
    .cuda = self->cuda,
    .beside_running = occasion == BESIDE_RUNNING,
  };
  MsdagCompiledGraph *compiled = msdag_compile (&request, error);

  if (compiled)
    msdag_graph_properties_note_compiled (self->graph, parsed);
  else if (occasion == BEFORE_TAGS && msdag_compile_fits_when_turned (&request))
    g_clear_error (error);
  else
    msdag_graph_properties_revert (self->graph, parsed, *error);
  return compiled;
}

/* Whether `compiled`, which may be NULL, is that graph for the formats that its inputs have now. */
static gboolean
is_up_to_date (
    MsdagReplacer *self, const MsdagCompiledGraph *compiled, const MsdagParsedGraph *parsed)
{
  return compiled && compiled->parsed == parsed &&
      msdag_aligner_suits (self->feed->aligner, compiled);
}

static gboolean
is_pending (MsdagReplacer *self, const MsdagParsedGraph *parsed)
{
  g_mutex_lock (&self->lock);
  g_autoptr (MsdagCompiledGraph) pending = msdag_compiled_graph_ref (self->pending);
  g_mutex_unlock (&self->lock);
  return is_up_to_date (self, pending, parsed);
}

/* An application may set a graph first, and link its new inputs after that. */
static gboolean
await_new_inputs (MsdagReplacer *self, MsdagParsedGraph *parsed)
{
  g_autoptr (GError) error = NULL;

  for (const char *const *name = msdag_graph_get_inputs (parsed->graph); *name && !error; name++)
    msdag_wait_for_caps (msdag_further_queues_get (&self->feed->aligner->queues, *name), &error);
  if (error)
    msdag_graph_properties_revert (self->graph, parsed, error);
  return !error;
}

/* Returns NULL if the wanted graph is compiled already, or cannot be. */
static MsdagCompiledGraph *
compile_beside_running (MsdagReplacer *self)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (self->graph);
  g_autoptr (MsdagCompiledGraph) current = msdag_running_get_compiled (self->running);
  g_autoptr (GError) error = NULL;

  if (!current || is_up_to_date (self, current, parsed) || is_pending (self, parsed))
    return NULL;

  g_autoptr (GstCaps) caps = current->input.caps ? gst_caps_ref (current->input.caps) : NULL;
  const MsdagOrientation orientation = current->input.spec.orientation;
  g_clear_pointer (&current, msdag_compiled_graph_unref);

  MsdagCompiledGraph *compiled = await_new_inputs (self, parsed)
      ? compile (self, parsed, caps, orientation, BESIDE_RUNNING, &error)
      : NULL;
  self->worker_failed = !compiled;
  return compiled;
}

/* Takes `compiled`. It replaces an older pending graph, or is freed if the caps have changed. */
static void
make_pending (MsdagReplacer *self, MsdagCompiledGraph *compiled)
{
  MsdagCompiledGraph *unused = compiled;

  g_mutex_lock (&self->lock);
  if (advance (self, WORKER_COMPILED)) {
    unused = self->pending;
    self->pending = compiled;
    self->attention = TRUE;
  }
  g_mutex_unlock (&self->lock);
  msdag_compiled_graph_unref (unused);
}

static void
run_worker (gpointer replacer, gpointer unused)
{
  MsdagReplacer *self = replacer;

  g_mutex_lock (&self->lock);
  self->begun = self->asked;
  g_mutex_unlock (&self->lock);

  MsdagCompiledGraph *compiled = compile_beside_running (self);
  if (compiled)
    make_pending (self, compiled);

  g_mutex_lock (&self->lock);
  self->done = self->begun;
  if (self->done == self->asked)
    advance (self, WORKER_IDLE);
  g_cond_broadcast (&self->progress);
  g_mutex_unlock (&self->lock);
}

void
msdag_replacer_request (MsdagReplacer *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!advance (self, GRAPH_SET))
    return;
  /* Otherwise a run that has not begun is queued already. */
  if (self->asked++ == self->begun)
    g_thread_pool_push (self->worker, self, NULL);
  self->attention = TRUE;
}

/* Under the lock. Later requests are not waited for, since they might never stop coming. */
static void
wait_for_worker (MsdagReplacer *self)
{
  const guint64 asked = self->asked;

  while (self->done < asked)
    g_cond_wait (&self->progress, &self->lock);
}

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

/* Takes `compiled`, and makes it the running graph. */
static void
install (MsdagReplacer *self, MsdagCompiledGraph *compiled)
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

  g_mutex_lock (&self->lock);
  advance (self, CAPS_CHANGED);
  MsdagCompiledGraph *pending = g_steal_pointer (&self->pending);
  wait_for_worker (self);
  g_mutex_unlock (&self->lock);
  msdag_compiled_graph_unref (pending);
  msdag_block_pool_trim (self->running->backend->blocks);
}

/* A failure reverts the properties to an earlier graph, if there is one; then that is tried. */
static MsdagCompiledGraph *
compile_for_caps (MsdagReplacer *self, GstCaps *caps, GError **error)
{
  const MsdagOrientation orientation = msdag_orientation_tags_get (&self->feed->tags);
  const Occasion occasion = self->feed->awaits_tag ? BEFORE_TAGS : FOR_GOOD;

  for (;;) {
    g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (self->graph);
    MsdagCompiledGraph *compiled = compile (self, parsed, caps, orientation, occasion, error);
    if (compiled || !*error)
      return compiled;

    g_autoptr (MsdagParsedGraph) next = msdag_graph_properties_get (self->graph);
    if (next == parsed)
      return NULL;
    g_clear_error (error);
  }
}

/* Pushes the last results of the running graph, then compiles for `caps` on this thread. If the
 * graph must wait for an orientation tag or for further inputs, this succeeds but leaves none
 * running. */
static GstFlowReturn
renegotiate (MsdagReplacer *self, GstCaps *caps)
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
  g_mutex_lock (&self->lock);
  gboolean was_refused = self->state == MSDAG_REPLACE_REFUSED;
  advance (self, compiled ? CAPS_ACCEPTED : error ? CAPS_REFUSED : TAG_AWAITED);
  g_mutex_unlock (&self->lock);
  if (error) {
    msdag_feed_bind_outputs (self->feed);
    return msdag_stream_error_post (self->error, error);
  }

  if (was_refused)
    self->error->posted = FALSE;
  if (!compiled)
    return GST_FLOW_OK;
  install (self, compiled);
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

  GstFlowReturn flow = renegotiate (self, caps);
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
  GstFlowReturn flow = renegotiate (self, caps);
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
    renegotiate (self, NULL);
}

/* Returns the graph that should take over, or NULL. */
static MsdagCompiledGraph *
take_pending (MsdagReplacer *self)
{
  const MsdagCompiledGraph *current = self->running->compiled;
  g_autoptr (MsdagCompiledGraph) next = NULL;

  g_mutex_lock (&self->lock);
  /* A stream that has not begun yet begins with the newest graph. */
  if (!self->feed->has_input)
    wait_for_worker (self);
  if (advance (self, PENDING_TAKEN))
    next = g_steal_pointer (&self->pending);
  g_mutex_unlock (&self->lock);

  /* The worker may compile a graph a second time while that graph is taking over. */
  if (next &&
      (next->parsed->serial > current->parsed->serial ||
          (is_up_to_date (self, next, current->parsed) &&
              !is_up_to_date (self, current, current->parsed))))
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
  install (self, next);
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
  if (!is_up_to_upstream (self, current->input.caps))
    return renegotiate (self, current->input.caps);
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

static GstFlowReturn
get_error_flow (MsdagReplacer *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->state == MSDAG_REPLACE_REFUSED ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

GstFlowReturn
msdag_replacer_prepare (MsdagReplacer *self, GstBuffer **buffer)
{
  MsdagFeed *feed = self->feed;

  if (self->error->posted)
    return get_error_flow (self);

  GstFlowReturn flow = msdag_replacer_settle (self);
  if (flow == GST_FLOW_OK && !self->running->compiled) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (feed->pad);
    flow = renegotiate (self, caps);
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
  flow = renegotiate (self, self->running->compiled->input.caps);
  return flow == GST_FLOW_OK ? MSDAG_FLOW_AGAIN : flow;
}

void
msdag_replacer_init (MsdagReplacer *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->progress);
}

void
msdag_replacer_clear (MsdagReplacer *self)
{
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->progress);
}

void
msdag_replacer_start (MsdagReplacer *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  advance (self, START);
  self->worker = g_thread_pool_new (run_worker, NULL, 1, FALSE, NULL);
  self->asked = self->begun = self->done = 0;
  self->has_run = FALSE;
}

void
msdag_replacer_stop (MsdagReplacer *self)
{
  g_mutex_lock (&self->lock);
  advance (self, STOP);
  GThreadPool *worker = g_steal_pointer (&self->worker);
  MsdagCompiledGraph *pending = g_steal_pointer (&self->pending);
  g_mutex_unlock (&self->lock);

  if (worker)
    g_thread_pool_free (worker, TRUE, TRUE);
  msdag_compiled_graph_unref (pending);
}
