/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ways to show a plan. Each appends to `out`. */
#pragma once

#include "formats/spec.h"
#include "passes/plan.h"

/* "cuda" and "cpu", by MsdagBackend. NULL at the end. */
extern const char *const msdag_backend_names[];

void msdag_view_plan_text (GString *out, const MsdagPlan *plan);
void msdag_view_plan_json (GString *out, const MsdagPlan *plan, const char *const *warnings);
void msdag_view_plan_dot (GString *out, const MsdagPlan *plan);
/* This one also takes a plan that has been through only some of the passes. */
void msdag_view_plan_stages (GString *out, const MsdagPlan *plan);

/* "batch", "ring" and so on. */
const char *msdag_view_array_kind (const MsdagArray *array);
/* The user's name for the stage's node, if it has one, and its role. */
char *msdag_view_stage_label (const MsdagStage *stage);
