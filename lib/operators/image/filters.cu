/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for filters over a window that does not separate. */

DEVICE void
order_pair (float *low, float *high)
{
  const float a = *low, b = *high;

  *low = a < b ? a : b;
  *high = a > b ? a : b;
}

/* Between a float's bits and a key that sorts as the float does, in either direction. */
DEVICE s32
flip_if_negative (s32 bits)
{
  return bits < 0 ? bits ^ 0x7fffffff : bits;
}

/* Read 1 has the weights. */
STAGE (convolve_table)
{
  float sum = 0;

  for (int j = 0; j < in1_SIZE_Y; j++)
    for (int i = 0; i < in1_SIZE_X; i++)
      sum = fmaf (
          in1 (y = j, x = i), in0 (y = y + j - in1_SIZE_Y / 2, x = x + i - in1_SIZE_X / 2), sum);
  return sum;
}

/* A network of exchanges. Of just over half of the values, neither the smallest nor the largest can
 * be the median, so each round drops those two and takes in one more value. */
STAGE (median_network)
{
  const int last = TAPS / 2 + 1;
  float v[TAPS];

  UNROLL
  for (int k = 0; k < TAPS; k++)
    v[k] = in0 (y = y + k / WIDTH - RADIUS, x = x + k % WIDTH - RADIUS);
  UNROLL
  for (int first = 0; first < last - 1; first++) {
    v[last] = v[last + first];
    UNROLL
    for (int k = 1; k <= last; k++) {
      if (k > first)
        order_pair (&v[first], &v[k]);
    }
    UNROLL
    for (int k = 1; k < last; k++) {
      if (k > first)
        order_pair (&v[k], &v[last]);
    }
  }
  return v[last - 1];
}

/* Bisects the keys. Each bound moves on to a value in the window, so few rounds are needed. */
STAGE (median_search)
{
  s32 low = -0x7fffffff - 1, high = 0x7fffffff;

  while (low < high) {
    const s32 middle = low + (s32) (((u32) high - (u32) low) / 2);
    s32 below = low, above = high;
    int count = 0;

    for (int j = -RADIUS; j <= RADIUS; j++) {
      for (int i = -RADIUS; i <= RADIUS; i++) {
        const s32 key = flip_if_negative ((s32) float_bits (in0 (y = y + j, x = x + i)));

        count += key <= middle;
        below = max_int (below, key <= middle ? key : low);
        above = min_int (above, key <= middle ? high : key);
      }
    }
    if (count > TAPS / 2)
      high = below;
    else
      low = above;
  }
  return bits_float ((u32) flip_if_negative (low));
}
