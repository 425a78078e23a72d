/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A request pad `sink_name`, which fills the queue of the further input of that name. */
#pragma once

#include "input/chain.h"
#include "input/offers.h"

/* What the pads use. All of it is borrowed. */
typedef struct {
  MsdagFurtherQueues *queues;
  const MsdagOffers *offers;
  MsdagPipelineContext *cuda;
  MsdagStreamError *error;
  MsdagChain *chain;
} MsdagFurtherContext;

/* Adds the pad to the element. NULL if there is one for that input already. */
GstPad *msdag_further_pad_add (
    const MsdagFurtherContext *context, GstPadTemplate *template, const char *name);
void msdag_further_pad_remove (GstPad *pad);
MsdagFurtherQueue *msdag_further_pad_get_queue (GstPad *pad);
