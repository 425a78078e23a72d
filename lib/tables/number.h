/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One number in text, and the numbers of a table as they are gathered. */
#pragma once

#include "tables/table.h"

#define MSDAG_DIGITS "0123456789"
#define MSDAG_BLANKS " \t"

typedef struct {
  double real, imaginary;
  gboolean is_complex;
} MsdagNumber;

/* Returns the end of the real number at the start of `text`, or NULL. `*mark` is its decimal mark,
 * a point or a comma, or NULL. */
const char *msdag_number_scan (const char *text, const char **mark);
/* Reads 0.5, 2j, 1-2j, "1. -2.j" or (1-2j), with decimal points. Returns its end, or NULL. */
const char *msdag_number_read (const char *text, MsdagNumber *number);

typedef struct {
  GArray *parts; /* doubles: one for each number, or two from the first complex one on */
  gboolean is_complex;
} MsdagNumbers;

MsdagNumbers msdag_numbers_new (void);
void msdag_numbers_clear (MsdagNumbers *numbers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagNumbers, msdag_numbers_clear)
/* Fails if the number is not finite. */
gboolean msdag_numbers_add (MsdagNumbers *numbers, MsdagNumber number, guint line, GError **error);
guint msdag_numbers_count (const MsdagNumbers *numbers);
/* Hands them to `table`, whose shape the caller sets. */
void msdag_numbers_move (MsdagNumbers *numbers, MsdagTable *table);
