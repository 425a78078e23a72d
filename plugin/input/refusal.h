/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Says why the sink pad refuses caps that upstream has settled on.
 *
 * GStreamer answers such a caps event itself, after an accept-caps query, and upstream then stops
 * with a bare "not-negotiated". So the query is the element's only chance to name the cause. */
#pragma once

#include "input/offers.h"

/* Call this when `pad` has refused `caps` in an accept-caps query. It returns the error to post, or
 * NULL if the query may only have been a question, or there is nothing to add. */
GError *msdag_refusal_explain (const MsdagOffers *offers, GstPad *pad, GstCaps *caps);
