/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of a spectrum, for the operators that are made of several. */
#pragma once

#include "operators/operator.h"

#define MSDAG_FRAMES_CODE "operators/frames/frames.cu"

extern const MsdagOperator msdag_frame_operators[], msdag_spectrum_operators[];

/* `window` has a weight for each n. */
MsdagStage *msdag_frames_weigh (MsdagStage *frames, const double *window);
/* Cuts or pads each frame to `size` and transforms it, with NumPy's scaling. */
MsdagStage *msdag_frames_transform (MsdagStage *frames, MsdagFftKind kind, int size);
/* Moves bin 0 to the middle. */
MsdagStage *msdag_frames_centre (MsdagStage *spectrum);
