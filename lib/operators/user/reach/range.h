/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* C's arithmetic on ranges of numbers. A result holds every value that the operation could give. */
#pragma once

#include <glib.h>

/* In the order of C's conversions. */
typedef enum {
  MSDAG_C_INT,
  MSDAG_C_FLOAT,
  MSDAG_C_DOUBLE,
} MsdagCType;

typedef enum {
  MSDAG_RANGE_EXACT,   /* both ends are constants of the code */
  MSDAG_RANGE_BOUNDED, /* made from constants alone, but an end may never be reached */
  MSDAG_RANGE_LOOSE,   /* likewise, and far off: from a long loop, or from all columns of a table */
  MSDAG_RANGE_VARIES,  /* with the data, a param or the place */
} MsdagCertainty;

typedef struct {
  double lo, hi;
  MsdagCType type;
  MsdagCertainty certainty;
} MsdagRange;

typedef enum {
  MSDAG_C_MULTIPLY,
  MSDAG_C_DIVIDE,
  MSDAG_C_REMAINDER,
  MSDAG_C_ADD,
  MSDAG_C_SUBTRACT,
  MSDAG_C_SHIFT_LEFT,
  MSDAG_C_SHIFT_RIGHT,
  MSDAG_C_BIT_AND,
  MSDAG_C_BIT_XOR,
  MSDAG_C_BIT_OR,
  /* The comparisons: */
  MSDAG_C_LESS,
  MSDAG_C_AT_MOST,
  MSDAG_C_GREATER,
  MSDAG_C_AT_LEAST,
  MSDAG_C_EQUAL,
  MSDAG_C_UNEQUAL,
} MsdagCOperator;

MsdagRange msdag_range_of (double number, MsdagCType type);
MsdagRange msdag_range_unknown (MsdagCType type);
MsdagRange msdag_range_convert (MsdagRange range, MsdagCType type);
/* What is one or the other. */
MsdagRange msdag_range_join (MsdagRange a, MsdagRange b);
MsdagRange msdag_range_apply (MsdagCOperator op, MsdagRange a, MsdagRange b);
/* A function of C's maths, by name. Any other is unknown. */
MsdagRange msdag_range_call (const char *name, const MsdagRange *arguments, guint count);

/* The comparison that holds where this one does not, and the one with its operands swapped. */
MsdagCOperator msdag_comparison_negate (MsdagCOperator op);
MsdagCOperator msdag_comparison_mirror (MsdagCOperator op);
/* The part of `a` for which the comparison with `b` can hold. */
MsdagRange msdag_range_narrow (MsdagCOperator op, MsdagRange a, MsdagRange b);
