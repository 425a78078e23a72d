/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The source pads' queues: what waits in them, when upstream must wait, and the flow it gets. */
#include "queues.h"

#include "outlet.h"
#include "room.h"

/* Waking a sleeping task costs both threads more than this. */
#define SPIN_TIME (60 * GST_USECOND)
#define STUCK_AFTER (250 * G_TIME_SPAN_MILLISECOND)

#define LOCKED(queues) g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(queues)->lock)

void
msdag_entry_clear (MsdagEntry *entry)
{
  if (entry->buffer && entry->product >= 0)
    msdag_job_wait (entry->job, NULL);
  gst_clear_buffer (&entry->buffer);
  gst_clear_buffer (&entry->stamp.metas);
  gst_clear_event (&entry->event);
  g_clear_pointer (&entry->job, msdag_job_unref);
  g_clear_pointer (&entry->setup, msdag_setup_unref);
}

void
msdag_queues_init (MsdagQueues *queues)
{
  g_mutex_init (&queues->lock);
  g_cond_init (&queues->changed);
  queues->outlets = g_ptr_array_new ();
}

void
msdag_queues_clear (MsdagQueues *queues)
{
  g_mutex_clear (&queues->lock);
  g_cond_clear (&queues->changed);
  g_ptr_array_unref (queues->outlets);
}

static gboolean
is_failure (GstFlowReturn flow)
{
  return flow < GST_FLOW_EOS;
}

/* As GstFlowCombiner, but a branch that is being shut down does not stop the others. */
static GstFlowReturn
combine_flows (const MsdagQueues *queues)
{
  gboolean ok = FALSE, ended = FALSE, flushing = FALSE;

  if (queues->flushing)
    return GST_FLOW_FLUSHING;
  for (guint i = 0; i < queues->outlets->len; i++) {
    const MsdagQueue *queue = msdag_queue_at (queues, i);
    if (is_failure (queue->flow))
      return queue->flow;
    if (queue->stopped || queue->flow == GST_FLOW_FLUSHING)
      flushing = TRUE;
    else if (queue->flow == GST_FLOW_EOS)
      ended = TRUE;
    else if (queue->flow != GST_FLOW_NOT_LINKED)
      ok = TRUE;
  }
  if (ok)
    return GST_FLOW_OK;
  return flushing ? GST_FLOW_FLUSHING : ended ? GST_FLOW_EOS : GST_FLOW_NOT_LINKED;
}

/* After any change to the outlets, their products or their flows. */
static void
take_stock (MsdagQueues *queues)
{
  guint64 wanted = 0;

  for (guint i = 0; i < queues->outlets->len; i++) {
    const MsdagQueue *queue = msdag_queue_at (queues, i);
    if (queue->product >= 0 && !queue->stopped &&
        (queue->flow == GST_FLOW_OK || queue->flow == GST_FLOW_FLUSHING))
      wanted |= (guint64) 1 << queue->product;
  }
  queues->wanted = wanted;
  g_cond_broadcast (&queues->changed);
}

static void
wake (MsdagQueue *queue)
{
  queue->arrivals++;
  if (queue->sleeping) {
    queue->sleeping = FALSE;
    g_cond_signal (&queue->wake);
  }
}

void
msdag_queues_add_outlet (MsdagQueues *queues, MsdagOutlet *outlet)
{
  LOCKED (queues);
  g_ptr_array_add (queues->outlets, outlet);
}

gboolean
msdag_queues_remove_outlet (MsdagQueues *queues, MsdagOutlet *outlet)
{
  LOCKED (queues);
  outlet->queue.stopped = outlet->queue.removed = TRUE;
  wake (&outlet->queue);
  g_ptr_array_remove (queues->outlets, outlet);
  take_stock (queues);
  return outlet->queue.busy;
}

MsdagOutlet *
msdag_queues_find_outlet (MsdagQueues *queues, const char *name)
{
  LOCKED (queues);
  for (guint i = 0; i < queues->outlets->len; i++) {
    MsdagOutlet *outlet = g_ptr_array_index (queues->outlets, i);
    if (g_str_equal (outlet->name, name))
      return gst_object_ref (outlet);
  }
  return NULL;
}

GPtrArray *
msdag_queues_list_outlets (MsdagQueues *queues)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (gst_object_unref);

  LOCKED (queues);
  for (guint i = 0; i < queues->outlets->len; i++)
    g_ptr_array_add (list, gst_object_ref (g_ptr_array_index (queues->outlets, i)));
  return list;
}

void
msdag_queues_set_playing (MsdagQueues *queues, gboolean playing)
{
  LOCKED (queues);
  queues->playing = playing;
  g_cond_broadcast (&queues->changed);
}

void
msdag_queues_bind (MsdagQueues *queues, MsdagOutlet *outlet, gboolean open, int product)
{
  LOCKED (queues);
  outlet->queue.open = open;
  outlet->queue.product = product;
  take_stock (queues);
}

static void
append (MsdagQueue *queue, MsdagEntry *entry)
{
  gst_queue_array_push_tail_struct (queue->entries, entry);
  queue->jobs += entry->takes_room;
  queue->items += entry->stamp.count;
  wake (queue);
}

void
msdag_queues_push_event (
    MsdagQueues *queues, MsdagOutlet *outlet, GstEvent *event, MsdagSetup *setup)
{
  MsdagEntry entry = { .event = event,
    .setup = msdag_setup_ref (setup),
    .product = -1,
    .takes_room = GST_EVENT_TYPE (event) == GST_EVENT_GAP };

  g_mutex_lock (&queues->lock);
  gboolean stopped = outlet->queue.stopped;
  if (!stopped)
    append (&outlet->queue, &entry);
  g_mutex_unlock (&queues->lock);
  if (stopped)
    msdag_entry_clear (&entry);
}

static void
sleep_on (MsdagQueues *queues, MsdagQueue *full)
{
  /* Waking for each free place would make a batch of each buffer. */
  guint jobs = full->jobs;
  full->wake_level = jobs - MAX (jobs / 4, 1);
  queues->blocked = TRUE;
  if (queues->outlets->len == 1 || full->stuck) {
    g_cond_wait (&queues->changed, &queues->lock);
  } else if (!g_cond_wait_until (
                 &queues->changed, &queues->lock, g_get_monotonic_time () + STUCK_AFTER)) {
    /* The outlet may have been released in the meantime. */
    for (guint i = 0; i < queues->outlets->len; i++)
      if (msdag_queue_at (queues, i) == full && full->jobs == jobs)
        full->stuck = TRUE;
  }
  queues->blocked = FALSE;
}

static GstFlowReturn
wait_for_room (MsdagQueues *queues, const MsdagSetup *setup)
{
  gboolean closed = FALSE;
  GstFlowReturn flow;
  MsdagQueue *full;

  while (flow = combine_flows (queues),
      !queues->flushing && !is_failure (flow) && (full = msdag_room_find_full (queues, setup))) {
    if (closed) {
      sleep_on (queues, full);
      continue;
    }
    g_mutex_unlock (&queues->lock);
    msdag_engine_close_batch (setup->engine);
    closed = TRUE;
    g_mutex_lock (&queues->lock);
  }
  queues->told_upstream = is_failure (flow) || flow == GST_FLOW_NOT_LINKED;
  return flow;
}

GstFlowReturn
msdag_queues_wait_for_room (MsdagQueues *queues, const MsdagSetup *setup)
{
  LOCKED (queues);
  return wait_for_room (queues, setup);
}

GstFlowReturn
msdag_queues_push_job (MsdagQueues *queues, MsdagEntry *entry, GstBuffer **frames)
{
  LOCKED (queues);
  for (guint i = 0; i < queues->outlets->len && !queues->flushing; i++) {
    MsdagQueue *queue = msdag_queue_at (queues, i);
    if (!queue->open || queue->stopped)
      continue;

    MsdagEntry copy = *entry;
    msdag_setup_ref (copy.setup);
    msdag_job_ref (copy.job);
    if (copy.stamp.metas)
      gst_buffer_ref (copy.stamp.metas);
    copy.takes_room = TRUE;
    copy.product = queue->product;
    if (copy.product < 0)
      entry->buffer = NULL;
    else
      copy.buffer = frames ? g_steal_pointer (&frames[copy.product]) : NULL;
    append (queue, &copy);
  }
  return entry->is_last ? GST_FLOW_OK : wait_for_room (queues, entry->setup);
}

/* Whether the task of `only`, or any task, is busy or with `queued` has entries. */
static gboolean
has_work (const MsdagQueues *queues, const MsdagOutlet *only, gboolean queued)
{
  for (guint i = 0; i < queues->outlets->len; i++) {
    const MsdagQueue *queue = msdag_queue_at (queues, i);
    if ((!only || queue == &only->queue) && !queue->stopped &&
        (queue->busy || (queued && !gst_queue_array_is_empty (queue->entries))))
      return TRUE;
  }
  return FALSE;
}

GstFlowReturn
msdag_queues_drain (MsdagQueues *queues, MsdagOutlet *outlet)
{
  LOCKED (queues);
  queues->draining = TRUE;
  while (!queues->flushing && has_work (queues, outlet, TRUE))
    g_cond_wait (&queues->changed, &queues->lock);
  queues->draining = FALSE;
  return queues->flushing ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

void
msdag_queues_forget_eos (MsdagQueues *queues)
{
  LOCKED (queues);
  for (guint i = 0; i < queues->outlets->len; i++)
    if (msdag_queue_at (queues, i)->flow == GST_FLOW_EOS)
      msdag_queue_at (queues, i)->flow = GST_FLOW_OK;
  take_stock (queues);
}

static void
start_afresh (MsdagQueue *queue)
{
  queue->flow = GST_FLOW_OK;
  queue->fed = queue->stuck = FALSE;
  queue->taken = queue->taken_before = 0;
}

static GArray *
new_rubbish (void)
{
  GArray *rubbish = g_array_new (FALSE, FALSE, sizeof (MsdagEntry));

  g_array_set_clear_func (rubbish, (GDestroyNotify) msdag_entry_clear);
  return rubbish;
}

/* Entries go to `rubbish`, since freeing one may wait for the device. */
static void
sift (MsdagQueue *queue, gboolean keep_sticky, GArray *rubbish)
{
  guint length = gst_queue_array_get_length (queue->entries);

  queue->jobs = 0;
  queue->items = 0;
  for (guint i = 0; i < length; i++) {
    MsdagEntry entry = *(MsdagEntry *) gst_queue_array_pop_head_struct (queue->entries);
    if ((i == 0 && queue->busy) || (keep_sticky && msdag_event_outlasts_flush (entry.event)))
      append (queue, &entry);
    else
      g_array_append_val (rubbish, entry);
  }
}

void
msdag_queues_discard (MsdagQueues *queues)
{
  g_autoptr (GArray) rubbish = new_rubbish ();

  LOCKED (queues);
  queues->draining = TRUE;
  while (has_work (queues, NULL, FALSE))
    g_cond_wait (&queues->changed, &queues->lock);
  queues->draining = FALSE;
  for (guint i = 0; i < queues->outlets->len; i++) {
    sift (msdag_queue_at (queues, i), TRUE, rubbish);
    start_afresh (msdag_queue_at (queues, i));
  }
  queues->told_upstream = FALSE;
  take_stock (queues);
}

gboolean
msdag_queues_set_flushing (MsdagQueues *queues, gboolean flushing)
{
  LOCKED (queues);
  gboolean was_flushing = queues->flushing;
  queues->flushing = flushing;
  for (guint i = 0; i < queues->outlets->len; i++)
    wake (msdag_queue_at (queues, i));
  g_cond_broadcast (&queues->changed);
  return was_flushing;
}

gboolean
msdag_queues_relink (MsdagQueues *queues, MsdagOutlet *outlet)
{
  MsdagQueue *queue = &outlet->queue;

  LOCKED (queues);
  gboolean had_stopped = combine_flows (queues) != GST_FLOW_OK;
  queue->links++;
  if (queue->flow == GST_FLOW_NOT_LINKED || queue->flow == GST_FLOW_FLUSHING ||
      queue->flow == GST_FLOW_EOS)
    queue->flow = GST_FLOW_OK;
  take_stock (queues);
  return had_stopped;
}

gboolean
msdag_queues_check_links (MsdagQueues *queues, gboolean answer)
{
  gboolean unanswered = FALSE;

  LOCKED (queues);
  for (guint i = 0; i < queues->outlets->len; i++) {
    MsdagQueue *queue = msdag_queue_at (queues, i);
    if (answer)
      queue->answered = queue->asked;
    queue->asked = queue->links;
    unanswered |= queue->links != queue->answered;
  }
  return unanswered;
}

gboolean
msdag_queues_start_outlet (MsdagQueues *queues, MsdagOutlet *outlet)
{
  LOCKED (queues);
  if (outlet->queue.removed)
    return FALSE;
  start_afresh (&outlet->queue);
  outlet->queue.stopped = FALSE;
  take_stock (queues);
  return TRUE;
}

void
msdag_queues_stop_outlet (MsdagQueues *queues, MsdagOutlet *outlet)
{
  LOCKED (queues);
  outlet->queue.stopped = TRUE;
  wake (&outlet->queue);
  take_stock (queues);
}

void
msdag_queues_empty_outlet (MsdagQueues *queues, MsdagOutlet *outlet)
{
  g_autoptr (GArray) rubbish = new_rubbish ();

  LOCKED (queues);
  sift (&outlet->queue, FALSE, rubbish);
}

static void
note_flow (MsdagQueues *queues, MsdagQueue *queue, GstFlowReturn flow)
{
  /* The buffer was made for a link, or for caps, that downstream has changed since. */
  if ((flow == GST_FLOW_NOT_NEGOTIATED && queue->links != queue->answered) ||
      (!is_failure (flow) && queue->links != queue->links_at_pop) || flow > GST_FLOW_OK)
    flow = GST_FLOW_OK;
  queue->fed = TRUE;
  if (queue->flow != flow && !is_failure (queue->flow)) {
    queue->flow = flow;
    take_stock (queues);
  }
}

static void
retire (MsdagQueues *queues, MsdagQueue *queue, const MsdagOutcome *outcome)
{
  queue->busy = queue->stuck = FALSE;
  if (!outcome->again) {
    const MsdagEntry *entry = gst_queue_array_pop_head_struct (queue->entries);
    queue->jobs -= entry->takes_room;
    queue->items -= entry->stamp.count;
    if (GST_CLOCK_TIME_IS_VALID (outcome->ready)) {
      msdag_room_count (queue, outcome->ready);
      if (outcome->pushed)
        msdag_latencies_add (&queues->latencies, outcome->ready - entry->arrived);
    }
  }
  if (outcome->pushed)
    note_flow (queues, queue, outcome->flow);

  if (queues->draining ? queues->flushing || gst_queue_array_is_empty (queue->entries)
                       : queues->blocked && queue->jobs <= queue->wake_level) {
    queue->wake_level = 0;
    g_cond_broadcast (&queues->changed);
  }
}

static void
spin (MsdagQueues *queues, MsdagQueue *queue, GstClockTime since)
{
  guint arrivals = queue->arrivals;

  g_mutex_unlock (&queues->lock);
  while (queue->arrivals == arrivals && gst_util_get_timestamp () - since < SPIN_TIME)
    continue;
  g_mutex_lock (&queues->lock);
}

static gboolean
must_wait (const MsdagQueues *queues, const MsdagQueue *queue)
{
  return !queue->stopped && (queues->flushing || gst_queue_array_is_empty (queue->entries));
}

static void
wait_for_entry (MsdagQueues *queues, MsdagQueue *queue)
{
  GstClockTime since = gst_util_get_timestamp ();

  if (queue->eager)
    spin (queues, queue, since);
  while (must_wait (queues, queue)) {
    queue->sleeping = TRUE;
    g_cond_wait (&queue->wake, &queues->lock);
  }
  const MsdagEntry *next = gst_queue_array_peek_head_struct (queue->entries);
  queue->eager = next && next->job && next->arrived < since + SPIN_TIME;
}

gboolean
msdag_queues_next (
    MsdagQueues *queues, MsdagOutlet *outlet, const MsdagOutcome *outcome, MsdagEntry *entry)
{
  MsdagQueue *queue = &outlet->queue;

  LOCKED (queues);
  if (outcome)
    retire (queues, queue, outcome);
  if (must_wait (queues, queue))
    wait_for_entry (queues, queue);
  if (queue->stopped)
    return FALSE;
  *entry = *(MsdagEntry *) gst_queue_array_peek_head_struct (queue->entries);
  queue->busy = TRUE;
  queue->links_at_pop = queue->links;
  return TRUE;
}

GstFlowReturn
msdag_queues_take_failure (MsdagQueues *queues)
{
  LOCKED (queues);
  GstFlowReturn flow = combine_flows (queues);
  if (queues->told_upstream || !(is_failure (flow) || flow == GST_FLOW_NOT_LINKED))
    return GST_FLOW_OK;
  queues->told_upstream = TRUE;
  return flow;
}
