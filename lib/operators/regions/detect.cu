/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for thresholding and non-maximum suppression. It also uses the helpers of
 * anywhere/reduce.cu. */

#define DETECT_GONE (~0u)
/* As reduce_key() gives it. */
#define DETECT_NAN_KEY (~0u)

typedef struct {
  float left, top, right, bottom;
} DetectBox;

DEVICE float
detect_area (DetectBox box)
{
  return fmaxf (box.right - box.left, 0.0f) * fmaxf (box.bottom - box.top, 0.0f);
}

DEVICE int
detect_is_finite (DetectBox box)
{
  return fabsf (box.right - box.left + box.bottom - box.top) < INFINITY;
}

/* Intersection over union. */
DEVICE float
detect_overlap (DetectBox a, DetectBox b)
{
  const DetectBox both = { fmaxf (a.left, b.left), fmaxf (a.top, b.top), fminf (a.right, b.right),
    fminf (a.bottom, b.bottom) };
  const float shared = detect_area (both);

  return shared / (detect_area (a) + detect_area (b) - shared);
}

/* The highest of the ranks that the group's threads have, for each of them. `leaders` is shared,
 * has a place for each warp, and is not used again before another barrier. A CPU's one thread has
 * seen all the ranks already. */
DEVICE u64
detect_highest (u64 rank, u64 *leaders)
{
#ifdef __CUDACC__
  UNROLL
  for (int distance = 16; distance > 0; distance /= 2)
    rank = max (rank, __shfl_xor_sync (~0u, rank, distance));
  if (threadIdx.x % 32 == 0)
    leaders[threadIdx.x / 32] = rank;
  BARRIER ();
  for (int warp = 0; warp < blockDim.x / 32; warp++)
    rank = max (rank, leaders[warp]);
#endif
  return rank;
}

/* Bit k of word n is for the place n + k SIZE_N, so neighbouring threads read neighbouring scores.
 * Read 1 is the threshold. A NaN passes if it is FROM_MODEL, so that the next stage finds it. */
STAGE (passing)
{
  u32 bits = 0;

  REDUCE_UNROLL_ON_GPU
  for (int k = 0; k < 32; k++) {
    const u32 place = n + k * SIZE_N, held = min_int (place, CANDIDATES - 1);
    const float score = in0 (n = held / in0_SIZE_C, c = held % in0_SIZE_C);

    bits |= (u32) ((place == held) & ((score > in1 ()) | (FROM_MODEL & (score != score)))) << k;
  }
  return bits;
}

/* One group takes an item. It lists the candidates that pass in its own array, from WAITING on.
 * Each round then strikes out those that the last winner suppresses, and finds the best of the
 * rest. So nothing is sorted, and a few regions take a few rounds.
 *
 * Read 1 has the corners, read 2 the scores as keys, and read 3 the overlap. */
STAGE (suppress)
{
  SHARED u32 length;
  SHARED u64 leaders[2][32];

  EACH_GROUP (g, COUNT) {
    const i64 t = FIRST + g;
    const float most_overlap = fmaxf (in3 (), 0.0f);
    DetectBox winner = { 0, 0, 0, 0 };
    u32 won = DETECT_GONE;

    EACH_THREAD (only, 1)
      length = 0;
    BARRIER ();
    EACH_THREAD (n, in0_SIZE_N)
      for (u32 bits = in0 (); bits != 0; bits &= bits - 1)
        out (n = WAITING + SHARED_TAKE (length)) = n + LOWEST_BIT (bits) * in0_SIZE_N;
    BARRIER ();
    for (int count = 0;; count++) {
      u64 best = 0;

      EACH_THREAD (i, (int) length) {
        const u32 place = out (n = WAITING + i);

        if (place == DETECT_GONE)
          continue;

        const int n = place / CLASSES, c = place % CLASSES;
        const DetectBox box = { in1 (c = 0), in1 (c = 1), in1 (c = 2), in1 (c = 3) };
        const u64 rank = (u64) in2 () << 32 | ~place;
        const float area = detect_area (box);
        const int is_bad = FROM_MODEL && (rank >> 32 == DETECT_NAN_KEY || !detect_is_finite (box));

        if (is_bad)
          COUNT_BAD_DETECTION ();
        if (is_bad || place == won || !(area > 0 && area < INFINITY) ||
            (c == won % CLASSES && detect_overlap (box, winner) > most_overlap))
          out (n = WAITING + i) = DETECT_GONE;
        else
          best = rank > best ? rank : best;
      }
      best = detect_highest (best, leaders[count % 2]);
      if (best == 0 || count == MOST) {
        EACH_THREAD (only, 1) {
          out (n = 0) = count;
          if (best != 0)
            COUNT_OVERFLOW ();
        }
        break;
      }
      won = ~(u32) best;

      const int n = won / CLASSES;
      const DetectBox box = { in1 (c = 0), in1 (c = 1), in1 (c = 2), in1 (c = 3) };
      winner = box;
      EACH_THREAD (only, 1) {
        const float fields[FIELDS] = { box.left, box.top, box.right, box.bottom,
          reduce_from_key ((u32) (best >> 32)), (float) (won % CLASSES) };

        UNROLL
        for (int k = 0; k < FIELDS; k++)
          out (n = 1 + count * FIELDS + k) = float_bits (fields[k]);
      }
    }
    BARRIER ();
  }
}
