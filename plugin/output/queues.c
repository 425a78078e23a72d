/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queues of all source pads: their lock, their combined flow, and flushing. */
#include "output/queues.h"

void
msdag_queues_init (MsdagQueues *queues)
{
  g_mutex_init (&queues->lock);
  g_cond_init (&queues->changed);
  queues->all = g_ptr_array_new ();
}

void
msdag_queues_clear (MsdagQueues *queues)
{
  g_mutex_clear (&queues->lock);
  g_cond_clear (&queues->changed);
  g_ptr_array_unref (queues->all);
}

GstFlowReturn
msdag_queues_combine_flows (const MsdagQueues *queues)
{
  gboolean ok = FALSE, ended = FALSE, flushing = FALSE;

  if (queues->flushing)
    return GST_FLOW_FLUSHING;
  for (guint i = 0; i < queues->all->len; i++) {
    const MsdagQueue *queue = msdag_queues_at (queues, i);
    if (msdag_flow_is_failure (queue->flow))
      return queue->flow;
    if (queue->stopped || queue->flow == GST_FLOW_FLUSHING)
      flushing = TRUE;
    else if (queue->flow == GST_FLOW_EOS)
      ended = TRUE;
    else if (queue->flow != GST_FLOW_NOT_LINKED)
      ok = TRUE;
  }
  if (ok)
    return GST_FLOW_OK;
  return flushing ? GST_FLOW_FLUSHING : ended ? GST_FLOW_EOS : GST_FLOW_NOT_LINKED;
}

void
msdag_queues_update (MsdagQueues *queues)
{
  guint64 wanted = 0;

  for (guint i = 0; i < queues->all->len; i++) {
    const MsdagQueue *queue = msdag_queues_at (queues, i);
    if (queue->output >= 0 && !queue->stopped &&
        (queue->flow == GST_FLOW_OK || queue->flow == GST_FLOW_FLUSHING))
      wanted |= (guint64) 1 << queue->output;
  }
  queues->wanted = wanted;
  g_cond_broadcast (&queues->changed);
}

void
msdag_queues_add (MsdagQueues *queues, MsdagQueue *queue)
{
  MSDAG_QUEUES_LOCKED (queues);
  g_ptr_array_add (queues->all, queue);
}

gboolean
msdag_queues_remove (MsdagQueues *queues, MsdagQueue *queue)
{
  MSDAG_QUEUES_LOCKED (queues);
  queue->stopped = queue->removed = TRUE;
  msdag_queue_wake (queue);
  g_ptr_array_remove (queues->all, queue);
  msdag_queues_update (queues);
  return queue->busy;
}

GPtrArray *
msdag_queues_list_pads (MsdagQueues *queues)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (gst_object_unref);

  MSDAG_QUEUES_LOCKED (queues);
  for (guint i = 0; i < queues->all->len; i++)
    g_ptr_array_add (list, gst_object_ref (msdag_queues_at (queues, i)->pad));
  return list;
}

gboolean
msdag_queues_start (MsdagQueues *queues, MsdagQueue *queue)
{
  MSDAG_QUEUES_LOCKED (queues);
  if (queue->removed)
    return FALSE;
  msdag_queue_restart (queue);
  queue->stopped = FALSE;
  msdag_queues_update (queues);
  return TRUE;
}

void
msdag_queues_stop (MsdagQueues *queues, MsdagQueue *queue)
{
  MSDAG_QUEUES_LOCKED (queues);
  queue->stopped = TRUE;
  msdag_queue_wake (queue);
  msdag_queues_update (queues);
}

void
msdag_queues_empty (MsdagQueues *queues, MsdagQueue *queue)
{
  g_autoptr (GArray) dropped = msdag_entry_array_new ();

  MSDAG_QUEUES_LOCKED (queues);
  msdag_queue_drop_entries (queue, FALSE, dropped);
}

void
msdag_queues_set_playing (MsdagQueues *queues, gboolean playing)
{
  MSDAG_QUEUES_LOCKED (queues);
  queues->playing = playing;
  g_cond_broadcast (&queues->changed);
}

gboolean
msdag_queues_set_flushing (MsdagQueues *queues, gboolean flushing)
{
  MSDAG_QUEUES_LOCKED (queues);
  gboolean was_flushing = queues->flushing;
  queues->flushing = flushing;
  for (guint i = 0; i < queues->all->len; i++)
    msdag_queue_wake (msdag_queues_at (queues, i));
  g_cond_broadcast (&queues->changed);
  return was_flushing;
}

void
msdag_queues_forget_eos (MsdagQueues *queues)
{
  MSDAG_QUEUES_LOCKED (queues);
  for (guint i = 0; i < queues->all->len; i++)
    if (msdag_queues_at (queues, i)->flow == GST_FLOW_EOS)
      msdag_queues_at (queues, i)->flow = GST_FLOW_OK;
  msdag_queues_update (queues);
}

gboolean
msdag_queues_note_reconfigure (MsdagQueues *queues, MsdagQueue *queue)
{
  MSDAG_QUEUES_LOCKED (queues);
  gboolean had_stopped = msdag_queues_combine_flows (queues) != GST_FLOW_OK;
  queue->reconfigures++;
  if (queue->flow == GST_FLOW_NOT_LINKED || queue->flow == GST_FLOW_FLUSHING ||
      queue->flow == GST_FLOW_EOS)
    queue->flow = GST_FLOW_OK;
  msdag_queues_update (queues);
  return had_stopped;
}

guint
msdag_queues_count_reconfigures (MsdagQueues *queues)
{
  guint count = 0;

  MSDAG_QUEUES_LOCKED (queues);
  for (guint i = 0; i < queues->all->len; i++)
    count += msdag_queues_at (queues, i)->reconfigures;
  return count;
}

gboolean
msdag_queues_begin_caps_check (MsdagQueues *queues)
{
  gboolean unchecked = FALSE;

  MSDAG_QUEUES_LOCKED (queues);
  for (guint i = 0; i < queues->all->len; i++) {
    MsdagQueue *queue = msdag_queues_at (queues, i);
    queue->reconfigures_checking = queue->reconfigures;
    unchecked |= queue->reconfigures != queue->reconfigures_checked;
  }
  return unchecked;
}

void
msdag_queues_end_caps_check (MsdagQueues *queues)
{
  MSDAG_QUEUES_LOCKED (queues);
  for (guint i = 0; i < queues->all->len; i++) {
    MsdagQueue *queue = msdag_queues_at (queues, i);
    queue->reconfigures_checked = queue->reconfigures_checking;
  }
}
