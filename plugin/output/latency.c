/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latency that the element adds: processing, `batch-timeout` and lookahead. */
#include "output/latency.h"

#define LEAST_PROCESSING (5 * GST_MSECOND)
#define MOST_PROCESSING GST_SECOND
#define OVERRUNS_TO_RAISE 4

void
msdag_latency_reset (MsdagLatency *latency)
{
  latency->live = FALSE;
  latency->processing = LEAST_PROCESSING;
  latency->overruns = 0;
}

GstClockTime
msdag_latency_get (const MsdagLatency *latency, const MsdagCompiledGraph *compiled,
    const char *output, const MsdagSettings *settings)
{
  GstClockTime sum = latency->processing;

  if (!compiled)
    return sum + MIN (settings->batch_timeout, MSDAG_LONGEST_BATCH_TIMEOUT);

  int index = msdag_compiled_graph_find_output (compiled, output);
  if (index >= 0)
    sum += msdag_period_times (compiled->input.period, compiled->outputs[index].lookahead);
  return sum + compiled->batch_timeout;
}

gboolean
msdag_latency_observe (MsdagLatency *latency, GstClockTime batch_timeout, GstClockTime wait)
{
  if (wait <= latency->processing + batch_timeout) {
    latency->overruns = 0;
    return FALSE;
  }
  wait -= batch_timeout;
  latency->least_overrun = latency->overruns++ == 0 ? wait : MIN (wait, latency->least_overrun);
  if (latency->overruns < OVERRUNS_TO_RAISE || latency->processing == MOST_PROCESSING)
    return FALSE;
  latency->processing = MIN (latency->least_overrun * 3 / 2, MOST_PROCESSING);
  latency->overruns = 0;
  return TRUE;
}
