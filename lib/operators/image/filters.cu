/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for filters over a window that does not separate. */

/* One exchange of a sorting network. */
#define ORDER_PAIR(low, high)                                                                      \
  do {                                                                                             \
    const float a = low, b = high;                                                                 \
    low = a < b ? a : b;                                                                           \
    high = a > b ? a : b;                                                                          \
  } while (0)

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

/* NETWORK loads the window and sorts it, which leaves the median in MIDDLE. */
STAGE (median_network)
{
  NETWORK;
  return MIDDLE;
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
