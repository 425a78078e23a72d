/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the files of the signal operators share. */
#pragma once

#include "operators/operator.h"

#define MSDAG_NEEDS_FRAMES                                                                         \
  "this needs frames of samples, but gets one sample at a time; put frames(size) before it"

extern const MsdagOperator msdag_signal_byte_operators[], msdag_signal_fir_operators[],
    msdag_signal_iir_operators[], msdag_signal_shift_operators[];

/* A number for a message, the same in every locale. */
const char *msdag_signal_text (MsdagIr *ir, double number);

/* A frequency between 0 and half the rate of `x`, as a fraction of that rate. `x` may be NULL once
 * the call has failed. */
double msdag_signal_get_edge (MsdagCall *call, const char *argument, const MsdagStage *x);
/* A signal that has the axis n. */
MsdagStage *msdag_signal_get_frames (MsdagCall *call, const char *argument);
/* Fails unless an item of this shape is within MSDAG_MAX_ITEM_ELEMENTS. */
gboolean msdag_signal_check_size (MsdagCall *call, const char *argument, MsdagShape shape);
/* A map with the shape that `x` and the real argument `other` stretch to, and no code yet. */
MsdagStage *msdag_signal_combine (
    MsdagCall *call, MsdagStage *x, const char *argument, MsdagStage *other);

/* The size of each part when `total` is cut into as few equal parts of at most `most` as can be. */
int msdag_signal_share (int total, int most);
