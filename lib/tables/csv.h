/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the CSV reader share. */
#pragma once

#include "tables/readers.h"

/* A space stands for any run of blanks. */
gboolean msdag_csv_find_separator (const MsdagLines *lines, char *separator, GError **error);

/* What pandas writes around a table's numbers. */
typedef struct {
  guint header_line; /* 0 without a header that is, or could be taken for, a row */
  guint columns;     /* with an index, how many the header names */
  gboolean has_index;
} MsdagFrame;

/* Looks at the lines, and leaves them as they are. Fails if a row or a column may or may not be
 * part of the table. */
gboolean msdag_csv_find_frame (
    const MsdagLines *lines, char separator, MsdagFrame *frame, GError **error);
