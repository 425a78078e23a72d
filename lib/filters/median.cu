/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for medians. */

/* One exchange of a sorting network. */
#define ORDER_PAIR(type, low, high)                                                                \
  do {                                                                                             \
    const type a = low, b = high;                                                                  \
    low = a < b ? a : b;                                                                           \
    high = a > b ? a : b;                                                                          \
  } while (0)

/* Between a float's bits and a key that sorts as the float does, in either direction. */
DEVICE s32
flip_if_negative (s32 bits)
{
  return bits < 0 ? bits ^ 0x7fffffff : bits;
}

#define SMALLER_OF(a, b) ((a) < (b) ? (a) : (b))
#define LARGER_OF(a, b) ((a) > (b) ? (a) : (b))

STAGE (median_key)
{
  return flip_if_negative ((s32) float_bits (in0 ()));
}

STAGE (median_value)
{
  return bits_float ((u32) flip_if_negative (in0 ()));
}

/* The value of that RANK in a column of three, from 0 for the smallest. */
STAGE (median_column)
{
  const TYPE above = in0 (y = y - 1), own = in0 (), below = in0 (y = y + 1);
  const TYPE low = SMALLER_OF (above, own), high = LARGER_OF (above, own);
  const TYPE lower = SMALLER_OF (high, below);

  return RANK == 0 ? SMALLER_OF (low, below)
      : RANK == 1  ? LARGER_OF (low, lower)
                   : LARGER_OF (high, below);
}

/* The reads have the three ranks of each column. The median of nine is the middle one of the
 * largest low, the middle middle and the smallest high. */
STAGE (median_of_columns)
{
  TYPE low_0 = in0 (x = x - 1), low_1 = in0 (), low = in0 (x = x + 1);
  TYPE middle_0 = in1 (x = x - 1), middle = in1 (), middle_2 = in1 (x = x + 1);
  TYPE high = in2 (x = x - 1), high_1 = in2 (), high_2 = in2 (x = x + 1);

  ORDER_PAIR (TYPE, low_0, low);
  ORDER_PAIR (TYPE, low_1, low);
  ORDER_PAIR (TYPE, high, high_1);
  ORDER_PAIR (TYPE, high, high_2);
  ORDER_PAIR (TYPE, middle_0, middle);
  ORDER_PAIR (TYPE, middle, middle_2);
  ORDER_PAIR (TYPE, middle_0, middle);
  ORDER_PAIR (TYPE, low, middle);
  ORDER_PAIR (TYPE, middle, high);
  ORDER_PAIR (TYPE, low, middle);
  return middle;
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

    for (int j = -RADIUS_Y; j <= RADIUS_Y; j++) {
      for (int i = -RADIUS_X; i <= RADIUS_X; i++) {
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
