/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What all source pads share, and the callbacks through which they report to the element. */
#pragma once

#include "output/latency.h"
#include "output/queues.h"
#include "program/running.h"

/* Each is called with no lock held but a stream lock, and gets `user_data` last. */
typedef struct {
  /* A job failed. Returns the flow that stands for the error. */
  GstFlowReturn (*job_failed) (const GError *error, gpointer user_data);
  /* Downstream returned a failure so late that upstream will never be told of it. */
  void (*flow_failed) (GstFlowReturn flow, gpointer user_data);
  /* A pad was added, activated or relinked. It needs attention before the next buffer. */
  void (*pads_changed) (gpointer user_data);
  /* The stream is live, and the element's latency may have changed. */
  void (*latency_changed) (gpointer user_data);
  /* An event, which the callback takes, or a query has come from downstream. `output` is the name
   * of the pad's output in the graph. */
  gboolean (*event) (GstPad *pad, const char *output, GstEvent *event, gpointer user_data);
  gboolean (*query) (GstPad *pad, const char *output, GstQuery *query, gpointer user_data);
} MsdagOutputCallbacks;

typedef struct {
  GstElement *element; /* the pads' parent, and the source of messages */
  MsdagRunning *running;
  MsdagPipelineContext *cuda;
  const MsdagOutputCallbacks *callbacks;
  gpointer user_data;

  GstPad *src; /* the always pad */
  MsdagQueues queues;
  MsdagLatency latency;
} MsdagOutputSide;

void msdag_output_side_init (MsdagOutputSide *side, GstElement *element, MsdagRunning *running,
    MsdagPipelineContext *cuda, const MsdagOutputCallbacks *callbacks, gpointer user_data);
void msdag_output_side_clear (MsdagOutputSide *side);
/* Forgets the flows and latencies of the last run. */
void msdag_output_side_start (MsdagOutputSide *side);

/* Takes `event`, and pushes it on every pad at once, ahead of what is queued. */
void msdag_output_side_push_event (MsdagOutputSide *side, GstEvent *event);
/* Calls `latency_changed` if the stream is live. */
void msdag_output_side_announce_latency (MsdagOutputSide *side);
