/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A schedule as a picture. */
#pragma once

#include "schedule/schedule.h"

/* Appends an SVG document. Each stream's row is named `lane` and its number. */
void msdag_gantt_draw (GString *out, const MsdagTaskGraph *graph, const MsdagSchedule *schedule,
    const char *title, const char *lane);
