/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens and closes a device, and keeps count of its memory. */
#include "device/host.h"
#include "device/nvtx.h"
#include "device/trace.h"
#include "device/workers.h"

#include <pthread.h>

#define MAX_STAGING_THREADS 12

static struct {
  pthread_mutex_t lock;
  GHashTable *sizes; /* of each allocation; NULL when there is none */
  guint64 bytes[2];  /* device, pinned */
} ledger = { PTHREAD_MUTEX_INITIALIZER };

static void
choose_threads (MsdagDevice *device, guint asked)
{
  const guint cores = msdag_host_count_cores ();

  device->threads = device->staging_threads = MIN (asked, MSDAG_MAX_THREADS);
  if (asked)
    return;
  /* Staging leaves cores for the threads that produce and consume its frames. */
  device->staging_threads = CLAMP (cores * 3 / 4, 1, MAX_STAGING_THREADS);
  device->threads = device->info.backend == MSDAG_BACKEND_CPU ? MIN (cores, MSDAG_MAX_THREADS)
                                                              : device->staging_threads;
}

MsdagDevice *
msdag_device_new (const MsdagBackendTable *table, const MsdagDeviceOptions *options, GError **error)
{
  g_autoptr (MsdagDevice) device = g_new0 (MsdagDevice, 1);
  MsdagDeviceOptions chosen = *options;

  device->references = 1;
  device->table = table;
  device->info.backend = options->backend;
  device->info.id = options->backend == MSDAG_BACKEND_CUDA ? MAX (options->device_id, 0) : 0;
  device->context_owner = options->context_owner;
  device->release_context = options->release_context;
  choose_threads (device, options->threads);
  msdag_workers_hold (device->threads);

  chosen.threads = device->threads;
  device->self = device->table->open (&chosen, &device->info, error);
  if (!device->self)
    return NULL;
  if (options->trace_file && *options->trace_file &&
      !(device->trace = msdag_trace_new (device, options->trace_file, error)))
    return NULL;
  device->info.traced = device->trace != NULL;
  device->observed = device->trace || msdag_nvtx_is_watched ();
  return g_steal_pointer (&device);
}

MsdagDevice *
msdag_device_ref (MsdagDevice *device)
{
  device->references++;
  return device;
}

void
msdag_device_unref (MsdagDevice *device)
{
  if (!device || --device->references > 0)
    return;
  g_clear_pointer (&device->trace, msdag_trace_free);
  if (device->self)
    device->table->close (device->self);
  msdag_workers_release (device->threads);
  if (device->release_context && device->context_owner)
    device->release_context (device->context_owner);
  g_free (device);
}

const MsdagDeviceInfo *
msdag_device_get_info (const MsdagDevice *device)
{
  return &device->info;
}

guint
msdag_device_get_compiles (MsdagDevice *device)
{
  return device->compiles;
}

gboolean
msdag_device_write_trace (MsdagDevice *device, GError **error)
{
  return !device->trace || msdag_trace_write (device->trace, error);
}

void
msdag_device_enter (MsdagDevice *device)
{
  if (device->table->enter)
    device->table->enter (device->self);
}

void
msdag_device_leave (MsdagDevice *device)
{
  if (device->table->leave)
    device->table->leave ();
}

gboolean
msdag_device_end (MsdagDevice *device, gboolean result)
{
  msdag_device_leave (device);
  return result;
}

void
msdag_device_release (MsdagDevice *device, GDestroyNotify release, gpointer handle)
{
  msdag_device_enter (device);
  release (handle);
  msdag_device_leave (device);
}

gboolean
msdag_device_require (gboolean condition, const char *rule, GError **error)
{
  if (G_UNLIKELY (!condition))
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL, "Internal error: %s.", rule);
  return condition;
}

MsdagMemoryUse
msdag_device_get_memory_use (void)
{
  pthread_mutex_lock (&ledger.lock);
  const MsdagMemoryUse use = { ledger.bytes[FALSE], ledger.bytes[TRUE] };
  pthread_mutex_unlock (&ledger.lock);
  return use;
}

static gpointer
allocate (MsdagDevice *device, gsize size, gboolean pinned, GError **error)
{
  msdag_device_enter (device);
  gpointer memory = device->table->alloc (device->self, MAX (size, 1), pinned, error);
  if (!msdag_device_end (device, memory != NULL))
    return NULL;

  pthread_mutex_lock (&ledger.lock);
  if (!ledger.sizes)
    ledger.sizes = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (ledger.sizes, memory, GSIZE_TO_POINTER (size));
  ledger.bytes[pinned] += size;
  pthread_mutex_unlock (&ledger.lock);
  device->allocated += pinned ? 0 : size;
  return memory;
}

static void
deallocate (MsdagDevice *device, gpointer memory, gboolean pinned)
{
  if (!memory)
    return;
  pthread_mutex_lock (&ledger.lock);
  const gsize size = GPOINTER_TO_SIZE (g_hash_table_lookup (ledger.sizes, memory));
  ledger.bytes[pinned] -= size;
  g_hash_table_remove (ledger.sizes, memory);
  if (g_hash_table_size (ledger.sizes) == 0)
    g_clear_pointer (&ledger.sizes, g_hash_table_unref);
  pthread_mutex_unlock (&ledger.lock);

  msdag_device_enter (device);
  device->table->free (memory, pinned);
  msdag_device_leave (device);
  device->allocated -= pinned ? 0 : size;
}

gpointer
msdag_device_alloc (MsdagDevice *device, gsize size, GError **error)
{
  return allocate (device, size, FALSE, error);
}

void
msdag_device_free (MsdagDevice *device, gpointer memory)
{
  deallocate (device, memory, FALSE);
}

gpointer
msdag_device_alloc_pinned (MsdagDevice *device, gsize size, GError **error)
{
  return allocate (device, size, TRUE, error);
}

void
msdag_device_free_pinned (MsdagDevice *device, gpointer memory)
{
  deallocate (device, memory, TRUE);
}
