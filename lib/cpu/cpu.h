/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the CPU back end share. Functions that fill the table are as backend.h says. */
#pragma once

#include "device/backend.h"

#include <pthread.h>

extern const MsdagBackendTable msdag_cpu_backend;

typedef struct MsdagCpuStream MsdagCpuStream;

typedef struct {
  MsdagCompiler *compiler;
  guint threads;

  pthread_mutex_t lock; /* for all streams */
  guint computing;      /* streams that are in a kernel; at most `threads` */
  pthread_cond_t computed;
} MsdagCpu;

typedef struct {
  void (*function) (void *a, void *b, int part, int parts);
  void *a, *b;
  guint max_parts;
} MsdagCpuKernel;

/* Queued work. */
typedef struct MsdagCpuTask MsdagCpuTask;
struct MsdagCpuTask {
  void (*run) (MsdagCpu *cpu, const MsdagCpuTask *task);
  gboolean computes;
  union {
    MsdagCopy copy;
    MsdagCpuKernel kernel;
    gpointer object;
    struct {
      gpointer plan;
      gconstpointer from;
      gpointer to;
      gint64 count;
    } fft;
  };
};

/* stream.c */
gboolean msdag_cpu_enqueue (MsdagCpuStream *stream, const MsdagCpuTask *task, GError **error);
gpointer msdag_cpu_stream_new (gpointer self, GError **error);
void msdag_cpu_stream_free (gpointer handle);
gboolean msdag_cpu_finish (gpointer handle, GError **error);
gpointer msdag_cpu_event_new (MsdagEventKind kind, GError **error);
void msdag_cpu_event_free (gpointer handle);
gboolean msdag_cpu_record (gpointer handle, gpointer event_handle, GError **error);
gboolean msdag_cpu_wait (gpointer stream, gpointer event, GError **error);
gboolean msdag_cpu_query (gpointer event, gboolean *done, GError **error);
gboolean msdag_cpu_sleep (gpointer event, GError **error);
gboolean msdag_cpu_event_time (gpointer self, gpointer event, gint64 *time, GError **error);

/* compiler.c: the system's C compiler. */
MsdagCompiler *msdag_cpu_compiler_new (GError **error);
void msdag_cpu_compiler_free (MsdagCompiler *base);
/* Its path and the first line of its version. */
const char *msdag_cpu_compiler_describe (const MsdagCompiler *compiler);

/* float-mode.c. Kernels run as on the GPU: denormals are zero, rounding is to nearest, and nothing
 * traps. Both return the thread's old mode, which the caller puts back. */
guint64 msdag_cpu_enter_kernel_mode (void);
guint64 msdag_cpu_exchange_mode (guint64 mode);

/* launch.c */
gpointer msdag_cpu_module_new (gpointer self, GBytes *code, GError **error);
void msdag_cpu_module_free (gpointer handle);
gpointer msdag_cpu_get_function (gpointer module, const char *name, GError **error);
/* Copies the launch's arguments. */
MsdagCpuKernel msdag_cpu_bind_kernel (const MsdagLaunch *launch);
/* Runs one part of the MsdagCpuKernel `data` on this thread. */
void msdag_cpu_run_part (gpointer data, guint part, guint parts);
gboolean msdag_cpu_launch (gpointer stream, const MsdagLaunch *launch, GError **error);
gpointer msdag_cpu_graph_new (
    gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error);
gboolean msdag_cpu_launch_graph (gpointer stream, gpointer graph, GError **error);

/* fft.c */
gpointer msdag_cpu_fft_new (gpointer self, const MsdagFftShape *shape, GError **error);
void msdag_cpu_fft_free (gpointer handle);
gboolean msdag_cpu_fft (
    gpointer stream, gpointer fft, gconstpointer from, gpointer to, gint64 count, GError **error);
