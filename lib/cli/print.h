/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pieces of output that several subcommands use. */
#pragma once

#include "schedule/schedule.h"

/* Appends a user's text with control characters and invalid UTF-8 replaced, so that it stays on one
 * line and in one cell; for XML, with markup escaped too. */
void msdag_print_text (GString *out, const char *text);
void msdag_print_xml (GString *out, const char *text);
/* Appends `rows`, whose cells end in tabs, indented and in aligned columns. */
void msdag_print_table (GString *out, const char *rows);
/* "1 stream", "2 branches". */
void msdag_print_count (GString *out, guint64 count, const char *noun);
/* Layers, branches, streams and events, counted. */
void msdag_print_totals (GString *out, const MsdagSchedule *schedule);
/* A pale colour, as #rrggbb, that differs from its neighbours'. */
const char *msdag_print_colour (guint number);
