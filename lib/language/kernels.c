/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses the statements that bring in the user's own code: `kernel` and `cuda`. */
#include "base/text.h"
#include "language/parser.h"
#include "operators/user/user.h"

#include <string.h>

#define MAX_CUDA_FILE (4 << 20)

static gpointer
keep_new (MsdagParser *parser, gsize size)
{
  return msdag_program_keep (parser->program, g_malloc0 (size));
}

static void
refuse_code (MsdagParser *parser, const MsdagStatement *statement, const char *keyword)
{
  if (!parser->program->allow_code)
    msdag_parser_fail (parser, statement->offset, MSDAG_ERROR_GRAPH,
        "'%s' runs the graph's own code, which allow-code=false refuses", keyword);
}

/* Takes the kernel's name. */
static MsdagRoutine *
add_kernel (MsdagParser *parser, MsdagStatement *statement,
    const MsdagValue *(*lower) (MsdagCall *call), gconstpointer data)
{
  MsdagOperator *op = keep_new (parser, sizeof *op);
  MsdagRoutine *routine = msdag_parse_routine_name (parser, statement);

  *op = (MsdagOperator){ routine->name, .lower = lower, .data = data };
  routine->op = op;
  return routine;
}

/* options = (NAME "=" expression)*, each of `names` at most once */
static void
parse_options (MsdagParser *parser, MsdagRoutine *routine, const char *const *names)
{
  guint first = routine->formals->len;

  for (guint i = 0; names[i] != NULL; i++)
    msdag_parser_add_formal (
        parser, routine, (MsdagFormal){ names[i], routine->offset, .optional = TRUE });
  while (parser->token.kind == MSDAG_TOKEN_NAME) {
    guint offset = parser->token.offset;
    const char *word = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "an option");
    g_autofree char *name = g_strconcat (word, "=", NULL);
    g_autofree char *all = g_strjoinv (" ", (char **) names);
    int i = msdag_routine_find_formal (routine, name);

    if (i < (int) first || msdag_code_exists (msdag_routine_formal (routine, i)->fallback)) {
      msdag_parser_fail (parser, offset, MSDAG_ERROR_GRAPH,
          "unknown or repeated option '%s'; here there may be one each of %s", word, all);
      return;
    }
    msdag_parser_expect (parser, "=");
    msdag_routine_formal (routine, i)->fallback = msdag_parse_expression (parser);
  }
}

/* C code with the blanks and minus signs of a web page made plain. */
static const char *
keep_code (MsdagParser *parser, const char *code, const char *end)
{
  GString *plain = g_string_sized_new (end - code);

  for (; code < end; code = g_utf8_next_char (code)) {
    gunichar c = g_utf8_get_char (code);
    g_string_append_unichar (plain, c == 0x2212 ? '-' : c >= 0x80 && msdag_is_blank (c) ? ' ' : c);
  }
  return msdag_program_keep (parser->program, g_string_free (plain, FALSE));
}

/* c_body = "{" C "}" */
static void
parse_c_body (MsdagParser *parser, MsdagPortableKernel *kernel)
{
  const char *start;

  if (!msdag_parser_at_line_start (parser, "{")) {
    msdag_parser_reject (parser, "'{' and the kernel's C code");
    return;
  }
  start = parser->lexer.next;
  kernel->place = msdag_program_place (parser->program, parser->token.offset + 1);
  if (!msdag_lexer_skip_c (&parser->lexer)) {
    msdag_parser_fail (
        parser, parser->token.offset, MSDAG_ERROR_GRAPH, "this '{' has no matching '}'");
    return;
  }
  kernel->body = keep_code (parser, start, parser->lexer.next - 1);
  if (strstr (kernel->body, "return") == NULL)
    msdag_parser_fail (parser, parser->token.offset, MSDAG_ERROR_GRAPH,
        "a kernel must return its output element, as in 'return src(0, 0);'");
  msdag_parser_advance (parser);
}

/* kernel = "kernel" NAME "(" formals ")" options c_body */
void
msdag_parse_kernel (MsdagParser *parser, MsdagStatement *statement)
{
  MsdagPortableKernel *kernel = keep_new (parser, sizeof *kernel);
  MsdagRoutine *routine;

  refuse_code (parser, statement, "kernel");
  routine = add_kernel (parser, statement, msdag_portable_lower, kernel);
  msdag_parse_formals_in_brackets (parser, routine);
  kernel->n_arguments = routine->n_given;
  if (kernel->n_arguments == 0)
    msdag_parser_fail (parser, routine->offset, MSDAG_ERROR_GRAPH,
        "a kernel needs an argument, whose shape its result takes");
  parse_options (parser, routine, (const char *[]){ MSDAG_OPTION_REACH, NULL });
  parse_c_body (parser, kernel);
}

/* When a parameter's operand is worked out: shapes may use what the call gives, and expressions may
 * use both. */
typedef enum {
  TURN_GIVEN,
  TURN_SHAPE,
  TURN_EXPRESSION,
  TURN_NEVER,
} Turn;

typedef struct {
  MsdagCudaParameter parameter;
  MsdagCode code;
  Turn turn;
} Declared;

/* scalar_type = NAME+ */
static const MsdagScalarType *
parse_scalar_type (MsdagParser *parser)
{
  guint offset = parser->token.offset;
  g_autoptr (GString) name = g_string_new (msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a type"));

  while (parser->token.kind == MSDAG_TOKEN_NAME)
    g_string_append_printf (name, " %s", msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a type"));
  for (const MsdagScalarType *type = msdag_scalar_types; type->name != NULL; type++)
    if (strcmp (type->name, name->str) == 0)
      return type;
  msdag_parser_fail (parser, offset, MSDAG_ERROR_GRAPH,
      "unknown type '%s'; a number has a C type such as int, size_t or float, and an array is "
      "declared like 'read f32', with read, write, update or state",
      name->str);
  return NULL;
}

static const MsdagElementType *
parse_element_type (MsdagParser *parser)
{
  for (const MsdagElementType *type = msdag_element_types; type->name != NULL; type++)
    if (msdag_parser_accept (parser, type->name))
      return type;
  msdag_parser_reject (parser, "an element type: u8, s8, u16, s16, u32, s32, f32 or f64");
  return NULL;
}

static const char *const shape_formals[] = { "like", "y", "x", "c", "n" };

static MsdagRoutine *
add_shape_routine (MsdagParser *parser)
{
  MsdagRoutine *routine = msdag_program_add_routine (parser->program, "shape", 0);

  routine->op = &msdag_shape_operator;
  routine->n_given = routine->n_slots = G_N_ELEMENTS (shape_formals);
  for (guint i = 0; i < routine->n_given; i++)
    msdag_parser_add_formal (parser, routine, (MsdagFormal){ shape_formals[i], .optional = TRUE });
  return routine;
}

/* lengths = "[" NAME "=" expression ("," NAME "=" expression)* "]" */
static void
parse_lengths (MsdagParser *parser, MsdagStep *call)
{
  guint open = parser->token.offset;

  if (!msdag_parser_accept (parser, "["))
    return;
  do {
    MsdagLabel *label = &call->labels[call->count++];
    label->offset = parser->token.offset;
    label->name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "an axis, as in [n=256]");
    msdag_parser_expect (parser, "=");
    msdag_parse_expression (parser);
  } while (call->count < G_N_ELEMENTS (shape_formals) && msdag_parser_accept (parser, ","));
  msdag_parser_close (parser, open);
}

/* shape = ("like" NAME)? lengths?, but not neither */
static MsdagCode
parse_shape (MsdagParser *parser)
{
  MsdagCode code = { parser->program->steps->len, .offset = parser->token.offset };
  MsdagStep call = { MSDAG_STEP_CALL, .offset = code.offset, .text = "shape",
    .labels = keep_new (parser, G_N_ELEMENTS (shape_formals) * sizeof (MsdagLabel)),
    .routine = add_shape_routine (parser) };

  if (msdag_parser_accept (parser, "like")) {
    MsdagStep like = { MSDAG_STEP_NAME, .offset = parser->token.offset };
    like.text = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "an array's name");
    msdag_parser_emit (parser, like);
    call.labels[call.count++] = (MsdagLabel){ "like", like.offset };
  }
  parse_lengths (parser, &call);
  if (call.count == 0)
    msdag_parser_reject (parser, "the array's shape, such as 'like src' or '[n=256]'");
  msdag_parser_emit (parser, call);
  code.end = parser->program->steps->len;
  return code;
}

/* Passes over the next word if it is among `words`, which are for the kinds from `first` on. */
static gboolean
accept_kind (MsdagParser *parser, const char *const *words, int first, MsdagParameterKind *kind)
{
  for (int i = 0; words[i] != NULL; i++) {
    if (msdag_parser_accept (parser, words[i])) {
      *kind = first + i;
      return TRUE;
    }
  }
  return FALSE;
}

/* named = NAME ":" (("read" | "update") element_type | ("write" | "state") element_type shape
 *                   | scalar_type ("=" expression)?) */
static void
parse_named (MsdagParser *parser, Declared *declared)
{
  static const char *const accesses[] = { "read", "update", "write", "state", NULL };
  MsdagCudaParameter *parameter = &declared->parameter;

  parameter->name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a name");
  msdag_parser_expect (parser, ":");
  if (!accept_kind (parser, accesses, MSDAG_PARAMETER_READ, &parameter->kind)) {
    parameter->scalar = parse_scalar_type (parser);
    if (msdag_parser_accept (parser, "="))
      declared->code = msdag_parse_expression (parser);
    return;
  }
  parameter->element = parse_element_type (parser);
  if (parameter->kind == MSDAG_PARAMETER_WRITE || parameter->kind == MSDAG_PARAMETER_STATE) {
    declared->code = parse_shape (parser);
    declared->turn = TURN_SHAPE;
  }
}

/* parameter = named | (("pitch" | "count" | "length") "(" NAME ")" | expression) ":" scalar_type */
static Declared
parse_parameter (MsdagParser *parser)
{
  static const char *const measures[] = { "pitch", "count", "length", NULL };
  Declared declared = { { MSDAG_PARAMETER_NUMBER, .offset = parser->token.offset } };
  MsdagToken next = msdag_parser_peek (parser);

  if (parser->token.kind == MSDAG_TOKEN_NAME && msdag_token_is (&next, ":")) {
    parse_named (parser, &declared);
    return declared;
  }
  if (msdag_token_is (&next, "(") &&
      accept_kind (parser, measures, MSDAG_PARAMETER_PITCH, &declared.parameter.kind)) {
    msdag_parser_advance (parser);
    declared.parameter.name = msdag_parser_take (parser, MSDAG_TOKEN_NAME, "an array's name");
    msdag_parser_close (parser, next.offset);
    declared.turn = TURN_NEVER;
  } else {
    declared.code = msdag_parse_expression (parser);
    declared.turn = TURN_EXPRESSION;
  }
  if (!msdag_parser_accept (parser, ":"))
    msdag_parser_reject (parser, "':' and a type, as in 'src: read f32' or 'width(src): int'");
  declared.parameter.scalar = parse_scalar_type (parser);
  return declared;
}

static void
add_operands (MsdagParser *parser, MsdagRoutine *routine, GArray *all, Turn turn)
{
  for (guint i = 0; i < all->len; i++) {
    Declared *declared = &g_array_index (all, Declared, i);
    MsdagCudaParameter *parameter = &declared->parameter;

    if (declared->turn != turn)
      continue;
    parameter->operand = routine->formals->len;
    msdag_parser_add_formal (parser, routine,
        (MsdagFormal){ parameter->name ? parameter->name : "", parameter->offset, declared->code });
  }
}

/* parameters = "(" parameter ("," parameter)* ")" */
static void
parse_parameters (MsdagParser *parser, MsdagRoutine *routine, MsdagCudaKernel *kernel)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Declared));
  guint open = parser->token.offset;

  msdag_parser_expect (parser, "(");
  do {
    Declared declared = parse_parameter (parser);
    g_array_append_val (all, declared);
  } while (all->len < MSDAG_MAX_FORMALS && msdag_parser_accept (parser, ","));
  msdag_parser_close (parser, open);

  add_operands (parser, routine, all, TURN_GIVEN);
  routine->n_given = routine->formals->len;
  add_operands (parser, routine, all, TURN_SHAPE);
  add_operands (parser, routine, all, TURN_EXPRESSION);
  kernel->n_parameters = all->len;
  kernel->parameters = keep_new (parser, all->len * sizeof (MsdagCudaParameter));
  for (guint i = 0; i < all->len; i++)
    kernel->parameters[i] = g_array_index (all, Declared, i).parameter;
}

static void
find_measured_array (
    MsdagParser *parser, const MsdagCudaKernel *kernel, MsdagCudaParameter *measure)
{
  for (guint i = 0; i < kernel->n_parameters; i++) {
    if (kernel->parameters[i].element && strcmp (kernel->parameters[i].name, measure->name) == 0) {
      measure->operand = i;
      return;
    }
  }
  msdag_parser_fail (parser, measure->offset, MSDAG_ERROR_GRAPH, "'%s' has no array named '%s'",
      kernel->name, measure->name);
}

static void
check_parameters (MsdagParser *parser, MsdagRoutine *routine, const MsdagCudaKernel *kernel)
{
  guint written = 0;

  for (guint i = 0; i < kernel->n_parameters; i++) {
    MsdagCudaParameter *parameter = &kernel->parameters[i];

    routine->effects.updates |= parameter->kind == MSDAG_PARAMETER_UPDATE;
    if (parameter->kind > MSDAG_PARAMETER_NUMBER)
      find_measured_array (parser, kernel, parameter);
    if (parameter->kind == MSDAG_PARAMETER_WRITE && ++written > 1)
      msdag_parser_fail (parser, parameter->offset, MSDAG_ERROR_GRAPH,
          "a call has one result, so only one array can be 'write'; make this one 'update', and "
          "pass it a node such as 0 * src");
  }
  if (written == 0 && !routine->effects.updates)
    msdag_parser_fail (parser, routine->offset, MSDAG_ERROR_GRAPH,
        "'%s' has no result; one of its arrays must be 'write' or 'update'", kernel->name);
}

static void
read_file (MsdagParser *parser, MsdagCudaKernel *kernel, const char *file, guint offset)
{
  const char *folder = g_path_is_absolute (file) ? "" : parser->program->source.folder;
  g_autoptr (GError) error = NULL;
  g_autofree char *code = NULL;

  kernel->path = msdag_program_keep (parser->program, g_build_filename (folder, file, NULL));
  code = msdag_text_load (kernel->path, MAX_CUDA_FILE, &error);
  if (code != NULL)
    kernel->code = keep_code (parser, code, code + strlen (code));
  else
    msdag_parser_fail (parser, offset, error->code, "%s", error->message);
}

/* cuda = "cuda" STRING NAME parameters options */
void
msdag_parse_cuda (MsdagParser *parser, MsdagStatement *statement)
{
  static const char *const options[] = { MSDAG_OPTION_GRID, MSDAG_OPTION_BLOCK, MSDAG_OPTION_SHARED,
    NULL };
  MsdagCudaKernel *kernel = keep_new (parser, sizeof *kernel);
  guint file_offset = parser->token.offset;
  MsdagRoutine *routine;
  const char *file;

  refuse_code (parser, statement, "cuda");
  file = msdag_parser_take (parser, MSDAG_TOKEN_STRING, "the kernel's file in quotes");
  routine = add_kernel (parser, statement, msdag_cuda_kernel_lower, kernel);
  kernel->name = routine->name;
  kernel->place = msdag_program_place (parser->program, routine->offset);
  parse_parameters (parser, routine, kernel);
  parse_options (parser, routine, options);
  if (parser->error == NULL)
    check_parameters (parser, routine, kernel);
  if (parser->error == NULL)
    read_file (parser, kernel, file, file_offset);
}
