/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a plan as one text, which both back ends compile. */
#pragma once

#include "passes/plan.h"

/* A kernel that does nothing, to be a launch graph's root. */
#define MSDAG_FORK_KERNEL "fork_branches"

char *msdag_generate_source (const MsdagPlan *plan);
/* A kernel's name in that text. */
char *msdag_generate_kernel_name (const MsdagPlan *plan, guint kernel);
/* How many groups of how many threads a full batch of this kernel can keep busy. */
void msdag_generate_extent (const MsdagPlan *plan, guint kernel, gint64 *groups, guint *threads);
