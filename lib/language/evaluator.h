/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the evaluator's files share. */
#pragma once

#include "language/program.h"
#include "operators/site.h"

typedef struct MsdagEvaluator {
  MsdagIr *ir;
  MsdagOperand *globals;
  GArray *stack;          /* MsdagOperand */
  GHashTable *strings;    /* the value of each string step */
  GHashTable *successors; /* see MsdagCallSite */
  gboolean updates;       /* some kernel works in place */
  guint nodes;
  guint counted_stages;
  guint operators_running;
  gint64 constants; /* numbers in lists and tables, less an allowance for loaded ones */
  gsize kernel_bytes;
  guint callers_named;
  GError *error;
} MsdagEvaluator;

/* Each of these fails with `error` set and the caret at `place`. */

/* Counts what a built-in operator has made against the limits. */
gboolean msdag_evaluator_admit (
    MsdagEvaluator *evaluator, const MsdagOperator *op, const MsdagValue *value, MsdagPlace place);
/* Likewise, `count` more numbers in lists and tables. */
gboolean msdag_evaluator_add_constants (MsdagEvaluator *evaluator, gint64 count, MsdagPlace place);
/* The list of `members`, which are numbers or lists. */
const MsdagValue *msdag_evaluator_join (
    MsdagEvaluator *evaluator, const MsdagOperand *members, guint count, MsdagPlace place);
/* Adds the statement's output. `condition` has no value without a `when`. */
gboolean msdag_evaluator_add_output (MsdagEvaluator *evaluator, const MsdagStatement *statement,
    MsdagOperand operand, MsdagOperand condition, MsdagPlace place);
