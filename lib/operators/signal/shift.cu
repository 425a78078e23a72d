/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turning samples by a phase. */

typedef struct {
  float re, im;
} shift_phasor;

/* 2^32 is a full turn. The nearest quarter turn is taken out exactly, and within the eighth that is
 * left on either side these Taylor series are good to 3e-8. */
DEVICE shift_phasor
shift_make_phasor (u32 phase)
{
  const u32 quarter = (phase + 0x20000000u) >> 30;
  const float a = (float) (s32) (phase << 2) * (float) (M_PI / 8589934592.0), a2 = a * a;
  const float odd =
      fmaf (fmaf (fmaf (a2, 1.0f / 362880, -1.0f / 5040), a2, 1.0f / 120), a2, -1.0f / 6);
  const float even = fmaf (fmaf (fmaf (a2, 1.0f / 40320, -1.0f / 720), a2, 1.0f / 24), a2, -0.5f);
  const float sine = fmaf (odd, a * a2, a), cosine = fmaf (even, a2, 1.0f);
  const u32 re = float_bits (quarter & 1 ? sine : cosine),
            im = float_bits (quarter & 1 ? cosine : sine);
  const shift_phasor phasor = { bits_float (re ^ ((quarter + 1) & 2) << 30),
    bits_float (im ^ (quarter & 2) << 30) };
  return phasor;
}

STAGE (phase)
{
  return (u32) ((in0 (x = 0) + (u64) t * in0 (x = 1)) >> 32);
}

STAGE (shift)
{
  const shift_phasor by = shift_make_phasor (in1 ());
  const float re = in0 (z = 0);
  if (in0_SIZE_Z == 1)
    return re * (z == 0 ? by.re : by.im);
  const float im = in0 (z = 1);
  return z == 0 ? fmaf (re, by.re, -(im * by.im)) : fmaf (re, by.im, im * by.re);
}
