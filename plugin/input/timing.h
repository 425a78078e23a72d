/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows one input's segments, timestamps and item count, and stamps each of its buffers. */
#pragma once

#include "media/stamp.h"

typedef struct {
  GstSegment given;   /* upstream's, in any format */
  GstSegment segment; /* the same in time; converted when its first buffer comes */
  gboolean new_segment;
  GstClockTime base; /* the running time at which `given` begins, if it is not in time */
  gint64 start_item, next_item;
  gint64 origin;
  /* For bytes: how far late timestamps have moved the origin in this segment, or -1 before the
   * first; and the latest origin that timestamps have given since `watched_from`. */
  gint64 slack, latest_origin;
  GstClockTime watched_from;
  GstClockTime resume_at; /* the time of the first item after a restart, or none */
  gboolean jumped;        /* the next timestamp sets the origin */
  gboolean dropped;       /* something is missing, so the next buffer is a discontinuity */
  GstClockTime first_time;
  guint epoch;
} MsdagTiming;

void msdag_timing_init (MsdagTiming *timing, gint64 start_item);
/* `input` is the format of the items so far, or NULL. */
void msdag_timing_set_segment (
    MsdagTiming *timing, const GstSegment *segment, const MsdagFormat *input);
/* Whether timestamps mean the same in `segment` as in the current one. */
gboolean msdag_timing_continues_in (const MsdagTiming *timing, const GstSegment *segment);
/* Notes a gap that lasts until `end`, which may be none. */
void msdag_timing_skip_gap (MsdagTiming *timing, const MsdagFormat *input, GstClockTime end);
/* When the last item ends. */
GstClockTime msdag_timing_get_end (const MsdagTiming *timing, const MsdagFormat *input);
/* When the next item begins unless its timestamp says otherwise. */
GstClockTime msdag_timing_get_next (MsdagTiming *timing, const MsdagFormat *input);
/* How far the timestamp of `buffer` moves time, in either direction. 0 if the count holds. */
GstClockTime msdag_timing_measure_jump (
    const MsdagTiming *timing, const MsdagFormat *input, const GstBuffer *buffer);
/* Counts items from the start again. Time carries on after the last item, unless `input`, the
 * format of the items so far, is NULL. */
void msdag_timing_restart (MsdagTiming *timing, const MsdagFormat *input);
/* Fills all of `stamp` but `count` and `metas`. It has been read from a buffer, or else is all
 * zeros, as for the end of the stream. */
void msdag_timing_stamp (
    MsdagTiming *timing, const MsdagFormat *input, MsdagStamp *stamp, gboolean is_read);
/* Seconds from the first valid `time` since the last restart to this one. */
double msdag_timing_get_seconds (MsdagTiming *timing, GstClockTime time);
