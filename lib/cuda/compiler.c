/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an NVRTC that suits the GPU and its driver, and compiles with it. It is large and slow to
 * load, so its file stands for its version, and a run from a warm cache never opens it. */
#include "cuda/driver.h"
#include "cuda/tools.h"
#include "device/host.h"

#include <dlfcn.h>
#include <nvrtc.h>

#define OLDEST_FOR_12 50
#define OLDEST_FOR_13 75
#define CHECKED_ARCHITECTURE 75
/* A fused multiply-add rounds once, and the CPU back end would round twice. */
#define EXACT_OPTION "--fmad=false"

/* clang-format off */
#define FUNCTIONS(F) \
  F (nvrtcVersion) F (nvrtcGetErrorString) F (nvrtcGetNumSupportedArchs) F (nvrtcGetSupportedArchs) \
  F (nvrtcCreateProgram) F (nvrtcDestroyProgram) F (nvrtcCompileProgram) \
  F (nvrtcGetProgramLogSize) F (nvrtcGetProgramLog) \
  F (nvrtcGetCUBINSize) F (nvrtcGetCUBIN) F (nvrtcGetPTXSize) F (nvrtcGetPTX)
/* clang-format on */
#define SYMBOL(name) MSDAG_SYMBOL (Nvrtc, name)

typedef struct {
  FUNCTIONS (MSDAG_DECLARE_POINTER)
  int major, minor;
} Nvrtc;

typedef struct {
  MsdagCompiler base;
  char *path;
  int architecture;
} Compiler;

/* Users' kernels include these, and NVRTC has none. They are given as empty files, since what
 * kernels use of them is built in, or in operators/user/headers.cu. */
static const char *const absent_headers[] = { "assert.h", "float.h", "limits.h", "math.h",
  "stdbool.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "cassert", "cfloat",
  "climits", "cmath", "cstddef", "cstdint", "cstdio", "cstdlib", "cstring", "cuda.h",
  "cuda_runtime.h", "cuda_runtime_api.h", "device_functions.h", "device_launch_parameters.h",
  "math_constants.h", "vector_functions.h", "vector_types.h" };

static gboolean
load (const char *path, Nvrtc *nvrtc, GError **error)
{
  static const MsdagSymbol symbols[] = { FUNCTIONS (SYMBOL){ 0 } };
  void *library = msdag_library_open (path, error);

  if (!library || !msdag_library_bind (library, symbols, nvrtc, error))
    return FALSE;
  nvrtc->nvrtcVersion (&nvrtc->major, &nvrtc->minor);
  /* NVRTC asks the loader for this by name, and does not look beside itself. */
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *builtins =
      g_strdup_printf ("%s/libnvrtc-builtins.so.%d.%d", folder, nvrtc->major, nvrtc->minor);
  dlopen (builtins, RTLD_LAZY | RTLD_LOCAL);
  return TRUE;
}

/* The newest that NVRTC knows and the GPU can run; failing that, the GPU's, for NVRTC to refuse. */
static int
choose_architecture (const Nvrtc *nvrtc, int wanted)
{
  int count = 0, best = 0;

  nvrtc->nvrtcGetNumSupportedArchs (&count);
  g_autofree int *known = g_new0 (int, count);
  nvrtc->nvrtcGetSupportedArchs (known);
  for (int i = 0; i < count; i++)
    if (known[i] <= wanted)
      best = MAX (best, known[i]);
  return best ? best : wanted;
}

static GBytes *
take_code (const Nvrtc *nvrtc, nvrtcProgram program, gboolean binary, nvrtcResult *result)
{
  size_t size = 0;

  *result = (binary ? nvrtc->nvrtcGetCUBINSize : nvrtc->nvrtcGetPTXSize) (program, &size);
  char *code = g_malloc (size);
  GBytes *bytes = g_bytes_new_take (code, size);
  if (*result == NVRTC_SUCCESS)
    *result = (binary ? nvrtc->nvrtcGetCUBIN : nvrtc->nvrtcGetPTX) (program, code);
  if (*result != NVRTC_SUCCESS)
    g_clear_pointer (&bytes, g_bytes_unref);
  return bytes;
}

static void
explain_failure (const Nvrtc *nvrtc, nvrtcProgram program, nvrtcResult result, GError **error)
{
  size_t size = 0;

  nvrtc->nvrtcGetProgramLogSize (program, &size);
  g_autofree char *log = g_malloc0 (size + 1);
  nvrtc->nvrtcGetProgramLog (program, log);
  msdag_compiler_set_error (error, "NVRTC", *log ? log : nvrtc->nvrtcGetErrorString (result));
}

static GBytes *
compile (const MsdagCompiler *base, const MsdagSource *source, GError **error)
{
  const Compiler *compiler = (const Compiler *) base;
  nvrtcProgram program = NULL;
  GBytes *code = NULL;
  Nvrtc nvrtc;

  if (!load (compiler->path, &nvrtc, error))
    return NULL;
  /* For a GPU that NVRTC does not know, the driver finishes the job from PTX. */
  const int architecture = choose_architecture (&nvrtc, compiler->architecture);
  const gboolean binary = architecture == compiler->architecture;
  g_autofree char *target =
      g_strdup_printf ("--gpu-architecture=%s_%d", binary ? "sm" : "compute", architecture);
  g_autofree char *include = g_strconcat ("--include-path=", source->include_dir, NULL);
  /* NVRTC looks beside each file for what that includes. For the source itself, that must not be
   * the working folder, which the cache's key does not cover. */
  g_autofree char *name =
      g_build_filename (source->include_dir ? source->include_dir : "", "generated.cu", NULL);
  const char *options[5] = { target, EXACT_OPTION, "--disable-warnings",
    source->include_dir ? include : "--no-source-include" };
  int n_options = 4;
  /* NVRTC's own cache would start the driver, only to keep a second copy. */
  if (nvrtc.major * 100 + nvrtc.minor >= 1209)
    options[n_options++] = "--no-cache";

  const char *contents[G_N_ELEMENTS (absent_headers)];
  for (guint i = 0; i < G_N_ELEMENTS (contents); i++)
    contents[i] = "";

  nvrtcResult result = nvrtc.nvrtcCreateProgram (
      &program, source->text, name, G_N_ELEMENTS (absent_headers), contents, absent_headers);
  if (result == NVRTC_SUCCESS)
    result = nvrtc.nvrtcCompileProgram (program, n_options, options);
  if (result == NVRTC_SUCCESS)
    code = take_code (&nvrtc, program, binary, &result);
  if (!code)
    explain_failure (&nvrtc, program, result, error);
  nvrtc.nvrtcDestroyProgram (&program);
  return code;
}

static char *
find (int architecture, int driver_version, GError **error)
{
  const gboolean only_12 = architecture < OLDEST_FOR_13 || driver_version < 13000;
  char *path = only_12 ? NULL : msdag_library_find ("libnvrtc.so.13");

  if (architecture < OLDEST_FOR_12) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "The GPU is too old: it is sm_%d, and sm_%d is needed. Use backend=cpu.", architecture,
        OLDEST_FOR_12);
    return NULL;
  }
  if (path || (path = msdag_library_find ("libnvrtc.so.12")))
    return path;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "NVRTC, CUDA's compiler library, was not found (%s). Install it with the CUDA toolkit, and "
      "set CUDA_HOME or LD_LIBRARY_PATH if that is not in /usr/local/cuda.",
      !only_12                           ? "libnvrtc.so.13 or libnvrtc.so.12"
          : architecture < OLDEST_FOR_13 ? "libnvrtc.so.12, as 13 refuses GPUs before sm_75"
                                         : "libnvrtc.so.12, as 13 needs driver 580 or later");
  return NULL;
}

MsdagCompiler *
msdag_cuda_compiler_new (int architecture, int driver_version, GError **error)
{
  Compiler compiler = { { .compile = compile }, find (architecture, driver_version, error),
    architecture };

  if (!compiler.path)
    return NULL;
  g_autofree char *file = msdag_host_identify_file (compiler.path);
  compiler.base.identity = g_strdup_printf ("%s sm_%d " EXACT_OPTION, file, architecture);
  return g_memdup2 (&compiler, sizeof compiler);
}

void
msdag_cuda_compiler_free (MsdagCompiler *compiler)
{
  g_free (((Compiler *) compiler)->path);
  g_free (compiler->identity);
  g_free (compiler);
}

gboolean
msdag_cuda_check_source (const MsdagSource *source, GError **error)
{
  MsdagCompiler *compiler = msdag_cuda_compiler_new (CHECKED_ARCHITECTURE, G_MAXINT, error);
  gboolean compiled;

  if (!compiler)
    return FALSE;
  g_autoptr (GBytes) code = msdag_cache_compile (compiler, source, &compiled, error);
  msdag_cuda_compiler_free (compiler);
  return code != NULL;
}

char *
msdag_cuda_describe_nvrtc (GError **error)
{
  g_autofree char *path =
      find (OLDEST_FOR_13, msdag_driver_load (NULL) ? msdag_cu.version : G_MAXINT, error);
  Nvrtc nvrtc;

  if (!path || !load (path, &nvrtc, error))
    return NULL;
  return g_strdup_printf ("%d.%d, %s", nvrtc.major, nvrtc.minor, path);
}
