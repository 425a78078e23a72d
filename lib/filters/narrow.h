/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holds a picture in integers, where that loses nothing. A CPU's vector has room for four times as
 * many bytes as floats, a GPU saves conversions, and sums of integers are exact. */
#pragma once

#include "ir/ir.h"

/* The value is `stage` over `levels`. If that is 0, it is `stage` itself. */
typedef struct {
  MsdagStage *stage;
  int levels;
} MsdagNarrow;

/* The smallest type that holds 0 to `levels`. */
MsdagType msdag_narrow_type (int levels);
/* The value's levels, if the integers come before it and so cost nothing; otherwise 0. */
int msdag_narrow_levels_at_hand (const MsdagStage *value);
/* The value as integers of at most 16 bits, if it is known to be made of such. */
MsdagNarrow msdag_narrow (MsdagStage *value);
/* The way back. */
MsdagStage *msdag_widen (MsdagNarrow narrow);
/* If `stage` turns values that were made from integers into levels, it now reads those integers. */
void msdag_narrow_skip_floats (MsdagStage *stage);
