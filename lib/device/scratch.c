/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tries each place for temporary files in turn. */
#include "device/scratch.h"

#include "device/backend.h"

#include <errno.h>
#include <glib/gstdio.h>

static gboolean
blame_file (const char *path, GError **error)
{
  g_set_error (
      error, MSDAG_ERROR, MSDAG_ERROR_FILE, "Cannot write '%s': %s.", path, g_strerror (errno));
  return FALSE;
}

gboolean
msdag_write_file (const char *path, gconstpointer data, gsize size, GError **error)
{
  FILE *file = fopen (path, "we");
  if (!file)
    return blame_file (path, error);
  const gboolean written = fwrite (data, 1, size, file) == size;
  return (fclose (file) == 0 && written) || blame_file (path, error);
}

static void
remove_folder (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    g_autofree char *path = g_build_filename (folder, name, NULL);
    g_unlink (path);
  }
  g_rmdir (folder);
}

static gpointer
attempt_under (const char *parent, MsdagScratchFunc attempt, gconstpointer data, GError **error)
{
  g_autofree char *folder = g_canonicalize_filename ("msdag-XXXXXX", parent);
  if (!g_mkdtemp (folder)) {
    blame_file (parent, error);
    return NULL;
  }
  gpointer result = attempt (folder, data, error);
  remove_folder (folder);
  return result;
}

gpointer
msdag_scratch_run (MsdagScratchFunc attempt, gconstpointer data, GError **error)
{
  g_autofree char *cache = msdag_cache_get_folder ();
  const char *parents[] = { g_getenv ("TMPDIR"), "/tmp", "/dev/shm", cache };
  g_autoptr (GError) first = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (parents); i++) {
    if (!parents[i] || !g_path_is_absolute (parents[i]))
      continue;
    g_autoptr (GError) failure = NULL;
    gpointer result = attempt_under (parents[i], attempt, data, &failure);
    if (result)
      return result;
    if (!g_error_matches (failure, MSDAG_ERROR, MSDAG_ERROR_FILE)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
    if (!first)
      first = g_steal_pointer (&failure);
  }
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
      "No folder can hold the compiled code; "
      "set TMPDIR to one that has room and allows programs. %s",
      first->message);
  return NULL;
}
