/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Counting, for the operators that are made of histograms. */
#pragma once

#include "ir/ir.h"

#define MSDAG_MAX_BINS 65536

/* A picture cut into `count` by `count` tiles. Past its edge, they hold its mirror image. With a
 * count of 0 it is one piece, and its histogram has no axis of tiles. */
typedef struct {
  int count, width, height;
} MsdagTiling;

/* `bins` has a bin, or -1, for each element. The result counts them along n, for each channel and
 * part of z. Tiles lie along x, row by row. */
MsdagStage *msdag_count_in_tiles (MsdagStage *bins, int n_bins, MsdagType type, MsdagTiling tiling);
