/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for resizing. An axis has `from` source pixels for each `to` of the result. Both are
 * constants, so positions are exact and cost no real division. */

/* The source pixel under the centre of pixel i. */
DEVICE int
resize_nearest_pixel (int i, u32 from, u32 to)
{
  return (2 * (u32) i + 1) * from / (2 * to);
}

/* The last source pixel whose centre is not past that of pixel i; -1 at the least. */
DEVICE int
resize_pixel_before (int i, u32 from, u32 to)
{
  return (int) (((2 * (u32) i + 1) * from + to) / (2 * to)) - 1;
}

/* How far the centre of pixel i lies past that one's. */
DEVICE float
resize_fraction (int i, u32 from, u32 to)
{
  return from_level ((int) (((2 * (u32) i + 1) * from + to) % (2 * to)), 2 * to);
}

/* Keys' cubic with a = -0.75, at a distance of up to 2. */
DEVICE float
resize_cubic_weight (float d, int is_near)
{
  return is_near ? fmaf (fmaf (1.25f, d, -2.25f), d * d, 1.0f)
                 : fmaf (fmaf (fmaf (-0.75f, d, 3.75f), d, -6.0f), d, 3.0f);
}

STAGE (resize_nearest)
{
  return in0 (
      y = resize_nearest_pixel (y, FROM_Y, TO_Y), x = resize_nearest_pixel (x, FROM_X, TO_X));
}

STAGE (resize_linear)
{
  const int j = resize_pixel_before (y, FROM_Y, TO_Y), i = resize_pixel_before (x, FROM_X, TO_X);
  const float down = resize_fraction (y, FROM_Y, TO_Y), across = resize_fraction (x, FROM_X, TO_X);
  const float a = in0 (y = j, x = i), b = in0 (y = j + 1, x = i);
  const float upper = fmaf (across, in0 (y = j, x = i + 1) - a, a);
  const float lower = fmaf (across, in0 (y = j + 1, x = i + 1) - b, b);

  return fmaf (down, lower - upper, upper);
}

/* This and the following resize one axis: x if ALONG_X, else y. */
STAGE (resize_cubic)
{
  const int before = resize_pixel_before (ALONG_X ? x : y, FROM, TO);
  const float fraction = resize_fraction (ALONG_X ? x : y, FROM, TO);
  float sum = 0;

  UNROLL
  for (int k = -1; k <= 2; k++) {
    const float weight = resize_cubic_weight (fabsf (k - fraction), k == 0 || k == 1);

    sum = fmaf (weight, in0 (y = ALONG_X ? y : before + k, x = ALONG_X ? before + k : x), sum);
  }
  return sum;
}

/* In units that make a source pixel TO long, and a pixel of the result FROM long. */
STAGE (resize_area)
{
  const int start = (ALONG_X ? x : y) * FROM, last = (u32) (start + FROM - 1) / TO;
  float sum = 0;

  UNROLLING
  for (int k = 0; k < TAPS; k++) {
    const int i = (u32) start / TO + k, within = min_int (i, last);
    const int overlap = min_int ((i + 1) * TO, start + FROM) - max_int (i * TO, start);
    const float value = in0 (y = ALONG_X ? y : within, x = ALONG_X ? within : x);

    sum = overlap > 0 ? fmaf ((float) overlap, value, sum) : sum;
  }
  return sum / FROM;
}

/* In units that make a source pixel 2 TO long. Pixels outside the frame have no weight. */
STAGE (resize_triangle)
{
  const int centre = (2 * (ALONG_X ? x : y) + 1) * FROM, reach = 2 * max_int (FROM, TO);
  const int first = TO == 1 ? (ALONG_X ? x : y) * FROM - FROM / 2
                            : (int) ((u32) (centre + TO + reach * (2 * TO - 1)) / (2 * TO)) - reach;
  const int last = (u32) (centre + reach - TO - 1) / (2 * TO);
  const int origin = (ALONG_X ? ORIGIN_X : ORIGIN_Y) / TO * FROM;
  float sum = 0, total = 0;
  UNROLLING
  for (int k = 0; k < TAPS; k++) {
    const int i = first + k, offset = (2 * i + 1) * TO - centre;
    const int within = TO == 1 ? i : min_int (i, last);
    const int inside = -((u32) (origin + i) < (ALONG_X ? in0_SIZE_X : in0_SIZE_Y));
    const int weight = max_int (reach - max_int (offset, -offset), 0);
    const float value = in0 (y = ALONG_X ? y : within, x = ALONG_X ? within : x);
    /* An infinite value with no weight must not make a NaN. */
    sum = fmaf ((float) weight, bits_float (float_bits (value) & inside & -(weight > 0)), sum);
    total += (float) (inside & weight);
  }
  return sum * (1 / total);
}
