/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves the parser over tokens, and words its errors. */
#include "language/parser.h"

#include <string.h>

MsdagParser
msdag_parser_start (MsdagProgram *program)
{
  MsdagParser parser = { .program = program, .lexer = msdag_lexer_start (program->source.text) };

  msdag_parser_advance (&parser);
  return parser;
}

void
msdag_parser_fail (MsdagParser *parser, guint offset, MsdagError code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  msdag_place_fail_valist (
      msdag_program_place (parser->program, offset), &parser->error, code, format, arguments);
  va_end (arguments);
  parser->token.kind = MSDAG_TOKEN_END;
}

static const char *
remedy_for_stray (gunichar c)
{
  if (c == 0x2212 || (c >= 0x2010 && c <= 0x2015))
    return "; write a plain '-'";
  if (c == 0xd7 || c == 0xb7)
    return "; write '*'";
  if (c == 0x2026)
    return "; a range is written with two dots";
  if (c == '`' || c == 0xb4 || c == 0xab || c == 0xbb)
    return "; a string takes plain single quotes";
  if (c == '&')
    return "; write '&&'";
  if (c == '\\')
    return "; a line continues by itself after an operator, or when the next starts with '|'";
  return g_unichar_isalpha (c) ? "; names are made of a to z, A to Z, digits and '_'" : "";
}

void
msdag_parser_advance (MsdagParser *parser)
{
  MsdagToken *token = &parser->token;

  if (parser->error != NULL)
    return;
  parser->last_end = parser->lexer.next - parser->lexer.text;
  *token = msdag_lexer_next (&parser->lexer);
  if (token->kind == MSDAG_TOKEN_BAD) {
    msdag_parser_fail (parser, token->offset, MSDAG_ERROR_GRAPH, "%s", token->problem);
  } else if (token->kind == MSDAG_TOKEN_STRAY) {
    gunichar c = g_utf8_get_char (token->text);
    msdag_parser_fail (parser, token->offset, MSDAG_ERROR_GRAPH,
        "unexpected character '%.*s' (U+%04X)%s", g_unichar_isgraph (c) ? (int) token->length : 0,
        token->text, c, remedy_for_stray (c));
  }
}

MsdagToken
msdag_parser_peek (const MsdagParser *parser)
{
  MsdagLexer lexer = parser->lexer;

  return parser->error ? parser->token : msdag_lexer_next (&lexer);
}

gboolean
msdag_parser_accept (MsdagParser *parser, const char *text)
{
  if (!msdag_token_is (&parser->token, text))
    return FALSE;
  msdag_parser_advance (parser);
  return TRUE;
}

gboolean
msdag_parser_at_line_start (MsdagParser *parser, const char *text)
{
  if (parser->token.kind == MSDAG_TOKEN_BREAK && *parser->token.text == '\n') {
    MsdagToken next = msdag_parser_peek (parser);
    if (msdag_token_is (&next, text))
      msdag_parser_advance (parser);
  }
  return msdag_token_is (&parser->token, text);
}

/* Whether a comma between two digits lies just before `offset`, or at it. */
static gboolean
near_decimal_comma (const char *text, guint offset)
{
  while (offset > 0 && text[offset] != ',' && g_ascii_isdigit (text[offset - 1]))
    offset--;
  if (offset > 0 && text[offset] != ',')
    offset--;
  return offset > 0 && text[offset] == ',' && g_ascii_isdigit (text[offset - 1]) &&
      g_ascii_isdigit (text[offset + 1]);
}

void
msdag_parser_reject (MsdagParser *parser, const char *what)
{
  const MsdagToken *token = &parser->token;
  g_autofree char *found = NULL;
  const char *remedy = "";

  if (token->kind == MSDAG_TOKEN_END)
    found = g_strdup ("the end of the graph");
  else if (token->kind == MSDAG_TOKEN_STRING)
    found = g_strdup ("a string");
  else if (*token->text == '\n')
    found = g_strdup ("the end of the line");
  else
    found = g_strdup_printf ("'%.*s'", (int) MIN (token->length, 40), token->text);

  if (near_decimal_comma (parser->lexer.text, token->offset))
    remedy = "; if that is a decimal comma, write a point, as in 0.5";
  else if (msdag_token_is (token, "!"))
    remedy = "; inside a graph, the pipe is '|'";
  else if (msdag_token_is (token, "msdag"))
    remedy = "; the element takes a graph's file as location, and its text as dag";
  msdag_parser_fail (
      parser, token->offset, MSDAG_ERROR_GRAPH, "expected %s, but found %s%s", what, found, remedy);
}

void
msdag_parser_expect (MsdagParser *parser, const char *sign)
{
  if (!msdag_parser_accept (parser, sign)) {
    g_autofree char *what = g_strdup_printf ("'%s'", sign);
    msdag_parser_reject (parser, what);
  }
}

void
msdag_parser_close (MsdagParser *parser, guint open)
{
  MsdagPlace place = msdag_program_place (parser->program, open);
  char bracket = place.source->text[open];
  const char *closing = bracket == '(' ? ")" : bracket == '[' ? "]" : "}";

  if (parser->error == NULL && !msdag_parser_accept (parser, closing)) {
    g_autofree char *what = g_strdup_printf ("'%s' to close the '%c' at %u:%u", closing, bracket,
        msdag_place_line (place), msdag_place_column (place));
    msdag_parser_reject (parser, what);
  }
}

const char *
msdag_parser_take (MsdagParser *parser, MsdagTokenKind kind, const char *what)
{
  const char *text;

  if (parser->token.kind != kind) {
    msdag_parser_reject (parser, what);
    return "";
  }
  text = g_string_chunk_insert_len (
      parser->program->strings, parser->token.text, parser->token.length);
  msdag_parser_advance (parser);
  return text;
}

void
msdag_parser_emit (MsdagParser *parser, MsdagStep step)
{
  g_array_append_val (parser->program->steps, step);
}
