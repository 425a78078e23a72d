/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The msdagbin element: its class, its states and its pads. */
#include "bin.h"

#include "gpu.h"
#include "outlet.h"
#include "sink.h"

typedef GstElementClass MsdagBinClass;
G_DEFINE_TYPE_WITH_CODE (MsdagBin, msdag_bin, GST_TYPE_ELEMENT,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, msdag_recipes_init_child_proxy))

MsdagSetup *
msdag_bin_get_setup (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  MsdagSetup *setup = msdag_setup_ref (self->setup);
  GST_OBJECT_UNLOCK (self);
  return setup;
}

MsdagProcessor *
msdag_bin_get_processor (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  MsdagProcessor *processor = msdag_processor_ref (self->processor);
  GST_OBJECT_UNLOCK (self);
  return processor;
}

void
msdag_bin_close_batch (MsdagBin *self)
{
  g_autoptr (MsdagSetup) setup = msdag_bin_get_setup (self);

  if (setup)
    msdag_engine_close_batch (setup->engine);
}

GstFlowReturn
msdag_bin_fail (MsdagBin *self, const GError *error)
{
  if (!atomic_exchange (&self->failed, TRUE))
    msdag_post_error (self, error);
  return error->domain == GST_CORE_ERROR ? GST_FLOW_NOT_NEGOTIATED : GST_FLOW_ERROR;
}

static gboolean
check_pads (MsdagBin *self, GError **error)
{
  g_autoptr (MsdagRecipe) recipe = msdag_recipes_get (self);
  g_autoptr (GPtrArray) outlets = msdag_queues_list_outlets (&self->queues);
  const char *const *outputs = msdag_graph_get_outputs (recipe->graph);

  for (guint i = 1; i < outlets->len; i++) {
    const char *name = ((MsdagOutlet *) g_ptr_array_index (outlets, i))->name;
    if (g_strv_contains (outputs, name))
      continue;
    g_autofree char *known = g_strjoinv (", ", (char **) outputs);
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
        "Pad %s%s needs a statement 'output %s = ...' in the graph, which has %s%s.",
        MSDAG_PAD_PREFIX, name, name, *known ? "the outputs " : "no outputs", known);
    return FALSE;
  }
  return TRUE;
}

static gboolean
start (MsdagBin *self)
{
  g_autoptr (GError) error = NULL;
  MsdagProcessor *processor = NULL;

  if (!msdag_recipes_start (self, &error) || !check_pads (self, &error) ||
      !(processor = msdag_processor_open (self, &error))) {
    msdag_recipes_stop (self);
    msdag_post_error (self, error);
    return FALSE;
  }
  msdag_stats_reset (self, processor);
  GST_OBJECT_LOCK (self);
  self->processor = processor;
  GST_OBJECT_UNLOCK (self);
  self->failed = FALSE;
  msdag_qos_reset (&self->qos);
  msdag_latency_reset (&self->latency);
  msdag_queues_discard (&self->queues);
  msdag_feed_start (self);
  msdag_swap_start (self);
  return TRUE;
}

static void
stop (MsdagBin *self)
{
  static const MsdagEngineStats nothing;

  msdag_swap_stop (self);
  msdag_recipes_stop (self);
  msdag_feed_stop (self);

  GST_OBJECT_LOCK (self);
  g_autoptr (MsdagProcessor) processor = g_steal_pointer (&self->processor);
  msdag_totals_retire (&self->totals, &nothing, processor);
  GST_OBJECT_UNLOCK (self);
  msdag_processor_write_trace (processor, self);
  /* Upstream's pool may keep the processor for a while yet. */
  if (processor)
    msdag_block_pool_trim (processor->blocks);
}

static void
forget_context (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstObject) context = g_steal_pointer (&self->cuda_context);
  GST_OBJECT_UNLOCK (self);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  MsdagBin *self = (MsdagBin *) element;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !start (self))
    return GST_STATE_CHANGE_FAILURE;
  msdag_queues_set_playing (
      &self->queues, GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PLAYING);

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (msdag_bin_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (transition == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE))
    stop (self);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    forget_context (self);
  return result;
}

/* Without a name, the pad is for the first output that has none. */
static GstPad *
request_pad (GstElement *element, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  MsdagBin *self = (MsdagBin *) element;

  if (name && !strchr (name, '%'))
    return g_str_has_prefix (name, MSDAG_PAD_PREFIX)
        ? (GstPad *) msdag_outlet_add (self, template, name + strlen (MSDAG_PAD_PREFIX))
        : NULL;

  g_autoptr (MsdagRecipe) recipe = msdag_recipes_get (self);
  MsdagOutlet *outlet = NULL;
  if (recipe)
    for (const char *const *output = msdag_graph_get_outputs (recipe->graph); *output && !outlet;
         output++)
      outlet = msdag_outlet_add (self, template, *output);
  return (GstPad *) outlet;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  msdag_outlet_remove ((MsdagOutlet *) pad);
}

static void
set_context (GstElement *element, GstContext *context)
{
  msdag_gpu_set_context ((MsdagBin *) element, context);
  GST_ELEMENT_CLASS (msdag_bin_parent_class)->set_context (element, context);
}

static void
finalize (GObject *object)
{
  MsdagBin *self = (MsdagBin *) object;

  msdag_recipes_clear (&self->recipes);
  msdag_queues_clear (&self->queues);
  g_cond_clear (&self->swap.progress);
  g_free (self->settings.trace_file);
  gst_clear_object (&self->cuda_context);
  gst_object_unref (self->src);
  G_OBJECT_CLASS (msdag_bin_parent_class)->finalize (object);
}

static void
add_template (
    MsdagBinClass *klass, const char *name, GstPadDirection direction, GstPadPresence presence)
{
  g_autoptr (GstCaps) caps = msdag_caps_new_template (direction);

  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, presence, caps));
}

static void
msdag_bin_class_init (MsdagBinClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  msdag_settings_install (G_OBJECT_CLASS (klass));
  klass->change_state = change_state;
  klass->request_new_pad = request_pad;
  klass->release_pad = release_pad;
  klass->set_context = set_context;

  add_template (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS);
  /* When `src` is taken, a link without a pad's name tries only the first template. */
  add_template (klass, MSDAG_PAD_PREFIX "%s", GST_PAD_SRC, GST_PAD_REQUEST);
  add_template (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS);
  gst_element_class_set_static_metadata (klass, "Kernel graph", "Filter/Effect/Video/Audio",
      "Runs a graph of image and signal operators on a GPU or on the CPU", "The msdagbin project");
}

static void
msdag_bin_init (MsdagBin *self)
{
  GstElementClass *klass = GST_ELEMENT_GET_CLASS (self);

  msdag_settings_init (&self->settings);
  msdag_recipes_init (&self->recipes);
  msdag_queues_init (&self->queues);
  msdag_latency_reset (&self->latency);
  g_cond_init (&self->swap.progress);

  self->sink = msdag_sink_new (gst_element_class_get_pad_template (klass, "sink"));
  gst_element_add_pad (&self->element, self->sink);
  /* Request pads are released after `src` may have been removed, and they look at its queue. */
  self->src = gst_object_ref (msdag_outlet_add (
      self, gst_element_class_get_pad_template (klass, "src"), MSDAG_MAIN_OUTPUT));
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  msdag_debug_init ();
  return gst_element_register (plugin, "msdagbin", GST_RANK_NONE, MSDAG_TYPE_BIN);
}

#define PACKAGE "msdagbin"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, msdag,
    "Graphs of kernels on video and signals", plugin_init, MSDAG_VERSION, "LGPL", PACKAGE,
    "Unknown package origin")
