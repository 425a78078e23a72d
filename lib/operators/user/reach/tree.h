/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A kernel's body as a tree, with as much of C as decides its offsets. */
#pragma once

#include "operators/user/reach/offsets.h"
#include "operators/user/reach/tokens.h"

/* With the meaning of their `parts`, of which a statement's may be NULL. */
typedef enum {
  MSDAG_C_CONSTANT,
  MSDAG_C_VARIABLE, /* for an array, the list of its indices */
  MSDAG_C_UNKNOWN,  /* a list that is worked out, for a value that is not known */
  MSDAG_C_CAST,     /* operand */
  MSDAG_C_BINARY,   /* left, right */
  MSDAG_C_AND,      /* left, right */
  MSDAG_C_OR,       /* left, right */
  MSDAG_C_NOT,      /* operand */
  MSDAG_C_CHOICE,   /* condition, if so, if not: both ?: and if */
  MSDAG_C_ASSIGN,   /* target, value */
  MSDAG_C_UPDATE,   /* target, operand: += and its like, and ++ in front */
  MSDAG_C_POSTFIX,  /* the same, with the old value as its result */
  MSDAG_C_CALL,     /* the list of arguments */
  MSDAG_C_READ,     /* the same */
  MSDAG_C_SEQUENCE, /* a list, whose last is the result: a block, or commas */
  MSDAG_C_DECLARE,  /* the list of its first values */
  MSDAG_C_LOOP,     /* condition, body, step */
  MSDAG_C_DO,       /* condition, body */
  MSDAG_C_SWITCH,   /* value, body */
  MSDAG_C_CASE,
  MSDAG_C_BREAK,
  MSDAG_C_CONTINUE,
  MSDAG_C_RETURN, /* value */
} MsdagCKind;

typedef struct MsdagCNode {
  MsdagCKind kind;
  MsdagCOperator op;
  MsdagRange value; /* of a constant; of a cast, only the type */
  guint slot;       /* of a variable, or of the argument that is read */
  guint place;      /* in the body */
  guint height;
  gboolean is_unsigned; /* of a cast */
  const char *name;     /* of a function */
  struct MsdagCNode *parts[3], *next;
} MsdagCNode;

typedef struct {
  const char *name;
  MsdagCType type;
  gboolean is_unsigned;
  guint rank;       /* of an array; one range stands for all its elements */
  guint length;     /* along its first axis, or 0 if that is not known */
  gboolean is_lost; /* it may change through a pointer */
} MsdagCVariable;

typedef struct {
  MsdagCNode *root;
  GArray *variables; /* MsdagCVariable; first those of the given names */
  GPtrArray *nodes;
  gboolean is_whole;
} MsdagCTree;

/* Of a body with other C, or with a mistake, the tree is not whole: it has only the reads, and
 * knows no name. */
MsdagCTree msdag_c_tree_new (
    const MsdagCTokens *tokens, const MsdagKernelName *names, guint n_names);
void msdag_c_tree_clear (MsdagCTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagCTree, msdag_c_tree_clear)
