/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad, with its task, and the events and queries that come from downstream. */
#pragma once

#include "queues.h"

#define MSDAG_MAIN_OUTPUT "out"
#define MSDAG_PAD_PREFIX "src_"

struct MsdagOutlet {
  GstPad pad;
  MsdagBin *bin;
  char *name; /* of its output in the graph */
  MsdagQueue queue;
  atomic_bool restarted; /* the pad has been activated, so it has no sticky events */

  /* What has been queued for it; under the sink pad's stream lock. */
  gboolean announced, opened, missed;
  gboolean passes_through;
  GstCaps *caps;

  /* The task's own. */
  GstSegment segment;
  MsdagHistory history;
  gboolean skipped;                        /* items have not been pushed */
  MsdagHistory reports[MSDAG_MAX_OUTPUTS]; /* `src` posts them */
};

/* Adds a pad for the output of this name to the element. NULL if there is one already. */
MsdagOutlet *msdag_outlet_add (MsdagBin *self, GstPadTemplate *template, const char *name);
/* From any thread, the pad's own too; it does not wait for downstream. */
void msdag_outlet_remove (MsdagOutlet *outlet);

static inline MsdagQueue *
msdag_queue_at (const MsdagQueues *queues, guint index)
{
  return &((MsdagOutlet *) g_ptr_array_index (queues->outlets, index))->queue;
}

static inline gboolean
msdag_event_outlasts_flush (GstEvent *event)
{
  return event && GST_EVENT_IS_STICKY (event) && GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT &&
      GST_EVENT_TYPE (event) != GST_EVENT_EOS &&
      GST_EVENT_TYPE (event) != GST_EVENT_STREAM_GROUP_DONE;
}
