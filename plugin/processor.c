/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device that an element runs on, with its pinned memory. */
#include "processor.h"

#include "bin.h"
#include "device/host.h"
#include "gpu.h"

static void
clear_processor (gpointer data)
{
  MsdagProcessor *processor = data;

  msdag_block_pool_close (processor->blocks);
  msdag_device_unref (processor->device);
  gst_clear_object (&processor->cuda_context);
}

MsdagProcessor *
msdag_processor_ref (MsdagProcessor *processor)
{
  return processor ? g_atomic_rc_box_acquire (processor) : NULL;
}

void
msdag_processor_unref (MsdagProcessor *processor)
{
  if (processor)
    g_atomic_rc_box_release_full (processor, clear_processor);
}

gboolean
msdag_processor_is_cuda (const MsdagProcessor *processor)
{
  return msdag_device_get_info (processor->device)->backend == MSDAG_BACKEND_CUDA;
}

/* On the CPU both kinds of memory are the host's, and Linux kills a process that takes it all. */
static guint64
default_memory_limit (const MsdagDeviceInfo *info)
{
  guint64 host = msdag_host_get_memory ();
  guint64 most = info->backend == MSDAG_BACKEND_CUDA ? MIN (info->memory, host) : host / 2;

  return MIN (MSDAG_DEFAULT_MEMORY_LIMIT, most / 4 * 3);
}

static MsdagProcessor *
open_backend (MsdagBin *self, MsdagBackend backend, GstObject *context, GError **error)
{
  GST_OBJECT_LOCK (self);
  MsdagSettings settings = self->settings;
  g_autofree char *trace_file = g_strdup (settings.trace_file);
  GST_OBJECT_UNLOCK (self);

  MsdagDeviceOptions options = {
    .backend = backend,
    .device_id = settings.cuda_device_id,
    .threads = settings.threads,
    .trace_file = trace_file,
  };
  if (context)
    msdag_gpu_use_context (context, &options);
  MsdagDevice *device = msdag_device_open (&options, error);
  if (!device)
    return NULL;

  const MsdagDeviceInfo *info = msdag_device_get_info (device);
  MsdagProcessor *processor = g_atomic_rc_box_new0 (MsdagProcessor);
  processor->device = device;
  processor->memory_limit =
      settings.memory_limit ? settings.memory_limit : default_memory_limit (info);
  processor->blocks = msdag_block_pool_new (device, processor->memory_limit);
  processor->cuda_context = context ? gst_object_ref (context) : NULL;
  GST_INFO_OBJECT (self, "running on %s%s, with a memory limit of %" G_GUINT64_FORMAT " bytes",
      info->name, context ? " in the pipeline's CUDA context" : "", processor->memory_limit);
  return processor;
}

MsdagProcessor *
msdag_processor_open (MsdagBin *self, GError **error)
{
  MsdagBackendChoice choice = msdag_settings_get (self).backend;
  g_autoptr (GError) no_cuda = NULL;

  if (choice == MSDAG_CHOICE_CPU)
    return open_backend (self, MSDAG_BACKEND_CPU, NULL, error);

  g_autoptr (GstObject) context = msdag_gpu_find_context (self, FALSE);
  MsdagProcessor *processor = open_backend (
      self, MSDAG_BACKEND_CUDA, context, choice == MSDAG_CHOICE_CUDA ? error : &no_cuda);
  if (!no_cuda)
    return processor;

  processor = open_backend (self, MSDAG_BACKEND_CPU, NULL, error);
  if (processor)
    msdag_post_setback (
        self, no_cuda, "Running on the CPU instead; backend=cpu chooses it outright.");
  else
    g_prefix_error (error, "%s\nThe CPU cannot be used either: ", no_cuda->message);
  return processor;
}

MsdagProcessor *
msdag_processor_open_shared (MsdagBin *self, GError **error)
{
  g_autoptr (GstObject) context = msdag_gpu_find_context (self, TRUE);
  g_autoptr (MsdagProcessor) current = msdag_bin_get_processor (self);

  if (!context) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "GStreamer could not make the CUDA context that CUDA memory needs.");
    return NULL;
  }
  if (current && current->cuda_context == context)
    return g_steal_pointer (&current);
  return open_backend (self, MSDAG_BACKEND_CUDA, context, error);
}

void
msdag_processor_write_trace (MsdagProcessor *processor, MsdagBin *self)
{
  g_autoptr (GError) error = NULL;

  if (processor && !msdag_device_write_trace (processor->device, &error))
    msdag_post_setback (self, error, NULL);
}
