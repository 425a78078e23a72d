/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GStreamer's structures as JSON. */
#include "rig-json.h"

#include <json-glib/json-glib.h>
#include <math.h>

static void append_value (GString *json, const GValue *value);

static void
append_string (GString *json, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text ? text : "", -1);
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), valid);
  g_autofree char *quoted = json_to_string (node, FALSE);
  g_string_append (json, quoted);
}

/* Python's reader takes NaN and Infinity, which json-glib cannot write. */
static void
append_double (GString *json, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  if (isnan (number))
    g_string_append (json, "NaN");
  else if (isinf (number))
    g_string_append (json, number < 0 ? "-Infinity" : "Infinity");
  else
    g_string_append (json, g_ascii_formatd (text, sizeof text, "%.17e", number));
}

void
rig_append_structure (GString *json, const GstStructure *structure)
{
  g_string_append (json, "{\"@\":");
  append_string (json, gst_structure_get_name (structure));
  for (gint i = 0; i < gst_structure_n_fields (structure); i++) {
    const char *name = gst_structure_nth_field_name (structure, i);
    g_string_append_printf (json, ",\"%s\":", name);
    append_value (json, gst_structure_get_value (structure, name));
  }
  g_string_append_c (json, '}');
}

static void
append_array (GString *json, const GValue *array)
{
  g_string_append_c (json, '[');
  for (guint i = 0; i < gst_value_array_get_size (array); i++) {
    g_string_append (json, i ? "," : "");
    append_value (json, gst_value_array_get_value (array, i));
  }
  g_string_append_c (json, ']');
}

static void
append_value (GString *json, const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value)) {
    append_double (json, g_value_get_double (value));
  } else if (G_VALUE_HOLDS_STRING (value)) {
    append_string (json, g_value_get_string (value));
  } else if (GST_VALUE_HOLDS_ARRAY (value)) {
    append_array (json, value);
  } else if (GST_VALUE_HOLDS_STRUCTURE (value)) {
    rig_append_structure (json, gst_value_get_structure (value));
  } else {
    g_autofree char *text = gst_value_serialize (value);
    if (G_VALUE_HOLDS_INT (value) || G_VALUE_HOLDS_UINT (value) || G_VALUE_HOLDS_INT64 (value) ||
        G_VALUE_HOLDS_UINT64 (value) || G_VALUE_HOLDS_BOOLEAN (value))
      g_string_append (json, text);
    else
      append_string (json, text);
  }
}
