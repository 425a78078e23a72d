/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code between chroma samples and pixels. Along y, the rows of one field make a picture of
 * their own, for chroma too; `by_field` is 1 if so, and 0 in a progressive frame. */

/* Row `k` of a field, or the field's nearest row, in a frame of that `height`. */
DEVICE int
chroma_row (int k, int field, int by_field, int height)
{
  return by_field ? 2 * clamp_int (k, 0, (height - 1 - field) >> 1) + field : k;
}

/* The share of pixel i in a window of `size` pixels, whose centre lies at `site` quarter pixels. */
DEVICE float
chroma_share (int i, int site, int size)
{
  const int overlap = min_int (4 * i + 2, site + 2 * size) - max_int (4 * i - 2, site - 2 * size);
  return max_int (overlap, 0) * (0.25f / size);
}

/* A block is BLOCK_X by BLOCK_Y pixels, and SHIFT_X and SHIFT_Y are their logarithms. SUM weighs
 * the samples around the pixel, from `left` and `upper` on, in whole numbers that add up to TOTAL.
 */
STAGE (chroma_in)
{
  const int by_field = BY_FIELD, field = y & by_field;
  const int from_site = x - (MIDDLE_X ? BLOCK_X / 2 : 0), left = HALVED (from_site, SHIFT_X);
  const int across = 2 * (from_site & (BLOCK_X - 1)) + MIDDLE_X;

  /* In half rows, from the site of the field's first sample. */
  const int place = REPEATS_IN_FRAMES && !by_field
      ? 2 * (y & -BLOCK_Y)
      : 2 * y - (MIDDLE_Y ? 2 * BLOCK_Y * field + BLOCK_Y - 1 : 2 * field);
  const int bits = SHIFT_Y + 1 + by_field, down = (place & ((1 << bits) - 1)) << (1 - by_field);
  const int upper = chroma_row (place >> bits, field, by_field, in0_SIZE_Y);
  const int lower = chroma_row ((place >> bits) + 1, field, by_field, in0_SIZE_Y);
  return (SUM - ZERO * TOTAL) * (1.0f / TOTAL);
}

/* Each sample is the mean over a window of its block's size, centred on its site. SUM adds up the
 * window's rows, which count from the block's first. */
STAGE (chroma_out)
{
  const int by_field = BY_FIELD, field = y & by_field, first = BLOCK_Y * (y >> by_field);
  const int site = COSITED_Y ? 0 : (BLOCK_Y - 1) * (by_field && !IN_BLOCKS ? 2 * field + 1 : 2);
  float sum = 0;
  SUM return sum;
}
