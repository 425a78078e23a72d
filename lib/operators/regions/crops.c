/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The way to a second model and back: crops and classify. */
#include "operators/regions/regions.h"

#include "picture/landing.h"

/* Where each of the `length` columns or rows of each crop lies in the picture. */
static const MsdagValue *
find_crop_places (MsdagStage *landed, const MsdagStage *image, MsdagAxis axis, int length)
{
  MsdagStage *stage = msdag_stage_map_from (landed, MSDAG_REGIONS_FILE, "crop_place");

  stage->shape = (MsdagShape){ .n = landed->shape.n };
  stage->shape.size[axis] = length;
  stage->cost = 8;
  msdag_stage_define_int (stage, "ALONG_Y", axis == MSDAG_AXIS_Y);
  msdag_stage_define_float (stage, "LAST", image->shape.size[axis] - 1);
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_crops (MsdagCall *call)
{
  MsdagStage *image = msdag_call_image (call, "image");
  const int width = msdag_call_int (call, "width", 1, MSDAG_MAX_FRAME_SIDE);
  const int height = msdag_call_int (call, "height", 1, MSDAG_MAX_FRAME_SIDE);
  MsdagStage **landed =
      msdag_call_landed_regions (call, image, msdag_image_get_number (call, "grow", image), TRUE);

  if (landed == NULL)
    return NULL;
  if (image->shape.n > 1)
    return msdag_call_fail (call, "image",
        "the crops will lie along n, but this picture has that axis already; pick one with take");

  const MsdagValue *crops = msdag_call_operator (call, "sample", msdag_call_value (call, "image"),
      find_crop_places (*landed, image, MSDAG_AXIS_X, width),
      find_crop_places (*landed, image, MSDAG_AXIS_Y, height), msdag_value_number (call->ir, 0),
      NULL);
  /* The part that they are cut from may have another delay than the whole. */
  if (crops != NULL)
    crops->stage->about.picture.delay = (*landed)->about.picture.delay;
  return crops;
}

/* Stands for `image` with the delay of `stream`, if that is longer. */
static const MsdagStage *
delay_like (const MsdagStage *image, MsdagStage *stream)
{
  if (stream->about.picture.delay <= image->about.picture.delay)
    return image;

  MsdagStage *delayed = msdag_stage_ticks (stream);
  delayed->shape = image->shape;
  delayed->about.picture = image->about.picture;
  delayed->about.picture.delay = stream->about.picture.delay;
  return delayed;
}

static const MsdagValue *
lower_classify (MsdagCall *call)
{
  const MsdagRegions *given = msdag_call_regions (call, "r");
  MsdagStage *scores = msdag_call_stream (call, "scores");

  if (call->error != NULL)
    return NULL;

  const MsdagShape shape = scores->shape;
  if (MAX (shape.n, 1) != given->stage->shape.n || shape.y > 1 || shape.x > 1 || shape.z != 0)
    return msdag_call_fail (call, "scores",
        "scores must have n=%d, a place for each crop, and a channel for each class, but is %s",
        given->stage->shape.n, msdag_value_describe (call->ir, msdag_call_value (call, "scores")));

  const int classes = MAX (shape.c, 1);
  const MsdagRegions regions = { msdag_stage_map_from (msdag_regions_keep_pace (given, scores),
                                     MSDAG_REGIONS_FILE, "classify"),
    delay_like (given->image, scores), msdag_call_labels (call, classes), classes };
  msdag_stage_read (regions.stage, scores)->runs = regions.stage->cost = classes / 4.0;
  msdag_regions_forget_sources (regions.stage);
  return msdag_value_regions (regions);
}

const MsdagOperator msdag_crop_operators[] = {
  { "crops", "image, r, width, height, grow=0",
      "Each region as a small picture, resized bilinearly, for a second model. The pictures lie "
      "along n, one for each of the `max` regions that r may have; those that are left over are 0. "
      "`grow` is that of inside.",
      "crops(in, blobs(luma(in) > 0.5, max=4), 32, 32) | tensor", lower_crops },
  { "classify", "r, scores, labels=...",
      "The same boxes, each with the class and the score of its highest channel in `scores`, which "
      "lie along n as its crops do. `labels` is that of detect.",
      "r = blobs(luma(in) > 0.5, max=4); draw(in, classify(r, mean(crops(in, r, 8, 8), "
      "over='yx')))",
      lower_classify },
  { NULL },
};
