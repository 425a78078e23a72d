/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes each buffer of `in` to the feed, once the graph and the further inputs are ready for it.
 *
 * If a further input is fed by the same thread, as after a tee without queues, it cannot be waited
 * for. Then the buffer is deferred until that input's has come. */
#pragma once

#include "input/replace/replacer.h"

typedef struct {
  MsdagFeed *feed; /* these two are borrowed */
  MsdagReplacer *replacer;

  GQueue deferred; /* GstBuffer; under the stream lock of the feed's pad */
  gsize deferred_bytes;
  atomic_bool has_deferred;
} MsdagChain;

/* Takes `buffer`. For the streaming thread. */
GstFlowReturn msdag_chain_buffer (MsdagChain *self, GstBuffer *buffer);

/* These take the stream lock, so any thread may call them. */

/* Submits the deferred buffers that can go now, unless another thread is streaming. */
void msdag_chain_resume (MsdagChain *self);
/* Submits them all, as is due before a serialized event or query. */
void msdag_chain_catch_up (MsdagChain *self);
/* The pad is flushing or inactive. */
void msdag_chain_drop_deferred (MsdagChain *self);
