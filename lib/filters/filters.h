/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The algorithms behind filter stages. */
#pragma once

#include "ir/ir.h"

/* Makes the stages that compute `filter`, and returns the last. With `in_lines` they suit line
 * buffers, and otherwise a GPU's windows in registers. */
MsdagStage *msdag_filter_expand (const MsdagStage *filter, gboolean in_lines);
