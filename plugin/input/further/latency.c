/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latency of upstream of all the sink pads together. */
#include "input/further/latency.h"

#include "media/caps.h"

/* Two live sources of the same latency deliver at the same moment, give or take this. */
#define JITTER (10 * GST_MSECOND)
/* How much later than its latency `in` may be, as while a graph is compiled. Frames are large, and
 * a later one can stand in for one that is gone. */
#define FRAME_DELAY (500 * GST_MSECOND)
#define SAMPLE_DELAY (10 * GST_SECOND)

GstClockTime
msdag_sum_latency (const MsdagUpstreamLatency *latency)
{
  if (!latency->further_is_live)
    return latency->lead;
  return MAX (latency->lead, latency->further + latency->longest_buffer) + JITTER;
}

/* The least latency, or none if upstream is not live. */
static GstClockTime
ask_upstream (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime least = 0;
  gboolean live = FALSE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &live, &least, NULL);
  return live ? least : GST_CLOCK_TIME_NONE;
}

static void
survey (MsdagFurtherQueues *all)
{
  g_autoptr (GPtrArray) pads = msdag_further_queues_list_pads (all, FALSE);
  g_autofree GstClockTime *answers = g_new (GstClockTime, pads->len + 1);
  MsdagUpstreamLatency *latency = &all->latency;

  all->must_survey = FALSE;
  for (guint i = 0; i < pads->len; i++)
    answers[i] = ask_upstream (g_ptr_array_index (pads, i));
  const GstClockTime lead = ask_upstream (all->lead);

  MSDAG_FURTHER_LOCKED (all);
  latency->lead_is_live = GST_CLOCK_TIME_IS_VALID (lead);
  latency->lead = latency->lead_is_live ? lead : 0;
  latency->further_is_live = FALSE;
  latency->further = 0;
  for (guint i = 0, k; i < all->queues->len; i++) {
    MsdagFurtherQueue *queue = msdag_further_queues_at (all, i);

    queue->is_live =
        g_ptr_array_find (pads, queue->pad, &k) && GST_CLOCK_TIME_IS_VALID (answers[k]);
    if (queue->is_live && queue->is_declared) {
      latency->further_is_live = TRUE;
      latency->further = MAX (latency->further, answers[k]);
    }
  }
  latency->is_live = latency->lead_is_live || latency->further_is_live;
}

static void
announce (MsdagFurtherQueues *all)
{
  MsdagUpstreamLatency *latency = &all->latency;

  g_mutex_lock (&all->lock);
  const gboolean changed = latency->is_live && GST_CLOCK_TIME_IS_VALID (latency->reported) &&
      latency->reported != msdag_sum_latency (latency);
  if (changed)
    latency->reported = msdag_sum_latency (latency);
  g_mutex_unlock (&all->lock);
  if (changed)
    gst_element_post_message (all->element, gst_message_new_latency (GST_OBJECT (all->element)));
}

void
msdag_survey_latency (MsdagFurtherQueues *all)
{
  survey (all);
  announce (all);
}

void
msdag_note_buffer_duration (MsdagFurtherQueues *all, GstClockTime duration)
{
  g_mutex_lock (&all->lock);
  const gboolean is_longer = duration > all->latency.longest_buffer;
  /* Buffers that differ by a sample should not each change the latency. */
  if (is_longer)
    all->latency.longest_buffer = msdag_round_up (duration, GST_MSECOND);
  g_mutex_unlock (&all->lock);
  if (is_longer)
    announce (all);
}

void
msdag_add_further_latency (MsdagFurtherQueues *all, GstQuery *query)
{
  const MsdagUpstreamLatency *latency = &all->latency;
  GstClockTime most;

  if (!all->has_pads)
    return;
  survey (all);

  MSDAG_FURTHER_LOCKED (all);
  all->latency.reported = msdag_sum_latency (latency);
  if (!latency->further_is_live)
    return;
  /* While it waits for a slower input, upstream of `in` must keep its buffers. */
  gst_query_parse_latency (query, NULL, NULL, &most);
  gst_query_set_latency (query, TRUE, latency->reported,
      latency->lead_is_live && GST_CLOCK_TIME_IS_VALID (most)
          ? most + latency->longest_buffer + JITTER
          : GST_CLOCK_TIME_NONE);
}

GstClockTime
msdag_find_outdated_time (const MsdagFurtherQueue *queue, GstClockTime now)
{
  const gboolean is_video = msdag_caps_get_media (queue->newest.caps) == MSDAG_MEDIA_VIDEO;
  const GstClockTime age = msdag_is_too_much (queue->arrivals.length, queue->bytes)
      ? 0
      : msdag_sum_latency (&queue->all->latency) + (is_video ? FRAME_DELAY : SAMPLE_DELAY);

  return queue->all->is_playing && GST_CLOCK_TIME_IS_VALID (now) && now > age ? now - age
                                                                              : GST_CLOCK_TIME_NONE;
}
