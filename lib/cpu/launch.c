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
#define MAX_SHUFFLED_PARTS 7

typedef struct {
  void *library;
  char *path;
  int fd; /* the loader knows a library by its path, so this number must not be used again */
} Module;

typedef struct {
  MsdagCpuKernel kernel;
  guint *after, n_after;
  gboolean needed; /* these two only while a shuffled graph runs */
  gboolean done;
} Node;

typedef struct {
  guint n_nodes;
  Node nodes[];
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

/* A file in memory needs no disk that is writable and allows programs. */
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

static MsdagCpuKernel
bind_kernel (const MsdagLaunch *launch)
{
  return (MsdagCpuKernel){ launch->function->handle, *(void **) launch->arguments[0],
    *(void **) launch->arguments[1], launch->grid[0] };
}

static void
run_part (gpointer data, guint part, guint parts)
{
  const MsdagCpuKernel *kernel = data;
  kernel->function (kernel->a, kernel->b, (int) part, (int) parts);
}

static void
run_kernel (MsdagCpu *cpu, MsdagCpuKernel kernel)
{
  if (!cpu->shuffle) {
    const guint parts = cpu->threads == 1 ? 1 : cpu->threads * PARTS_PER_THREAD;
    msdag_workers_run (run_part, &kernel, MIN (parts, kernel.max_parts), cpu->threads);
    return;
  }
  const guint parts = 1 + g_rand_int (cpu->shuffle) % MIN (kernel.max_parts, MAX_SHUFFLED_PARTS);
  const guint first = g_rand_int (cpu->shuffle) % parts;
  for (guint i = parts; i > 0; i--)
    run_part (&kernel, (first + i) % parts, parts);
}

static void
run_launch (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  run_kernel (cpu, task->kernel);
}

gboolean
msdag_cpu_launch (gpointer stream, const MsdagLaunch *launch, GError **error)
{
  const MsdagCpuTask task = { run_launch, TRUE, .kernel = bind_kernel (launch) };
  return msdag_cpu_enqueue (stream, &task, error);
}

gpointer
msdag_cpu_graph_new (gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error)
{
  Graph *graph = g_malloc (sizeof (Graph) + n_nodes * sizeof (Node));

  graph->n_nodes = n_nodes;
  for (guint i = 0; i < n_nodes; i++)
    graph->nodes[i] = (Node){ bind_kernel (&nodes[i].launch),
      g_memdup2 (nodes[i].after, nodes[i].n_after * sizeof (guint)), nodes[i].n_after };
  return graph;
}

void
msdag_cpu_graph_free (gpointer handle)
{
  Graph *graph = handle;

  for (guint i = 0; i < graph->n_nodes; i++)
    g_free (graph->nodes[i].after);
  g_free (graph);
}

/* Runs `goal` as early as is legal: after only the nodes that it needs. */
static void
run_up_to (MsdagCpu *cpu, Node *nodes, guint goal)
{
  nodes[goal].needed = TRUE;
  for (guint i = goal; i > 0; i--)
    for (guint j = 0; nodes[i].needed && !nodes[i].done && j < nodes[i].n_after; j++)
      nodes[nodes[i].after[j]].needed = TRUE;
  for (guint i = 0; i <= goal; i++) {
    if (nodes[i].needed && !nodes[i].done)
      run_kernel (cpu, nodes[i].kernel);
    nodes[i].done = nodes[i].needed;
  }
}

static void
run_shuffled_graph (MsdagCpu *cpu, Graph *graph)
{
  guint *goals = g_new0 (guint, graph->n_nodes);

  for (guint i = 0; i < graph->n_nodes; i++) {
    const guint other = g_rand_int (cpu->shuffle) % (i + 1);
    goals[i] = goals[other];
    goals[other] = i;
    graph->nodes[i].needed = graph->nodes[i].done = FALSE;
  }
  for (guint i = 0; i < graph->n_nodes; i++)
    if (!graph->nodes[goals[i]].done)
      run_up_to (cpu, graph->nodes, goals[i]);
  g_free (goals);
}

static void
run_graph (MsdagCpu *cpu, const MsdagCpuTask *task)
{
  Graph *graph = task->object;

  if (cpu->shuffle) {
    run_shuffled_graph (cpu, graph);
    return;
  }
  for (guint i = 0; i < graph->n_nodes; i++)
    run_kernel (cpu, graph->nodes[i].kernel);
}

gboolean
msdag_cpu_launch_graph (gpointer stream, gpointer graph, GError **error)
{
  return msdag_cpu_enqueue (stream, &(MsdagCpuTask){ run_graph, TRUE, .object = graph }, error);
}
