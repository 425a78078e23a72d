/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code between levels and values from 0 to 1. */

STAGE (hold_in_range)
{
  return clamp_int (in0 () - ZERO_0, 0, SPAN_0);
}

STAGE (join_samples)
{
  return c == 0 ? in0 () : c == 1 ? in1 () : in2 ();
}

/* Grey, alpha, the Y of YUV, or most RGB. */
STAGE (scale_samples)
{
  return from_level (in0 (), SPAN_0);
}

/* RGB whose spans differ, or are not whole. */
STAGE (unpack_rgb)
{
  const float value = c == 0 ? from_level (in0 () - ZERO_0, SPAN_0)
      : c == 1               ? from_level (in1 () - ZERO_1, SPAN_1)
                             : from_level (in2 () - ZERO_2, SPAN_2);
  return LIMITED ? to_unit (value) : value;
}

/* Reads 1 and 2 are the levels of U and V, less their zero. */
STAGE (unpack_yuv)
{
  const float grey = from_level (in0 () - ZERO_0, SPAN_0), u = in1 (), v = in2 ();
  return to_unit (c == 0 ? fmaf (RED_V, v, grey)
          : c == 1       ? grey + fmaf (GREEN_U, u, GREEN_V * v)
                         : fmaf (BLUE_U, u, grey));
}

/* `level` times `gain`, plus `offset`, held within 0 and `top`. The other three are constants, and
 * where they change nothing there is no work. */
DEVICE float
levels_scale (float level, float gain, float offset, float top)
{
  const float scaled = fmaf (level, gain, offset), above = scaled > 0 ? scaled : 0;
  return gain == 1 && offset == 0 ? level : above < top ? above : top;
}

DEVICE float
levels_weigh (float r, float g, float b, float of_r, float of_g, float of_b, float zero)
{
  return fmaf (of_b, b, fmaf (of_g, g, fmaf (of_r, r, zero)));
}

/* From the input's levels straight to the output's. */
STAGE (grey_levels)
{
  return levels_scale (in0 (), GAIN_0, OFFSET_0, TOP_0);
}

STAGE (colour_levels)
{
  return c == 0 ? levels_scale (in0 (), GAIN_0, OFFSET_0, TOP_0)
      : c == 1  ? levels_scale (in1 (), GAIN_1, OFFSET_1, TOP_1)
                : levels_scale (in2 (), GAIN_2, OFFSET_2, TOP_2);
}

/* Each channel to the component of the same place. HELD clamps a value, unless it is known to lie
 * within 0 and 1. */
STAGE (to_levels)
{
  const float span = c == 0 ? SPAN_0 : c == 1 ? SPAN_1 : SPAN_2;
  return fmaf (HELD (in0 ()), span, c == 0 ? ZERO_0 : c == 1 ? ZERO_1 : ZERO_2);
}

/* Each row has the weights of R, G and B, and then the zero. At full range, the strongest U and V
 * lie half a level above TOP. */
STAGE (to_yuv)
{
  const float r = HELD (in0 (c = 0)), g = HELD (in0 (c = 1)), b = HELD (in0 (c = 2));
  const float level = c == 0 ? levels_weigh (r, g, b, ROW_0)
      : c == 1               ? levels_weigh (r, g, b, ROW_1)
                             : levels_weigh (r, g, b, ROW_2);
  return FULL_RANGE && level > TOP ? TOP : level;
}

/* Three colours from 0 to 1, with 21 bits for each. */
STAGE (to_word)
{
  const u64 r = round_level (in0 (c = 0) * 0x1fffff), g = round_level (in0 (c = 1) * 0x1fffff);
  return r | g << 21 | (u64) round_level (in0 (c = 2) * 0x1fffff) << 42;
}

STAGE (from_word)
{
  return (float) (int) (in0 () >> 21 * c & 0x1fffff) * (1.0f / 0x1fffff);
}
