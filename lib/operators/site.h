/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the evaluator tells the msdag_call functions about one call. An operator looks here only
 * for what those do not give, such as the place of the call or the names of its arguments. */
#pragma once

#include "base/place.h"
#include "operators/operator.h"

#define MSDAG_NEEDS_UNPACK                                                                         \
  "the input is raw bytes; say what they hold, as in unpack(in, 'cu8', rate=2.4e6), or put a "     \
  "decoder or a parser before the element"

/* A value, and where the user wrote it. */
typedef struct {
  const MsdagValue *value;
  MsdagPlace place;
} MsdagOperand;

typedef struct MsdagCallSite {
  const char *const *names; /* of the operator's formal arguments, with NULL at the end */
  MsdagOperand *operands;   /* one for each formal argument, then those of `...` */
  guint n_operands;
  MsdagPlace place;
  const char *inside; /* the built-in that the user called, if this call is a part of it */

  /* The evaluator's side of msdag_call_operator(). It sets call->error on failure. */
  const MsdagValue *(*call_built_in) (
      MsdagCall *call, const char *name, const MsdagOperand *arguments, guint count);
  gpointer evaluator;
  /* From each stage that a kernel has updated in place to the stage that its name now means. */
  GHashTable *successors;
  gboolean allow_code;
} MsdagCallSite;

/* Fails with the caret on operand n. */
void msdag_call_fail_nth (MsdagCall *call, MsdagError code, guint n, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
