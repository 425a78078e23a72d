/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that finds samples in a format's words. Every condition on a name in capitals is
 * settled at compile time. */

/* `word`, with the bytes of each of its numbers of `size` bytes reversed; 0 changes nothing. */
#define SWAP_BYTES(type, word, size)                                                               \
  do {                                                                                             \
    const type low_bytes = (type) 0x00ff00ff00ff00ffull;                                           \
    if ((size) >= 2)                                                                               \
      word = (word & low_bytes) << 8 | (word >> 8 & low_bytes);                                    \
    if ((size) == 4)                                                                               \
      word = word << 16 | word >> 16;                                                              \
  } while (0)

/* The sample starts at bit BIT of group GROUP. A group's words lie along x, or along c if
 * WORDS_IN_X is 1. */
STAGE (samples)
{
  const int bit = BIT, index = WORDS > 1 ? bit / WORD_BITS : 0;
  WORD word = in0 (x = GROUP * WORDS_IN_X + (WORDS_IN_X > 1 ? index : 0), c = index);
  SWAP_BYTES (WORD, word, SWAPPED);
  const int first = bit - index * WORD_BITS;
  return BITS == WORD_BITS && !SWAPPED ? word
      : WORD_BITS > 32                 ? word >> first & TOP
                                       : take_bits (word, first, BITS);
}

/* The same where each sample lies in two bytes of a group, which may be stored BACKWARDS. */
STAGE (split_samples)
{
  const int bit = BIT, first = GROUP * WORDS + (BACKWARDS ? WORDS - 1 - bit / 8 : bit / 8);
  return (in0 (x = first) | in0 (x = first + (BACKWARDS ? -1 : 1)) << 8) >> bit % 8 & TOP;
}

/* FIELDS assigns the samples that this word holds. */
STAGE (pack)
{
  WORD word = ONES;
  FIELDS
  SWAP_BYTES (WORD, word, SWAPPED);
  return word;
}
