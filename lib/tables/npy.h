/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The header of a NumPy file. */
#pragma once

#include "base/error.h"

#define MSDAG_NPY_MAX_RANK 4

typedef struct {
  char kind;   /* b, i, u or f */
  guint width; /* of a number, or of each part of a complex one */
  gsize parts;
  gboolean big_endian, fortran_order;
  int rank;
  gsize shape[MSDAG_NPY_MAX_RANK]; /* the first axes */
  char shape_text[61];             /* for messages */
  gsize count;                     /* of numbers, and never 0. It saturates. */
  gsize start;                     /* of the numbers in the file */
} MsdagNpyLayout;

/* Both fail with MSDAG_ERROR_FILE. The second checks that a file of `size` holds just the array. */
gboolean msdag_npy_read_layout (
    MsdagNpyLayout *layout, const guint8 *bytes, gsize size, GError **error);
gboolean msdag_npy_check_size (const MsdagNpyLayout *layout, gsize size, GError **error);
