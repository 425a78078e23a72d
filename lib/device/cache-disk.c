/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cache's folder. An entry is KEY.code: a checksum of the key and the code, then the code. */
#include "device/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

#define HASH_DIGITS 64
#define SUFFIX ".code"

typedef struct {
  char *path;
  gint64 used;
  guint64 size;
} File;

char *
msdag_cache_get_folder (void)
{
  const char *chosen = g_getenv ("MSDAG_CACHE_DIR");

  if (chosen && *chosen)
    return g_canonicalize_filename (chosen, NULL);
  return g_build_filename (g_get_user_cache_dir (), "msdag", NULL);
}

/* Entries are run as code, so nobody else may have been able to write them. */
static gboolean
is_private (const GStatBuf *status)
{
  return status->st_uid == geteuid () && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

gboolean
msdag_cache_check_folder (const char *folder, GError **error)
{
  if (g_mkdir_with_parents (folder, 0700) == 0 && g_access (folder, W_OK | X_OK) == 0)
    return TRUE;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE,
      "Cannot write to '%s' (%s), so every start compiles. "
      "Set MSDAG_CACHE_DIR to a folder of your own.",
      folder, g_strerror (errno));
  return FALSE;
}

static char *
compute_checksum (const char *key, gconstpointer code, gsize size)
{
  return g_compute_hmac_for_data (
      G_CHECKSUM_SHA256, (const guchar *) key, strlen (key), code, size);
}

/* Checks the file after opening it, so that it cannot be swapped in between. */
static char *
read_private_file (const char *path, gsize *size)
{
  const int fd = open (path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  g_autofree char *data = NULL;
  GStatBuf status;

  if (fd < 0)
    return NULL;
  if (fstat (fd, &status) == 0 && S_ISREG (status.st_mode) && is_private (&status) &&
      (guint64) status.st_size <= MSDAG_CACHE_DISK_BYTES) {
    *size = status.st_size;
    data = g_malloc (*size);
    if (read (fd, data, *size) != status.st_size)
      g_clear_pointer (&data, g_free);
    futimens (fd, NULL);
  }
  close (fd);
  return g_steal_pointer (&data);
}

GBytes *
msdag_cache_read (const char *folder, const char *key)
{
  g_autofree char *path = g_strconcat (folder, "/", key, SUFFIX, NULL);
  gsize size = 0;
  g_autofree char *data = read_private_file (path, &size);

  if (!data || size <= HASH_DIGITS)
    return NULL;
  g_autofree char *checksum = compute_checksum (key, data + HASH_DIGITS, size - HASH_DIGITS);
  if (memcmp (checksum, data, HASH_DIGITS) != 0)
    return NULL;
  return g_bytes_new (data + HASH_DIGITS, size - HASH_DIGITS);
}

static void
clear_file (gpointer file)
{
  g_free (((File *) file)->path);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  const File *x = a, *y = b;
  return (x->used < y->used) - (x->used > y->used);
}

/* Entries, and what a killed writer left of one. The folder may hold the user's files too. */
static GArray *
list_entries (const char *folder)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (File));
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);

  g_array_set_clear_func (files, clear_file);
  for (const char *name; dir && (name = g_dir_read_name (dir));) {
    if (strspn (name, "0123456789abcdef") != HASH_DIGITS ||
        !g_str_has_prefix (name + HASH_DIGITS, SUFFIX))
      continue;
    GStatBuf status = { 0 };
    char *path = g_build_filename (folder, name, NULL);
    g_lstat (path, &status);
    const File file = { path, status.st_mtime, status.st_size };
    g_array_append_val (files, file);
  }
  return files;
}

static void
evict_old_entries (const char *folder, guint64 size)
{
  g_autoptr (GArray) files = list_entries (folder);

  g_array_sort (files, compare_newest_first);
  for (guint i = 0; i < files->len; i++) {
    const File *file = &g_array_index (files, File, i);
    size += file->size;
    if (size > MSDAG_CACHE_DISK_BYTES || i + 1 >= MSDAG_CACHE_DISK_ENTRIES)
      g_unlink (file->path);
  }
}

void
msdag_cache_write (const char *folder, const char *key, GBytes *code)
{
  gsize size;
  const char *data = g_bytes_get_data (code, &size);

  if (!msdag_cache_check_folder (folder, NULL))
    return;
  g_autofree char *path = g_strconcat (folder, "/", key, SUFFIX, NULL);
  g_autofree char *checksum = compute_checksum (key, data, size);
  g_autoptr (GString) entry = g_string_append_len (g_string_new (checksum), data, (gssize) size);
  evict_old_entries (folder, entry->len);
  /* With no file to replace, GLib neither syncs nor keeps the old mode. */
  g_unlink (path);
  g_file_set_contents_full (path, entry->str, (gssize) entry->len,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, NULL);
}
