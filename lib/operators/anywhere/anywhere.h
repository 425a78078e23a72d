/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the operators that suit any kind of value share. */
#pragma once

#include "ir/precision.h"
#include "operators/anywhere/naming.h"

#define MSDAG_REDUCE_FILE "operators/anywhere/reduce.cu"

extern const MsdagOperator msdag_sign_operators[], msdag_maths_operators[],
    msdag_complex_operators[], msdag_channel_operators[], msdag_axis_operators[],
    msdag_lookup_operators[], msdag_reduction_operators[], msdag_histogram_operators[],
    msdag_history_operators[], msdag_tensor_operators[], msdag_rename_operators[],
    msdag_take_operators[], msdag_cumsum_operators[], msdag_topk_operators[];

/* Every argument as a stage, or NULL after a failure. The array belongs to the IR. With
 * `wide` set on return, all are float64, the tables made from lists too. If one grows with `time`,
 * so are all that can be. */
MsdagStage **msdag_call_operands (MsdagCall *call, gboolean *wide);

/* Returns `x`, the argument of that name, and fails if it is complex. NULL passes through. */
MsdagStage *msdag_call_real (MsdagCall *call, MsdagStage *x);

/* `stage` as a value. Fails if its items are too large. */
const MsdagValue *msdag_call_result (MsdagCall *call, MsdagStage *stage);

/* `stage` if it is complex, and otherwise the same with an imaginary part of 0. */
MsdagStage *msdag_stage_to_complex (MsdagStage *stage);

/* A map like `source` that only moves its elements, and so keeps their type. */
MsdagStage *msdag_stage_move (MsdagStage *source, const char *role, const char *code);

/* `x` with each axis of `from` under the name at the same place in `to`; a missing axis moves as a
 * missing one. The description is not changed. */
MsdagStage *msdag_stage_rename (MsdagStage *x, const MsdagAxisList *from, const MsdagAxisList *to);

/* msdag_shape_to_string() in memory that the IR owns. */
const char *msdag_stage_shape_text (const MsdagStage *stage);
