/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the reach of one call of a portable kernel. */
#pragma once

#include "operators/operator.h"
#include "operators/user/reach/offsets.h"
#include "operators/user/user.h"

/* Follows the body with these `sources` as its arguments. */
MsdagKernelRun msdag_portable_follow (MsdagCall *call, MsdagStage *const *sources);
/* Far enough for every constant offset, and at least what the kernel states. Fails where an offset
 * would be clamped that the user has not agreed to. */
int msdag_portable_choose_reach (MsdagCall *call, const GArray *offsets, gboolean is_image);
/* Where that byte of the body stands in the graph's text. */
MsdagPlace msdag_portable_place (const MsdagPortableKernel *kernel, guint offset);
/* Whether the body knows this name as a place or a size, and not as that image. */
gboolean msdag_portable_is_coordinate (const char *name, const MsdagStage *source);
