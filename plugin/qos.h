/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drops video frames that downstream says would be late. */
#pragma once

#include "stamps.h"

typedef struct {
  atomic_bool enabled;
  _Atomic GstClockTime earliest; /* the running time before which a frame is late, or none */
  _Atomic double proportion;
} MsdagQos;

void msdag_qos_reset (MsdagQos *qos);
void msdag_qos_update (MsdagQos *qos, GstEvent *event);
/* Whether the frame is late; if so it is counted, and a QoS message is posted. */
gboolean msdag_qos_drop (MsdagBin *self, const MsdagStamp *stamp);
