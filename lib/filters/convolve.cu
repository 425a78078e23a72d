/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for a convolution with many weights. */

/* Read 1 has the weights. */
STAGE (convolve_table)
{
  float sum = 0;

  UNROLLING
  for (int j = 0; j < in1_SIZE_Y; j++)
    UNROLLING
  for (int i = 0; i < in1_SIZE_X; i++)
    sum = fmaf (
        in1 (y = j, x = i), in0 (y = y + j - in1_SIZE_Y / 2, x = x + i - in1_SIZE_X / 2), sum);
  return sum;
}

/* The same, as one step for each weight. */
STAGE (convolve_step)
{
  const int j = (u32) step / in1_SIZE_X, i = (u32) step % in1_SIZE_X;
  return fmaf (
      in1 (y = j, x = i), in0 (y = y + j - in1_SIZE_Y / 2, x = x + i - in1_SIZE_X / 2), so_far);
}
