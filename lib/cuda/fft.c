/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transforms over cuFFT. A plan's count is fixed, so there is one for each power of two, and one
 * for the capacity. Only one runs at a time, so they share a work area. */
#include "base/ratio.h"
#include "cuda/driver.h"
#include "cuda/tools.h"

#ifdef HAVE_CUFFT

#include <cufft.h>

/* clang-format off */
#define FUNCTIONS(F) \
  F (cufftGetVersion) F (cufftCreate) F (cufftDestroy) F (cufftSetAutoAllocation) \
  F (cufftMakePlanMany64) F (cufftSetWorkArea) F (cufftSetStream) F (cufftExecC2C) F (cufftExecR2C)
/* clang-format on */
#define SYMBOL(name) MSDAG_SYMBOL (Cufft, name)

typedef struct {
  FUNCTIONS (MSDAG_DECLARE_POINTER)
} Cufft;

typedef struct {
  Cufft cufft; /* two GPUs in one process may need different versions */
  MsdagFftShape shape;
  CUdeviceptr work;
  guint n_plans;
  cufftHandle plans[64]; /* plan i does 2^i groups, or the capacity */
} Fft;

static const MsdagLibraryNames names = { "cuFFT, which Fourier transforms on the GPU need,",
  "libcufft.so.12", "libcufft.so.11" };

static gboolean
load (const char *path, Cufft *cufft, GError **error)
{
  static const MsdagSymbol symbols[] = { FUNCTIONS (SYMBOL){ 0 } };
  void *library = msdag_library_open (path, error);

  return library && msdag_library_bind (library, symbols, cufft, error);
}

char *
msdag_cuda_describe_cufft (int id, GError **error)
{
  MsdagLibrary library;
  Cufft cufft;
  int version = 0;

  if (!msdag_driver_choose_library (&names, id, &library, error))
    return NULL;
  g_autofree char *path = library.path;
  if (!load (path, &cufft, error))
    return NULL;
  cufft.cufftGetVersion (&version);
  return g_strdup_printf ("%d.%d, %s", version / 1000, version % 1000 / 100, path);
}

static gboolean
check (cufftResult result, const char *action, CUstream stream, GError **error)
{
  if (G_LIKELY (result == CUFFT_SUCCESS))
    return TRUE;
  /* cuFFT hides an earlier kernel's fault behind a code of its own. */
  const CUresult state = msdag_cu.cuStreamQuery (stream);
  if (state != CUDA_SUCCESS && state != CUDA_ERROR_NOT_READY)
    return msdag_driver_check (state, action, error);
  if (result == CUFFT_ALLOC_FAILED)
    return msdag_driver_check (CUDA_ERROR_OUT_OF_MEMORY, action, error);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_DEVICE, "%s failed with cuFFT error %d.", action,
      (int) result);
  return FALSE;
}

static cufftResult
add_plan (Fft *fft, const MsdagFftShape *shape, gint64 count, size_t *work_size)
{
  const gboolean real = shape->kind == MSDAG_FFT_REAL;
  long long size = shape->size;
  cufftHandle plan;
  cufftResult result = fft->cufft.cufftCreate (&plan);

  if (result != CUFFT_SUCCESS)
    return result;
  fft->plans[fft->n_plans++] = plan;
  if ((result = fft->cufft.cufftSetAutoAllocation (plan, FALSE)) != CUFFT_SUCCESS)
    return result;
  return fft->cufft.cufftMakePlanMany64 (plan, 1, &size, NULL, 1, size, NULL, 1,
      real ? size / 2 + 1 : size, real ? CUFFT_R2C : CUFFT_C2C, count * shape->group, work_size);
}

static cufftResult
make_plans (Fft *fft, const MsdagFftShape *shape)
{
  cufftResult result = CUFFT_SUCCESS;
  size_t largest = 1;

  for (gint64 count = 1; count / 2 < shape->capacity && result == CUFFT_SUCCESS; count *= 2) {
    size_t work_size = 0;
    result = add_plan (fft, shape, MIN (count, shape->capacity), &work_size);
    largest = MAX (largest, work_size);
  }
  if (result == CUFFT_SUCCESS && msdag_cu.cuMemAlloc (&fft->work, largest) != CUDA_SUCCESS)
    return CUFFT_ALLOC_FAILED;
  for (guint i = 0; i < fft->n_plans && result == CUFFT_SUCCESS; i++)
    result = fft->cufft.cufftSetWorkArea (fft->plans[i], GSIZE_TO_POINTER (fft->work));
  return result;
}

gpointer
msdag_cuda_fft_new (gpointer self, const MsdagFftShape *shape, GError **error)
{
  const MsdagCuda *cuda = self;
  MsdagLibrary library;
  Cufft cufft;

  if (!msdag_library_choose (&names, cuda->architecture, msdag_cu.version, &library, error))
    return NULL;
  g_autofree char *path = library.path;
  if (!load (path, &cufft, error))
    return NULL;
  g_autofree char *action = g_strdup_printf ("Planning transforms of %d points", shape->size);
  Fft *fft = g_new0 (Fft, 1);
  fft->cufft = cufft;
  fft->shape = *shape;
  if (!check (make_plans (fft, shape), action, cuda->own_stream, error))
    g_clear_pointer (&fft, msdag_cuda_fft_free);
  return fft;
}

void
msdag_cuda_fft_free (gpointer handle)
{
  Fft *fft = handle;

  for (guint i = 0; i < fft->n_plans; i++)
    fft->cufft.cufftDestroy (fft->plans[i]);
  if (fft->work)
    msdag_cu.cuMemFree (fft->work);
  g_free (fft);
}

/* For some lengths cuFFT does two real transforms as one complex one. Whatever lies past the last
 * group, a NaN perhaps, would then reach the transform that it is paired with. */
static gboolean
clear_spare_input (const Fft *fft, CUstream queue, gconstpointer from, gint64 count, GError **error)
{
  const MsdagFftShape *shape = &fft->shape;
  const gint64 spare = MIN (msdag_power_of_two (count), shape->capacity) - count;
  const gsize bytes = sizeof (float) * shape->size * shape->group;

  return shape->kind != MSDAG_FFT_REAL || spare == 0 ||
      msdag_driver_check (
          msdag_cu.cuMemsetD8Async ((CUdeviceptr) from + count * bytes, 0, spare * bytes, queue),
          "Clearing memory", error);
}

gboolean
msdag_cuda_fft (
    gpointer stream, gpointer handle, gconstpointer from, gpointer to, gint64 count, GError **error)
{
  const Fft *fft = handle;
  const cufftHandle plan = fft->plans[count == 1 ? 0 : g_bit_storage (count - 1)];
  CUstream queue = ((MsdagCudaStream *) stream)->stream;

  if (!clear_spare_input (fft, queue, from, count, error))
    return FALSE;
  cufftResult result = fft->cufft.cufftSetStream (plan, queue);
  if (result == CUFFT_SUCCESS)
    result = fft->shape.kind == MSDAG_FFT_REAL
        ? fft->cufft.cufftExecR2C (plan, (cufftReal *) from, to)
        : fft->cufft.cufftExecC2C (plan, (cufftComplex *) from, to,
              fft->shape.kind == MSDAG_FFT_INVERSE ? CUFFT_INVERSE : CUFFT_FORWARD);
  return check (result, "Queueing a transform", queue, error);
}

#else

char *
msdag_cuda_describe_cufft (int id, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "Fourier transforms on the GPU need cuFFT, and this build was made without cufft.h. Install "
      "cuFFT's headers, and build again.");
  return NULL;
}

gpointer
msdag_cuda_fft_new (gpointer self, const MsdagFftShape *shape, GError **error)
{
  return msdag_cuda_describe_cufft (0, error);
}

void
msdag_cuda_fft_free (gpointer handle)
{
  g_assert_not_reached ();
}

gboolean
msdag_cuda_fft (
    gpointer stream, gpointer handle, gconstpointer from, gpointer to, gint64 count, GError **error)
{
  g_assert_not_reached ();
}

#endif
