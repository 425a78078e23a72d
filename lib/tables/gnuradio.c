/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads what GNU Radio's filter designer saves: CSV with a key in front of each row. The first row
 * is restype,fir or restype,iir, and the coefficients are under "taps", or under "b" and "a". */
#include "tables/readers.h"

#include <string.h>

#define FIRST_KEY "restype"

typedef struct {
  const char *key;
  guint line;
  GPtrArray *texts; /* the key, and then its numbers */
} Row;

/* What follows the first key, or NULL. */
static const char *
skip_first_key (const MsdagLines *lines)
{
  const char *row = lines->first;

  while (row < lines->end && (msdag_line_is_empty (row) || g_str_has_prefix (row, "sep=")))
    row += strlen (row) + 1;
  if (row >= lines->end)
    return NULL;
  row += strspn (row, MSDAG_BLANKS MSDAG_QUOTES);
  if (!g_str_has_prefix (row, FIRST_KEY))
    return NULL;
  row += strlen (FIRST_KEY);
  return row + strspn (row, " " MSDAG_QUOTES);
}

gboolean
msdag_table_is_gnu_radio (const MsdagLines *lines)
{
  const char *rest = skip_first_key (lines);

  return rest != NULL && *rest != '\0' && strchr (",;\t", *rest) != NULL;
}

/* Also gives the count of taps that the file states, or 0. */
static gboolean
find_rows (const MsdagLines *lines, Row *rows, guint n_rows, guint64 *stated, GError **error)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  const char separator = *skip_first_key (lines);
  MsdagCells cells = { texts };
  guint line = 1;

  for (char *row = lines->first, *next; row <= lines->end; row = next, line++) {
    next = row + strlen (row) + 1;
    if (msdag_line_starts_like_number (row))
      return MSDAG_TABLE_REFUSE (error,
          "line %u has no key; in a GNU Radio filter file, all the taps are on the line of theirs",
          line);
    msdag_line_split (row, separator, &cells);
    if (texts->len == 2 && g_str_equal (texts->pdata[0], "ntaps"))
      *stated = g_ascii_strtoull (texts->pdata[1], NULL, 10);
    for (guint i = 0; i < n_rows && texts->len > 1; i++) {
      if (!g_str_equal (texts->pdata[0], rows[i].key))
        continue;
      if (rows[i].line != 0)
        return MSDAG_TABLE_REFUSE (error,
            "lines %u and %u both have '%s'; keep one filter in a file", rows[i].line, line,
            rows[i].key);
      rows[i].line = line;
      g_ptr_array_extend (rows[i].texts, texts, NULL, NULL);
    }
  }
  for (guint i = 0; i < n_rows; i++)
    if (rows[i].line == 0)
      return MSDAG_TABLE_REFUSE (error,
          "this GNU Radio filter file has no line of '%s'; design the filter before saving it",
          rows[i].key);
  return TRUE;
}

/* Fills the row up to `length` with zeros, which change no filter. */
static gboolean
take_row (MsdagNumbers *numbers, const Row *row, guint length, GError **error)
{
  for (guint i = 1; i <= length; i++) {
    const char *text = i < row->texts->len ? row->texts->pdata[i] : "0";
    MsdagNumber number;
    const char *end = msdag_number_read (text, &number);

    if (end == NULL || *end != '\0')
      return MSDAG_TABLE_REFUSE (error,
          "line %u: '%s' is not a number; write numbers as -1234.5, 1e-3 or (0.5+2j)", row->line,
          msdag_sight (row->line, text).text);
    if (!msdag_numbers_add (numbers, number, row->line, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
msdag_table_read_gnu_radio (MsdagTable *table, const MsdagLines *lines, GError **error)
{
  g_auto (MsdagNumbers) numbers = msdag_numbers_new ();
  g_autoptr (GPtrArray) first = g_ptr_array_new ();
  g_autoptr (GPtrArray) second = g_ptr_array_new ();
  const gboolean is_iir = strstr (skip_first_key (lines), "iir") != NULL;
  Row rows[] = { { is_iir ? "b" : "taps", 0, first }, { "a", 0, second } };
  guint64 stated = 0;

  if (!find_rows (lines, rows, is_iir ? 2 : 1, &stated, error))
    return FALSE;

  const guint length = MAX (first->len, second->len) - 1;
  /* Some designs make one tap more than was asked for, but none makes fewer. */
  if (!is_iir && length < stated)
    return MSDAG_TABLE_REFUSE (error,
        "line %u has %u taps, but ntaps is %" G_GUINT64_FORMAT
        "; the file is cut short, or ntaps needs correcting",
        rows[0].line, length, stated);
  if (!take_row (&numbers, &rows[0], length, error) ||
      (is_iir && !take_row (&numbers, &rows[1], length, error)))
    return FALSE;
  *table = is_iir ? (MsdagTable){ 2, { 2, (int) length } } : (MsdagTable){ 1, { (int) length } };
  msdag_numbers_move (&numbers, table);
  return TRUE;
}
