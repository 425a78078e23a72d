/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that reads a picture at computed places. */

/* Holds a coordinate within a pixel of the frame, so that it fits an int. NaN counts as outside. */
DEVICE float
near_frame (float position, int size)
{
  position = position > -1.0f ? position : -1.0f;
  return position < (float) size ? position : (float) size;
}

/* Reads 0 and 1 are the coordinates, read 2 is the image, and read 3 the fill. */
STAGE (sample)
{
  const float xs = near_frame (in0 (), in2_SIZE_X), ys = near_frame (in1 (), in2_SIZE_Y);
  const float left = floorf (xs), top = floorf (ys);
  const float fill = z == 0 ? in3 () : 0.0f;
  float v[4];

  UNROLL
  for (int k = 0; k < 4; k++) {
    const int j = (int) top + k / 2, i = (int) left + k % 2;
    const int row = clamp_int (j, 0, in2_SIZE_Y - 1), column = clamp_int (i, 0, in2_SIZE_X - 1);
    const float nearest = in2 (y = row, x = column);

    v[k] = FILLS && (row != j || column != i) ? fill : nearest;
  }

  const float upper = fmaf (xs - left, v[1] - v[0], v[0]);
  const float lower = fmaf (xs - left, v[3] - v[2], v[2]);

  return fmaf (ys - top, lower - upper, upper);
}

/* One coordinate of where a pixel comes from. Read 0 has the rows of that matrix along c. */
STAGE (warp)
{
  const float place = fmaf (in0 (c = FIRST_MEMBER), (float) x,
      fmaf (in0 (c = FIRST_MEMBER + 1), (float) y, in0 (c = FIRST_MEMBER + 2)));

  return IS_AFFINE
      ? place
      : place / fmaf (in0 (c = 6), (float) x, fmaf (in0 (c = 7), (float) y, in0 (c = 8)));
}
