/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines the further inputs up with each buffer of `in`. */
#include "input/further/aligner.h"

#include "input/further/frames.h"
#include "input/further/samples.h"
#include "input/further/stand-in.h"

typedef struct {
  MsdagFurtherQueue *queue;
  MsdagFurtherFrames frames;
  MsdagFurtherSamples samples;
  GArray *parts; /* MsdagInput, while they are mapped */
} Track;

static void
free_track (gpointer data)
{
  Track *track = data;

  msdag_further_frames_clear (&track->frames);
  msdag_further_samples_clear (&track->samples);
  g_array_unref (track->parts);
  g_free (track);
}

void
msdag_aligner_init (MsdagAligner *self, GstElement *element, GstPad *lead)
{
  msdag_further_queues_init (&self->queues, element, lead);
  self->tracks = g_hash_table_new_full (NULL, NULL, NULL, free_track);
  self->bound = g_ptr_array_new ();
}

void
msdag_aligner_clear (MsdagAligner *self)
{
  g_ptr_array_unref (self->bound);
  g_hash_table_unref (self->tracks);
  msdag_further_queues_clear (&self->queues);
}

void
msdag_aligner_stop (MsdagAligner *self)
{
  g_ptr_array_set_size (self->bound, 0);
  g_hash_table_remove_all (self->tracks);
  self->serial = 0;
  msdag_further_queues_reset (&self->queues);
}

static Track *
get_track (MsdagAligner *self, const char *name)
{
  MsdagFurtherQueue *queue = msdag_further_queues_get (&self->queues, name);
  Track *track = g_hash_table_lookup (self->tracks, queue);

  if (!track) {
    track = g_new0 (Track, 1);
    track->queue = queue;
    track->parts = g_array_new (FALSE, TRUE, sizeof (MsdagInput));
    msdag_further_samples_init (&track->samples, self->running);
    g_hash_table_insert (self->tracks, queue, track);
  }
  return track;
}

static void
bind_graph (MsdagAligner *self, const MsdagParsedGraph *parsed)
{
  const char *const *names = msdag_graph_get_inputs (parsed->graph);

  if (self->serial == parsed->serial)
    return;
  self->serial = parsed->serial;
  g_ptr_array_set_size (self->bound, 0);
  for (const char *const *name = names; *name; name++)
    g_ptr_array_add (self->bound, get_track (self, *name));

  MSDAG_FURTHER_LOCKED (&self->queues);
  for (guint i = 0; i < self->queues.queues->len; i++) {
    MsdagFurtherQueue *queue = msdag_further_queues_at (&self->queues, i);
    queue->is_declared = g_strv_contains (names, queue->name);
  }
  self->queues.must_survey = TRUE;
}

static GstFlowReturn
await_arrival (MsdagAligner *self, MsdagFurtherQueue *queue, MsdagWait *wait)
{
  g_autoptr (GError) error = NULL;
  const GstFlowReturn flow = msdag_wait_for_arrival (queue, wait, &error);

  return error ? msdag_stream_error_post (self->error, error) : flow;
}

static gboolean
needs_format (MsdagFurtherQueue *queue)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  return !queue->was_awaited && !queue->due.caps;
}

GstFlowReturn
msdag_aligner_await_formats (MsdagAligner *self, const MsdagParsedGraph *parsed, gboolean may_defer)
{
  MsdagWait wait = MSDAG_WAIT (GST_CLOCK_TIME_NONE, may_defer);

  wait.is_first = TRUE;
  bind_graph (self, parsed);
  for (guint i = 0; i < self->bound->len; i++) {
    MsdagFurtherQueue *queue = ((Track *) g_ptr_array_index (self->bound, i))->queue;
    const GstFlowReturn flow =
        needs_format (queue) ? await_arrival (self, queue, &wait) : GST_FLOW_OK;

    if (flow != GST_FLOW_OK && flow != MSDAG_FLOW_NOTHING)
      return flow;
    msdag_further_queues_set (&self->queues, &queue->was_awaited, TRUE);
  }
  return GST_FLOW_OK;
}

/* Its caps are NULL if none have come. `pad` gets a new reference, or NULL. */
static MsdagInputCaps
get_format (MsdagFurtherQueue *queue, GstPad **pad)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  const MsdagArrival *next = g_queue_peek_head (&queue->arrivals);
  MsdagInputCaps format = queue->due.caps ? queue->due
      : next && next->format.caps         ? next->format
                                          : queue->newest;

  *pad = queue->pad ? gst_object_ref (queue->pad) : NULL;
  format.caps = format.caps ? gst_caps_ref (format.caps) : NULL;
  return format;
}

GArray *
msdag_aligner_list_formats (MsdagAligner *self, const MsdagGraph *graph, GstCaps *lead)
{
  GArray *formats = msdag_input_caps_array_new ();

  for (guint i = 0; i < msdag_graph_count_further (graph); i++) {
    g_autoptr (GstPad) pad = NULL;
    MsdagInputCaps format = get_format (
        msdag_further_queues_get (&self->queues, msdag_graph_get_inputs (graph)[i]), &pad);

    if (!format.caps && !msdag_graph_unpacks (graph, i + 1))
      format =
          (MsdagInputCaps){ msdag_stand_in_choose_caps (pad, graph, lead), .is_stand_in = TRUE };
    g_array_append_val (formats, format);
  }
  return formats;
}

gboolean
msdag_aligner_suits (MsdagAligner *self, const MsdagCompiledGraph *compiled)
{
  const char *const *names = msdag_graph_get_inputs (compiled->parsed->graph);

  for (guint i = 0; i < compiled->n_further; i++) {
    const MsdagFurtherQueue *queue = msdag_further_queues_get (&self->queues, names[i]);

    MSDAG_FURTHER_LOCKED (&self->queues);
    if (queue->due.caps && !msdag_input_caps_suit (&queue->due, &compiled->further[i]))
      return FALSE;
  }
  return TRUE;
}

/* An input that the graph does not declare keeps up with `in`, for a later graph that does. */
static void
pass_over_undeclared (MsdagFurtherQueues *all, GstClockTime time)
{
  MSDAG_FURTHER_LOCKED (all);
  for (guint i = 0; i < all->queues->len; i++) {
    MsdagFurtherQueue *queue = msdag_further_queues_at (all, i);

    while (!queue->is_declared && msdag_further_queue_drop_outdated (queue, time))
      continue;
  }
}

/* A batch that waits for its timeout could hold the very buffers that upstream needs. */
static void
free_buffers_for (const MsdagCompiledGraph *compiled, MsdagFurtherQueue *queue)
{
  g_mutex_lock (&queue->all->lock);
  const gboolean has_limited_pool = queue->has_limited_pool;
  g_mutex_unlock (&queue->all->lock);
  if (compiled->batch_timeout > 0 && has_limited_pool)
    msdag_engine_close_batch (compiled->engine);
}

static GstFlowReturn
wait_for_input (MsdagAligner *self, guint index, const MsdagSpan *span, MsdagWait *wait)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;
  const MsdagFormat *format = &compiled->further[index];
  Track *track = g_ptr_array_index (self->bound, index);
  g_autoptr (GError) error = NULL;
  GstFlowReturn flow = GST_FLOW_OK;

  /* The last round is after the wait has ended with nothing, and sees the end of the stream. */
  while (flow == GST_FLOW_OK || flow == MSDAG_FLOW_NOTHING) {
    gboolean is_settled;

    if (format->spec.media == MSDAG_MEDIA_VIDEO)
      is_settled = msdag_further_frames_advance (&track->frames, track->queue, format, span->start);
    else if (!msdag_further_samples_advance (
                 &track->samples, track->queue, format, span, &is_settled, &error))
      return msdag_stream_error_post (self->error, error);
    if (is_settled || flow == MSDAG_FLOW_NOTHING)
      return GST_FLOW_OK;
    free_buffers_for (compiled, track->queue);
    flow = await_arrival (self, track->queue, wait);
  }
  return flow;
}

GstFlowReturn
msdag_aligner_wait (MsdagAligner *self, const MsdagSpan *span, gboolean may_defer)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;
  MsdagWait wait = MSDAG_WAIT (span->start, may_defer);
  GstFlowReturn flow = GST_FLOW_OK;

  bind_graph (self, compiled->parsed);
  if (!msdag_wait_for_seeks (&self->queues))
    return GST_FLOW_FLUSHING;
  if (self->queues.must_survey)
    msdag_survey_latency (&self->queues);
  if (span->count > 0)
    msdag_note_buffer_duration (&self->queues, span->end - span->start);
  pass_over_undeclared (&self->queues, span->start);
  for (guint i = 0; i < compiled->n_further && flow == GST_FLOW_OK; i++)
    flow = wait_for_input (self, i, span, &wait);
  self->awaited = *span;
  if (wait.was_late && flow == GST_FLOW_OK) {
    self->running->late++;
    GST_DEBUG_OBJECT (
        self->queues.element, "an input is late at %" GST_TIME_FORMAT, GST_TIME_ARGS (span->start));
  }
  return flow;
}

static gboolean
map_input (MsdagAligner *self, guint index, const MsdagSpan *span, GError **error)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;
  const MsdagFormat *format = &compiled->further[index];
  Track *track = g_ptr_array_index (self->bound, index);
  MsdagInput frame = { 0 };

  if (format->spec.media != MSDAG_MEDIA_VIDEO)
    return msdag_further_samples_map (&track->samples, format, span, track->parts, error);
  if (!msdag_further_frames_map (&track->frames, track->queue, format, compiled->backend, &frame,
          &self->further[index].serial, error))
    return FALSE;
  g_array_append_val (track->parts, frame);
  return TRUE;
}

gboolean
msdag_aligner_map (MsdagAligner *self, const MsdagSpan *span, GError **error)
{
  const MsdagSpan *awaited = &self->awaited;

  bind_graph (self, self->running->compiled->parsed);
  /* After a failure or a flush, the result will not leave anyway. */
  if (span->count > 0 &&
      (span->origin != awaited->origin ||
          span->first + span->count > awaited->first + awaited->count))
    msdag_aligner_wait (self, span, FALSE);
  for (guint i = 0; i < self->bound->len; i++) {
    const Track *track = g_ptr_array_index (self->bound, i);

    if (!map_input (self, i, span, error)) {
      g_prefix_error (error, "Pad %s%s: ", MSDAG_SINK_PAD_PREFIX, track->queue->name);
      return FALSE;
    }
    self->further[i].parts = (MsdagInput *) track->parts->data;
    self->further[i].n_parts = track->parts->len;
  }
  return TRUE;
}

void
msdag_aligner_unmap (MsdagAligner *self)
{
  for (guint i = 0; i < self->bound->len; i++) {
    GArray *parts = ((Track *) g_ptr_array_index (self->bound, i))->parts;

    for (guint k = 0; k < parts->len; k++) {
      const MsdagInput *part = &g_array_index (parts, MsdagInput, k);
      if (part->release)
        part->release (part->owner);
    }
    g_array_set_size (parts, 0);
  }
}

void
msdag_aligner_check_links (MsdagAligner *self)
{
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < self->bound->len && !error; i++)
    msdag_check_linked (((Track *) g_ptr_array_index (self->bound, i))->queue, &error);
  if (error)
    msdag_stream_error_post (self->error, error);
}
