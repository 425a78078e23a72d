/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks for a toolkit library where the user says, where toolkits go, and on the loader's path. */
#include "cuda/library.h"

#include <dlfcn.h>
#include <link.h>

gboolean
msdag_library_bind (void *library, const MsdagSymbol *symbols, gpointer table, GError **error)
{
  for (; symbols->name; symbols++) {
    if ((G_STRUCT_MEMBER (void *, table, symbols->offset) = dlsym (library, symbols->name)))
      continue;
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "The installed CUDA lacks %s. Install a driver and a toolkit for CUDA 12 or 13.",
        symbols->name);
    return FALSE;
  }
  return TRUE;
}

static char *
resolve (const char *path)
{
  char real[PATH_MAX];
  return realpath (path, real) ? g_strdup (real) : NULL;
}

static char *
find_in (const char *folder, const char *below, const char *soname)
{
  if (!folder || !*folder)
    return NULL;
  g_autofree char *path = g_build_filename (folder, below, soname, NULL);
  return resolve (path);
}

static char *
ask_loader (const char *soname)
{
  void *library = dlopen (soname, RTLD_LAZY | RTLD_LOCAL);
  struct link_map *map = NULL;

  return library && dlinfo (library, RTLD_DI_LINKMAP, &map) == 0 ? resolve (map->l_name) : NULL;
}

char *
msdag_library_find (const char *soname)
{
  const char *toolkits[] = { g_getenv ("CUDA_HOME"), g_getenv ("CUDA_PATH"), "/usr/local/cuda" };
  const char *search_path = g_getenv ("LD_LIBRARY_PATH");
  g_auto (GStrv) folders = g_strsplit (search_path ? search_path : "", ":", -1);
  char *path = NULL;

  for (char **folder = folders; *folder && !path; folder++)
    path = find_in (*folder, "", soname);
  for (gsize i = 0; i < 2 * G_N_ELEMENTS (toolkits) && !path; i++)
    path = find_in (toolkits[i / 2], i % 2 ? "lib" : "lib64", soname);
  return path ? path : ask_loader (soname);
}

void *
msdag_library_open (const char *path, GError **error)
{
  void *library = dlopen (path, RTLD_LAZY | RTLD_LOCAL);

  if (!library)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "Cannot load %s. Install the CUDA toolkit again, or set CUDA_HOME to another.", dlerror ());
  return library;
}
