/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad, with its queue and its task. */
#include "output/src-pad.h"

#include "media/caps.h"

typedef GstPadClass MsdagSrcPadClass;
GType msdag_src_pad_get_type (void);
G_DEFINE_TYPE (MsdagSrcPad, msdag_src_pad, GST_TYPE_PAD)

/* The task never pauses before the pad stops: during a flush it sleeps in its queue. */
static void
run (gpointer pad)
{
  MsdagSrcPad *self = pad;
  MsdagQueues *queues = &self->side->queues;
  MsdagOutcome outcome;
  MsdagEntry entry;

  for (const MsdagOutcome *last = NULL; msdag_queues_next (queues, &self->queue, last, &entry);
       last = &outcome) {
    outcome = (MsdagOutcome){ .ready = GST_CLOCK_TIME_NONE };
    if (entry.event)
      msdag_deliver_event (&self->delivery, &entry, &outcome);
    else if (entry.question)
      msdag_deliver_question (&self->delivery, &entry);
    else
      msdag_deliver_job (&self->delivery, &entry, &outcome);
    if (!outcome.again)
      msdag_entry_clear (&entry);
  }
  gst_pad_pause_task (pad);
}

static gboolean
activate (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  MsdagSrcPad *self = (MsdagSrcPad *) pad;
  MsdagOutputSide *side = self->side;

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active) {
    /* A state change may reach a pad that is being released, whose task nobody would stop. */
    if (!msdag_queues_start (&side->queues, &self->queue))
      return TRUE;
    msdag_delivery_start (&self->delivery, side, &self->queue, self->name);
    self->restarted = TRUE;
    side->callbacks->pads_changed (side->user_data);
    return gst_pad_start_task (pad, run, pad, NULL);
  }

  msdag_queues_stop (&side->queues, &self->queue);
  msdag_running_close_batch (side->running);
  gboolean stopped = gst_pad_stop_task (pad);
  msdag_queues_empty (&side->queues, &self->queue);
  msdag_delivery_stop (&self->delivery);
  return stopped;
}

/* Returns whether upstream needs the event too. Usually the graph can follow by itself, and where
 * it cannot, the streaming thread asks upstream. */
static gboolean
note_reconfigure (MsdagSrcPad *self)
{
  MsdagOutputSide *side = self->side;
  g_autoptr (MsdagCompiledGraph) compiled = msdag_running_get_compiled (side->running);
  gboolean had_stopped = msdag_queues_note_reconfigure (&side->queues, &self->queue);

  side->callbacks->pads_changed (side->user_data);
  return had_stopped || !compiled || (compiled->passes_through && &self->pad == side->src);
}

static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  MsdagSrcPad *self = (MsdagSrcPad *) pad;

  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE && !note_reconfigure (self)) {
    gst_event_unref (event);
    return TRUE;
  }
  return self->side->callbacks->event (pad, self->name, event, self->side->user_data);
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  MsdagSrcPad *self = (MsdagSrcPad *) pad;

  if (GST_QUERY_TYPE (query) == GST_QUERY_SCHEDULING) {
    gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
    return TRUE;
  }
  return self->side->callbacks->query (pad, self->name, query, self->side->user_data);
}

static void
finalize (GObject *object)
{
  MsdagSrcPad *self = (MsdagSrcPad *) object;

  g_free (self->name);
  gst_clear_caps (&self->routed.caps);
  msdag_queue_clear (&self->queue);
  G_OBJECT_CLASS (msdag_src_pad_parent_class)->finalize (object);
}

static void
msdag_src_pad_class_init (MsdagSrcPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
msdag_src_pad_init (MsdagSrcPad *self)
{
  msdag_queue_init (&self->queue, &self->pad);
  gst_pad_set_activatemode_function (&self->pad, activate);
  gst_pad_set_event_function (&self->pad, handle_event);
  gst_pad_set_query_function (&self->pad, handle_query);
}

static gboolean
has_pad_for (MsdagOutputSide *side, const char *name)
{
  g_autoptr (GPtrArray) pads = msdag_queues_list_pads (&side->queues);

  for (guint i = 0; i < pads->len; i++)
    if (g_str_equal (((MsdagSrcPad *) g_ptr_array_index (pads, i))->name, name))
      return TRUE;
  return FALSE;
}

GstPad *
msdag_src_pad_add (MsdagOutputSide *side, GstPadTemplate *template, const char *name)
{
  if (has_pad_for (side, name))
    return NULL;

  g_autofree char *pad_name = g_str_equal (name, MSDAG_MAIN_OUTPUT)
      ? g_strdup ("src")
      : g_strconcat (MSDAG_SRC_PAD_PREFIX, name, NULL);
  MsdagSrcPad *self = g_object_new (msdag_src_pad_get_type (), "name", pad_name, "direction",
      GST_PAD_SRC, "template", template, NULL);
  self->side = side;
  self->name = g_strdup (name);
  /* Adding a pad to a running element activates it. */
  if (!gst_element_add_pad (side->element, &self->pad))
    return NULL;
  msdag_queues_add (&side->queues, &self->queue);
  side->callbacks->pads_changed (side->user_data);
  return &self->pad;
}

static void
deactivate (GstElement *element, gpointer pad)
{
  GST_OBJECT_FLAG_UNSET (pad, GST_PAD_FLAG_NEED_PARENT);
  gst_pad_set_active (pad, FALSE);
}

void
msdag_src_pad_remove (GstPad *pad)
{
  g_autoptr (GstPad) kept = gst_object_ref (pad);
  MsdagSrcPad *self = (MsdagSrcPad *) pad;
  GstElement *element = self->side->element;
  gboolean busy = msdag_queues_remove (&self->side->queues, &self->queue);

  if (!busy)
    gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  if (busy)
    gst_element_call_async (element, deactivate, g_steal_pointer (&kept), gst_object_unref);
  G_GNUC_END_IGNORE_DEPRECATIONS
}

GHashTable *
msdag_src_pads_query_downstream (MsdagOutputSide *side)
{
  g_autoptr (GPtrArray) pads = msdag_queues_list_pads (&side->queues);
  GHashTable *downstream =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) gst_caps_unref);

  for (guint i = 0; i < pads->len; i++) {
    MsdagSrcPad *self = g_ptr_array_index (pads, i);
    g_hash_table_insert (downstream, g_strdup (self->name), msdag_pad_ask_peer (&self->pad, NULL));
  }
  return downstream;
}
