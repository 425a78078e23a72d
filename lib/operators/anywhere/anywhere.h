/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the operators that suit any kind of value share. */
#pragma once

#include "operators/operator.h"

extern const MsdagOperator msdag_sign_operators[], msdag_maths_operators[],
    msdag_complex_operators[], msdag_channel_operators[], msdag_tensor_operators[];

/* Every argument as a stage, or NULL after a failure. The array belongs to the IR. With
 * `wide` set on return, all are float64, the tables made from lists too. */
MsdagStage **msdag_call_operands (MsdagCall *call, gboolean *wide);

/* `stage` if it is complex, and otherwise the same with an imaginary part of 0. */
MsdagStage *msdag_stage_to_complex (MsdagStage *stage);

/* A map like `source` that only moves its elements, and so keeps their type. */
MsdagStage *msdag_stage_move (MsdagStage *source, const char *role, const char *code);

/* The axes that a list lies along. */
MsdagShape msdag_list_shape (const MsdagList *list);

/* msdag_shape_to_string() in memory that the IR owns. */
const char *msdag_stage_shape_text (const MsdagStage *stage);
