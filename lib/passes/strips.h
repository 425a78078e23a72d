/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A kernel with line buffers makes a frame in strips of columns, so that its windows stay in a
 * core's cache. codegen/lines.cu does the same arithmetic when it runs. */
#pragma once

#include "passes/plan.h"

/* Strips begin at multiples of this. */
#define MSDAG_STRIP_STEP 64
/* Windows lie on the stack of whichever thread runs the kernel. */
#define MSDAG_MOST_WINDOW_BYTES (192 * 1024)
#define MSDAG_MOST_WINDOWS 16

/* From `begin` up to `end`. */
typedef struct {
  int begin, end;
} MsdagColumns;

/* Whether the stage can be computed a row at a time. */
gboolean msdag_stage_has_lines (const MsdagStage *stage);
/* The most strips that a frame of the kernel's stage may be cut into. */
int msdag_strips_most (const MsdagStage *kernel_stage);
/* A kernel's `strips`: the fewest that keep its windows small. */
int msdag_strips_choose (const MsdagPlan *plan, const MsdagKernel *kernel);
MsdagColumns msdag_strip_columns (const MsdagStage *kernel_stage, int strips, int strip);

/* The columns that a window has for those of a strip. They may pass the edges of its frame. */
MsdagColumns msdag_window_columns (const MsdagWindow *window, MsdagColumns strip);
/* The elements from one channel of a row to the next. */
int msdag_window_pitch (const MsdagWindow *window, int strips);
gint64 msdag_window_bytes (const MsdagWindow *window, const MsdagStage *stage, int strips);
/* The same for all of a kernel's windows. */
gint64 msdag_kernel_window_bytes (const MsdagPlan *plan, const MsdagKernel *kernel, int strips);
/* How many rows before its first a kernel must start, to fill its windows. */
int msdag_kernel_lead_in (const MsdagPlan *plan, const MsdagKernel *kernel);
