/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the tests of plans and of the engine share. */
#pragma once

#include "passes/plan.h"

/* NULL with `error` set if planning fails; the graph itself must be right. */
MsdagPlan *try_plan (
    const char *graph, const char *input, MsdagPlanOptions options, GError **error);
MsdagPlan *make_plan (const char *graph, const char *input, MsdagPlanOptions options);
MsdagPlan *make_interlaced_plan (
    const char *graph, const char *input, MsdagInterlacing interlacing, MsdagPlanOptions options);
