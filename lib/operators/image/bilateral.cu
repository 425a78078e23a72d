/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code of the bilateral filter. */

/* Only UNROLL itself lets a loop into a patch. A patch makes one channel after another, so it would
 * keep the weights of all its pixels in registers. For colour, a thread for each pixel is faster.
 */
#define BILATERAL_UNROLL_BY_PIXEL UNROLL

/* 2 to a `power` of at most 0, within a few millionths. A GPU has an instruction for it, and this
 * form vectorises on a CPU. */
DEVICE float
bilateral_exp2 (float power)
{
#ifdef __CUDACC__
  return exp2f (power);
#else
  const float held = power > -100 ? power : -100, rounded = held + 12582912.0f;
  const float f = held - (rounded - 12582912.0f);
  const float high = fmaf (fmaf (1.3333558e-3f, f, 9.6181291e-3f), f, 5.5504109e-2f);
  const float near = fmaf (fmaf (fmaf (high, f, 0.24022651f), f, 0.69314718f), f, 1.0f);

  return bits_float (float_bits (near) + (float_bits (rounded) << 23));
#endif
}

/* Read 1 is sigma_color. The centre has the weight 1, and the others add their differences. */
STAGE (bilateral)
{
  const float spread = in1 () * in1 (),
              by_colour = -0.72134752f / (spread > 1e-30f ? spread : 1e-30f);
  const float centre = in0 ();
  float sum = 0, total = 1;

  UNROLLING
  for (int j = -RADIUS; j <= RADIUS; j++) {
    UNROLLING
    for (int i = -RADIUS; i <= RADIUS; i++) {
      if (i * i + j * j > RADIUS * RADIUS || (i | j) == 0)
        continue;

      const float distance = DISTANCE;
      const float weight =
          bilateral_exp2 (fmaf (distance * distance, by_colour, FALL_OFF * (i * i + j * j)));

      sum = fmaf (weight, in0 (y = y + j, x = x + i) - centre, sum);
      total += weight;
    }
  }
  return fmaf (sum, 1 / total, centre);
}
