/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Convolution along time. */
#pragma once

#include "ir/ir.h"

/* Which part of the full convolution with K taps is kept. */
typedef enum {
  MSDAG_FIR_CAUSAL, /* from its start, and as long as the signal */
  MSDAG_FIR_SAME,   /* as long as that, but from element (K - 1) / 2, rounded down */
  MSDAG_FIR_FULL,
} MsdagFirMode;

/* Of a list that lies along c or n. */
static inline int
msdag_fir_count_taps (const MsdagStage *taps)
{
  return MAX (MAX (taps->shape.c, taps->shape.n), 1);
}

/* Filters with real or complex taps, and keeps every `step`-th result. */
MsdagStage *msdag_fir_build (MsdagStage *x, MsdagStage *taps, int step, MsdagFirMode mode);
/* Raises the rate `up` times, filters with `up` times the taps, and keeps every `down`-th result.
 * The two are in lowest terms, and their product fits 32 bits. */
MsdagStage *msdag_fir_build_polyphase (
    MsdagStage *x, const double *taps, int count, int up, int down, MsdagFirMode mode);
