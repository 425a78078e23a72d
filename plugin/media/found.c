/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions that a graph has found, as the value of a report and as metas. */
#include "media/found.h"

#include <math.h>

#include "media/analytics.h"
#include "picture/describe.h"
#include "picture/landing.h"

typedef struct {
  MsdagRectangle box;
  double score;
  int class;
  GQuark label;
} Region;

MsdagRegionSource
msdag_region_source_of (const MsdagOutput *output, const MsdagStage *main_value)
{
  const MsdagRegions *regions = output->regions;
  const MsdagIr *ir = output->value->ir;
  const MsdagPicture *own = &regions->image->about.picture;
  MsdagRegionSource source = { regions, output->name };
  MsdagPicture picture;

  if (!output->is_meta) {
    picture = own->has_map ? msdag_ir_input (ir, own->input)->value->about.picture : *own;
  } else if (main_value != NULL && msdag_shape_is_image (main_value->shape)) {
    picture = main_value->about.picture;
    source.width = main_value->shape.x;
    source.height = main_value->shape.y;
  } else {
    picture = msdag_picture_of_spec (msdag_ir_lead (ir));
    source.width = msdag_ir_lead (ir)->width;
    source.height = msdag_ir_lead (ir)->height;
  }
  source.map = msdag_regions_map_to (regions, &picture);
  return source;
}

static double
get_field (const MsdagRegionSource *source, const double *values, MsdagRegionChannel channel, int i)
{
  return values[channel * source->regions->stage->shape.n + i];
}

/* Without labels, a region goes by the name of its statement. */
static GQuark
find_label (const MsdagRegionSource *source, int class)
{
  const MsdagRegions *regions = source->regions;

  if (regions->labels != NULL)
    return g_quark_from_string (regions->labels[class]);
  if (regions->classes == 1)
    return g_quark_from_string (source->name);

  g_autofree char *numbered = g_strdup_printf ("%s-%d", source->name, class);
  return g_quark_from_string (numbered);
}

static Region
get_region (const MsdagRegionSource *source, const double *values, int i)
{
  double fields[MSDAG_REGION_COUNT];

  for (MsdagRegionChannel channel = 0; channel < MSDAG_REGION_COUNT; channel++)
    fields[channel] = get_field (source, values, channel, i);

  const MsdagRectangle box = { fields[MSDAG_REGION_LEFT], fields[MSDAG_REGION_TOP],
    fields[MSDAG_REGION_RIGHT], fields[MSDAG_REGION_BOTTOM] };
  const int class = (int) fields[MSDAG_REGION_CLASS];
  const GQuark given = (GQuark) fields[MSDAG_REGION_LABEL];

  return (Region){ msdag_affine_bound (&source->map, box), fields[MSDAG_REGION_SCORE], class,
    given != 0 ? given : find_label (source, class) };
}

static int
count_regions (const MsdagRegionSource *source, const double *values)
{
  return (int) get_field (source, values, MSDAG_REGION_COUNT, 0);
}

void
msdag_found_report (const MsdagRegionSource *source, const double *values, GstStructure *report)
{
  GValue array = G_VALUE_INIT;

  g_value_init (&array, GST_TYPE_ARRAY);
  for (int i = 0; i < count_regions (source, values); i++) {
    const Region region = get_region (source, values, i);
    const MsdagRectangle box = region.box;
    GValue member = G_VALUE_INIT;

    g_value_take_boxed (g_value_init (&member, GST_TYPE_STRUCTURE),
        gst_structure_new ("region", "x", G_TYPE_DOUBLE, box.left, "y", G_TYPE_DOUBLE, box.top,
            "width", G_TYPE_DOUBLE, box.right - box.left, "height", G_TYPE_DOUBLE,
            box.bottom - box.top, "score", G_TYPE_DOUBLE, region.score, "class", G_TYPE_INT,
            region.class, "label", G_TYPE_STRING, g_quark_to_string (region.label), NULL));
    gst_value_array_append_and_take_value (&array, &member);
  }
  gst_structure_take_value (report, "value", &array);
}

/* The pixels of the frame that `box` covers, as for `inside`. */
static GstVideoRectangle
cover (const MsdagRegionSource *source, MsdagRectangle box)
{
  const int x = (int) CLAMP (floor (box.left + MSDAG_SLIVER), 0, source->width);
  const int y = (int) CLAMP (floor (box.top + MSDAG_SLIVER), 0, source->height);

  return (GstVideoRectangle){ x, y,
    (int) CLAMP (ceil (box.right - MSDAG_SLIVER), 0, source->width) - x,
    (int) CLAMP (ceil (box.bottom - MSDAG_SLIVER), 0, source->height) - y };
}

/* An id that none of the buffer's regions has. */
static int
find_free_id (GstBuffer *buffer)
{
  gpointer state = NULL;
  int id = 0;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)
    id = MAX (id, MIN (((GstVideoRegionOfInterestMeta *) meta)->id, G_MAXINT / 2) + 1);
  return id;
}

GstBuffer *
msdag_found_attach (const MsdagRegionSource *source, const double *values, GstBuffer *buffer)
{
  int id = find_free_id (buffer);

  for (int i = 0; i < count_regions (source, values); i++) {
    const Region region = get_region (source, values, i);
    const GstVideoRectangle box = cover (source, region.box);

    if (box.w <= 0 || box.h <= 0 || region.box.right <= region.box.left ||
        region.box.bottom <= region.box.top)
      continue;
    buffer = gst_buffer_make_writable (buffer);

    GstVideoRegionOfInterestMeta *meta = gst_buffer_add_video_region_of_interest_meta_id (
        buffer, region.label, box.x, box.y, box.w, box.h);
    meta->id = id++;
    meta->parent_id = -1;
    gst_video_region_of_interest_meta_add_param (meta,
        gst_structure_new ("detection", "name", G_TYPE_STRING, source->name, "confidence",
            G_TYPE_DOUBLE, region.score, "label_id", G_TYPE_INT, region.class, NULL));
    msdag_analytics_add (buffer, region.label, box, region.score);
  }
  return buffer;
}
