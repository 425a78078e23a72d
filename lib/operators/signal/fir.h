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

typedef struct {
  int ahead; /* how far past an output's own time its first tap lies */
  gboolean plays_tail;
} MsdagFirWindow;

static inline MsdagFirWindow
msdag_fir_get_window (int count, MsdagFirMode mode)
{
  return (MsdagFirWindow){ mode == MSDAG_FIR_SAME ? (count - 1) / 2 : 0, mode == MSDAG_FIR_FULL };
}

/* Taps are a list along c or n, or a table along y and x with a row for each channel. */
static inline int
msdag_fir_count_taps (const MsdagStage *taps)
{
  return MAX (MAX (taps->shape.c, taps->shape.n), MAX (taps->shape.x, 1));
}

static inline int
msdag_fir_count_rows (const MsdagStage *taps)
{
  return MAX (taps->shape.y, 1);
}

/* Of the result, but for complex taps. One channel goes through every row. */
static inline MsdagShape
msdag_fir_get_shape (const MsdagStage *x, const MsdagStage *taps)
{
  MsdagShape shape = x->shape;

  shape.c = taps->shape.y > 1 ? taps->shape.y : shape.c;
  return shape;
}

static inline void
msdag_fir_read_taps (MsdagStage *stage, MsdagStage *taps)
{
  MsdagRead *read = msdag_stage_read (stage, taps);

  if (taps->shape.y || taps->shape.x)
    read->y = read->x = MSDAG_ALL;
}

/* Filters with real or complex taps, and keeps every `step`-th result. */
MsdagStage *msdag_fir_build (MsdagStage *x, MsdagStage *taps, int step, MsdagFirMode mode);
MsdagStage *msdag_fir_build_window (
    MsdagStage *x, MsdagStage *taps, int step, MsdagFirWindow window);
/* Raises the rate `up` times, filters with `up` times the taps, and keeps every `down`-th result.
 * The two are in lowest terms, and their product fits 32 bits. */
MsdagStage *msdag_fir_build_polyphase (
    MsdagStage *x, const double *taps, int count, int up, int down, MsdagFirMode mode);
