/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides where the input breaks off within a stream: at segments, gaps and outages.
 *
 * A graph that looks ahead owes items that have begun in the input so far. At a break it gives them
 * as at the end of a stream, and starts afresh. Otherwise they would leave late, be mixed with what
 * follows, and have timestamps from before it. Any other graph keeps its state.
 *
 * For the streaming thread. Each is called before its event or buffer is queued. */
#pragma once

#include "input/feed.h"

void msdag_breaks_follow_segment (MsdagFeed *feed, GstEvent *event);
void msdag_breaks_follow_segment_done (MsdagFeed *feed);
void msdag_breaks_follow_gap (MsdagFeed *feed, GstEvent *event);
void msdag_breaks_follow_buffer (MsdagFeed *feed, const GstBuffer *buffer);

/* If `buffer` has no data and only marks a gap, the event for that gap. A graph must be running. */
GstEvent *msdag_breaks_gap_from_buffer (MsdagFeed *feed, GstBuffer *buffer);
