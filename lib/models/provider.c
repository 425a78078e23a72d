/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds NVIDIA's libraries for the CUDA provider, and ties it to the right copy of the runtime. */
#include "models/provider.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#define CUDA_PROVIDER "/libonnxruntime_providers_cuda.so"
#define BRIDGE "libonnxruntime_providers_shared.so"

/* Opens what pip has installed beside the runtime. The provider does not look there itself, but it
 * takes a library that is already open. */
static void
load_from_wheels (const char *folder)
{
  /* Each comes after those that it needs. */
  static const char *const names[] = { "cudart", "cublasLt", "cublas", "curand", "cufft", "cudnn" };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *pattern =
        g_strdup_printf ("%s/../../nvidia/*/lib/lib%s.so.*", folder, names[i]);
    glob_t found = { 0 };

    glob (pattern, 0, NULL, &found);
    for (size_t k = 0; k < found.gl_pathc; k++)
      if (dlopen (found.gl_pathv[k], RTLD_LAZY) == NULL)
        msdag_onnx_log (MSDAG_LOG_WARNING, "%s", dlerror ());
    globfree (&found);
  }
}

static int
is_cuda_provider (struct dl_phdr_info *library, size_t size, void *unused)
{
  return g_str_has_suffix (library->dlpi_name, CUDA_PROVIDER);
}

/* The runtime opens its bridge when any provider is first asked for, even one that it lacks. */
static void *
open_own_bridge (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, BRIDGE, NULL);
  OrtSessionOptions *settings = NULL;

  if (!msdag_onnx_check (msdag_ort.CreateSessionOptions (&settings), NULL))
    return NULL;
  msdag_onnx_check (
      msdag_ort.SessionOptionsAppendExecutionProvider_Dnnl (settings, &(MsdagOrtDnnlOptions){ 0 }),
      NULL);
  msdag_ort.ReleaseSessionOptions (settings);
  return dlopen (path, RTLD_LAZY | RTLD_NOLOAD);
}

/* A provider calls back into the runtime through a pointer, the host, which it gets from the first
 * bridge library in the process. Python's onnxruntime is another copy of the runtime, and opens its
 * bridge on import. With that copy's host, the provider would crash. The copy has no use for the
 * pointer until it loads a provider itself. */
static gboolean
claim_bridge (const char *folder, GError **error)
{
  void *(*get_host) (void) = dlsym (RTLD_DEFAULT, "Provider_GetHost");
  void (*set_host) (void *) = dlsym (RTLD_DEFAULT, "Provider_SetHost");
  Dl_info owner = { 0 };

  if (get_host == NULL || set_host == NULL || !dladdr (get_host (), &owner) ||
      g_str_equal (owner.dli_fname, msdag_ort.path))
    return TRUE;
  if (dl_iterate_phdr (is_cuda_provider, NULL)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "Another copy of ONNX Runtime in this process (%s) already uses the GPU, and only one can. "
        "Give that one only the CPU provider, or a process of its own.",
        owner.dli_fname);
    return FALSE;
  }

  /* Without a bridge of its own, the runtime loads no provider, and says so later. */
  void *own = open_own_bridge (folder);
  if (own != NULL && (get_host = dlsym (own, "Provider_GetHost")) != NULL)
    set_host (get_host ());
  return TRUE;
}

gboolean
msdag_provider_prepare (GError **error)
{
  g_autofree char *folder = g_path_get_dirname (msdag_ort.path);

  load_from_wheels (folder);
  return claim_bridge (folder, error);
}
