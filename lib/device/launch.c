/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checked calls on modules, launches, launch graphs and transforms. */
#include "device/trace.h"

struct MsdagModule {
  MsdagDevice *device;
  gpointer handle;
  GHashTable *functions; /* by name */
};

struct MsdagLaunchGraph {
  MsdagDevice *device;
  gpointer handle;
};

struct MsdagFft {
  MsdagDevice *device;
  gpointer handle;
  gint64 capacity;
};

MsdagModule *
msdag_module_new (MsdagDevice *device, const char *source, const char *include_dir, GError **error)
{
  g_autofree char *folder = include_dir ? g_canonicalize_filename (include_dir, NULL) : NULL;
  const MsdagSource input = { source, folder };
  gboolean compiled = FALSE;

  g_autoptr (GBytes) code = device->table->compile (device->self, &input, &compiled, error);
  device->compiles += compiled;
  if (!code)
    return NULL;

  msdag_device_enter (device);
  MsdagModule module = { device, device->table->module_new (device->self, code, error) };
  if (!msdag_device_end (device, module.handle != NULL))
    return NULL;
  module.functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return g_memdup2 (&module, sizeof module);
}

void
msdag_module_free (MsdagModule *module)
{
  if (!module)
    return;
  msdag_device_release (module->device, module->device->table->module_free, module->handle);
  g_hash_table_unref (module->functions);
  g_free (module);
}

MsdagFunction *
msdag_module_get_function (MsdagModule *module, const char *name, GError **error)
{
  MsdagDevice *device = module->device;
  MsdagFunction *function = g_hash_table_lookup (module->functions, name);

  if (function)
    return function;
  msdag_device_enter (device);
  const MsdagFunction found = { device->table->get_function (module->handle, name, error) };
  if (!msdag_device_end (device, found.handle != NULL))
    return NULL;
  function = g_memdup2 (&found, sizeof found);
  g_hash_table_insert (module->functions, g_strdup (name), function);
  return function;
}

MsdagFunctionLimits
msdag_module_get_limits (MsdagModule *module, const MsdagFunction *function)
{
  MsdagDevice *device = module->device;

  if (!device->table->get_limits)
    return MSDAG_NO_LIMITS;
  msdag_device_enter (device);
  const MsdagFunctionLimits limits = device->table->get_limits (device->self, function->handle);
  msdag_device_leave (device);
  return limits;
}

gboolean
msdag_device_check_cuda (
    MsdagDevice *device, const char *source, const char *include_dir, GError **error)
{
  const MsdagSource input = { source, include_dir };

  return !device->table->check_cuda || device->table->check_cuda (device->self, &input, error);
}

static gboolean
check_launch (const MsdagLaunch *launch, GError **error)
{
  return msdag_device_require (
      launch->function && launch->grid[0] > 0, "a launch needs a function and a grid", error);
}

gboolean
msdag_stream_launch (MsdagStream *stream, const MsdagLaunch *launch, GError **error)
{
  MsdagDevice *device = stream->device;
  gboolean queued;

  if (!check_launch (launch, error))
    return FALSE;
  msdag_device_enter (device);
  MSDAG_OBSERVE (queued = device->table->launch (stream->handle, launch, error), device, stream,
      MSDAG_WORK_KERNEL, launch->label);
  return msdag_device_end (device, queued);
}

static gboolean
check_nodes (const MsdagLaunchNode *nodes, guint n_nodes, GError **error)
{
  for (guint i = 0; i < n_nodes; i++) {
    if (!check_launch (&nodes[i].launch, error))
      return FALSE;
    for (guint j = 0; j < nodes[i].n_after; j++)
      if (!msdag_device_require (nodes[i].after[j] < i, "a node follows a later one", error))
        return FALSE;
  }
  return TRUE;
}

MsdagLaunchGraph *
msdag_launch_graph_new (
    MsdagDevice *device, const MsdagLaunchNode *nodes, guint n_nodes, GError **error)
{
  if (!check_nodes (nodes, n_nodes, error))
    return NULL;
  msdag_device_enter (device);
  const MsdagLaunchGraph graph = { device,
    device->table->graph_new (device->self, nodes, n_nodes, error) };
  return msdag_device_end (device, graph.handle != NULL) ? g_memdup2 (&graph, sizeof graph) : NULL;
}

void
msdag_launch_graph_free (MsdagLaunchGraph *graph)
{
  if (!graph)
    return;
  msdag_device_release (graph->device, graph->device->table->graph_free, graph->handle);
  g_free (graph);
}

gboolean
msdag_stream_launch_graph (MsdagStream *stream, MsdagLaunchGraph *graph, GError **error)
{
  MsdagDevice *device = stream->device;
  gboolean queued;

  msdag_device_enter (device);
  MSDAG_OBSERVE (queued = device->table->launch_graph (stream->handle, graph->handle, error),
      device, stream, MSDAG_WORK_KERNEL, "launch graph");
  return msdag_device_end (device, queued);
}

MsdagFft *
msdag_fft_new (
    MsdagDevice *device, MsdagFftKind kind, int size, int group, gint64 capacity, GError **error)
{
  const MsdagFftShape shape = { kind, size, group, capacity };

  if (!msdag_device_require (size > 0 && group > 0 && capacity > 0, "a transform is empty", error))
    return NULL;
  msdag_device_enter (device);
  const MsdagFft fft = { device, device->table->fft_new (device->self, &shape, error), capacity };
  return msdag_device_end (device, fft.handle != NULL) ? g_memdup2 (&fft, sizeof fft) : NULL;
}

void
msdag_fft_free (MsdagFft *fft)
{
  if (!fft)
    return;
  msdag_device_release (fft->device, fft->device->table->fft_free, fft->handle);
  g_free (fft);
}

gboolean
msdag_stream_fft (MsdagStream *stream, MsdagFft *fft, const char *label, gconstpointer from,
    gpointer to, gint64 count, GError **error)
{
  MsdagDevice *device = stream->device;
  gboolean queued;

  if (count == 0)
    return TRUE;
  if (!msdag_device_require (count > 0 && count <= fft->capacity && from != to,
          "a transform runs out of place, within its capacity", error))
    return FALSE;
  msdag_device_enter (device);
  MSDAG_OBSERVE (queued = device->table->fft (stream->handle, fft->handle, from, to, count, error),
      device, stream, MSDAG_WORK_TRANSFORM, label);
  return msdag_device_end (device, queued);
}
