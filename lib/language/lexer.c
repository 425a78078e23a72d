/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a graph's text into tokens. */
#include "base/text.h"
#include "language/lexer.h"

#include <math.h>
#include <string.h>

MsdagLexer
msdag_lexer_start (const char *text)
{
  return (MsdagLexer){ .text = text, .next = text, .continues = TRUE };
}

gboolean
msdag_is_blank (gunichar c)
{
  if (c < 0x80)
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
  return g_unichar_type (c) == G_UNICODE_SPACE_SEPARATOR || c == 0x200b || c == 0x2060 ||
      c == 0xfeff;
}

static const char *
skip_blanks (const char *text, gboolean newlines_too)
{
  while (TRUE) {
    if (*text == '#')
      text += strcspn (text, "\n");
    else if (msdag_is_blank (g_utf8_get_char (text)) || (newlines_too && *text == '\n'))
      text = g_utf8_next_char (text);
    else
      return text;
  }
}

static const char *
skip_digits (const char *text)
{
  while (g_ascii_isdigit (*text))
    text++;
  return text;
}

static const char *
read_number (const MsdagLexer *lexer, MsdagToken *token)
{
  const char *start = token->text, *end = skip_digits (start);
  g_autofree char *digits = NULL;

  if (end[0] == '.' && end[1] != '.')
    end = skip_digits (end + 1);
  if (*end == 'e' || *end == 'E') {
    const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
    end = g_ascii_isdigit (*exponent) ? skip_digits (exponent) : end;
  }
  digits = g_strndup (start, end - start);
  token->number = g_ascii_strtod (digits, NULL);

  if (msdag_is_name_character (*end))
    token->problem = "a number takes no unit or suffix; write it like 0.5 or 100e3, "
                     "and put '*' before a name";
  else if (isinf (token->number))
    token->problem = "this number is too large; the largest is about 1.8e308";
  else if (start[0] == '0' && g_ascii_isdigit (start[1]) && start > lexer->text && start[-1] == ',')
    token->problem = "this looks like a decimal comma or a thousands separator; write numbers "
                     "like 0.05 and 48000";
  token->kind = token->problem ? MSDAG_TOKEN_BAD : MSDAG_TOKEN_NUMBER;
  return end;
}

/* The straight quote that a character is or stands for, or 0. */
static char
quote_of (const char *text)
{
  gunichar c = g_utf8_get_char (text);

  if (c == '\'' || (c >= 0x2018 && c <= 0x201b))
    return '\'';
  return c == '"' || (c >= 0x201c && c <= 0x201f) ? '"' : 0;
}

static const char *
read_string (MsdagToken *token)
{
  const char *open = token->text, *end = g_utf8_next_char (open);
  gboolean straight = *open == quote_of (open);

  token->text = end;
  while (*end != '\0' && *end != '\n' &&
      (straight ? *end != *open : quote_of (end) != quote_of (open)))
    end = g_utf8_next_char (end);
  token->length = end - token->text;
  if (quote_of (end) == 0) {
    token->kind = MSDAG_TOKEN_BAD;
    token->problem = "this string has no closing quote on its line";
    return end;
  }
  token->kind = MSDAG_TOKEN_STRING;
  return g_utf8_next_char (end);
}

static const char *
read_sign (MsdagToken *token)
{
  static const char *const long_signs[] = { "...", "..", "||", "&&", "==", "!=", "<=", ">=" };
  const char *start = token->text;

  token->kind = MSDAG_TOKEN_SIGN;
  for (guint i = 0; i < G_N_ELEMENTS (long_signs); i++)
    if (strncmp (start, long_signs[i], strlen (long_signs[i])) == 0)
      return start + strlen (long_signs[i]);

  if (start[0] == '*' && start[1] == '*')
    token->problem = "a power is written with '^'";
  else if (start[0] == '/' && (start[1] == '/' || start[1] == '*'))
    token->problem = "a comment starts with '#'";
  if (token->problem != NULL)
    token->kind = MSDAG_TOKEN_BAD;
  else if (strchr ("|?:<>+-*/%!^.,=()[]{}", *start) == NULL)
    token->kind = MSDAG_TOKEN_STRAY;
  return g_utf8_next_char (start);
}

/* Returns the token's end. */
static const char *
read_token (const MsdagLexer *lexer, MsdagToken *token)
{
  const char *text = token->text;

  if (*text == '\0')
    return text;
  if (*text == '\n' || *text == ';') {
    token->kind = MSDAG_TOKEN_BREAK;
    return text + 1;
  }
  if (g_ascii_isdigit (text[*text == '.']))
    return read_number (lexer, token);
  if (quote_of (text) != 0)
    return read_string (token);
  if (!msdag_is_name_character (*text))
    return read_sign (token);
  token->kind = MSDAG_TOKEN_NAME;
  while (msdag_is_name_character (*text))
    text++;
  return text;
}

MsdagToken
msdag_lexer_next (MsdagLexer *lexer)
{
  const char *start = skip_blanks (lexer->next, FALSE), *later = skip_blanks (start, TRUE);
  MsdagToken token = { MSDAG_TOKEN_END };
  gboolean is_sign;

  /* The end is shown where the last line stops, not on an empty line after it. */
  if (*later == '\0')
    return (MsdagToken){ MSDAG_TOKEN_END, lexer->next - lexer->text, later };
  token.text = lexer->continues || lexer->brackets > 0 || *later == '|' ? later : start;
  token.offset = token.text - lexer->text;
  lexer->next = read_token (lexer, &token);
  if (token.kind != MSDAG_TOKEN_STRING)
    token.length = lexer->next - token.text;

  is_sign = token.kind == MSDAG_TOKEN_SIGN;
  if (is_sign && strchr ("([", *token.text))
    lexer->brackets++;
  if (is_sign && strchr (")]", *token.text) && lexer->brackets > 0)
    lexer->brackets--;
  lexer->continues = token.kind == MSDAG_TOKEN_BREAK || (is_sign && !strchr (")]}", *token.text));
  return token;
}

/* The end of the C comment, literal or single byte at `text`. */
static const char *
skip_c_piece (const char *text)
{
  const char *end = text + 1;

  if (text[0] == '/' && text[1] == '/')
    return text + strcspn (text, "\n");
  if (text[0] == '/' && text[1] == '*') {
    end = strstr (text + 2, "*/");
    return end ? end + 2 : text + strlen (text);
  }
  if (*text != '"' && *text != '\'')
    return end;
  while (*end != '\0' && *end != '\n' && *end != *text)
    end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
  return end + (*end == *text);
}

gboolean
msdag_lexer_skip_c (MsdagLexer *lexer)
{
  int depth = 1;

  while (depth > 0 && *lexer->next != '\0') {
    depth += (*lexer->next == '{') - (*lexer->next == '}');
    lexer->next = skip_c_piece (lexer->next);
  }
  lexer->continues = FALSE;
  return depth == 0;
}

gboolean
msdag_token_is (const MsdagToken *token, const char *text)
{
  return (token->kind == MSDAG_TOKEN_SIGN || token->kind == MSDAG_TOKEN_NAME) &&
      strncmp (token->text, text, token->length) == 0 && text[token->length] == '\0';
}
