/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sums and averages along time. */

/* floor (run items / runs), with no overflow however long the stream lasts. */
DEVICE i64
history_run_start (i64 run, i64 items, i64 runs)
{
  return run / runs * items + run % runs * items / runs;
}

/* Read 1 is summed. Read 0 is only counted. */
STAGE (sum_run)
{
  const i64 start = history_run_start (t, ITEMS, RUNS),
            stop = history_run_start (t + 1, ITEMS, RUNS);
  const int length = (int) ((stop < in1_end ? stop : in1_end) - start);
  REAL sum = 0;

  UNROLL
  for (int i = 0; i < (ITEMS + RUNS - 1) / RUNS; i++) {
    const REAL value = in1 (t = start + min_int (i, length - 1));

    sum += i < length ? value : 0;
  }
  if (RUNS > 1)
    return sum;

  const i64 left = in0_end - t * GROUP;

  return sum / (left < GROUP ? (int) left : GROUP);
}

/* An element is -0 until it has had a finite value. Adding 0 keeps every other zero positive. */
STAGE (ema)
{
  const float stored = out (t = t - 1), before = t == 0 ? -0.0f : stored;
  const float value = in0 (), alpha = in1 (), moved = before + to_unit (alpha) * (value - before);
  const float after = float_bits (before) == 0x80000000u ? value : moved;
  const int taken = (fabsf (after) < INFINITY) & (fabsf (alpha) < INFINITY);

  COUNT_NOT_FINITE (!taken);
  return taken ? after + 0.0f : before;
}
