/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds what separates the cells of CSV, and whether its commas are decimal marks. */
#include "tables/csv.h"

#include <string.h>

/* What the rows say about the separator. */
typedef struct {
  gboolean semicolon, bar, tab, space;
  gboolean separating_comma; /* one that cannot be a decimal mark */
  gboolean decimal_comma;    /* a sign that the other commas are */
  gboolean two_titles;
  char corner;          /* the separator that a line of titles starts with */
  MsdagSighting either; /* a row such as 1,5 */
} Evidence;

/* Looks at each word of a row as a number with a decimal comma. */
static void
weigh_commas (Evidence *evidence, const char *row, guint line)
{
  guint words = 0, commas = 0;

  for (const char *at = row; *(at += strspn (at, MSDAG_BLANKS MSDAG_QUOTES)) != '\0'; words++) {
    gsize length = strcspn (at, MSDAG_BLANKS MSDAG_QUOTES);
    const char *mark, *end = msdag_number_scan (at, &mark);

    if (memchr (at, ',', length) != NULL) {
      commas++;
      if (end != at + length || mark == NULL || !g_ascii_isdigit (mark[1]))
        evidence->separating_comma = TRUE;
      else if ((mark[1] == '0' && g_ascii_isdigit (mark[2])) || *end == '"')
        evidence->decimal_comma = TRUE;
      else if (evidence->either.line == 0)
        evidence->either = msdag_sight (line, row);
    }
    at += length;
  }
  evidence->decimal_comma |= words > 1 || commas == 0;
}

static gboolean
is_two_titles (const char *row)
{
  const char *comma = strchr (row, ',');

  return comma != NULL && comma == strrchr (row, ',') && comma[1] != ' ' && comma[1] != '\0';
}

static void
weigh_blanks (Evidence *evidence, const char *row)
{
  for (const char *at = row + strspn (row, MSDAG_BLANKS);
       *(at += strcspn (at, MSDAG_BLANKS)) != '\0';) {
    gsize length = strspn (at, MSDAG_BLANKS);

    /* Between tabs, the space in 1 250 groups thousands. */
    if (at[length] != '\0' && !(length == 1 && *at == ' ' && strspn (at + 1, MSDAG_DIGITS) == 3))
      *(memchr (at, '\t', length) != NULL ? &evidence->tab : &evidence->space) = TRUE;
    at += length;
  }
}

gboolean
msdag_csv_find_separator (const MsdagLines *lines, char *separator, GError **error)
{
  Evidence evidence = { 0 };
  gboolean has_numbers = FALSE;
  guint line = 1;

  for (const char *row = lines->first; row <= lines->end; row += strlen (row) + 1, line++) {
    if (msdag_line_starts_like_number (row)) {
      has_numbers = TRUE;
      evidence.semicolon |= strchr (row, ';') != NULL;
      evidence.bar |= strchr (row, '|') != NULL;
      weigh_blanks (&evidence, row);
      weigh_commas (&evidence, row, line);
    } else if (!msdag_line_is_empty (row)) {
      evidence.two_titles = is_two_titles (row);
      if (!has_numbers && evidence.corner == 0 && strchr (",;\t", *row) != NULL)
        evidence.corner = *row;
    }
  }
  if (!has_numbers && evidence.corner != 0) /* every row starts with its name */
    *separator = evidence.corner;
  else if (evidence.semicolon || evidence.bar)
    *separator = evidence.semicolon ? ';' : '|';
  else if (evidence.separating_comma)
    *separator = ',';
  else if (evidence.decimal_comma || evidence.either.line == 0)
    *separator = evidence.tab && !evidence.space ? '\t' : ' ';
  else if (evidence.two_titles)
    *separator = ',';
  else
    return MSDAG_TABLE_REFUSE (error,
        "line %u: '%s' could be two numbers, or one with a decimal comma; put a space after the "
        "comma for two, or use a decimal point for one",
        evidence.either.line, evidence.either.text);
  return TRUE;
}
