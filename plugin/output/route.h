/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which serialized events go to which source pads. For the streaming thread. */
#pragma once

#include "output/side.h"

/* The stream that the outputs are made from. */
typedef struct {
  GstPad *pad;                  /* has its sticky events */
  GstFormat segment_format;     /* of its current segment */
  MsdagCompiledGraph *compiled; /* or NULL */
  /* An orientation tag may still come, so a pad whose caps depend on it is not given its first. */
  gboolean awaits_tag;
  GstClockTime segment_base; /* the running time at which a segment begins if it is not in time */
  guint epoch;               /* as in a stamp */
  /* NULL, or the buffer that a gap stands for. Where input passes through, it leaves instead. */
  GstBuffer *empty_buffer;
} MsdagRouteSource;

/* Ties each pad to its output of the compiled graph. A pad that is new, or whose caps change, gets
 * the events that it lacks. */
void msdag_route_bind (MsdagOutputSide *side, const MsdagRouteSource *source);
/* Takes `event`, and queues it. A pad that has no caps yet gets neither gaps nor the sticky events
 * that must follow caps. msdag_route_bind() gives it those sticky events later. */
void msdag_route_event (MsdagOutputSide *side, const MsdagRouteSource *source, GstEvent *event);
