/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lines the samples of a further input up with those of `in`. Their times follow from timestamps
 * and the count just as for `in`. For the streaming thread of `in`. */
#pragma once

#include "input/further/queue.h"
#include "input/packets.h"
#include "input/span.h"

typedef struct {
  MsdagRunning *running; /* borrowed */
  MsdagFormat format;    /* of the last samples that were taken */
  MsdagTiming timing;
  MsdagPacketInput packets;
  guint flushes, segments;   /* as last seen */
  guint64 position;          /* bytes since the segment began */
  GByteArray *partial;       /* the start of a sample */
  GQueue runs;               /* samples that have been taken, and are not past yet */
  GstClockTime silent_until; /* the end of the last gap */
} MsdagFurtherSamples;

void msdag_further_samples_init (MsdagFurtherSamples *self, MsdagRunning *running);
void msdag_further_samples_clear (MsdagFurtherSamples *self);
/* Takes from the queue until the end of `span`, and sets `*is_settled` unless samples that have not
 * come yet may lie in it. `format` is the running graph's for this input. */
gboolean msdag_further_samples_advance (MsdagFurtherSamples *self, MsdagFurtherQueue *queue,
    const MsdagFormat *format, const MsdagSpan *span, gboolean *is_settled, GError **error);
/* Covers `span` with an MsdagInput for each run, and adds those to `parts` for an MsdagFurther. */
gboolean msdag_further_samples_map (MsdagFurtherSamples *self, const MsdagFormat *format,
    const MsdagSpan *span, GArray *parts, GError **error);
