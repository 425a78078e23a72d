/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses C's expressions. */
#include "operators/user/reach/parser.h"

#include "base/text.h"

#include <string.h>

static MsdagCNode *parse_unary (MsdagCParser *parser);

void
msdag_c_fail (MsdagCParser *parser)
{
  parser->failed = TRUE;
  parser->token = parser->end;
}

gboolean
msdag_c_accept (MsdagCParser *parser, const char *text)
{
  if (strcmp (parser->token->text, text) != 0)
    return FALSE;
  parser->token++;
  return TRUE;
}

void
msdag_c_expect (MsdagCParser *parser, const char *text)
{
  if (!msdag_c_accept (parser, text))
    msdag_c_fail (parser);
}

void
msdag_c_skip_brackets (MsdagCParser *parser)
{
  msdag_c_expect (parser, "(");
  for (int depth = 1; depth > 0 && parser->token != parser->end; parser->token++)
    depth += (*parser->token->text == '(') - (*parser->token->text == ')');
}

MsdagCNode *
msdag_c_node (MsdagCParser *parser, MsdagCKind kind, MsdagCNode *a, MsdagCNode *b, MsdagCNode *c)
{
  MsdagCNode *node = g_memdup2 (&(MsdagCNode){ kind, .parts = { a, b, c } }, sizeof *node);

  g_ptr_array_add (parser->tree->nodes, node);
  for (guint i = 0; i < G_N_ELEMENTS (node->parts); i++)
    for (const MsdagCNode *part = node->parts[i]; part != NULL; part = part->next)
      node->height = MAX (node->height, part->height + 1);
  if (node->height > MSDAG_C_MAX_DEPTH)
    msdag_c_fail (parser);
  return node;
}

MsdagCNode *
msdag_c_constant (MsdagCParser *parser, MsdagRange value)
{
  MsdagCNode *node = msdag_c_node (parser, MSDAG_C_CONSTANT, NULL, NULL, NULL);

  node->value = value;
  return node;
}

static MsdagCNode *
whole_number (MsdagCParser *parser, int number)
{
  return msdag_c_constant (parser, msdag_range_of (number, MSDAG_C_INT));
}

static MsdagCNode *
unknown (MsdagCParser *parser, MsdagCNode *list)
{
  return msdag_c_node (parser, MSDAG_C_UNKNOWN, list, NULL, NULL);
}

static MsdagCNode *
operation (MsdagCParser *parser, MsdagCKind kind, MsdagCOperator op, MsdagCNode *a, MsdagCNode *b)
{
  MsdagCNode *node = msdag_c_node (parser, kind, a, b, NULL);

  node->op = op;
  return node;
}

MsdagCNode *
msdag_c_nested (MsdagCParser *parser, MsdagCNode *(*rule) (MsdagCParser *parser))
{
  if (parser->depth >= MSDAG_C_MAX_DEPTH)
    msdag_c_fail (parser);
  if (parser->failed)
    return unknown (parser, NULL);
  parser->depth++;
  MsdagCNode *node = rule (parser);
  parser->depth--;
  return node;
}

gboolean
msdag_c_accept_type (MsdagCParser *parser, MsdagCVariable *variable)
{
  static const char *const words[] = { "const", "static", "register", "volatile", "signed",
    "unsigned", "char", "short", "int", "long", "float", "double", "size_t", "u8", "s8", "u16",
    "s16", "u32", "s32", "u64", "i64", "bool", "_Bool", NULL };
  const MsdagCToken *first = parser->token;
  gboolean is_static = FALSE, is_const = FALSE, is_bool = FALSE;

  *variable = (MsdagCVariable){ .type = MSDAG_C_INT };
  for (; g_strv_contains (words, parser->token->text); parser->token++) {
    const char *word = parser->token->text;

    if (g_str_equal (word, "float") || g_str_equal (word, "double"))
      variable->type = *word == 'f' ? MSDAG_C_FLOAT : MSDAG_C_DOUBLE;
    variable->is_unsigned |= *word == 'u' || g_str_equal (word, "size_t");
    is_static |= g_str_equal (word, "static");
    is_const |= g_str_equal (word, "const");
    is_bool |= g_str_has_suffix (word, "ool");
  }
  variable->is_lost = is_bool || (is_static && !is_const);
  return parser->token != first;
}

int
msdag_c_find_read (const MsdagCParser *parser)
{
  if (parser->token == parser->end || *parser->token[1].text != '(')
    return -1;
  for (guint i = 0; i < parser->n_names; i++)
    if (parser->names[i].is_argument && g_str_equal (parser->names[i].name, parser->token->text))
      return (int) i;
  return -1;
}

static MsdagCVariable *
variable_at (const MsdagCParser *parser, guint slot)
{
  return &g_array_index (parser->tree->variables, MsdagCVariable, slot);
}

/* The slot of the variable in sight that has this name, or -1. */
static int
find_variable (const MsdagCParser *parser, const char *name)
{
  for (guint i = parser->scope->len; i-- > 0;) {
    const guint slot = g_array_index (parser->scope, guint, i);

    if (g_str_equal (variable_at (parser, slot)->name, name))
      return (int) slot;
  }
  return -1;
}

static MsdagRange
read_number (const char *text)
{
  const gboolean is_hex = g_ascii_strncasecmp (text, "0x", 2) == 0;

  if (strpbrk (text, is_hex ? ".pP" : ".eE") == NULL)
    return msdag_range_of ((double) g_ascii_strtoull (text, NULL, 0), MSDAG_C_INT);
  return msdag_range_of (g_ascii_strtod (text, NULL),
      g_ascii_tolower (text[strlen (text) - 1]) == 'f' ? MSDAG_C_FLOAT : MSDAG_C_DOUBLE);
}

/* list = assignment ("," assignment)* */
static MsdagCNode *
parse_list (MsdagCParser *parser)
{
  MsdagCNode *first = NULL, **last = &first;

  do {
    *last = msdag_c_nested (parser, msdag_c_parse_assignment);
    last = &(*last)->next;
  } while (msdag_c_accept (parser, ","));
  return first;
}

/* call = NAME "(" list? ")" */
static MsdagCNode *
parse_call (MsdagCParser *parser)
{
  const int slot = msdag_c_find_read (parser);
  const MsdagCToken *name = parser->token;

  parser->token += 2;
  MsdagCNode *arguments = *parser->token->text == ')' ? NULL : parse_list (parser);
  msdag_c_expect (parser, ")");

  MsdagCNode *call =
      msdag_c_node (parser, slot < 0 ? MSDAG_C_CALL : MSDAG_C_READ, arguments, NULL, NULL);
  call->name = name->text;
  call->place = name->offset;
  call->slot = (guint) MAX (slot, 0);
  return call;
}

/* variable = NAME ("[" expression "]")* */
static MsdagCNode *
parse_variable (MsdagCParser *parser)
{
  const char *name = parser->token++->text;
  MsdagCNode *indices = NULL, **last = &indices;

  while (msdag_c_accept (parser, "[")) {
    *last = msdag_c_parse_expression (parser);
    last = &(*last)->next;
    msdag_c_expect (parser, "]");
  }

  const int slot = find_variable (parser, name);
  if (slot >= 0) {
    MsdagCVariable *variable = variable_at (parser, slot);
    MsdagCNode *node = msdag_c_node (parser, MSDAG_C_VARIABLE, indices, NULL, NULL);

    variable->is_lost |= (variable->rank > 0) != (indices != NULL);
    node->slot = slot;
    return node;
  }
  if (g_str_equal (name, "M_PI"))
    return msdag_c_constant (parser, msdag_range_of (G_PI, MSDAG_C_DOUBLE));
  return unknown (parser, indices);
}

/* operand = "(" anything ")" | "*"? NAME ("[" NUMBER "]")?, and returns the first token inside */
static const MsdagCToken *
skip_operand (MsdagCParser *parser)
{
  const MsdagCToken *first = parser->token;

  if (*first->text == '(') {
    msdag_c_skip_brackets (parser);
    return first + 1;
  }
  msdag_c_accept (parser, "*");
  if (parser->token != parser->end)
    parser->token++;
  if (msdag_c_accept (parser, "[") && parser->token != parser->end) {
    parser->token++;
    msdag_c_expect (parser, "]");
  }
  return first;
}

/* sizeof = "sizeof" operand, from after that word. Only an array's length has a known value, as in
 * sizeof (a) / sizeof (a[0]). */
static MsdagCNode *
parse_sizeof (MsdagCParser *parser)
{
  const MsdagCToken *name = skip_operand (parser);
  const int slot = find_variable (parser, name->text);

  if (slot < 0 || variable_at (parser, slot)->length == 0 || *name[1].text == '[' ||
      !g_str_equal (parser->token->text, "/") || !g_str_equal (parser->token[1].text, "sizeof"))
    return unknown (parser, NULL);
  parser->token += 2;

  const MsdagCToken *part = skip_operand (parser);
  const gboolean is_member = g_str_equal (part[*part->text == '*'].text, name->text);
  return is_member || variable_at (parser, slot)->rank == 1
      ? whole_number (parser, (int) variable_at (parser, slot)->length)
      : unknown (parser, NULL);
}

/* primary = NUMBER | LITERAL | sizeof | call | variable | "(" expression ")" */
MsdagCNode *
msdag_c_parse_primary (MsdagCParser *parser)
{
  const char *text = parser->token->text;

  if (g_ascii_isdigit (text[*text == '.'])) {
    parser->token++;
    return msdag_c_constant (parser, read_number (text));
  }
  if (*text == '"' || *text == '\'') {
    parser->token++;
  } else if (msdag_c_accept (parser, "sizeof")) {
    return parse_sizeof (parser);
  } else if (msdag_is_name_character (*text)) {
    return *parser->token[1].text == '(' ? parse_call (parser) : parse_variable (parser);
  } else {
    msdag_c_expect (parser, "(");
    MsdagCNode *inner = msdag_c_parse_expression (parser);
    msdag_c_expect (parser, ")");
    return inner;
  }
  return unknown (parser, NULL);
}

/* cast = "(" type ")" unary, from after the type */
static MsdagCNode *
parse_cast (MsdagCParser *parser, const MsdagCVariable *type)
{
  msdag_c_expect (parser, ")");

  MsdagCNode *operand = msdag_c_nested (parser, parse_unary);
  MsdagCNode *cast =
      msdag_c_node (parser, type->is_lost ? MSDAG_C_UNKNOWN : MSDAG_C_CAST, operand, NULL, NULL);
  cast->value.type = type->type;
  cast->is_unsigned = type->is_unsigned;
  return cast;
}

/* unary = SIGN unary | cast | primary ("++" | "--")? */
static MsdagCNode *
parse_unary (MsdagCParser *parser)
{
  static const char *const signs[] = { "+", "-", "~", "!", "++", "--", "*", "&", NULL };
  const MsdagCToken *first = parser->token;
  const char *sign = first->text;
  MsdagCVariable type;
  MsdagCNode *node;

  if (msdag_c_accept (parser, "(") && msdag_c_accept_type (parser, &type))
    return parse_cast (parser, &type);
  parser->token = first;
  if (!g_strv_contains (signs, sign)) {
    node = msdag_c_parse_primary (parser);
    sign = parser->token->text;
    if (!msdag_c_accept (parser, "++") && !msdag_c_accept (parser, "--"))
      return node;
    return operation (
        parser, MSDAG_C_POSTFIX, MSDAG_C_ADD, node, whole_number (parser, *sign == '+' ? 1 : -1));
  }

  parser->token++;
  node = msdag_c_nested (parser, parse_unary);
  if (sign[1] != '\0')
    return operation (
        parser, MSDAG_C_UPDATE, MSDAG_C_ADD, node, whole_number (parser, *sign == '+' ? 1 : -1));
  if (*sign == '-' || *sign == '~')
    return operation (parser, MSDAG_C_BINARY, MSDAG_C_SUBTRACT,
        whole_number (parser, *sign == '-' ? 0 : -1), node);
  if (*sign == '&' && node->kind == MSDAG_C_VARIABLE)
    variable_at (parser, node->slot)->is_lost = TRUE;
  if (*sign == '!')
    return msdag_c_node (parser, MSDAG_C_NOT, node, NULL, NULL);
  return *sign == '+' ? node : unknown (parser, node);
}

typedef struct {
  const char *sign;
  int binding;
  MsdagCKind kind;
  MsdagCOperator op;
} Binary;

static const Binary *
find_binary (const char *text, gsize length)
{
  static const Binary binaries[] = { { "||", 1, MSDAG_C_OR }, { "&&", 2, MSDAG_C_AND },
    { "|", 3, MSDAG_C_BINARY, MSDAG_C_BIT_OR }, { "^", 4, MSDAG_C_BINARY, MSDAG_C_BIT_XOR },
    { "&", 5, MSDAG_C_BINARY, MSDAG_C_BIT_AND }, { "==", 6, MSDAG_C_BINARY, MSDAG_C_EQUAL },
    { "!=", 6, MSDAG_C_BINARY, MSDAG_C_UNEQUAL }, { "<", 7, MSDAG_C_BINARY, MSDAG_C_LESS },
    { "<=", 7, MSDAG_C_BINARY, MSDAG_C_AT_MOST }, { ">", 7, MSDAG_C_BINARY, MSDAG_C_GREATER },
    { ">=", 7, MSDAG_C_BINARY, MSDAG_C_AT_LEAST }, { "<<", 8, MSDAG_C_BINARY, MSDAG_C_SHIFT_LEFT },
    { ">>", 8, MSDAG_C_BINARY, MSDAG_C_SHIFT_RIGHT }, { "+", 9, MSDAG_C_BINARY, MSDAG_C_ADD },
    { "-", 9, MSDAG_C_BINARY, MSDAG_C_SUBTRACT }, { "*", 10, MSDAG_C_BINARY, MSDAG_C_MULTIPLY },
    { "/", 10, MSDAG_C_BINARY, MSDAG_C_DIVIDE }, { "%", 10, MSDAG_C_BINARY, MSDAG_C_REMAINDER } };

  for (guint i = 0; i < G_N_ELEMENTS (binaries); i++)
    if (strlen (binaries[i].sign) == length && strncmp (text, binaries[i].sign, length) == 0)
      return &binaries[i];
  return NULL;
}

/* binary = unary (SIGN binary)*, with signs that bind tighter than `above`, from the left */
static MsdagCNode *
parse_binary (MsdagCParser *parser, int above)
{
  MsdagCNode *left = parse_unary (parser);

  for (;;) {
    const Binary *binary = find_binary (parser->token->text, strlen (parser->token->text));

    if (binary == NULL || binary->binding <= above)
      return left;
    parser->token++;
    left =
        operation (parser, binary->kind, binary->op, left, parse_binary (parser, binary->binding));
  }
}

/* assignment = binary ("?" expression ":" assignment | SIGN? "=" assignment)? */
MsdagCNode *
msdag_c_parse_assignment (MsdagCParser *parser)
{
  MsdagCNode *left = parse_binary (parser, 0);
  const char *sign = parser->token->text;

  if (msdag_c_accept (parser, "?")) {
    MsdagCNode *chosen = msdag_c_parse_expression (parser);

    msdag_c_expect (parser, ":");
    return msdag_c_node (
        parser, MSDAG_C_CHOICE, left, chosen, msdag_c_nested (parser, msdag_c_parse_assignment));
  }
  if (!g_str_has_suffix (sign, "="))
    return left;

  const Binary *binary = find_binary (sign, strlen (sign) - 1);
  parser->token++;
  return operation (parser, binary != NULL ? MSDAG_C_UPDATE : MSDAG_C_ASSIGN,
      binary != NULL ? binary->op : MSDAG_C_ADD, left,
      msdag_c_nested (parser, msdag_c_parse_assignment));
}

/* expression = list */
MsdagCNode *
msdag_c_parse_expression (MsdagCParser *parser)
{
  MsdagCNode *list = parse_list (parser);

  return list->next == NULL ? list : msdag_c_node (parser, MSDAG_C_SEQUENCE, list, NULL, NULL);
}
