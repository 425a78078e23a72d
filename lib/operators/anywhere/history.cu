/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums and averages along time. */

/* floor (run items / runs), with no overflow however long the stream lasts. */
DEVICE i64
history_run_start (i64 run, i64 items, i64 runs)
{
  return run / runs * items + run % runs * items / runs;
}

STAGE (sum_run)
{
  const i64 start = history_run_start (t, ITEMS, RUNS),
            stop = history_run_start (t + 1, ITEMS, RUNS);
  const int length = (int) ((stop < in0_end ? stop : in0_end) - start);
  REAL sum = 0;

  UNROLL
  for (int i = 0; i < (ITEMS + RUNS - 1) / RUNS; i++) {
    const REAL value = in0 (t = start + min_int (i, length - 1));

    sum += i < length ? value : 0;
  }
  return sum;
}

STAGE (group_size)
{
  const i64 left = in0_end - t * ITEMS;

  return left < ITEMS ? (int) left : ITEMS;
}

STAGE (ema)
{
  const float value = in0 (), before = out (t = t - 1);

  return t == 0 ? value : before + in1 () * (value - before);
}
