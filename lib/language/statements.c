/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses statements. */
#include "language/parser.h"

#include <string.h>

void
msdag_parser_add_formal (MsdagParser *parser, MsdagRoutine *routine, MsdagFormal formal)
{
  if (routine->formals->len == MSDAG_MAX_FORMALS)
    msdag_parser_fail (parser, formal.offset, MSDAG_ERROR_LIMIT,
        "'%s' is over the limit of %d arguments", routine->name, MSDAG_MAX_FORMALS);
  else if (*formal.name != '\0' && msdag_routine_find_formal (routine, formal.name) >= 0)
    msdag_parser_fail (parser, formal.offset, MSDAG_ERROR_GRAPH,
        "'%s' already has an argument named '%s'", routine->name, formal.name);
  g_array_append_val (routine->formals, formal);
}

/* formals = (formal ("," formal)* ","?)?
 * formal = NAME ("=" expression)?, and for a built-in also NAME "=" "..." and one "..." */
static void
parse_formals (MsdagParser *parser, MsdagRoutine *routine)
{
  gboolean built_in = parser->program->is_library && routine->op != NULL;

  while (parser->token.kind != MSDAG_TOKEN_END && !msdag_token_is (&parser->token, ")")) {
    MsdagFormal formal = { .offset = parser->token.offset };

    if (built_in && msdag_parser_accept (parser, "...")) {
      routine->variadic = TRUE;
      msdag_parser_accept (parser, ",");
      continue;
    }
    routine->n_by_name += routine->variadic;
    formal.name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "an argument's name");
    if (msdag_parser_accept (parser, "=")) {
      formal.optional = built_in && msdag_parser_accept (parser, "...");
      if (!formal.optional)
        formal.fallback = msdag_parse_expression (parser);
    }
    msdag_parser_add_formal (parser, routine, formal);
    if (!msdag_parser_accept (parser, ","))
      break;
  }
  routine->n_given = routine->formals->len;
}

/* node = NAME "=" expression */
static void
parse_node (MsdagParser *parser, MsdagStatement *statement)
{
  statement->offset = parser->token.offset;
  statement->name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a name");
  msdag_parser_expect (parser, "=");
  statement->value = msdag_parse_expression (parser);
}

/* param = "param" node ("," expression ".." expression)? */
static void
parse_param (MsdagParser *parser, MsdagStatement *statement)
{
  parse_node (parser, statement);
  if (!msdag_parser_accept (parser, ","))
    return;
  statement->low = msdag_parse_expression (parser);
  if (!msdag_parser_accept (parser, ".."))
    msdag_parser_reject (parser, "'..' in a range such as 0 .. 1");
  statement->high = msdag_parse_expression (parser);
}

/* report = "report" node ("when" expression)? */
static void
parse_report (MsdagParser *parser, MsdagStatement *statement)
{
  parse_node (parser, statement);
  if (msdag_parser_accept (parser, "when"))
    statement->condition = msdag_parse_expression (parser);
}

/* input = "input" NAME */
static void
parse_input (MsdagParser *parser, MsdagStatement *statement)
{
  statement->offset = parser->token.offset;
  statement->name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a name");
  if (parser->token.kind == MSDAG_TOKEN_SIGN)
    msdag_parser_fail (parser, parser->token.offset, MSDAG_ERROR_GRAPH,
        "an input has only a name, as in 'input a; input b'; this one comes from the pad sink_%s",
        statement->name);
}

static void parse_statements (MsdagParser *parser, GArray *statements, gboolean in_def);

/* body = "{" statements "}" | expression */
static void
parse_body (MsdagParser *parser, GArray *body)
{
  MsdagStatement result = { MSDAG_STATEMENT_BARE, parser->token.offset };

  if (!msdag_parser_accept (parser, "{")) {
    result.value = msdag_parse_expression (parser);
    g_array_append_val (body, result);
    return;
  }
  parse_statements (parser, body, TRUE);
  if (msdag_token_is (&parser->token, "}") &&
      (body->len == 0 || msdag_statement_at (body, body->len - 1)->kind != MSDAG_STATEMENT_BARE))
    msdag_parser_reject (parser, "the def's result, an expression with no 'name ='");
  msdag_parser_close (parser, result.offset);
}

MsdagRoutine *
msdag_parse_routine_name (MsdagParser *parser, MsdagStatement *statement)
{
  statement->offset = parser->token.offset;
  statement->name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a name");
  statement->routine =
      msdag_program_add_routine (parser->program, statement->name, statement->offset);
  return statement->routine;
}

void
msdag_parse_formals_in_brackets (MsdagParser *parser, MsdagRoutine *routine)
{
  guint open = parser->token.offset;

  msdag_parser_expect (parser, "(");
  parse_formals (parser, routine);
  msdag_parser_close (parser, open);
}

/* def = "def" NAME "(" formals ")" "=" body */
static void
parse_def (MsdagParser *parser, MsdagStatement *statement)
{
  msdag_parse_formals_in_brackets (parser, msdag_parse_routine_name (parser, statement));
  msdag_parser_expect (parser, "=");
  parse_body (parser, statement->routine->body);
}

typedef struct {
  const char *word;
  MsdagStatementKind kind;
  void (*parse) (MsdagParser *parser, MsdagStatement *statement);
} Keyword;

static const Keyword keywords[] = {
  { "param", MSDAG_STATEMENT_PARAM, parse_param },
  { "input", MSDAG_STATEMENT_INPUT, parse_input },
  { "def", MSDAG_STATEMENT_ROUTINE, parse_def },
  { "output", MSDAG_STATEMENT_OUTPUT, parse_node },
  { "report", MSDAG_STATEMENT_REPORT, parse_report },
  { "meta", MSDAG_STATEMENT_META, parse_node },
  { "kernel", MSDAG_STATEMENT_ROUTINE, msdag_parse_kernel },
  { "cuda", MSDAG_STATEMENT_ROUTINE, msdag_parse_cuda },
};

/* A word is a keyword only where no expression could have it: before a name or a string. */
static const Keyword *
find_keyword (const MsdagToken *token, const MsdagToken *next)
{
  if (next->kind != MSDAG_TOKEN_NAME && next->kind != MSDAG_TOKEN_STRING)
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (keywords); i++)
    if (msdag_token_is (token, keywords[i].word))
      return &keywords[i];
  return NULL;
}

/* statement = param | input | def | "output" node | report | "meta" node | kernel | cuda | node |
 * expression */
static MsdagStatement
parse_statement (MsdagParser *parser, gboolean in_def)
{
  MsdagStatement statement = { MSDAG_STATEMENT_BARE, parser->token.offset };
  MsdagToken next = msdag_parser_peek (parser);
  const Keyword *keyword = find_keyword (&parser->token, &next);

  if (keyword != NULL && in_def) {
    msdag_parser_fail (parser, statement.offset, MSDAG_ERROR_GRAPH,
        "'%s' cannot be inside a def; move it to the top level", keyword->word);
  } else if (keyword != NULL) {
    statement.kind = keyword->kind;
    msdag_parser_advance (parser);
    keyword->parse (parser, &statement);
  } else if (parser->token.kind == MSDAG_TOKEN_NAME && msdag_token_is (&next, "=")) {
    statement.kind = MSDAG_STATEMENT_NODE;
    parse_node (parser, &statement);
  } else {
    statement.value = msdag_parse_expression (parser);
  }
  return statement;
}

static gboolean
at_last_statement (const MsdagParser *parser, gboolean in_def)
{
  return parser->token.kind == MSDAG_TOKEN_END || (in_def && msdag_token_is (&parser->token, "}"));
}

/* A long sum is often broken before its signs. But `+ b` and `- b` are statements as they stand. */
static void
check_line_start (MsdagParser *parser)
{
  const MsdagToken *token = &parser->token;

  if (token->kind != MSDAG_TOKEN_SIGN)
    return;
  if (*token->text == '+' || (*token->text == '-' && g_ascii_isspace (token->text[1])))
    msdag_program_warn (parser->program, token->offset,
        "this '%c' starts a statement of its own; to continue the line above, put it at the end "
        "of that line",
        *token->text);
  else if (strchr ("*/%^<>&?:", *token->text) != NULL)
    msdag_parser_fail (parser, token->offset, MSDAG_ERROR_GRAPH,
        "a statement cannot start here; to continue the line above, put the '%.*s' at its end",
        (int) token->length, token->text);
}

/* statements = statement? (BREAK statement?)* */
static void
parse_statements (MsdagParser *parser, GArray *statements, gboolean in_def)
{
  while (!at_last_statement (parser, in_def)) {
    MsdagStatement statement;

    if (parser->token.kind == MSDAG_TOKEN_BREAK) {
      const gboolean ends_line = *parser->token.text == '\n';

      msdag_parser_advance (parser);
      if (ends_line)
        check_line_start (parser);
      continue;
    }
    statement = parse_statement (parser, in_def);
    g_array_append_val (statements, statement);
    if (parser->token.kind != MSDAG_TOKEN_BREAK && !at_last_statement (parser, in_def))
      msdag_parser_reject (parser, "an operator, ';' or a new line");
  }
}

/* program = statements END */
gboolean
msdag_program_parse (MsdagProgram *program, GError **error)
{
  MsdagParser parser = msdag_parser_start (program);

  parse_statements (&parser, program->statements, FALSE);
  if (parser.error == NULL)
    return TRUE;
  g_propagate_error (error, parser.error);
  return FALSE;
}

/* signature = formals END */
MsdagRoutine *
msdag_program_parse_signature (MsdagProgram *program, const MsdagOperator *op)
{
  MsdagParser parser = msdag_parser_start (program);
  MsdagRoutine *routine = msdag_program_add_routine (program, op->name, 0);

  routine->op = op;
  parse_formals (&parser, routine);
  if (parser.token.kind != MSDAG_TOKEN_END)
    msdag_parser_reject (&parser, "','");
  routine->fault = parser.error;
  return routine;
}
