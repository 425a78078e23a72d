/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Convolution along time by FFT, for long filters. */
#pragma once

#include "ir/ir.h"

/* Whether it should filter `x`, where every `step`-th result is kept. */
gboolean msdag_fir_suits_fft (const MsdagStage *x, const MsdagStage *taps, int step);
/* Completes a group whose one read is the signal, and which defines AHEAD and PASSES_END. */
void msdag_fir_use_fft (MsdagStage *stage, MsdagStage *taps, int step);
