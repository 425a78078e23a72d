/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* JSON output that several subcommands use. */
#pragma once

#include "schedule/schedule.h"

#include <json-glib/json-glib.h>

/* Each adds a member, or with `key` NULL an element. Whole numbers have no decimal point. */
void msdag_json_add_string (JsonBuilder *json, const char *key, const char *value);
void msdag_json_add_number (JsonBuilder *json, const char *key, double value);
void msdag_json_add_boolean (JsonBuilder *json, const char *key, gboolean value);
void msdag_json_begin_array (JsonBuilder *json, const char *key);
void msdag_json_begin_object (JsonBuilder *json, const char *key);
/* The members stream, start, end, layer, branch and waits. */
void msdag_json_add_placement (JsonBuilder *json, const MsdagPlacement *place);
void msdag_print_json (GString *out, JsonBuilder *json);
/* In quotes, and escaped. */
void msdag_print_json_string (GString *out, const char *text);
