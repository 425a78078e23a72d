/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA driver's functions, and what the files of the CUDA back end share. Functions that fill
 * the table are as backend.h says. */
#pragma once

#include "cuda/library.h"
#include "device/backend.h"

#include <cuda.h>

/* Its second version needs a driver for CUDA 12.8, and the first does as well. */
#undef cuEventElapsedTime

/* clang-format off */
#define MSDAG_DRIVER_FUNCTIONS(F) \
  F (cuGetErrorName) F (cuGetErrorString) F (cuInit) \
  F (cuDeviceGetCount) F (cuDeviceGet) F (cuDeviceGetName) F (cuDeviceGetAttribute) \
  F (cuDeviceTotalMem) F (cuDevicePrimaryCtxRetain) \
  F (cuCtxPushCurrent) F (cuCtxPopCurrent) F (cuCtxGetDevice) \
  F (cuThreadExchangeStreamCaptureMode) \
  F (cuMemAlloc) F (cuMemFree) F (cuMemHostAlloc) F (cuMemFreeHost) \
  F (cuMemcpyHtoDAsync) F (cuMemcpyDtoHAsync) F (cuMemcpyDtoDAsync) F (cuMemcpy2DAsync) \
  F (cuMemsetD8Async) \
  F (cuStreamCreate) F (cuStreamDestroy) F (cuStreamQuery) F (cuStreamSynchronize) \
  F (cuStreamWaitEvent) \
  F (cuEventCreate) F (cuEventDestroy) F (cuEventRecord) F (cuEventQuery) F (cuEventSynchronize) \
  F (cuModuleLoadData) F (cuModuleUnload) F (cuModuleGetFunction) \
  F (cuFuncGetAttribute) F (cuFuncSetAttribute) F (cuLaunchKernel) \
  F (cuGraphCreate) F (cuGraphDestroy) F (cuGraphAddKernelNode) F (cuGraphInstantiateWithFlags) \
  F (cuGraphUpload) F (cuGraphLaunch) F (cuGraphExecDestroy) \
  F (cuStreamBeginCapture) F (cuStreamEndCapture) F (cuGraphGetNodes) F (cuGraphNodeGetType) \
  F (cuGraphMemcpyNodeGetParams) F (cuGraphMemcpyNodeSetParams) F (cuPointerGetAttribute)
/* clang-format on */

typedef struct {
  MSDAG_DRIVER_FUNCTIONS (MSDAG_DECLARE_POINTER)
  CUresult (*cuEventElapsedTime) (float *milliseconds, CUevent start, CUevent end);
  int version; /* 13000 is 13.0; 0 without a driver */
  int n_devices;
} MsdagDriver;

/* Constant once msdag_driver_load() has returned. */
extern MsdagDriver msdag_cu;

gboolean msdag_driver_load (GError **error);
/* Sets the error for `result`, and returns FALSE. `action` is like "Recording an event". */
gboolean msdag_driver_fail (CUresult result, GError **error, const char *action, ...)
    G_GNUC_PRINTF (3, 4);

static inline gboolean
msdag_driver_check (CUresult result, const char *action, GError **error)
{
  return G_LIKELY (result == CUDA_SUCCESS) || msdag_driver_fail (result, error, "%s", action);
}

int msdag_driver_get_attribute (CUdevice device, CUdevice_attribute attribute);
/* 90 for sm_90. */
int msdag_driver_get_architecture (CUdevice device);
/* As msdag_library_choose(), for the GPU with that number. If there is none, any version suits. */
gboolean msdag_driver_choose_library (
    const MsdagLibraryNames *names, int id, MsdagLibrary *library, GError **error);

typedef struct {
  CUcontext context;
  int architecture;
  char name[128];
  int max_shared_bytes; /* for a block, by opting in */
  MsdagCompiler *compiler;
  CUstream own_stream; /* for set-up, and for `anchor` */
  CUevent anchor;      /* ties the GPU's clock to the host's */
  gint64 anchor_time;
} MsdagCuda;

typedef struct {
  CUstream stream;
  CUevent emptied, foreign;
} MsdagCudaStream;

/* stream.c */
gpointer msdag_cuda_stream_new (gpointer self, GError **error);
void msdag_cuda_stream_free (gpointer handle);
gboolean msdag_cuda_finish (gpointer handle, GError **error);
gpointer msdag_cuda_event_new (MsdagEventKind kind, GError **error);
void msdag_cuda_event_free (gpointer event);
gboolean msdag_cuda_record (gpointer stream, gpointer event, GError **error);
gboolean msdag_cuda_wait (gpointer stream, gpointer event, GError **error);
gboolean msdag_cuda_wait_foreign (gpointer stream, gpointer foreign, GError **error);
gboolean msdag_cuda_query (gpointer event, gboolean *done, GError **error);
gboolean msdag_cuda_sleep (gpointer event, GError **error);
gboolean msdag_cuda_event_time (gpointer self, gpointer event, gint64 *time, GError **error);

/* compiler.c: NVRTC, found now and loaded when first needed. `architecture` is 90 for sm_90. */
MsdagCompiler *msdag_cuda_compiler_new (int architecture, int driver_version, GError **error);
void msdag_cuda_compiler_free (MsdagCompiler *base);

/* launch.c */
gpointer msdag_cuda_module_new (gpointer self, GBytes *code, GError **error);
void msdag_cuda_module_free (gpointer handle);
gpointer msdag_cuda_get_function (gpointer handle, const char *name, GError **error);
MsdagFunctionLimits msdag_cuda_get_limits (gpointer self, gpointer function);
gboolean msdag_cuda_launch (gpointer stream, const MsdagLaunch *launch, GError **error);
gpointer msdag_cuda_graph_new (
    gpointer self, const MsdagLaunchNode *nodes, guint n_nodes, GError **error);
void msdag_cuda_graph_free (gpointer graph);
gboolean msdag_cuda_launch_graph (gpointer stream, gpointer graph, GError **error);

/* fft.c */
gpointer msdag_cuda_fft_new (gpointer self, const MsdagFftShape *shape, GError **error);
void msdag_cuda_fft_free (gpointer handle);
gboolean msdag_cuda_fft (gpointer stream, gpointer handle, gconstpointer from, gpointer to,
    gint64 count, GError **error);
