/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source pad's task does with each entry: wait, wrap, stamp and push. */
#include "output/deliver.h"

#include "common/messages.h"
#include "formats/samples/packets.h"
#include "output/buffers.h"

void
msdag_delivery_start (
    MsdagDelivery *self, MsdagOutputSide *side, const MsdagQueue *queue, const char *name)
{
  self->side = side;
  self->pad = queue->pad;
  self->link = (MsdagLink){ side, queue, name };
  self->gaps.end = 0;
  gst_segment_init (&self->segment, GST_FORMAT_TIME);
}

static void
forget_items (MsdagDelivery *self)
{
  self->next_item = 0;
  msdag_history_clear (&self->history);
  msdag_gaps_clear (&self->gaps);
  msdag_reports_clear (&self->reports);
}

void
msdag_delivery_stop (MsdagDelivery *self)
{
  forget_items (self);
  msdag_link_clear (&self->link);
}

/* A stream's last job leaves nothing waiting, so only a flush makes this drop anything. */
static void
follow_epoch (MsdagDelivery *self, const MsdagEntry *entry)
{
  if (self->epoch != entry->stamp.epoch)
    forget_items (self);
  self->epoch = entry->stamp.epoch;
}

/* Takes `buffer`. Returns whether it has to be pushed again. */
static gboolean
try_push (MsdagDelivery *self, const MsdagEntry *entry, GstBuffer *buffer, MsdagOutcome *outcome)
{
  outcome->flow = msdag_link_push (&self->link, entry->compiled, buffer);
  outcome->pushed = TRUE;
  if (outcome->flow == GST_FLOW_OK)
    return FALSE;
  GST_DEBUG_OBJECT (self->pad, "downstream returned %s", gst_flow_get_name (outcome->flow));
  return msdag_link_has_changed (&self->link, entry->compiled, outcome->flow);
}

/* Pushes the entry's own buffer, which cannot be made a second time. Keeping a reference would make
 * it read-only, so that is done only where a probe may hold it back while the pad is relinked, or
 * while downstream keeps changing. */
static void
push_own_buffer (MsdagDelivery *self, MsdagEntry *entry, MsdagOutcome *outcome)
{
  g_autoptr (GstBuffer) buffer = g_steal_pointer (&entry->buffer);

  if (gst_buffer_is_writable (buffer) && !gst_pad_is_blocked (self->pad) &&
      !msdag_link_is_unsettled (&self->link, entry->compiled)) {
    if (try_push (self, entry, g_steal_pointer (&buffer), outcome) &&
        outcome->flow == GST_FLOW_NOT_NEGOTIATED)
      msdag_post_warning (self->side->element,
          "A buffer was lost on pad %s, because downstream changed its caps while the buffer was "
          "on its way. Block the pad during such a change.",
          GST_PAD_NAME (self->pad));
    return;
  }
  while (try_push (self, entry, gst_buffer_ref (buffer), outcome))
    continue;
}

static void
push_gaps (MsdagDelivery *self, const MsdagEntry *entry, gint64 before)
{
  for (GstEvent *gap; (gap = msdag_gaps_pop (&self->gaps, before));)
    msdag_link_push_event (&self->link, entry->compiled, gap);
}

/* Takes `buffer`, which is that item of the pad's stream. */
static GstBuffer *
add_regions (const MsdagDelivery *self, const MsdagEntry *entry, GstBuffer *buffer, gint64 item)
{
  return self->pad == self->side->src && entry->compiled->reports
      ? msdag_buffer_add_regions (buffer, entry->compiled, entry->job, item)
      : buffer;
}

/* Pushes `count` items from `first` as one buffer. */
static void
push_items (
    MsdagDelivery *self, MsdagEntry *entry, gint64 first, gint64 count, MsdagOutcome *outcome)
{
  const MsdagFormat *input = &entry->compiled->input;
  const MsdagCompiledOutput *output = &entry->compiled->outputs[entry->output];
  const MsdagResult *result = msdag_job_get_result (entry->job, entry->output);
  GstBuffer *buffer;
  MsdagStamp stamp;

  msdag_history_get (&self->history, input, output, first, count, &stamp);
  if (outcome->flow != GST_FLOW_OK || (output->pool ? !entry->buffer : !result->data)) {
    self->skipped = TRUE;
    return;
  }
  if (self->skipped)
    stamp.flags |= GST_BUFFER_FLAG_DISCONT;
  if (output->lookahead > 0 && GST_CLOCK_TIME_IS_VALID (stamp.pts) &&
      GST_CLOCK_TIME_IS_VALID (stamp.duration) && self->segment.rate > 0)
    self->gaps.end = stamp.pts + stamp.duration;
  if (output->pool) {
    msdag_buffer_label (entry->buffer, &stamp, input, output);
    entry->buffer = add_regions (self, entry, entry->buffer, first);
    push_own_buffer (self, entry, outcome);
  } else {
    do {
      buffer = msdag_buffer_wrap (&output->format, result, first - result->first, count);
      msdag_buffer_label (buffer, &stamp, input, output);
    } while (try_push (self, entry, add_regions (self, entry, buffer, first), outcome));
  }
  self->skipped = outcome->flow == GST_FLOW_NOT_NEGOTIATED;
}

static void
push_output (MsdagDelivery *self, MsdagEntry *entry, MsdagOutcome *outcome)
{
  const MsdagCompiledOutput *output = &entry->compiled->outputs[entry->output];
  const MsdagResult *result = msdag_job_get_result (entry->job, entry->output);
  const MsdagMedia media = output->format.spec.media;
  const gint64 end = result->first + result->count;

  msdag_history_add (&self->history, output, &entry->stamp);
  for (gint64 item = result->first, count; item < end; item += count) {
    count = media == MSDAG_MEDIA_AUDIO || media == MSDAG_MEDIA_BYTES
        ? msdag_history_count_run (&self->history, output, item, end - item)
        : 1;
    push_gaps (self, entry, item);
    push_items (self, entry, item, count, outcome);
  }
  self->next_item = end;
  self->gaps.begun = msdag_output_first_item_from (output, entry->stamp.first + entry->stamp.count);
  push_gaps (self, entry, entry->is_last ? G_MAXINT64 : end);
}

void
msdag_deliver_job (MsdagDelivery *self, MsdagEntry *entry, MsdagOutcome *outcome)
{
  MsdagOutputSide *side = self->side;
  gboolean timed = self->pad == side->src && side->latency.live;
  GstClockTime began = timed ? gst_util_get_timestamp () : 0;
  g_autoptr (GError) error = NULL;

  if (!msdag_job_wait (entry->job, &error)) {
    outcome->flow = side->callbacks->job_failed (error, side->user_data);
    outcome->pushed = TRUE;
    return;
  }
  outcome->ready = gst_util_get_timestamp ();
  msdag_running_check_values (side->running, entry->compiled, side->element);
  if (timed &&
      msdag_latency_observe (
          &side->latency, entry->compiled->batch_timeout, outcome->ready - began)) {
    GST_INFO_OBJECT (side->element, "allowing %" GST_TIME_FORMAT " for processing",
        GST_TIME_ARGS (side->latency.processing));
    msdag_output_side_announce_latency (side);
  }
  follow_epoch (self, entry);
  if (entry->compiled->reports && self->pad == side->src)
    msdag_reports_post (&self->reports, side->element, entry, &self->segment);
  if (entry->output >= 0) {
    push_output (self, entry, outcome);
  } else if (entry->buffer) {
    entry->buffer = add_regions (self, entry, entry->buffer, entry->stamp.first);
    push_own_buffer (self, entry, outcome);
  }
}

/* Whether the pad keeps a segment in bytes as it is. */
static gboolean
passes_through (const MsdagDelivery *self, const MsdagEntry *entry)
{
  return self->pad == self->side->src && entry->compiled && entry->compiled->passes_through;
}

/* Returns the segment event for downstream. */
static GstEvent *
follow_segment (MsdagDelivery *self, const MsdagEntry *entry)
{
  const GstSegment *given;

  gst_event_parse_segment (entry->event, &given);
  msdag_segment_to_time (
      &self->segment, given, entry->compiled ? &entry->compiled->input : NULL, entry->segment_base);
  self->gaps.end = 0;
  if (given->format == GST_FORMAT_TIME || passes_through (self, entry))
    return gst_event_ref (entry->event);

  GstEvent *event = gst_event_new_segment (&self->segment);
  gst_event_set_seqnum (event, gst_event_get_seqnum (entry->event));
  return event;
}

/* Returns the event for downstream, in time as its segment was. */
static GstEvent *
follow_segment_done (const MsdagDelivery *self, const MsdagEntry *entry)
{
  GstFormat format;
  gint64 position;

  gst_event_parse_segment_done (entry->event, &format, &position);
  if (format != GST_FORMAT_BYTES || position < 0 || !entry->compiled ||
      passes_through (self, entry))
    return gst_event_ref (entry->event);

  const MsdagFormat *input = &entry->compiled->input;
  GstEvent *event = gst_event_new_segment_done (GST_FORMAT_TIME,
      msdag_period_times (input->period, msdag_bytes_count_items (&input->spec, position)));
  gst_event_set_seqnum (event, gst_event_get_seqnum (entry->event));
  return event;
}

static void
end_stream (MsdagDelivery *self, const MsdagEntry *entry)
{
  MsdagOutputSide *side = self->side;
  GstFlowReturn failure = msdag_queues_take_failure (&side->queues);

  /* Upstream has sent all that it had, so it will never see this flow. */
  if (failure != GST_FLOW_OK)
    side->callbacks->flow_failed (failure, side->user_data);
  if (entry->compiled && self->pad == side->src)
    msdag_open_backend_write_trace (entry->compiled->backend, side->element);
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

static void
push_event (MsdagDelivery *self, const MsdagEntry *entry, GstEvent *event, MsdagOutcome *outcome)
{
  if (!msdag_link_push_event (&self->link, entry->compiled, event))
    outcome->again = msdag_event_outlasts_flush (entry->event) && is_flushing (self->pad);
}

void
msdag_deliver_event (MsdagDelivery *self, MsdagEntry *entry, MsdagOutcome *outcome)
{
  GstEventType type = GST_EVENT_TYPE (entry->event);

  follow_epoch (self, entry);
  if (type == GST_EVENT_EOS)
    end_stream (self, entry);
  else if (type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT)
    msdag_queues_forget_eos (&self->side->queues);

  if (entry->buffer) {
    push_own_buffer (self, entry, outcome);
  } else if (type == GST_EVENT_CAPS) {
    msdag_link_set_caps (&self->link, entry->event);
    msdag_link_update (&self->link, entry->compiled);
  } else if (type == GST_EVENT_GAP) {
    msdag_gaps_add (&self->gaps, entry->event);
    push_gaps (self, entry, self->next_item);
  } else if (type == GST_EVENT_SEGMENT) {
    push_event (self, entry, follow_segment (self, entry), outcome);
  } else if (type == GST_EVENT_SEGMENT_DONE) {
    push_event (self, entry, follow_segment_done (self, entry), outcome);
  } else {
    push_event (self, entry, gst_event_ref (entry->event), outcome);
  }
}

void
msdag_deliver_question (MsdagDelivery *self, const MsdagEntry *entry)
{
  entry->question->answered = gst_pad_peer_query (self->pad, entry->question->query);
}
