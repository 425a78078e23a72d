/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives finished video another frame rate, by repeating frames or leaving some out. */
#pragma once

#include <gst/gst.h>

#include "base/ratio.h"

typedef struct {
  MsdagRatio from, to; /* nanoseconds for each frame, or 0 if the rate varies */
  GstClockTime origin; /* when the first new frame began, or none */
  gint64 made;         /* new frames since then */
  guint flags;         /* for the next */
} MsdagRetimer;

/* Sets `self` up for the nearest frame rate that `peer` takes, and returns `caps` with that rate.
 * Returns NULL if that is the rate they have, or if `peer` takes no video. */
GstCaps *msdag_retimer_init (MsdagRetimer *self, const GstCaps *caps, const GstCaps *peer);
/* Takes `frame`, and pushes it once for each new frame that begins while it lasts. After a failure,
 * the same frame may be given again, and goes on where it stopped. */
GstFlowReturn msdag_retimer_push (MsdagRetimer *self, GstPad *pad, GstBuffer *frame);
