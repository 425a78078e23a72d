/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pad `sink`: the buffers, events and queries that come from upstream. */
#pragma once

#include "input/offers.h"
#include "input/replace.h"

typedef struct {
  GstPad pad;
  MsdagFeed feed;
  MsdagOffers offers;
  MsdagReplacer *replacer;
  MsdagPipelineContext *cuda;

  /* Buffers that wait for a further input which the same thread feeds. Under the stream lock. */
  GQueue deferred;
  gsize deferred_bytes;
  atomic_bool has_deferred;

  atomic_bool refusing; /* it has said why it refuses upstream's caps, and has had none since */
} MsdagSinkPad;

/* `feed` has the borrowed pointers for the pad's own feed, except `pad`. It and `offers` are
 * copied. */
MsdagSinkPad *msdag_sink_pad_new (GstPadTemplate *template, const MsdagFeed *feed,
    const MsdagOffers *offers, MsdagReplacer *replacer, MsdagPipelineContext *cuda);
/* Submits the deferred buffers that can go now, unless another thread is streaming. For any thread.
 */
void msdag_sink_pad_resume (GstPad *pad);
/* Drops them. The pad is flushing or inactive. */
void msdag_sink_pad_drop_deferred (MsdagSinkPad *self);
