/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Packs tensors and reports. */

/* IEEE binary16: ties go to even, and what is too large becomes infinite. */
DEVICE u16
tensor_half_bits (float value)
{
#ifdef __CUDACC__
  u16 half;

  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
  return half;
#else
  const u32 bits = float_bits (value), size = bits & 0x7fffffffu;
  /* Floats just above 0.5 lie as far apart as subnormal halves do, so the addition rounds. */
  const u32 subnormal = float_bits (bits_float (size) + 0.5f) - 0x3f000000u;
  const u32 normal = (size - 0x38000000u + 0xfffu + (size >> 13 & 1)) >> 13;
  u32 half = size < 0x38800000u ? subnormal : normal;

  half = size >= 0x47800000u ? 0x7c00u : half;
  half = size > 0x7f800000u ? 0x7e00u : half;
  return (u16) (half | (bits >> 16 & 0x8000u));
#endif
}

STAGE (pack_half)
{
  return tensor_half_bits (in0 ());
}

/* Read 0 is the value, and read 1 the condition. */
STAGE (pack_report)
{
  if (n == 0)
    return in1 () != 0;

  const int part = n - 1, place = part / in0_SIZE_Z, channel = place / in0_SIZE_N;
  const int pixel = channel / in0_SIZE_C;

  return in0 (y = pixel / in0_SIZE_X, x = pixel % in0_SIZE_X, c = channel % in0_SIZE_C,
      n = place % in0_SIZE_N, z = part % in0_SIZE_Z);
}
