/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that maps a picture's levels through curves. */

/* Where a pixel lies among the centres of `count` tiles of that `size`. */
DEVICE float
curves_place (int i, int size, int count)
{
  const float place = fmaf ((float) i, 1.0f / size, -0.5f), above = place > 0 ? place : 0;
  return above < count - 1 ? above : count - 1;
}

STAGE (level)
{
  return round_level (to_unit (in0 ()) * TOP);
}

STAGE (curve)
{
  return in1 (n = in0 ());
}

/* Read 1 has the curves of all the tiles along n, one after another. */
STAGE (curves)
{
  const float u = curves_place (x + ORIGIN_X, WIDTH, TILES);
  const float v = curves_place (y + ORIGIN_Y, HEIGHT, TILES);
  const int left = min_int ((int) u, TILES - 2), top = min_int ((int) v, TILES - 2);
  const int above = (top * TILES + left) * LEVELS + in0 (), below = above + TILES * LEVELS;
  const float a = in1 (n = above), b = in1 (n = below);
  const float upper = fmaf (u - left, in1 (n = above + LEVELS) - a, a);
  const float lower = fmaf (u - left, in1 (n = below + LEVELS) - b, b);

  return fmaf (v - top, lower - upper, upper);
}
