/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stage code for filters that work along rows and then along columns. A pass starts from START and
 * takes in each tap with FOLD, one of the three functions below. */

DEVICE float
fold_weighted (float so_far, float weight, float value)
{
  return fmaf (weight, value, so_far);
}

DEVICE float
fold_largest (float so_far, float weight, float value)
{
  return value > so_far ? value : so_far;
}

DEVICE float
fold_smallest (float so_far, float weight, float value)
{
  return value < so_far ? value : so_far;
}

/* EACH_THREAD over rows j < `rows` and columns `first` <= i < `end`, of which there are at most
 * `width`, a constant. On the CPU these are nested loops, so that the inner one vectorises. */
#ifdef __CUDACC__
#define EACH_CELL(j, rows, i, first, end, width)                                                   \
  EACH_THREAD (cell, (rows) * (width))                                                             \
    for (int j = (u32) cell / (width), i = (first) + (u32) cell % (width), due = i < (end); due;   \
         due = 0)
#else
#define EACH_CELL(j, rows, i, first, end, width)                                                   \
  for (int j = 0; j < (rows); j++)                                                                 \
    for (int i = (first); i < (end); i++)
#endif

STAGE (separable_tiles)
{
#define FOLD_EACH_CHANNEL(target, tap)                                                             \
  UNROLL                                                                                           \
  for (int c = 0; c < SIZE_C; c++) {                                                               \
    float result = START;                                                                          \
    UNROLL                                                                                         \
    for (int k = 0; k <= 2 * RADIUS; k++)                                                          \
      result = FOLD (result, weights[k], tap);                                                     \
    target = result;                                                                               \
  }
  const float weights[] = { WEIGHTS };
  SHARED float source[SIZE_C][TILE_Y + 2 * RADIUS][TILE_X + 2 * RADIUS];
  SHARED float across[SIZE_C][TILE_Y + 2 * RADIUS][TILE_X];
  const int tiles_x = (SIZE_X + TILE_X - 1) / TILE_X;
  const int tiles_y = (ROW_END - ROW_BEGIN + TILE_Y - 1) / TILE_Y;

  EACH_GROUP (g, (int) COUNT * tiles_y * tiles_x) {
    const i64 t = FIRST + g / tiles_x / tiles_y;
    const int top = ROW_BEGIN + g / tiles_x % tiles_y * TILE_Y, left = g % tiles_x * TILE_X;
    const int height = min_int (TILE_Y, ROW_END - top), width = min_int (TILE_X, SIZE_X - left);
    const int rows = height + 2 * RADIUS;
    /* Cells `first` to `end` of a row of `source` lie in the frame. Looping over just those, by
     * their x, shows the compiler that none needs clamping. */
    const int origin = left - RADIUS;
    const int x_begin = max_int (origin, 0), x_end = min_int (left + TILE_X + RADIUS, SIZE_X);
    const int first = x_begin - origin, end = x_end - origin;

    EACH_CELL (j, rows, x, x_begin, x_end, TILE_X + 2 * RADIUS) {
      UNROLL
      for (int c = 0; c < SIZE_C; c++)
        source[c][j][x - origin] = in0 (y = top - RADIUS + j);
    }
    BARRIER ();
    if (first > 0 || end < width + 2 * RADIUS) {
      EACH_THREAD (line, rows * SIZE_C) {
        float *cells = source[line % SIZE_C][line / SIZE_C];

        for (int i = 0; i < first; i++)
          cells[i] = cells[first];
        for (int i = end; i < width + 2 * RADIUS; i++)
          cells[i] = cells[end - 1];
      }
      BARRIER ();
    }
    EACH_CELL (j, rows, i, 0, width, TILE_X)
      FOLD_EACH_CHANNEL (across[c][j][i], source[c][j][i + k]);
    BARRIER ();
    EACH_CELL (j, height, i, 0, width, TILE_X)
      FOLD_EACH_CHANNEL (out (y = top + j, x = left + i), across[c][j + k][i]);
    /* The next tile passes a barrier before it writes `across`, so none is needed here. */
  }
#undef FOLD_EACH_CHANNEL
}

/* Read 1 has the weights. */
STAGE (separable_pass)
{
  float result = START;

  for (int k = -RADIUS; k <= RADIUS; k++)
    result = FOLD (result, in1 (n = k + RADIUS), in0 (y = y + k * STEP_Y, x = x + k * STEP_X));
  return result;
}
