/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the evaluator's files share. */
#pragma once

#include "language/program.h"
#include "operators/site.h"

/* The stages that one call of an operator has made. */
typedef struct {
  guint first_stage, end_stage;
  const char *name; /* of what the user called */
  MsdagPlace place;
} MsdagOrigin;

typedef struct MsdagEvaluator {
  MsdagIr *ir;
  MsdagOperand *globals;
  GArray *stack;          /* MsdagOperand */
  GHashTable *strings;    /* the value of each string step */
  GHashTable *successors; /* see MsdagCallSite */
  GHashTable *guesses;    /* the stages that come from a stand-in: see rounds.h */
  GArray *origins;        /* MsdagOrigin */
  gboolean updates;       /* some kernel works in place */
  gboolean allow_code;
  guint nodes;
  guint counted_stages;
  guint operators_running;
  gint64 constants; /* numbers in lists and tables, less an allowance for loaded ones */
  gsize kernel_bytes;
  guint callers_named;
  guint64 steps;      /* run so far */
  guint trials;       /* how many rounds are running, one inside another, that may guess wrongly */
  guint blind_trials; /* those of them in which some node has no stand-in */
  guint unknowns;     /* results that were unknown in those rounds */
  gboolean has_cycles;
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
/* The same for members that are all strings; otherwise NULL, and no error. */
const MsdagValue *msdag_evaluator_join_strings (
    MsdagEvaluator *evaluator, const MsdagOperand *members, guint count);
/* Once all statements have run, looks at what lies inside cycles. */
gboolean msdag_evaluator_check_cycles (MsdagEvaluator *evaluator);
/* Gives a value to `in` and to each `input` statement, whose inputs must suit each other. */
gboolean msdag_evaluator_bind_inputs (MsdagEvaluator *evaluator, const MsdagProgram *program);
/* Adds the statement's output. `condition` has no value without a `when`. */
gboolean msdag_evaluator_add_output (MsdagEvaluator *evaluator, const MsdagStatement *statement,
    MsdagOperand operand, MsdagOperand condition, MsdagPlace place);
/* Adds the output of a `meta` statement, once `out` is known. */
gboolean msdag_evaluator_add_meta (
    MsdagEvaluator *evaluator, const MsdagStatement *statement, MsdagOperand operand);
