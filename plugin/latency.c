/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latency that the element reports: processing, `batch-timeout` and framing.
 *
 * Only waits for jobs count as processing. Compiling does not, or a live stream would stay that
 * late for ever. */
#include "bin.h"
#include "outlet.h"

#define LEAST_PROCESSING (5 * GST_MSECOND)
#define MOST_PROCESSING GST_SECOND
#define OVERRUNS_TO_BELIEVE 4

void
msdag_latency_reset (MsdagLatency *latency)
{
  latency->live = FALSE;
  latency->processing = LEAST_PROCESSING;
  latency->overruns = 0;
}

static GstClockTime
own_latency (MsdagOutlet *outlet)
{
  MsdagBin *self = outlet->bin;
  g_autoptr (MsdagSetup) setup = msdag_bin_get_setup (self);
  GstClockTime latency = self->latency.processing;

  if (!setup)
    return latency + MIN (msdag_settings_get (self).batch_timeout, MSDAG_LONGEST_BATCH_TIMEOUT);

  int index = msdag_setup_find (setup, outlet->name);
  if (index >= 0)
    latency += msdag_period_times (setup->period, setup->products[index].lookahead);
  return latency + setup->batch_timeout;
}

gboolean
msdag_latency_answer (MsdagOutlet *outlet, GstQuery *query)
{
  GstClockTime least, most;
  gboolean live;

  if (!gst_pad_peer_query (outlet->bin->sink, query))
    return FALSE;
  gst_query_parse_latency (query, &live, &least, &most);
  outlet->bin->latency.live = live;

  GstClockTime own = own_latency (outlet);
  GST_DEBUG_OBJECT (outlet, "adding a latency of %" GST_TIME_FORMAT, GST_TIME_ARGS (own));
  gst_query_set_latency (
      query, live, least + own, GST_CLOCK_TIME_IS_VALID (most) ? most + own : most);
  return TRUE;
}

void
msdag_latency_review (MsdagBin *self)
{
  if (self->latency.live)
    gst_element_post_message (&self->element, gst_message_new_latency (GST_OBJECT (self)));
}

void
msdag_latency_observe (MsdagBin *self, const MsdagSetup *setup, GstClockTime wait)
{
  MsdagLatency *latency = &self->latency;

  if (wait <= latency->processing + setup->batch_timeout) {
    latency->overruns = 0;
    return;
  }
  wait -= setup->batch_timeout;
  latency->least_overrun = latency->overruns++ == 0 ? wait : MIN (wait, latency->least_overrun);
  if (latency->overruns < OVERRUNS_TO_BELIEVE || latency->processing == MOST_PROCESSING)
    return;
  latency->processing = MIN (latency->least_overrun * 3 / 2, MOST_PROCESSING);
  latency->overruns = 0;
  GST_INFO_OBJECT (
      self, "allowing %" GST_TIME_FORMAT " for processing", GST_TIME_ARGS (latency->processing));
  msdag_latency_review (self);
}
