/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The readers behind msdag_table_parse(). Each fills a zeroed table, and may overwrite `lines`. */
#pragma once

#include "tables/lines.h"

gboolean msdag_table_read_npy (MsdagTable *table, const guint8 *bytes, gsize size, GError **error);

gboolean msdag_table_is_wav (const guint8 *bytes, gsize size);
gboolean msdag_table_read_wav (MsdagTable *table, const guint8 *bytes, gsize size, GError **error);

gboolean msdag_table_is_printed (const MsdagLines *lines);
gboolean msdag_table_read_printed (MsdagTable *table, const MsdagLines *lines, GError **error);

/* A FIR filter is a list, and an IIR filter the two rows b and a. */
gboolean msdag_table_is_gnu_radio (const MsdagLines *lines);
gboolean msdag_table_read_gnu_radio (MsdagTable *table, const MsdagLines *lines, GError **error);

/* Whether a line of a .cube file starts with that word, in any case. */
gboolean msdag_cube_is_keyword (const char *row, const char *keyword);
/* Blanks out the keywords of a .cube file, and gives the count of rows that they state, or 0. Fails
 * if its rows are no plain curves. */
gboolean msdag_table_take_cube_keywords (const MsdagLines *lines, guint64 *rows, GError **error);
gboolean msdag_table_read_csv (MsdagTable *table, const MsdagLines *lines, GError **error);

/* Sets an MSDAG_ERROR_FILE, and is FALSE. */
#define MSDAG_TABLE_REFUSE(error, ...)                                                             \
  (g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, __VA_ARGS__), FALSE)
