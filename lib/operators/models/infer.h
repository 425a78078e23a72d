/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `infer` is three stages: a map that writes x as the model takes it, an opaque stage that runs the
 * model, and a map that reads one output. The opaque stage holds every output, as 32-bit words. So
 * calls with the same x and file differ only in the last stage, and the rest is merged. */
#pragma once

#include "models/fitting.h"
#include "operators/operator.h"

/* How x goes into the model. */
typedef struct {
  MsdagStage *x;
  MsdagTensor tensor; /* the model's input, with every length filled in */
  gboolean has_batch;
  const char *order; /* the axes of x, from the model's outermost to its innermost */
  int pictures;      /* if x is several pictures along n, how many; otherwise 0 */
} MsdagModelInput;

/* infer.c. Whether it is such an opaque stage. */
gboolean msdag_stage_runs_model (const MsdagStage *stage);

/* input.c. Fails, with both shapes, if x does not suit the model. */
gboolean msdag_model_input_match (
    MsdagCall *call, const MsdagModel *model, MsdagStage *x, MsdagModelInput *input);
MsdagStage *msdag_model_input_write (const MsdagModelInput *input);

/* result.c. `words` is the opaque stage: a row of words along n, for each picture along c. NULL
 * after a failure. */
MsdagStage *msdag_model_result_read (MsdagCall *call, const MsdagModelInput *input,
    const MsdagFittedOutput *output, MsdagStage *words);

/* elements.c: between the graph's floats and a model's type of element. */
MsdagStage *msdag_model_encode (MsdagStage *floats, MsdagOnnxType type);
/* Makes `stage` the element number `index`, which is code, of the output that starts `offset` bytes
 * into row `row` of its read 0, as a float. */
void msdag_model_decode (
    MsdagStage *stage, MsdagOnnxType type, gsize offset, const char *row, const char *index);
