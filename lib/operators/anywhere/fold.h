/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Works a pointwise function out on the host, where its operands allow that. */
#pragma once

#include "operators/operator.h"

/* The function, of one to three numbers. */
typedef double MsdagFold (const double *args);

/* The result as a number or a list. NULL unless the operands are numbers, and lists of one shape.
 */
const MsdagValue *msdag_fold_constants (MsdagCall *call, MsdagFold *fold);
/* A stage that the host computes once for a batch. NULL unless each operand is one number for a
 * batch. `operands` ends with NULL. */
MsdagStage *msdag_fold_uniforms (
    MsdagIr *ir, const char *role, MsdagFold *fold, MsdagStage **operands);
