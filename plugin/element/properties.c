/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The element's properties, and its child objects. */
#include "element/properties.h"

#include "element/bin.h"
#include "element/ports.h"
#include "element/stats.h"

enum {
  PROP_DAG = 1,
  PROP_LOCATION,
  PROP_PARAMS,
  PROP_QOS,
  PROP_STATS,
  PROP_PORTS,
  /* A property that is only a field of MsdagSettingsStore has this id plus the field's offset. */
  PROP_FIELD,
};

#define FIELD(name) (PROP_FIELD + offsetof (MsdagSettingsStore, name))
#define SETTING(name) FIELD (values.name)
#define WHEN_STOPPED (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)
#define AT_ANY_TIME (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define MAX_THREADS 1024

static const GEnumValue backends[] = {
  { MSDAG_CHOICE_AUTO, "CUDA if it works, else the CPU with a warning", "auto" },
  { MSDAG_CHOICE_CUDA, "An NVIDIA GPU", "cuda" },
  { MSDAG_CHOICE_CPU, "The CPU, through the system's C compiler", "cpu" },
  { 0 },
};

static const GEnumValue schedulers[] = {
  { MSDAG_SCHEDULER_MSDAG, "MS-DAG: layers and branches", "msdag" },
  { MSDAG_SCHEDULER_HEFT, "Heterogeneous earliest finish time", "heft" },
  { MSDAG_SCHEDULER_SERIAL, "One kernel after another", "serial" },
  { 0 },
};

static void
store_field (gpointer field, const GValue *value)
{
  if (G_VALUE_HOLDS_STRING (value)) {
    const char *text = g_value_get_string (value);
    g_free (*(char **) field);
    *(char **) field = text && *text ? g_strdup (text) : NULL;
  } else if (G_VALUE_HOLDS_UINT64 (value))
    *(guint64 *) field = g_value_get_uint64 (value);
  else if (G_VALUE_HOLDS_UINT (value))
    *(guint *) field = g_value_get_uint (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    *(int *) field = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) field = g_value_get_boolean (value);
  else
    *(int *) field = g_value_get_int (value);
}

static void
load_field (gconstpointer field, GValue *value)
{
  if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (value, *(char *const *) field);
  else if (G_VALUE_HOLDS_UINT64 (value))
    g_value_set_uint64 (value, *(const guint64 *) field);
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, *(const guint *) field);
  else if (G_VALUE_HOLDS_ENUM (value))
    g_value_set_enum (value, *(const int *) field);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, *(const gboolean *) field);
  else
    g_value_set_int (value, *(const int *) field);
}

static void
set_source (MsdagBin *self, const char *text, const char *location)
{
  if (msdag_graph_properties_set_source (&self->graph, text, location))
    msdag_replacer_request (&self->replacer);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MsdagBin *self = (MsdagBin *) object;

  switch (id) {
    case PROP_DAG:
      set_source (self, g_value_get_string (value), NULL);
      break;
    case PROP_LOCATION:
      set_source (self, NULL, g_value_get_string (value));
      break;
    case PROP_PARAMS:
      msdag_graph_properties_set_params (&self->graph, g_value_get_string (value));
      break;
    case PROP_QOS:
      self->qos.enabled = g_value_get_boolean (value);
      break;
    default:
      g_mutex_lock (&self->settings.lock);
      store_field (G_STRUCT_MEMBER_P (&self->settings, id - PROP_FIELD), value);
      g_mutex_unlock (&self->settings.lock);
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  MsdagBin *self = (MsdagBin *) object;

  switch (id) {
    case PROP_DAG:
    case PROP_LOCATION:
      g_value_take_string (
          value, msdag_graph_properties_get_source (&self->graph, id == PROP_LOCATION));
      break;
    case PROP_PARAMS:
      g_value_take_string (value, msdag_graph_properties_get_params (&self->graph));
      break;
    case PROP_QOS:
      g_value_set_boolean (value, self->qos.enabled);
      break;
    case PROP_PORTS:
      g_value_take_boxed (value, msdag_ports_describe (&self->graph, &self->running));
      break;
    case PROP_STATS:
      g_value_take_boxed (value, msdag_stats_collect (&self->running, &self->output_side.queues));
      break;
    default:
      g_mutex_lock (&self->settings.lock);
      load_field (G_STRUCT_MEMBER_P (&self->settings, id - PROP_FIELD), value);
      g_mutex_unlock (&self->settings.lock);
  }
}

static void
install_graph (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_DAG,
      g_param_spec_string ("dag", "Graph", "The graph as text; replaces location",
          MSDAG_DEFAULT_GRAPH, AT_ANY_TIME));
  g_object_class_install_property (klass, PROP_LOCATION,
      g_param_spec_string ("location", "Graph file", "The file that holds the graph; replaces dag",
          NULL, AT_ANY_TIME));
  g_object_class_install_property (klass, PROP_PARAMS,
      g_param_spec_string ("params", "Params",
          "Values for the graph's params, like \"level=0.3, gain=2\"", NULL, AT_ANY_TIME));
  g_object_class_install_property (klass, SETTING (allow_code),
      g_param_spec_boolean ("allow-code", "Allow code",
          "False refuses kernel, cuda, infer and all that reads a file, for untrusted graphs", TRUE,
          WHEN_STOPPED));
}

static void
install_device (GObjectClass *klass)
{
  GType backend = g_enum_register_static ("MsdagBinBackend", backends);

  gst_type_mark_as_plugin_api (backend, 0);
  g_object_class_install_property (klass, SETTING (backend),
      g_param_spec_enum (
          "backend", "Back end", "Where the graph runs", backend, MSDAG_CHOICE_AUTO, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (cuda_device_id),
      g_param_spec_int ("cuda-device-id", "CUDA device",
          "The GPU to use (-1 = the pipeline's CUDA context if there is one, else device 0)", -1,
          G_MAXINT, -1, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (threads),
      g_param_spec_uint ("threads", "Threads",
          "Threads for staging and for the CPU back end, shared by all instances (0 = choose)", 0,
          MAX_THREADS, 0, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (memory_limit),
      g_param_spec_uint64 ("memory-limit", "Memory limit",
          "Most bytes of pinned memory, and of device memory; of both together on an integrated "
          "GPU (0 = 16 GiB, or less where memory is small)",
          0, G_MAXUINT64, 0, WHEN_STOPPED));
}

static void
install_plan (GObjectClass *klass)
{
  GType scheduler = g_enum_register_static ("MsdagBinScheduler", schedulers);

  gst_type_mark_as_plugin_api (scheduler, 0);
  g_object_class_install_property (klass, SETTING (scheduler),
      g_param_spec_enum ("scheduler", "Scheduler", "How kernels are put on streams", scheduler,
          MSDAG_SCHEDULER_MSDAG, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (streams),
      g_param_spec_uint ("streams", "Streams", "Compute streams for a batch (0 = choose)", 0,
          MSDAG_MAX_STREAMS, 0, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (depth),
      g_param_spec_uint (
          "depth", "Depth", "Batches in flight (0 = choose)", 0, MSDAG_MAX_DEPTH, 0, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (batch_size),
      g_param_spec_uint ("batch-size", "Batch size",
          "Most input frames or samples in a batch (0 = choose)", 0, G_MAXINT, 0, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (batch_timeout),
      g_param_spec_uint64 ("batch-timeout", "Batch timeout",
          "Nanoseconds that the oldest item may wait for its batch to fill", 0, G_MAXUINT64, 0,
          WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (slices),
      g_param_spec_uint ("slices", "Slices",
          "Bands of rows that a frame is split into (0 = choose)", 0, MSDAG_MAX_SLICES, 0,
          WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (fuse),
      g_param_spec_boolean (
          "fuse", "Fuse", "Merge operators into fewer kernels", TRUE, WHEN_STOPPED));
  g_object_class_install_property (klass, SETTING (cuda_graph),
      g_param_spec_boolean (
          "cuda-graph", "CUDA graph", "Launch a batch's kernels as one graph", TRUE, WHEN_STOPPED));
}

void
msdag_bin_install_properties (GObjectClass *klass)
{
  klass->set_property = set_property;
  klass->get_property = get_property;
  install_graph (klass);
  install_device (klass);
  install_plan (klass);
  g_object_class_install_property (klass, PROP_QOS,
      g_param_spec_boolean (
          "qos", "QoS", "Drop late video frames before they are uploaded", FALSE, AT_ANY_TIME));
  g_object_class_install_property (klass, FIELD (trace_file),
      g_param_spec_string ("trace-file", "Trace file",
          "Write every copy and kernel here, as Perfetto JSON or, for a name in .svg, a picture",
          NULL, WHEN_STOPPED));
  g_object_class_install_property (klass, PROP_PORTS,
      g_param_spec_boxed ("ports", "Ports",
          "The graph's inputs and outputs, and the axes of its results", GST_TYPE_STRUCTURE,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics", "Counts and latencies since the last start",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static guint
count_children (GstChildProxy *proxy)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (&((MsdagBin *) proxy)->graph);

  return parsed ? parsed->params.count : 0;
}

static GObject *
get_child (GstChildProxy *proxy, guint index)
{
  g_autoptr (MsdagParsedGraph) parsed = msdag_graph_properties_get (&((MsdagBin *) proxy)->graph);

  return parsed && index < parsed->params.count ? gst_object_ref (parsed->params.objects[index])
                                                : NULL;
}

static GObject *
find_child (GstChildProxy *proxy, const char *name)
{
  return msdag_graph_properties_find_child (&((MsdagBin *) proxy)->graph, name);
}

void
msdag_bin_init_child_proxy (gpointer interface, gpointer data)
{
  GstChildProxyInterface *proxy = interface;

  proxy->get_children_count = count_children;
  proxy->get_child_by_index = get_child;
  proxy->get_child_by_name = find_child;
}
