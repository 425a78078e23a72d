/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* State that runs along time: recursive filters and an oscillator's phase.
 *
 * A link says what a stretch of items does to the state. A recurrence has `step`, the link of one
 * item, `join`, which is associative, `result`, and `takes`, which says whether an item may enter
 * the state. The state is itself a link, all zeros at first. A batch is cut into tiles, and those
 * into runs of one thread each. A column is one element of the item; links lie along x. */

/* Whether a value is finite, and too small for any state to overflow from it. */
DEVICE int
scan_is_finite (double value)
{
  return fabs (value) < 1e200;
}

/* A second-order section. The state s becomes M s + b; v holds M by rows, and then b. */
typedef struct {
  double v[6];
} section_link;

DEVICE int
section_takes (double x, double gain)
{
  return scan_is_finite (x);
}

DEVICE section_link
section_step (
    double given, double gain, double m0, double m1, double m2, double m3, double b0, double b1)
{
  const double x = scan_is_finite (given) ? given : 0;
  const section_link link = { { m0, m1, m2, m3, b0 * x, b1 * x } };
  return link;
}

DEVICE section_link
section_join (section_link early, section_link late)
{
  const double *e = early.v, *l = late.v;
  const section_link link = { { fma (l[0], e[0], l[1] * e[2]), fma (l[0], e[1], l[1] * e[3]),
      fma (l[2], e[0], l[3] * e[2]), fma (l[2], e[1], l[3] * e[3]),
      fma (l[0], e[4], fma (l[1], e[5], l[4])), fma (l[2], e[4], fma (l[3], e[5], l[5])) } };
  return link;
}

DEVICE double
section_result (section_link before, section_link after, double x, double gain)
{
  return fma (gain, scan_is_finite (x) ? x : 0, before.v[4]);
}

/* The same section, as if its first finite sample had always been there. v goes on with the state
 * that it leaves if the stream starts here, and whether there has been such a sample. */
typedef struct {
  double v[9];
} steady_link;

#define steady_takes section_takes

DEVICE steady_link
steady_step (double given, double gain, double m0, double m1, double m2, double m3, double b0,
    double b1, double rest0, double rest1)
{
  const double x = scan_is_finite (given) ? given : 0;
  const steady_link link = { { m0, m1, m2, m3, b0 * x, b1 * x, rest0 * x, rest1 * x,
      scan_is_finite (given) ? 1.0 : 0.0 } };
  return link;
}

DEVICE steady_link
steady_join (steady_link early, steady_link late)
{
  const double *e = early.v, *l = late.v;
  const section_link first = { { e[0], e[1], e[2], e[3], e[4], e[5] } };
  const section_link begun = { { 0, 0, 0, 0, e[6], e[7] } };
  const section_link second = { { l[0], l[1], l[2], l[3], l[4], l[5] } };
  const section_link both = section_join (first, second), state = section_join (begun, second);
  const steady_link link = { { both.v[0], both.v[1], both.v[2], both.v[3], both.v[4], both.v[5],
      e[8] != 0 ? state.v[4] : l[6], e[8] != 0 ? state.v[5] : l[7], e[8] != 0 ? 1.0 : l[8] } };
  return link;
}

DEVICE double
steady_result (steady_link before, steady_link after, double x, double gain)
{
  return fma (gain, scan_is_finite (x) ? x : 0, before.v[8] != 0 ? before.v[6] : after.v[6]);
}

/* Both sections again, with other coefficients for each item. `k` has the eight constants of
 * steady_step, and then the result's shares of the two numbers of the state and of the item. */
typedef section_link varying_link;
typedef steady_link varying_steady_link;

#define varying_takes section_takes
#define varying_join section_join
#define varying_steady_takes section_takes
#define varying_steady_join steady_join

DEVICE varying_link
varying_step (double x, const double *k, double unused)
{
  return section_step (x, 0, k[0], k[1], k[2], k[3], k[4], k[5]);
}

DEVICE double
varying_result (varying_link before, varying_link after, double x, const double *k)
{
  return fma (k[8], before.v[4], fma (k[9], before.v[5], k[10] * (scan_is_finite (x) ? x : 0)));
}

DEVICE varying_steady_link
varying_steady_step (double x, const double *k, double unused)
{
  return steady_step (x, 0, k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]);
}

DEVICE double
varying_steady_result (steady_link before, steady_link after, double x, const double *k)
{
  const int begun = before.v[8] != 0;
  const varying_link state = { { 0, 0, 0, 0, begun ? before.v[6] : after.v[6],
      begun ? before.v[7] : after.v[7] } };
  return varying_result (state, state, x, k);
}

/* A moving average y becomes v[0] y + v[1], or v[2] if the stream starts here. v[3] is 0 until an
 * item has been taken. */
typedef struct {
  double v[4];
} ema_link;

DEVICE int
ema_takes (double x, double alpha)
{
  return scan_is_finite (x) & scan_is_finite (alpha);
}

DEVICE ema_link
ema_step (double given, double given_alpha, double one)
{
  const int taken = ema_takes (given, given_alpha);
  const double x = taken ? given : 0;
  const double alpha = taken & (given_alpha > 0) ? (given_alpha < one ? given_alpha : one) : 0;
  const ema_link link = { { one - alpha, alpha * x, x, taken ? one : 0 } };
  return link;
}

DEVICE ema_link
ema_join (ema_link early, ema_link late)
{
  const double *e = early.v, *l = late.v;
  const ema_link link = { { l[0] * e[0], fma (l[0], e[1], l[1]),
      e[3] != 0 ? fma (l[0], e[2], l[1]) : l[2], e[3] != 0 ? 1.0 : l[3] } };
  return link;
}

DEVICE float
ema_result (ema_link before, ema_link after, double x, double alpha)
{
  return (float) after.v[2];
}

/* A phase, where 2^64 is a full turn. */
typedef struct {
  u64 v[1];
} phase_link;

DEVICE int
phase_takes (double hz, double period)
{
  return scan_is_finite (hz);
}

/* The sample period is period + period_rest: one double would leave the last 11 bits to chance,
 * and they reach the top after 2^40 samples. A frequency that is not finite stands still. */
DEVICE phase_link
phase_step (double hz, double period, double period_rest)
{
  const double half_word = 4294967296.0, turns = hz * period;
  phase_link link = { { 0 } };

  if (fabs (turns) < half_word) {
    const double lost = fma (hz, period_rest, fma (hz, period, -turns));
    const double scaled = (turns - rint (turns)) * half_word, high = rint (scaled);
    const double low = rint ((scaled - high + lost * half_word) * half_word);
    link.v[0] = ((u64) (i64) high << 32) + (u64) (i64) low;
  }
  return link;
}

DEVICE phase_link
phase_join (phase_link early, phase_link late)
{
  const phase_link link = { { early.v[0] + late.v[0] } };
  return link;
}

DEVICE u32
phase_result (phase_link before, phase_link after, double hz, double period)
{
  return (u32) (before.v[0] >> 32);
}

/* A constant if every block is full, which makes dividing by it cheap. */
#define SCAN_COUNT_COLUMNS(all, most, first)                                                       \
  ((all) % (most) == 0 ? (most) : min_int (most, (all) - (first)))

#define SCAN_DECLARE_INDICES(column, size_n, size_z)                                               \
  const int c = (column) / ((size_n) * (size_z)), n = (column) / (size_z) % (size_n),              \
            z = (column) % (size_z)

/* A thread's run of one column. Items pass through it in shared memory, so that neighbouring
 * threads load and store neighbouring items. The odd length gives each thread its own banks. */
#define SCAN_ROW(link_type, run)                                                                   \
  union {                                                                                          \
    double items[(run) + 1];                                                                       \
    link_type link;                                                                                \
  }
#define SCAN_ITEM(rows, i, columns, run)                                                           \
  rows[(u32) (i) / (columns) / (run) * (columns) + (u32) (i) % (columns)]                          \
      .items[(u32) (i) / (columns) % (run)]

/* Joins each of the links [run][column] to all before it in its column, in log2 (runs) rounds. */
#define SCAN_JOIN_ALL(rows, join, runs, columns)                                                   \
  for (int span = 1; span < (runs); span *= 2) {                                                   \
    BARRIER ();                                                                                    \
    EACH_THREAD (i, (runs) * (columns)) {                                                          \
      const int run = i / (columns);                                                               \
      if (run & span)                                                                              \
        rows[i].link = join (rows[i - ((run & (span - 1)) + 1) * (columns)].link, rows[i].link);   \
    }                                                                                              \
  }                                                                                                \
  BARRIER ()

/* For each run, the link from the start of its tile to the run's end. */
STAGE (scan_runs)
{
  SHARED SCAN_ROW (LINK, RUN) rows[RUNS * COLUMNS];

  EACH_GROUP (g, (int) ((COUNT + TILE - 1) / TILE) * BLOCKS) {
    const int first_column = g % BLOCKS * COLUMNS, done = g / BLOCKS * TILE;
    const int columns = SCAN_COUNT_COLUMNS (SIZE_C * SIZE_N * SIZE_Z, COLUMNS, first_column);
    const int items = min_int (TILE, (int) COUNT - done), runs = (items + RUN - 1) / RUN;

    IN_TURNS (i, items * columns, THREADS)
    {
      SCAN_DECLARE_INDICES (first_column + (u32) i % columns, SIZE_N, SIZE_Z);
      SCAN_ITEM (rows, i, columns, RUN) = in0 (t = FIRST + done + (u32) i / columns);
    }
    BARRIER ();
    EACH_THREAD (i, runs * columns) {
      SCAN_DECLARE_INDICES (first_column + i % columns, SIZE_N, SIZE_Z);
      const int start = i / columns * RUN, length = min_int (RUN, items - start);
      const i64 t = FIRST + done + start;
      double settings[in2_SIZE_X];
      for (int k = 0; k < in2_SIZE_X; k++)
        settings[k] = in2 (x = k);
      LINK link = STEP (rows[i].items[0], EXPAND (in1 ()), CONSTANTS);
      for (int k = 1; k < length; k++)
        link = JOIN (link, STEP (rows[i].items[k], EXPAND (in1 (t = t + k)), CONSTANTS));
      rows[i].link = link;
    }
    SCAN_JOIN_ALL (rows, JOIN, runs, columns);
    EACH_THREAD (i, runs * columns) {
      SCAN_DECLARE_INDICES (first_column + i % columns, SIZE_N, SIZE_Z);
      for (int k = 0; k < WIDTH; k++)
        out (t = FIRST + done + i / columns * RUN, x = k) = rows[i].link.v[k];
    }
    BARRIER ();
  }
}

/* The state at the start of each tile. Here a run is of tiles. in1 is the state between batches. */
STAGE (scan_tiles)
{
  SHARED SCAN_ROW (LINK, 0) rows[RUNS * COLUMNS];
  const int tiles = (int) ((COUNT + TILE - 1) / TILE);
  const int length = (tiles + RUNS - 1) / RUNS, runs = (tiles + length - 1) / length;

  EACH_GROUP (g, BLOCKS) {
    const int columns = min_int (COLUMNS, SIZE_C * SIZE_N * SIZE_Z - g * COLUMNS);

    /* The first sweep sums each run up; the second starts from all that came before it. */
    for (int sweep = 0; sweep < 2; sweep++) {
      EACH_THREAD (i, runs * columns) {
        SCAN_DECLARE_INDICES (g * COLUMNS + i % columns, SIZE_N, SIZE_Z);
        const int run = i / columns, end = min_int ((run + 1) * length, tiles);
        LINK link = { { 0 } }, next;
        if (run == 0)
          for (int k = 0; k < WIDTH; k++)
            link.v[k] = in1 (x = k);
        else if (sweep == 1)
          link = rows[i - columns].link;

        for (int tile = run * length; tile < end; tile++) {
          const i64 last = FIRST + min_int (tile * TILE + TILE, (int) COUNT) - 1;
          for (int k = 0; k < WIDTH; k++) {
            next.v[k] = in0 (t = last, x = k);
            if (sweep == 1)
              out (t = last, x = k) = link.v[k];
          }
          link = sweep == 0 && run > 0 && tile == run * length ? next : JOIN (link, next);
        }

        if (sweep == 0)
          rows[i].link = link;
        else if (run == 0)
          for (int k = 0; k < WIDTH; k++)
            in1 (x = k) = rows[i + (runs - 1) * columns].link.v[k];
      }
      SCAN_JOIN_ALL (rows, JOIN, sweep == 0 ? runs : 0, columns);
    }
  }
}

/* Each item, from its run's state. */
STAGE (scan_items)
{
  SHARED SCAN_ROW (LINK, RUN) rows[RUNS * COLUMNS];

  EACH_GROUP (g, (int) ((COUNT + TILE - 1) / TILE) * BLOCKS) {
    const int done = g / BLOCKS * TILE, items = min_int (TILE, (int) COUNT - done);
    const int first_column = g % BLOCKS * COLUMNS;
    const int columns = SCAN_COUNT_COLUMNS (SIZE_C * SIZE_N * SIZE_Z, COLUMNS, first_column);

    IN_TURNS (i, items * columns, THREADS)
    {
      SCAN_DECLARE_INDICES (first_column + (u32) i % columns, SIZE_N, SIZE_Z);
      SCAN_ITEM (rows, i, columns, RUN) = in0 (t = FIRST + done + (u32) i / columns);
    }
    BARRIER ();
    EACH_THREAD (i, (items + RUN - 1) / RUN * columns) {
      SCAN_DECLARE_INDICES (first_column + i % columns, SIZE_N, SIZE_Z);
      const int start = i / columns * RUN, length = min_int (RUN, items - start);
      const i64 t = FIRST + done + start;
      double settings[in4_SIZE_X];
      for (int k = 0; k < in4_SIZE_X; k++)
        settings[k] = in4 (x = k);
      LINK before, after;
      for (int k = 0; k < WIDTH; k++) {
        before.v[k] = in3 (x = k);
        after.v[k] = in2 (t = t - (start > 0), x = k);
      }
      if (start > 0)
        before = JOIN (before, after);

      for (int k = 0; k < length; k++) {
        const double value = rows[i].items[k], other = in1 (t = t + k);
        after = JOIN (before, STEP (value, EXPAND (other), CONSTANTS));
        rows[i].items[k] = RESULT (before, after, value, EXPAND (other));
        COUNT_NOT_FINITE (!TAKES (value, other));
        before = after;
      }
    }
    BARRIER ();
    IN_TURNS (i, items * columns, THREADS)
    {
      SCAN_DECLARE_INDICES (first_column + (u32) i % columns, SIZE_N, SIZE_Z);
      out (t = FIRST + done + (u32) i / columns) = (REAL) SCAN_ITEM (rows, i, columns, RUN);
    }
    BARRIER ();
  }
}

/* A frequency that holds for a batch needs no scan: the phase is out (x = 0) + t out (x = 1), and a
 * new step moves the offset so that the two lines meet at FIRST. in1 keeps both, and whether the
 * stream has begun. */
STAGE (phase_line)
{
  EACH_GROUP (g, 1) {
    EACH_THREAD (i, SIZE_C * SIZE_N) {
      SCAN_DECLARE_INDICES (i, SIZE_N, 1);
      const u64 step = phase_step (in0 (), PERIOD, PERIOD_REST).v[0];
      const u64 offset = in1 (x = 2) ? in1 (x = 0) + (u64) FIRST * (in1 (x = 1) - step) : 0;
      out (t = FIRST, x = 0) = in1 (x = 0) = offset;
      out (t = FIRST, x = 1) = in1 (x = 1) = step;
      in1 (x = 2) = 1;
    }
  }
}
