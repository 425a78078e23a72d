/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives mapped input to the engine, and queues its jobs for the source pads. */
#include "input/jobs.h"

#include "input/pieces.h"
#include "memory/gpu.h"
#include "output/enqueue.h"

/* The CUDA frames that one job writes. */
typedef struct {
  GstBuffer *buffers[MSDAG_MAX_OUTPUTS];
  MsdagDeviceFrame frames[MSDAG_MAX_OUTPUTS];
  const MsdagDeviceFrame *pointers[MSDAG_MAX_OUTPUTS];
} Targets;

static void
free_targets (Targets *targets)
{
  for (guint i = 0; i < MSDAG_MAX_OUTPUTS; i++)
    gst_clear_buffer (&targets->buffers[i]);
  g_free (targets);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Targets, free_targets)

static Targets *
acquire_targets (const MsdagCompiledGraph *compiled, guint64 outputs, GError **error)
{
  g_autoptr (Targets) targets = g_new0 (Targets, 1);

  for (guint i = 0; i < compiled->n_outputs; i++) {
    if (!(outputs >> i & 1))
      continue;
    const MsdagCompiledOutput *output = &compiled->outputs[i];
    targets->buffers[i] =
        msdag_gpu_acquire (output->pool, &output->format, &targets->frames[i], error);
    if (!targets->buffers[i])
      return NULL;
    targets->pointers[i] = &targets->frames[i];
  }
  return g_steal_pointer (&targets);
}

/* A frame that no pad took, because its pad has just gone, must not be freed while the job still
 * writes it. */
static void
wait_for_unclaimed (const Targets *targets, const MsdagEntry *entry)
{
  for (guint i = 0; i < entry->compiled->n_outputs; i++)
    if (targets->buffers[i]) {
      msdag_engine_close_batch (entry->compiled->engine);
      msdag_job_wait (entry->job, NULL);
    }
}

static MsdagJob *
finish_engine (MsdagFeed *self, const MsdagInput *input, GError **error)
{
  gsize leftover = 0;
  MsdagJob *job = msdag_engine_finish (self->running->compiled->engine, input, &leftover, error);

  if (leftover > 0)
    msdag_post_warning (self->element,
        "The stream ended inside a sample: its last %zu byte%s left over, "
        "of the %zu that a sample has.",
        leftover, leftover == 1 ? " is" : "s are", self->running->compiled->input.spec.item_size);
  return job;
}

gint64
msdag_feed_count_samples (const MsdagFeed *self, gsize size)
{
  const MsdagSpec *spec = &self->running->compiled->input.spec;

  return spec->media == MSDAG_MEDIA_VIDEO ? 0 : (gint64) ((self->partial + size) / spec->item_size);
}

/* With what the further inputs have for its frame, or its `count` samples. */
static MsdagJob *
submit (MsdagFeed *self, MsdagInput *input, const MsdagStamp *stamp, gint64 count, GError **error)
{
  const MsdagCompiledGraph *compiled = self->running->compiled;
  MsdagJob *job = NULL;

  if (compiled->n_further == 0)
    return msdag_engine_submit (compiled->engine, input, error);

  const MsdagSpan span = msdag_span_of_items (&self->timing, &compiled->input, stamp, count);
  input->further = self->aligner->further;
  if (msdag_aligner_map (self->aligner, &span, error))
    job = msdag_engine_submit (compiled->engine, input, error);
  else
    input->release (input->owner);
  msdag_aligner_unmap (self->aligner);
  return job;
}

GstFlowReturn
msdag_feed_run_job (MsdagFeed *self, MsdagInput *input, MsdagEntry *entry)
{
  MsdagCompiledGraph *compiled = entry->compiled;
  guint64 wanted = self->output_side->queues.wanted;
  g_autoptr (Targets) targets = NULL;
  g_autoptr (GError) error = NULL;

  const gint64 samples = msdag_feed_count_samples (self, input->size);
  if (compiled->input.spec.media != MSDAG_MEDIA_VIDEO)
    self->partial = (self->partial + input->size) % compiled->input.spec.item_size;
  input->unwanted = ~(wanted | compiled->reports);
  if (wanted & compiled->on_device)
    targets = acquire_targets (compiled, wanted & compiled->on_device, &error);
  input->targets = targets ? targets->pointers : NULL;
  if (!error)
    entry->job = input->release ? submit (self, input, &entry->stamp, samples, &error)
                                : finish_engine (self, input, &error);
  else if (input->release)
    input->release (input->owner);

  GstFlowReturn flow;
  if (entry->job) {
    msdag_job_get_input (entry->job, &entry->stamp.first, &entry->stamp.count);
    self->timing.next_item += entry->stamp.count;
    flow = msdag_queues_push_job (
        &self->output_side->queues, entry, targets ? targets->buffers : NULL);
    if (targets)
      wait_for_unclaimed (targets, entry);
  } else {
    flow = msdag_stream_error_post (self->error, error);
  }
  entry->compiled = NULL;
  msdag_entry_clear (entry);
  return flow;
}

/* As msdag_feed_run_job(), for one of several jobs that share `whole`, which the last takes.
 * Returns whether another should follow. */
static gboolean
run_piece (
    MsdagFeed *self, MsdagInput *piece, MsdagEntry *whole, gboolean more, GstFlowReturn *flow)
{
  const MsdagCompiledGraph *compiled = whole->compiled;
  /* Input that passes through follows its reports, unless other pads might be waiting for it. */
  gboolean passes_first = compiled->reports != G_MAXUINT64 >> (64 - MAX (compiled->n_outputs, 1));
  MsdagEntry entry = *whole;

  entry.stamp.pts = entry.stamp.dts = entry.stamp.duration = GST_CLOCK_TIME_NONE;
  entry.stamp.is_piece = TRUE;
  entry.buffer = passes_first || !more ? g_steal_pointer (&whole->buffer) : NULL;
  if (entry.stamp.metas)
    gst_buffer_ref (entry.stamp.metas);
  whole->stamp.flags &= ~MSDAG_ONCE_FLAGS;
  *flow = msdag_feed_run_job (self, piece, &entry);
  /* An unlinked pad may be linked again, so the samples must still be counted. */
  if (more && (*flow == GST_FLOW_OK || *flow == GST_FLOW_NOT_LINKED))
    return TRUE;
  whole->compiled = NULL;
  msdag_entry_clear (whole);
  return FALSE;
}

GstFlowReturn
msdag_feed_run_pieces (MsdagFeed *self, const MsdagInput *input, MsdagEntry *whole)
{
  g_autoptr (MsdagPieces) pieces = msdag_pieces_new (input);
  GstFlowReturn flow;
  MsdagInput piece;
  gboolean more;

  do
    more = msdag_pieces_cut (pieces, self->piece_size - self->partial, &piece);
  while (run_piece (self, &piece, whole, more, &flow));
  return flow;
}

GstFlowReturn
msdag_feed_run_packets (MsdagFeed *self, MsdagEntry *whole)
{
  const MsdagFormat *format = &whole->compiled->input;
  MsdagInput piece = { .params = self->params.values };
  MsdagPacketReader *reader = &self->packets.reader;
  GstFlowReturn flow;

  self->has_input = TRUE;
  do {
    if (msdag_packet_input_read (&self->packets, format, self->piece_size, &piece))
      whole->stamp.flags |= GST_BUFFER_FLAG_DISCONT;
    msdag_packet_input_report (&self->packets, self->running, self->element);
  } while (run_piece (self, &piece, whole, msdag_packet_reader_has_items (reader), &flow));

  /* After a failure, the reader must still keep its place, and let go of the buffer. */
  while (msdag_packet_reader_has_items (reader))
    msdag_packet_input_read (&self->packets, format, self->piece_size, &piece);
  return flow;
}
