/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the parser's files share. The first error sticks, and from then on the token is the end of
 * the text, so every rule returns without looking for errors. */
#pragma once

#include "language/lexer.h"
#include "language/program.h"

typedef struct {
  MsdagProgram *program;
  MsdagLexer lexer;
  MsdagToken token;
  guint last_end; /* where the token before it ended */
  guint depth;
  gboolean piped; /* the next primary follows a `|` */
  GError *error;
} MsdagParser;

MsdagParser msdag_parser_start (MsdagProgram *program);
void msdag_parser_advance (MsdagParser *parser);
MsdagToken msdag_parser_peek (const MsdagParser *parser);
/* Passes over the sign or word if it is next. */
gboolean msdag_parser_accept (MsdagParser *parser, const char *text);
/* The same, also at the start of the next line. */
gboolean msdag_parser_at_line_start (MsdagParser *parser, const char *text);
void msdag_parser_expect (MsdagParser *parser, const char *sign);
/* Expects the bracket that closes the one at `open`. */
void msdag_parser_close (MsdagParser *parser, guint open);
/* The text of a name or a string, which `what` describes. "" after an error. */
const char *msdag_parser_take (MsdagParser *parser, MsdagTokenKind kind, const char *what);

void msdag_parser_fail (MsdagParser *parser, guint offset, MsdagError code, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
/* Fails on the token: "expected `what`, but found ...". */
void msdag_parser_reject (MsdagParser *parser, const char *what);

void msdag_parser_emit (MsdagParser *parser, MsdagStep step);
MsdagCode msdag_parse_expression (MsdagParser *parser);
/* Takes the name of a def or a kernel, and gives the statement its routine. */
MsdagRoutine *msdag_parse_routine_name (MsdagParser *parser, MsdagStatement *statement);
void msdag_parse_formals_in_brackets (MsdagParser *parser, MsdagRoutine *routine);
/* What follows their keywords. */
void msdag_parse_kernel (MsdagParser *parser, MsdagStatement *statement);
void msdag_parse_cuda (MsdagParser *parser, MsdagStatement *statement);
void msdag_parser_add_formal (MsdagParser *parser, MsdagRoutine *routine, MsdagFormal formal);
