/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sum of each block of a picture. Those at the right and at the bottom may be cut short. */
#pragma once

#include "ir/ir.h"

/* The side of the largest block that one thread adds up at once. */
#define MSDAG_SMALL_BLOCK 4

MsdagStage *msdag_sum_blocks (MsdagStage *image, int rows, int columns);
/* The same for small squares, as a filter, so that each kind of device has its own way. */
MsdagStage *msdag_sum_squares (MsdagStage *image, int side);
