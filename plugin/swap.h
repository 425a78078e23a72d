/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiles a graph that is set while playing, away from the streaming thread. */
#pragma once

#include "types.h"

/* Under the element's object lock. */
typedef struct {
  GThreadPool *worker;        /* while the element is started */
  guint64 asked, begun, done; /* requests; one compile answers all that came before it */
  GCond progress;
  MsdagSetup *ready;
} MsdagSwap;

void msdag_swap_start (MsdagBin *self);
/* Waits for a compiler that is running. */
void msdag_swap_stop (MsdagBin *self);

/* Has the wanted graph compiled for the current caps, unless it is the one that runs. */
void msdag_swap_request (MsdagBin *self);
/* For the streaming thread: frees what has been, or is being, compiled for the former caps. */
void msdag_swap_cancel (MsdagBin *self);
/* For the streaming thread: the setup that should take over, or NULL. With `wait`, a graph that
 * is being compiled counts. */
MsdagSetup *msdag_swap_take (MsdagBin *self, gboolean wait);
