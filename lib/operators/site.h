/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the evaluator tells the msdag_call functions about one call. Operators do not look here. */
#pragma once

#include "language/program.h"

#define MSDAG_NEEDS_UNPACK                                                                         \
  "the input is raw bytes; say what they hold, as in unpack(in, 'cu8', rate=2.4e6), or put a "     \
  "decoder or a parser before the element"

/* A value, and where the user wrote it. */
typedef struct {
  const MsdagValue *value;
  MsdagPlace place;
} MsdagOperand;

typedef struct MsdagCallSite {
  struct MsdagEvaluator *evaluator;
  const MsdagRoutine *routine;
  MsdagOperand *operands; /* one for each formal, then those of `...` */
  guint n_operands;
  MsdagPlace place;
  const char *inside; /* the built-in that the user called, if this call is a part of it */
} MsdagCallSite;

/* Fails with the caret on operand n. */
void msdag_call_fail_nth (MsdagCall *call, MsdagError code, guint n, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
