/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads compiled code into the process, and runs its kernels on the worker threads. */
#include "cpu/cpu.h"
#include "device/scratch.h"
#include "device/workers.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

/* More parts than threads, so that a thread that comes late or is interrupted delays little. */
#define PARTS_PER_THREAD 4

typedef struct {
  void *library;
  char *path;
  int fd; /* the loader knows a library by its path, so this number must not be used again */
} Module;

/* The nodes run one after another in the order given, which satisfies every edge. */
typedef struct {
  guint n_kernels;
  MsdagCpuKernel kernels[];
} Graph;

static Module *
load (const char *path, int fd, GBytes *code, GError **error)
{
  if (!msdag_write_file (path, g_bytes_get_data (code, NULL), g_bytes_get_size (code), error))
    return NULL;
  Module module = { dlopen (path, RTLD_NOW | RTLD_LOCAL), NULL, fd };
  if (!module.library) {
    const char *reason = dlerror ();
    g_set_error (error, MSDAG_ERROR,
        strstr (reason, "undefined symbol") ? MSDAG_ERROR_COMPILE : MSDAG_ERROR_FILE,
        "Cannot load the compiled kernels: %s.", reason);
    return NULL;
  }
  module.path = g_strdup (path);
  return g_memdup2 (&module, sizeof module);
}

static gpointer
load_from_folder (const char *folder, gconstpointer code, GError **error)
{
  g_autofree char *path = g_build_filename (folder, "kernels.so", NULL);
  return load (path, -1, (GBytes *) code, error);
}

/* Loads from a file in memory if it can, since the disk may be read-only or mounted noexec. */
gpointer
msdag_cpu_module_new (gpointer self, GBytes *code, GError **error)
{
  const int fd = memfd_create ("msdag-kernels", MFD_CLOEXEC);

  if (fd >= 0) {
    g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
    Module *module = load (path, fd, code, NULL);
    if (module)
      return module;
    close (fd);
  }
  return msdag_scratch_run (load_from_folder, code, error);
}

void
msdag_cpu_module_free (gpointer handle)
{
  Module *module = handle;

  dlclose (module->library);
  void *still_loaded = dlopen (module->path, RTLD_NOW | RTLD_NOLOAD);
  if (still_loaded)
    dlclose (still_loaded);
  else if (module->fd >= 0)
    close (module->fd);
  g_free (module->path);
  g_free (module);
}

gpointer
msdag_cpu_get_function (gpointer module, const char *name, GError **error)
{
  gpointer function = dlsym (((Module *) module)->library, name);

  if (!function)
    g_set_error (
        error, MSDAG_ERROR, MSDAG_ERROR_COMPILE, "The code has no kernel named '%s'.", name);
  return function;
}

MsdagCpuKernel
msdag_cpu_bind_kernel (const MsdagLaunch *launch)
{
  return (MsdagCpuKernel){ launch->function->handle, *(void **) launch->arguments[0],
    *(void **) launch->arguments[1], launch->grid[0] };
}

void
msdag_cpu_run_part (gpointer data, guint part, guint parts)
{
  const MsdagCpuKernel *kernel = data;
  const guint64 mode = msdag_cpu_enter_kernel_mode ();

  kernel->function (kernel->a, kernel->b, (int) part, (int) parts);
  msdag_cpu_exchange_mode (mode);
}

static void
run_kernel (MsdagCpu *cpu, MsdagCpuKernel kernel)
{
  const guint parts = cpu->threads == 1 ? 1 : cpu->threads * PARTS_PER_THREAD;

  msdag_workers_run (msdag_cpu_run_part, &kernel, MIN (parts, kernel.max_parts), cpu->threads);
}

static void
run_launch (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  run_kernel (cpu, task->kernel);
}

gboolean
msdag_cpu_launch (gpointer stream, const MsdagLaunch *launch, GError **error)
{
  const MsdagCpuTask task = { run_launch, TRUE, .kernel = msdag_cpu_bind_kernel (launch) };
  return msdag_cpu_enqueue (stream, &task, error);
}

gpointer
msdag_cpu_graph_new (gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error)
{
  Graph *graph = g_malloc (sizeof (Graph) + n_nodes * sizeof (MsdagCpuKernel));

  graph->n_kernels = n_nodes;
  for (guint i = 0; i < n_nodes; i++)
    graph->kernels[i] = msdag_cpu_bind_kernel (&nodes[i].launch);
  return graph;
}

static void
run_graph (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  const Graph *graph = task->object;

  for (guint i = 0; i < graph->n_kernels; i++)
    run_kernel (cpu, graph->kernels[i]);
}

gboolean
msdag_cpu_launch_graph (gpointer stream, gpointer graph, GError **error)
{
  return msdag_cpu_enqueue (stream, &(MsdagCpuTask){ run_graph, TRUE, .object = graph }, error);
}
