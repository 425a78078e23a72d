/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Group stages that work along some axes of a value, a tile at a time.
 *
 * Each place on the other axes is a line. Lines count on through the items of a batch, so short
 * ones fill a tile too. A tile has LANES neighbouring lines, and SPAN places of each; a line of
 * LENGTH places is cut into PIECES. An item has LINES lines. The cuts depend on the shape alone.
 *
 * Code that has the variables `line` and `place` says LOCATE to declare the indices of that
 * element, and `own`, the line's number within its item. ACROSS is 1 if neighbouring threads should
 * take neighbouring lines, and 0 if they should take neighbouring places. */
#pragma once

#include "operators/anywhere/naming.h"

/* How many lines of `x` a tile needs, to be read in long runs of memory. */
int msdag_tiles_count_lanes (const MsdagStage *x, guint axes);

/* A group stage like `x`, with `x` as read 0 and the names above. */
MsdagStage *msdag_tiles_new (MsdagStage *x, guint axes, const char *role, int lanes, int span);
/* Makes its result a list of `length` along n for each line, with the lines along c. */
void msdag_tiles_make_lists (MsdagStage *stage, guint axes, int length);
/* Code for the number of the line of `x` that the current indices are on. */
const char *msdag_tiles_write_line (const MsdagStage *x, guint axes);
