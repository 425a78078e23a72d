/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the cycles that carried stages make. Reads alone never make one. */
#pragma once

#include "ir/ir.h"

/* The stage that gives a stage with t its items, if no read says how many; otherwise NULL. */
MsdagStage *msdag_stage_get_pacer (const MsdagStage *stage);

/* By stage id, a number that the stages of one cycle share, counted from 1; or 0 outside any.
 * Cycles that touch count as one.
 *
 * `ordered`, unless it is NULL, gets every stage. A cycle's stages are neighbours there, in the
 * order that they had, and come after all that they depend on and before all that depends on them.
 */
guint *msdag_ir_find_cycles (const MsdagIr *ir, GPtrArray *ordered);
