/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps gap events in order of time with the items of an output that looks ahead.
 *
 * Items that began before a short gap are completed by the input after it. The gap waits for them,
 * and loses the part that they cover. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GQueue held;
  gint64 begun;     /* the items before this one have begun in the input so far */
  GstClockTime end; /* of the last buffer in this segment, if the output looks ahead; or 0 */
} MsdagGaps;

/* Drops the gaps that wait. Call it when the item count starts again. */
void msdag_gaps_clear (MsdagGaps *self);
void msdag_gaps_add (MsdagGaps *self, GstEvent *gap);
/* The next gap that belongs before `item`, or NULL. */
GstEvent *msdag_gaps_pop (MsdagGaps *self, gint64 item);
