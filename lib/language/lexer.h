/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a graph's text into tokens. A lexer is a plain value: copy it to look ahead. */
#pragma once

#include <glib.h>

typedef enum {
  MSDAG_TOKEN_END,
  MSDAG_TOKEN_BREAK, /* a `;`, or a newline that ends a statement */
  MSDAG_TOKEN_NAME,
  MSDAG_TOKEN_NUMBER,
  MSDAG_TOKEN_STRING,
  MSDAG_TOKEN_SIGN,
  MSDAG_TOKEN_STRAY, /* a character with no meaning */
  MSDAG_TOKEN_BAD,   /* see `problem` */
} MsdagTokenKind;

typedef struct {
  MsdagTokenKind kind;
  guint offset;
  const char *text; /* not terminated; a string's is without its quotes */
  guint length;
  double number;
  const char *problem;
} MsdagToken;

typedef struct {
  const char *text;
  const char *next;
  guint brackets;     /* open ( and [ */
  gboolean continues; /* the last token cannot end a statement */
} MsdagLexer;

MsdagLexer msdag_lexer_start (const char *text);
MsdagToken msdag_lexer_next (MsdagLexer *lexer);

/* After a `{`, passes over C code and the matching `}`. FALSE if there is none. */
gboolean msdag_lexer_skip_c (MsdagLexer *lexer);

/* Whether the token is this sign or name. */
gboolean msdag_token_is (const MsdagToken *token, const char *text);

/* Spaces of any script and invisible characters, which come with text pasted from web pages. */
gboolean msdag_is_blank (gunichar c);
