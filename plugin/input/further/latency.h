/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The latency of upstream of all the sink pads together. */
#pragma once

#include "input/further/queue.h"

/* Under the queues' lock: how long after its running time a buffer of `in` can be submitted. */
GstClockTime msdag_sum_latency (const MsdagUpstreamLatency *latency);
/* Likewise: the running time before which a live input's buffers are of no more use, when it is
 * `now`. None unless the element plays. */
GstClockTime msdag_find_outdated_time (const MsdagFurtherQueue *queue, GstClockTime now);

/* The rest take that lock themselves. */

/* Asks upstream of every sink pad for its latency. If the sum is no longer what downstream was
 * told, this posts a latency message. */
void msdag_survey_latency (MsdagFurtherQueues *all);
/* Notes how long a buffer of `in` lasts, whose last sample the other signals must reach. */
void msdag_note_buffer_duration (MsdagFurtherQueues *all, GstClockTime duration);
/* `query` has the latency of `in`, and gets that of all the inputs. */
void msdag_add_further_latency (MsdagFurtherQueues *all, GstQuery *query);
