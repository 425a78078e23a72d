/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks CUDA source on a machine with no GPU or driver. */
#include "check-cuda.h"

#ifdef HAVE_CUDA
#include "cuda/driver.h"

#define ARCHITECTURE 75

gboolean
test_compile_with_nvrtc (const MsdagSource *source, GError **error)
{
  MsdagCompiler *compiler = msdag_cuda_compiler_new (ARCHITECTURE, G_MAXINT, error);
  gboolean compiled;

  if (!compiler)
    return FALSE;
  g_autoptr (GBytes) code = msdag_cache_compile (compiler, source, &compiled, error);
  msdag_cuda_compiler_free (compiler);
  return code != NULL;
}
#else
gboolean
test_compile_with_nvrtc (const MsdagSource *source, GError **error)
{
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "This build has no CUDA back end, which MSDAG_CHECK_NVRTC needs.");
  return FALSE;
}
#endif
