/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CPU back end's table, with its memory and copies. */
#include "cpu/cpu.h"
#include "device/host.h"

#include <stdlib.h>
#include <string.h>

static gpointer
open_cpu (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error)
{
  MsdagCompiler *compiler = msdag_cpu_compiler_new (error);

  if (!compiler)
    return NULL;
  MsdagCpu *cpu = g_new0 (MsdagCpu, 1);
  cpu->compiler = compiler;
  cpu->threads = options->threads;
  pthread_mutex_init (&cpu->lock, NULL);
  pthread_cond_init (&cpu->computed, NULL);

  info->name = msdag_host_get_model ();
  info->multiprocessors = cpu->threads;
  info->memory = msdag_host_get_memory ();
  info->shares_memory = info->line_buffers = TRUE;
  return cpu;
}

static void
close_cpu (gpointer self)
{
  MsdagCpu *cpu = self;

  pthread_cond_destroy (&cpu->computed);
  pthread_mutex_destroy (&cpu->lock);
  msdag_cpu_compiler_free (cpu->compiler);
  g_free (cpu);
}

static gpointer
alloc_memory (gpointer self, gsize size, gboolean pinned, GError **error)
{
  return msdag_host_alloc (size, error);
}

static void
free_memory (gpointer memory, gboolean pinned)
{
  free (memory);
}

static void
run_copy (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  const MsdagCopy *copy = &task->copy;

  for (gsize row = 0; row < copy->rows; row++)
    memcpy (copy->to + row * copy->to_stride, copy->from + row * copy->from_stride, copy->bytes);
}

static gboolean
queue_copy (gpointer stream, MsdagCopyKind kind, const MsdagCopy *copy, GError **error)
{
  return msdag_cpu_enqueue (stream, &(MsdagCpuTask){ run_copy, .copy = *copy }, error);
}

static void
run_zero (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  memset (task->copy.to, 0, task->copy.bytes);
}

static gboolean
queue_zero (gpointer stream, gpointer memory, gsize size, GError **error)
{
  const MsdagCpuTask task = { run_zero, .copy = { .to = memory, .bytes = size } };
  return msdag_cpu_enqueue (stream, &task, error);
}

static GBytes *
compile (gpointer self, const MsdagSource *source, gboolean *compiled, GError **error)
{
  return msdag_cache_compile (((MsdagCpu *) self)->compiler, source, compiled, error);
}

const MsdagBackendTable msdag_cpu_backend = {
  .open = open_cpu,
  .close = close_cpu,
  .alloc = alloc_memory,
  .free = free_memory,
  .stream_new = msdag_cpu_stream_new,
  .stream_free = msdag_cpu_stream_free,
  .finish = msdag_cpu_finish,
  .event_new = msdag_cpu_event_new,
  .event_free = msdag_cpu_event_free,
  .record = msdag_cpu_record,
  .wait = msdag_cpu_wait,
  .query = msdag_cpu_query,
  .sleep = msdag_cpu_sleep,
  .event_time = msdag_cpu_event_time,
  .copy = queue_copy,
  .zero = queue_zero,
  .compile = compile,
  .module_new = msdag_cpu_module_new,
  .module_free = msdag_cpu_module_free,
  .get_function = msdag_cpu_get_function,
  .launch = msdag_cpu_launch,
  .graph_new = msdag_cpu_graph_new,
  .graph_free = g_free,
  .launch_graph = msdag_cpu_launch_graph,
  .fft_new = msdag_cpu_fft_new,
  .fft_free = msdag_cpu_fft_free,
  .fft = msdag_cpu_fft,
};
