/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Float32 values that have a float64 form, for the readers that need one: a phase that grows with
 * `time`, and the result of a recursive filter on its way into the next. */
#pragma once

#include "ir/stage.h"

/* Derives the precision of a stage from its reads. Its code must suit float64 as well as float32,
 * and name its type REAL if it names it at all. */
void msdag_precision_follow (MsdagStage *stage);
/* Makes such a stage compute in float64, whatever type it stores. */
void msdag_precision_compute_wide (MsdagStage *stage);
/* The float64 form of a complete stage, or the stage itself if it has none. */
MsdagStage *msdag_precision_widen (MsdagStage *stage);
