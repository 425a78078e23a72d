/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles the graphs that replace the running one, and owns the worker. */
#include "input/replace/replacer.h"

#include "media/caps.h"
#include "output/src-pad.h"
#include "program/compile.h"

static gboolean
takes_the_same (GHashTable *before, GHashTable *after)
{
  GHashTableIter iter;
  gpointer name, caps;

  g_hash_table_iter_init (&iter, before);
  while (g_hash_table_iter_next (&iter, &name, &caps))
    if (!msdag_caps_equal (caps, g_hash_table_lookup (after, name)))
      return FALSE;
  return TRUE;
}

/* The offer asks downstream again, so it only speaks of `downstream` if nothing has changed
 * meanwhile. A change shows in the caps before its event comes, and one that has been undone shows
 * only in the count of events. */
gboolean
msdag_replacer_is_up_to_upstream (
    const MsdagReplacer *self, GHashTable *downstream, const GstCaps *caps)
{
  MsdagQueues *queues = &self->output_side->queues;
  const guint reconfigures = msdag_queues_count_reconfigures (queues);
  g_autoptr (GHashTable) before = msdag_src_pads_query_downstream (self->output_side);
  g_autoptr (GstCaps) possible = gst_pad_peer_query_caps (self->feed->pad, NULL);
  g_autoptr (GstCaps) offered = gst_pad_query_caps (self->feed->pad, possible);

  if (caps && !gst_caps_is_empty (offered) && !gst_caps_can_intersect (offered, caps))
    return TRUE;

  g_autoptr (GHashTable) after = msdag_src_pads_query_downstream (self->output_side);
  return !takes_the_same (downstream, before) || !takes_the_same (downstream, after) ||
      msdag_queues_count_reconfigures (queues) != reconfigures;
}

MsdagCompiledGraph *
msdag_replacer_compile (MsdagReplacer *self, MsdagParsedGraph *parsed, GstCaps *caps,
    MsdagOrientation orientation, MsdagOccasion occasion, GError **error)
{
  g_autoptr (MsdagOpenBackend) backend = msdag_running_get_backend (self->running);
  g_autoptr (GHashTable) downstream = msdag_src_pads_query_downstream (self->output_side);

  /* Downstream may have changed since upstream chose `caps`. The pads convert until it has
   * followed. */
  if (occasion != MSDAG_BESIDE_RUNNING && msdag_replacer_is_in_change (self) &&
      msdag_replacer_is_up_to_upstream (self, downstream, caps)) {
    g_hash_table_remove_all (downstream);
    gst_pad_push_event (self->feed->pad, gst_event_new_reconfigure ());
  }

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
    .beside_running = occasion == MSDAG_BESIDE_RUNNING,
  };
  MsdagCompiledGraph *compiled = msdag_compile (&request, error);

  if (compiled)
    msdag_graph_properties_note_compiled (self->graph, parsed);
  else if (occasion == MSDAG_BEFORE_TAGS && msdag_compile_fits_when_turned (&request))
    g_clear_error (error);
  else
    msdag_graph_properties_revert (self->graph, parsed, *error);
  return compiled;
}

gboolean
msdag_replacer_is_up_to_date (
    MsdagReplacer *self, const MsdagCompiledGraph *compiled, const MsdagParsedGraph *parsed)
{
  return compiled && compiled->parsed == parsed &&
      msdag_aligner_suits (self->feed->aligner, compiled);
}

static gboolean
is_pending (MsdagReplacer *self, const MsdagParsedGraph *parsed)
{
  g_autoptr (MsdagCompiledGraph) pending = msdag_replace_get_pending (&self->machine);
  return msdag_replacer_is_up_to_date (self, pending, parsed);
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

  if (!current || msdag_replacer_is_up_to_date (self, current, parsed) || is_pending (self, parsed))
    return NULL;

  g_autoptr (GstCaps) caps = current->input.caps ? gst_caps_ref (current->input.caps) : NULL;
  const MsdagOrientation orientation = current->input.spec.orientation;
  g_clear_pointer (&current, msdag_compiled_graph_unref);

  MsdagCompiledGraph *compiled = await_new_inputs (self, parsed)
      ? msdag_replacer_compile (self, parsed, caps, orientation, MSDAG_BESIDE_RUNNING, &error)
      : NULL;
  self->worker_failed = !compiled;
  return compiled;
}

static void
run_worker (gpointer machine, gpointer replacer)
{
  MsdagReplacer *self = replacer;

  msdag_replace_begin_run (machine);

  MsdagCompiledGraph *compiled = compile_beside_running (self);
  if (compiled) {
    msdag_replace_set_pending (machine, compiled);
    self->attention = TRUE;
  }
  msdag_replace_end_run (machine);
}

void
msdag_replacer_start (MsdagReplacer *self)
{
  self->has_run = FALSE;
  self->has_withdrawn_caps = FALSE;
  msdag_replace_start (&self->machine, run_worker, self);
}

void
msdag_replacer_request (MsdagReplacer *self)
{
  if (msdag_replace_request (&self->machine))
    self->attention = TRUE;
}
