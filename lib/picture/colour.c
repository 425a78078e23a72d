/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Grey from colour, and one transfer curve and set of primaries from another. */
#include "picture/colour.h"

#include "picture/alpha.h"
#include "picture/describe.h"
#include "picture/primaries.h"

#define CODE "picture/colour.cu"
/* In cd/m2, as in colour.cu. */
#define SDR_WHITE 203.0
#define COST_OF_POW 50

static const struct {
  const char *to_light, *from_light; /* expressions in `value` and in `light` */
  double peak;
} transfers[] = {
  [MSDAG_TRANSFER_SDR] = { "powf (value, 2.4f)", "powf (light, 1 / 2.4f)", SDR_WHITE },
  [MSDAG_TRANSFER_LINEAR] = { "value", "light", SDR_WHITE },
  [MSDAG_TRANSFER_GAMMA18] = { "powf (value, 1.8f)", "powf (light, 1 / 1.8f)", SDR_WHITE },
  [MSDAG_TRANSFER_GAMMA20] = { "value * value", "sqrtf (light)", SDR_WHITE },
  [MSDAG_TRANSFER_LOG100] = { "colour_from_log (value, 2)", "colour_to_log (light, 2)", SDR_WHITE },
  [MSDAG_TRANSFER_LOG316] = { "colour_from_log (value, 2.5f)", "colour_to_log (light, 2.5f)",
      SDR_WHITE },
  [MSDAG_TRANSFER_PQ] = { "colour_from_pq (value)", "colour_to_pq (light)", 10000 },
  [MSDAG_TRANSFER_HLG] = { "colour_from_hlg (value)", "colour_to_hlg (light)", 1000 },
};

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

MsdagStage *
msdag_picture_weigh_colours (MsdagStage *image, MsdagMatrix matrix)
{
  if (image->shape.c <= 1)
    return image;

  const MsdagLumaWeights weights = msdag_luma_weights (matrix);
  MsdagStage *luma = msdag_stage_map_from (image, CODE, "luma");
  luma->shape.c = 1;
  luma->cost = 3;
  msdag_stage_define_float (luma, "RED", weights.r);
  msdag_stage_define_float (luma, "GREEN", weights.g);
  msdag_stage_define_float (luma, "BLUE", weights.b);
  return luma;
}

static MsdagStage *
apply_curve (MsdagStage *image, const char *role, const char *curve)
{
  MsdagStage *stage = msdag_stage_map_from (image, CODE, role);
  stage->cost = 2 * COST_OF_POW;
  msdag_stage_define (stage, "CURVE", curve);
  return stage;
}

/* `light` times `gain`, which is worked out once for all the channels of a pixel. */
static MsdagStage *
scale_light (MsdagStage *light, MsdagStage *gain)
{
  MsdagStage *stage = msdag_stage_map (light, "scale_light", "return in0 () * in1 ();");
  gain->shape.c = 1;
  gain->cost = 2 * COST_OF_POW;
  msdag_stage_read (stage, gain);
  return stage;
}

static MsdagStage *
apply_hlg_gain (MsdagStage *light, const char *role)
{
  MsdagStage *luminance = msdag_picture_weigh_colours (light, MSDAG_MATRIX_BT2020);
  return scale_light (light, msdag_stage_map_from (luminance, CODE, role));
}

static MsdagStage *
map_tones (MsdagStage *light, double source_peak, double target_peak)
{
  MsdagStage *gain = msdag_stage_map_from (light, CODE, "tone_gain");
  msdag_stage_define_float (gain, "SOURCE_PEAK", source_peak / SDR_WHITE);
  msdag_stage_define_float (gain, "TARGET_PEAK", target_peak / SDR_WHITE);
  return scale_light (light, gain);
}

static MsdagStage *
change_primaries (MsdagStage *light, const MsdagPrimaries *from, const MsdagPrimaries *to)
{
  const MsdagMatrix3 matrix = msdag_primaries_conversion (from, to);
  MsdagStage *stage = msdag_stage_map_from (light, CODE, "primaries");
  double numbers[9];

  memcpy (numbers, matrix.m, sizeof numbers);
  msdag_stage_read (stage, msdag_stage_table (light->ir, (MsdagShape){ .c = 3, .n = 3 }, numbers));
  stage->cost = 3;
  return stage;
}

static MsdagStage *
convert_colours (MsdagStage *image, const MsdagColour *to)
{
  const MsdagColour from = image->about.picture.colour;
  const MsdagColour new_curve = { from.matrix, to->transfer, from.primaries };
  const gboolean same_primaries = msdag_colour_means_the_same (&new_curve, to);
  const double most = transfers[from.transfer].peak;
  const double peak =
      from.transfer == MSDAG_TRANSFER_PQ && from.peak > 0 ? MIN (from.peak, most) : most;
  MsdagStage *light = apply_curve (image, "to_light", transfers[from.transfer].to_light);

  if (from.transfer == MSDAG_TRANSFER_HLG)
    light = apply_hlg_gain (light, "hlg_display_gain");
  /* Narrower primaries raise the largest channel, so they come before the curve that bounds it. */
  if (!same_primaries && image->shape.c > 1)
    light = change_primaries (light, &from.primaries, &to->primaries);
  if (peak > transfers[to->transfer].peak)
    light = map_tones (light, peak, transfers[to->transfer].peak);
  if (to->transfer == MSDAG_TRANSFER_HLG)
    light = apply_hlg_gain (light, "hlg_scene_gain");

  MsdagStage *result = apply_curve (light, "from_light", transfers[to->transfer].from_light);
  result->about.picture.colour = *to;
  return result;
}

MsdagStage *
msdag_picture_convert (MsdagStage *image, const MsdagColour *to)
{
  MsdagStage *alpha;

  if (msdag_colour_means_the_same (&image->about.picture.colour, to))
    return image;
  if (image->shape.c != 4)
    return convert_colours (image, to);

  MsdagStage *colours = msdag_alpha_split (image, &alpha);
  return msdag_alpha_join (convert_colours (colours, to), alpha);
}

static gboolean
shows_colours (const MsdagStage *image)
{
  const MsdagPicture *picture = &image->about.picture;

  return picture->from_pixels && !picture->is_mask && msdag_shape_is_image (image->shape) &&
      (image->shape.c == 3 || image->shape.c == 4) && image->shape.z == 0;
}

void
msdag_picture_match_colours (MsdagStage **operands, guint count)
{
  const MsdagPicture *earliest = NULL;

  for (guint i = 0; i < count; i++)
    if (shows_colours (operands[i]) &&
        (earliest == NULL || operands[i]->about.picture.input < earliest->input))
      earliest = &operands[i]->about.picture;
  for (guint i = 0; earliest != NULL && i < count; i++)
    if (shows_colours (operands[i]) && operands[i]->about.picture.input != earliest->input)
      operands[i] = msdag_picture_convert (operands[i], &earliest->colour);
}

void
msdag_picture_share_colours (MsdagStage **parts, guint count)
{
  const MsdagStage *model = msdag_picture_find_colours (parts, count);

  for (guint i = 0; i < count; i++)
    if (msdag_picture_has_colour (parts[i]))
      parts[i] = msdag_picture_convert (parts[i], &model->about.picture.colour);
}
