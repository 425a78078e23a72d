/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the parsers of C's statements and expressions share. After a failure the token is the end of
 * the text, so every rule returns without looking for one. */
#pragma once

#include "operators/user/reach/tree.h"

/* Of the rules that are running, and of a tree. Both are walked by recursion. */
#define MSDAG_C_MAX_DEPTH 200

typedef struct {
  MsdagCTree *tree;
  const MsdagCToken *token, *end;
  const MsdagKernelName *names;
  guint n_names;
  GArray *scope; /* the slots of the variables in sight, the innermost last */
  guint depth;
  gboolean failed;
} MsdagCParser;

void msdag_c_fail (MsdagCParser *parser);
gboolean msdag_c_accept (MsdagCParser *parser, const char *text);
void msdag_c_expect (MsdagCParser *parser, const char *text);
/* Passes over the brackets that open here, with all that is in them. */
void msdag_c_skip_brackets (MsdagCParser *parser);
MsdagCNode *msdag_c_node (
    MsdagCParser *parser, MsdagCKind kind, MsdagCNode *a, MsdagCNode *b, MsdagCNode *c);
MsdagCNode *msdag_c_constant (MsdagCParser *parser, MsdagRange value);
/* Every recursion of the grammar passes through here. */
MsdagCNode *msdag_c_nested (MsdagCParser *parser, MsdagCNode *(*rule) (MsdagCParser *parser));

/* Passes over the words of a type, if any are next. */
gboolean msdag_c_accept_type (MsdagCParser *parser, MsdagCVariable *variable);
/* The slot of the argument that is read here, or -1. */
int msdag_c_find_read (const MsdagCParser *parser);
MsdagCNode *msdag_c_parse_primary (MsdagCParser *parser);
MsdagCNode *msdag_c_parse_assignment (MsdagCParser *parser);
MsdagCNode *msdag_c_parse_expression (MsdagCParser *parser);
