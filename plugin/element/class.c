/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The msdagbin element's class: its states, its pads, and how its parts are connected. */
#include "element/bin.h"
#include "element/callbacks.h"
#include "element/properties.h"
#include "input/further/pad.h"
#include "media/caps.h"
#include "output/src-pad.h"

typedef GstElementClass MsdagBinClass;
GType msdag_bin_get_type (void);
G_DEFINE_TYPE_WITH_CODE (MsdagBin, msdag_bin, GST_TYPE_ELEMENT,
    G_IMPLEMENT_INTERFACE (GST_TYPE_CHILD_PROXY, msdag_bin_init_child_proxy))

static gboolean
check_pads (MsdagBin *self, GError **error)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (&self->graph);
  g_autoptr (GPtrArray) pads = msdag_queues_list_pads (&self->output_side.queues);
  const char *const *outputs = msdag_graph_get_outputs (parsed->graph);

  for (guint i = 1; i < pads->len; i++) {
    const char *name = ((MsdagSrcPad *) g_ptr_array_index (pads, i))->name;
    if (g_strv_contains (outputs, name))
      continue;
    g_autofree char *known = g_strjoinv (", ", (char **) outputs);
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
        "Pad %s%s needs a statement 'output %s = ...' in the graph, which has %s%s.",
        MSDAG_SRC_PAD_PREFIX, name, name, *known ? "the outputs " : "no outputs", known);
    return FALSE;
  }
  return TRUE;
}

/* This is no error, since a graph that is set later may declare the input. */
static void
warn_of_undeclared_inputs (MsdagBin *self)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (&self->graph);
  g_autoptr (GPtrArray) pads = msdag_further_queues_list_pads (&self->aligner.queues, FALSE);

  for (guint i = 0; i < pads->len; i++) {
    const char *name = msdag_further_pad_get_queue (g_ptr_array_index (pads, i))->name;

    if (msdag_graph_find_input (parsed->graph, name) < 0)
      msdag_post_warning (&self->element,
          "The graph has no statement 'input %s', so it ignores the pad %s%s.", name,
          MSDAG_SINK_PAD_PREFIX, name);
  }
}

static gboolean
start (MsdagBin *self)
{
  g_autoptr (GError) error = NULL;
  MsdagOpenBackend *backend = NULL;

  if (!msdag_graph_properties_start (&self->graph, &error) || !check_pads (self, &error) ||
      !(backend = msdag_open_backend_new (&self->element, &self->settings, &self->cuda, &error))) {
    msdag_graph_properties_stop (&self->graph);
    msdag_post_error (&self->element, error);
    return FALSE;
  }
  warn_of_undeclared_inputs (self);
  msdag_running_start (&self->running, backend);
  self->error.posted = FALSE;
  msdag_qos_reset (&self->qos);
  msdag_output_side_start (&self->output_side);
  msdag_feed_start (&self->sink->feed);
  msdag_replacer_start (&self->replacer);
  return TRUE;
}

static void
stop (MsdagBin *self)
{
  msdag_replace_stop (&self->replacer.machine);
  msdag_graph_properties_stop (&self->graph);
  msdag_chain_drop_deferred (&self->sink->chain);
  msdag_aligner_stop (&self->aligner);
  msdag_feed_stop (&self->sink->feed);
  msdag_running_stop (&self->running, &self->element);
}

static void
forget_context (MsdagBin *self)
{
  GST_OBJECT_LOCK (self);
  g_autoptr (GstObject) context = g_steal_pointer (&self->cuda.context);
  GST_OBJECT_UNLOCK (self);
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  MsdagBin *self = (MsdagBin *) element;

  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED && !start (self))
    return GST_STATE_CHANGE_FAILURE;

  const gboolean plays = GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_PLAYING;
  msdag_queues_set_playing (&self->output_side.queues, plays);
  msdag_further_queues_set (&self->aligner.queues, &self->aligner.queues.is_playing, plays);

  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (msdag_bin_parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (transition == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE))
    stop (self);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    forget_context (self);
  return result;
}

/* For the input or the output of this name. NULL if it has a pad already. */
static GstPad *
add_pad (MsdagBin *self, GstPadTemplate *template, const char *name)
{
  const MsdagFurtherContext context = { &self->aligner.queues, &self->sink->offers, &self->cuda,
    &self->error, &self->sink->chain };

  return template->direction == GST_PAD_SINK
      ? msdag_further_pad_add (&context, template, name)
      : msdag_src_pad_add (&self->output_side, template, name);
}

/* A decoder whose stream does not suit `sink` goes on to try a requested pad, and then releases it.
 * That would take the pad from under another decoder, which may be linking to it by name. */
static gboolean
awaits_late_link (GstElement *element)
{
  g_autoptr (GstPad) sink = gst_element_get_static_pad (element, "sink");

  return GST_STATE (element) >= GST_STATE_PAUSED && !gst_pad_is_linked (sink);
}

/* Without a name, the pad is for the first input or output that has none. */
static GstPad *
request_pad (GstElement *element, GstPadTemplate *template, const char *name, const GstCaps *caps)
{
  MsdagBin *self = (MsdagBin *) element;
  const gboolean is_sink = template->direction == GST_PAD_SINK;
  const char *prefix = is_sink ? MSDAG_SINK_PAD_PREFIX : MSDAG_SRC_PAD_PREFIX;

  if (name && !strchr (name, '%'))
    return g_str_has_prefix (name, prefix) ? add_pad (self, template, name + strlen (prefix))
                                           : NULL;

  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (&self->graph);
  if (!parsed || (is_sink && awaits_late_link (element)))
    return NULL;

  const char *const *names =
      is_sink ? msdag_graph_get_inputs (parsed->graph) : msdag_graph_get_outputs (parsed->graph);
  GstPad *pad = NULL;
  for (; *names && !pad; names++)
    pad = add_pad (self, template, *names);
  return pad;
}

static void
release_pad (GstElement *element, GstPad *pad)
{
  if (GST_PAD_IS_SINK (pad))
    msdag_further_pad_remove (pad);
  else
    msdag_src_pad_remove (pad);
}

static void
set_context (GstElement *element, GstContext *context)
{
  msdag_gpu_set_context (&((MsdagBin *) element)->cuda, context);
  GST_ELEMENT_CLASS (msdag_bin_parent_class)->set_context (element, context);
}

static void
finalize (GObject *object)
{
  MsdagBin *self = (MsdagBin *) object;

  msdag_aligner_clear (&self->aligner);
  msdag_replace_clear (&self->replacer.machine);
  msdag_output_side_clear (&self->output_side);
  msdag_running_clear (&self->running);
  msdag_graph_properties_clear (&self->graph);
  gst_clear_object (&self->cuda.context);
  msdag_settings_clear (&self->settings);
  G_OBJECT_CLASS (msdag_bin_parent_class)->finalize (object);
}

static void
add_template (
    MsdagBinClass *klass, const char *name, GstPadDirection direction, GstPadPresence presence)
{
  g_autoptr (GstCaps) caps = msdag_caps_new_template (direction, msdag_gpu_is_built ());

  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, presence, caps));
}

static void
msdag_bin_class_init (MsdagBinClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  msdag_bin_install_properties (G_OBJECT_CLASS (klass));
  klass->change_state = change_state;
  klass->request_new_pad = request_pad;
  klass->release_pad = release_pad;
  klass->set_context = set_context;

  /* When `sink` or `src` is taken, a link without a pad's name tries only the first template. */
  add_template (klass, MSDAG_SINK_PAD_PREFIX "%s", GST_PAD_SINK, GST_PAD_REQUEST);
  add_template (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS);
  add_template (klass, MSDAG_SRC_PAD_PREFIX "%s", GST_PAD_SRC, GST_PAD_REQUEST);
  add_template (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS);
  gst_element_class_set_static_metadata (klass, "Kernel graph", "Filter/Effect/Video/Audio",
      "Runs a graph of image and signal operators on a GPU or on the CPU", "The msdagbin project");
}

static void
add_always_pads (MsdagBin *self)
{
  GstElementClass *klass = GST_ELEMENT_GET_CLASS (self);
  MsdagFeed feed = {
    .element = &self->element,
    .running = &self->running,
    .output_side = &self->output_side,
    .error = &self->error,
    .qos = &self->qos,
    .aligner = &self->aligner,
  };
  MsdagOffers offers = {
    .element = &self->element,
    .settings = &self->settings,
    .graph = &self->graph,
    .running = &self->running,
    .output_side = &self->output_side,
  };

  self->sink = msdag_sink_pad_new (gst_element_class_get_pad_template (klass, "sink"), &feed,
      &offers, &self->replacer, &self->cuda);
  self->aligner.running = &self->running;
  self->aligner.error = &self->error;
  msdag_aligner_init (&self->aligner, &self->element, &self->sink->pad);
  self->replacer.feed = &self->sink->feed;
  gst_element_add_pad (&self->element, &self->sink->pad);
  /* `src` is kept until the end, because request pads look at its queue when they are released, and
   * that may be after it has been removed. */
  self->output_side.src = gst_object_ref (msdag_src_pad_add (
      &self->output_side, gst_element_class_get_pad_template (klass, "src"), MSDAG_MAIN_OUTPUT));
}

static void
msdag_bin_init (MsdagBin *self)
{
  GstElement *element = &self->element;

  msdag_settings_init (&self->settings);
  self->error.element = element;
  self->cuda = (MsdagPipelineContext){ .element = element, .settings = &self->settings };
  msdag_graph_properties_init (&self->graph, element, &self->settings);
  msdag_running_init (&self->running);
  msdag_output_side_init (
      &self->output_side, element, &self->running, &self->cuda, &msdag_bin_output_callbacks, self);
  self->replacer = (MsdagReplacer){
    .element = element,
    .settings = &self->settings,
    .cuda = &self->cuda,
    .graph = &self->graph,
    .running = &self->running,
    .output_side = &self->output_side,
    .error = &self->error,
  };
  msdag_replace_init (&self->replacer.machine);
  add_always_pads (self);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  msdag_debug_init ();
  return gst_element_register (plugin, "msdagbin", GST_RANK_NONE, msdag_bin_get_type ());
}

#define PACKAGE "msdagbin"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, msdag,
    "Graphs of kernels on video and signals", plugin_init, MSDAG_VERSION, "LGPL", PACKAGE,
    "Unknown package origin")
