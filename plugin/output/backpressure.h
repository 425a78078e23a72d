/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How far upstream may run ahead of the source pads. All calls are under the queues' lock. */
#pragma once

#include "output/queues.h"

/* Notes that downstream took a job at `now`. */
void msdag_backpressure_count_job (MsdagQueue *queue, GstClockTime now);
/* A queue that upstream must wait for, or NULL. */
MsdagQueue *msdag_backpressure_find_full (
    const MsdagQueues *queues, const MsdagCompiledGraph *compiled);
