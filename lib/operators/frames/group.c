/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The "Frames and spectra" section of the reference. */
#include "operators/frames/frames.h"

static const MsdagOperator *const tables[] = { msdag_frame_operators, msdag_fourier_operators,
  msdag_overlap_operators, msdag_hold_operators, msdag_channelize_operators,
  msdag_spectrum_operators, NULL };

const MsdagOperatorGroup msdag_frames_operators = { "Frames and spectra", tables };
