/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The streaming thread's end of the queues: adding entries, and waiting for the tasks. */
#include "output/enqueue.h"

#include "output/backpressure.h"

#define STUCK_AFTER (250 * G_TIME_SPAN_MILLISECOND)
/* Downstream may be slow to answer, and an answer is worth a longer wait. */
#define QUERY_PATIENCE (2 * G_TIME_SPAN_SECOND)

void
msdag_queues_bind (MsdagQueues *queues, MsdagQueue *queue, gboolean open, int output)
{
  MSDAG_QUEUES_LOCKED (queues);
  queue->open = open;
  queue->output = output;
  msdag_queues_update (queues);
}

void
msdag_queues_push (MsdagQueues *queues, MsdagQueue *queue, MsdagEntry *entry)
{
  g_mutex_lock (&queues->lock);
  gboolean stopped = queue->stopped;
  if (!stopped)
    msdag_queue_append (queue, entry);
  g_mutex_unlock (&queues->lock);
  if (stopped)
    msdag_entry_clear (entry);
}

static void
sleep_on (MsdagQueues *queues, MsdagQueue *full)
{
  /* Sleep until a quarter of the queue is free. Waking for each job would make batches of one. */
  guint jobs = full->jobs;
  full->wake_level = jobs - MAX (jobs / 4, 1);
  queues->blocked = TRUE;
  if (queues->all->len == 1 || full->stuck) {
    g_cond_wait (&queues->changed, &queues->lock);
  } else if (!g_cond_wait_until (
                 &queues->changed, &queues->lock, g_get_monotonic_time () + STUCK_AFTER)) {
    /* The pad may have been released in the meantime. */
    for (guint i = 0; i < queues->all->len; i++)
      if (msdag_queues_at (queues, i) == full && full->jobs == jobs)
        full->stuck = TRUE;
  }
  queues->blocked = FALSE;
}

static GstFlowReturn
wait_for_space (MsdagQueues *queues, const MsdagCompiledGraph *compiled)
{
  gboolean closed = FALSE;
  GstFlowReturn flow;
  MsdagQueue *full;

  while (flow = msdag_queues_combine_flows (queues),
      !queues->flushing && !msdag_flow_is_failure (flow) &&
          (full = msdag_backpressure_find_full (queues, compiled))) {
    if (closed) {
      sleep_on (queues, full);
      continue;
    }
    g_mutex_unlock (&queues->lock);
    msdag_engine_close_batch (compiled->engine);
    closed = TRUE;
    g_mutex_lock (&queues->lock);
  }
  queues->told_upstream = msdag_flow_is_failure (flow) || flow == GST_FLOW_NOT_LINKED;
  return flow;
}

GstFlowReturn
msdag_queues_wait_for_space (MsdagQueues *queues, const MsdagCompiledGraph *compiled)
{
  MSDAG_QUEUES_LOCKED (queues);
  return wait_for_space (queues, compiled);
}

GstFlowReturn
msdag_queues_push_job (MsdagQueues *queues, MsdagEntry *entry, GstBuffer **frames)
{
  MSDAG_QUEUES_LOCKED (queues);
  for (guint i = 0; i < queues->all->len && !queues->flushing; i++) {
    MsdagQueue *queue = msdag_queues_at (queues, i);
    if (!queue->open || queue->stopped)
      continue;

    MsdagEntry copy = *entry;
    msdag_compiled_graph_ref (copy.compiled);
    msdag_job_ref (copy.job);
    if (copy.stamp.metas)
      gst_buffer_ref (copy.stamp.metas);
    copy.takes_space = TRUE;
    copy.output = queue->output;
    if (copy.output < 0)
      entry->buffer = NULL;
    else
      copy.buffer = frames ? g_steal_pointer (&frames[copy.output]) : NULL;
    msdag_queue_append (queue, &copy);
  }
  return entry->is_last ? GST_FLOW_OK : wait_for_space (queues, entry->compiled);
}

/* Whether the task of `only`, or with NULL any task, is busy. With `queued`, entries that it has
 * not begun count too. */
static gboolean
has_work (const MsdagQueues *queues, const GstPad *only, gboolean queued)
{
  for (guint i = 0; i < queues->all->len; i++) {
    const MsdagQueue *queue = msdag_queues_at (queues, i);
    if ((!only || queue->pad == only) && !queue->stopped &&
        (queue->busy || (queued && !gst_queue_array_is_empty (queue->entries))))
      return TRUE;
  }
  return FALSE;
}

/* Whether some pad has nothing left, though downstream would take more. */
static gboolean
has_idle_pad (const MsdagQueues *queues)
{
  for (guint i = 0; i < queues->all->len; i++) {
    const MsdagQueue *queue = msdag_queues_at (queues, i);
    if (queue->open && !queue->stopped && queue->flow == GST_FLOW_OK &&
        gst_queue_array_is_empty (queue->entries))
      return TRUE;
  }
  return FALSE;
}

/* Whether the tasks may all be waiting for more input. A mixer also holds a question back until
 * it has used the pad's last buffer, so the pad that it waits for may have asked one too. */
static gboolean
may_wait_for_input (const MsdagQueues *queues)
{
  for (guint i = 0; queues->all->len > 1 && i < queues->all->len; i++) {
    const MsdagEntry *entry =
        gst_queue_array_peek_head_struct (msdag_queues_at (queues, i)->entries);
    if (entry && entry->question)
      return TRUE;
  }
  return has_idle_pad (queues);
}

static GstFlowReturn
drain (MsdagQueues *queues, const GstPad *only, GTimeSpan patience)
{
  queues->draining = TRUE;
  while (!queues->flushing && has_work (queues, only, TRUE)) {
    guint retired = queues->retired;
    if (only || queues->all->len == 1)
      g_cond_wait (&queues->changed, &queues->lock);
    else if (!g_cond_wait_until (
                 &queues->changed, &queues->lock, g_get_monotonic_time () + patience) &&
        queues->retired == retired && may_wait_for_input (queues))
      break;
  }
  queues->draining = FALSE;
  return queues->flushing ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

GstFlowReturn
msdag_queues_drain (MsdagQueues *queues, const GstPad *only)
{
  MSDAG_QUEUES_LOCKED (queues);
  return drain (queues, only, STUCK_AFTER);
}

static void
append_question (MsdagQueue *queue, MsdagQuestion *question)
{
  if (!queue->stopped)
    msdag_queue_append (
        queue, &(MsdagEntry){ .question = g_atomic_rc_box_acquire (question), .output = -1 });
}

GstFlowReturn
msdag_queues_drain_downstream (MsdagQueues *queues)
{
  g_autoptr (GstQuery) query = gst_query_new_drain ();

  MSDAG_QUEUES_LOCKED (queues);
  for (guint i = 0; i < queues->all->len; i++) {
    g_autoptr (MsdagQuestion) question = msdag_question_new (query);
    append_question (msdag_queues_at (queues, i), question);
  }
  return drain (queues, NULL, QUERY_PATIENCE);
}

gboolean
msdag_queues_ask (MsdagQueues *queues, const GstPad *pad, GstQuery *query)
{
  g_autoptr (MsdagQuestion) question = msdag_question_new (query);

  g_mutex_lock (&queues->lock);
  for (guint i = 0; i < queues->all->len; i++)
    if (msdag_queues_at (queues, i)->pad == pad)
      append_question (msdag_queues_at (queues, i), question);
  drain (queues, NULL, QUERY_PATIENCE);
  g_mutex_unlock (&queues->lock);
  if (!question->answered)
    return FALSE;

  const GstStructure *answer = gst_query_get_structure (question->query);
  for (int i = 0; answer && i < gst_structure_n_fields (answer); i++) {
    const char *name = gst_structure_nth_field_name (answer, i);
    gst_structure_set_value (
        gst_query_writable_structure (query), name, gst_structure_get_value (answer, name));
  }
  return TRUE;
}

void
msdag_queues_discard (MsdagQueues *queues)
{
  g_autoptr (GArray) dropped = msdag_entry_array_new ();

  MSDAG_QUEUES_LOCKED (queues);
  queues->draining = TRUE;
  while (has_work (queues, NULL, FALSE))
    g_cond_wait (&queues->changed, &queues->lock);
  queues->draining = FALSE;
  for (guint i = 0; i < queues->all->len; i++) {
    msdag_queue_drop_entries (msdag_queues_at (queues, i), TRUE, dropped);
    msdag_queue_restart (msdag_queues_at (queues, i));
  }
  queues->told_upstream = FALSE;
  msdag_queues_update (queues);
}
