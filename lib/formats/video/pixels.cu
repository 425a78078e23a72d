/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code between a format's words and floats. Every condition on a name in capitals is settled
 * at compile time. */

/* sum + weight * value. With a constant weight of 0, `value` is not even loaded. */
DEVICE float
add_component (float sum, float weight, float value)
{
  return weight == 0 ? sum : fmaf (weight, value, sum);
}

/* The first three of `pixel`, weighted by the first three of `row`, plus its fourth. */
DEVICE float
apply_row (const float *row, const float *pixel)
{
  const float sum = add_component (row[3], row[0], pixel[0]);

  return add_component (add_component (sum, row[1], pixel[1]), row[2], pixel[2]);
}

/* Grey, alpha, or the Y of YUV. */
STAGE (unpack_component)
{
  const int level = (int) (in0 (x = HALVED (x, PAIRED)) >> (AT_0 + 16 * (x & PAIRED))) & TOP;

  return from_level (level - ZERO, SPAN);
}

STAGE (unpack_triple)
{
  return from_level (in0 (c = REVERSED ? 2 - c : c), TOP);
}

STAGE (unpack_rgb)
{
  const int level = c == 0 ? in0 () >> AT_0 : c == 1 ? in1 () >> AT_1 : in2 () >> AT_2;

  return from_level (level & TOP, TOP);
}

STAGE (unpack_yuv)
{
  const int level = (int) (in0 (x = HALVED (x, PAIRED)) >> (AT_0 + 16 * (x & PAIRED))) & TOP;
  const float u = ((int) (in1 (y = y >> Y_SHIFT, x = HALVED (x, X_SHIFT)) >> AT_1) & TOP) - NEUTRAL;
  const float v = ((int) (in2 (y = y >> Y_SHIFT, x = HALVED (x, X_SHIFT)) >> AT_2) & TOP) - NEUTRAL;

  if (AS_LEVELS)
    return c == 0 ? level - ZERO : c == 1 ? u : v;

  const float grey = from_level (level - ZERO, SPAN);

  if (c == 1)
    return grey + fmaf (GREEN_U, u, GREEN_V * v);
  return c == 0 ? fmaf (RED_V, v, grey) : fmaf (BLUE_U, u, grey);
}

STAGE (luma)
{
  return fmaf (RED, in0 (c = 0), fmaf (BLUE, in0 (c = 2), GREEN * in0 (c = 1)));
}

STAGE (pack_component)
{
  return to_level (in0 (c = CHANNEL) * TOP, 0, TOP);
}

/* Alpha is channel ALPHA of read 1. */
STAGE (pack_pixel)
{
  const WORD r = to_level (in0 (c = 0) * TOP, 0, TOP);
  const WORD g = to_level (in0 (c = 1) * TOP, 0, TOP);
  const WORD b = to_level (in0 (c = 2) * TOP, 0, TOP);
  const WORD a = OPAQUE ? TOP : to_level (in1 (c = ALPHA) * TOP, 0, TOP);

  return r << AT_0 | g << AT_1 | b << AT_2 | a << AT_3;
}

/* The word for a block of pixels, with those of Y, U and V that this plane has. At an odd edge the
 * reads repeat the last pixel, so chroma is the mean of the pixels that exist. */
STAGE (pack_yuv)
{
#define PIXEL(j, i, k) in0 (y = y * BLOCK_Y + j, x = x * BLOCK_X + i, c = k)
  const float to_y[] = { ROW_0 }, to_u[] = { ROW_1 }, to_v[] = { ROW_2 };
  float sum[3] = { PIXEL (0, 0, 0), PIXEL (0, 0, 1), PIXEL (0, 0, 2) };
  u32 word = HAS_0 ? (u32) to_level (apply_row (to_y, sum), 0, TOP) << AT_0 : 0;

  /* No loop: gcc would unroll it too late to see which pixels share the input's chroma. */
  if (BLOCK_X == 2) {
    const float right[3] = { PIXEL (0, 1, 0), PIXEL (0, 1, 1), PIXEL (0, 1, 2) };

    word |= HAS_0 ? (u32) to_level (apply_row (to_y, right), 0, TOP) << 16 << AT_0 : 0;
    sum[0] += right[0];
    sum[1] += right[1];
    sum[2] += right[2];
  }
  if (BLOCK_Y == 2) {
    sum[0] += PIXEL (1, 0, 0) + PIXEL (1, 1, 0);
    sum[1] += PIXEL (1, 0, 1) + PIXEL (1, 1, 1);
    sum[2] += PIXEL (1, 0, 2) + PIXEL (1, 1, 2);
  }
#undef PIXEL
  if (HAS_1)
    word |= (u32) to_level (apply_row (to_u, sum), 0, TOP) << AT_1;
  if (HAS_2)
    word |= (u32) to_level (apply_row (to_v, sum), 0, TOP) << AT_2;
  return word;
}
