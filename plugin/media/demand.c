/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Questions about one structure of the caps that downstream takes. */
#include "media/demand.h"

gboolean
msdag_demand_allows (const GstStructure *demand, const char *field, const GValue *value)
{
  const GValue *allowed = gst_structure_get_value (demand, field);

  return !allowed || gst_value_intersect (NULL, allowed, value);
}

gboolean
msdag_demand_allows_int (const GstStructure *demand, const char *field, int number)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_int (g_value_init (&value, G_TYPE_INT), number);
  return msdag_demand_allows (demand, field, &value);
}

gboolean
msdag_demand_allows_string (const GstStructure *demand, const char *field, const char *text)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_set_static_string (g_value_init (&value, G_TYPE_STRING), text);
  return msdag_demand_allows (demand, field, &value);
}

const GValue *
msdag_demand_get_item (const GstStructure *demand, const char *field, guint index)
{
  const GValue *value = gst_structure_get_value (demand, field);

  if (value && GST_VALUE_HOLDS_LIST (value))
    return index < gst_value_list_get_size (value) ? gst_value_list_get_value (value, index) : NULL;
  return index == 0 ? value : NULL;
}

GPtrArray *
msdag_demand_list_strings (const GstStructure *demand, const char *field)
{
  const GValue *item;
  GPtrArray *strings = g_ptr_array_new ();

  for (guint i = 0; (item = msdag_demand_get_item (demand, field, i)); i++)
    if (G_VALUE_HOLDS_STRING (item) && g_value_get_string (item))
      g_ptr_array_add (strings, (gpointer) g_value_get_string (item));
  return strings;
}

static void
add_fraction (GArray *fractions, const GValue *value)
{
  if (!GST_VALUE_HOLDS_FRACTION (value))
    return;

  const MsdagRatio ratio = msdag_ratio (
      gst_value_get_fraction_numerator (value), gst_value_get_fraction_denominator (value));
  g_array_append_val (fractions, ratio);
}

GArray *
msdag_demand_list_fractions (const GstStructure *demand, const char *field, MsdagRatio wanted)
{
  const GValue *item;
  GArray *fractions = g_array_new (FALSE, FALSE, sizeof (MsdagRatio));

  if (!gst_structure_has_field (demand, field)) {
    g_array_append_val (fractions, wanted);
    return fractions;
  }

  g_autoptr (GstStructure) nearest = gst_structure_copy (demand);
  gst_structure_fixate_field_nearest_fraction (nearest, field, (int) wanted.n, (int) wanted.d);
  add_fraction (fractions, gst_structure_get_value (nearest, field));
  for (guint i = 0; (item = msdag_demand_get_item (demand, field, i)); i++)
    add_fraction (fractions, item);
  return fractions;
}
