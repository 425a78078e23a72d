/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Questions about a demand: one structure of the caps that downstream takes. A field that it lacks
 * allows any value. */
#pragma once

#include <gst/gst.h>

#include "base/ratio.h"

gboolean msdag_demand_allows (const GstStructure *demand, const char *field, const GValue *value);
gboolean msdag_demand_allows_int (const GstStructure *demand, const char *field, int number);
gboolean msdag_demand_allows_string (
    const GstStructure *demand, const char *field, const char *text);
/* Item `index` of what `field` lists, or NULL past the end. Any other value is a list of one. */
const GValue *msdag_demand_get_item (const GstStructure *demand, const char *field, guint index);
/* The strings that `field` lists, borrowed from `demand`; none if it lacks the field. */
GPtrArray *msdag_demand_list_strings (const GstStructure *demand, const char *field);
/* The fractions that `field` lists, as MsdagRatio, with the nearest to `wanted` first. Of a range,
 * only that one is given. */
GArray *msdag_demand_list_fractions (
    const GstStructure *demand, const char *field, MsdagRatio wanted);
