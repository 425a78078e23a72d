/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stored samples to numbers, and back. Every test here is on constants. */

DEVICE u32
sample_swap_bytes (u32 bits, int width)
{
  const u32 swapped = bits << 24 | (bits & 0xff00) << 8 | (bits >> 8 & 0xff00) | bits >> 24;
  return swapped >> (32 - 8 * min_int (width, 4));
}

DEVICE u64
sample_swap_wide (u64 bits)
{
  return (u64) sample_swap_bytes ((u32) bits, 4) << 32 | sample_swap_bytes ((u32) (bits >> 32), 4);
}

/* The port is a row of WORD-byte words, which may be narrower or wider than a number. */
STAGE (decode_samples)
{
  const int number = c * SIZE_Z + z;
  const int first = number / NUMBERS_IN_WORD * WORDS_IN_NUMBER;
  BITS bits = (BITS) (in0 (c = first) >> (number % NUMBERS_IN_WORD * 8 * WIDTH));
  UNROLL
  for (int k = 1; k < WORDS_IN_NUMBER; k++)
    bits |= (BITS) in0 (c = first + k) << (8 * WORD * k);

  if (WIDTH == 8)
    return bits_double (SWAPPED ? sample_swap_wide (bits) : bits) - ZERO;
  const u32 word = SWAPPED ? sample_swap_bytes ((u32) bits, WIDTH) : (u32) bits;
  /* Arithmetic flushes a denormal, but a compiler may drop a step such as * 1. */
  if (IS_FLOAT)
    return bits_float (word & 0x7f800000u ? word : word & 0x80000000u) - (float) ZERO;

  /* An unsigned number is centred as an integer, which leaves it every bit that a float can hold.
   */
  const int spare = 32 - min_int (DEPTH, 32);
  const s32 level = (s32) (word << spare ^ (IS_SIGNED ? 0u : 0x80000000u)) >> spare;
  const double offset = ZERO - (IS_SIGNED ? 0.0 : (double) (0x80000000u >> spare));
  if (IS_WIDE)
    return (level - offset) / FULL_SCALE;
  if (FULL_SCALE == (double) (0x80000000u >> spare))
    return ((float) level - (float) offset) * (float) (1 / FULL_SCALE);
  return from_level ((float) level - (float) offset, FULL_SCALE);
}

STAGE (encode_samples)
{
  const NUMBER value = in0 ();
  if (WIDTH == 8)
    return (BITS) (SWAPPED ? sample_swap_wide (double_bits (value)) : double_bits (value));

  const u32 half = 0x80000000u >> (32 - min_int (DEPTH, 32));
  u32 word;
  if (IS_FLOAT)
    word = float_bits ((float) value);
  else if (FULL_SCALE == 127.5)
    word = (u32) to_level (fmaf ((float) value, 127.5f, 127.5f), 0, 255);
  else if (DEPTH <= 16)
    word = (u32) to_level ((float) value * (float) half, (int) -half, (int) (half - 1));
  else
    word = (u32) to_wide_level ((double) value * half, -(double) half, half - 1.0);
  if (ZERO == half && value == value)
    word += half;
  return SWAPPED ? sample_swap_bytes (word, WIDTH) : word;
}

STAGE (join_parts)
{
  return (u32) in0 (z = 0) | (u32) in0 (z = 1) << (8 * WIDTH);
}

STAGE (split_bytes)
{
  const int part = c % in0_SIZE_Z, place = c / in0_SIZE_Z;
  return (u8) (in0 (c = place / in0_SIZE_N, n = place % in0_SIZE_N, z = part) >> (8 * n));
}
