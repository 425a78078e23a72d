/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a large buffer of samples into pieces, without a copy. */
#include "input/pieces.h"

/* A stop waits for a piece, so it is a few batches. With a tiny batch-size it is more, so that an
 * ordinary buffer still leaves as one. */
#define BATCHES 4
#define LEAST_ITEMS 4096
#define MOST_OUTPUT_BYTES (16.0 * 1024 * 1024)

struct MsdagPieces {
  MsdagInput whole;
  gsize used;
};

gsize
msdag_pieces_choose_size (const MsdagCompiledGraph *compiled)
{
  const MsdagPlanOptions *options = &compiled->plan->options;
  /* A queue holds depth + 2 pieces, which get half of memory-limit. */
  double allowed = MIN (
      (double) compiled->backend->memory_limit / (2 * (options->depth + 2)), MOST_OUTPUT_BYTES);
  double each = 0;

  for (guint i = 0; i < compiled->n_outputs; i++)
    each += (double) compiled->outputs[i].format.spec.item_size *
        msdag_ratio_value (compiled->outputs[i].pace);

  gsize wanted = MAX (BATCHES, (LEAST_ITEMS - 1) / options->batch_size + 1);
  gsize fitting = (gsize) (allowed / MAX (each * options->batch_size, 1));
  return CLAMP (fitting, 1, wanted) * options->batch_size * compiled->input.spec.item_size;
}

MsdagPieces *
msdag_pieces_new (const MsdagInput *whole)
{
  MsdagPieces *self = g_atomic_rc_box_new0 (MsdagPieces);

  self->whole = *whole;
  return self;
}

static void
release_whole (gpointer pieces)
{
  const MsdagInput *whole = &((MsdagPieces *) pieces)->whole;

  whole->release (whole->owner);
}

void
msdag_pieces_release (MsdagPieces *self)
{
  g_atomic_rc_box_release_full (self, release_whole);
}

gboolean
msdag_pieces_cut (MsdagPieces *self, gsize size, MsdagInput *piece)
{
  *piece = self->whole;
  piece->planes[0].data += self->used;
  piece->size = MIN (size, self->whole.size - self->used);
  piece->release = (GDestroyNotify) msdag_pieces_release;
  piece->owner = g_atomic_rc_box_acquire (self);
  self->used += piece->size;
  return self->used < self->whole.size;
}
