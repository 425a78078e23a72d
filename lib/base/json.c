/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks the tokens of a JSON file before JSON-GLib parses it. Version 1.6 overflows the stack on
 * deep nesting. It also reads 010 as eight, wraps large whole numbers, cuts a string at \u0000 and
 * drops a second document, all in silence. */
#include "base/json.h"

#include "base/text.h"

#include <json-glib/json-glib.h>
#include <math.h>
#include <string.h>

#define MAX_NESTING 32
#define NUMBER_CHARACTERS "0123456789+-.eE"
#define WORD_CHARACTERS NUMBER_CHARACTERS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

#define REFUSE(error, ...) (g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_FILE, __VA_ARGS__), FALSE)

/* `at` follows a backslash. */
static gboolean
is_escape (const char *at)
{
  if (*at != 'u')
    return strchr ("\"\\/bfnrt", *at) != NULL;
  return strspn (at + 1, "0123456789abcdefABCDEF") >= 4 && !msdag_text_starts_with (at, "u0000");
}

/* JSON-GLib turns half of a surrogate pair into bytes that are not UTF-8. */
static gboolean
decodes (const char *quoted, gsize length)
{
  g_autofree char *list = g_strdup_printf ("[%.*s]", (int) length, quoted);
  g_autoptr (JsonNode) node = json_from_string (list, NULL);

  return node &&
      g_utf8_validate (json_array_get_string_element (json_node_get_array (node), 0), -1, NULL);
}

/* Each of these returns the length of the token at `at`, or 0 after a failure. */

static gsize
screen_string (const char *at, GError **error)
{
  gboolean has_escape = FALSE, wrong = FALSE;
  gsize n = 1;

  for (; at[n] != '"'; n++) {
    if (at[n] == '\\') {
      has_escape = TRUE;
      wrong |= !is_escape (at + ++n);
    }
    if (at[n] == '\0' || at[n] == '\n')
      return REFUSE (error, "a string is not closed");
  }
  if (wrong || (has_escape && !decodes (at, n + 1)))
    return REFUSE (
        error, "a string has a wrong escape, or \\u0000; write a backslash itself as \\\\");
  return n + 1;
}

static gsize
screen_word (char *at, GError **error)
{
  const gsize n = strspn (at, WORD_CHARACTERS), sign = *at == '-';
  g_autofree char *word = g_strndup (at, n);
  char *end;

  if (g_strv_contains ((const char *const[]){ "true", "false", "null", NULL }, word))
    return n;
  const double value = g_ascii_strtod (word, &end);
  if (*end != '\0' || strspn (word, NUMBER_CHARACTERS) != n)
    return REFUSE (error, "'%s' is neither a number nor a string in double quotes", word);
  if (strpbrk (word, ".eE") ? !isfinite (value) : fabs (value) >= 0x1p63)
    return REFUSE (error, "a number must fit in 64 bits, not %s", word);

  gsize zeros = 0;
  while (word[sign + zeros] == '0' && g_ascii_isdigit (word[sign + zeros + 1]))
    zeros++;
  memset (at, ' ', zeros + sign);
  if (sign)
    at[zeros] = '-';
  return n;
}

static gsize
refuse_character (const char *at, GError **error)
{
  const gunichar found = g_utf8_get_char (at);
  const gboolean is_quote = found == '\'' || (found >= 0x2018 && found <= 0x201f);
  const char *hint = is_quote        ? "; JSON takes straight double quotes"
      : found == '/' || found == '#' ? "; JSON has no comments"
                                     : "";

  if (!g_unichar_isgraph (found) || g_unichar_isspace (found))
    return REFUSE (error, "unexpected character U+%04X", found);
  return REFUSE (error, "unexpected '%.*s'%s", (int) (g_utf8_next_char (at) - at), at, hint);
}

gboolean
msdag_json_screen (char *text, const char *no_object, guint *line, GError **error)
{
  guint last_line = 0, depth = 0;
  gsize length;

  *line = 1;
  for (char *at = text; *at != '\0'; at += length) {
    length = 1;
    if (g_ascii_isspace (*at)) {
      *line += *at == '\n';
      *at = *at == '\n' ? '\n' : ' ';
      continue;
    }
    if (depth == 0 && last_line > 0)
      return REFUSE (error, "expected the end of the file");
    if (depth == 0 && *at != '{' && *at != '/' && *at != '#')
      break;
    last_line = *line;

    if (*at == '{' || *at == '[')
      depth++;
    else if (*at == '}' || *at == ']')
      depth--;
    else if (*at == '"')
      length = screen_string (at, error);
    else if (strchr (WORD_CHARACTERS, *at))
      length = screen_word (at, error);
    else if (*at != ',' && *at != ':')
      length = refuse_character (at, error);
    if (length == 0)
      return FALSE;
    if (depth > MAX_NESTING)
      return REFUSE (error, "brackets nest more than %d deep", MAX_NESTING);
  }
  if (last_line == 0)
    return REFUSE (error, "%s", no_object);
  *line = depth > 0 ? last_line : 0;
  return TRUE;
}

const char *
msdag_json_explain (const GError *error)
{
  switch (error->code) {
    case JSON_PARSER_ERROR_TRAILING_COMMA:
      return "JSON allows no comma before ']' or '}'";
    case JSON_PARSER_ERROR_MISSING_COMMA:
      return "expected ',' or the matching bracket after a value";
    case JSON_PARSER_ERROR_MISSING_COLON:
      return "expected ':' after a name";
    case JSON_PARSER_ERROR_INVALID_BAREWORD:
      return "expected a name in double quotes, or '}' (decimals take a point, not a comma)";
    default:
      return "expected a value";
  }
}
