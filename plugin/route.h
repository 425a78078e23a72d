/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which serialized events go to which source pads. For upstream's thread. */
#pragma once

#include "types.h"

/* Ties each pad to its output of the current setup. A pad that is new, or whose caps change, gets
 * the events that it lacks. */
void msdag_route_bind (MsdagBin *self);
/* Takes `event`. A pad without caps gets sticky events only when it has them. */
void msdag_route_event (MsdagBin *self, GstEvent *event);
