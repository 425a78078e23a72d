/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps that upstream is offered: those from which the graph makes what downstream takes. */
#pragma once

#include "output/side.h"
#include "program/graph-properties.h"

/* What the answers depend on. All of it is borrowed. */
typedef struct {
  GstElement *element;
  MsdagSettingsStore *settings;
  MsdagGraphProperties *graph;
  MsdagRunning *running;
  MsdagOutputSide *output_side;
} MsdagOffers;

/* Whether the graph may run on a GPU that GStreamer's CUDA memory works with. */
gboolean msdag_offers_may_use_cuda (const MsdagOffers *self);
void msdag_offer_caps (const MsdagOffers *self, GstQuery *query);
/* The answer to an accept-caps query. `in_change` says that downstream may have changed since
 * upstream chose `caps`. */
gboolean msdag_offers_include (const MsdagOffers *self, GstCaps *caps, gboolean in_change);
