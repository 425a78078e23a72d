/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Second-order sections whose settings are params, and glide when those change. Each setting is a
 * stage of one number without t. */
#pragma once

#include "ir/ir.h"
#include "operators/signal/design.h"

MsdagStage *msdag_glide_build_tuned (MsdagStage *x, const MsdagPrototype *prototype, MsdagStage *hz,
    MsdagStage *q, MsdagStage *gain, gboolean steady);
/* `coefficients` are b and then a, three of each. */
MsdagStage *msdag_glide_build_written (
    MsdagStage *x, MsdagStage *const coefficients[6], gboolean steady);
