/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the elements of a model's outputs from 32-bit words. */

DEVICE float
infer_half_value (u32 half)
{
  const u32 size = half & 0x7fffu;
  const float value = size < 0x400u
      ? (float) size * 5.9604644775390625e-8f
      : bits_float ((size << 13) + (size < 0x7c00u ? 0x38000000u : 0x70000000u));

  return bits_float (float_bits (value) | (half & 0x8000u) << 16);
}

/* `bits` has the element in its lowest bits, and VALUE makes a float of that. */
STAGE (from_model)
{
  const int element = INDEX;
  const u32 bits =
      in0 (c = ROW, n = FIRST_WORD + element / PER_WORD) >> (element % PER_WORD * (32 / PER_WORD));

  return VALUE;
}

STAGE (from_wide_model)
{
  const int word = FIRST_WORD + 2 * (INDEX);
  const u64 bits = in0 (c = ROW, n = word) | (u64) in0 (c = ROW, n = word + 1) << 32;

  return VALUE;
}
