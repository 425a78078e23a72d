/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Proves a schedule safe from the bytes that its tasks touch. Shares no scheduler's code. */
#pragma once

#include "schedule/schedule.h"

typedef struct {
  guint task;
  guint array;        /* whose contents it means; arrays may share bytes at different times */
  guint64 begin, end; /* bytes, in one address space */
  gboolean writes;
} MsdagAccess;

/* Every two accesses that overlap, where one writes, must be ordered by streams and waits alone: in
 * the order of their task numbers when they mean the same array, and otherwise so that all use of
 * one array comes before all use of the other. The error names both tasks. */
gboolean msdag_schedule_verify (const MsdagSchedule *schedule, const char *const *task_names,
    const MsdagAccess *accesses, guint n_accesses, GError **error);
