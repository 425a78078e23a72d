/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pieces of output that several subcommands use. */
#pragma once

#include "schedule/schedule.h"

#include <json-glib/json-glib.h>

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

/* Each adds a member, or with `key` NULL an element. Whole numbers have no decimal point. */
void msdag_json_add_string (JsonBuilder *json, const char *key, const char *value);
void msdag_json_add_number (JsonBuilder *json, const char *key, double value);
void msdag_json_add_boolean (JsonBuilder *json, const char *key, gboolean value);
void msdag_json_begin_array (JsonBuilder *json, const char *key);
void msdag_json_begin_object (JsonBuilder *json, const char *key);
/* The members stream, start, end, layer, branch and waits. */
void msdag_json_add_placement (JsonBuilder *json, const MsdagPlacement *place);
void msdag_print_json (GString *out, JsonBuilder *json);
