/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What upstream is offered: the caps that the graph takes, and memory to put them in. */
#pragma once

#include "types.h"

gboolean msdag_offer_caps (MsdagBin *self, GstQuery *query);
gboolean msdag_offer_accept_caps (MsdagBin *self, GstQuery *query);
/* Under the stream lock, with the queues drained. */
gboolean msdag_offer_allocation (MsdagBin *self, GstQuery *query);
