/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters with a finite response. */

/* FIR_RUN is the outputs in a row that one thread sums, and divides a tile. On the GPU they share
 * their loads, and an odd count spreads a warp over all banks. On the CPU they fill vector
 * registers. FIR_LOADS is the samples that a thread has on their way from memory at once.
 *
 * Outputs share loads only within an unrolled block of taps. A longer block would save few, and
 * NVRTC's time grows with the square of its length. */
#ifdef __CUDACC__
#define FIR_RUN 5
#define FIR_LOADS 8
#define FIR_OVERLAP_LOADS _Pragma ("unroll 8")
#define FIR_SHARE_LOADS _Pragma ("unroll 64")
#define FIR_ACROSS_RUN UNROLL
#else
#define FIR_RUN 32
#define FIR_LOADS 1
#define FIR_OVERLAP_LOADS
#define FIR_SHARE_LOADS _Pragma ("GCC unroll 1")
#define FIR_ACROSS_RUN _Pragma ("GCC unroll 8")
#endif

/* Tap k = a STEP + p of output m meets sample (m - a) STEP - p + AHEAD. So each phase p is a plain
 * filter, on a line of every STEP-th sample, and neighbouring outputs read neighbouring words. With
 * PASSES_END, samples past the end of the stream are read as zeros.
 *
 * A group makes TILE outputs of COLUMNS of the item's c and n, from one band of PHASES phases,
 * DEPTH values of a in each pass. Bands lie along x. TAP_ROWS is 1 if the columns share their taps,
 * and otherwise COLUMNS. The order of a sum depends on none of t, FIRST and COUNT. */
STAGE (fir)
{
  SHARED float lines[SIZE_Z][PHASES * COLUMNS][STRIDE];
  SHARED float taps[TAP_ROWS * PHASES][DEPTH];
  SHARED float sums[SIZE_Z * COLUMNS][TILE];

  EACH_GROUP (g, (int) ((COUNT + TILE - 1) / TILE) * BLOCKS * SIZE_X) {
    const int band = g % SIZE_X, first_column = g / SIZE_X % BLOCKS * COLUMNS;
    const int done = g / (SIZE_X * BLOCKS) * TILE, outputs = min_int (TILE, (int) COUNT - done);
    const int rows = (outputs + FIR_RUN - 1) / FIR_RUN * FIR_RUN + DEPTH - 1;
    const int rows_apart = (rows + FIR_LOADS - 1) / FIR_LOADS;

    for (int pass = 0; pass < PASSES; pass++) {
      const int deepest = pass * DEPTH + DEPTH - 1;
      const i64 origin = (FIRST + done - deepest) * STEP - band * PHASES - (PHASES - 1) + AHEAD;
      const i64 known = in0_end - origin;

      EACH_THREAD (i, TAP_ROWS * PHASES * DEPTH) {
        const int phase = band * PHASES + PHASES - 1 - i / DEPTH % PHASES;
        const int channel = min_int ((first_column + i / (PHASES * DEPTH)) / SIZE_N, SIZE_C - 1);
        const i64 k = (i64) (deepest - i % DEPTH) * STEP + phase;
        const int tap = phase < STEP && k < TAPS ? (int) k : -1;
        taps[i / DEPTH][i % DEPTH] =
            tap < 0 ? 0.0f : in1 (y = channel, x = tap, c = tap, n = tap, z = TAP_PART);
      }
      /* Rows and columns past the end repeat the last, and feed only sums that are dropped. */
      EACH_THREAD (i, rows_apart * PHASES * COLUMNS) {
        const int row = (u32) i / (PHASES * COLUMNS), line = (u32) i % (PHASES * COLUMNS);
        const int column = min_int (first_column + line % COLUMNS, SIZE_C * SIZE_N - 1);
        float loaded[FIR_LOADS * SIZE_Z];
        UNROLL
        for (int j = 0; j < FIR_LOADS * SIZE_Z; j++) {
          const i64 source_row = min_int (row + j / SIZE_Z * rows_apart, outputs + DEPTH - 2);
          const i64 place = source_row * STEP + line / COLUMNS;
          const float sample =
              in0 (t = origin + place, c = column / SIZE_N, n = column % SIZE_N, z = j % SIZE_Z);
          loaded[j] = PASSES_END && place >= known ? 0.0f : sample;
        }
        UNROLL
        for (int j = 0; j < FIR_LOADS * SIZE_Z; j++)
          lines[j % SIZE_Z][line][row + j / SIZE_Z * rows_apart] = loaded[j];
      }
      BARRIER ();

      EACH_THREAD (i, SIZE_Z * COLUMNS * (TILE / FIR_RUN)) {
        const int lane = i / (TILE / FIR_RUN), start = i % (TILE / FIR_RUN) * FIR_RUN;
        if (start >= outputs)
          continue;
        const int own_taps = lane / SIZE_Z % TAP_ROWS * PHASES;
        float sum[FIR_RUN] = { 0 };
        for (int phase = 0; phase < PHASES; phase++) {
          const float *line = &lines[lane % SIZE_Z][phase * COLUMNS + lane / SIZE_Z][start];
          FIR_SHARE_LOADS
          for (int a = 0; a < DEPTH; a++) {
            FIR_ACROSS_RUN
            for (int r = 0; r < FIR_RUN; r++)
              sum[r] = fmaf (taps[own_taps + phase][a], line[a + r], sum[r]);
          }
        }
        FIR_ACROSS_RUN
        for (int r = 0; r < FIR_RUN; r++)
          sums[lane][start + r] = pass == 0 ? sum[r] : sums[lane][start + r] + sum[r];
      }
      BARRIER ();
    }

    EACH_THREAD (i, outputs * COLUMNS * SIZE_Z) {
      const int row = (u32) i / (COLUMNS * SIZE_Z), lane = (u32) i % (COLUMNS * SIZE_Z);
      const int column = first_column + lane / SIZE_Z;
      if (column < SIZE_C * SIZE_N)
        out (t = FIRST + done + row, x = band, c = column / SIZE_N, n = column % SIZE_N,
            z = lane % SIZE_Z) = sums[lane][row];
    }
    BARRIER ();
  }
}

STAGE (fir_bands)
{
  float sum = 0;
  for (int band = 0; band < in0_SIZE_X; band++)
    sum += in0 (x = band);
  return sum;
}

/* in0 + i in1, from the real and the imaginary taps. */
STAGE (fir_complex)
{
  if (in0_SIZE_Z == 1)
    return z == 0 ? in0 () : in1 ();
  return z == 0 ? in0 (z = 0) - in1 (z = 1) : in0 (z = 1) + in1 (z = 0);
}

/* The taps repeat every UP outputs, and lie in the order in which outputs use them. At the raised
 * rate, output t lies at t DOWN + AHEAD. A thread sums both parts, which share their loads. */
STAGE (resample)
{
  const int all = COUNT * SIZE_C * SIZE_N;

  EACH_GROUP (g, (all + THREADS - 1) / THREADS) {
    EACH_THREAD (i, min_int (THREADS, all - g * THREADS)) {
      const u32 index = g * THREADS + i;
      const int c = index / SIZE_N % SIZE_C, n = index % SIZE_N;
      const i64 t = FIRST + index / (SIZE_C * SIZE_N);
      const u64 cycle = (u64) t / UP;
      const u32 place = (u32) ((u64) t - cycle * UP);
      const i64 newest = (i64) cycle * DOWN + AHEAD / UP + (place * (u32) DOWN + AHEAD % UP) / UP;
      const i64 missing = newest + 1 - in0_end;
      float sums[SIZE_Z] = { 0 };

      FIR_OVERLAP_LOADS
      for (int a = missing > 0 ? (int) missing : 0; a < in1_SIZE_C; a++) {
        const float tap = in1 (c = a, n = (int) place);

        UNROLL
        for (int z = 0; z < SIZE_Z; z++)
          sums[z] = fmaf (tap, in0 (t = newest - a), sums[z]);
      }
      for (int z = 0; z < SIZE_Z; z++)
        out () = sums[z];
    }
  }
}
