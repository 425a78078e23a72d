/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses JSON (RFC 8259) into a tree. */
#include "schedule/json.h"

#include <string.h>

#define MAX_NESTING 32
#define DIGITS "0123456789"

typedef struct {
  MsdagTaskReader *reader;
  const char *at;
  guint line, depth;
} Parser;

static gboolean parse_value (Parser *parser, MsdagJson *value);

static char
peek (Parser *parser)
{
  for (; g_ascii_isspace (*parser->at); parser->at++)
    parser->line += *parser->at == '\n' && parser->at[1];
  return *parser->at;
}

static gboolean
take (Parser *parser, char sign)
{
  if (peek (parser) != sign)
    return FALSE;
  parser->at++;
  return TRUE;
}

static gboolean
fail_expecting (Parser *parser, const char *wanted)
{
  if (!peek (parser))
    return msdag_task_reader_fail (
        parser->reader, parser->line, "expected %s, but the file ends", wanted);

  gunichar found = g_utf8_get_char (parser->at);
  gboolean is_quote = found == '\'' || (found >= 0x2018 && found <= 0x201f);
  const char *hint = is_quote        ? "; JSON takes straight double quotes"
      : found == '/' || found == '#' ? "; JSON has no comments"
                                     : "";
  g_autofree char *shown = g_unichar_isgraph (found) && !g_unichar_isspace (found)
      ? g_strdup_printf ("'%.*s'", (int) (g_utf8_next_char (parser->at) - parser->at), parser->at)
      : g_strdup_printf ("the character U+%04X", found);
  return msdag_task_reader_fail (
      parser->reader, parser->line, "expected %s, not %s%s", wanted, shown, hint);
}

/* unit = "\u" hex hex hex hex. 0 if it is not there. */
static gunichar
parse_unit (Parser *parser)
{
  gunichar unit = 0;

  if (strncmp (parser->at, "\\u", 2) != 0)
    return 0;
  for (int i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit (parser->at[i]))
      return 0;
    unit = unit * 16 + g_ascii_xdigit_value (parser->at[i]);
  }
  parser->at += 6;
  return unit;
}

/* escape = "\" letter | unit | unit unit. 0 if it is wrong. */
static gunichar
parse_escape (Parser *parser)
{
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = parser->at[1] ? strchr (letters, parser->at[1]) : NULL;

  if (letter) {
    parser->at += 2;
    return meanings[letter - letters];
  }

  gunichar high = parse_unit (parser);
  if (high < 0xd800 || high > 0xdfff)
    return high;

  gunichar low = parse_unit (parser);
  if (high > 0xdbff || low < 0xdc00 || low > 0xdfff)
    return 0;
  return 0x10000 + (high - 0xd800) * 0x400 + (low - 0xdc00);
}

/* The rest of a string, after its opening quote. */
static gboolean
parse_string (Parser *parser, char **text)
{
  g_autoptr (GString) string = g_string_sized_new (0);

  while (*parser->at != '"') {
    if (*parser->at == '\0' || *parser->at == '\n')
      return msdag_task_reader_fail (parser->reader, parser->line, "a string is not closed");
    if (*parser->at != '\\') {
      g_string_append_c (string, *parser->at++);
      continue;
    }

    gunichar letter = parse_escape (parser);
    if (!letter)
      return msdag_task_reader_fail (parser->reader, parser->line,
          "a string has a wrong escape, or \\u0000; write a backslash itself as \\\\");
    g_string_append_unichar (string, letter);
  }
  parser->at++;
  *text = g_strdup (string->str);
  return TRUE;
}

/* A word or a number. Zeros in front do no harm, as numbers are always decimal. */
static gboolean
parse_bare (Parser *parser, MsdagJson *value)
{
  gsize length = 0;
  char *end;

  while (parser->at[length] &&
      (g_ascii_isalnum (parser->at[length]) || strchr ("+-._", parser->at[length])))
    length++;
  if (length == 0)
    return fail_expecting (parser, "a value");
  value->text = g_strndup (parser->at, length);
  parser->at += length;

  if (g_strv_contains ((const char *const[]){ "true", "false", "null", NULL }, value->text))
    return TRUE;
  value->kind = MSDAG_JSON_NUMBER;
  g_ascii_strtod (value->text, &end);
  if (*end == '\0' && strspn (value->text, DIGITS "+-.eE") == length)
    return TRUE;
  return msdag_task_reader_fail (parser->reader, parser->line,
      "'%s' is neither a number nor a string in double quotes", value->text);
}

/* key = string ":" */
static gboolean
parse_key (Parser *parser, char **key)
{
  if (g_ascii_isdigit (peek (parser)))
    return fail_expecting (parser, "a name in double quotes (decimals take a point, not a comma)");
  if (!take (parser, '"'))
    return fail_expecting (parser, "a name in double quotes");
  return parse_string (parser, key) && (take (parser, ':') || fail_expecting (parser, "':'"));
}

/* members = [ [key] value { "," [key] value } ] close */
static gboolean
parse_members (Parser *parser, MsdagJson *value, MsdagJsonKind kind)
{
  gboolean is_object = kind == MSDAG_JSON_OBJECT;
  char close = is_object ? '}' : ']';

  value->kind = kind;
  if (++parser->depth > MAX_NESTING)
    return msdag_task_reader_fail (
        parser->reader, parser->line, "brackets nest more than %d deep", MAX_NESTING);

  for (MsdagJson *last = NULL; !take (parser, close);) {
    if (last && !take (parser, ','))
      return fail_expecting (parser, is_object ? "',' or '}'" : "',' or ']'");

    guint comma_line = parser->line;
    if (peek (parser) == close)
      return msdag_task_reader_fail (
          parser->reader, comma_line, "JSON allows no comma before '%c'", close);

    MsdagJson *member = g_new0 (MsdagJson, 1);
    *(last ? &last->next : &value->first) = member;
    last = member;
    if ((is_object && !parse_key (parser, &member->key)) || !parse_value (parser, member))
      return FALSE;
  }
  parser->depth--;
  return TRUE;
}

static gboolean
parse_value (Parser *parser, MsdagJson *value)
{
  peek (parser);
  value->line = parser->line;
  if (take (parser, '{'))
    return parse_members (parser, value, MSDAG_JSON_OBJECT);
  if (take (parser, '['))
    return parse_members (parser, value, MSDAG_JSON_ARRAY);
  if (!take (parser, '"'))
    return parse_bare (parser, value);
  value->kind = MSDAG_JSON_STRING;
  return parse_string (parser, &value->text);
}

MsdagJson *
msdag_json_parse (MsdagTaskReader *reader, const char *text)
{
  Parser parser = { reader, text, 1, 0 };
  g_autoptr (MsdagJson) root = g_new0 (MsdagJson, 1);

  if (!parse_value (&parser, root) ||
      (peek (&parser) && !fail_expecting (&parser, "the end of the file")))
    return NULL;
  return g_steal_pointer (&root);
}

void
msdag_json_free (MsdagJson *value)
{
  for (MsdagJson *next; value; value = next) {
    next = value->next;
    msdag_json_free (value->first);
    g_free (value->key);
    g_free (value->text);
    g_free (value);
  }
}
