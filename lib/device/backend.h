/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a back end provides, and what the wrappers of device.h share. The wrappers check arguments,
 * trace and enter the context, so a back end does none of that. */
#pragma once

#include "device/cache.h"
#include "device/device.h"

#include <stdatomic.h>

#define MSDAG_ALIGNMENT 256
#define MSDAG_NO_LIMITS ((MsdagFunctionLimits){ G_MAXUINT, G_MAXUINT })

typedef enum {
  MSDAG_EVENT_PLAIN,
  MSDAG_EVENT_FOR_HOST,
  MSDAG_EVENT_TIMED, /* recorded again, or freed, only when done */
} MsdagEventKind;

typedef struct {
  MsdagFftKind kind;
  int size, group;
  gint64 capacity;
} MsdagFftShape;

/* `self` is what open() returned, and every other gpointer is the back end's own handle. */
typedef struct {
  /* Fills in the name, multiprocessors, memory, shares_memory, integrated and line_buffers. */
  gpointer (*open) (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error);
  void (*close) (gpointer self);
  /* These two may be NULL. They surround every call below but `compile` and `check_cuda`. */
  void (*enter) (gpointer self);
  void (*leave) (void);

  gpointer (*alloc) (gpointer self, gsize size, gboolean pinned, GError **error);
  void (*free) (gpointer memory, gboolean pinned);

  gpointer (*stream_new) (gpointer self, GError **error);
  void (*stream_free) (gpointer stream);
  gboolean (*finish) (gpointer stream, GError **error);
  gpointer (*event_new) (MsdagEventKind kind, GError **error);
  void (*event_free) (gpointer event);
  gboolean (*record) (gpointer stream, gpointer event, GError **error);
  gboolean (*wait) (gpointer stream, gpointer event, GError **error);
  gboolean (*wait_foreign) (gpointer stream, gpointer foreign, GError **error); /* or NULL */
  gboolean (*query) (gpointer event, gboolean *done, GError **error);
  gboolean (*sleep) (gpointer event, GError **error); /* may spin, unless it is for the host */
  /* When a timed event was done, on the clock of msdag_clock_now(). One thread at a time. */
  gboolean (*event_time) (gpointer self, gpointer event, gint64 *time, GError **error);

  /* Never empty, and contiguous rows come as one. */
  gboolean (*copy) (gpointer stream, MsdagCopyKind kind, const MsdagCopy *copy, GError **error);
  gboolean (*zero) (gpointer stream, gpointer memory, gsize size, GError **error);

  /* As msdag_cache_compile(), with the back end's own compiler. */
  GBytes *(*compile) (gpointer self, const MsdagSource *source, gboolean *compiled, GError **error);
  gboolean (*check_cuda) (gpointer self, const MsdagSource *source, GError **error); /* or NULL */
  gpointer (*module_new) (gpointer self, GBytes *code, GError **error);
  void (*module_free) (gpointer module);
  gpointer (*get_function) (gpointer module, const char *name, GError **error);
  MsdagFunctionLimits (*get_limits) (gpointer self, gpointer function); /* or NULL */
  gboolean (*launch) (gpointer stream, const MsdagLaunch *launch, GError **error);
  gpointer (*graph_new) (
      gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error);
  void (*graph_free) (gpointer graph);
  gboolean (*launch_graph) (gpointer stream, gpointer graph, GError **error);

  gpointer (*fft_new) (gpointer self, const MsdagFftShape *shape, GError **error);
  void (*fft_free) (gpointer fft);
  gboolean (*fft) (
      gpointer stream, gpointer fft, gconstpointer from, gpointer to, gint64 count, GError **error);
} MsdagBackendTable;

/* Opens a device on the back end that `table` implements. The table must outlive it. */
MsdagDevice *msdag_device_new (
    const MsdagBackendTable *table, const MsdagDeviceOptions *options, GError **error);

struct MsdagFunction {
  gpointer handle;
};

struct MsdagDevice {
  const MsdagBackendTable *table;
  gpointer self;
  MsdagDeviceInfo info;
  atomic_int references;
  atomic_uint compiles;
  _Atomic guint64 allocated; /* bytes of device memory */
  guint threads, staging_threads;
  struct MsdagTrace *trace; /* or NULL */
  gboolean observed;        /* by a trace or a profiler */
  gpointer context_owner;
  GDestroyNotify release_context;
};

struct MsdagStream {
  MsdagDevice *device;
  gpointer handle;
  guint lane;
};

/* Leaves the device, and returns `result`. */
gboolean msdag_device_end (MsdagDevice *device, gboolean result);
/* Frees a handle with the device entered. */
void msdag_device_release (MsdagDevice *device, GDestroyNotify release, gpointer handle);
/* Returns `condition`. If that is false, sets an internal error that quotes `rule`. */
gboolean msdag_device_require (gboolean condition, const char *rule, GError **error);

/* The same copy, as one row if its rows are contiguous on both sides. */
static inline MsdagCopy
msdag_copy_flatten (const MsdagCopy *copy)
{
  if (copy->rows > 1 &&
      (copy->to_stride != copy->bytes || copy->from_stride != (gssize) copy->bytes))
    return *copy;
  const gsize total = copy->bytes * copy->rows;
  return (MsdagCopy){ copy->to, copy->from, total, 1, total, (gssize) total };
}
