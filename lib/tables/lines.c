/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table's text as lines without comments, and a line as cells. */
#include "tables/lines.h"

#include "base/text.h"

#include <string.h>

#define SEPARATORS ",;|\t\""
#define SHORTEST_RULE 20

MsdagSighting
msdag_sight (guint line, const char *text)
{
  MsdagSighting sighting = { line };
  const char *end;

  memcpy (sighting.text, text, strnlen (text, sizeof sighting.text - 1));
  g_utf8_validate (sighting.text, -1, &end);
  sighting.text[end - sighting.text] = '\0';
  return sighting;
}

/* Spreadsheets write these in place of a number, in their own language: #DIV/0! or #N/A. */
static gboolean
is_spreadsheet_error (const char *text)
{
  const char *end = text + 1;

  while (g_unichar_isupper (g_utf8_get_char (end)) || *end == '/' || *end == '0' ||
      msdag_text_starts_with (end, "\u00a1") || msdag_text_starts_with (end, "\u00bf"))
    end = g_utf8_next_char (end);
  return msdag_text_starts_with (text, "#N/") || msdag_text_starts_with (text, "#NV") ||
      (end - text > 2 && (*end == '!' || *end == '?'));
}

/* How many cells the rest of the line has, if it is only numbers and runs of #; else 0. */
static guint
count_hashes_and_numbers (const char *text)
{
  const gsize length = strspn (text, MSDAG_DIGITS MSDAG_PADDING "#.+-eE");
  guint cells = 0;

  if (text[length] != '\n' && text[length] != '\0')
    return 0;
  for (gsize i = 0; i < length; i++)
    cells += !strchr (MSDAG_BLANKS, text[i]) && (i == 0 || strchr (MSDAG_BLANKS, text[i - 1]));
  return cells;
}

/* A number that is too wide for its column is shown, and often saved, as a run of #. */
static gboolean
is_overflowed_cell (const char *text, char before, gboolean first)
{
  const gsize run = strspn (text, "#");
  const char after = text[run + strspn (text + run, " ")];
  const gboolean ends_cell = after != '\0' && strchr (SEPARATORS, after) != NULL;

  if (first)
    return run > 1 && ends_cell && count_hashes_and_numbers (text) > 0;
  if (before != '\0' && strchr (SEPARATORS, before) &&
      (ends_cell || after == '\n' || after == '\0'))
    return run > 1 || ends_cell || before != '\t';
  return run > 2 && count_hashes_and_numbers (text) > 0;
}

static gboolean
starts_comment (const char *text, char before, gboolean first)
{
  if (*text == '#')
    return before != '#' && !is_spreadsheet_error (text) &&
        !is_overflowed_cell (text, before, first);
  return msdag_text_starts_with (text, "//") || (*text == '%' && first);
}

/* NULL after the last. */
static const char *
find_next_line (const char *at)
{
  const char *end = strchr (at, '\n');

  return end != NULL ? end + 1 : NULL;
}

/* Finds the comments that might be rows. A run of # is part of a banner if comments in words lie
 * between it and another, or if it is long and next to one. */
static GArray *
find_hashes (const char *text)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (MsdagHashes));
  guint line = 1, before_block = 0; /* how many were found above this block of comments */
  gboolean has_words = FALSE, has_rule = FALSE, is_banner = FALSE;

  for (const char *at = text; at != NULL; at = find_next_line (at), line++) {
    const char *start = at + strspn (at, MSDAG_BLANKS);
    const gsize run = strspn (start, "#");
    const MsdagHashes hashes = { line, run > 0 ? count_hashes_and_numbers (start) : 0 };

    if (run == 0) {
      has_words = has_rule = is_banner = FALSE;
      before_block = found->len;
    } else if (hashes.cells == 0) {
      has_words = TRUE;
    } else if (run > (hashes.cells == 1 ? 1 : 2)) {
      is_banner |= has_words && found->len > before_block;
      has_rule |= run >= SHORTEST_RULE;
      g_array_append_val (found, hashes);
    }
    if (is_banner || (has_words && has_rule))
      g_array_set_size (found, before_block);
  }
  return found;
}

MsdagLines
msdag_lines_new (char *text)
{
  MsdagLines lines = { text, .hashes = find_hashes (text) };
  gboolean comment = FALSE, first = TRUE;
  char *to = text;

  for (const char *at = text, *next; *at != '\0'; at = next) {
    gunichar c = g_utf8_get_char (at);

    next = g_utf8_next_char (at);
    if (c >= 0xff01 && c <= 0xff5e) /* full-width forms */
      c -= 0xff01 - '!';
    comment = c != '\n' && (comment || starts_comment (at, *(to > text ? to - 1 : ""), first));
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
          to > text && g_ascii_isdigit (to[-1]) && strspn (next, MSDAG_DIGITS) == 3 ? c : ' ', to);
    else
      to += g_unichar_to_utf8 (c, to);
  }
  *to = '\0';
  lines.end = to;
  return lines;
}

void
msdag_lines_clear (MsdagLines *lines)
{
  g_clear_pointer (&lines->hashes, g_array_unref);
}

gboolean
msdag_line_is_empty (const char *line)
{
  return line[strspn (line, MSDAG_PADDING)] == '\0';
}

gboolean
msdag_line_starts_like_number (const char *line)
{
  return g_ascii_isdigit (line[strspn (line, MSDAG_PADDING "+-.([{=$")]);
}

static char *
unquote (char *field)
{
  gsize length = strlen (g_strstrip (field));

  if (length < 2 || strchr (MSDAG_QUOTES, field[0]) == NULL || field[length - 1] != field[0])
    return field;
  field[length - 1] = '\0';
  return g_strstrip (field + 1);
}

void
msdag_line_split (char *line, char separator, MsdagCells *cells)
{
  const char *separators = separator == ' ' ? MSDAG_BLANKS : (const char[]){ separator, 0 };
  guint used = 0;

  g_ptr_array_set_size (cells->texts, 0);
  cells->indent = 0;
  for (gboolean more = TRUE; more;) {
    char *start = line + strspn (line, separator == ' ' ? MSDAG_BLANKS : " ");
    char *quoted = *start == '"' ? strchr (start + 1, '"') : NULL;
    char *stop = quoted != NULL ? quoted : start;

    stop += strcspn (stop, separators);
    more = *stop != '\0';
    *stop = '\0';
    line = stop + 1;
    start = unquote (start);
    g_ptr_array_add (cells->texts, start);
    if (*start != '\0')
      used = cells->texts->len;
    else if (used == 0)
      cells->indent++;
  }
  cells->count = cells->texts->len;
  g_ptr_array_set_size (cells->texts, (int) used);
}
