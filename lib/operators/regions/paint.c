/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Regions as pixels: a mask, or outlines. */
#include "operators/regions/regions.h"

#include "picture/alpha.h"
#include "picture/describe.h"
#include "picture/landing.h"

/* The rows that one group paints. */
#define BAND 8
/* By default, outlines have a pixel of thickness for this many of the picture's shorter side. */
#define PIXELS_FOR_A_LINE 360

/* A byte for each pixel of `image`: 0, or the ink of the best region whose outline covers it. */
static MsdagStage *
paint_part (MsdagStage *landed, MsdagStage *image, int thickness, gboolean in_colour)
{
  MsdagStage *stage = msdag_stage_new (image->ir, MSDAG_STAGE_GROUP, "paint", image);
  const int bands = msdag_divide_up (image->shape.y, BAND);

  stage->type = MSDAG_TYPE_U8;
  stage->shape = (MsdagShape){ .y = image->shape.y, .x = image->shape.x };
  stage->as.group.groups = bands;
  msdag_stage_read_sparsely (stage, landed);
  msdag_describe_blank (stage);
  stage->about.picture.alpha = NULL;
  stage->about.picture.bayer = NULL;
  stage->about.picture.is_mask = TRUE;
  msdag_stage_use (stage, MSDAG_REGIONS_FILE, "paint");
  msdag_stage_define_int (stage, "BAND", BAND);
  msdag_stage_define_int (stage, "BANDS", bands);
  msdag_stage_define_int (stage, "THICKNESS", thickness);
  msdag_stage_define_int (stage, "IN_COLOUR", in_colour);
  msdag_stage_define_float (stage, "SLIVER", MSDAG_SLIVER);
  return stage;
}

static MsdagStage *
paint (MsdagStage **landed, MsdagStage *image, int thickness, gboolean in_colour)
{
  MsdagStage *inks = paint_part (*landed, image, thickness, in_colour);

  while (*++landed != NULL) {
    inks = msdag_stage_map (inks, "both_inks",
        "const int below = in0 (), above = in1 ();\n  return above ? above : below;");
    inks->type = MSDAG_TYPE_U8;
    msdag_stage_read (inks, paint_part (*landed, image, thickness, in_colour));
  }
  return inks;
}

static const MsdagValue *
lower_inside (MsdagCall *call)
{
  msdag_call_regions (call, "r");

  MsdagStage *image = msdag_call_image (call, "image");
  MsdagStage **landed =
      msdag_call_landed_regions (call, image, msdag_image_get_number (call, "grow", image), FALSE);

  if (landed == NULL)
    return NULL;

  MsdagStage *mask = msdag_stage_map (
      paint (landed, image, MSDAG_MAX_FRAME_SIDE, FALSE), "inside", "return in0 ();");
  mask->shape.c = 1;
  mask->as.map.levels = 1;
  mask->as.map.scales = mask->as.map.is_sparse = TRUE;
  return msdag_value_stage (mask);
}

/* The value of SDR white, as in BT.2408. */
static double
find_white (const MsdagStage *image)
{
  const MsdagTransfer transfer = image->about.picture.colour.transfer;

  if (!msdag_picture_has_colour (image))
    return 1;
  return transfer == MSDAG_TRANSFER_PQ ? 0.58 : transfer == MSDAG_TRANSFER_HLG ? 0.75 : 1;
}

static MsdagStage *
lay_inks (MsdagStage *image, MsdagStage *inks)
{
  MsdagStage *stage = msdag_stage_map_from (image, MSDAG_REGIONS_FILE, "draw");

  msdag_stage_read (stage, inks);
  msdag_stage_define_float (stage, "WHITE", find_white (image));
  stage->cost = 4;
  return stage;
}

static const MsdagValue *
lower_draw (MsdagCall *call)
{
  MsdagStage *image = msdag_image_get_real (call, "image");
  MsdagStage **landed = msdag_call_landed_regions (call, image, NULL, FALSE);

  if (landed == NULL)
    return NULL;

  const int thickness = msdag_call_value (call, "thickness") != NULL
      ? msdag_call_int (call, "thickness", 1, MSDAG_MAX_FRAME_SIDE)
      : MAX (MIN (image->shape.x, image->shape.y) / PIXELS_FOR_A_LINE, 2);
  MsdagStage *inks = paint (landed, image, thickness, TRUE);
  MsdagStage *stage = lay_inks (image, inks), *alpha = msdag_alpha_get (image);

  if (alpha != NULL)
    stage->about.picture.alpha = lay_inks (alpha, inks);
  stage->as.map.covers = TRUE;
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_paint_operators[] = {
  { "inside", "r, image, grow=0",
      "A mask of the size of `image`: 1 at each pixel that a region covers, even in part, else 0. "
      "Each side of a box first moves out by `grow` times its width or height.",
      "inside(blobs(luma(in) > 0.5), in, grow=0.1) ? pixelate(in, 16) : in", lower_inside },
  { "draw", "image, r, thickness=...",
      "The image with the outline of each region, just inside its box and in a colour for each "
      "class; on grey they are white. By default the thickness is a pixel for every 360 of the "
      "shorter side, and at least 2.",
      "draw(in, blobs(luma(in) > 0.5))", lower_draw },
  { NULL },
};
