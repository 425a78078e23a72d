/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads numbers from text and CSV. One pass finds the separator, and a second reads the rows.
 * Whatever could mean two things is refused. */
#include "tables/readers.h"

#include <math.h>

#define DIGITS "0123456789"
#define BLANKS " \t"
#define QUOTES "\"'"
#define PADDING BLANKS QUOTES ",;|"

typedef struct {
  guint line; /* 0 until one is seen */
  char text[41];
} Sighting;

typedef struct {
  char separator; /* a space stands for any run of blanks */
  GArray *numbers;
  GPtrArray *fields; /* of the current line */
  guint line;
  guint first_line, columns, indent; /* of the first row; `indent` counts its empty fields */
  Sighting title;                    /* the last one, if it has a number in it */
  guint title_columns;
  gboolean title_has_spare_word; /* it would be a row but for its first word: "about 0.5" */
  guint empty_line;              /* with only "", which is a missing value in a single column */
  Sighting point, comma;         /* numbers with each decimal mark */
  gboolean comma_is_decimal;
} Reader;

static void
sight (Sighting *sighting, guint line, const char *text)
{
  const char *end;

  sighting->line = line;
  g_strlcpy (sighting->text, text, sizeof sighting->text);
  g_utf8_validate (sighting->text, -1, &end);
  sighting->text[end - sighting->text] = '\0';
}

/* Spreadsheets write these in place of a number, so they are no comments. */
static gboolean
is_spreadsheet_error (const char *text)
{
  gsize length = strspn (text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");

  return g_str_has_prefix (text, "#N/A") || g_str_has_prefix (text, "#NV") ||
      (length > 1 && (text[1 + length] == '!' || text[1 + length] == '?'));
}

static gboolean
starts_comment (const char *text, gboolean first)
{
  return (*text == '#' && !is_spreadsheet_error (text)) || g_str_has_prefix (text, "//") ||
      (*text == '%' && first);
}

/* Drops comments, spells typographic signs in ASCII, and ends each line with a NUL. Returns the end
 * of the last line. */
static char *
clean (char *text)
{
  gboolean comment = FALSE, first = TRUE;
  char *to = text;

  for (const char *at = text, *next; *at != '\0'; at = next) {
    gunichar c = g_utf8_get_char (at);

    next = g_utf8_next_char (at);
    if (c >= 0xff01 && c <= 0xff5e) /* full-width forms */
      c -= 0xff01 - '!';
    comment = c != '\n' && (comment || starts_comment (at, first));
    first = c == '\n' || (first && g_unichar_isspace (c));
    if (comment || c == 0xfeff || c == 0x200b)
      continue;
    if (c == 0x2212 || c == 0x2013)
      *to++ = '-';
    else if (c >= 0x2018 && c <= 0x201e)
      *to++ = '"';
    else if (c == '\n')
      *to++ = '\0';
    else if (c == 0xa0 || c == 0x202f) /* between digits it groups thousands, and splits nothing */
      to += g_unichar_to_utf8 (
          to > text && g_ascii_isdigit (to[-1]) && strspn (next, DIGITS) == 3 ? c : ' ', to);
    else
      to += g_unichar_to_utf8 (c, to);
  }
  *to = '\0';
  return to;
}

static gboolean
starts_like_number (const char *text)
{
  return g_ascii_isdigit (text[strspn (text, PADDING "+-.([{=$")]);
}

/* Returns the end of the number at the start of `text`, or NULL. `*mark` is its decimal mark. */
static const char *
scan_number (const char *text, const char **mark)
{
  const char *at = text + (*text == '+' || *text == '-');
  gsize digits = strspn (at, DIGITS);

  at += digits;
  *mark = *at == '.' || (*at == ',' && digits > 0) ? at : NULL;
  if (*mark != NULL) {
    digits += strspn (at + 1, DIGITS);
    at += 1 + strspn (at + 1, DIGITS);
  }
  if (*at == 'e' || *at == 'E') {
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    if (!g_ascii_isdigit (*at))
      return NULL;
    at += strspn (at, DIGITS);
  }
  return digits > 0 ? at : NULL;
}

/* Whether `text` is a number, or ends in one with a decimal point, as O.5 and ~0.5 do. */
static gboolean
is_nearly_number (const char *text)
{
  const char *mark, *point = strrchr (text, '.');
  const char *end = scan_number (point != NULL ? point : text, &mark);

  return end != NULL && *end == '\0';
}

/* What the rows say about the separator. */
typedef struct {
  gboolean semicolon, bar, tab, space;
  gboolean separating_comma; /* one that cannot be a decimal mark */
  gboolean decimal_comma;    /* a sign that the other commas are */
  gboolean two_titles;
  Sighting either; /* a row such as 1,5 */
} Evidence;

/* Looks at each word of a row as a number with a decimal comma. */
static void
weigh_commas (Evidence *evidence, const char *row, guint line)
{
  guint words = 0, commas = 0;

  for (const char *at = row; *(at += strspn (at, BLANKS QUOTES)) != '\0'; words++) {
    gsize length = strcspn (at, BLANKS QUOTES);
    const char *mark, *end = scan_number (at, &mark);

    if (memchr (at, ',', length) != NULL) {
      commas++;
      if (end != at + length || mark == NULL || !g_ascii_isdigit (mark[1]))
        evidence->separating_comma = TRUE;
      else if ((mark[1] == '0' && g_ascii_isdigit (mark[2])) || *end == '"')
        evidence->decimal_comma = TRUE;
      else if (evidence->either.line == 0)
        sight (&evidence->either, line, row);
    }
    at += length;
  }
  evidence->decimal_comma |= words > 1 || commas == 0;
}

static gboolean
is_two_titles (const char *row)
{
  const char *comma = strchr (row, ',');

  return comma != NULL && comma == strrchr (row, ',') && comma > row && comma[1] != ' ' &&
      comma[1] != '\0';
}

static void
weigh_blanks (Evidence *evidence, const char *row)
{
  for (const char *at = row + strspn (row, BLANKS); *(at += strcspn (at, BLANKS)) != '\0';) {
    gsize length = strspn (at, BLANKS);

    /* Between tabs, the space in 1 250 groups thousands. */
    if (at[length] != '\0' && !(length == 1 && *at == ' ' && strspn (at + 1, DIGITS) == 3))
      *(memchr (at, '\t', length) != NULL ? &evidence->tab : &evidence->space) = TRUE;
    at += length;
  }
}

static gboolean
find_separator (Reader *reader, const char *text, const char *end, GError **error)
{
  Evidence evidence = { 0 };
  guint line = 1;

  for (const char *row = text; row <= end; row += strlen (row) + 1, line++) {
    if (starts_like_number (row)) {
      evidence.semicolon |= strchr (row, ';') != NULL;
      evidence.bar |= strchr (row, '|') != NULL;
      weigh_blanks (&evidence, row);
      weigh_commas (&evidence, row, line);
    } else if (row[strspn (row, PADDING)] != '\0') {
      evidence.two_titles = is_two_titles (row);
    }
  }
  if (evidence.semicolon || evidence.bar)
    reader->separator = evidence.semicolon ? ';' : '|';
  else if (evidence.separating_comma)
    reader->separator = ',';
  else if (evidence.decimal_comma || evidence.either.line == 0)
    reader->separator = evidence.tab && !evidence.space ? '\t' : ' ';
  else if (evidence.two_titles)
    reader->separator = ',';
  else
    return MSDAG_TABLE_REFUSE (error,
        "line %u: '%s' could be two numbers, or one with a decimal comma; put a space after the "
        "comma for two, or use a decimal point for one",
        evidence.either.line, evidence.either.text);
  return TRUE;
}

static char *
unquote (char *field)
{
  gsize length = strlen (g_strstrip (field));

  if (length < 2 || strchr (QUOTES, field[0]) == NULL || field[length - 1] != field[0])
    return field;
  field[length - 1] = '\0';
  return g_strstrip (field + 1);
}

/* Fills reader->fields, without the empty ones at the end. Returns how many at the start are. */
static guint
split (Reader *reader, char *row)
{
  const char *separators =
      reader->separator == ' ' ? BLANKS : (const char[]){ reader->separator, 0 };
  GPtrArray *fields = reader->fields;
  guint used = 0, indent = 0;

  g_ptr_array_set_size (fields, 0);
  for (gboolean more = TRUE; more;) {
    char *start = row + strspn (row, reader->separator == ' ' ? BLANKS : " ");
    char *quoted = *start == '"' ? strchr (start + 1, '"') : NULL;
    char *stop = quoted != NULL ? quoted : start;

    stop += strcspn (stop, separators);
    more = *stop != '\0';
    *stop = '\0';
    row = stop + 1;
    start = unquote (start);
    g_ptr_array_add (fields, start);
    if (*start != '\0')
      used = fields->len;
    else if (used == 0)
      indent++;
  }
  g_ptr_array_set_size (fields, (int) used);
  return indent;
}

static gboolean
is_missing_value (const char *field)
{
  static const char *const words[] = { "nan", "inf", "infinity", "na", "n/a", "null", "none", "" };

  field += *field == '-' || *field == '+';
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strcasecmp (field, words[i]) == 0)
      return TRUE;
  return *field == '#';
}

/* Before the first row of numbers, a line that starts with a word is a title. */
static gboolean
take_title (Reader *reader, guint indent)
{
  const char *first = g_ptr_array_index (reader->fields, indent);

  if (reader->columns != 0 || starts_like_number (first) || is_missing_value (first))
    return FALSE;
  reader->title.line = 0;
  reader->title_columns = reader->fields->len - indent;
  for (guint i = indent; i < reader->fields->len; i++)
    if (is_nearly_number (g_ptr_array_index (reader->fields, i)))
      sight (&reader->title, reader->line, first);
  reader->title_has_spare_word = reader->separator == ' ' && reader->title_columns > 1 &&
      strpbrk (g_ptr_array_index (reader->fields, indent + 1), ".,") != NULL;
  return TRUE;
}

static gboolean
could_group_thousands (const char *field, const char *comma)
{
  const char *digits = field + (*field == '+' || *field == '-');

  return *digits != '0' && comma - digits <= 3 && strlen (comma + 1) == 3 &&
      strspn (comma + 1, DIGITS) == 3;
}

/* The 005 of "1,005.5" or "1 005" is no column. */
static gboolean
follows_thousands (const Reader *reader, const char *field, guint column)
{
  return (reader->separator == ',' || reader->separator == ' ') && column > 0 && *field == '0' &&
      strspn (field, DIGITS) == 3;
}

static gboolean
take_number (Reader *reader, char *field, guint column, GError **error)
{
  const char *mark, *end = scan_number (field, &mark);
  Sighting seen;
  double number;

  sight (&seen, reader->line, field);
  if (*field == '\0')
    return MSDAG_TABLE_REFUSE (
        error, "line %u: column %u is empty; give it a number", seen.line, column + 1);
  if (end == NULL || *end != '\0' || follows_thousands (reader, field, column))
    return MSDAG_TABLE_REFUSE (error,
        "line %u: '%s' is not a number; write numbers as -1234.5 or 1e-3, with no units or "
        "thousands separators, and start a line of text with #",
        seen.line, seen.text);
  if (mark != NULL) {
    Sighting *first = *mark == ',' ? &reader->comma : &reader->point;

    if (first->line == 0)
      *first = seen;
    reader->comma_is_decimal |= *mark == ',' && !could_group_thousands (field, mark);
    field[mark - field] = '.';
  }
  number = g_ascii_strtod (field, NULL);
  if (!isfinite (number))
    return MSDAG_TABLE_REFUSE (error, "line %u: '%s' is too large", seen.line, seen.text);
  g_array_append_val (reader->numbers, number);
  return TRUE;
}

static gboolean
take_row (Reader *reader, char *row, GError **error)
{
  guint indent = split (reader, row), columns = reader->fields->len - indent;

  if (reader->fields->len == 0 || take_title (reader, indent))
    return TRUE;
  for (guint i = 0; i < columns; i++)
    if (!take_number (reader, g_ptr_array_index (reader->fields, indent + i), i, error))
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

gboolean
msdag_table_read_text (MsdagTable *table, char *text, GError **error)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GPtrArray) fields = g_ptr_array_new ();
  Reader reader = { .numbers = numbers, .fields = fields };
  const char *end = clean (text);

  if (!find_separator (&reader, text, end, error))
    return FALSE;
  for (char *row = text, *next; row <= end; row = next) {
    next = row + strlen (row) + 1;
    reader.line++;
    if (strcmp (row, "\"\"") == 0)
      reader.empty_line = reader.line;
    if (row[strspn (row, PADDING)] != '\0' && !take_row (&reader, row, error))
      return FALSE;
  }
  if (!check_whole (&reader, error))
    return FALSE;

  table->rank = reader.columns == 1 || reader.columns == numbers->len ? 1 : 2;
  table->size[0] = (int) (table->rank == 1 ? numbers->len : numbers->len / reader.columns);
  table->size[1] = table->rank == 1 ? 0 : (int) reader.columns;
  table->numbers = g_array_steal (numbers, NULL);
  return TRUE;
}
