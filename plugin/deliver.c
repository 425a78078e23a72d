/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source pad's task does with each entry: wait, wrap, stamp and push. */
#include "deliver.h"

#include "bin.h"
#include "input.h"
#include "metas.h"
#include "pinned.h"
#include "reports.h"

static GstBuffer *
deinterleave (const GstAudioInfo *info, guint8 *samples, gsize count)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, count * info->bpf, NULL);
  GstAudioBuffer planar;

  gst_buffer_add_audio_meta (buffer, info, count, NULL);
  if (gst_audio_buffer_map (&planar, info, buffer, GST_MAP_WRITE)) {
    msdag_samples_interleave (&planar, samples, TRUE);
    gst_audio_buffer_unmap (&planar);
  }
  return buffer;
}

static GstBuffer *
wrap (const MsdagFormat *format, const MsdagResult *result, gint64 skipped, gint64 count)
{
  gsize item_size = format->spec.item_size;
  guint8 *data = result->data + skipped * item_size;

  if (format->planar)
    return deinterleave (&format->audio, data, count);

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, msdag_pinned_wrap (result->block, data, count * item_size));
  return buffer;
}

static void
apply_stamp (GstBuffer *buffer, const MsdagStamp *stamp)
{
  GST_BUFFER_PTS (buffer) = stamp->pts;
  GST_BUFFER_DTS (buffer) = stamp->dts;
  GST_BUFFER_DURATION (buffer) = stamp->duration;
  GST_BUFFER_OFFSET (buffer) = stamp->offset;
  GST_BUFFER_OFFSET_END (buffer) = stamp->offset_end;
  GST_BUFFER_FLAG_SET (buffer, stamp->flags);
}

static void
push (MsdagOutlet *outlet, GstBuffer *buffer, MsdagOutcome *outcome)
{
  outcome->flow = gst_pad_push (&outlet->pad, buffer);
  outcome->pushed = TRUE;
  if (outcome->flow != GST_FLOW_OK)
    GST_DEBUG_OBJECT (outlet, "downstream returned %s", gst_flow_get_name (outcome->flow));
}

static void
push_product (MsdagOutlet *outlet, MsdagEntry *entry, MsdagOutcome *outcome)
{
  const MsdagSetup *setup = entry->setup;
  const MsdagProduct *product = &setup->products[entry->product];
  const MsdagResult *result = msdag_job_get_result (entry->job, entry->product);
  MsdagMedia media = product->format.spec.media;
  gint64 step = media == MSDAG_MEDIA_AUDIO || media == MSDAG_MEDIA_BYTES ? result->count : 1;

  msdag_history_add (&outlet->history, product, &entry->stamp);
  for (gint64 i = 0; i < result->count; i += step) {
    MsdagStamp stamp;
    msdag_history_get (&outlet->history, setup, product, result->first + i, step, &stamp);
    if (outcome->flow != GST_FLOW_OK || (product->pool ? !entry->buffer : !result->data)) {
      outlet->skipped = TRUE;
      continue;
    }

    GstBuffer *buffer =
        product->pool ? g_steal_pointer (&entry->buffer) : wrap (&product->format, result, i, step);
    if (outlet->skipped)
      stamp.flags |= GST_BUFFER_FLAG_DISCONT;
    outlet->skipped = FALSE;
    apply_stamp (buffer, &stamp);
    if (stamp.metas)
      msdag_metas_give (stamp.metas, &setup->input, buffer, &product->format);
    push (outlet, buffer, outcome);
  }
}

void
msdag_deliver_job (MsdagOutlet *outlet, MsdagEntry *entry, MsdagOutcome *outcome)
{
  MsdagBin *self = outlet->bin;
  gboolean timed = outlet == self->src && self->latency.live;
  GstClockTime began = timed ? gst_util_get_timestamp () : 0;
  g_autoptr (GError) error = NULL;

  if (!msdag_job_wait (entry->job, &error)) {
    outcome->flow = msdag_bin_fail (self, error);
    outcome->pushed = TRUE;
    return;
  }
  outcome->ready = gst_util_get_timestamp ();
  if (timed)
    msdag_latency_observe (self, entry->setup, outcome->ready - began);
  if (entry->setup->reports && outlet == self->src)
    msdag_reports_post (outlet, entry);
  if (entry->product >= 0)
    push_product (outlet, entry, outcome);
  else if (entry->buffer)
    push (outlet, g_steal_pointer (&entry->buffer), outcome);
}

/* Returns the segment event for downstream. */
static GstEvent *
follow_segment (MsdagOutlet *outlet, const MsdagEntry *entry)
{
  const GstSegment *given;

  gst_event_parse_segment (entry->event, &given);
  msdag_segment_to_time (&outlet->segment, given, entry->setup);
  if (given->format == GST_FORMAT_TIME ||
      (outlet == outlet->bin->src && entry->setup && entry->setup->passes_through))
    return gst_event_ref (entry->event);

  GstEvent *event = gst_event_new_segment (&outlet->segment);
  gst_event_set_seqnum (event, gst_event_get_seqnum (entry->event));
  return event;
}

static void
end_stream (MsdagOutlet *outlet, const MsdagEntry *entry)
{
  MsdagBin *self = outlet->bin;
  GstFlowReturn failure = msdag_queues_take_failure (&self->queues);

  /* Upstream has sent all that it had, so it will never see this flow. */
  if (failure != GST_FLOW_OK && !self->failed)
    GST_ELEMENT_FLOW_ERROR (self, failure);
  if (entry->setup && outlet == self->src)
    msdag_processor_write_trace (entry->setup->processor, self);
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

void
msdag_deliver_event (MsdagOutlet *outlet, const MsdagEntry *entry, MsdagOutcome *outcome)
{
  GstEventType type = GST_EVENT_TYPE (entry->event);

  if (type == GST_EVENT_EOS)
    end_stream (outlet, entry);
  else if (type == GST_EVENT_STREAM_START || type == GST_EVENT_SEGMENT)
    msdag_queues_forget_eos (&outlet->bin->queues);

  GstEvent *event =
      type == GST_EVENT_SEGMENT ? follow_segment (outlet, entry) : gst_event_ref (entry->event);
  if (!gst_pad_push_event (&outlet->pad, event))
    outcome->again = msdag_event_outlasts_flush (entry->event) && is_flushing (&outlet->pad);
}
