/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CUDA back end's table, with its context, memory and copies. */
#include "cuda/driver.h"
#include "cuda/tools.h"

/* Entering the context that this thread has already entered costs nothing. Once another comes on
 * top, every entry pushes. */
static _Thread_local struct {
  CUcontext context;
  guint depth, others;
  CUstreamCaptureMode capture_mode;
} entered;

static void
enter (gpointer self)
{
  CUcontext context = ((MsdagCuda *) self)->context;

  if (entered.depth == 0) {
    entered.context = context;
    msdag_cu.cuCtxPushCurrent (context);
    /* Otherwise a stream capture on any other thread would forbid our queries and allocations. */
    entered.capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    msdag_cu.cuThreadExchangeStreamCaptureMode (&entered.capture_mode);
  } else if (entered.others > 0 || entered.context != context) {
    entered.others++;
    msdag_cu.cuCtxPushCurrent (context);
  }
  entered.depth++;
}

static void
leave (void)
{
  CUcontext popped;

  if (--entered.depth == 0)
    msdag_cu.cuThreadExchangeStreamCaptureMode (&entered.capture_mode);
  else if (entered.others > 0)
    entered.others--;
  else
    return;
  msdag_cu.cuCtxPopCurrent (&popped);
}

static gboolean
find_device (const MsdagDeviceOptions *options, CUdevice *device, GError **error)
{
  const int id = MAX (options->device_id, 0);

  if (options->context) {
    enter (&(MsdagCuda){ .context = options->context });
    const CUresult result = msdag_cu.cuCtxGetDevice (device);
    leave ();
    return msdag_driver_check (result, "Using the pipeline's CUDA context", error);
  }
  if (id < msdag_cu.n_devices)
    return msdag_driver_check (msdag_cu.cuDeviceGet (device, id), "Finding the GPU", error);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "There is no GPU %d: CUDA sees %d, numbered from 0. Check cuda-device-id and "
      "CUDA_VISIBLE_DEVICES.",
      id, msdag_cu.n_devices);
  return FALSE;
}

static void
describe (MsdagCuda *cuda, CUdevice device, MsdagDeviceInfo *info)
{
  size_t memory = 0;

  msdag_cu.cuDeviceGetName (cuda->name, sizeof cuda->name - 1, device);
  msdag_cu.cuDeviceTotalMem (&memory, device);
  cuda->max_shared_bytes =
      msdag_driver_get_attribute (device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  info->name = cuda->name;
  info->memory = memory;
  info->multiprocessors =
      msdag_driver_get_attribute (device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info->integrated = msdag_driver_get_attribute (device, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
}

/* The primary context is never released, as in the CUDA runtime: making it again would cost each
 * new pipeline a third of a second. */
static gboolean
start (MsdagCuda *cuda, CUdevice device, GError **error)
{
  if (!cuda->context &&
      !msdag_driver_check (msdag_cu.cuDevicePrimaryCtxRetain (&cuda->context, device),
          "Making a CUDA context", error))
    return FALSE;
  enter (cuda);
  const CUresult result = msdag_cu.cuStreamCreate (&cuda->own_stream, CU_STREAM_NON_BLOCKING);
  leave ();
  return msdag_driver_check (result, "Starting on the GPU", error);
}

static gpointer
open_cuda (const MsdagDeviceOptions *options, MsdagDeviceInfo *info, GError **error)
{
  CUdevice device = 0;

  if (!msdag_driver_load (error) || !find_device (options, &device, error))
    return NULL;
  MsdagCuda *cuda = g_new0 (MsdagCuda, 1);
  cuda->context = options->context;
  cuda->architecture = msdag_driver_get_architecture (device);
  cuda->compiler = msdag_cuda_compiler_new (cuda->architecture, msdag_cu.version, error);
  if (!cuda->compiler || !start (cuda, device, error)) {
    g_clear_pointer (&cuda->compiler, msdag_cuda_compiler_free);
    g_free (cuda);
    return NULL;
  }
  describe (cuda, device, info);
  return cuda;
}

static void
close_cuda (gpointer self)
{
  MsdagCuda *cuda = self;

  enter (cuda);
  g_clear_pointer (&cuda->anchor, msdag_cuda_event_free);
  msdag_cu.cuStreamDestroy (cuda->own_stream);
  leave ();
  msdag_cuda_compiler_free (cuda->compiler);
  g_free (cuda);
}

/* With unified addressing, which every 64-bit driver has, pinned memory has one address for all. */
static gpointer
alloc_memory (gpointer self, gsize size, gboolean pinned, GError **error)
{
  void *host = NULL;
  CUdeviceptr address = 0;
  const CUresult result = pinned
      ? msdag_cu.cuMemHostAlloc (&host, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
      : msdag_cu.cuMemAlloc (&address, size);

  if (result == CUDA_SUCCESS)
    return pinned ? host : GSIZE_TO_POINTER (address);
  msdag_driver_fail (result, error, "Allocating %" G_GSIZE_FORMAT " bytes of %s memory", size,
      pinned ? "pinned" : "GPU");
  return NULL;
}

static void
free_memory (gpointer memory, gboolean pinned)
{
  if (pinned)
    msdag_cu.cuMemFreeHost (memory);
  else
    msdag_cu.cuMemFree ((CUdeviceptr) memory);
}

static CUresult
copy_row (CUstream stream, MsdagCopyKind kind, guint8 *to, const guint8 *from, gsize bytes)
{
  if (kind == MSDAG_COPY_UP)
    return msdag_cu.cuMemcpyHtoDAsync ((CUdeviceptr) to, from, bytes, stream);
  if (kind == MSDAG_COPY_DOWN)
    return msdag_cu.cuMemcpyDtoHAsync (to, (CUdeviceptr) from, bytes, stream);
  return msdag_cu.cuMemcpyDtoDAsync ((CUdeviceptr) to, (CUdeviceptr) from, bytes, stream);
}

static CUresult
copy_rows (CUstream stream, MsdagCopyKind kind, const MsdagCopy *copy)
{
  /* Of each end's two addresses, the driver reads the one of its memory type. */
  const CUDA_MEMCPY2D rows = {
    .srcMemoryType = kind == MSDAG_COPY_UP ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
    .srcHost = copy->from,
    .srcDevice = (CUdeviceptr) copy->from,
    .srcPitch = copy->from_stride,
    .dstMemoryType = kind == MSDAG_COPY_DOWN ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
    .dstHost = copy->to,
    .dstDevice = (CUdeviceptr) copy->to,
    .dstPitch = copy->to_stride,
    .WidthInBytes = copy->bytes,
    .Height = copy->rows,
  };
  CUresult result = msdag_cu.cuMemcpy2DAsync (&rows, stream);

  if (result != CUDA_ERROR_INVALID_VALUE)
    return result;
  /* The driver may refuse a pitch that is huge or, within the GPU, one that it did not choose. */
  result = CUDA_SUCCESS;
  for (gsize row = 0; row < copy->rows && result == CUDA_SUCCESS; row++)
    result = copy_row (stream, kind, copy->to + row * copy->to_stride,
        copy->from + row * copy->from_stride, copy->bytes);
  return result;
}

static gboolean
queue_copy (gpointer handle, MsdagCopyKind kind, const MsdagCopy *copy, GError **error)
{
  CUstream stream = ((MsdagCudaStream *) handle)->stream;
  const CUresult result = copy->rows == 1
      ? copy_row (stream, kind, copy->to, copy->from, copy->bytes)
      : copy_rows (stream, kind, copy);
  return msdag_driver_check (result, "Queueing a copy", error);
}

static gboolean
queue_zero (gpointer handle, gpointer memory, gsize size, GError **error)
{
  CUstream stream = ((MsdagCudaStream *) handle)->stream;
  return msdag_driver_check (
      msdag_cu.cuMemsetD8Async ((CUdeviceptr) memory, 0, size, stream), "Clearing memory", error);
}

static GBytes *
compile (gpointer self, const MsdagSource *source, gboolean *compiled, GError **error)
{
  return msdag_cache_compile (((MsdagCuda *) self)->compiler, source, compiled, error);
}

const MsdagBackendTable msdag_cuda_backend = {
  .open = open_cuda,
  .close = close_cuda,
  .enter = enter,
  .leave = leave,
  .alloc = alloc_memory,
  .free = free_memory,
  .stream_new = msdag_cuda_stream_new,
  .stream_free = msdag_cuda_stream_free,
  .finish = msdag_cuda_finish,
  .event_new = msdag_cuda_event_new,
  .event_free = msdag_cuda_event_free,
  .record = msdag_cuda_record,
  .wait = msdag_cuda_wait,
  .wait_foreign = msdag_cuda_wait_foreign,
  .query = msdag_cuda_query,
  .sleep = msdag_cuda_sleep,
  .event_time = msdag_cuda_event_time,
  .copy = queue_copy,
  .zero = queue_zero,
  .compile = compile,
  .module_new = msdag_cuda_module_new,
  .module_free = msdag_cuda_module_free,
  .get_function = msdag_cuda_get_function,
  .get_limits = msdag_cuda_get_limits,
  .launch = msdag_cuda_launch,
  .graph_new = msdag_cuda_graph_new,
  .graph_free = msdag_cuda_graph_free,
  .launch_graph = msdag_cuda_launch_graph,
  .fft_new = msdag_cuda_fft_new,
  .fft_free = msdag_cuda_fft_free,
  .fft = msdag_cuda_fft,
};
