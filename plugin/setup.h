/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A graph compiled for one input and one choice of output caps. Counted by reference. */
#pragma once

#include "caps.h"
#include "processor.h"
#include "runtime/engine.h"

/* One of the graph's outputs or reports. */
typedef struct {
  const char *name;
  gboolean is_report;
  gboolean is_input; /* the value is `in` itself */
  MsdagFormat format;
  MsdagRatio pace;     /* its items for each input item */
  MsdagRatio period;   /* nanoseconds for each item; 0 without a rate */
  gint64 lookahead;    /* input items that an item waits for, after its first */
  GstBufferPool *pool; /* of CUDA memory, when the format is on the device */
} MsdagProduct;

struct MsdagSetup {
  MsdagRecipe *recipe;
  MsdagProcessor *processor;
  MsdagEngine *engine;
  const MsdagPlan *plan;

  MsdagFormat input; /* for bytes, the spec is the one that `unpack` completed */
  MsdagRatio period;
  MsdagProduct *products; /* in the engine's order */
  guint n_products;
  guint64 reports, on_device; /* a bit for each such product */
  gboolean passes_through;

  GstClockTime batch_timeout;
  gboolean fills_batches; /* the user set batch-size or batch-timeout */
};

/* Negotiates with downstream and compiles, so it is slow. Any thread; `caps` may be NULL. A swap
 * makes do with the memory that other setups leave. */
MsdagSetup *msdag_setup_new (
    MsdagBin *self, MsdagRecipe *recipe, GstCaps *caps, gboolean is_swap, GError **error);
MsdagSetup *msdag_setup_ref (MsdagSetup *setup);
void msdag_setup_unref (MsdagSetup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagSetup, msdag_setup_unref)

/* The index of the output of this name, or -1. */
int msdag_setup_find (const MsdagSetup *setup, const char *name);
/* What leaves on the pad for the output of this name, or NULL. */
const MsdagFormat *msdag_setup_get_format (const MsdagSetup *setup, const char *name);
/* Whether downstream still takes every output's caps. */
gboolean msdag_setup_suits_downstream (const MsdagSetup *setup, MsdagBin *self);

/* When item `index` begins, counted from item 0. */
static inline gint64
msdag_period_times (MsdagRatio period, gint64 index)
{
  return msdag_scale_floor (index, period.n, period.d);
}
