/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that upstream is offered to put its buffers in. */
#pragma once

#include "input/offers.h"

/* Answers an allocation query. Under the stream lock, with the queues drained. */
gboolean msdag_offer_allocation (const MsdagOffers *self, GstQuery *query);
