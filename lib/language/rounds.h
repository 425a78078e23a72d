/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Evaluates statements that call `previous` on a node which has no value yet.
 *
 * They run in rounds. In the first, such a node is unknown, and an operator that cannot do without
 * it gives an unknown result. In each later round, a stand-in has the shape and the rate that the
 * node had in the round before. When those no longer change, each `previous` is connected to its
 * node. What earlier rounds made reaches no output. */
#pragma once

#include "language/evaluator.h"

typedef struct MsdagRounds MsdagRounds;

/* The end of the shortest run of statements from `first` in which none refers past it. */
guint msdag_statements_find_end (const GArray *statements, guint first);

/* Begins the first round of that run. The statements put their values in `slots`. */
MsdagRounds *msdag_rounds_begin (
    MsdagEvaluator *evaluator, const GArray *statements, const MsdagOperand *slots);
/* Ends a round. If no other is needed, or after an error, it frees `self` and returns FALSE. */
gboolean msdag_rounds_repeat (MsdagRounds *self);

/* For a step that looks ahead. The value of a name in this round: */
const MsdagValue *msdag_rounds_get_stand_in (const MsdagRounds *self, const MsdagStep *name);
/* The result of an equal call in this round, or NULL. Then `keep` is given the call's own. */
const MsdagValue *msdag_rounds_find_call (
    const MsdagRounds *self, const MsdagStep *step, const MsdagOperand *arguments);
void msdag_rounds_keep_call (
    MsdagRounds *self, const MsdagStep *step, const MsdagOperand *arguments, MsdagOperand result);

/* Lowers a call during a round. If it fails for want of a node, the result is unknown. */
const MsdagValue *msdag_rounds_try_operator (MsdagEvaluator *evaluator, MsdagCall *call);
