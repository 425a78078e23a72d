/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses expressions into steps. */
#include "language/parser.h"

#include <string.h>

static void parse_pipe (MsdagParser *parser);
static void parse_unary (MsdagParser *parser);
static void parse_alternative (MsdagParser *parser);

/* Every recursion of the grammar passes through here. */
static void
parse_nested (MsdagParser *parser, void (*rule) (MsdagParser *parser))
{
  if (parser->depth++ < MSDAG_MAX_NESTING)
    rule (parser);
  else
    msdag_parser_fail (parser, parser->token.offset, MSDAG_ERROR_LIMIT,
        "this is over the limit of nesting %d deep; give a part of it a name", MSDAG_MAX_NESTING);
  parser->depth--;
}

static void
emit_sign (MsdagParser *parser, const char *name, guint offset, guint count, gboolean follows)
{
  msdag_parser_emit (parser,
      (MsdagStep){
          MSDAG_STEP_CALL, .follows = follows, .offset = offset, .count = count, .text = name });
}

/* argument = (NAME "=")? pipe */
static MsdagLabel
parse_argument (MsdagParser *parser, gboolean must_be_named)
{
  MsdagLabel label = { .offset = parser->token.offset };
  MsdagToken next = msdag_parser_peek (parser);

  if (parser->token.kind == MSDAG_TOKEN_NAME && msdag_token_is (&next, "=")) {
    label.name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a name");
    msdag_parser_advance (parser);
  } else if (must_be_named) {
    msdag_parser_reject (parser, "'name=', since the argument before has a name");
  }
  parse_nested (parser, parse_pipe);
  return label;
}

/* Whether the comma before the present token is as in 1,5. Most sizes, as 640,360, are longer. */
static gboolean
could_be_decimal_comma (const MsdagParser *parser)
{
  const char *comma = parser->lexer.text + parser->last_end - 1;

  return g_ascii_isdigit (comma[1]) && g_ascii_isdigit (comma[-1]) &&
      !g_ascii_isalnum (comma[-2]) && comma[-2] != '.' && comma[-2] != '_';
}

/* arguments = "(" (argument ("," argument)* ","?)? ")" */
static void
parse_arguments (MsdagParser *parser, MsdagStep *call)
{
  GArray *labels = g_array_new (FALSE, TRUE, sizeof (MsdagLabel));
  guint open = parser->token.offset;
  MsdagLabel label = { NULL };
  guint tight_commas = 0, doubtful_comma = 0;

  g_array_set_size (labels, call->count);
  msdag_parser_advance (parser);
  while (!msdag_token_is (&parser->token, ")")) {
    label = parse_argument (parser, label.name != NULL);
    g_array_append_val (labels, label);
    if (!msdag_parser_accept (parser, ","))
      break;
    tight_commas += parser->token.offset == parser->last_end;
    if (could_be_decimal_comma (parser))
      doubtful_comma = parser->last_end - 1;
  }
  msdag_parser_close (parser, open);
  if (doubtful_comma != 0 && tight_commas == 1)
    msdag_program_warn (parser->program, doubtful_comma,
        "this comma separates two arguments; put a space after it, or for a fraction write a "
        "point, as in 0.5");
  call->count = labels->len;
  if (label.name != NULL)
    call->labels = msdag_program_keep (parser->program, g_array_free (labels, FALSE));
  else
    g_array_unref (labels);
}

/* name_or_call = NAME arguments?
 * After a "|" it is always a call, and the value so far is its first argument. */
static void
parse_name_or_call (MsdagParser *parser)
{
  MsdagStep step = { MSDAG_STEP_NAME, .offset = parser->token.offset, .count = parser->piped };

  parser->piped = FALSE;
  step.text = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "an operator's name after '|'");
  if (step.count > 0 || msdag_token_is (&parser->token, "("))
    step.kind = MSDAG_STEP_CALL;
  if (msdag_token_is (&parser->token, "("))
    parse_arguments (parser, &step);
  msdag_parser_emit (parser, step);
}

/* list = "[" pipe ("," pipe)* ","? "]" */
static void
parse_list (MsdagParser *parser)
{
  MsdagStep list = { MSDAG_STEP_LIST, .offset = parser->token.offset };
  gboolean in_pairs = TRUE; /* as in [0,25, 0,5] */

  msdag_parser_advance (parser);
  do {
    if (list.count > 0 && msdag_token_is (&parser->token, "]"))
      break;
    if (list.count > 0)
      in_pairs &= g_ascii_isdigit (parser->lexer.text[parser->last_end]) == (list.count % 2 == 1);
    parse_nested (parser, parse_pipe);
    list.count++;
  } while (msdag_parser_accept (parser, ","));
  msdag_parser_close (parser, list.offset);
  if (in_pairs && list.count >= 4 && list.count % 2 == 0)
    msdag_program_warn (parser->program, list.offset,
        "this list has %u numbers; if it has decimal commas, write points, as in 0.5", list.count);
  msdag_parser_emit (parser, list);
}

/* primary = NUMBER | STRING | name_or_call | list | "(" pipe ")" */
static void
parse_primary (MsdagParser *parser)
{
  MsdagStep step = { MSDAG_STEP_NUMBER, .offset = parser->token.offset };

  if (parser->piped || parser->token.kind == MSDAG_TOKEN_NAME) {
    parse_name_or_call (parser);
  } else if (parser->token.kind == MSDAG_TOKEN_NUMBER) {
    step.number = parser->token.number;
    msdag_parser_emit (parser, step);
    msdag_parser_advance (parser);
  } else if (msdag_token_is (&parser->token, "[")) {
    parse_list (parser);
  } else if (msdag_parser_accept (parser, "(")) {
    parse_nested (parser, parse_pipe);
    msdag_parser_close (parser, step.offset);
  } else {
    step.kind = MSDAG_STEP_STRING;
    step.text = msdag_parser_take (parser, MSDAG_TOKEN_STRING, "a value");
    msdag_parser_emit (parser, step);
  }
}

/* channel = "r" | "g" | "b" | "a" */
static void
parse_channel (MsdagParser *parser, guint dot)
{
  static const char *const signs[] = { ".r", ".g", ".b", ".a" };

  for (guint i = 0; i < G_N_ELEMENTS (signs); i++) {
    if (msdag_parser_accept (parser, signs[i] + 1)) {
      emit_sign (parser, signs[i], dot, 1, TRUE);
      return;
    }
  }
  msdag_parser_reject (parser, "r, g, b or a after '.'");
}

/* power = primary ("." channel | "[" pipe "]")* ("^" unary)? */
static void
parse_power (MsdagParser *parser)
{
  parse_primary (parser);
  while (TRUE) {
    guint offset = parser->token.offset;

    if (msdag_parser_accept (parser, ".")) {
      parse_channel (parser, offset);
    } else if (msdag_parser_accept (parser, "[")) {
      parse_nested (parser, parse_pipe);
      msdag_parser_close (parser, offset);
      emit_sign (parser, "[]", offset, 2, TRUE);
    } else {
      if (msdag_parser_accept (parser, "^")) {
        parse_nested (parser, parse_unary);
        emit_sign (parser, "^", offset, 2, TRUE);
      }
      return;
    }
  }
}

/* unary = ("-" | "+" | "!") unary | power */
static void
parse_unary (MsdagParser *parser)
{
  MsdagToken *token = &parser->token;
  guint offset = token->offset;
  char sign = token->kind == MSDAG_TOKEN_SIGN && token->length == 1 ? *token->text : ' ';
  MsdagStep *last;

  if (parser->piped || strchr ("-+!", sign) == NULL) {
    parse_power (parser);
    return;
  }
  msdag_parser_advance (parser);
  parse_nested (parser, parse_unary);
  if (parser->error != NULL || sign == '+')
    return;
  last = msdag_program_step (parser->program, parser->program->steps->len - 1);
  if (sign == '-' && last->kind == MSDAG_STEP_NUMBER) {
    last->number = -last->number;
    last->offset = offset;
  } else {
    emit_sign (parser, sign == '-' ? "unary -" : "!", offset, 1, FALSE);
  }
}

typedef enum {
  BINDS_ANYTHING,
  BINDS_OR,
  BINDS_AND,
  BINDS_EQUALITY,
  BINDS_ORDER,
  BINDS_SUM,
  BINDS_PRODUCT,
} Binding;

typedef struct {
  const char *sign;
  Binding binding;
} Binary;

static const Binary *
find_binary (const MsdagToken *token)
{
  static const Binary binaries[] = { { "||", BINDS_OR }, { "&&", BINDS_AND },
    { "==", BINDS_EQUALITY }, { "!=", BINDS_EQUALITY }, { "<", BINDS_ORDER }, { "<=", BINDS_ORDER },
    { ">", BINDS_ORDER }, { ">=", BINDS_ORDER }, { "+", BINDS_SUM }, { "-", BINDS_SUM },
    { "*", BINDS_PRODUCT }, { "/", BINDS_PRODUCT }, { "%", BINDS_PRODUCT } };

  for (guint i = 0; i < G_N_ELEMENTS (binaries); i++)
    if (msdag_token_is (token, binaries[i].sign))
      return &binaries[i];
  return NULL;
}

/* Whether the sign that is next carries on a chain of comparisons, as in a < b <= c. */
static gboolean
continues_chain (const MsdagParser *parser, const Binary *last)
{
  const Binary *next = find_binary (&parser->token);

  return next != NULL && next->binding == last->binding &&
      (last->binding == BINDS_EQUALITY || last->binding == BINDS_ORDER);
}

/* Emits a sign whose operands have been parsed; `left` and `right` say how their last signs bind.
 * `links` counts the comparisons of a chain that are still to be joined. Inlined, this would take
 * stack at each level of nesting. */
G_GNUC_NO_INLINE static void
emit_binary (MsdagParser *parser, const Binary *binary, guint offset, Binding left, Binding right,
    guint *links)
{
  const MsdagStep step = { MSDAG_STEP_CALL, .follows = TRUE, .offset = offset, .count = 2,
    .text = binary->sign, .chains = continues_chain (parser, binary) };

  if (binary->binding == BINDS_EQUALITY && (left == BINDS_ORDER || right == BINDS_ORDER))
    msdag_program_warn (parser->program, offset,
        "this '%s' takes the 0 or 1 of the comparison beside it; put that in parentheses, or join "
        "the two with &&",
        binary->sign);
  msdag_parser_emit (parser, step);
  for (*links += step.chains; !step.chains && *links > 0; --*links)
    emit_sign (parser, "&&", offset, 2, TRUE);
}

/* binary = unary (SIGN binary)*, with signs that bind tighter than `above`, from the left.
 * a < b < c is a < b && b < c, with b worked out once. Returns how its last sign binds. */
static Binding
parse_binary (MsdagParser *parser, Binding above)
{
  Binding left = BINDS_ANYTHING;
  const Binary *binary;
  guint links = 0;

  parse_unary (parser);
  while ((binary = find_binary (&parser->token)) != NULL && binary->binding > above) {
    const guint offset = parser->token.offset;

    msdag_parser_advance (parser);
    emit_binary (parser, binary, offset, left, parse_binary (parser, binary->binding), &links);
    left = binary->binding;
  }
  return left;
}

/* choice = binary ("?" pipe ":" choice)?, and returns whether it is a comparison such as < */
static gboolean
parse_choice (MsdagParser *parser)
{
  const Binding binding = parse_binary (parser, BINDS_ANYTHING);
  const guint offset = parser->token.offset;

  if (!msdag_parser_accept (parser, "?"))
    return binding == BINDS_ORDER;
  parse_nested (parser, parse_pipe);
  msdag_parser_expect (parser, ":");
  parse_nested (parser, parse_alternative);
  emit_sign (parser, "?:", offset, 3, TRUE);
  return FALSE;
}

static void
parse_alternative (MsdagParser *parser)
{
  parse_choice (parser);
}

/* pipe = choice ("|" choice)*, where each later choice starts with name_or_call */
static void
parse_pipe (MsdagParser *parser)
{
  const guint start = parser->token.offset;
  gboolean opens_range = parser->token.kind == MSDAG_TOKEN_NUMBER; /* as in 0.2 < in | luma < 0.8 */

  opens_range &= parse_choice (parser);
  while (msdag_parser_accept (parser, "|")) {
    parser->piped = TRUE;
    if (parse_choice (parser) && opens_range)
      msdag_program_warn (parser->program, start,
          "the 0 or 1 of this comparison goes into the pipe; for a range, put the pipe in "
          "parentheses, as in 0.2 < (in | luma) < 0.8");
  }
}

/* expression = pipe */
MsdagCode
msdag_parse_expression (MsdagParser *parser)
{
  MsdagCode code = { .begin = parser->program->steps->len, .offset = parser->token.offset };

  parse_pipe (parser);
  code.end = parser->program->steps->len;
  code.end_offset = parser->last_end;
  return code;
}
