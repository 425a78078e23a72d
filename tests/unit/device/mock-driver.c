/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A libcuda.so.1 that runs nothing. It aborts on calls outside a context, and counts objects. */
#include "mock-driver.h"

#include <cuda.h>
#include <glib.h>
#include <string.h>

#undef cuEventElapsedTime

MockDriver mock_driver = { 13000, 1, 90 };
static CUcontext contexts[8];

static CUresult
in_context (void)
{
  g_assert_cmpint (mock_driver.depth, >, 0);
  mock_driver.context = contexts[mock_driver.depth - 1];
  return CUDA_SUCCESS;
}

static CUresult
make (void *handle)
{
  static char object[256];

  *(void **) handle = object + ++mock_driver.live_objects;
  return in_context ();
}

static CUresult
destroy (void)
{
  mock_driver.live_objects--;
  return in_context ();
}

static CUresult
await (void)
{
  return mock_driver.trapped ? CUDA_ERROR_LAUNCH_FAILED : in_context ();
}

static int
get_attribute (CUdevice_attribute which, CUdevice device)
{
  const int architecture = device == 1 ? mock_driver.second_architecture : mock_driver.architecture;

  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return architecture % 10;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
      return mock_driver.integrated;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return MOCK_SHARED_BYTES;
    default:
      return 0;
  }
}

static int
get_function_attribute (CUfunction_attribute which)
{
  return which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? MOCK_THREADS
      : which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES      ? MOCK_FIXED_SHARED_BYTES
                                                          : 0;
}

static CUresult
find_function (CUfunction *function, const char *name)
{
  *function = (CUfunction) contexts;
  return g_strv_contains ((const char *[]){ "fold", "_Z7reversePiPKis", NULL }, name)
      ? in_context ()
      : CUDA_ERROR_NOT_FOUND;
}

/* Defines a function of the driver, whose header checks the parameters. */
#define MOCK(name, parameters, ...)                                                                \
  CUresult name parameters                                                                         \
  {                                                                                                \
    return __VA_ARGS__;                                                                            \
  }
#define DONE CUDA_SUCCESS

/* clang-format off */
CUresult cuEventElapsedTime (float *time, CUevent start, CUevent end);

MOCK (cuDriverGetVersion, (int *version), *version = mock_driver.version, DONE)
MOCK (cuInit, (unsigned flags), mock_driver.n_devices ? DONE : CUDA_ERROR_NO_DEVICE)
MOCK (cuGetErrorName, (CUresult result, const char **text), *text = "NAME", DONE)
MOCK (cuGetErrorString, (CUresult result, const char **text), *text = "reason", DONE)
MOCK (cuDeviceGetCount, (int *count), *count = mock_driver.n_devices, DONE)
MOCK (cuDeviceGet, (CUdevice *device, int id), *device = id, DONE)
MOCK (cuDeviceGetName, (char *name, int size, CUdevice d), g_strlcpy (name, "Mock", size), DONE)
MOCK (cuDeviceGetAttribute, (int *v, CUdevice_attribute a, CUdevice d),
    *v = get_attribute (a, d), DONE)
MOCK (cuDeviceTotalMem, (size_t *bytes, CUdevice device), *bytes = 1 << 30, DONE)
MOCK (cuDevicePrimaryCtxRetain, (CUcontext *c, CUdevice d), *c = (CUcontext) &mock_driver, DONE)
MOCK (cuCtxPushCurrent, (CUcontext c), mock_driver.pushes++, contexts[mock_driver.depth++] = c, DONE)
MOCK (cuCtxPopCurrent, (CUcontext *c), in_context (), *c = contexts[--mock_driver.depth], DONE)
MOCK (cuCtxGetDevice, (CUdevice *device), *device = 0, in_context ())
MOCK (cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *mode), DONE)
MOCK (cuMemAlloc, (CUdeviceptr *memory, size_t size), make (memory))
MOCK (cuMemFree, (CUdeviceptr memory), destroy ())
MOCK (cuMemHostAlloc, (void **memory, size_t size, unsigned flags), CUDA_ERROR_OUT_OF_MEMORY)
MOCK (cuMemFreeHost, (void *memory), destroy ())
MOCK (cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t n, CUstream s), in_context ())
MOCK (cuMemcpyDtoHAsync, (void *to, CUdeviceptr from, size_t n, CUstream s), in_context ())
MOCK (cuMemcpyDtoDAsync, (CUdeviceptr to, CUdeviceptr from, size_t n, CUstream s), in_context ())
MOCK (cuMemcpy2DAsync, (const CUDA_MEMCPY2D *copy, CUstream s), CUDA_ERROR_INVALID_VALUE)
MOCK (cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t n, CUstream s), in_context ())
MOCK (cuStreamCreate, (CUstream *stream, unsigned flags), make (stream))
MOCK (cuStreamDestroy, (CUstream stream), destroy ())
MOCK (cuStreamQuery, (CUstream stream), await ())
MOCK (cuStreamSynchronize, (CUstream stream), await ())
MOCK (cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags), in_context ())
MOCK (cuEventCreate, (CUevent *event, unsigned flags), make (event))
MOCK (cuEventDestroy, (CUevent event), destroy ())
MOCK (cuEventRecord, (CUevent event, CUstream stream), in_context ())
MOCK (cuEventQuery, (CUevent event), await ())
MOCK (cuEventSynchronize, (CUevent event), await ())
MOCK (cuEventElapsedTime, (float *time, CUevent start, CUevent end), *time = 0, in_context ())
MOCK (cuModuleLoadData, (CUmodule *module, const void *image),
    memcpy (mock_driver.image, image, sizeof mock_driver.image - 1), make (module))
MOCK (cuModuleUnload, (CUmodule module), destroy ())
MOCK (cuModuleGetFunction, (CUfunction *f, CUmodule m, const char *name), find_function (f, name))
MOCK (cuFuncGetAttribute, (int *v, CUfunction_attribute a, CUfunction f),
    *v = get_function_attribute (a), in_context ())
MOCK (cuFuncSetAttribute, (CUfunction f, CUfunction_attribute a, int value), in_context ())
MOCK (cuLaunchKernel, (CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
    unsigned bz, unsigned shared, CUstream s, void **arguments, void **extra), in_context ())
MOCK (cuGraphCreate, (CUgraph *graph, unsigned flags), make (graph))
MOCK (cuGraphDestroy, (CUgraph graph), destroy ())
MOCK (cuGraphAddKernelNode, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t n,
    const CUDA_KERNEL_NODE_PARAMS *k), *node = (CUgraphNode) graph, mock_driver.edges += (int) n, DONE)
MOCK (cuGraphInstantiateWithFlags, (CUgraphExec *e, CUgraph g, unsigned long long flags), make (e))
MOCK (cuGraphUpload, (CUgraphExec graph, CUstream stream), in_context ())
MOCK (cuGraphLaunch, (CUgraphExec graph, CUstream stream), in_context ())
MOCK (cuGraphExecDestroy, (CUgraphExec graph), destroy ())
MOCK (cuStreamBeginCapture, (CUstream stream, CUstreamCaptureMode mode), CUDA_ERROR_NOT_SUPPORTED)
MOCK (cuStreamEndCapture, (CUstream stream, CUgraph *graph), CUDA_ERROR_NOT_SUPPORTED)
MOCK (cuGraphGetNodes, (CUgraph graph, CUgraphNode *nodes, size_t *n), CUDA_ERROR_NOT_SUPPORTED)
MOCK (cuGraphNodeGetType, (CUgraphNode node, CUgraphNodeType *type), CUDA_ERROR_NOT_SUPPORTED)
MOCK (cuGraphMemcpyNodeGetParams, (CUgraphNode n, CUDA_MEMCPY3D *c), CUDA_ERROR_NOT_SUPPORTED)
MOCK (cuGraphMemcpyNodeSetParams, (CUgraphNode n, const CUDA_MEMCPY3D *c), CUDA_ERROR_NOT_SUPPORTED)
MOCK (cuPointerGetAttribute, (void *v, CUpointer_attribute a, CUdeviceptr p), CUDA_ERROR_NOT_SUPPORTED)
/* clang-format on */
