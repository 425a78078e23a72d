/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code between coded values and light. Light is in units of SDR's white, which BT.2408 puts
 * at 203 cd/m2. */

#define COLOUR_PQ_PEAK (10000.0f / 203)
#define COLOUR_HLG_PEAK (1000.0f / 203)

/* BT.2100's PQ. */
DEVICE float
colour_from_pq (float value)
{
  const float root = powf (value, 1 / 78.84375f), above = root - 0.8359375f;
  return COLOUR_PQ_PEAK *
      powf ((above > 0 ? above : 0) / (18.8515625f - 18.6875f * root), 1 / 0.1593017578125f);
}

DEVICE float
colour_to_pq (float light)
{
  const float power = powf (to_unit (light / COLOUR_PQ_PEAK), 0.1593017578125f);
  return powf ((0.8359375f + 18.8515625f * power) / (1 + 18.6875f * power), 78.84375f);
}

/* BT.2100's HLG, between a value and the scene's light from 0 to 1. */
DEVICE float
colour_from_hlg (float value)
{
  return value <= 0.5f ? value * value / 3
                       : (expf ((value - 0.55991073f) / 0.17883277f) + 0.28466892f) / 12;
}

DEVICE float
colour_to_hlg (float scene)
{
  return scene <= 1.0f / 12 ? sqrtf (3 * scene)
                            : 0.17883277f * logf (12 * scene - 0.28466892f) + 0.55991073f;
}

/* The logarithmic curves of H.273, which span that many `decades`. */
DEVICE float
colour_from_log (float value, float decades)
{
  return value > 0 ? powf (10, decades * (value - 1)) : 0;
}

DEVICE float
colour_to_log (float light, float decades)
{
  return to_unit (1 + log10f (light) / decades);
}

STAGE (luma)
{
  return fmaf (RED, in0 (c = 0), fmaf (BLUE, in0 (c = 2), GREEN * in0 (c = 1)));
}

STAGE (to_light)
{
  const float value = to_unit (in0 ());
  return CURVE;
}

STAGE (from_light)
{
  const float given = in0 (), light = given > 0 ? given : 0;
  return to_unit (CURVE);
}

/* The factors between the light of an HLG scene and that of a display of 1,000 cd/m2, whose system
 * gamma is 1.2. Read 0 is the luminance. */
STAGE (hlg_display_gain)
{
  return COLOUR_HLG_PEAK * powf (in0 (), 0.2f);
}

STAGE (hlg_scene_gain)
{
  const float luminance = in0 () / COLOUR_HLG_PEAK;
  return luminance > 0 ? powf (luminance, -0.2f / 1.2f) / COLOUR_HLG_PEAK : 0;
}

/* The factor by which BT.2390's curve dims a pixel's brightest channel. All three get it, which
 * keeps the hue. Below the knee it is 1, and SOURCE_PEAK becomes TARGET_PEAK. */
STAGE (tone_gain)
{
  const float r = in0 (c = 0), g = in0 (c = 1), b = in0 (c = 2);
  const float light = r > g && r > b ? r : g > b ? g : b;
  const float whole = colour_to_pq (SOURCE_PEAK), top = colour_to_pq (TARGET_PEAK) / whole;
  const float knee = 1.5f * top - 0.5f,
              s = to_unit ((colour_to_pq (light) / whole - knee) / (1 - knee));
  const float mapped =
      knee + (top - knee) * (3 - 2 * s) * s * s + (1 - knee) * s * (1 - s) * (1 - s);
  return s > 0 ? colour_from_pq (mapped * whole) / light : 1;
}

/* Read 1 has the matrix, with a row for each channel along n. */
STAGE (primaries)
{
  return fmaf (
      in1 (n = 0), in0 (c = 0), fmaf (in1 (n = 1), in0 (c = 1), in1 (n = 2) * in0 (c = 2)));
}
