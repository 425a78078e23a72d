/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a back end provides, and what the wrappers of device.h share. The wrappers check arguments,
 * inject faults, trace and enter the context, so a back end does none of that. */
#pragma once

#include "device/cache.h"
#include "device/device.h"

#include <stdatomic.h>

#define MSDAG_ALIGNMENT 256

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
  /* Fills in the name, multiprocessors, memory and shares_memory. */
  gpointer (*open) (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error);
  void (*close) (gpointer self);
  void (*enter) (gpointer self); /* these two may be NULL */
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

  const MsdagCompiler *(*get_compiler) (gpointer self);
  gpointer (*module_new) (gpointer self, GBytes *code, GError **error);
  void (*module_free) (gpointer module);
  gpointer (*get_function) (gpointer module, const char *name, GError **error);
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

extern const MsdagBackendTable msdag_cpu_backend, msdag_cuda_backend;

struct MsdagFunction {
  gpointer handle;
};

struct MsdagDevice {
  const MsdagBackendTable *table;
  gpointer self;
  MsdagDeviceInfo info;
  atomic_int references;
  atomic_uint compiles;
  guint threads, staging_threads;
  struct MsdagTrace *trace; /* or NULL */
  gboolean observed;        /* by a trace or a profiler */
  gboolean checks_nvrtc;
  gpointer context_owner;
  GDestroyNotify release_context;

  guint64 failing_call, pinning_bound; /* 0 and G_MAXUINT64 when unset */
  _Atomic guint64 calls;
};

struct MsdagStream {
  MsdagDevice *device;
  gpointer handle;
  guint lane;
};

/* Counts a call, and says whether it may succeed. `action` is like "Recording an event". */
gboolean msdag_device_admit (MsdagDevice *device, const char *action, GError **error);
/* Admits a call and then enters the device. */
gboolean msdag_device_begin (MsdagDevice *device, const char *action, GError **error);
/* Leaves the device, and returns `result`. */
gboolean msdag_device_end (MsdagDevice *device, gboolean result);
/* Frees a handle with the device entered. */
void msdag_device_release (MsdagDevice *device, GDestroyNotify release, gpointer handle);
/* Returns `condition`; a false one is the caller's breach of `rule`. */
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
