/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for running sums. tiles.h explains the lines, lanes and pieces. */

#define CUMSUM_BLOCK 16

/* EACH_THREAD over two indices, of which the second is the faster. A CPU's compiler vectorises only
 * a loop of its own. */
#ifdef __CUDACC__
#define CUMSUM_EACH_PAIR(i, rows, j, columns)                                                      \
  EACH_THREAD (pair, (rows) * (columns))                                                           \
    for (int i = (u32) pair / (columns), j = (u32) pair % (columns), once = 1; once; once = 0)
#else
#define CUMSUM_EACH_PAIR(i, rows, j, columns)                                                      \
  EACH_THREAD (i, rows)                                                                            \
    EACH_THREAD (j, columns)
#endif

/* A thread adds up each of the RUNS runs of a lane, and the runs are added up in blocks. So no sum
 * is long, and none is subtracted. Read 1 has the running sums of the totals of the pieces, which
 * this code makes with ONLY_TOTALS. */
STAGE (cumsum)
{
  enum {
    BLOCKS = (RUNS + CUMSUM_BLOCK - 1) / CUMSUM_BLOCK
  };
  SHARED ELEMENT tile[LANES * PITCH];
  SHARED double runs[LANES * RUNS], blocks[LANES * BLOCKS];

  EACH_GROUP (g, (COUNT * LINES + LANES - 1) / LANES * PIECES) {
    const int first = g / PIECES * LANES, lanes = min_int (LANES, COUNT * LINES - first);
    const int piece = g % PIECES, places = min_int (SPAN, LENGTH - piece * SPAN);

    CUMSUM_EACH_PAIR (i, ACROSS ? places : lanes, j, ACROSS ? LANES : SPAN)
    {
      const int lane = ACROSS ? j : i, at = ACROSS ? i : j;
      const int line = first + lane, place = piece * SPAN + at;
      LOCATE;

      if (ACROSS ? lane < lanes : LENGTH % SPAN == 0 || at < places)
        tile[lane * PITCH + at] = in0 ();
    }
    BARRIER ();
    EACH_THREAD (i, lanes * RUNS) {
      const int lane = (u32) i / RUNS, start = (u32) i % RUNS * RUN;
      double sum = 0;

      for (int at = start; at < min_int (start + RUN, places); at++)
        sum += tile[lane * PITCH + at];
      runs[i] = sum;
    }
    BARRIER ();
    /* Each run gets the sum of those before it in its block. */
    EACH_THREAD (i, lanes * BLOCKS) {
      const int lane = (u32) i / BLOCKS, start = (u32) i % BLOCKS * CUMSUM_BLOCK;
      double sum = 0;

      for (int run = start; run < min_int (start + CUMSUM_BLOCK, RUNS); run++) {
        const double total = runs[lane * RUNS + run];

        runs[lane * RUNS + run] = sum;
        sum += total;
      }
      blocks[i] = sum;
    }
    BARRIER ();
    EACH_THREAD (lane, ONLY_TOTALS ? lanes : 0) {
      const int line = first + lane, place = 0;
      double sum = 0;
      LOCATE;

      for (int block = 0; block < BLOCKS; block++)
        sum += blocks[lane * BLOCKS + block];
      RESULT = sum;
    }
    EACH_THREAD (i, ONLY_TOTALS ? 0 : lanes * RUNS) {
      const int lane = (u32) i / RUNS, run = (u32) i % RUNS, line = first + lane, place = 0;
      LOCATE;
      double sum = piece > 0 ? in1 (c = own, n = piece - 1) : 0;

      for (int block = 0; block < run / CUMSUM_BLOCK; block++)
        sum += blocks[lane * BLOCKS + block];
      sum += runs[i];
      for (int at = run * RUN; at < min_int (run * RUN + RUN, places); at++) {
        sum += tile[lane * PITCH + at];
        tile[lane * PITCH + at] = sum;
      }
    }
    BARRIER ();
    CUMSUM_EACH_PAIR (i, ONLY_TOTALS ? 0 : ACROSS ? places : lanes, j, ACROSS ? LANES : SPAN)
    {
      const int lane = ACROSS ? j : i, at = ACROSS ? i : j;
      const int line = first + lane, place = piece * SPAN + at;
      LOCATE;

      if (ACROSS ? lane < lanes : LENGTH % SPAN == 0 || at < places)
        RESULT = tile[lane * PITCH + at];
    }
    BARRIER ();
  }
}
