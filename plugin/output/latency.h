/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latency that the element adds: processing, `batch-timeout` and lookahead.
 *
 * Only waits for jobs count as processing. If compiling counted, a live stream would stay that much
 * later for ever. */
#pragma once

#include <stdatomic.h>

#include "program/compiled.h"

typedef struct {
  atomic_bool live;                /* a latency query has found that upstream is live */
  _Atomic GstClockTime processing; /* the time that is allowed for a batch */

  /* Only the task of `src` uses these. */
  guint overruns;             /* jobs in a row that took longer than allowed */
  GstClockTime least_overrun; /* the time that the quickest of them took */
} MsdagLatency;

void msdag_latency_reset (MsdagLatency *latency);
/* The latency of the output of this name. While `compiled` is NULL, it is estimated from the
 * settings. */
GstClockTime msdag_latency_get (const MsdagLatency *latency, const MsdagCompiledGraph *compiled,
    const char *output, const MsdagSettings *settings);
/* Notes how long a job kept the task waiting. If several in a row took longer than allowed, this
 * raises the allowance and returns TRUE. */
gboolean msdag_latency_observe (
    MsdagLatency *latency, GstClockTime batch_timeout, GstClockTime wait);
