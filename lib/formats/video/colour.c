/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The standards' numbers, and the rules for grey and for alpha. */
#include "formats/video/colour.h"

#include "formats/video/format.h"

MsdagLumaWeights
msdag_luma_weights (MsdagMatrix matrix)
{
  static const double red_and_blue[][2] = {
    [MSDAG_MATRIX_BT709] = { 0.2126, 0.0722 },
    [MSDAG_MATRIX_BT601] = { 0.299, 0.114 },
    [MSDAG_MATRIX_BT2020] = { 0.2627, 0.0593 },
    [MSDAG_MATRIX_SMPTE240M] = { 0.212, 0.087 },
    [MSDAG_MATRIX_FCC] = { 0.30, 0.11 },
  };
  const double r = red_and_blue[matrix][0], b = red_and_blue[matrix][1];

  return (MsdagLumaWeights){ r, 1 - r - b, b };
}

MsdagLevels
msdag_yuv_levels (const MsdagSpec *spec, int component)
{
  const MsdagVideoFormat *format = msdag_video_format_find (spec->format);
  const int scale = 1 << (format->bits - 8);

  if (spec->full_range)
    return (MsdagLevels){ component ? 128 * scale : 0, msdag_video_format_top_level (format) };
  if (component)
    return (MsdagLevels){ 128 * scale, 224 * scale };
  return (MsdagLevels){ 16 * scale, 219 * scale };
}

MsdagStage *
msdag_colour_luma (MsdagStage *image)
{
  MsdagIr *ir = image->ir;

  if (image->shape.c <= 1)
    return image;
  if (image == ir->in && ir->luma)
    return ir->luma;

  const MsdagLumaWeights weights =
      msdag_luma_weights (ir->luma ? ir->input.matrix : MSDAG_MATRIX_BT709);
  MsdagStage *luma = msdag_stage_map (image, "luma", NULL);

  luma->shape.c = 1;
  luma->cost = 3;
  msdag_stage_use (luma, MSDAG_PIXELS_FILE, "luma");
  msdag_stage_define_float (luma, "RED", weights.r);
  msdag_stage_define_float (luma, "GREEN", weights.g);
  msdag_stage_define_float (luma, "BLUE", weights.b);
  return luma;
}

MsdagStage *
msdag_colour_kept_alpha (MsdagStage *image)
{
  MsdagStage *alpha = image->ir->alpha;

  if (!alpha || image->traits.moved || !msdag_stage_has_time (image) ||
      image->shape.x != alpha->shape.x || image->shape.y != alpha->shape.y)
    return NULL;
  if (msdag_ratio_equal (image->pace, alpha->pace))
    return alpha;
  return msdag_stage_at_pace (alpha, image->pace);
}
