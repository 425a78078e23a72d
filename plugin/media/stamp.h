/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The timestamps, flags and metas of a buffer, apart from its memory. */
#pragma once

#include "media/format.h"

/* Flags that only the first output buffer made from an input buffer gets. */
#define MSDAG_ONCE_FLAGS (GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC)

typedef struct {
  gint64 first, count; /* its items */
  gint64 origin;       /* the time of item 0, if the items since the last jump had no gaps */
  GstClockTime pts, dts, duration;
  guint64 offset, offset_end;
  guint flags;
  guint epoch;       /* changes whenever the item count starts again */
  gboolean is_piece; /* the items are only part of the buffer, so its offsets are not theirs */
  GstBuffer *metas;  /* an empty buffer that carries them, or NULL */
} MsdagStamp;

/* Copies the times, offsets and flags of `buffer`, or gives them to it. */
void msdag_stamp_read (MsdagStamp *stamp, const GstBuffer *buffer);
void msdag_stamp_apply (const MsdagStamp *stamp, GstBuffer *buffer);
/* The buffer's timestamp. Without one, its time by the item count, or GST_CLOCK_TIME_NONE. */
GstClockTime msdag_stamp_get_time (const MsdagStamp *stamp, const MsdagFormat *input);
/* When `item` begins if item 0 began at `origin`. GST_CLOCK_TIME_NONE if `period` is 0. */
GstClockTime msdag_time_by_count (gint64 origin, MsdagRatio period, gint64 item);
/* Converts `given` to a time segment. One in another format begins at the running time `base`. If
 * it is in bytes it starts at the time of its first sample, or at 0 if `input` is NULL. */
void msdag_segment_to_time (
    GstSegment *segment, const GstSegment *given, const MsdagFormat *input, GstClockTime base);
