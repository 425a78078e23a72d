/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A back end that has been opened: its device and its pinned memory. Counted by reference. */
#include "memory/backend.h"

#include "backends/backends.h"
#include "common/messages.h"
#include "device/host.h"

static void
clear_backend (gpointer data)
{
  MsdagOpenBackend *backend = data;

  msdag_block_pool_close (backend->blocks);
  msdag_device_unref (backend->device);
  gst_clear_object (&backend->cuda_context);
}

MsdagOpenBackend *
msdag_open_backend_ref (MsdagOpenBackend *backend)
{
  return backend ? g_atomic_rc_box_acquire (backend) : NULL;
}

void
msdag_open_backend_unref (MsdagOpenBackend *backend)
{
  if (backend)
    g_atomic_rc_box_release_full (backend, clear_backend);
}

gboolean
msdag_open_backend_is_cuda (const MsdagOpenBackend *backend)
{
  return msdag_device_get_info (backend->device)->backend == MSDAG_BACKEND_CUDA;
}

/* Linux kills a process that takes all the host's memory. On the CPU both kinds of memory are the
 * host's, and the limit is for each. On an integrated GPU it is for both together. */
static guint64
default_memory_limit (const MsdagDeviceInfo *info)
{
  guint64 host = msdag_host_get_memory ();
  guint64 most = info->backend == MSDAG_BACKEND_CUDA ? MIN (info->memory, host) : host / 2;

  return MIN (MSDAG_DEFAULT_MEMORY_LIMIT, most / 4 * 3);
}

static MsdagOpenBackend *
open_backend (GstElement *element, MsdagSettingsStore *store, MsdagBackend kind, GstObject *context,
    GError **error)
{
  MsdagSettings settings = msdag_settings_get (store);
  g_autofree char *trace_file = msdag_settings_dup_trace_file (store);

  MsdagDeviceOptions options = {
    .backend = kind,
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
  MsdagOpenBackend *backend = g_atomic_rc_box_new0 (MsdagOpenBackend);
  backend->device = device;
  backend->memory_limit =
      settings.memory_limit ? settings.memory_limit : default_memory_limit (info);
  backend->blocks = msdag_block_pool_new (device, backend->memory_limit);
  backend->cuda_context = context ? gst_object_ref (context) : NULL;
  GST_INFO_OBJECT (element, "running on %s%s, with a memory limit of %" G_GUINT64_FORMAT " bytes",
      info->name, context ? " in the pipeline's CUDA context" : "", backend->memory_limit);
  return backend;
}

MsdagOpenBackend *
msdag_open_backend_new (
    GstElement *element, MsdagSettingsStore *settings, MsdagPipelineContext *cuda, GError **error)
{
  MsdagBackendChoice choice = msdag_settings_get (settings).backend;
  g_autoptr (GError) no_cuda = NULL;

  if (choice == MSDAG_CHOICE_CPU)
    return open_backend (element, settings, MSDAG_BACKEND_CPU, NULL, error);

  g_autoptr (GstObject) context = msdag_gpu_find_context (cuda, FALSE);
  MsdagOpenBackend *backend = open_backend (element, settings, MSDAG_BACKEND_CUDA, context,
      choice == MSDAG_CHOICE_CUDA ? error : &no_cuda);
  if (!no_cuda)
    return backend;

  backend = open_backend (element, settings, MSDAG_BACKEND_CPU, NULL, error);
  if (backend)
    msdag_post_error_as_warning (
        element, no_cuda, "Running on the CPU instead; backend=cpu chooses it outright.");
  else
    g_prefix_error (error, "%s\nThe CPU cannot be used either: ", no_cuda->message);
  return backend;
}

MsdagOpenBackend *
msdag_open_backend_new_shared (
    MsdagOpenBackend *current, MsdagPipelineContext *cuda, GError **error)
{
  g_autoptr (GstObject) context = msdag_gpu_find_context (cuda, TRUE);

  if (!context) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "GStreamer could not make the CUDA context that CUDA memory needs.");
    return NULL;
  }
  if (current->cuda_context == context)
    return msdag_open_backend_ref (current);
  return open_backend (cuda->element, cuda->settings, MSDAG_BACKEND_CUDA, context, error);
}

void
msdag_open_backend_write_trace (MsdagOpenBackend *backend, GstElement *element)
{
  g_autoptr (GError) error = NULL;

  if (backend && !msdag_device_write_trace (backend->device, &error))
    msdag_post_error_as_warning (element, error, NULL);
}
