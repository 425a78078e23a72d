/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for one step of a Gaussian's pass. Read 1 has the weights. */

/* From the outside in. */
STAGE (gaussian_pair)
{
  const int dy = (RADIUS - step) * STEP_Y, dx = (RADIUS - step) * STEP_X;
  return fmaf (in1 (n = step), in0 (y = y - dy, x = x - dx) + in0 (y = y + dy, x = x + dx), so_far);
}

STAGE (gaussian_tap)
{
  const int dy = (step - RADIUS) * STEP_Y, dx = (step - RADIUS) * STEP_X;
  return fmaf (in1 (n = step), (float) in0 (y = y + dy, x = x + dx), so_far);
}
