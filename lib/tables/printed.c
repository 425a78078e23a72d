/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads lists as Python, NumPy and their like print them: [1, 2], [[1. 2.] [3. 4.]], or
 * taps = array([1.+2.j], dtype=complex64). */
#include "base/text.h"
#include "tables/readers.h"

#include <string.h>

#define OPENING "[({"
#define CLOSING "])}"
/* Brackets and calls, which are more than the table's axes. */
#define MAX_NESTING 16

typedef struct {
  const char *at, *end;
  guint line, nesting;
  MsdagNumbers *numbers;
  GError **error;
} Parser;

typedef struct {
  int rank;
  int size[MSDAG_TABLE_MAX_RANK];
} Shape;

static gboolean parse_value (Parser *parser, Shape *shape);

static gboolean
is_one_of (char c, const char *set)
{
  return c != '\0' && strchr (set, c) != NULL;
}

/* Returns whether there was any. */
static gboolean
skip_space (Parser *parser)
{
  const char *start = parser->at;

  for (; parser->at < parser->end && (*parser->at == '\0' || g_ascii_isspace (*parser->at));
       parser->at++)
    parser->line += *parser->at == '\0';
  return parser->at > start;
}

/* What follows "array(" or "np.float32(" at the start of `text`, or NULL. */
static const char *
skip_call (const char *text)
{
  static const char *const names[] = { "array", "asarray", "matrix", "tensor", "float", "int",
    "uint", "complex" };

  text += msdag_text_starts_with (text, "np.")  ? 3
      : msdag_text_starts_with (text, "numpy.") ? 6
                                                : 0;
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (msdag_text_starts_with (text, names[i])) {
      const char *end = text + strlen (names[i]);

      end += strspn (end, MSDAG_DIGITS);
      return *end == '(' ? end + 1 : NULL;
    }
  }
  return NULL;
}

static gboolean
reject (Parser *parser, const char *expected)
{
  if (parser->at == parser->end)
    return MSDAG_TABLE_REFUSE (
        parser->error, "the file ends, but a bracket is open: the list is cut short");
  if (msdag_text_starts_with (parser->at, "...") || msdag_text_starts_with (parser->at, "\u2026"))
    return MSDAG_TABLE_REFUSE (parser->error,
        "line %u: '...' stands for numbers that were left out in printing; save the array with "
        "numpy.save, or print its tolist()",
        parser->line);
  return MSDAG_TABLE_REFUSE (parser->error, "line %u: expected %s, but found '%s'", parser->line,
      expected, msdag_sight (parser->line, parser->at).text);
}

/* Makes `list` one member longer. */
static gboolean
add_member (Parser *parser, Shape *list, Shape member)
{
  if (member.rank == MSDAG_TABLE_MAX_RANK)
    return MSDAG_TABLE_REFUSE (
        parser->error, "line %u: a table has at most three axes: y, x and c", parser->line);

  const Shape longer = { member.rank + 1, { list->size[0] + 1, member.size[0], member.size[1] } };
  if (list->rank != 0 &&
      (list->rank != longer.rank || list->size[1] != longer.size[1] ||
          list->size[2] != longer.size[2]))
    return MSDAG_TABLE_REFUSE (parser->error,
        "line %u: member %d of a list is unlike the first; every row needs the same count",
        parser->line, longer.size[0]);
  *list = longer;
  return TRUE;
}

/* list = OPENING value ("," value)* ","? CLOSING | OPENING value+ CLOSING */
static gboolean
parse_list (Parser *parser, Shape *shape)
{
  const char closing = CLOSING[strchr (OPENING, *parser->at) - OPENING];
  gboolean has_commas = FALSE, has_spaces = FALSE, in_pairs = TRUE;

  parser->at++;
  skip_space (parser);
  do {
    Shape member;

    if (!parse_value (parser, &member) || !add_member (parser, shape, member))
      return FALSE;

    const gboolean spaced = skip_space (parser), comma = *parser->at == ',';
    parser->at += comma;
    const gboolean tight = comma && g_ascii_isdigit (*parser->at);
    skip_space (parser);
    if (*parser->at == closing)
      break;
    if (!comma && !spaced)
      return reject (parser, "a comma, a space or the closing bracket");
    in_pairs &= tight == (shape->size[0] % 2 == 1);
    *(comma ? &has_commas : &has_spaces) = TRUE;
  } while (!(has_commas && has_spaces) || parser->at == parser->end);

  if ((has_commas && has_spaces) || (in_pairs && shape->size[0] >= 4 && shape->size[0] % 2 == 0))
    return MSDAG_TABLE_REFUSE (parser->error,
        "line %u: some commas of this list could be decimal marks; use decimal points, and "
        "separate all its numbers alike",
        parser->line);
  parser->at++;
  return TRUE;
}

/* call = NAME "(" value ("," NAME "=" anything)? ")", from after its bracket */
static gboolean
parse_call (Parser *parser, Shape *shape)
{
  skip_space (parser);
  if (!parse_value (parser, shape))
    return FALSE;
  skip_space (parser);
  if (*parser->at == ',') {
    parser->at++;
    skip_space (parser);
    if (!g_ascii_isalpha (*parser->at))
      return reject (parser, "an option such as dtype=float32");
    for (int depth = 0; parser->at < parser->end && (depth > 0 || *parser->at != ')');
         parser->at++) {
      depth += (*parser->at == '(') - (*parser->at == ')');
      parser->line += *parser->at == '\0';
    }
  }
  if (*parser->at != ')')
    return reject (parser, "')'");
  parser->at++;
  return TRUE;
}

/* value = NUMBER | call | list */
static gboolean
parse_value (Parser *parser, Shape *shape)
{
  const char *inside = skip_call (parser->at);
  MsdagNumber number;
  const char *end = msdag_number_read (parser->at, &number);
  gboolean done;

  *shape = (Shape){ 0 };
  /* C's 0.5f */
  if (end != NULL && (*end == 'f' || *end == 'F'))
    end++;
  /* The 000 of 1,000 is no member. */
  if (end != NULL && !msdag_is_name_character (*end) &&
      !(*parser->at == '0' && g_ascii_isdigit (parser->at[1]))) {
    parser->at = end;
    return msdag_numbers_add (parser->numbers, number, parser->line, parser->error);
  }
  if ((inside == NULL && !is_one_of (*parser->at, OPENING)) || parser->nesting == MAX_NESTING)
    return reject (parser, "a number such as -1234.5 or 1e-3");
  parser->nesting++;
  parser->at = inside != NULL ? inside : parser->at;
  done = inside != NULL ? parse_call (parser, shape) : parse_list (parser, shape);
  parser->nesting--;
  return done;
}

/* Whether a list begins here, and not a title such as [Taps] or a cell such as (1+2j). */
static gboolean
opens_list (const char *text)
{
  MsdagNumber number;

  if (skip_call (text) != NULL)
    return TRUE;
  if (!is_one_of (*text, OPENING))
    return FALSE;

  const char *end = *text == '(' ? msdag_number_read (text + 1, &number) : NULL;
  if (end != NULL && *end == ')')
    return FALSE;
  text += strspn (text, OPENING MSDAG_BLANKS);
  return *text == '\0' || skip_call (text) != NULL || msdag_line_starts_like_number (text) ||
      msdag_text_starts_with (text, "nan") || msdag_text_starts_with (text + (*text == '-'), "inf");
}

static gboolean
ends_with_bracket (const MsdagLines *lines)
{
  const char *at = lines->end;

  while (at > lines->first && (at[-1] == '\0' || is_one_of (at[-1], MSDAG_PADDING)))
    at--;
  return at > lines->first && is_one_of (at[-1], CLOSING);
}

/* Puts the parser on the first bracket. Titles may stand above it, and "taps =" before it. */
static gboolean
find_start (const MsdagLines *lines, Parser *parser)
{
  const gboolean is_closed = ends_with_bracket (lines);

  *parser = (Parser){ .at = lines->first, .end = lines->end, .line = 1 };
  for (const char *row = lines->first; row <= lines->end; row += strlen (row) + 1, parser->line++) {
    const char *name_end = row + strcspn (row, strstr (row, "= {") ? "=" : "=:" OPENING);

    parser->at = row + strspn (row, MSDAG_BLANKS);
    if (opens_list (parser->at) && (is_closed || msdag_line_starts_like_number (row)))
      return TRUE;
    if (msdag_line_starts_like_number (row))
      return FALSE;
    parser->at = name_end + strspn (name_end, "=:" MSDAG_BLANKS);
    if (is_closed && *name_end != '(' && opens_list (parser->at))
      return TRUE;
  }
  return FALSE;
}

gboolean
msdag_table_is_printed (const MsdagLines *lines)
{
  Parser parser;

  return find_start (lines, &parser);
}

/* Several lists, one after another, are the rows of a table. */
gboolean
msdag_table_read_printed (MsdagTable *table, const MsdagLines *lines, GError **error)
{
  g_auto (MsdagNumbers) numbers = msdag_numbers_new ();
  Shape first, all = { 0 };
  Parser parser;

  find_start (lines, &parser);
  parser.numbers = &numbers;
  parser.error = error;
  if (!parse_value (&parser, &first))
    return FALSE;
  for (;;) {
    Shape next;

    parser.at += strspn (parser.at, ",;");
    skip_space (&parser);
    if (parser.at == parser.end)
      break;
    if (!opens_list (parser.at))
      return reject (&parser, "the end of the file, which holds one list");
    if ((all.rank == 0 && !add_member (&parser, &all, first)) || !parse_value (&parser, &next) ||
        !add_member (&parser, &all, next))
      return FALSE;
  }
  table->rank = all.rank != 0 ? all.rank : first.rank;
  memcpy (table->size, all.rank != 0 ? all.size : first.size, sizeof table->size);
  msdag_numbers_move (&numbers, table);
  return TRUE;
}
