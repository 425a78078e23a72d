/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A further pad's end of its queue: it adds arrivals, and tells the streaming thread of `in` what
 * its events have changed. Each call takes the lock, and does nothing for a pad that has been
 * detached. */
#pragma once

#include "input/further/queue.h"

/* FALSE if the queue has a pad. What an earlier pad left in it is dropped. */
gboolean msdag_fill_attach (MsdagFurtherQueue *queue, GstPad *pad);
void msdag_fill_detach (MsdagFurtherQueue *queue);

/* Takes `arrival`, and waits for space. A live input is never held up: its queue grows, and drops
 * what `in` can no longer need. Returns GST_FLOW_ERROR if the queue is full and this thread cannot
 * wait, because it feeds `in` too. */
GstFlowReturn msdag_fill_add (
    MsdagFurtherQueue *queue, const GstPad *pad, MsdagArrival *arrival, gboolean has_limited_pool);
/* For a serialized event, after which the input has `format`. */
void msdag_fill_note_event (
    MsdagFurtherQueue *queue, const GstPad *pad, GstEvent *event, const MsdagInputCaps *format);
/* `flush_stop` is NULL, or that event, which empties the queue. */
void msdag_fill_set_flushing (
    MsdagFurtherQueue *queue, const GstPad *pad, gboolean flushing, GstEvent *flush_stop);
void msdag_fill_set_linked (MsdagFurtherQueue *queue, const GstPad *pad, gboolean is_linked);
