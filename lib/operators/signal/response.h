/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The taps that a user gives to `fir`, made to suit the signal. */
#pragma once

#include "operators/operator.h"
#include "operators/signal/fir.h"

/* Checks the argument `taps` against the channels of `x`. Taps from a recording at another rate are
 * resampled. NULL after a failure. */
MsdagStage *msdag_response_get (
    MsdagCall *call, const MsdagStage *x, MsdagFirMode mode, MsdagFirWindow *window);
/* Fails on the argument `taps` if there are too many. */
gboolean msdag_response_check_count (MsdagCall *call, double count);
