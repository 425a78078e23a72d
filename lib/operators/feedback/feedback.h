/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the evaluator needs to call `previous` on a node that has no value yet. */
#pragma once

#include "operators/operator.h"

/* A stream that can stand in for `node` as the argument of `previous`. It has the node's shape,
 * rate and description, but none of its numbers. A node without t gets the input's rate. */
MsdagStage *msdag_feedback_stand_in (MsdagStage *node);
/* Whether `previous` would give the same kind of value for both. */
gboolean msdag_feedback_is_alike (const MsdagStage *a, const MsdagStage *b);
/* Makes `previous`, which that operator has returned, follow `node` in place of its argument. */
void msdag_feedback_connect (MsdagStage *previous, MsdagStage *node);
