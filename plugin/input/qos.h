/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells which video frames would be late, by what downstream has said. */
#pragma once

#include <stdatomic.h>

#include "media/stamp.h"

typedef struct {
  atomic_bool enabled;
  _Atomic GstClockTime earliest; /* the running time before which a frame is late, or none */
  _Atomic double proportion;
} MsdagQos;

void msdag_qos_reset (MsdagQos *qos);
void msdag_qos_update (MsdagQos *qos, GstEvent *event);
/* If the frame is late, returns a QoS message from `element` that lacks only its stats. Otherwise
 * returns NULL. */
GstMessage *msdag_qos_check (MsdagQos *qos, const GstSegment *segment, const MsdagStamp *stamp,
    GstElement *element, gboolean live);
