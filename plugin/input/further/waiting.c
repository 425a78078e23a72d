/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How long `in` waits for a further input. */
#include "input/further/waiting.h"

#include "media/caps.h"

/* A graph that is compiled without an input's caps is likely to be compiled twice. */
#define FIRST_CAPS (100 * GST_MSECOND)
/* An input may turn out to be live while it is waited for. */
#define SURVEY_PERIOD (100 * G_TIME_SPAN_MILLISECOND)
/* The time for a link that the application makes, and for one that a demuxer's new pad brings. */
#define LINK_PATIENCE G_TIME_SPAN_SECOND
#define LATE_LINK_PATIENCE (10 * G_TIME_SPAN_SECOND)
/* The time for a parser before `sink` to find its rate. */
#define RATE_PATIENCE G_TIME_SPAN_SECOND
#define UNDECIDED GST_FLOW_CUSTOM_SUCCESS_2

/* A GCompareFunc, which gives 0 for an element whose source pads come as it reads its stream. */
static int
adds_pads (gconstpointer value, gconstpointer unused)
{
  const GList *at = gst_element_get_pad_template_list (g_value_get_object (value));

  for (; at; at = at->next)
    if (GST_PAD_TEMPLATE_DIRECTION (at->data) == GST_PAD_SRC &&
        GST_PAD_TEMPLATE_PRESENCE (at->data) == GST_PAD_SOMETIMES)
      return 0;
  return 1;
}

/* The monotonic time by which a link should have come. */
static gint64
find_link_time (GstElement *element)
{
  g_autoptr (GstObject) top = gst_object_ref (GST_OBJECT (element));
  g_auto (GValue) found = G_VALUE_INIT;
  gboolean may_be_late = FALSE;

  for (GstObject *parent; (parent = gst_object_get_parent (top)); top = parent)
    gst_object_unref (top);
  if (GST_IS_BIN (top)) {
    GstIterator *elements = gst_bin_iterate_recurse (GST_BIN (top));
    may_be_late = gst_iterator_find_custom (elements, adds_pads, &found, NULL);
    gst_iterator_free (elements);
  }
  return g_get_monotonic_time () + (may_be_late ? LATE_LINK_PATIENCE : LINK_PATIENCE);
}

gboolean
msdag_check_linked (MsdagFurtherQueue *queue, GError **error)
{
  MSDAG_FURTHER_LOCKED (queue->all);
  if (!queue->was_linked)
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
        "The graph has the statement 'input %s', but nothing is linked to the pad %s%s. Link a "
        "source to it, as in 'msdagbin name=m ...  videotestsrc ! m.%s%s'.",
        queue->name, MSDAG_SINK_PAD_PREFIX, queue->name, MSDAG_SINK_PAD_PREFIX, queue->name);
  return queue->was_linked;
}

gboolean
msdag_wait_for_caps (MsdagFurtherQueue *queue, GError **error)
{
  MsdagFurtherQueues *all = queue->all;
  const gint64 end = find_link_time (all->element);

  g_mutex_lock (&all->lock);
  while (!queue->was_awaited && !queue->newest.caps && !queue->arrivals.length &&
      !queue->has_ended && !all->is_flushing && g_cond_wait_until (&all->changed, &all->lock, end))
    continue;
  const gboolean was_awaited = queue->was_awaited;
  g_mutex_unlock (&all->lock);
  return was_awaited || msdag_check_linked (queue, error);
}

int
msdag_wait_for_rate (MsdagFurtherQueues *all, gboolean may_wait)
{
  MSDAG_FURTHER_LOCKED (all);
  may_wait = may_wait && !all->is_flushing && all->lead_thread != g_thread_self ();
  if (may_wait && all->caps_by == 0)
    all->caps_by = g_get_monotonic_time () + RATE_PATIENCE;
  while (may_wait && !all->has_caps && !all->is_flushing &&
      g_cond_wait_until (&all->changed, &all->lock, all->caps_by))
    continue;
  return all->rate;
}

void
msdag_note_lead_caps (MsdagFurtherQueues *all, const GstCaps *caps)
{
  MSDAG_FURTHER_LOCKED (all);
  all->has_caps = TRUE;
  if (msdag_caps_get_media (caps) != MSDAG_MEDIA_AUDIO ||
      !gst_structure_get_int (gst_caps_get_structure (caps, 0), "rate", &all->rate))
    all->rate = 0;
  msdag_further_queues_wake (all);
}

gboolean
msdag_wait_for_seeks (MsdagFurtherQueues *all)
{
  MSDAG_FURTHER_LOCKED (all);
  while (all->seeks > 0 && !all->is_flushing)
    g_cond_wait (&all->changed, &all->lock);
  return !all->is_flushing;
}

/* The element's clock, and its times. */
typedef struct {
  GstClock *clock;
  GstClockTime base, now;
} Time;

/* Under the lock. A live `in` whose timestamps lie in the future is not held until then. */
static GstClockTime
find_deadline (const MsdagUpstreamLatency *latency, const MsdagWait *wait, const Time *time)
{
  const GstClockTime sum = msdag_sum_latency (latency);

  if (!GST_CLOCK_TIME_IS_VALID (wait->time))
    return time->now + sum - latency->lead;
  return MIN (time->base + wait->time, latency->lead_is_live ? time->now : G_MAXINT64) + sum;
}

/* Under the lock. */
static gboolean
is_too_late (MsdagFurtherQueues *all, MsdagWait *wait, const Time *time)
{
  const MsdagUpstreamLatency *latency = &all->latency;

  if (wait->is_first) {
    const GstClockTime now = g_get_monotonic_time () * GST_USECOND;

    if (!GST_CLOCK_TIME_IS_VALID (wait->deadline))
      wait->deadline = now + msdag_sum_latency (latency) - latency->lead + FIRST_CAPS;
    return now >= wait->deadline;
  }
  if (!time->clock)
    return TRUE;
  wait->deadline = MIN (wait->deadline, find_deadline (latency, wait, time));
  return time->now >= wait->deadline;
}

/* Under the lock. */
static GstFlowReturn
decide (MsdagFurtherQueue *queue, MsdagWait *wait, const Time *time)
{
  MsdagFurtherQueues *all = queue->all;

  if (all->is_flushing)
    return GST_FLOW_FLUSHING;
  if (queue->arrivals.length > 0)
    return GST_FLOW_OK;
  if (!queue->was_linked && g_get_monotonic_time () >= queue->link_by)
    return GST_FLOW_ERROR;
  if (queue->has_ended || (queue->is_segment_done && !queue->expects_segment) ||
      (queue->was_linked && !queue->is_linked))
    return MSDAG_FLOW_NOTHING;
  if (all->latency.is_live && all->is_playing && is_too_late (all, wait, time)) {
    wait->was_late = TRUE;
    return MSDAG_FLOW_NOTHING;
  }
  if (queue->thread == g_thread_self ())
    return wait->may_defer ? MSDAG_FLOW_DEFERRED : MSDAG_FLOW_NOTHING;
  return UNDECIDED;
}

/* Under the lock, which it lets go of meanwhile. */
static void
sleep_on (MsdagFurtherQueue *queue, const MsdagWait *wait, const Time *time)
{
  MsdagFurtherQueues *all = queue->all;
  const gboolean has_deadline = all->latency.is_live && all->is_playing;
  gint64 end = g_get_monotonic_time () + SURVEY_PERIOD;

  all->awaited = queue;
  if (has_deadline && !wait->is_first) {
    GstClockID timer = all->timer = gst_clock_new_single_shot_id (time->clock, wait->deadline);

    g_mutex_unlock (&all->lock);
    gst_clock_id_wait (timer, NULL);
    g_mutex_lock (&all->lock);
    g_clear_pointer (&all->timer, gst_clock_id_unref);
  } else {
    end = has_deadline ? MIN (end, (gint64) (wait->deadline / GST_USECOND) + 1) : end;
    if (!g_cond_wait_until (&all->changed, &all->lock, end))
      all->must_survey = TRUE;
  }
  all->awaited = NULL;
}

static void
start_link_time (MsdagFurtherQueue *queue)
{
  MsdagFurtherQueues *all = queue->all;

  g_mutex_lock (&all->lock);
  const gboolean is_needed = !queue->was_linked && queue->link_by == 0;
  g_mutex_unlock (&all->lock);
  if (!is_needed)
    return;

  const gint64 end = find_link_time (all->element);
  MSDAG_FURTHER_LOCKED (all);
  queue->link_by = end;
}

GstFlowReturn
msdag_wait_for_arrival (MsdagFurtherQueue *queue, MsdagWait *wait, GError **error)
{
  MsdagFurtherQueues *all = queue->all;
  GstFlowReturn flow = UNDECIDED;

  start_link_time (queue);
  while (flow == UNDECIDED) {
    if (all->must_survey)
      msdag_survey_latency (all);

    g_autoptr (GstClock) clock = gst_element_get_clock (all->element);
    const Time time = { clock, gst_element_get_base_time (all->element),
      clock ? gst_clock_get_time (clock) : 0 };

    g_mutex_lock (&all->lock);
    if ((flow = decide (queue, wait, &time)) == UNDECIDED)
      sleep_on (queue, wait, &time);
    g_mutex_unlock (&all->lock);
    if (flow == GST_FLOW_ERROR && msdag_check_linked (queue, error))
      flow = UNDECIDED;
  }
  return flow;
}
