/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad, with its task, and the events and queries that come from downstream. */
#include "outlet.h"

#include "bin.h"
#include "deliver.h"
#include "gpu.h"
#include "seek.h"

typedef GstPadClass MsdagOutletClass;
GType msdag_outlet_get_type (void);
G_DEFINE_TYPE (MsdagOutlet, msdag_outlet, GST_TYPE_PAD)

/* The task never pauses before the pad stops: during a flush it sleeps in its queue. */
static void
run (gpointer pad)
{
  MsdagOutlet *outlet = pad;
  MsdagQueues *queues = &outlet->bin->queues;
  MsdagOutcome outcome;
  MsdagEntry entry;

  for (const MsdagOutcome *last = NULL; msdag_queues_next (queues, outlet, last, &entry);
       last = &outcome) {
    outcome = (MsdagOutcome){ .ready = GST_CLOCK_TIME_NONE };
    if (entry.event)
      msdag_deliver_event (outlet, &entry, &outcome);
    else
      msdag_deliver_job (outlet, &entry, &outcome);
    if (!outcome.again)
      msdag_entry_clear (&entry);
  }
  gst_pad_pause_task (pad);
}

static gboolean
activate (GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active)
{
  MsdagOutlet *outlet = (MsdagOutlet *) pad;
  MsdagBin *self = outlet->bin;

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  if (active) {
    gst_segment_init (&outlet->segment, GST_FORMAT_TIME);
    /* A state change may reach a pad that is being released, whose task nobody would stop. */
    if (!msdag_queues_start_outlet (&self->queues, outlet))
      return TRUE;
    outlet->restarted = TRUE;
    self->attention = TRUE;
    return gst_pad_start_task (pad, run, pad, NULL);
  }

  msdag_queues_stop_outlet (&self->queues, outlet);
  msdag_bin_close_batch (self);
  gboolean stopped = gst_pad_stop_task (pad);
  msdag_queues_empty_outlet (&self->queues, outlet);
  msdag_history_clear (&outlet->history);
  for (guint i = 0; i < G_N_ELEMENTS (outlet->reports); i++)
    msdag_history_clear (&outlet->reports[i]);
  return stopped;
}

/* The sink pad's caps do not depend on downstream, so upstream seldom needs to hear of this. */
static gboolean
reconfigure (MsdagOutlet *outlet, GstEvent *event)
{
  MsdagBin *self = outlet->bin;
  g_autoptr (MsdagSetup) setup = msdag_bin_get_setup (self);
  gboolean had_stopped = msdag_queues_relink (&self->queues, outlet);

  self->attention = TRUE;
  if (had_stopped || !setup || (setup->passes_through && outlet == self->src))
    return gst_pad_push_event (self->sink, event);
  gst_event_unref (event);
  return TRUE;
}

static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  MsdagOutlet *outlet = (MsdagOutlet *) pad;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_RECONFIGURE:
      return reconfigure (outlet, event);
    case GST_EVENT_SEEK:
      return msdag_seek_forward (outlet, event);
    case GST_EVENT_QOS:
      msdag_qos_update (&outlet->bin->qos, event);
      break;
    default:
      break;
  }
  return gst_pad_push_event (outlet->bin->sink, event);
}

/* What a pad will carry is known only once there is input, and may change with the graph. */
static gboolean
answer_caps (MsdagOutlet *outlet, GstQuery *query)
{
  g_autoptr (MsdagRecipe) recipe = msdag_recipes_get (outlet->bin);
  gboolean passes_through =
      recipe && outlet == outlet->bin->src && !msdag_graph_has_out (recipe->graph);
  g_autoptr (GstCaps) caps = passes_through ? gst_pad_query_caps (outlet->bin->sink, NULL)
                                            : gst_pad_get_pad_template_caps (&outlet->pad);

  msdag_caps_answer (query, caps);
  return TRUE;
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  MsdagOutlet *outlet = (MsdagOutlet *) pad;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return answer_caps (outlet, query);
    case GST_QUERY_LATENCY:
      return msdag_latency_answer (outlet, query);
    case GST_QUERY_DURATION:
    case GST_QUERY_SEEKING:
      return msdag_seek_answer (outlet->bin, query);
    case GST_QUERY_SCHEDULING:
      gst_query_add_scheduling_mode (query, GST_PAD_MODE_PUSH);
      return TRUE;
    default:
      return msdag_gpu_answer_context (outlet->bin, query) ||
          gst_pad_query_default (pad, parent, query);
  }
}

static void
finalize (GObject *object)
{
  MsdagOutlet *outlet = (MsdagOutlet *) object;

  g_free (outlet->name);
  gst_clear_caps (&outlet->caps);
  gst_queue_array_free (outlet->queue.entries);
  g_cond_clear (&outlet->queue.wake);
  G_OBJECT_CLASS (msdag_outlet_parent_class)->finalize (object);
}

static void
msdag_outlet_class_init (MsdagOutletClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
msdag_outlet_init (MsdagOutlet *outlet)
{
  outlet->queue.entries = gst_queue_array_new_for_struct (sizeof (MsdagEntry), 16);
  outlet->queue.product = -1;
  outlet->queue.stopped = TRUE;
  g_cond_init (&outlet->queue.wake);
  gst_pad_set_activatemode_function (&outlet->pad, activate);
  gst_pad_set_event_function (&outlet->pad, handle_event);
  gst_pad_set_query_function (&outlet->pad, handle_query);
}

MsdagOutlet *
msdag_outlet_add (MsdagBin *self, GstPadTemplate *template, const char *name)
{
  g_autoptr (GstPad) taken = (GstPad *) msdag_queues_find_outlet (&self->queues, name);
  if (taken)
    return NULL;

  g_autofree char *pad_name = g_str_equal (name, MSDAG_MAIN_OUTPUT)
      ? g_strdup ("src")
      : g_strconcat (MSDAG_PAD_PREFIX, name, NULL);
  MsdagOutlet *outlet = g_object_new (msdag_outlet_get_type (), "name", pad_name, "direction",
      GST_PAD_SRC, "template", template, NULL);
  outlet->bin = self;
  outlet->name = g_strdup (name);
  /* Adding a pad to a running element activates it. */
  if (!gst_element_add_pad (&self->element, &outlet->pad))
    return NULL;
  msdag_queues_add_outlet (&self->queues, outlet);
  self->attention = TRUE;
  return outlet;
}

static void
deactivate (GstElement *element, gpointer pad)
{
  GST_OBJECT_FLAG_UNSET (pad, GST_PAD_FLAG_NEED_PARENT);
  gst_pad_set_active (pad, FALSE);
}

void
msdag_outlet_remove (MsdagOutlet *outlet)
{
  GstElement *element = &outlet->bin->element;
  g_autoptr (GstPad) pad = gst_object_ref (outlet);
  gboolean busy = msdag_queues_remove_outlet (&outlet->bin->queues, outlet);

  if (!busy)
    gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  if (busy)
    gst_element_call_async (element, deactivate, g_steal_pointer (&pad), gst_object_unref);
  G_GNUC_END_IGNORE_DEPRECATIONS
}
