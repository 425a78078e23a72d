/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pointwise functions that need more than one expression. REAL is the type that the stage
 * computes in. Every operand of a complex stage is complex. */

/* Unlike the C library's, this vectorises. Scaling by a power of two is exact. */
DEVICE float
pointwise_hypot (float a, float b)
{
  const float size = fabsf (a) + fabsf (b);
  const u32 shift = (size < 1e-15f ? 90u << 23 : 0u) - (size > 1e18f ? 70u << 23 : 0u);
  const float scale = bits_float (0x3f800000u + shift), back = bits_float (0x3f800000u - shift);

  a *= scale;
  b *= scale;
  return sqrt_of_normal (a * a + b * b) * back;
}

#define MAGNITUDE(a, b) (sizeof (a) == sizeof (double) ? hypot (a, b) : pointwise_hypot (a, b))
#define SUM_OF_SQUARES(a, b) ((a) * (a) + (b) * (b))

STAGE (real_hypot)
{
  const REAL a = in0 (), b = in1 ();

  return MAGNITUDE (a, b);
}

STAGE (whole_power)
{
  const REAL a = in0 ();
  REAL product = 1;

  UNROLL
  for (int i = 0; i < FACTORS; i++)
    product *= a;
  return INVERT ? 1 / product : product;
}

STAGE (half_power)
{
  const REAL a = in0 ();

  return sqrt (a < 0 ? 0 : a);
}

STAGE (complex_real)
{
  return in0 (z = 0);
}

STAGE (complex_imag)
{
  return in0 (z = 1);
}

STAGE (complex_conj)
{
  const REAL part = in0 ();

  return z == 0 ? part : -part;
}

STAGE (complex_abs)
{
  const REAL re = in0 (z = 0), im = in0 (z = 1);

  return MAGNITUDE (re, im);
}

STAGE (complex_power)
{
  const REAL re = in0 (z = 0), im = in0 (z = 1);

  return re * re + im * im;
}

STAGE (complex_arg)
{
  const REAL re = in0 (z = 0), im = in0 (z = 1);

  return re == 0 && im == 0 ? 0 : atan2 (im, re);
}

STAGE (complex_multiply)
{
  const REAL a_re = in0 (z = 0), a_im = in0 (z = 1), b_re = in1 (z = 0), b_im = in1 (z = 1);

  return z == 0 ? a_re * b_re - a_im * b_im : a_re * b_im + a_im * b_re;
}

STAGE (complex_divide)
{
  /* The divisor is brought near 1 first, so that its square neither overflows nor vanishes. */
  const REAL a_re = in0 (z = 0), a_im = in0 (z = 1), b_re = in1 (z = 0), b_im = in1 (z = 1);
  const REAL size = fabs (b_re) + fabs (b_im), re = b_re / size, im = b_im / size;

  return (z == 0 ? a_re * re + a_im * im : a_im * re - a_re * im) / (b_re * re + b_im * im);
}

STAGE (complex_exp)
{
  const REAL re = in0 (z = 0), im = in0 (z = 1);

  return exp (re) * (z == 0 ? cos (im) : sin (im));
}

STAGE (complex_log)
{
  const REAL re = in0 (z = 0), im = in0 (z = 1);

  if (z == 0)
    return log (MAGNITUDE (re, im));
  return re == 0 && im == 0 ? 0 : atan2 (im, re);
}

STAGE (complex_sqrt)
{
  const REAL re = in0 (z = 0), im = in0 (z = 1);
  const REAL large = sqrt ((MAGNITUDE (re, im) + fabs (re)) / 2);
  const REAL small = large == 0 ? 0 : fabs (im) / (2 * large);

  return z == 0 ? (re < 0 ? small : large) : copysign (re < 0 ? large : small, im);
}

STAGE (complex_pow)
{
  const REAL a_re = in0 (z = 0), a_im = in0 (z = 1), b_re = in1 (z = 0), b_im = in1 (z = 1);

  if (a_re == 0 && a_im == 0)
    return z == 0 && b_re == 0 && b_im == 0;

  const REAL level = log (MAGNITUDE (a_re, a_im)), angle = atan2 (a_im, a_re);
  const REAL turn = b_re * angle + b_im * level;

  return exp (b_re * level - b_im * angle) * (z == 0 ? cos (turn) : sin (turn));
}

STAGE (complex_whole_power)
{
  const REAL a_re = in0 (z = 0), a_im = in0 (z = 1);
  REAL re = FACTORS == 0 ? 1 : a_re, im = FACTORS == 0 ? 0 : a_im;

  UNROLL
  for (int i = 1; i < FACTORS; i++) {
    const REAL next = re * a_re - im * a_im;

    im = re * a_im + im * a_re;
    re = next;
  }
  if (!INVERT)
    return z == 0 ? re : im;

  const REAL size = MAGNITUDE (re, im);

  return (z == 0 ? re : -im) / size / size;
}

/* Read 1 has a table's columns along c, and its rows along n. */
STAGE (look_up)
{
  const float value = in0 ();
  const float place = (value > 0 ? (value < 1 ? value : 1) : 0) * (in1_SIZE_N - 1);
  const int row = min_int ((int) place, in1_SIZE_N - 2);
  const float above = place - row;

  return fmaf (above, in1 (n = row + 1), (1 - above) * in1 (n = row));
}
