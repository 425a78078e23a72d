/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One interface to both back ends, shaped like the CUDA driver's. Any thread may call it.
 * msdag_device_open() in backends/backends.h makes a device.
 *
 * Calls make the device's context current and restore the caller's. A run of calls is cheaper
 * between msdag_device_enter() and msdag_device_leave(). Whatever a device made is freed before its
 * last reference goes, and only when no queued work uses it. Freeing NULL does nothing. */
#pragma once

#include "base/error.h"

typedef struct MsdagDevice MsdagDevice;
typedef struct MsdagStream MsdagStream;
typedef struct MsdagEvent MsdagEvent;
typedef struct MsdagModule MsdagModule;
typedef struct MsdagFunction MsdagFunction;
typedef struct MsdagLaunchGraph MsdagLaunchGraph;
typedef struct MsdagFft MsdagFft;

typedef enum {
  MSDAG_BACKEND_CUDA,
  MSDAG_BACKEND_CPU,
} MsdagBackend;

typedef struct {
  MsdagBackend backend;
  int device_id;          /* CUDA; -1 means 0 */
  gpointer context;       /* a CUcontext to use in place of the primary one, or NULL */
  gpointer context_owner; /* keeps `context` alive; released with the device, or on failure */
  GDestroyNotify release_context;
  guint threads;          /* for staging and CPU kernels; 0 chooses */
  const char *trace_file; /* or NULL */
} MsdagDeviceOptions;

typedef struct {
  MsdagBackend backend;
  int id; /* of a GPU */
  const char *name;
  guint multiprocessors; /* or CPU threads */
  guint64 memory;
  gboolean shares_memory; /* kernels read and write any host memory, at full speed */
  gboolean
      integrated; /* a GPU whose memory is the host's, so it and pinned memory share a budget */
  gboolean line_buffers; /* a thread has a cache that holds many rows of a picture */
  gboolean traced;       /* launch graphs would hide their kernels from the trace */
  gint64 first_item;     /* the index at which streams start: 0, but in the tests' back end */
} MsdagDeviceInfo;

MsdagDevice *msdag_device_ref (MsdagDevice *device);
void msdag_device_unref (MsdagDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagDevice, msdag_device_unref)

const MsdagDeviceInfo *msdag_device_get_info (const MsdagDevice *device);
/* How often a compiler ran for this device; a hit in a cache does not count. */
guint msdag_device_get_compiles (MsdagDevice *device);
/* Writes the trace file with what has finished so far. TRUE when there is no trace. */
gboolean msdag_device_write_trace (MsdagDevice *device, GError **error);

/* These nest. */
void msdag_device_enter (MsdagDevice *device);
void msdag_device_leave (MsdagDevice *device);

/* Memory, aligned to 256 bytes, with any contents. Kernels can read pinned memory where it is. */
gpointer msdag_device_alloc (MsdagDevice *device, gsize size, GError **error);
void msdag_device_free (MsdagDevice *device, gpointer memory);
gpointer msdag_device_alloc_pinned (MsdagDevice *device, gsize size, GError **error);
void msdag_device_free_pinned (MsdagDevice *device, gpointer memory);

typedef struct {
  guint64 device, pinned;
} MsdagMemoryUse;

/* The bytes that all devices of this process now hold. */
MsdagMemoryUse msdag_device_get_memory_use (void);

/* `name` is the stream's lane in a trace. */
MsdagStream *msdag_stream_new (MsdagDevice *device, const char *name, GError **error);
void msdag_stream_free (MsdagStream *stream);
/* Sleeps until the stream is empty. After a failure it still returns only when nothing runs. */
gboolean msdag_stream_finish (MsdagStream *stream, GError **error);

/* The host can sleep on an event only if `for_host`. A GPU raises an interrupt each time such an
 * event completes. An event may be recorded again at any time: a wait means the newest record
 * before it. */
MsdagEvent *msdag_event_new (MsdagDevice *device, gboolean for_host, GError **error);
void msdag_event_free (MsdagEvent *event);
gboolean msdag_stream_record (MsdagStream *stream, MsdagEvent *event, GError **error);
/* On CUDA, the event may be of another device, in any context. */
gboolean msdag_stream_wait (MsdagStream *stream, MsdagEvent *event, GError **error);
/* Waits for what is now queued on someone else's CUstream, of the same context. */
gboolean msdag_stream_wait_foreign (MsdagStream *stream, gpointer foreign, GError **error);
gboolean msdag_event_query (MsdagEvent *event, gboolean *done, GError **error);
gboolean msdag_event_sleep (MsdagEvent *event, GError **error);
/* Waits for any event. On a GPU, the thread spins on one that is not `for_host`. */
gboolean msdag_event_await (MsdagEvent *event, GError **error);

typedef enum {
  MSDAG_COPY_UP,
  MSDAG_COPY_DOWN, /* to pageable memory too, but then the call may block */
  MSDAG_COPY_ON_DEVICE,
} MsdagCopyKind;

typedef struct {
  guint8 *to;
  const guint8 *from;
  gsize bytes, rows; /* bytes in each row */
  gsize to_stride;
  gssize from_stride; /* negative only for staging */
} MsdagCopy;

gboolean msdag_stream_copy (
    MsdagStream *stream, MsdagCopyKind kind, const MsdagCopy *copy, GError **error);
gboolean msdag_stream_zero (MsdagStream *stream, gpointer memory, gsize size, GError **error);
/* Host to pinned memory, done on return: large copies are shared among the worker threads and use
 * streaming stores. */
void msdag_device_stage (MsdagDevice *device, const MsdagCopy *copies, guint n_copies);

/* Compiles, or finds the code in a cache. `include_dir` is NULL, or where `#include "..."` looks;
 * included files count towards the cache's key. With one, NVRTC finds the toolkit's headers too. A
 * compiler's complaints are in the error. */
MsdagModule *msdag_module_new (
    MsdagDevice *device, const char *source, const char *include_dir, GError **error);
void msdag_module_free (MsdagModule *module);
/* Loaded and ready to launch, for as long as the module lasts. */
MsdagFunction *msdag_module_get_function (MsdagModule *module, const char *name, GError **error);

/* The most that a launch of one function may ask for each block. */
typedef struct {
  guint threads, shared_bytes;
} MsdagFunctionLimits;

MsdagFunctionLimits msdag_module_get_limits (MsdagModule *module, const MsdagFunction *function);
/* For CUDA source that the device cannot run: fails if its back end can tell that the source would
 * not compile for a GPU either. */
gboolean msdag_device_check_cuda (
    MsdagDevice *device, const char *source, const char *include_dir, GError **error);

/* On the CPU, a function is `void f (void *a, void *b, int part, int parts)`. It takes the first
 * two arguments, and is called once for each part, on up to grid[0] threads at once. */
typedef struct {
  MsdagFunction *function;
  const char *label; /* for traces; lasts as long as the call or the launch graph */
  guint grid[3], block[3];
  guint shared_bytes;
  gpointer *arguments; /* pointers to the values, which are copied at once */
} MsdagLaunch;

gboolean msdag_stream_launch (MsdagStream *stream, const MsdagLaunch *launch, GError **error);

/* Launches that are queued as one. A node runs after those in `after`, all earlier in the array. */
typedef struct {
  MsdagLaunch launch;
  const guint *after;
  guint n_after;
} MsdagLaunchNode;

MsdagLaunchGraph *msdag_launch_graph_new (
    MsdagDevice *device, const MsdagLaunchNode *nodes, guint n_nodes, GError **error);
void msdag_launch_graph_free (MsdagLaunchGraph *graph);
gboolean msdag_stream_launch_graph (MsdagStream *stream, MsdagLaunchGraph *graph, GError **error);

typedef enum {
  MSDAG_FFT_FORWARD, /* complex to complex */
  MSDAG_FFT_INVERSE, /* the same, not scaled */
  MSDAG_FFT_REAL,    /* `size` floats to size / 2 + 1 complex */
} MsdagFftKind;

/* Dense float32 transforms of any size, out of place; the input is kept. A run does `count` groups
 * of `group` transforms, and may round `count` up to a power of two, at most `capacity`, and
 * then zero the input past `count`. Both arrays are aligned to 8 bytes, and runs of one MsdagFft do
 * not overlap. */
MsdagFft *msdag_fft_new (
    MsdagDevice *device, MsdagFftKind kind, int size, int group, gint64 capacity, GError **error);
void msdag_fft_free (MsdagFft *fft);
gboolean msdag_stream_fft (MsdagStream *stream, MsdagFft *fft, const char *label,
    gconstpointer from, gpointer to, gint64 count, GError **error);
