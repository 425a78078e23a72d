/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reductions, counting, and the selection of order statistics. */

#define REDUCE_SUM(total, value) ((total) + (value))
#define REDUCE_MIN(best, value) (((value) < (best)) | ((value) != (value)) ? (value) : (best))
#define REDUCE_MAX(best, value) (((value) > (best)) | ((value) != (value)) ? (value) : (best))

/* A GPU needs a loop's loads in flight together, but more than 32 only slow its compiler down. A
 * CPU gains only where unrolling lets it vectorise the first level, and pays dearly in compile
 * time. */
#ifdef __CUDACC__
#define REDUCE_UNROLL_ON_GPU _Pragma ("unroll 32")
#else
#define REDUCE_UNROLL_ON_GPU _Pragma ("GCC unroll 1")
#endif

/* Keys sort as their floats do, with the two zeros equal and NaN last. */
DEVICE u32
reduce_key (float value)
{
  const u32 bits = float_bits (value + 0.0f);

  return value != value ? ~0u : bits ^ ((u32) ((int) bits >> 31) | 0x80000000u);
}

DEVICE float
reduce_from_key (u32 key)
{
  return bits_float (key >> 31 ? key ^ 0x80000000u : ~key);
}

/* Place i of an axis that has been mirrored about its last element, to make it `padded` long. */
DEVICE int
reduce_mirror (int i, int padded, int size)
{
  return padded > size && i >= size ? 2 * size - 2 - i : i;
}

/* Joins FAN_Y neighbouring rows. Along the other axes it takes places a whole result apart, so
 * that neighbouring threads read neighbouring elements. */
STAGE (reduce)
{
  ELEMENT total = 0;

  UNROLLING
  for (int i = 0; i < FAN_Y * FAN_X * FAN_C * FAN_N; i++) {
    const int row = y * FAN_Y + i / (FAN_X * FAN_C * FAN_N);
    const int column = x + i / (FAN_C * FAN_N) % FAN_X * SIZE_X;
    const int channel = c + i / FAN_N % FAN_C * SIZE_C, place = n + i % FAN_N * SIZE_N;
    const int past_c = SIZE_C * FAN_C > in0_SIZE_C && channel >= in0_SIZE_C;
    const int past_n = SIZE_N * FAN_N > in0_SIZE_N && place >= in0_SIZE_N;
    const int past_y = SIZE_Y * FAN_Y > in0_SIZE_Y && row >= in0_SIZE_Y;
    const int past_x = SIZE_X * FAN_X > in0_SIZE_X && column >= in0_SIZE_X;
    const ELEMENT value =
        in0 (y = row, x = column, c = past_c ? c : channel, n = past_n ? n : place);

    total = i == 0 ? value : past_y | past_x | past_c | past_n ? total : JOIN (total, value);
  }
  return total;
}

/* The largest rank is that of the first largest element. */
STAGE (rank)
{
  return (u64) reduce_key (in0 ()) << 32 |
      ~(u32) (y * STEP_Y + x * STEP_X + c * STEP_C + n * STEP_N);
}

STAGE (key)
{
  return reduce_key (in0 ());
}

/* The two halves of RANK. */
STAGE (value_of_rank)
{
  return reduce_from_key ((u32) (RANK >> 32));
}

STAGE (place_of_rank)
{
  return ~(u32) RANK;
}

/* Read 1 has the edges of the bins. The product only finds the neighbourhood; the edges decide. */
STAGE (histogram_bin)
{
  const float value = in0 (), place = (value - LOW) * SCALE;
  const int near = place > 0 ? (place < BINS - 1 ? (int) place : BINS - 1) : 0;
  const int bin = near - (value < in1 (n = near)) + (value >= in1 (n = near + 1));

  return (value >= LOW) & (value <= HIGH) ? min_int (bin, BINS - 1) : -1;
}

/* Read 0 has a bin, or -1, for each element. An item has TILES by TILES tiles of WIDTH by HEIGHT.
 * The result counts one part of a tile at each y and x, and each group fills one window of that. */
STAGE (count_parts)
{
  SHARED u32 counts[WINDOW];

  EACH_GROUP (g, COUNT * SIZE_X * SIZE_Y * WINDOWS) {
    const i64 t = FIRST + g / (SIZE_X * SIZE_Y * WINDOWS);
    const int tile = g / (SIZE_Y * WINDOWS) % SIZE_X;
    const int part = g / WINDOWS % SIZE_Y, first = g % WINDOWS * WINDOW;
    const int places = min_int (PART, HEIGHT * WIDTH * in0_SIZE_N - part * PART);

    EACH_THREAD (i, WINDOW)
      counts[i] = 0;
    BARRIER ();
    EACH_THREAD (i, places) {
      const u32 place = part * PART + i, pixel = place / in0_SIZE_N;
      const int row =
          reduce_mirror (tile / TILES * HEIGHT + pixel / WIDTH, TILES * HEIGHT, in0_SIZE_Y);
      const int column =
          reduce_mirror (tile % TILES * WIDTH + pixel % WIDTH, TILES * WIDTH, in0_SIZE_X);

      for (int k = 0; k < SIZE_C * SIZE_Z; k++) {
        const int c = k / SIZE_Z, z = k % SIZE_Z;
        const int bin = in0 (y = row, x = column, n = place % in0_SIZE_N);
        const u32 counter = (c * SIZE_N + bin) * SIZE_Z + z - first;

        if (bin >= 0 && (WINDOWS == 1 || counter < WINDOW))
          SHARED_ADD (counts[counter], 1u);
      }
    }
    BARRIER ();
    EACH_THREAD (i, min_int (WINDOW, SIZE_C * SIZE_N * SIZE_Z - first)) {
      const int k = first + i;

      out (y = part, x = tile, c = k / (SIZE_N * SIZE_Z), n = k / SIZE_Z % SIZE_N, z = k % SIZE_Z) =
          counts[i];
    }
    BARRIER ();
  }
}

STAGE (count_total)
{
  u32 total = 0;

  REDUCE_UNROLL_ON_GPU
  for (int part = 0; part < in0_SIZE_Y; part++)
    total += in0 (y = part);
  return total;
}

/* A search has the low end of the range at z = 0 and the high end at z = 1. Along n it has the
 * leading digits of the key that it seeks, then that key's rank among those that share them. */
STAGE (search_start)
{
  return n == 0 ? 0 : z == 0 ? LOW_RANK : HIGH_RANK;
}

/* The next digit of each key that still takes part. */
STAGE (search_digit)
{
  const u32 leading = reduce_key (in0 ()) >> SHIFT;

  return leading / DIGITS == in1 (n = 0) ? (int) (leading % DIGITS) : -1;
}

/* Read 0 counts each digit, and read 1 is the search so far. */
STAGE (search_step)
{
  SHARED u32 counts[in0_SIZE_N], runs[in0_SIZE_N / 32];

  EACH_GROUP (g, COUNT * SIZE_C * 2) {
    const i64 t = FIRST + g / (SIZE_C * 2);
    const int c = g / 2 % SIZE_C, z = g % 2;

    EACH_THREAD (i, in0_SIZE_N)
      counts[i] = in0 (n = i);
    BARRIER ();
    EACH_THREAD (run, in0_SIZE_N / 32) {
      u32 total = 0;

      /* Each thread starts in another bank. */
      for (int i = 0; i < 32; i++)
        total += counts[run * 32 + (run + i) % 32];
      runs[run] = total;
    }
    BARRIER ();
    EACH_THREAD (only, 1) {
      u32 rank = in1 (n = 1);
      int digit = 0;

      for (; digit + 32 < in0_SIZE_N && rank >= runs[digit / 32]; digit += 32)
        rank -= runs[digit / 32];
      for (; digit + 1 < in0_SIZE_N && rank >= counts[digit]; digit++)
        rank -= counts[digit];
      out (n = 0) = in1 (n = 0) * in0_SIZE_N + digit;
      out (n = 1) = rank;
    }
    BARRIER ();
  }
}

STAGE (search_result)
{
  return reduce_from_key (in0 (n = 0, z = END));
}

STAGE (stretch)
{
  const float value = in0 (), low = in1 (), high = in2 ();

  return value <= low ? 0 : value >= high ? 1 : (value - low) / (high - low);
}
