/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code that selects the highest ranks. tiles.h explains the lines, lanes and pieces. No
 * element has the rank 0, so that fills what is left of a tile or a list. */

/* One exchange of a bitonic network. The pair's first place is `pair` with a 0 put in at the bit
 * `distance`, and the second differs from it in the bits `flipped`. */
DEVICE void
topk_order (u64 *ranks, int pair, int distance, int flipped)
{
  const int first = 2 * pair - (pair & (distance - 1)), second = first ^ flipped;
  const u64 a = ranks[first], b = ranks[second];

  ranks[first] = a > b ? a : b;
  ranks[second] = a > b ? b : a;
}

/* Sorts runs of SORTED ranks. The larger of a run and another one reversed holds the highest of
 * both, and is quick to sort again, so each round halves what is left. SPAN and SORTED are powers
 * of two. */
STAGE (topk_tiles)
{
  SHARED u64 tile[LANES][SPAN + 1];

  EACH_GROUP (g, (COUNT * LINES + LANES - 1) / LANES * PIECES) {
    const int first = g / PIECES * LANES, lanes = min_int (LANES, COUNT * LINES - first);
    const int piece = g % PIECES;

    EACH_THREAD (i, (ACROSS ? LANES : lanes) * SPAN) {
      const int lane = ACROSS ? (u32) i % LANES : (u32) i / SPAN;
      const int at = ACROSS ? (u32) i / LANES : (u32) i % SPAN;
      const int line = first + lane, place = piece * SPAN + at;
      LOCATE;

      tile[lane][at] = lane < lanes && place < LENGTH ? RANK : 0;
    }
    BARRIER ();
    for (int size = 2; size <= SORTED; size *= 2) {
      for (int distance = size / 2; distance > 0; distance /= 2) {
        const int flipped = distance == size / 2 ? size - 1 : distance;

        EACH_THREAD (i, lanes * (SPAN / 2))
          topk_order (tile[(u32) i / (SPAN / 2)], (u32) i % (SPAN / 2), distance, flipped);
        BARRIER ();
      }
    }
    for (int bits = SPAN_BITS - 1; bits >= SORTED_BITS; bits--) {
      const int left = 1 << bits;

      EACH_THREAD (i, lanes * left) {
        u64 *ranks = tile[i >> bits];
        const int at = i & (left - 1);
        const u64 a = ranks[at], b = ranks[left + (at ^ (SORTED - 1))];

        ranks[at] = a > b ? a : b;
      }
      BARRIER ();
      for (int distance = SORTED / 2; distance > 0; distance /= 2) {
        EACH_THREAD (i, lanes * left / 2)
          topk_order (tile[2 * i >> bits], i & (left / 2 - 1), distance, distance);
        BARRIER ();
      }
    }
    EACH_THREAD (i, lanes * KEPT) {
      const int lane = (u32) i / KEPT, at = (u32) i % KEPT, line = first + lane;

      out (t = FIRST + (u32) line / LINES, c = (u32) line % LINES, n = piece * KEPT + at) =
          tile[lane][at];
    }
    BARRIER ();
  }
}

/* Merges two neighbouring lists of GIVEN ranks into one of KEPT. A bisection finds how many of the
 * ranks before this one come from the first list. */
STAGE (topk_merge)
{
  const int a = n / KEPT * 2 * GIVEN, b = a + GIVEN, before = n % KEPT;
  const int b_length = b < in0_SIZE_N ? GIVEN : 0;
  int low = max_int (before - b_length, 0), high = min_int (before, GIVEN);

  if (before >= GIVEN + b_length)
    return 0;
  while (low < high) {
    const int middle = (low + high) / 2;

    if (in0 (n = a + middle) > in0 (n = b + before - 1 - middle))
      low = middle + 1;
    else
      high = middle;
  }

  const u64 from_a = low < GIVEN ? in0 (n = a + low) : 0;
  const u64 from_b = before - low < b_length ? in0 (n = b + before - low) : 0;
  return from_a > from_b ? from_a : from_b;
}
