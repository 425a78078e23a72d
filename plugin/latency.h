/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latency that the element reports: processing, `batch-timeout` and framing. */
#pragma once

#include "types.h"

typedef struct {
  atomic_bool live;                /* a latency query has found upstream to be */
  _Atomic GstClockTime processing; /* what is allowed for a batch */
  guint overruns;                  /* in a row; the `src` task's own, as is the next */
  GstClockTime least_overrun;
} MsdagLatency;

void msdag_latency_reset (MsdagLatency *latency);
gboolean msdag_latency_answer (MsdagOutlet *outlet, GstQuery *query);
/* Has the pipeline ask again, if it is live. */
void msdag_latency_review (MsdagBin *self);
/* Notes how long a job kept the task waiting, and allows more if that is always too long. */
void msdag_latency_observe (MsdagBin *self, const MsdagSetup *setup, GstClockTime wait);
