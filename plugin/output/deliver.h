/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source pad's task does with each entry: wait, wrap, stamp and push. */
#pragma once

#include "output/dequeue.h"
#include "output/gaps.h"
#include "output/link.h"
#include "output/reports.h"

/* What a task remembers between entries. No other thread uses it while the task runs. */
typedef struct {
  MsdagOutputSide *side;
  GstPad *pad;
  MsdagLink link;
  GstSegment segment;
  gboolean skipped; /* items were not pushed, so the next is a discontinuity */

  guint epoch; /* of the item count that the rest belongs to */
  gint64 next_item;
  MsdagHistory history;
  MsdagGaps gaps;
  MsdagReports reports; /* only `src` posts them */
} MsdagDelivery;

/* `name` is that of the pad's output. */
void msdag_delivery_start (
    MsdagDelivery *self, MsdagOutputSide *side, const MsdagQueue *queue, const char *name);
void msdag_delivery_stop (MsdagDelivery *self);
void msdag_deliver_job (MsdagDelivery *self, MsdagEntry *entry, MsdagOutcome *outcome);
void msdag_deliver_event (MsdagDelivery *self, MsdagEntry *entry, MsdagOutcome *outcome);
void msdag_deliver_question (MsdagDelivery *self, const MsdagEntry *entry);
