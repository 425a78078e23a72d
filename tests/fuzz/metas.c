/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fuzzes the reader of a buffer's region metas. The first byte of an input chooses the query, and
 * the rest is a Region for each meta. */
#include "media/given.h"
#include "target.h"

#include <gst/video/video.h>
#include <math.h>

typedef struct {
  guint32 x, y, width, height;
  guint8 label, field, type, unused[5];
  double number;
} Region;

static void
add_meta (GstBuffer *buffer, const Region *region)
{
  static const char *const labels[] = { NULL, "cat", "dog", "" };
  GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta (
      buffer, labels[region->label % 4], region->x, region->y, region->width, region->height);
  const char *field = region->field % 2 ? "confidence" : "label_id";
  GstStructure *param = gst_structure_new_empty ("detection");

  if (region->type % 4 == 1)
    gst_structure_set (param, field, G_TYPE_DOUBLE, region->number, NULL);
  else if (region->type % 4 == 2)
    gst_structure_set (param, field, G_TYPE_INT, (int) region->x, NULL);
  else if (region->type % 4 == 3)
    gst_structure_set (param, field, G_TYPE_STRING, "0.5", NULL);
  gst_video_region_of_interest_meta_add_param (meta, param);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const char *const wanted[] = { "dog", "cat", NULL };

  if (size == 0)
    return 0;
  start_gstreamer ();

  const MsdagRegionQuery query = { .labels = data[0] % 2 ? wanted : NULL,
    .most = data[0] / 32 + 1 };
  const gsize count = (size - 1) / sizeof (Region);
  g_autofree Region *regions = g_memdup2 (data + 1, count * sizeof (Region));
  g_autofree guint32 *list = g_new (guint32, msdag_region_list_length (query.most));
  g_autoptr (GstBuffer) buffer = gst_buffer_new ();

  for (gsize i = 0; i < count; i++)
    add_meta (buffer, &regions[i]);
  msdag_given_regions_list (buffer, &query, list);
  g_assert_true (query.labels != NULL ? list[0] <= count : list[0] == count);

  float last = INFINITY;
  for (guint i = 0; i < MIN (list[0], (guint) query.most); i++) {
    float one[MSDAG_REGION_COUNT];

    memcpy (one, list + msdag_region_list_length ((int) i), sizeof one);
    g_assert_true (one[MSDAG_REGION_LEFT] <= one[MSDAG_REGION_RIGHT] &&
        one[MSDAG_REGION_TOP] <= one[MSDAG_REGION_BOTTOM] && one[MSDAG_REGION_CLASS] >= 0);
    g_assert_false (one[MSDAG_REGION_SCORE] > last);
    last = fmaxf (one[MSDAG_REGION_SCORE], -INFINITY);
  }
  return 0;
}
