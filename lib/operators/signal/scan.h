/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recurrences along time, computed in parallel. */
#pragma once

#include "ir/ir.h"

#define MSDAG_SCAN_CODE "operators/signal/scan.cu"

/* One of the recurrences in scan.cu. */
typedef struct {
  const char *name; /* the start of the names of its type and functions there */
  int width;        /* numbers in a link */
  MsdagType link_type, result_type;
} MsdagRecurrence;

/* Runs `recurrence` over `x`, with the shape of `like`. Its functions also get each item's `other`,
 * and its step function then the `n_constants` constants, of which there is at least one. */
MsdagStage *msdag_scan_build (const MsdagRecurrence *recurrence, MsdagStage *like, MsdagStage *x,
    MsdagStage *other, const double *constants, int n_constants);
/* The same for a recurrence with no constants. In place of `other`, its functions get what the
 * macro `expand` makes of that and of the array `settings`, which lie along x and hold for a batch.
 */
MsdagStage *msdag_scan_build_varying (const MsdagRecurrence *recurrence, MsdagStage *like,
    MsdagStage *x, MsdagStage *other, MsdagStage *settings, const char *expand);

/* Makes a group run once for a batch, with one item of its array for all the batch's items. */
void msdag_scan_run_once (MsdagStage *group);
