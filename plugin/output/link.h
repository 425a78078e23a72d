/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A source pad's link to downstream, as its task sees it.
 *
 * Downstream may be relinked, or change its caps, while results for the old caps are queued. The
 * streaming thread compiles for the new caps only at its next buffer, if one ever comes. Until then
 * the task converts what is queued. */
#pragma once

#include "output/resample.h"
#include "output/retime.h"
#include "output/side.h"

typedef struct {
  MsdagOutputSide *side;
  const MsdagQueue *queue;
  const char *name; /* of the pad's output */

  GstCaps *caps;                 /* of the buffers that the task gets, or NULL */
  GstCaps *agreed;               /* of those that it pushes */
  MsdagCompiledGraph *converter; /* from the one to the other, or NULL */
  MsdagRateConverter *resampler; /* in its place, for audio of another rate or other channels */
  MsdagRetimer *retimer;         /* after it or alone, for video of another frame rate */
  GError *refusal;               /* why there is none though one is needed */
  gboolean warned;               /* that has been posted */
  gboolean checked;              /* downstream has been asked about `caps` */
  guint reconfigures;            /* the queue's count when it was */
  guint unsettled;               /* buffers for which downstream is still expected to change */
  gboolean announced;            /* the pad has `agreed` */
} MsdagLink;

void msdag_link_clear (MsdagLink *self);
/* Takes note of a caps event, which msdag_link_update() passes on. */
void msdag_link_set_caps (MsdagLink *self, GstEvent *event);
/* Makes sure that the pad has caps that downstream takes. Call it before anything that follows
 * caps is pushed. `compiled`, which may be NULL, is the graph that the entry belongs to. */
void msdag_link_update (MsdagLink *self, const MsdagCompiledGraph *compiled);
/* Takes `buffer`, converts it if that is needed, and pushes it. */
GstFlowReturn msdag_link_push (
    MsdagLink *self, const MsdagCompiledGraph *compiled, GstBuffer *buffer);
/* Takes `event`, which is not one of caps, and pushes it after all that came before it. */
gboolean msdag_link_push_event (
    MsdagLink *self, const MsdagCompiledGraph *compiled, GstEvent *event);
/* Whether downstream has lately stopped taking the pad's caps, and so may well do that again. */
gboolean msdag_link_is_unsettled (MsdagLink *self, const MsdagCompiledGraph *compiled);
/* Whether the last push gave `flow` only because downstream changed during it. If so, the buffer
 * should be pushed again. */
gboolean msdag_link_has_changed (
    MsdagLink *self, const MsdagCompiledGraph *compiled, GstFlowReturn flow);
