/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves, reads and adds the results in analytics metas. A result cannot be removed from a meta, so
 * an output whose picture has moved gets a new one, in which they have new ids. */
#include "media/analytics.h"

#define GST_USE_UNSTABLE_API
#include <gst/analytics/analytics.h>
#include <math.h>

#include "picture/describe.h"

typedef struct {
  GstAnalyticsMtd given, made;
  gboolean has_place; /* it has coordinates, or may have */
  gboolean kept;
  GstVideoRectangle box; /* in the output, for a result that has a place and is kept */
} Result;

/* In GStreamer 1.24, the getter takes no const. */
static GstAnalyticsMtdType
get_type (const GstAnalyticsMtd *mtd)
{
  return gst_analytics_mtd_get_mtd_type ((GstAnalyticsMtd *) mtd);
}

static gboolean
is_detection (const GstAnalyticsMtd *mtd)
{
  return get_type (mtd) == gst_analytics_od_mtd_get_mtd_type ();
}

/* A type is the address of its implementation. */
static const GstAnalyticsMtdImpl *
get_implementation (const GstAnalyticsMtd *mtd)
{
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (const GstAnalyticsMtdImpl *) get_type (mtd);
}

/* For a detection at an angle, this is the upright box around it. */
static GstVideoRectangle
get_detection_box (GstAnalyticsMtd *mtd)
{
  GstVideoRectangle box = { 0 };
  float confidence;

  gst_analytics_od_mtd_get_location (mtd, &box.x, &box.y, &box.w, &box.h, &confidence);
  return box;
}

#if GST_CHECK_VERSION(1, 26, 0)

/* A box at an angle is still such a box only if it is neither cut, stretched nor slanted. */
static gboolean
add_angled_detection (Result *result, const MsdagGeometry *geometry, GstAnalyticsRelationMeta *to)
{
  const MsdagAffine *map = &geometry->to_output;
  const double stretch = fabs (map->xx + map->xy) / fabs (map->yx + map->yy);
  const gboolean mirrors = map->xx * map->yy < map->xy * map->yx;
  const gboolean slants = map->xx * map->xy != 0 || map->yx * map->yy != 0;
  GstVideoRectangle box;
  float angle, confidence;

  gst_analytics_od_mtd_get_oriented_location (
      &result->given, &box.x, &box.y, &box.w, &box.h, &angle, &confidence);
  if (angle == 0 || slants || fabs (stretch - 1) > 0.01 ||
      !msdag_geometry_shows_all_of (geometry, get_detection_box (&result->given)))
    return FALSE;
  box = msdag_geometry_move (geometry, box);
  return gst_analytics_relation_meta_add_oriented_od_mtd (to,
      gst_analytics_od_mtd_get_obj_type (&result->given), box.x, box.y, box.w, box.h,
      mirrors ? -angle : angle, confidence, &result->made);
}

/* The mask of a segmentation, which is stretched over `box`. NULL for any other result. */
static GstBuffer *
get_mask (const GstAnalyticsMtd *mtd, GstVideoRectangle *box)
{
  if (gst_analytics_mtd_get_mtd_type (mtd) != gst_analytics_segmentation_mtd_get_mtd_type ())
    return NULL;
  return gst_analytics_segmentation_mtd_get_mask (
      mtd, &box->x, &box->y, (guint *) &box->w, (guint *) &box->h);
}

/* Which of `count` samples that are spread over `length` pixels from `start` lies at `place`. */
static gssize
find_sample (double place, int start, int length, int count)
{
  return (gssize) CLAMP ((place - start) * count / length, 0, count - 1);
}

/* Fills `to`, which has a sample for each pixel of the box `moved`, from the nearest samples of
 * `from`, which is stretched over the box `given`. */
static void
sample_mask (const GstVideoFrame *from, GstVideoRectangle given, const MsdagGeometry *geometry,
    GstVideoFrame *to, GstVideoRectangle moved)
{
  const gssize size = GST_VIDEO_FRAME_COMP_PSTRIDE (from, 0);

  for (gssize row = 0; row < moved.h; row++)
    for (gssize column = 0; column < moved.w; column++) {
      double x = (double) (moved.x + column) + 0.5, y = (double) (moved.y + row) + 0.5;

      msdag_affine_apply (&geometry->to_input, &x, &y);
      memcpy ((guint8 *) to->data[0] + row * to->info.stride[0] + column * size,
          (const guint8 *) from->data[0] +
              find_sample (y, given.y, given.h, from->info.height) * from->info.stride[0] +
              find_sample (x, given.x, given.w, from->info.width) * size,
          size);
    }
}

/* The mask for the box `moved`, or NULL if `mask` cannot be read. */
static GstBuffer *
move_mask (GstBuffer *mask, GstVideoRectangle given, const MsdagGeometry *geometry,
    GstVideoRectangle moved)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (mask);
  GstVideoInfo old_info, new_info;
  GstVideoFrame from, to;

  if (geometry->kind != MSDAG_GEOMETRY_TURNED && msdag_geometry_shows_all_of (geometry, given))
    return gst_buffer_ref (mask);
  if (!meta || moved.w <= 0 || moved.h <= 0 ||
      !gst_video_info_set_format (&old_info, meta->format, meta->width, meta->height) ||
      !gst_video_info_set_format (&new_info, meta->format, moved.w, moved.h) ||
      !gst_video_frame_map (&from, &old_info, mask, GST_MAP_READ))
    return NULL;

  GstBuffer *made = gst_buffer_new_allocate (NULL, new_info.size, NULL);
  gst_buffer_memset (made, 0, 0, new_info.size);
  gst_buffer_add_video_meta (made, GST_VIDEO_FRAME_FLAG_NONE, meta->format, moved.w, moved.h);
  if (gst_video_frame_map (&to, &new_info, made, GST_MAP_WRITE)) {
    sample_mask (&from, given, geometry, &to, moved);
    gst_video_frame_unmap (&to);
  }
  gst_video_frame_unmap (&from);
  return made;
}

static gboolean
add_segmentation (Result *result, const MsdagGeometry *geometry, GstAnalyticsRelationMeta *to)
{
  const GstAnalyticsMtd *mtd = &result->given;
  const GstVideoRectangle box = result->box;
  GstVideoRectangle given = { 0 };
  g_autoptr (GstBuffer) mask = get_mask (mtd, &given);
  GstBuffer *moved = move_mask (mask, given, geometry, box);

  if (!moved)
    return FALSE;

  /* GStreamer has no getter for the kind of segmentation. It is the first member of the data. */
  const GstSegmentationType *kind = gst_analytics_relation_meta_get_mtd_data (mtd->meta, mtd->id);
  const gsize count = gst_analytics_segmentation_mtd_get_region_count (mtd);
  g_autofree guint *ids = g_new0 (guint, count + 1);
  for (gsize i = 0; i < count; i++)
    ids[i] = gst_analytics_segmentation_mtd_get_region_id (mtd, i);
  return gst_analytics_relation_meta_add_segmentation_mtd (
      to, moved, *kind, count, ids, box.x, box.y, box.w, box.h, &result->made);
}

#else /* Angles and segmentations came with GStreamer 1.26. */
#define add_angled_detection(result, geometry, to) FALSE
#define add_segmentation(result, geometry, to) FALSE
#define get_mask(mtd, box) NULL
#endif

static gboolean
add_detection (Result *result, const MsdagGeometry *geometry, GstAnalyticsRelationMeta *to)
{
  const GstVideoRectangle box = result->box;
  float confidence = 0;

  gst_analytics_od_mtd_get_confidence_lvl (&result->given, &confidence);
  return add_angled_detection (result, geometry, to) ||
      gst_analytics_relation_meta_add_od_mtd (to,
          gst_analytics_od_mtd_get_obj_type (&result->given), box.x, box.y, box.w, box.h,
          confidence, &result->made);
}

/* For a result that is plain data, as a classification and a track are. */
static gboolean
add_copy (Result *result, GstAnalyticsRelationMeta *to)
{
  const GstAnalyticsMtd *mtd = &result->given;
  const gsize size = gst_analytics_mtd_get_size (&result->given);
  gpointer data =
      gst_analytics_relation_meta_add_mtd (to, get_implementation (mtd), size, &result->made);

  if (data)
    memcpy (data, gst_analytics_relation_meta_get_mtd_data (mtd->meta, mtd->id), size);
  return data != NULL;
}

/* A result of an unknown type that needs a function to transform it may have coordinates, and so
 * counts as one that is not shown. */
static Result
locate (GstAnalyticsMtd mtd, const MsdagGeometry *geometry)
{
  Result result = { mtd, .has_place = get_implementation (&mtd)->mtd_meta_transform != NULL };
  g_autoptr (GstBuffer) mask = get_mask (&mtd, &result.box);

  if (is_detection (&mtd))
    result.box = get_detection_box (&mtd);
  if (mask || is_detection (&mtd)) {
    result.has_place = TRUE;
    result.kept = msdag_geometry_move_shown (geometry, &result.box);
  }
  return result;
}

static GstAnalyticsRelTypes
get_relation (const Result *from, const Result *to)
{
  return gst_analytics_relation_meta_get_relation (from->given.meta, from->given.id, to->given.id);
}

/* A label whose objects have all gone goes too, or it would seem to be about the whole frame. */
static gboolean
has_lost_its_objects (const Result *label, const Result *results, guint count)
{
  gboolean had_one = FALSE;

  for (const Result *other = results; other < results + count; other++)
    if (other->has_place && (get_relation (label, other) || get_relation (other, label))) {
      if (other->kept)
        return FALSE;
      had_one = TRUE;
    }
  return had_one;
}

static void
copy_relations (const Result *results, guint count, GstAnalyticsRelationMeta *to)
{
  for (const Result *a = results; a < results + count; a++)
    for (const Result *b = results; a->kept && b < results + count; b++)
      if (b->kept && get_relation (a, b))
        gst_analytics_relation_meta_set_relation (to, get_relation (a, b), a->made.id, b->made.id);
}

gboolean
msdag_analytics_move (GstMeta *meta, const MsdagGeometry *geometry, GstBuffer *to)
{
  GstAnalyticsRelationMeta *given = (GstAnalyticsRelationMeta *) meta, *made = NULL;
  const guint count = gst_analytics_relation_get_length (given);
  g_autofree Result *results = g_new0 (Result, count + 1);

  /* Ids count from 0. */
  for (guint id = 0; id < count; id++)
    results[id] = locate ((GstAnalyticsMtd){ id, given }, geometry);
  for (Result *result = results; result < results + count; result++) {
    if (result->has_place ? !result->kept : has_lost_its_objects (result, results, count))
      continue;
    if (!made)
      made = gst_buffer_add_analytics_relation_meta (to);
    if (!result->has_place)
      result->kept = add_copy (result, made);
    else if (is_detection (&result->given))
      result->kept = add_detection (result, geometry, made);
    else
      result->kept = add_segmentation (result, geometry, made);
  }
  copy_relations (results, count, made);
  return TRUE;
}

void
msdag_analytics_add (GstBuffer *buffer, GQuark label, GstVideoRectangle box, double score)
{
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta (buffer);
  GstAnalyticsODMtd made;

  gst_analytics_relation_meta_add_od_mtd (
      meta != NULL ? meta : gst_buffer_add_analytics_relation_meta (buffer), label, box.x, box.y,
      box.w, box.h, (float) score, &made);
}

void
msdag_analytics_list (GstBuffer *buffer, GArray *detections)
{
  gpointer metas = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered (
                           buffer, &metas, GST_ANALYTICS_RELATION_META_API_TYPE));) {
    gpointer results = NULL;
    GstAnalyticsODMtd mtd;

    while (gst_analytics_relation_meta_iterate (
        (GstAnalyticsRelationMeta *) meta, &results, gst_analytics_od_mtd_get_mtd_type (), &mtd)) {
      float confidence = 1;

      gst_analytics_od_mtd_get_confidence_lvl (&mtd, &confidence);
      const MsdagDetection detection = { gst_analytics_od_mtd_get_obj_type (&mtd),
        get_detection_box (&mtd), confidence };
      g_array_append_val (detections, detection);
    }
  }
}
