/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where, and at which items, the regions of one picture lie on another. */
#include "picture/landing.h"

#include "picture/describe.h"

/* Where the regions of a picture in one piece may lie. */
static const MsdagRectangle everywhere = { -G_MAXFLOAT, -G_MAXFLOAT, G_MAXFLOAT, G_MAXFLOAT };

/* A picture that was made from numbers alone, or from a signal, lies nowhere. */
static gboolean
has_place (const MsdagPicture *picture)
{
  const MsdagAffine *map = &picture->to_input;

  return map->xx * map->yy != map->xy * map->yx;
}

static MsdagAffine
map_between (const MsdagPicture *from, const MsdagPicture *to)
{
  if (!has_place (from) || !has_place (to))
    return (MsdagAffine){ .xx = 1, .yy = 1 };

  const MsdagAffine from_input = msdag_affine_invert (&to->to_input);
  return msdag_affine_compose (&from_input, from->to_input);
}

MsdagAffine
msdag_regions_map_to (const MsdagRegions *regions, const MsdagPicture *picture)
{
  return map_between (&regions->image->about.picture, picture);
}

static GArray *
land_as_a_whole (const MsdagRegions *regions, const MsdagStage *image)
{
  const MsdagPart whole = msdag_picture_as_part (image);
  const MsdagLanding landing = { whole.area, whole.picture.delay, 1,
    { { everywhere, msdag_regions_map_to (regions, &whole.picture) } } };

  return g_array_append_val (g_array_new (FALSE, FALSE, sizeof landing), landing);
}

/* From each of the `sources` that shows the same input. FALSE if a warp is in the way. */
static gboolean
find_routes (const GArray *sources, const MsdagPart *target, MsdagLanding *landing)
{
  const MsdagPicture *to = &target->picture;

  *landing = (MsdagLanding){ target->area, to->delay };
  for (guint i = 0; i < sources->len; i++) {
    const MsdagPart *source = &g_array_index (sources, MsdagPart, i);
    const MsdagPicture *from = &source->picture;

    if (from->input != to->input)
      continue;
    if (from->has_map != to->has_map || (!from->has_map && from->warp != to->warp))
      return FALSE;
    landing->routes[landing->n_routes++] = (MsdagRoute){ source->area, map_between (from, to) };
  }
  return TRUE;
}

static GArray *
land_by_parts (
    const MsdagStage *own, const MsdagStage *image, gboolean first_only, const char **why)
{
  g_autoptr (GArray) sources = msdag_picture_list_parts (own);
  g_autoptr (GArray) targets = msdag_picture_list_parts (image);
  g_autoptr (GArray) landings = g_array_new (FALSE, FALSE, sizeof (MsdagLanding));
  gboolean is_warped = FALSE;

  if (sources == NULL || targets == NULL) {
    *why = "one of the two pictures is joined from more than " G_STRINGIFY (
        MSDAG_MOST_PARTS) " parts; use the regions on each part, and join the results";
    return NULL;
  }
  if (own->about.picture.join == NULL)
    g_array_index (sources, MsdagPart, 0).area = everywhere;
  for (guint i = 0; i < targets->len && !(first_only && landings->len > 0); i++) {
    MsdagLanding landing;

    if (!find_routes (sources, &g_array_index (targets, MsdagPart, i), &landing))
      is_warped = TRUE;
    else if (landing.n_routes > 0)
      g_array_append_val (landings, landing);
  }
  if (landings->len > 0 && (first_only || !is_warped))
    return g_steal_pointer (&landings);
  *why = !is_warped ? "the two pictures are made from different inputs"
      : landings->len > 0
      ? "one of its parts is warped or moves, and boxes cannot follow that; use "
        "the regions before the parts are warped and joined"
      : "a warp lies between the two pictures, and boxes cannot follow it; give "
        "the warped picture a name, and make both from that";
  return NULL;
}

GArray *
msdag_regions_list_landings (
    const MsdagRegions *regions, const MsdagStage *image, gboolean first_only, const char **why)
{
  const MsdagStage *own = regions->image;
  const MsdagPicture *from = &own->about.picture, *to = &image->about.picture;

  if (has_place (from) && has_place (to))
    return from->join != NULL && from->join == to->join
        ? land_as_a_whole (regions, image)
        : land_by_parts (own, image, first_only, why);
  if (own->shape.x == image->shape.x && own->shape.y == image->shape.y)
    return land_as_a_whole (regions, image);
  *why = "one of the two pictures is not made from a video input, and their sizes differ";
  return NULL;
}

/* As `delay` does to a picture. */
static MsdagStage *
delay_by_frames (MsdagStage *source, gint64 frames)
{
  const gint64 items = msdag_scale_floor (frames, source->pace.n, source->pace.d);

  if (items <= 0)
    return source;

  MsdagStage *stage = msdag_stage_map (source, "delay", "return in0 (t = t < AGO ? 0 : t - AGO);");
  stage->reads[0]->t = MSDAG_SPAN (-items, 0);
  msdag_stage_define_int (stage, "AGO", items);
  return stage;
}

MsdagStage *
msdag_regions_keep_pace_at (const MsdagRegions *regions, MsdagStage *stream, gint64 delay)
{
  if (!msdag_stage_has_time (stream))
    return regions->stage;

  const gint64 later = delay - regions->image->about.picture.delay;
  /* A stream that skips frames may be delayed by less than one of its items. */
  const gboolean by_items = later <= 0 || later % stream->pace.d == 0;
  MsdagStage *delayed = delay_by_frames (
      msdag_stage_at_pace (regions->stage, by_items ? stream->pace : (MsdagRatio){ 1, 1 }), later);
  MsdagStage *stage =
      msdag_stage_map (msdag_stage_at_pace (delayed, stream->pace), "regions", "return in0 ();");

  /* Reading its ticks makes the stage wait for the stream, and end with it. */
  msdag_stage_read (stage, msdag_stage_ticks (stream));
  stage->cost = 0;
  return stage;
}

MsdagStage *
msdag_regions_keep_pace (const MsdagRegions *regions, MsdagStage *stream)
{
  return msdag_regions_keep_pace_at (regions, stream, stream->about.picture.delay);
}
