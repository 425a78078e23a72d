/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for colour tables. */

/* The table has SIDE entries along each colour, red fastest. The way through a cell, from its
 * darkest corner to its brightest, takes the colours in the order of their fractions. It passes
 * four corners, and the value of each is LOW + STEP * ENTRY. */
STAGE (lut3d)
{
  const float r = to_unit (in0 (c = 0)) * (SIDE - 1), g = to_unit (in0 (c = 1)) * (SIDE - 1),
              b = to_unit (in0 (c = 2)) * (SIDE - 1);
  const int i = min_int ((int) r, SIDE - 2), j = min_int ((int) g, SIDE - 2),
            k = min_int ((int) b, SIDE - 2);
  const float red = r - i, green = g - j, blue = b - k;
  const float upper = red > green ? red : green, lower = red > green ? green : red;
  const float most = upper > blue ? upper : blue, least = lower < blue ? lower : blue;
  const float middle = upper < blue ? upper : lower > blue ? lower : blue;
  const int darkest = (k * SIDE + j) * SIDE + i, brightest = darkest + SIDE * SIDE + SIDE + 1;
  const int second = darkest + (most == red ? 1 : most == green ? SIDE : SIDE * SIDE);
  const int third = brightest - (least == blue ? SIDE * SIDE : least == green ? SIDE : 1);
  const float weights[] = { 1 - most, most - middle, middle - least, least };
  const int corners[] = { darkest, second, third, brightest };
  float sum = 0;

  UNROLL
  for (int m = 0; m < 4; m++) {
    const int corner = corners[m];

    sum = fmaf (weights[m], ENTRY, sum);
  }
  return fmaf (sum, STEP, LOW);
}
