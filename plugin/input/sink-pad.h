/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pad `sink`: the buffers, events and queries that come from upstream. */
#pragma once

#include "input/chain.h"
#include "input/offers.h"

typedef struct {
  GstPad pad;
  MsdagFeed feed;
  MsdagOffers offers;
  MsdagReplacer *replacer;
  MsdagPipelineContext *cuda;
  MsdagChain chain;
  atomic_bool refusing; /* it has said why it refuses upstream's caps, and has had none since */
} MsdagSinkPad;

/* `feed` has the borrowed pointers for the pad's own feed, except `pad`. It and `offers` are
 * copied. */
MsdagSinkPad *msdag_sink_pad_new (GstPadTemplate *template, const MsdagFeed *feed,
    const MsdagOffers *offers, MsdagReplacer *replacer, MsdagPipelineContext *cuda);
