/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the readers of the two task-graph formats share. */
#pragma once

#include "schedule/schedule.h"

/* Sums of times up to this are finite, and whole ones exact for all practical graphs. */
#define MSDAG_MAX_TASK_TIME 1e15

typedef struct {
  const char *name;
  MsdagTaskGraph *graph;
  GArray *edge_lines; /* guint, by edge */
  GError **error;
} MsdagTaskReader;

/* Returns FALSE. */
gboolean msdag_task_reader_fail (MsdagTaskReader *reader, guint line, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void msdag_task_reader_add_edge (
    MsdagTaskReader *reader, guint line, guint from, guint to, double transfer);

/* `text` is UTF-8, with lines that end in \n. */
gboolean msdag_task_reader_read_json (MsdagTaskReader *reader, const char *text);
gboolean msdag_task_reader_read_stg (MsdagTaskReader *reader, const char *text);
