/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds how far a portable kernel reads, by following its C with a range for each variable. */
#pragma once

#include "operators/user/reach/range.h"

/* A name that the body starts with. A later one hides an earlier one. */
typedef struct {
  const char *name;
  MsdagRange value;
  gboolean is_argument; /* so `name (...)` reads it */
  gboolean is_hidden;   /* so `name` alone is not its value */
  guint n_offsets;      /* how many of a read's numbers move it */
} MsdagKernelName;

/* One offset of one read, over all the times that the read runs. */
typedef struct {
  guint place; /* in the body */
  MsdagRange range;
} MsdagOffset;

typedef struct {
  GArray *offsets; /* MsdagOffset. What cannot be followed has a range without bounds. */
  /* If constants alone decide every loop, offset and channel: where in the body each loop begins,
   * as guint, in order. Otherwise NULL. */
  GArray *fixed_loops;
  guint operations; /* with `fixed_loops`, about how many one element takes */
} MsdagKernelRun;

MsdagKernelRun msdag_kernel_follow (const char *body, const MsdagKernelName *names, guint n_names);
void msdag_kernel_run_clear (MsdagKernelRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MsdagKernelRun, msdag_kernel_run_clear)
