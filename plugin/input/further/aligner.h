/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines the further inputs up with each buffer of `in`: waits for them, and gives the engine what
 * they have for it. Calls are for the streaming thread of `in`, unless they say otherwise. */
#pragma once

#include "common/messages.h"
#include "input/further/waiting.h"
#include "input/span.h"
#include "program/running.h"

typedef struct {
  /* Borrowed, and set by whoever creates the aligner. */
  MsdagRunning *running;
  MsdagStreamError *error;

  MsdagFurtherQueues queues;
  GHashTable *tracks;                     /* by queue: what has been taken from it */
  GPtrArray *bound;                       /* the tracks of one graph's inputs, in its order */
  guint serial;                           /* that graph's */
  MsdagSpan awaited;                      /* the last that was waited for */
  MsdagFurther further[MSDAG_MAX_INPUTS]; /* for the engine */
} MsdagAligner;

void msdag_aligner_init (MsdagAligner *self, GstElement *element, GstPad *lead);
void msdag_aligner_clear (MsdagAligner *self);
/* Lets go of all buffers. The pads are inactive. */
void msdag_aligner_stop (MsdagAligner *self);

/* Waits until each of the graph's inputs has shown its format, or is not waited for any longer. */
GstFlowReturn msdag_aligner_await_formats (
    MsdagAligner *self, const MsdagParsedGraph *parsed, gboolean may_defer);
/* For any thread: the MsdagInputCaps to compile the graph for. `lead` are those of `in`. */
GArray *msdag_aligner_list_formats (MsdagAligner *self, const MsdagGraph *graph, GstCaps *lead);
/* For any thread: whether `compiled` is for the formats that its inputs have now. */
gboolean msdag_aligner_suits (MsdagAligner *self, const MsdagCompiledGraph *compiled);

/* Waits until the running graph's inputs have what belongs to `span`, as far as waiting.h allows.
 * Returns GST_FLOW_OK, MSDAG_FLOW_DEFERRED or a failure. It may be repeated for the same span. */
GstFlowReturn msdag_aligner_wait (MsdagAligner *self, const MsdagSpan *span, gboolean may_defer);
/* Then maps that into `further`. Samples that were not waited for yet, as the zeros of lost packets
 * are not, are waited for here. Call msdag_aligner_unmap() after the submission, or a failure. */
gboolean msdag_aligner_map (MsdagAligner *self, const MsdagSpan *span, GError **error);
void msdag_aligner_unmap (MsdagAligner *self);
/* For the end of `in`: posts an error if an input of the running graph was never linked. */
void msdag_aligner_check_links (MsdagAligner *self);

/* Whether msdag_aligner_wait() has anything to do. */
static inline gboolean
msdag_aligner_is_needed (const MsdagAligner *self)
{
  return self->running->compiled &&
      (self->running->compiled->n_further > 0 || self->queues.has_pads);
}
