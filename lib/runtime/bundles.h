/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a schedule into bundles, each of which the host queues with one call.
 *
 * The host must launch an opaque task itself, so each is a bundle. Generated kernels that come
 * after the same opaque tasks, and before the same, share a bundle, which becomes a launch graph.
 * So a plan with no opaque task is one graph. Whatever the schedule orders stays in that order. */
#pragma once

#include "passes/plan.h"

typedef struct {
  guint task;
  GArray *after; /* guint: the earlier places in its bundle that it follows */
} MsdagBundledTask;

typedef struct {
  GArray *tasks; /* MsdagBundledTask */
  guint stream;  /* streams are numbered from 0, and each is used */
  GArray *waits; /* guint: earlier bundles, on other streams */
  gboolean signals;
} MsdagBundle;

/* The bundles, in the order to queue them. Without `joins`, each task is a bundle. */
GPtrArray *msdag_bundles_new (const MsdagPlan *plan, gboolean joins);
