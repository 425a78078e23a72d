/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Timestamps and flags: what is noted of each input buffer, and what each output item gets. */
#pragma once

#include <gst/base/gstqueuearray.h>

#include "setup.h"

/* An input buffer without its memory. */
typedef struct {
  gint64 first, count; /* its items */
  gint64 origin;       /* the time of item 0, if the items since the last jump had no gaps */
  GstClockTime pts, dts, duration;
  guint64 offset, offset_end;
  guint flags;
  guint epoch;      /* changes whenever the item count starts again */
  GstBuffer *metas; /* an empty buffer that carries them, or NULL */
} MsdagStamp;

/* The streaming thread's view of time. */
typedef struct {
  GstSegment given;   /* upstream's, in any format */
  GstSegment segment; /* in time, from the first buffer in it */
  gboolean new_segment;
  gint64 start_item, next_item;
  gint64 origin;
  GstClockTime resume_at; /* where the count goes on from after a restart, or none */
  gboolean jumped;        /* the next timestamp sets the origin */
  gboolean dropped;       /* the next buffer follows a hole */
  GstClockTime first_time;
  guint epoch;
} MsdagTimeline;

/* `given` as a time segment. One in bytes starts at the time of its first sample. */
void msdag_segment_to_time (GstSegment *segment, const GstSegment *given, const MsdagSetup *setup);

void msdag_timeline_init (MsdagTimeline *timeline, gint64 start_item);
void msdag_timeline_set_segment (MsdagTimeline *timeline, const GstSegment *segment);
/* Counts items from the start again. Time carries on from `setup`'s last item, if any. */
void msdag_timeline_restart (MsdagTimeline *timeline, const MsdagSetup *setup);
/* Notes all but `count` and `metas`. `buffer` is NULL for the end of the stream. */
void msdag_timeline_stamp (
    MsdagTimeline *timeline, const MsdagSetup *setup, GstBuffer *buffer, MsdagStamp *stamp);
/* The buffer's timestamp, else its time by the count, else none. */
GstClockTime msdag_stamp_get_time (const MsdagStamp *stamp, const MsdagSetup *setup);
/* Seconds since the first frame that this was asked of. */
double msdag_timeline_get_seconds (MsdagTimeline *timeline, GstClockTime time);

/* For one product, the stamps in which items that are still to come begin. */
typedef struct {
  GstQueueArray *stamps;
  guint epoch;
  gboolean broken; /* the next item follows a discontinuity */
} MsdagHistory;

void msdag_history_clear (MsdagHistory *history);
void msdag_history_add (
    MsdagHistory *history, const MsdagProduct *product, const MsdagStamp *stamp);
/* Describes `count` items from `first` as one buffer. `metas` is borrowed until the next call. */
void msdag_history_get (MsdagHistory *history, const MsdagSetup *setup, const MsdagProduct *product,
    gint64 first, gint64 count, MsdagStamp *stamp);
