/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses an NVRTC that suits the GPU and its driver, and compiles with it. It is large and slow to
 * load, so its file stands for its version, and a run from a warm cache never opens it. */
#include "cuda/driver.h"
#include "cuda/headers.h"
#include "cuda/tools.h"
#include "device/host.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <string.h>

/* A fused multiply-add rounds once, and the CPU back end would round twice. */
#define EXACT_OPTION "--fmad=false"
/* Denormals are zero, as on the CPU back end. */
#define FLUSH_OPTION "--ftz=true"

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
  MsdagLibrary library;
  GStrv header_folders;
  int architecture;
} Compiler;

static const MsdagLibraryNames names = { "NVRTC, CUDA's compiler library,", "libnvrtc.so.13",
  "libnvrtc.so.12" };

/* Users' kernels include these, which NVRTC lacks or which are for the host. They are given as
 * empty files, since what kernels use of them is built in, or in operators/user/headers.cu. The
 * last is left out where the toolkit's own is there. */
static const char *const absent_headers[] = { "assert.h", "float.h", "limits.h", "math.h",
  "stdbool.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h", "cassert", "cfloat",
  "climits", "cmath", "cstddef", "cstdint", "cstdio", "cstdlib", "cstring", "cuda.h",
  "cuda_runtime.h", "cuda_runtime_api.h", "device_functions.h", "device_launch_parameters.h",
  "vector_functions.h", "vector_types.h", "math_constants.h" };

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

static char *
explain_missing_headers (const MsdagLibrary *library)
{
  return g_strdup_printf ("The headers of CUDA %d, such as cuda_fp16.h, were not found for %s. "
                          "Install them beside it, or set CUDA_HOME to a toolkit of that version.",
      library->cuda_version, library->path);
}

static void
explain_failure (const Compiler *compiler, const Nvrtc *nvrtc, nvrtcProgram program,
    nvrtcResult result, GError **error)
{
  size_t size = 0;

  nvrtc->nvrtcGetProgramLogSize (program, &size);
  g_autofree char *log = g_malloc0 (size + 1);
  nvrtc->nvrtcGetProgramLog (program, log);
  msdag_compiler_set_error (error, "NVRTC", *log ? log : nvrtc->nvrtcGetErrorString (result));
  if (!compiler->header_folders[0] && strstr (log, "open source file")) {
    g_autofree char *hint = explain_missing_headers (&compiler->library);
    g_prefix_error (error, "%s\n", hint);
  }
}

/* A user's file sees its own folder and then the toolkit's. Generated code sees none. */
static void
add_include_options (GPtrArray *options, const Compiler *compiler, const MsdagSource *source)
{
  if (!source->include_dir) {
    g_ptr_array_add (options, g_strdup ("--no-source-include"));
    return;
  }
  g_ptr_array_add (options, g_strconcat ("--include-path=", source->include_dir, NULL));
  for (char **folder = compiler->header_folders; *folder; folder++)
    g_ptr_array_add (options, g_strconcat ("--include-path=", *folder, NULL));
}

static GBytes *
compile (const MsdagCompiler *base, const MsdagSource *source, GError **error)
{
  const Compiler *compiler = (const Compiler *) base;
  nvrtcProgram program = NULL;
  GBytes *code = NULL;
  Nvrtc nvrtc;

  if (!load (compiler->library.path, &nvrtc, error))
    return NULL;
  /* For a GPU that NVRTC does not know, the driver finishes the job from PTX. */
  const int architecture = choose_architecture (&nvrtc, compiler->architecture);
  const gboolean binary = architecture == compiler->architecture;
  /* NVRTC looks beside each file for what that includes. For the source itself, that must not be
   * the working folder, which the cache's key does not cover. */
  g_autofree char *name =
      g_build_filename (source->include_dir ? source->include_dir : "", "generated.cu", NULL);
  g_autoptr (GPtrArray) options = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (options,
      g_strdup_printf ("--gpu-architecture=%s_%d", binary ? "sm" : "compute", architecture));
  g_ptr_array_add (options, g_strdup (EXACT_OPTION));
  g_ptr_array_add (options, g_strdup (FLUSH_OPTION));
  g_ptr_array_add (options, g_strdup ("--disable-warnings"));
  add_include_options (options, compiler, source);
  /* NVRTC's own cache would start the driver, only to keep a second copy. */
  if (nvrtc.major * 100 + nvrtc.minor >= 1209)
    g_ptr_array_add (options, g_strdup ("--no-cache"));

  const int n_absent = (int) G_N_ELEMENTS (absent_headers) - (compiler->header_folders[0] != NULL);
  const char *contents[G_N_ELEMENTS (absent_headers)];
  for (guint i = 0; i < G_N_ELEMENTS (contents); i++)
    contents[i] = "";

  nvrtcResult result =
      nvrtc.nvrtcCreateProgram (&program, source->text, name, n_absent, contents, absent_headers);
  if (result == NVRTC_SUCCESS)
    result =
        nvrtc.nvrtcCompileProgram (program, (int) options->len, (const char **) options->pdata);
  if (result == NVRTC_SUCCESS)
    code = take_code (&nvrtc, program, binary, &result);
  if (!code)
    explain_failure (compiler, &nvrtc, program, result, error);
  nvrtc.nvrtcDestroyProgram (&program);
  return code;
}

/* A folder's time changes when a package replaces the files in it. */
static char *
identify (const Compiler *compiler)
{
  g_autofree char *file = msdag_host_identify_file (compiler->library.path);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s sm_%d " EXACT_OPTION " " FLUSH_OPTION, file, compiler->architecture);
  for (char **folder = compiler->header_folders; *folder; folder++) {
    g_autofree char *headers = msdag_host_identify_file (*folder);
    g_string_append_printf (text, "\n%s", headers);
  }
  return g_string_free (text, FALSE);
}

MsdagCompiler *
msdag_cuda_compiler_new (int architecture, int driver_version, GError **error)
{
  Compiler compiler = { .base.compile = compile, .architecture = architecture };

  if (!msdag_library_choose (&names, architecture, driver_version, &compiler.library, error))
    return NULL;
  compiler.header_folders = msdag_cuda_find_headers (&compiler.library);
  compiler.base.identity = identify (&compiler);
  return g_memdup2 (&compiler, sizeof compiler);
}

void
msdag_cuda_compiler_free (MsdagCompiler *base)
{
  Compiler *compiler = (Compiler *) base;

  g_free (compiler->library.path);
  g_strfreev (compiler->header_folders);
  g_free (base->identity);
  g_free (compiler);
}

char *
msdag_cuda_describe_nvrtc (int id, GError **error)
{
  MsdagLibrary library;
  Nvrtc nvrtc;

  if (!msdag_driver_choose_library (&names, id, &library, error))
    return NULL;
  g_autofree char *path = library.path;
  return load (path, &nvrtc, error) ? g_strdup_printf ("%d.%d, %s", nvrtc.major, nvrtc.minor, path)
                                    : NULL;
}

char *
msdag_cuda_describe_headers (int id, GError **error)
{
  MsdagLibrary library;

  if (!msdag_driver_choose_library (&names, id, &library, error))
    return NULL;
  g_auto (GStrv) folders = msdag_cuda_find_headers (&library);
  g_autofree char *hint = explain_missing_headers (&library);
  g_free (library.path);
  if (folders[0])
    return g_strjoinv (", ", folders);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "%s Only cuda kernels that include them need them.", hint);
  return NULL;
}
