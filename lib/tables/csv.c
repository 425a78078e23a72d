/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads numbers in rows and columns. Whatever could mean two things is refused. */
#include "tables/csv.h"

#include <string.h>

#define OVERFLOW_ADVICE                                                                            \
  "a run of # is how a spreadsheet shows a number that is too wide for its column; widen the "     \
  "column and save it again"

typedef struct {
  char separator;
  MsdagFrame frame;
  MsdagNumbers *numbers;
  MsdagCells cells; /* of the current line */
  guint line;
  guint first_line, columns, indent; /* of the first row; `indent` counts its empty cells */
  MsdagSighting title;               /* the last one, if it has a number in it */
  guint title_columns;
  gboolean title_has_spare_word; /* it would be a row but for its first word: "about 0.5" */
  guint empty_line;              /* with only "", which is a missing value in a single column */
  MsdagSighting point, comma;    /* numbers with each decimal mark */
  gboolean comma_is_decimal;
} Reader;

/* Whether `text` is a number, or ends in one with a decimal point, as O.5 and ~0.5 do. */
static gboolean
is_nearly_number (const char *text)
{
  const char *mark, *point = strrchr (text, '.');
  const char *end = msdag_number_scan (point != NULL ? point : text, &mark);

  return end != NULL && *end == '\0';
}

static gboolean
is_missing_value (const char *cell)
{
  static const char *const words[] = { "nan", "inf", "infinity", "na", "n/a", "null", "none", "" };

  cell += *cell == '-' || *cell == '+';
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strcasecmp (cell, words[i]) == 0)
      return TRUE;
  return *cell == '#' || g_str_has_prefix (cell, "Err:");
}

/* Before the first row of numbers, a line that starts with a word is a title. */
static gboolean
take_title (Reader *reader, guint indent)
{
  const char *first = g_ptr_array_index (reader->cells.texts, indent);

  if (reader->columns != 0 || msdag_line_starts_like_number (first) || is_missing_value (first))
    return FALSE;
  reader->title.line = 0;
  reader->title_columns = reader->cells.texts->len - indent;
  for (guint i = indent; i < reader->cells.texts->len; i++)
    if (is_nearly_number (g_ptr_array_index (reader->cells.texts, i)))
      reader->title = msdag_sight (reader->line, first);
  reader->title_has_spare_word = reader->separator == ' ' && reader->title_columns > 1 &&
      strpbrk (g_ptr_array_index (reader->cells.texts, indent + 1), ".,") != NULL;
  return TRUE;
}

static gboolean
could_group_thousands (const char *cell, const char *comma)
{
  const char *digits = cell + (*cell == '+' || *cell == '-');

  return *digits != '0' && comma - digits <= 3 && strlen (comma + 1) == 3 &&
      strspn (comma + 1, MSDAG_DIGITS) == 3;
}

/* The 005 of "1,005.5" or "1 005" is no column. */
static gboolean
follows_thousands (const Reader *reader, const char *cell, guint column)
{
  return (reader->separator == ',' || reader->separator == ' ') && column > 0 && *cell == '0' &&
      strspn (cell, MSDAG_DIGITS) == 3;
}

/* Between blanks, the +2j of "1 +2j" is no column. */
static gboolean
is_complex_cell (const Reader *reader, const char *cell, guint column, MsdagNumber *number)
{
  const char *end = strpbrk (cell, "ij") != NULL ? msdag_number_read (cell, number) : NULL, *mark;

  if (end == NULL || *end != '\0')
    return FALSE;
  return reader->separator != ' ' || column == 0 || (*cell != '+' && *cell != '-') ||
      msdag_number_scan (cell, &mark) != end - 1;
}

static gboolean
take_number (Reader *reader, char *cell, guint column, GError **error)
{
  const char *mark, *end = msdag_number_scan (cell, &mark);
  const MsdagSighting seen = msdag_sight (reader->line, cell);
  MsdagNumber number;

  if (*cell == '\0')
    return MSDAG_TABLE_REFUSE (
        error, "line %u: column %u is empty; give it a number", seen.line, column + 1);
  if (cell[strspn (cell, "#")] == '\0')
    return MSDAG_TABLE_REFUSE (error, "line %u: " OVERFLOW_ADVICE, seen.line);
  if (is_complex_cell (reader, cell, column, &number))
    return msdag_numbers_add (reader->numbers, number, seen.line, error);
  if (end == NULL || *end != '\0' || follows_thousands (reader, cell, column))
    return MSDAG_TABLE_REFUSE (error,
        "line %u: '%s' is not a number; write numbers as -1234.5 or 1e-3, with no units or "
        "thousands separators, and start a line of text with #",
        seen.line, seen.text);
  if (mark != NULL) {
    MsdagSighting *first = *mark == ',' ? &reader->comma : &reader->point;

    if (first->line == 0)
      *first = seen;
    reader->comma_is_decimal |= *mark == ',' && !could_group_thousands (cell, mark);
    cell[mark - cell] = '.';
  }
  number = (MsdagNumber){ g_ascii_strtod (cell, NULL) };
  return msdag_numbers_add (reader->numbers, number, seen.line, error);
}

static gboolean
take_row (Reader *reader, char *row, GError **error)
{
  const MsdagFrame *frame = &reader->frame;
  GPtrArray *texts = reader->cells.texts;

  msdag_line_split (row, reader->separator, &reader->cells);
  if (texts->len == 0 || (!frame->has_index && take_title (reader, reader->cells.indent)))
    return TRUE;

  const guint indent = frame->has_index ? 1 : reader->cells.indent;
  const guint columns = frame->has_index ? frame->columns : texts->len - indent;
  for (guint i = 0; i < columns; i++)
    if (!take_number (
            reader, indent + i < texts->len ? texts->pdata[indent + i] : (char[]){ "" }, i, error))
      return FALSE;
  if (reader->columns == 0) {
    reader->first_line = reader->line;
    reader->columns = columns;
    reader->indent = indent;
  }
  if (columns != reader->columns)
    return MSDAG_TABLE_REFUSE (error,
        "line %u has %u number%s, but line %u has %u; every row needs the same count", reader->line,
        columns, columns == 1 ? "" : "s", reader->first_line, reader->columns);
  if (indent != reader->indent)
    return MSDAG_TABLE_REFUSE (error,
        "line %u starts in column %u, but line %u in column %u; line the rows up", reader->line,
        indent + 1, reader->first_line, reader->indent + 1);
  return TRUE;
}

static gboolean
check_whole (const Reader *reader, GError **error)
{
  if (reader->columns == 0)
    return MSDAG_TABLE_REFUSE (
        error, "no line holds numbers alone; remove any column of names, and any units");
  if (reader->empty_line != 0 && reader->columns == 1)
    return MSDAG_TABLE_REFUSE (
        error, "line %u is an empty value; give it a number, or remove it", reader->empty_line);
  if (reader->title.line != 0 &&
      (reader->title_columns == reader->columns ||
          (reader->title_has_spare_word && reader->title_columns == reader->columns + 1)))
    return MSDAG_TABLE_REFUSE (error,
        "line %u: '%s' is not a number, but its line looks like a row; "
        "correct it, or start the line with # if it is a title",
        reader->title.line, reader->title.text);
  if (reader->comma.line != 0 && reader->point.line != 0)
    return MSDAG_TABLE_REFUSE (error,
        "line %u has '%s' with a comma, and line %u has '%s' with a point; use one decimal mark, "
        "and no thousands separators",
        reader->comma.line, reader->comma.text, reader->point.line, reader->point.text);
  if (reader->comma.line != 0 && !reader->comma_is_decimal)
    return MSDAG_TABLE_REFUSE (error,
        "line %u: the comma in '%s' could mark decimals or thousands; "
        "use a decimal point, or remove it",
        reader->comma.line, reader->comma.text);
  return TRUE;
}

static gboolean
check_hashes (const Reader *reader, const GArray *all, GError **error)
{
  for (guint i = 0; i < all->len; i++) {
    const MsdagHashes hashes = g_array_index (all, MsdagHashes, i);

    if (hashes.cells == MAX (reader->columns, 1) + reader->frame.has_index)
      return MSDAG_TABLE_REFUSE (error,
          "line %u: " OVERFLOW_ADVICE ", or remove the line if it is a comment", hashes.line);
  }
  return TRUE;
}

gboolean
msdag_table_read_csv (MsdagTable *table, const MsdagLines *lines, GError **error)
{
  g_auto (MsdagNumbers) numbers = msdag_numbers_new ();
  g_autoptr (GPtrArray) texts = g_ptr_array_new ();
  Reader reader = { .numbers = &numbers, .cells = { texts } };

  if (!msdag_csv_find_separator (lines, &reader.separator, error) ||
      !msdag_csv_find_frame (lines, reader.separator, &reader.frame, error))
    return FALSE;
  for (char *row = lines->first, *next; row <= lines->end; row = next) {
    next = row + strlen (row) + 1;
    if (++reader.line <= reader.frame.header_line)
      continue;
    if (strcmp (row, "\"\"") == 0)
      reader.empty_line = reader.line;
    if (!msdag_line_is_empty (row) && !take_row (&reader, row, error))
      return FALSE;
  }
  if (!check_hashes (&reader, lines->hashes, error) || !check_whole (&reader, error))
    return FALSE;

  const guint count = msdag_numbers_count (&numbers);
  table->rank = reader.columns <= 1 || reader.columns == count ? 1 : 2;
  table->size[0] = (int) (table->rank == 1 ? count : count / reader.columns);
  table->size[1] = table->rank == 1 ? 0 : (int) reader.columns;
  msdag_numbers_move (&numbers, table);
  return TRUE;
}
