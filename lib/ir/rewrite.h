/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds a value again from another source. The stages that exist do not change. */
#pragma once

#include "ir/ir.h"

/* The input that `value` is, apart from moves in space and time; or NULL. */
MsdagGraphInput *msdag_stage_find_moved_input (const MsdagStage *value);

/* Computes some function of each pixel. */
typedef MsdagStage *MsdagPixelFunction (MsdagStage *pixels, gconstpointer data);

/* That function of `value`, a moved input, given `start`, the same function of the input itself.
 * The moves are repeated on `start`, and `function` is applied only to what they fill in. */
MsdagStage *msdag_stage_repeat_moves (
    const MsdagStage *value, MsdagStage *start, MsdagPixelFunction *function, gconstpointer data);

/* Whether to follow read k of a stage. */
typedef gboolean MsdagReadTest (const MsdagStage *stage, guint k);

/* Sets `reached`, by id, for `value` and all that it is made from, through the reads that `follows`
 * allows, or with NULL through all. */
void msdag_stage_mark_sources (const MsdagStage *value, MsdagReadTest *follows, gboolean *reached);

/* Whether some path from `source` to `value` takes each pixel on its own, or only moves it. */
gboolean msdag_stage_is_pointwise_of (const MsdagStage *value, const MsdagStage *source);

/* `value` as it would be with `to` in place of `from`, which has the same shape and pace. An opaque
 * stage, and a group that `runs_once`, is never repeated, so it goes on reading `from`. */
MsdagStage *msdag_stage_substitute (MsdagStage *value, const MsdagStage *from, MsdagStage *to);
