/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One source pad's queue of jobs and serialized events. */
#include "output/queue.h"

MsdagQuestion *
msdag_question_new (const GstQuery *query)
{
  MsdagQuestion *question = g_atomic_rc_box_new0 (MsdagQuestion);

  question->query = gst_query_copy (query);
  return question;
}

static void
clear_question (gpointer question)
{
  gst_query_unref (((MsdagQuestion *) question)->query);
}

void
msdag_question_unref (MsdagQuestion *question)
{
  g_atomic_rc_box_release_full (question, clear_question);
}

void
msdag_entry_clear (MsdagEntry *entry)
{
  if (entry->buffer && entry->output >= 0)
    msdag_job_wait (entry->job, NULL);
  gst_clear_buffer (&entry->buffer);
  gst_clear_buffer (&entry->stamp.metas);
  gst_clear_event (&entry->event);
  g_clear_pointer (&entry->question, msdag_question_unref);
  g_clear_pointer (&entry->job, msdag_job_unref);
  g_clear_pointer (&entry->compiled, msdag_compiled_graph_unref);
}

GArray *
msdag_entry_array_new (void)
{
  GArray *dropped = g_array_new (FALSE, FALSE, sizeof (MsdagEntry));

  g_array_set_clear_func (dropped, (GDestroyNotify) msdag_entry_clear);
  return dropped;
}

gboolean
msdag_event_outlasts_flush (GstEvent *event)
{
  return event && GST_EVENT_IS_STICKY (event) && GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT &&
      GST_EVENT_TYPE (event) != GST_EVENT_EOS &&
      GST_EVENT_TYPE (event) != GST_EVENT_STREAM_GROUP_DONE;
}

void
msdag_queue_init (MsdagQueue *queue, GstPad *pad)
{
  queue->pad = pad;
  queue->entries = gst_queue_array_new_for_struct (sizeof (MsdagEntry), 16);
  queue->output = -1;
  queue->stopped = TRUE;
  g_cond_init (&queue->wake);
}

void
msdag_queue_clear (MsdagQueue *queue)
{
  gst_queue_array_free (queue->entries);
  g_cond_clear (&queue->wake);
}

void
msdag_queue_wake (MsdagQueue *queue)
{
  queue->arrivals++;
  if (queue->sleeping) {
    queue->sleeping = FALSE;
    g_cond_signal (&queue->wake);
  }
}

void
msdag_queue_append (MsdagQueue *queue, MsdagEntry *entry)
{
  gst_queue_array_push_tail_struct (queue->entries, entry);
  queue->jobs += entry->takes_space;
  queue->items += entry->stamp.count;
  msdag_queue_wake (queue);
}

void
msdag_queue_restart (MsdagQueue *queue)
{
  queue->flow = GST_FLOW_OK;
  queue->fed = queue->stuck = FALSE;
  queue->taken = queue->taken_before = 0;
}

void
msdag_queue_drop_entries (MsdagQueue *queue, gboolean keep_sticky, GArray *dropped)
{
  guint length = gst_queue_array_get_length (queue->entries);

  queue->jobs = 0;
  queue->items = 0;
  for (guint i = 0; i < length; i++) {
    MsdagEntry entry = *(MsdagEntry *) gst_queue_array_pop_head_struct (queue->entries);
    if ((i == 0 && queue->busy) || (keep_sticky && msdag_event_outlasts_flush (entry.event)))
      msdag_queue_append (queue, &entry);
    else
      g_array_append_val (dropped, entry);
  }
}
