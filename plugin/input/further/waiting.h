/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How long `in` waits for a further input: from files as long as it takes, and live no longer than
 * the latency that the element reports. No call is made with the queues' lock held. */
#pragma once

#include "input/further/latency.h"

/* The input is fed by the very thread that would wait for it, which must therefore return. */
#define MSDAG_FLOW_DEFERRED GST_FLOW_CUSTOM_SUCCESS
/* The input has nothing, and is not waited for: it has ended, is unlinked, or is late. */
#define MSDAG_FLOW_NOTHING GST_FLOW_CUSTOM_SUCCESS_1

/* The waiting for one buffer of `in`. */
typedef struct {
  GstClockTime time; /* the buffer's running time, or none */
  gboolean may_defer;
  gboolean is_first;     /* for the first caps, before a graph is compiled */
  GstClockTime deadline; /* live; none until it is needed */
  gboolean was_late;     /* the deadline has passed */
} MsdagWait;

#define MSDAG_WAIT(time, may_defer)                                                                \
  ((MsdagWait){ (time), (may_defer), .deadline = GST_CLOCK_TIME_NONE })

/* Returns GST_FLOW_OK once the queue has an arrival. Otherwise one of the flows above,
 * GST_FLOW_FLUSHING, or GST_FLOW_ERROR with `error` set if its pad is never linked. */
GstFlowReturn msdag_wait_for_arrival (MsdagFurtherQueue *queue, MsdagWait *wait, GError **error);
/* Waits until a seek has reached every input. FALSE if `in` is flushing. */
gboolean msdag_wait_for_seeks (MsdagFurtherQueues *all);
/* For the worker: gives the input of a new graph a while to be linked and to get its caps. Fails
 * only if it is never linked. */
gboolean msdag_wait_for_caps (MsdagFurtherQueue *queue, GError **error);
/* For a further pad: the sample rate of `in`, or 0. With `may_wait`, `in` gets a while to say. */
int msdag_wait_for_rate (MsdagFurtherQueues *all, gboolean may_wait);
void msdag_note_lead_caps (MsdagFurtherQueues *all, const GstCaps *caps);
/* Fails unless the input's pad has been linked at some time. */
gboolean msdag_check_linked (MsdagFurtherQueue *queue, GError **error);
