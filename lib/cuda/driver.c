/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads the CUDA driver once, and puts its failures into words. */
#include "cuda/driver.h"

#include "cuda/tools.h"

#include <dlfcn.h>
#include <pthread.h>

#define OLDEST_VERSION 12000
#define SYMBOL(name) MSDAG_SYMBOL (MsdagDriver, name)

MsdagDriver msdag_cu;
static GError *load_error;

/* These leave the context, and with it the process's CUDA, unusable. */
static gboolean
is_sticky (CUresult result)
{
  switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
      return TRUE;
    default:
      return FALSE;
  }
}

static const char *
suggest_remedy (CUresult result)
{
  switch (result) {
    case CUDA_ERROR_NO_DEVICE:
      return " Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it.";
    case CUDA_ERROR_STUB_LIBRARY:
      return " Take the toolkit's stubs folder out of LD_LIBRARY_PATH, "
             "and install the NVIDIA driver.";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return " Restart the machine if the NVIDIA driver was updated.";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return " Update the NVIDIA driver, or install the NVRTC of the driver's CUDA version.";
    case CUDA_ERROR_OUT_OF_MEMORY:
      return " A lower memory-limit, depth or batch-size needs less.";
    default:
      return is_sticky (result)
          ? " A kernel has faulted, and CUDA cannot recover: the process must be restarted."
          : "";
  }
}

gboolean
msdag_driver_fail (CUresult result, GError **error, const char *action, ...)
{
  const char *name = NULL, *meaning = NULL;
  va_list arguments;

  va_start (arguments, action);
  g_autofree char *what = g_strdup_vprintf (action, arguments);
  va_end (arguments);
  msdag_cu.cuGetErrorName (result, &name);
  msdag_cu.cuGetErrorString (result, &meaning);
  g_set_error (error, MSDAG_ERROR,
      result == CUDA_ERROR_OUT_OF_MEMORY ? MSDAG_ERROR_MEMORY : MSDAG_ERROR_DEVICE,
      "%s failed: %s (%s, %d).%s", what, meaning ? meaning : "no reason given",
      name ? name : "CUDA error", (int) result, suggest_remedy (result));
  return FALSE;
}

static gboolean
check_version (void *library, GError **error)
{
  __typeof__ (cuDriverGetVersion) *get_version = dlsym (library, "cuDriverGetVersion");

  /* The toolkit's stub has no version, and cuInit() then says what it is. */
  if (!get_version || get_version (&msdag_cu.version) != CUDA_SUCCESS ||
      msdag_cu.version >= OLDEST_VERSION)
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "The NVIDIA driver is too old: it runs CUDA %d.%d, and 12.0 is needed. "
      "Install driver 525 or later.",
      msdag_cu.version / 1000, msdag_cu.version % 1000 / 10);
  return FALSE;
}

static void
load (void)
{
  static const MsdagSymbol symbols[] = { MSDAG_DRIVER_FUNCTIONS (SYMBOL)
        SYMBOL (cuEventElapsedTime){ 0 } };
  void *library = dlopen ("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);

  if (!library) {
    g_set_error (&load_error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "The NVIDIA driver was not found (%s). Install driver 525 or later, or use backend=cpu.",
        dlerror ());
    return;
  }
  if (!check_version (library, &load_error) ||
      !msdag_library_bind (library, symbols, &msdag_cu, &load_error))
    return;
  if (!msdag_driver_check (msdag_cu.cuInit (0), "Starting the NVIDIA driver", &load_error) ||
      !msdag_driver_check (
          msdag_cu.cuDeviceGetCount (&msdag_cu.n_devices), "Counting the GPUs", &load_error))
    load_error->code = MSDAG_ERROR_UNAVAILABLE;
}

gboolean
msdag_driver_load (GError **error)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, load);
  if (load_error)
    g_propagate_error (error, g_error_copy (load_error));
  return !load_error;
}

int
msdag_driver_get_attribute (CUdevice device, CUdevice_attribute attribute)
{
  int value = 0;
  msdag_cu.cuDeviceGetAttribute (&value, attribute, device);
  return value;
}

int
msdag_driver_get_architecture (CUdevice device)
{
  return 10 * msdag_driver_get_attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
      msdag_driver_get_attribute (device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

gboolean
msdag_driver_choose_library (
    const MsdagLibraryNames *names, int id, MsdagLibrary *library, GError **error)
{
  CUdevice device = 0;

  if (!msdag_driver_load (NULL) || msdag_cu.cuDeviceGet (&device, id) != CUDA_SUCCESS)
    return msdag_library_choose (names, G_MAXINT, G_MAXINT, library, error);
  return msdag_library_choose (
      names, msdag_driver_get_architecture (device), msdag_cu.version, library, error);
}

char *
msdag_cuda_describe_driver (int *n_devices, GError **error)
{
  const gboolean loaded = msdag_driver_load (error);

  *n_devices = msdag_cu.n_devices;
  if (!loaded)
    return NULL;
  return g_strdup_printf ("CUDA %d.%d, %d GPU%s", msdag_cu.version / 1000,
      msdag_cu.version % 1000 / 10, *n_devices, *n_devices == 1 ? "" : "s");
}
