/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that upstream of a further input is offered: those of the same kind as `in`. */
#pragma once

#include "input/further/queue.h"
#include "input/offers.h"

/* Whether the wanted graph reads the input as raw bytes. */
gboolean msdag_further_is_unpacked (const MsdagOffers *offers, const MsdagFurtherQueue *queue);
gboolean msdag_further_offer_caps (
    const MsdagOffers *offers, const MsdagFurtherQueue *queue, GstQuery *query);
