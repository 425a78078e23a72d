/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Blocks of numbers from users' files: NumPy's .npy, WAV, or text as people and programs save it.
 */
#pragma once

#include "base/error.h"

#define MSDAG_TABLE_MAX_RANK 3
#define MSDAG_TABLE_MAX_NUMBERS ((gsize) 1 << 26)
#define MSDAG_TABLE_MAX_TEXT ((gsize) 32 << 20)

/* Last index fastest, and never empty. Rank 0 is one number. CSV of one row or one column has
 * rank 1, and other CSV rank 2. */
typedef struct {
  int rank;
  int size[MSDAG_TABLE_MAX_RANK];
  double *numbers;
  gboolean is_complex; /* then each number is two: its real and its imaginary part */
  double rate;         /* of a recording, whose channels are the rows; else 0 */
} MsdagTable;

/* The contents decide the format. Fails with MSDAG_ERROR_FILE or MSDAG_ERROR_LIMIT. */
MsdagTable *msdag_table_parse (const guint8 *bytes, gsize size, GError **error);
/* The same from a file, which messages name. */
MsdagTable *msdag_table_load (const char *path, GError **error);
/* Fails with MSDAG_ERROR_FILE, and the caller adds the name. A graph is lowered again for each
 * input format, which a pipe would not survive, so only a regular file will do. */
GMappedFile *msdag_table_map_file (const char *path, GError **error);
void msdag_table_free (MsdagTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagTable, msdag_table_free)
