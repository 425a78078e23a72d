/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses C's statements, and resolves the names that they declare. */
#include "operators/user/reach/parser.h"

#include "base/text.h"

#include <math.h>

/* Each use of a name searches those in sight, and each branch copies all their values. */
#define MAX_VARIABLES 2048

static MsdagCNode *parse_statement (MsdagCParser *parser);

static MsdagCNode *
sequence (MsdagCParser *parser, MsdagCNode *list)
{
  return msdag_c_node (parser, MSDAG_C_SEQUENCE, list, NULL, NULL);
}

static guint
add_variable (MsdagCParser *parser, MsdagCVariable variable, gboolean is_in_sight)
{
  const guint slot = parser->tree->variables->len;

  g_array_append_val (parser->tree->variables, variable);
  if (is_in_sight)
    g_array_append_val (parser->scope, slot);
  if (slot >= MAX_VARIABLES)
    msdag_c_fail (parser);
  return slot;
}

static MsdagCNode *
declare (MsdagCParser *parser, MsdagCVariable variable, MsdagCNode *values)
{
  MsdagCNode *node = msdag_c_node (parser, MSDAG_C_DECLARE, values, NULL, NULL);

  node->slot = add_variable (parser, variable, TRUE);
  return node;
}

static const char *
take_name (MsdagCParser *parser)
{
  if (msdag_is_name_character (*parser->token->text))
    return parser->token++->text;
  msdag_c_fail (parser);
  return "";
}

/* values = assignment | "{" (values ","?)* "}", as one list */
static MsdagCNode *
parse_values (MsdagCParser *parser)
{
  MsdagCNode *first = NULL, **last = &first;
  guint depth = 0;

  do {
    if (msdag_c_accept (parser, "{")) {
      depth++;
    } else if (depth > 0 && msdag_c_accept (parser, "}")) {
      depth--;
    } else if (depth == 0 || !msdag_c_accept (parser, ",")) {
      *last = msdag_c_nested (parser, msdag_c_parse_assignment);
      last = &(*last)->next;
    }
  } while (depth > 0 && !parser->failed);
  return first;
}

/* declaration = type declarator ("," declarator)*, from after the type
 * declarator = ("*" | "const")* NAME ("[" expression? "]")* ("=" values)? */
static MsdagCNode *
parse_declaration (MsdagCParser *parser, const MsdagCVariable *type)
{
  MsdagCNode *first = NULL, **last = &first;

  do {
    MsdagCVariable variable = *type;

    while (msdag_c_accept (parser, "*") || msdag_c_accept (parser, "const"))
      variable.is_lost = TRUE;
    variable.name = take_name (parser);

    gboolean is_counted = FALSE; /* its values give its length */
    for (; msdag_c_accept (parser, "["); variable.rank++) {
      const MsdagCNode *length =
          *parser->token->text == ']' ? NULL : msdag_c_parse_expression (parser);

      is_counted = length == NULL;
      if (variable.rank == 0 && length != NULL && length->kind == MSDAG_C_CONSTANT)
        variable.length = (guint) fmin (length->value.lo, G_MAXINT);
      msdag_c_expect (parser, "]");
    }

    MsdagCNode *values = msdag_c_accept (parser, "=") ? parse_values (parser) : NULL;
    for (const MsdagCNode *value = values; is_counted && value != NULL; value = value->next)
      variable.length++;
    *last = declare (parser, variable, values);
    last = &(*last)->next;
  } while (msdag_c_accept (parser, ","));
  return sequence (parser, first);
}

/* enum = "enum" NAME? "{" (NAME ("=" assignment)? ","?)* "}" */
static MsdagCNode *
parse_enum (MsdagCParser *parser)
{
  MsdagCNode *first = NULL, **last = &first;
  MsdagCNode *next = msdag_c_constant (parser, msdag_range_of (0, MSDAG_C_INT));

  if (*parser->token->text != '{')
    take_name (parser);
  msdag_c_expect (parser, "{");
  while (!parser->failed && !msdag_c_accept (parser, "}")) {
    const MsdagCVariable variable = { take_name (parser), MSDAG_C_INT };
    MsdagCNode *own = msdag_c_node (parser, MSDAG_C_VARIABLE, NULL, NULL, NULL);

    *last = declare (parser, variable, msdag_c_accept (parser, "=") ? parse_values (parser) : next);
    own->slot = (*last)->slot;
    last = &(*last)->next;
    next = msdag_c_node (parser, MSDAG_C_BINARY, own,
        msdag_c_constant (parser, msdag_range_of (1, MSDAG_C_INT)), NULL);
    next->op = MSDAG_C_ADD;
    msdag_c_accept (parser, ",");
  }
  return sequence (parser, first);
}

/* simple = (declaration | enum | expression)? ";" */
static MsdagCNode *
parse_simple (MsdagCParser *parser)
{
  MsdagCVariable type;
  MsdagCNode *node;

  if (msdag_c_accept_type (parser, &type))
    node = parse_declaration (parser, &type);
  else if (msdag_c_accept (parser, "enum"))
    node = parse_enum (parser);
  else
    node =
        *parser->token->text == ';' ? sequence (parser, NULL) : msdag_c_parse_expression (parser);
  msdag_c_expect (parser, ";");
  return node;
}

/* statements = statement*, up to a "}" or the end */
static MsdagCNode *
parse_statements (MsdagCParser *parser)
{
  const guint outer = parser->scope->len;
  MsdagCNode *first = NULL, **last = &first;

  while (parser->token != parser->end && *parser->token->text != '}') {
    *last = msdag_c_nested (parser, parse_statement);
    last = &(*last)->next;
  }
  g_array_set_size (parser->scope, outer);
  return sequence (parser, first);
}

/* condition = "(" expression ")" */
static MsdagCNode *
parse_condition (MsdagCParser *parser)
{
  msdag_c_expect (parser, "(");
  MsdagCNode *condition = msdag_c_parse_expression (parser);
  msdag_c_expect (parser, ")");
  return condition;
}

/* for = "for" "(" simple expression? ";" expression? ")" statement */
static MsdagCNode *
parse_for (MsdagCParser *parser)
{
  const guint outer = parser->scope->len;

  msdag_c_expect (parser, "(");
  MsdagCNode *start = parse_simple (parser);
  MsdagCNode *condition = *parser->token->text == ';' ? NULL : msdag_c_parse_expression (parser);
  msdag_c_expect (parser, ";");
  MsdagCNode *step = *parser->token->text == ')' ? NULL : msdag_c_parse_expression (parser);
  msdag_c_expect (parser, ")");
  start->next = msdag_c_node (
      parser, MSDAG_C_LOOP, condition, msdag_c_nested (parser, parse_statement), step);
  g_array_set_size (parser->scope, outer);
  return sequence (parser, start);
}

/* guarded = ("if" | "while" | "switch") condition statement, and for the first ("else" statement)?
 */
static MsdagCNode *
parse_guarded (MsdagCParser *parser, MsdagCKind kind)
{
  MsdagCNode *condition = parse_condition (parser);
  MsdagCNode *body = msdag_c_nested (parser, parse_statement);
  const gboolean has_else = kind == MSDAG_C_CHOICE && msdag_c_accept (parser, "else");

  return msdag_c_node (
      parser, kind, condition, body, has_else ? msdag_c_nested (parser, parse_statement) : NULL);
}

/* do = "do" statement "while" condition ";" */
static MsdagCNode *
parse_do (MsdagCParser *parser)
{
  MsdagCNode *body = msdag_c_nested (parser, parse_statement);

  msdag_c_expect (parser, "while");
  MsdagCNode *node = msdag_c_node (parser, MSDAG_C_DO, parse_condition (parser), body, NULL);
  msdag_c_expect (parser, ";");
  return node;
}

/* statement = "{" statements "}" | for | guarded | do | ("case" assignment | "default") ":"
 *           | ("return" | "break" | "continue")? simple */
static MsdagCNode *
parse_statement (MsdagCParser *parser)
{
  msdag_c_accept (parser, "UNROLL");
  if (msdag_c_accept (parser, "_Pragma"))
    msdag_c_skip_brackets (parser);
  if (msdag_c_accept (parser, "{")) {
    MsdagCNode *block = parse_statements (parser);

    msdag_c_expect (parser, "}");
    return block;
  }
  if (msdag_c_accept (parser, "for"))
    return parse_for (parser);
  if (msdag_c_accept (parser, "if"))
    return parse_guarded (parser, MSDAG_C_CHOICE);
  if (msdag_c_accept (parser, "while"))
    return parse_guarded (parser, MSDAG_C_LOOP);
  if (msdag_c_accept (parser, "switch"))
    return parse_guarded (parser, MSDAG_C_SWITCH);
  if (msdag_c_accept (parser, "do"))
    return parse_do (parser);
  if (msdag_c_accept (parser, "default") || msdag_c_accept (parser, "case")) {
    MsdagCNode *value =
        *parser->token->text == ':' ? NULL : msdag_c_nested (parser, msdag_c_parse_assignment);

    msdag_c_expect (parser, ":");
    return msdag_c_node (parser, MSDAG_C_CASE, value, NULL, NULL);
  }

  const MsdagCKind kind = msdag_c_accept (parser, "return") ? MSDAG_C_RETURN
      : msdag_c_accept (parser, "break")                    ? MSDAG_C_BREAK
      : msdag_c_accept (parser, "continue")                 ? MSDAG_C_CONTINUE
                                                            : MSDAG_C_SEQUENCE;
  return msdag_c_node (parser, kind, parse_simple (parser), NULL, NULL);
}

static MsdagCNode *
parse_reads_alone (MsdagCParser *parser, const MsdagCToken *token)
{
  MsdagCNode *first = NULL, **last = &first;

  g_array_set_size (parser->scope, 0);
  g_array_set_size (parser->tree->variables, parser->n_names);
  while (token != parser->end) {
    parser->token = token;
    parser->failed = FALSE;
    if (msdag_c_find_read (parser) < 0) {
      token++;
      continue;
    }
    *last = msdag_c_parse_primary (parser);
    if (parser->failed) {
      const MsdagRange anything = msdag_range_unknown (MSDAG_C_INT);

      (*last)->parts[0] = msdag_c_constant (parser, anything);
      parser->token = token + 1;
      msdag_c_skip_brackets (parser);
    }
    last = &(*last)->next;
    token = parser->token;
  }
  return sequence (parser, first);
}

MsdagCTree
msdag_c_tree_new (const MsdagCTokens *tokens, const MsdagKernelName *names, guint n_names)
{
  const MsdagCToken *first = (const MsdagCToken *) tokens->all->data;
  g_autoptr (GArray) scope = g_array_new (FALSE, FALSE, sizeof (guint));
  MsdagCTree tree = { NULL, g_array_new (FALSE, FALSE, sizeof (MsdagCVariable)),
    g_ptr_array_new_with_free_func (g_free) };
  MsdagCParser parser = { &tree, first, first + tokens->all->len - 1, names, n_names, scope };

  for (guint i = 0; i < n_names; i++)
    add_variable (
        &parser, (MsdagCVariable){ names[i].name, names[i].value.type }, !names[i].is_hidden);
  tree.root = parse_statements (&parser);
  tree.is_whole = !parser.failed && parser.token == parser.end;
  if (!tree.is_whole)
    tree.root = parse_reads_alone (&parser, first);
  return tree;
}

void
msdag_c_tree_clear (MsdagCTree *tree)
{
  g_clear_pointer (&tree->variables, g_array_unref);
  g_clear_pointer (&tree->nodes, g_ptr_array_unref);
}
