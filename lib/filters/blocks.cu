/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for the sums of blocks. */

STAGE (sum_blocks)
{
  float total = 0;

  UNROLLING
  for (int i = 0; i < ROWS * COLUMNS; i++) {
    const int row = y * ROWS + i / COLUMNS, column = x * COLUMNS + i % COLUMNS;
    const int past_y = in0_SIZE_Y % ROWS != 0 && row + ORIGIN_Y * ROWS >= in0_SIZE_Y;
    const int past_x = in0_SIZE_X % COLUMNS != 0 && column + ORIGIN_X * COLUMNS >= in0_SIZE_X;
    const float value = in0 (y = row, x = column);

    total += past_y | past_x ? 0.0f : value;
  }
  return total;
}
