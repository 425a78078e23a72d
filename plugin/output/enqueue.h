/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The streaming thread's end of the queues: adding entries, and waiting for the tasks. */
#pragma once

#include "output/queues.h"

/* From now on, the queue gets jobs if `open`, and its pad pushes `output` of each. */
void msdag_queues_bind (MsdagQueues *queues, MsdagQueue *queue, gboolean open, int output);
/* Takes what `entry` holds, which is an event or a question. */
void msdag_queues_push (MsdagQueues *queues, MsdagQueue *queue, MsdagEntry *entry);
/* Adds a copy of `entry` to each open queue, then waits for space. `src` takes the entry's buffer,
 * and each pad takes its own of `frames`, which may be NULL. What is taken is set to NULL. */
GstFlowReturn msdag_queues_push_job (MsdagQueues *queues, MsdagEntry *entry, GstBuffer **frames);
GstFlowReturn msdag_queues_wait_for_space (MsdagQueues *queues, const MsdagCompiledGraph *compiled);
/* Waits until the pad `only`, or with NULL every pad, has pushed all that is queued. A mixer or a
 * muxer may take no more from one pad until another has had new input. So a wait for every pad ends
 * early when some have nothing left and the others stand still. */
GstFlowReturn msdag_queues_drain (MsdagQueues *queues, const GstPad *only);
/* The same for every pad, with a DRAIN query to each peer. */
GstFlowReturn msdag_queues_drain_downstream (MsdagQueues *queues);
/* Puts a serialized query to the peer of `pad`, after all that is queued, and waits in the same
 * way. Returns whether it was answered. */
gboolean msdag_queues_ask (MsdagQueues *queues, const GstPad *pad, GstQuery *query);
/* While flushing: waits for the tasks, and drops all but the sticky events that outlast a flush. */
void msdag_queues_discard (MsdagQueues *queues);
