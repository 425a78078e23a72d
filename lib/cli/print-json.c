/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds and prints JSON through JSON-GLib. */
#include "cli/print-json.h"

#include <math.h>

static JsonBuilder *
name_member (JsonBuilder *json, const char *key)
{
  return key ? json_builder_set_member_name (json, key) : json;
}

void
msdag_json_add_string (JsonBuilder *json, const char *key, const char *value)
{
  g_autofree char *valid = g_utf8_make_valid (value, -1);

  json_builder_add_string_value (name_member (json, key), valid);
}

void
msdag_json_add_number (JsonBuilder *json, const char *key, double value)
{
  if (value == floor (value) && fabs (value) < 0x1p63)
    json_builder_add_int_value (name_member (json, key), (gint64) value);
  else
    json_builder_add_double_value (name_member (json, key), value);
}

void
msdag_json_add_boolean (JsonBuilder *json, const char *key, gboolean value)
{
  json_builder_add_boolean_value (name_member (json, key), value);
}

void
msdag_json_begin_array (JsonBuilder *json, const char *key)
{
  json_builder_begin_array (name_member (json, key));
}

void
msdag_json_begin_object (JsonBuilder *json, const char *key)
{
  json_builder_begin_object (name_member (json, key));
}

void
msdag_json_add_placement (JsonBuilder *json, const MsdagPlacement *place)
{
  msdag_json_add_number (json, "stream", place->stream);
  msdag_json_add_number (json, "start", place->start);
  msdag_json_add_number (json, "end", place->end);
  msdag_json_add_number (json, "layer", place->layer);
  msdag_json_add_number (json, "branch", place->branch);
  msdag_json_begin_array (json, "waits");
  for (guint i = 0; i < place->n_waits; i++)
    msdag_json_add_number (json, NULL, place->waits[i]);
  json_builder_end_array (json);
}

static void
print (GString *out, JsonNode *node)
{
  g_autofree char *plain = json_to_string (node, TRUE);
  g_autoptr (GString) text = g_string_new (plain);

  /* The one control character that JSON-GLib 1.6 leaves unescaped. */
  g_string_replace (text, "\x1f", "\\u001f", 0);
  g_string_append (out, text->str);
}

void
msdag_print_json (GString *out, JsonBuilder *json)
{
  g_autoptr (JsonNode) root = json_builder_get_root (json);

  print (out, root);
  g_string_append_c (out, '\n');
}

void
msdag_print_json_string (GString *out, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), valid);

  print (out, node);
}
