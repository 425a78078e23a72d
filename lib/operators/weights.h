/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of rows whose members may be params. */
#pragma once

#include "operators/operator.h"

/* A flat list counts as one row, and a number as a list of one. */
typedef struct {
  int rank, rows, columns;
  const double *numbers; /* row by row; NULL if they are not all constant */
  MsdagStage *stage;     /* then this has them */
} MsdagWeights;

/* A list, or a list of rows, of real constants, params and arithmetic among them. */
MsdagWeights msdag_call_weights (MsdagCall *call, const char *argument);
/* A float32 stage with the rows counted along `down`, and the columns along `across`. */
MsdagStage *msdag_weights_to_stage (
    MsdagIr *ir, const MsdagWeights *weights, MsdagAxis down, MsdagAxis across);

/* How deep a value is as a list, with its lengths and its axis; rank 0 for anything else. Unlike a
 * constant list, a stage has no `numbers`. */
MsdagList msdag_value_get_extent (const MsdagValue *value);
/* A stage without t, marked as a list of this rank. Its shape alone cannot tell [k] from k. */
const MsdagValue *msdag_value_stage_list (MsdagStage *stage, int rank);
