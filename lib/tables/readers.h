/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The readers behind msdag_table_parse(). Each fills a zeroed table. */
#pragma once

#include "tables/table.h"

#define MSDAG_NPY_MAGIC "\x93NUMPY"

gboolean msdag_table_read_npy (MsdagTable *table, const guint8 *bytes, gsize size, GError **error);
/* `text` is from msdag_text_decode(), and is overwritten. */
gboolean msdag_table_read_text (MsdagTable *table, char *text, GError **error);

/* Sets an MSDAG_ERROR_FILE, and is FALSE. */
#define MSDAG_TABLE_REFUSE(error, ...)                                                             \
  (g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, __VA_ARGS__), FALSE)
