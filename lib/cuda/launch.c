/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads compiled code onto the GPU, and launches it alone or as a CUDA graph. */
#include "base/text.h"
#include "cuda/driver.h"

#include <string.h>

/* What a block gets without opting in. */
#define USUAL_SHARED_BYTES (48 << 10)

typedef struct {
  const MsdagCuda *cuda;
  CUmodule module;
  GBytes *code;
} Module;

gpointer
msdag_cuda_module_new (gpointer self, GBytes *code, GError **error)
{
  Module module = { self };

  if (!msdag_driver_check (
          msdag_cu.cuModuleLoadData (&module.module, g_bytes_get_data (code, NULL)),
          "Loading the kernels", error))
    return NULL;
  module.code = g_bytes_ref (code);
  return g_memdup2 (&module, sizeof module);
}

void
msdag_cuda_module_free (gpointer handle)
{
  Module *module = handle;

  msdag_cu.cuModuleUnload (module->module);
  g_bytes_unref (module->code);
  g_free (module);
}

/* A kernel without extern "C" goes by its C++ name: _Z, the name's length, the name, its types. */
static CUresult
find_mangled (const Module *module, const char *name, CUfunction *function)
{
  g_autofree char *prefix = g_strdup_printf ("_Z%zu%s", strlen (name), name);
  gsize size;
  const char *at = g_bytes_get_data (module->code, &size), *end = at + size;
  CUresult result = CUDA_ERROR_NOT_FOUND;

  while (result == CUDA_ERROR_NOT_FOUND && (at = memmem (at, end - at, prefix, strlen (prefix)))) {
    const char *start = at;
    while (at < end && msdag_is_name_character (*at))
      at++;
    g_autofree char *symbol = g_strndup (start, at - start);
    result = msdag_cu.cuModuleGetFunction (function, module->module, symbol);
    at = MAX (at, start + 1);
  }
  return result;
}

/* This only lifts the bound of 48 KiB: a launch still takes just what it asks for. */
static CUresult
allow_shared_memory (const MsdagCuda *cuda, CUfunction function)
{
  int fixed = 0;
  const CUresult result =
      msdag_cu.cuFuncGetAttribute (&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);

  if (result != CUDA_SUCCESS || cuda->max_shared_bytes <= USUAL_SHARED_BYTES)
    return result;
  return msdag_cu.cuFuncSetAttribute (
      function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, cuda->max_shared_bytes - fixed);
}

/* Asking for the kernel by name also loads it, where CUDA would otherwise wait for a launch. */
gpointer
msdag_cuda_get_function (gpointer handle, const char *name, GError **error)
{
  const Module *module = handle;
  CUfunction function = NULL;
  CUresult result = msdag_cu.cuModuleGetFunction (&function, module->module, name);

  if (result == CUDA_ERROR_NOT_FOUND)
    result = find_mangled (module, name, &function);
  if (result == CUDA_SUCCESS)
    result = allow_shared_memory (module->cuda, function);
  if (result == CUDA_SUCCESS)
    return function;
  if (result == CUDA_ERROR_NOT_FOUND)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_COMPILE,
        "The code has no kernel named '%s'. "
        "It must be a __global__ function outside any namespace.",
        name);
  else
    msdag_driver_fail (result, error, "Loading the kernel '%s'", name);
  return NULL;
}

MsdagFunctionLimits
msdag_cuda_get_limits (gpointer self, gpointer function)
{
  const int shared = MAX (((MsdagCuda *) self)->max_shared_bytes, USUAL_SHARED_BYTES);
  int threads = G_MAXINT, fixed = 0;

  msdag_cu.cuFuncGetAttribute (&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  msdag_cu.cuFuncGetAttribute (&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  return (MsdagFunctionLimits){ threads, MAX (shared - fixed, 0) };
}

static gboolean
check_launch (CUresult result, const MsdagLaunch *launch, GError **error)
{
  const guint *grid = launch->grid, *block = launch->block;

  return G_LIKELY (result == CUDA_SUCCESS) ||
      msdag_driver_fail (result, error,
          "Launching '%s' with grid=[%u, %u, %u] block=[%u, %u, %u] shared=%u",
          launch->label ? launch->label : "a kernel", grid[0], grid[1], grid[2], block[0], block[1],
          block[2], launch->shared_bytes);
}

static CUDA_KERNEL_NODE_PARAMS
describe_launch (const MsdagLaunch *launch)
{
  return (CUDA_KERNEL_NODE_PARAMS){
    .func = launch->function->handle,
    .gridDimX = launch->grid[0],
    .gridDimY = MAX (launch->grid[1], 1),
    .gridDimZ = MAX (launch->grid[2], 1),
    .blockDimX = launch->block[0],
    .blockDimY = MAX (launch->block[1], 1),
    .blockDimZ = MAX (launch->block[2], 1),
    .sharedMemBytes = launch->shared_bytes,
    .kernelParams = launch->arguments,
  };
}

gboolean
msdag_cuda_launch (gpointer stream, const MsdagLaunch *launch, GError **error)
{
  const CUDA_KERNEL_NODE_PARAMS k = describe_launch (launch);
  const CUresult result = msdag_cu.cuLaunchKernel (k.func, k.gridDimX, k.gridDimY, k.gridDimZ,
      k.blockDimX, k.blockDimY, k.blockDimZ, k.sharedMemBytes, ((MsdagCudaStream *) stream)->stream,
      k.kernelParams, NULL);

  return check_launch (result, launch, error);
}

static gboolean
add_node (CUgraph graph, const MsdagLaunchNode *node, GPtrArray *added, GError **error)
{
  const CUDA_KERNEL_NODE_PARAMS kernel = describe_launch (&node->launch);
  g_autoptr (GPtrArray) after = g_ptr_array_new ();
  CUgraphNode made = NULL;

  /* The driver refuses an edge that is given twice. */
  for (guint i = 0; i < node->n_after; i++)
    if (!g_ptr_array_find (after, added->pdata[node->after[i]], NULL))
      g_ptr_array_add (after, added->pdata[node->after[i]]);
  const CUresult result = msdag_cu.cuGraphAddKernelNode (
      &made, graph, (CUgraphNode *) after->pdata, after->len, &kernel);
  g_ptr_array_add (added, made);
  return check_launch (result, &node->launch, error);
}

static CUgraphExec
instantiate (const MsdagCuda *cuda, CUgraph graph, GError **error)
{
  CUgraphExec ready = NULL;
  CUresult result = msdag_cu.cuGraphInstantiateWithFlags (&ready, graph, 0);

  if (!msdag_driver_check (result, "Making a CUDA graph", error))
    return NULL;
  if ((result = msdag_cu.cuGraphUpload (ready, cuda->own_stream)) == CUDA_SUCCESS)
    result = msdag_cu.cuStreamSynchronize (cuda->own_stream);
  if (!msdag_driver_check (result, "Uploading a CUDA graph", error))
    g_clear_pointer (&ready, msdag_cuda_graph_free);
  return ready;
}

gpointer
msdag_cuda_graph_new (gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error)
{
  g_autoptr (GPtrArray) added = g_ptr_array_new ();
  CUgraph graph = NULL;
  gboolean ok = TRUE;

  if (!msdag_driver_check (msdag_cu.cuGraphCreate (&graph, 0), "Making a CUDA graph", error))
    return NULL;
  for (guint i = 0; i < n_nodes && ok; i++)
    ok = add_node (graph, &nodes[i], added, error);
  CUgraphExec ready = ok ? instantiate (self, graph, error) : NULL;
  msdag_cu.cuGraphDestroy (graph);
  return ready;
}

void
msdag_cuda_graph_free (gpointer graph)
{
  msdag_cu.cuGraphExecDestroy (graph);
}

gboolean
msdag_cuda_launch_graph (gpointer stream, gpointer graph, GError **error)
{
  return msdag_driver_check (msdag_cu.cuGraphLaunch (graph, ((MsdagCudaStream *) stream)->stream),
      "Launching a CUDA graph", error);
}
