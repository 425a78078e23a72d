/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The seek that takes a further input to where `in` has landed. */
#pragma once

#include "input/further/queue.h"

/* For each FLUSH_STOP and SEGMENT of `in`. */
void msdag_note_landing (MsdagFurtherQueues *all, GstEvent *event);
/* The stream time at which `in` goes on, now that its upstream has taken `seek`; this may wait for
 * its segment. None, unless that is a flushing seek forwards to a time. */
GstClockTime msdag_find_landing (MsdagFurtherQueues *all, GstEvent *seek);
/* What to send upstream of `pad` in place of `seek`, or NULL. It may go to before `landing`. */
GstEvent *msdag_further_seek_new (GstPad *pad, GstEvent *seek, GstClockTime landing);
