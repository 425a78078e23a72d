/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of a spectrum, for the operators that are made of several. */
#pragma once

#include "operators/anywhere/naming.h"

#define MSDAG_FRAMES_CODE "operators/frames/frames.cu"
#define MSDAG_MAX_FRAME_SIZE (1 << 24)

extern const MsdagOperator msdag_frame_operators[], msdag_fourier_operators[],
    msdag_overlap_operators[], msdag_hold_operators[], msdag_channelize_operators[],
    msdag_spectrum_operators[];

/* The axes that `over` names. Without it they are n, or else y and x. `f` is the argument of that
 * name, and may be NULL once the call has failed. */
MsdagAxisList msdag_frames_get_axes (MsdagCall *call, const MsdagStage *f);
/* A signal that is not in frames. */
MsdagStage *msdag_frames_get_samples (MsdagCall *call, const char *argument);
/* Defines DEPTH, and UNROLLING for a loop of that length in which each of the reads runs. */
void msdag_frames_define_loop (MsdagStage *stage, int depth);

/* `window` has a weight for each place along `axis`. */
MsdagStage *msdag_frames_weigh (MsdagStage *frames, MsdagAxis axis, const double *window);
/* Cuts or pads each frame to `size` and transforms it along n, with NumPy's scaling. `real`
 * frames give one-sided spectra. */
MsdagStage *msdag_frames_transform (MsdagStage *frames, int size, gboolean real);
/* The frames of `size` that have these spectra. */
MsdagStage *msdag_frames_invert (MsdagStage *spectra, int size, gboolean real);
/* Moves bin 0 to the middle of `axis`. */
MsdagStage *msdag_frames_centre (MsdagStage *spectrum, MsdagAxis axis);
