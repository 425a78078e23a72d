/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters over any one or two axes. Their algorithms know only y and x, so other axes take those
 * names on the way in, and get their own back on the way out. */
#pragma once

#include "operators/anywhere/naming.h"

typedef struct {
  MsdagStage *value; /* the argument `x` */
  int count;         /* of the window's axes */
  gboolean mixes_channels;
  MsdagAxis down;         /* with two axes, the name that the one named first takes: y or x */
  MsdagAxis across;       /* likewise for the last, or the only one */
  MsdagAxisList from, to; /* swaps, so the same renaming leads there and back */
} MsdagFilterWindow;

/* From the arguments `x` and `over`. Without `over`, the window lies along y and x of an image, and
 * otherwise along every axis but c. FALSE with the call failed. */
gboolean msdag_filter_window_get (MsdagCall *call, MsdagFilterWindow *window);

/* A filter of the renamed value, which covers `rows` places down and `columns` across. */
MsdagStage *msdag_filter_window_new_stage (const MsdagFilterWindow *window, const char *role,
    MsdagFilterDetails details, int rows, int columns);
/* The complete `filter`, with the axes of the window's value. */
const MsdagValue *msdag_filter_window_finish (const MsdagFilterWindow *window, MsdagStage *filter);
/* Both steps, for a window that reaches `details.radius` along each of its axes. */
const MsdagValue *msdag_filter_window_apply (
    const MsdagFilterWindow *window, const char *role, MsdagFilterDetails details);
