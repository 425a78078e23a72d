/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the frame of a further input that is current at a running time. For the streaming thread
 * of `in`. */
#pragma once

#include "input/further/queue.h"

typedef struct {
  gboolean has_stepped; /* without times, the next frame has been taken for the next item */
  MsdagArrival *black;
} MsdagFurtherFrames;

void msdag_further_frames_clear (MsdagFurtherFrames *self);
/* Takes from the queue what has begun by `time`. Returns FALSE if a frame that has not come yet may
 * be the one. `format` is the running graph's for this input. */
gboolean msdag_further_frames_advance (MsdagFurtherFrames *self, MsdagFurtherQueue *queue,
    const MsdagFormat *format, GstClockTime time);
/* Maps the frame to show into `frame`, and gives its serial. */
gboolean msdag_further_frames_map (MsdagFurtherFrames *self, MsdagFurtherQueue *queue,
    const MsdagFormat *format, const MsdagOpenBackend *backend, MsdagInput *frame, guint64 *serial,
    GError **error);
