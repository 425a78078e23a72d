/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens a table's file, and picks its reader. */
#include "base/binary.h"
#include "base/text.h"
#include "tables/readers.h"

#include <errno.h>
#include <glib/gstdio.h>

static gboolean
read_text (MsdagTable *table, char *text, GError **error)
{
  g_auto (MsdagLines) lines = msdag_lines_new (text);
  guint64 stated_rows;

  if (msdag_table_is_gnu_radio (&lines))
    return msdag_table_read_gnu_radio (table, &lines, error);
  if (msdag_table_is_printed (&lines))
    return msdag_table_read_printed (table, &lines, error);
  if (!msdag_table_take_cube_keywords (&lines, &stated_rows, error) ||
      !msdag_table_read_csv (table, &lines, error))
    return FALSE;
  if (stated_rows != 0 && stated_rows != (guint64) table->size[0])
    return MSDAG_TABLE_REFUSE (error,
        "LUT_1D_SIZE is %" G_GUINT64_FORMAT ", but the file has %d rows", stated_rows,
        table->size[0]);
  return TRUE;
}

static gboolean
read_any (MsdagTable *table, const guint8 *bytes, gsize size, GError **error)
{
  g_autoptr (GError) binary = NULL;
  g_autofree char *text = NULL;

  if (msdag_starts_with (bytes, size, MSDAG_NPY_MAGIC))
    return msdag_table_read_npy (table, bytes, size, error);
  if (msdag_table_is_wav (bytes, size))
    return msdag_table_read_wav (table, bytes, size, error);
  if (msdag_starts_with (bytes, size, "PK\3\4"))
    return MSDAG_TABLE_REFUSE (error,
        "this is a zip archive, such as .npz or .xlsx; save the one table as .npy or as CSV");
  if (!msdag_refuse_binary (bytes, size, &binary))
    return MSDAG_TABLE_REFUSE (
        error, "%s; save the numbers as .npy or as CSV, or sound as WAV", binary->message);
  if (size > MSDAG_TABLE_MAX_TEXT) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "a table in text is limited to %zu MiB; save it as .npy", MSDAG_TABLE_MAX_TEXT >> 20);
    return FALSE;
  }
  text = msdag_text_decode (bytes, size, error);
  return text != NULL && read_text (table, text, error);
}

MsdagTable *
msdag_table_parse (const guint8 *bytes, gsize size, GError **error)
{
  MsdagTable *table = g_new0 (MsdagTable, 1);

  if (!read_any (table, bytes, size, error))
    g_clear_pointer (&table, msdag_table_free);
  return table;
}

GMappedFile *
msdag_table_map_file (const char *path, GError **error)
{
  g_autoptr (GError) problem = NULL;
  GMappedFile *file = NULL;
  const char *reason;
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    reason = g_strerror (errno);
  else if (!S_ISREG (status.st_mode))
    reason = "it is not a regular file";
  else if ((file = g_mapped_file_new (path, FALSE, &problem)) == NULL)
    reason = problem->message;
  else
    return file;
  g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, "cannot be read: %s", reason);
  return NULL;
}

MsdagTable *
msdag_table_load (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GMappedFile) file = msdag_table_map_file (path, error);
  MsdagTable *table = NULL;

  if (file != NULL)
    table = msdag_table_parse (
        (const guint8 *) g_mapped_file_get_contents (file), g_mapped_file_get_length (file), error);
  if (table == NULL)
    g_prefix_error (error, "%s: ", name);
  return table;
}

void
msdag_table_free (MsdagTable *table)
{
  if (table != NULL)
    g_free (table->numbers);
  g_free (table);
}
