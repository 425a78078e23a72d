/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Posts the reports of jobs on the bus, in order of time. */
#pragma once

#include "output/history.h"
#include "output/queue.h"

/* One report of the running graph. */
typedef struct {
  MsdagHistory history;
  GQueue held; /* messages that wait for the other reports to catch up */
  gint64 next; /* its first item that has not been seen */

  /* For a report that watches samples, whose messages are counted in windows of time. */
  guint posted;   /* messages for the window so far */
  guint64 excess; /* its items beyond those that met the condition */
  gpointer last;  /* the message for the latest of these, which ends the window */
} MsdagReport;

typedef struct {
  MsdagReport all[MSDAG_MAX_OUTPUTS]; /* by the index of the output */
} MsdagReports;

/* Drops the messages that wait. Call it when the item count starts again. */
void msdag_reports_clear (MsdagReports *self);
/* `segment` gives the running time. */
void msdag_reports_post (
    MsdagReports *self, GstElement *element, const MsdagEntry *entry, const GstSegment *segment);
