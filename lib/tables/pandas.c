/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the header and the index that pandas writes. Both may be numbers, which are not data.
 *
 *   to_csv()      to_csv(index=False)     print()
 *   ,0,1          0,1                          0    1
 *   0,0.5,1.0     0.5,1.0                 0  0.5  1.0
 */
#include "tables/csv.h"

#include <string.h>

/* Walks over the lines that are not empty, and splits a copy of each. */
typedef struct {
  const char *next, *end;
  char separator;
  guint line;
  GString *copy;
  MsdagCells cells;
  const char *row; /* the line as it is written */
} Walk;

static gboolean
advance (Walk *walk)
{
  while (walk->next <= walk->end) {
    const char *row = walk->next;

    walk->next += strlen (row) + 1;
    walk->line++;
    if (!msdag_line_is_empty (row)) {
      walk->row = row;
      msdag_line_split (g_string_assign (walk->copy, row)->str, walk->separator, &walk->cells);
      if (walk->cells.texts->len > 0)
        return TRUE;
    }
  }
  return FALSE;
}

static const char *
cell (const Walk *walk, guint i)
{
  return i < walk->cells.texts->len ? g_ptr_array_index (walk->cells.texts, i) : "";
}

static gboolean
read_whole (const char *text, gint64 *number)
{
  return g_ascii_string_to_signed (text, 10, G_MININT, G_MAXINT, number, NULL);
}

/* Whether the cells from `first` on are 0, 1, 2 and so on. */
static gboolean
counts_up (const Walk *walk, guint first)
{
  for (guint i = first; i < walk->cells.texts->len; i++) {
    char expected[16];

    g_snprintf (expected, sizeof expected, "%u", i - first);
    if (strcmp (cell (walk, i), expected) != 0)
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_numbers (const Walk *walk)
{
  for (guint i = 0; i < walk->cells.texts->len; i++) {
    MsdagNumber number;
    const char *mark, *end = msdag_number_scan (cell (walk, i), &mark);

    if (end == NULL || *end != '\0')
      end = msdag_number_read (cell (walk, i), &number);
    if (end != NULL && *end == '\0')
      return TRUE;
  }
  return FALSE;
}

/* What the first cells of the rows under a header are like. */
typedef struct {
  guint rows;
  gboolean fits;      /* each row has a first cell, and then as many as the header names */
  gboolean from_zero; /* 0, 1, 2 and so on */
  gboolean numbered;  /* all the whole numbers of some range, in any order */
  gboolean named;     /* none is a number */
} Index;

static Index
read_index (Walk walk, guint columns)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Index index = { 0, TRUE, TRUE, TRUE, TRUE };
  gint64 least = G_MAXINT, most = G_MININT;

  for (; index.fits && advance (&walk); index.rows++) {
    const char *mark, *end = msdag_number_scan (cell (&walk, 0), &mark);
    gint64 number = 0;

    index.fits = walk.cells.indent == 0 && walk.cells.texts->len <= columns + 1 &&
        walk.cells.count > columns;
    index.named &= end == NULL || *end != '\0';
    index.numbered = index.numbered && read_whole (cell (&walk, 0), &number) &&
        g_hash_table_add (seen, GINT_TO_POINTER (number));
    index.from_zero &= index.numbered && number == index.rows;
    least = MIN (least, number);
    most = MAX (most, number);
  }
  index.fits &= index.rows > 0;
  index.numbered &= most - least + 1 == index.rows && (index.rows > 1 || index.from_zero);
  return index;
}

/* `walk` is on a header whose first cell is empty. */
static gboolean
find_index (const Walk *walk, MsdagFrame *frame, GError **error)
{
  const guint columns = walk->cells.texts->len - 1;
  const gboolean is_default = counts_up (walk, 1), is_numeric = has_numbers (walk);
  const Index index = read_index (*walk, columns);
  const gboolean is_certain = is_default || index.named ||
      (is_numeric ? index.from_zero && index.rows > 1 : index.numbered);

  if (!index.fits || (is_numeric && !is_certain))
    return TRUE;
  if (strstr (walk->row + 1, "Unnamed: 0") != NULL)
    return MSDAG_TABLE_REFUSE (error,
        "line %u has a column 'Unnamed: 0', which is the index of an earlier save by pandas; drop "
        "that column",
        walk->line);
  if (!is_certain)
    return MSDAG_TABLE_REFUSE (error,
        "line %u gives the first column no title, so it could be pandas' index or part of the "
        "table; save with index=False, or give the column a title",
        walk->line);
  *frame = (MsdagFrame){ walk->line, columns, TRUE };
  return TRUE;
}

/* `walk` is on an indented header, in text that is lined up with blanks. */
static void
find_printed_index (const Walk *walk, MsdagFrame *frame)
{
  const guint columns = walk->cells.texts->len;
  const Index index = read_index (*walk, columns);

  if (index.fits && index.from_zero && index.rows > 1)
    *frame = (MsdagFrame){ walk->line, columns, TRUE };
}

/* How the rows under a first row of 0, 1, 2 are written. */
typedef struct {
  gboolean fits; /* they are as long, and no column has both 1 and 0.5, which pandas' never do */
  gboolean has_wholes; /* such as 1 */
  gboolean has_points; /* such as 0.5 */
} Style;

static Style
read_style (Walk walk, guint columns)
{
  g_autofree gboolean *is_whole = g_new0 (gboolean, columns);
  Style style = { TRUE };

  for (guint row = 0; style.fits && advance (&walk); row++) {
    style.fits = walk.cells.texts->len == columns;
    for (guint i = 0; style.fits && i < columns; i++) {
      const char *text = cell (&walk, i);
      const gboolean whole = text[strspn (text, "-" MSDAG_DIGITS)] == '\0';

      style.fits = row == 0 || whole == is_whole[i];
      is_whole[i] = whole;
      style.has_wholes |= whole;
      style.has_points |= !whole;
    }
  }
  style.fits &= style.has_wholes || style.has_points;
  return style;
}

/* `walk` is on a first line of 0, 1, 2. */
static gboolean
refuse_header (const Walk *walk, GError **error)
{
  const guint columns = walk->cells.texts->len;
  const Style style = read_style (*walk, columns);

  /* Whole numbers in one column, or between blanks, are how people write a curve or a mask. */
  if (!style.fits || (style.has_wholes && (columns == 1 || walk->separator == ' ')))
    return TRUE;
  return MSDAG_TABLE_REFUSE (error,
      "line %u could be the table's first row, or the header that pandas writes (0, 1, 2 ...); "
      "if it is a header, remove it or save with header=False, and if not, put a title above it",
      walk->line);
}

gboolean
msdag_csv_find_frame (const MsdagLines *lines, char separator, MsdagFrame *frame, GError **error)
{
  g_autoptr (GString) copy = g_string_new (NULL);
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  Walk walk = { lines->first, lines->end, separator, 0, copy, { texts } };

  for (gboolean is_first = TRUE; frame->header_line == 0 && advance (&walk); is_first = FALSE) {
    /* These come first, since a look at the rows below overwrites the cells. */
    const gboolean is_row =
        has_numbers (&walk) && msdag_line_starts_like_number (cell (&walk, walk.cells.indent));
    const gboolean is_default = counts_up (&walk, 0);
    const gboolean has_corner =
        walk.cells.indent == 1 || g_str_equal (cell (&walk, 0), "Unnamed: 0");

    if (separator == ' ' && *walk.row == ' ' && (!is_row || is_default))
      find_printed_index (&walk, frame);
    else if (has_corner && !find_index (&walk, frame, error))
      return FALSE;
    else if (is_first && is_default && strstr (walk.row, ", ") == NULL)
      return refuse_header (&walk, error);
    if (is_row)
      break;
  }
  return TRUE;
}
