/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads params: their declarations in a graph, and their values in "level=0.3, gain=2". */
#include "language/params.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "language/parser.h"

#include <math.h>
#include <string.h>

static gboolean
check_range (const MsdagParam *param, double value, MsdagPlace place, GError **error)
{
  char low[G_ASCII_DTOSTR_BUF_SIZE], high[G_ASCII_DTOSTR_BUF_SIZE];

  return (value >= param->low && value <= param->high) ||
      msdag_place_fail (place, error, MSDAG_ERROR_GRAPH, "the param '%s' must lie in %s .. %s",
          param->name, g_ascii_formatd (low, sizeof low, "%.12g", param->low),
          g_ascii_formatd (high, sizeof high, "%.12g", param->high));
}

static gboolean
declare (
    const MsdagProgram *program, const MsdagStatement *statement, MsdagParam *param, GError **error)
{
  *param = (MsdagParam){ statement->name, 0, -INFINITY, INFINITY };
  if (!msdag_program_evaluate_number (program, statement->value, &param->value, error) ||
      !msdag_program_evaluate_number (program, statement->low, &param->low, error) ||
      !msdag_program_evaluate_number (program, statement->high, &param->high, error))
    return FALSE;
  if (param->low > param->high)
    return msdag_place_fail (msdag_program_place (program, statement->low.offset), error,
        MSDAG_ERROR_GRAPH, "this range is empty; write the lower end first");
  return check_range (
      param, param->value, msdag_program_place (program, statement->value.offset), error);
}

gboolean
msdag_params_collect (const MsdagProgram *program, GArray *params, GError **error)
{
  for (guint i = 0; i < program->statements->len; i++) {
    const MsdagStatement *statement = msdag_statement_at (program->statements, i);
    MsdagParam param;

    if (statement->kind != MSDAG_STATEMENT_PARAM)
      continue;
    if (params->len == MSDAG_MAX_NODES)
      return msdag_place_fail (msdag_program_place (program, statement->offset), error,
          MSDAG_ERROR_LIMIT, MSDAG_TOO_MANY_NODES);
    if (!declare (program, statement, &param, error))
      return FALSE;
    g_array_append_val (params, param);
  }
  return TRUE;
}

/* The param's place, or -1 after an error. */
static int
parse_name (MsdagParser *parser, const MsdagParam *params, guint n_params)
{
  guint offset = parser->token.offset;
  MsdagSuggestion suggestion = { msdag_parser_take (parser, MSDAG_TOKEN_NAME, "a param's name") };
  g_autoptr (GString) known = NULL;

  for (guint i = 0; i < n_params; i++)
    if (strcmp (params[i].name, suggestion.word) == 0)
      return (int) i;

  known = g_string_new (n_params > 0 ? "the graph has " : "the graph has none");
  for (guint i = 0; i < n_params; i++) {
    msdag_suggestion_offer (&suggestion, params[i].name);
    if (i < 10)
      g_string_append_printf (known, "%s'%s'", i > 0 ? ", " : "", params[i].name);
  }
  if (suggestion.best != NULL)
    g_string_printf (known, "did you mean '%s'?", suggestion.best);
  else if (n_params > 10)
    g_string_append (known, " and more");
  msdag_parser_fail (
      parser, offset, MSDAG_ERROR_GRAPH, "unknown param '%s'; %s", suggestion.word, known->str);
  return -1;
}

/* setting = NAME "=" ("-" | "+")? NUMBER */
static void
parse_setting (MsdagParser *parser, const MsdagParam *params, guint n_params, double *values)
{
  int i = parse_name (parser, params, n_params);
  gboolean negative;
  MsdagPlace place;

  msdag_parser_expect (parser, "=");
  place = msdag_program_place (parser->program, parser->token.offset);
  negative = !msdag_parser_accept (parser, "+") && msdag_parser_accept (parser, "-");
  if (parser->token.kind != MSDAG_TOKEN_NUMBER) {
    msdag_parser_reject (parser, "a number");
    return;
  }
  values[i] = negative ? -parser->token.number : parser->token.number;
  check_range (&params[i], values[i], place, &parser->error);
  msdag_parser_advance (parser);
}

/* settings = (setting | "," | BREAK)* END */
static void
parse_settings (MsdagParser *parser, const MsdagParam *params, guint n_params, double *values)
{
  while (parser->error == NULL && parser->token.kind != MSDAG_TOKEN_END) {
    if (parser->token.kind == MSDAG_TOKEN_BREAK)
      msdag_parser_advance (parser);
    else if (!msdag_parser_accept (parser, ","))
      parse_setting (parser, params, n_params, values);
  }
}

gboolean
msdag_graph_read_params (const MsdagGraph *graph, const char *text, double *values, GError **error)
{
  guint n_params;
  const MsdagParam *params = msdag_graph_get_params (graph, &n_params);
  char *decoded = msdag_text_decode ((const guint8 *) text, text ? strlen (text) : 0, error);
  g_autofree double *changed = g_memdup2 (values, n_params * sizeof *values);
  MsdagProgram *program;
  MsdagParser parser;

  if (decoded == NULL)
    return FALSE;
  program = msdag_program_new (decoded, "<params>");
  parser = msdag_parser_start (program);
  parse_settings (&parser, params, n_params, changed);
  msdag_program_free (program);
  if (parser.error != NULL) {
    g_propagate_error (error, parser.error);
    return FALSE;
  }
  for (guint i = 0; i < n_params; i++)
    values[i] = changed[i];
  return TRUE;
}
