/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where, and at which items, the regions of one picture lie on another. */
#include "picture/landing.h"

#include "picture/describe.h"

/* A picture that was made from numbers alone, or from a signal, lies nowhere. */
static gboolean
has_place (const MsdagPicture *picture)
{
  const MsdagAffine *map = &picture->to_input;

  return map->xx * map->yy != map->xy * map->yx;
}

gboolean
msdag_regions_can_land (const MsdagRegions *regions, const MsdagStage *image, const char **why)
{
  const MsdagStage *own = regions->image;
  const MsdagPicture *from = &own->about.picture, *to = &image->about.picture;

  *why = NULL;
  if (!has_place (from) || !has_place (to)) {
    if (own->shape.x != image->shape.x || own->shape.y != image->shape.y)
      *why = "one of the two pictures is not made from a video input, and their sizes differ";
  } else if (from->has_map && to->has_map && from->input != to->input) {
    *why = "the two pictures are made from different inputs";
  } else if (from->has_map != to->has_map || (!from->has_map && from->warp != to->warp)) {
    *why = "a warp lies between the two pictures, and boxes cannot follow it; give the warped "
           "picture a name, and make both from that";
  }
  return *why == NULL;
}

MsdagAffine
msdag_regions_map_to (const MsdagRegions *regions, const MsdagPicture *picture)
{
  const MsdagPicture *own = &regions->image->about.picture;

  if (!has_place (own) || !has_place (picture))
    return (MsdagAffine){ .xx = 1, .yy = 1 };

  const MsdagAffine from_input = msdag_affine_invert (&picture->to_input);
  return msdag_affine_compose (&from_input, own->to_input);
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
msdag_regions_keep_pace (const MsdagRegions *regions, MsdagStage *stream)
{
  if (!msdag_stage_has_time (stream))
    return regions->stage;

  const gint64 later = stream->about.picture.delay - regions->image->about.picture.delay;
  MsdagStage *paced = delay_by_frames (msdag_stage_at_pace (regions->stage, stream->pace), later);
  MsdagStage *stage = msdag_stage_map (paced, "regions", "return in0 ();");

  /* Reading its ticks makes the stage wait for the stream, and end with it. */
  msdag_stage_read (stage, msdag_stage_ticks (stream));
  stage->cost = 0;
  return stage;
}
