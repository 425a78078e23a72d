/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks for headers beside NVRTC, as each way of installing CUDA lays them out, and then in the
 * toolkits. Only those of NVRTC's own major version will do. */
#include "cuda/headers.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_MACRO "#define CUDART_VERSION"

/* Patterns, from the folder of NVRTC's file. */
static const char *const beside_nvrtc[] = {
  "../include",                 /* a toolkit, conda, and PyPI's wheels for CUDA 13 */
  "../targets/*/include",       /* conda, where the library is not a link into that folder */
  "../../cuda_runtime/include", /* PyPI's wheels for CUDA 12 */
  "../../include",              /* Debian's and Ubuntu's packages */
};

/* From the folder with the runtime's headers. CUDA 13 has libcu++ and CUB in a folder of their own,
 * and each wheel for CUDA 12 has its own too. */
static const char *const companions[] = { "cccl", "../../cuda_cccl/include",
  "../../cuda_nvcc/include", "../../curand/include" };

/* 12 for the headers of CUDA 12.4, or 0 if the folder has none. */
static int
read_major_version (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "cuda_runtime_api.h", NULL);
  FILE *file = fopen (path, "re");
  char line[256];
  int version = 0;

  while (file && !version && fgets (line, sizeof line, file))
    if (g_str_has_prefix (line, VERSION_MACRO))
      version = (int) strtol (line + sizeof VERSION_MACRO - 1, NULL, 10);
  if (file)
    fclose (file);
  return version / 1000;
}

/* The folder with the runtime's headers, and its companions. */
static GStrv
list_folders (const char *runtime)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  g_strv_builder_add (folders, runtime);
  for (gsize i = 0; i < G_N_ELEMENTS (companions); i++) {
    g_autofree char *folder = g_canonicalize_filename (companions[i], runtime);
    if (g_file_test (folder, G_FILE_TEST_IS_DIR))
      g_strv_builder_add (folders, folder);
  }
  return g_strv_builder_end (folders);
}

/* Adds the folders of each set of headers that `pattern` finds. */
static void
add_matching (GPtrArray *sets, const char *folder, const char *pattern, int major)
{
  g_autoptr (GString) escaped = g_string_new (NULL);
  glob_t matches = { 0 };

  for (const char *at = folder; *at; at++)
    g_string_append_printf (escaped, "%s%c", strchr ("\\*?[", *at) ? "\\" : "", *at);
  g_string_append_printf (escaped, "/%s", pattern);
  glob (escaped->str, 0, NULL, &matches);
  for (gsize i = 0; i < matches.gl_pathc; i++) {
    g_autofree char *runtime = g_canonicalize_filename (matches.gl_pathv[i], NULL);
    if (read_major_version (runtime) == major)
      g_ptr_array_add (sets, list_folders (runtime));
  }
  globfree (&matches);
}

/* The wheels that PyTorch installs have the runtime's headers, but not all that those include. */
static gboolean
is_complete (char **folders)
{
  for (; *folders; folders++) {
    g_autofree char *path = g_build_filename (*folders, "nv", "target", NULL);
    if (g_file_test (path, G_FILE_TEST_EXISTS))
      return TRUE;
  }
  return FALSE;
}

GStrv
msdag_cuda_find_headers (const MsdagLibrary *nvrtc)
{
  g_autoptr (GPtrArray) sets = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autofree char *folder = g_path_get_dirname (nvrtc->path);
  g_auto (GStrv) toolkits = msdag_library_list_toolkits ();

  for (gsize i = 0; i < G_N_ELEMENTS (beside_nvrtc); i++)
    add_matching (sets, folder, beside_nvrtc[i], nvrtc->cuda_version);
  for (char **toolkit = toolkits; *toolkit; toolkit++)
    add_matching (sets, *toolkit, "include", nvrtc->cuda_version);
  for (guint i = 0; i < sets->len; i++)
    if (is_complete (g_ptr_array_index (sets, i)))
      return g_ptr_array_steal_index (sets, i);
  return sets->len > 0 ? g_ptr_array_steal_index (sets, 0) : g_new0 (char *, 1);
}
