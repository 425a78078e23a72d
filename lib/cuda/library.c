/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Looks for a toolkit library where the user says, where toolkits go, and on the loader's path. */
#include "cuda/library.h"

#include <dlfcn.h>
#include <link.h>

#define OLDEST_FOR_12 50
#define OLDEST_FOR_13 75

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
  if (!*folder)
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

GStrv
msdag_library_list_toolkits (void)
{
  const char *folders[] = { g_getenv ("CUDA_HOME"), g_getenv ("CUDA_PATH"), "/usr/local/cuda" };
  g_autoptr (GStrvBuilder) toolkits = g_strv_builder_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    if (folders[i] && *folders[i])
      g_strv_builder_add (toolkits, folders[i]);
  return g_strv_builder_end (toolkits);
}

static char *
find (const char *soname)
{
  const char *search_path = g_getenv ("LD_LIBRARY_PATH");
  g_auto (GStrv) folders = g_strsplit (search_path ? search_path : "", ":", -1);
  g_auto (GStrv) toolkits = msdag_library_list_toolkits ();
  char *path = NULL;

  for (char **folder = folders; *folder && !path; folder++)
    path = find_in (*folder, "", soname);
  for (gsize i = 0; toolkits[i / 2] && !path; i++)
    path = find_in (toolkits[i / 2], i % 2 ? "lib" : "lib64", soname);
  return path ? path : ask_loader (soname);
}

gboolean
msdag_library_choose (const MsdagLibraryNames *names, int architecture, int driver_version,
    MsdagLibrary *library, GError **error)
{
  const char *against_13 = architecture < OLDEST_FOR_13 ? "does not support GPUs before sm_75"
      : driver_version < 13000                          ? "needs driver 580 or later"
                                                        : NULL;

  if (architecture < OLDEST_FOR_12) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
        "The GPU is too old: it is sm_%d, and sm_%d is needed. Use backend=cpu.", architecture,
        OLDEST_FOR_12);
    return FALSE;
  }
  *library = (MsdagLibrary){ against_13 ? NULL : find (names->for_13), 13 };
  if (!library->path)
    *library = (MsdagLibrary){ find (names->for_12), 12 };
  if (library->path)
    return TRUE;

  g_autofree char *wanted = against_13
      ? g_strdup_printf ("%s of CUDA 12, as CUDA 13 %s", names->for_12, against_13)
      : g_strdup_printf ("%s or %s", names->for_13, names->for_12);
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_UNAVAILABLE,
      "%s was not found (%s). Install it with the CUDA toolkit, and set CUDA_HOME or "
      "LD_LIBRARY_PATH if that is not in /usr/local/cuda.",
      names->title, wanted);
  return FALSE;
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
