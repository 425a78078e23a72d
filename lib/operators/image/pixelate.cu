/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for the means of blocks. */

STAGE (block_means)
{
  const int rows = min_int (SIDE, HEIGHT - (y + ORIGIN_Y) * SIDE);
  const int columns = min_int (SIDE, WIDTH - (x + ORIGIN_X) * SIDE);

  return in0 () / (float) (rows * columns);
}
