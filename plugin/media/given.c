/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the regions that come with a buffer, for the operator `regions`. */
#include "media/given.h"

#include <math.h>

#include "media/analytics.h"
#include "media/regions.h"

/* From the first of its params that has such a number, of whatever type. */
static double
get_param (const GstVideoRegionOfInterestMeta *meta, const char *field, double fallback)
{
  for (const GList *param = meta->params; param != NULL; param = param->next) {
    const GValue *value = gst_structure_get_value (param->data, field);
    GValue number = G_VALUE_INIT;

    if (value != NULL && g_value_transform (value, g_value_init (&number, G_TYPE_DOUBLE)))
      return g_value_get_double (&number);
  }
  return fallback;
}

static MsdagDetection
read_region (const GstVideoRegionOfInterestMeta *meta)
{
  const double class = get_param (meta, "label_id", 0);

  return (MsdagDetection){ meta->roi_type, msdag_region_meta_get_box (meta),
    get_param (meta, "confidence", 1), class >= 0 && class <= G_MAXINT / 2 ? (int) class : 0 };
}

static gboolean
is_among (const MsdagDetection *one, const MsdagDetection *others, guint count)
{
  for (guint i = 0; i < count; i++)
    if (others[i].label == one->label && memcmp (&others[i].box, &one->box, sizeof one->box) == 0)
      return TRUE;
  return FALSE;
}

/* MsdagDetection. Some elements, this one among them, give each region in both forms. */
static GArray *
read_all (GstBuffer *buffer)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (MsdagDetection));
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
    const MsdagDetection region = read_region ((GstVideoRegionOfInterestMeta *) meta);
    g_array_append_val (all, region);
  }

  const guint regions = all->len;
  msdag_analytics_list (buffer, all);
  for (guint i = all->len; i-- > regions;)
    if (is_among (&g_array_index (all, MsdagDetection, i), (gpointer) all->data, regions))
      g_array_remove_index (all, i);
  return all;
}

/* Whether it has one of the labels. Its class is then that label's place. */
static gboolean
match_label (MsdagDetection *detection, const char *const *labels)
{
  for (detection->class = 0; labels[detection->class] != NULL; detection->class ++)
    if (g_strcmp0 (labels[detection->class], g_quark_to_string (detection->label)) == 0)
      return TRUE;
  return FALSE;
}

/* The best first, and those whose score is not a number last. */
static int
compare_scores (gconstpointer a, gconstpointer b)
{
  const double first = fmax (((const MsdagDetection *) a)->score, -INFINITY);
  const double second = fmax (((const MsdagDetection *) b)->score, -INFINITY);

  return (first < second) - (first > second);
}

void
msdag_given_regions_list (gpointer buffer, const MsdagRegionQuery *query, guint32 *list)
{
  g_autoptr (GArray) all = read_all (buffer);

  for (guint i = all->len; query->labels != NULL && i-- > 0;)
    if (!match_label (&g_array_index (all, MsdagDetection, i), query->labels))
      g_array_remove_index (all, i);
  g_array_sort (all, compare_scores);
  *list++ = all->len;
  for (guint i = 0; i < MIN (all->len, (guint) query->most); i++, list += MSDAG_REGION_COUNT) {
    const MsdagDetection *one = &g_array_index (all, MsdagDetection, i);
    const GstVideoRectangle box = one->box;
    const float fields[MSDAG_REGION_COUNT] = { (float) box.x, (float) box.y,
      (float) box.x + (float) MAX (box.w, 0), (float) box.y + (float) MAX (box.h, 0),
      (float) one->score, (float) one->class, (float) one->label };

    memcpy (list, fields, sizeof fields);
  }
}
