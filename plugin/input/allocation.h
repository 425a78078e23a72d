/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The memory that upstream is offered to put its buffers in. */
#pragma once

#include "input/offers.h"

/* Answers an allocation query. Under the stream lock, with the queues drained. */
gboolean msdag_offer_allocation (const MsdagOffers *self, GstQuery *query);
/* The same for a further input, on its pad's thread. */
gboolean msdag_offer_further_allocation (
    const MsdagOffers *self, GstQuery *query, gboolean as_bytes);
/* Whether `pool`, which may be NULL, has a greatest number of buffers. */
gboolean msdag_pool_is_limited (GstBufferPool *pool);
