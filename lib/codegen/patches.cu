/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a kernel whose threads make patches. passes/patch.h explains them. Once the loops
 * are unrolled, every index into a window is a constant. */

/* As MsdagExtent. The window has `count` indices from `lo` on, and the stage has `size`. The first
 * `old` are kept from the step before. */
typedef struct {
  int step, lo, count, size, old;
} Extent;

/* One thread's steps, from `begin` up to `end`. */
typedef struct {
  i64 t;
  int strip, channel, begin, end;
} Run;

/* How a row of an array is loaded or stored. A pixel has `parts` elements of `element` bytes, which
 * is more than one if channels are interleaved. A chunk has `chunk` bytes, and is aligned to that.
 */
typedef struct {
  int element, parts, chunk, in_tile;
} Layout;

#ifdef __CUDACC__
#define IN_REGISTERS UNROLL
#define IS_GLOBAL(address) __builtin_assume (__isGlobal (address))
#define THREADS_FOR(lanes) (gridDim.x * blockDim.x)
#define EACH_INDEX(i, count)                                                                       \
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += gridDim.x * blockDim.x)
#else
/* A CPU runs these kernels only in tests, which want them compiled quickly, and with long runs. */
#define IN_REGISTERS _Pragma ("GCC unroll 1")
#define IS_GLOBAL(address) ((void) 0)
#define THREADS_FOR(lanes) (3 * (lanes))
#define EACH_INDEX(i, count) EACH_GROUP (i, count)
typedef struct __attribute__ ((aligned (8))) {
  u32 x, y;
} uint2;
typedef struct __attribute__ ((aligned (16))) {
  u32 x, y, z, w;
} uint4;
#endif

#define EACH(i, from, to) IN_REGISTERS for (int i = (from); i < (to); i++)

DEVICE int
divide_down (int value, int by)
{
  return (value < 0 ? value - by + 1 : value) / by;
}

/* Each strip is cut into as many runs as there are threads for, but at most `most_runs`. */
#define EACH_RUN(run, strips, channels, rows, most_runs)                                           \
  const int first_step = (u32) ROW_BEGIN / (rows), end_step = (u32) (ROW_END - 1) / (rows) + 1;    \
  const u32 lanes = COUNT * (strips) * (channels);                                                 \
  const u32 runs = clamp_int (THREADS_FOR (lanes) / lanes, 1, most_runs);                          \
  const int length = (end_step - first_step + runs - 1) / runs;                                    \
  EACH_INDEX (index, lanes * runs)                                                                 \
    for (Run run = find_run (batch_, index, strips, channels, runs, first_step, length, end_step); \
         run.begin < run.end; run.begin = run.end)

DEVICE Run
find_run (const Batch *batch_, u32 index, u32 strips, u32 channels, u32 runs, int first_step,
    int length, int end_step)
{
  const u32 down = index / (strips * channels);
  const int begin = first_step + down % runs * length;
  const Run run = { FIRST + down / runs, (int) (index % strips), (int) (index / strips % channels),
    begin, min_int (begin + length, end_step) };
  return run;
}

typedef struct {
  i64 t;
  int down, across;
} Tile;

/* A frame is `across` tiles wide, and each makes that many `rows` of the kernel's own stage. */
DEVICE u32
count_tiles_down (const Batch *batch_, u32 rows)
{
  return (ROW_END - 1) / rows - ROW_BEGIN / rows + 1;
}

DEVICE Tile
find_tile (const Batch *batch_, u32 index, u32 across, u32 rows)
{
  const u32 down = count_tiles_down (batch_, rows);
  const Tile tile = { FIRST + index / across / down,
    (int) (ROW_BEGIN / rows + index / across % down), (int) (index % across) };
  return tile;
}

#define EACH_TILE(index, across, rows)                                                             \
  EACH_GROUP (index, (int) (COUNT * (across) *count_tiles_down (batch_, rows)))

/* A run of one step, which is empty if it lies outside the frame or the slice. */
DEVICE Run
find_patch (const Batch *batch_, i64 t, int strip, int last_strip, int step, int rows)
{
  const int is_due = (strip >= 0) & (strip <= last_strip) & ((step + 1) * rows > ROW_BEGIN) &
      (step * rows < ROW_END);
  const Run run = { t, strip, 0, step, step + is_due };
  return run;
}

/* The group's threads share out that many `strips` and `steps`. */
#define EACH_PATCH(run, t, first_strip, strips, first_step, steps, rows)                           \
  EACH_THREAD (patch_, (strips) * (steps))                                                         \
    for (Run run = find_patch (batch_, t, (first_strip) + (int) ((u32) patch_ % (strips)),         \
             last_strip, (first_step) + (int) ((u32) patch_ / (strips)), rows);                    \
         run.begin < run.end; run.begin = run.end)

#define EACH_STEP(step, run, lead)                                                                 \
  _Pragma ("unroll 1") for (int step = (run).begin - (lead); step < (run).end; step++)

/* ROW_BEGIN and ROW_END are rows of the `kernel`'s own stage. These give those of any that it
 * stores. */
#define END_ROW(own, kernel)                                                                       \
  min_int ((u32) (ROW_END * (own).step + (kernel).step - 1) / (kernel).step, (own).size)
#define IS_DUE(y, own, kernel)                                                                     \
  ((y) >= (int) ((u32) ROW_BEGIN * (own).step / (kernel).step) && (y) < END_ROW (own, kernel))

/* Raises the `last` row that is read of a stage to `row`, within its `height`. */
#define NEED_ROW(last, row, height) last = min_int (max_int (last, row), (height) -1)

/* A window's indices are j for the row, k for the channel and i for the column. */
#define EACH_NEW(y, x, channels)                                                                   \
  EACH (k, 0, channels)                                                                            \
    EACH (j, (y).old, (y).count)                                                                   \
      EACH (i, 0, (x).count)

#define COPY_ROW(window, to, from, x, channels)                                                    \
  EACH (k, 0, channels)                                                                            \
    EACH (i, 0, (x).count)                                                                         \
  window[to][k][i] = window[from][k][i]

#define SLIDE(window, y, x, channels)                                                              \
  EACH (j, 0, (y).old)                                                                             \
  COPY_ROW (window, j, j + (y).step, x, channels)

/* The first strip or step at which index i of a window lies at `place` of the frame, or past it. */
DEVICE int
first_to_reach (Extent extent, int i, int place)
{
  return -divide_down (extent.lo + i - place, extent.step);
}

#define IS_BEFORE(at, extent, i) ((at) < first_to_reach (extent, i, 0))
#define IS_PAST(at, extent, i) ((at) >= first_to_reach (extent, i, (extent).size))
#define PASSES_EDGE(at, extent)                                                                    \
  (IS_BEFORE (at, extent, 0) || IS_PAST (at, extent, (extent).count - 1))

#define REPEAT_ROWS(window, step, y, x, channels)                                                  \
  if (PASSES_EDGE (step, y)) {                                                                     \
    EACH (j, max_int ((y).old, 1), (y).count)                                                      \
      if (IS_PAST (step, y, j))                                                                    \
        COPY_ROW (window, j, j - 1, x, channels);                                                  \
    EACH (up, 2, (y).count + 1)                                                                    \
      if (IS_BEFORE (step, y, (y).count - up))                                                     \
        COPY_ROW (window, (y).count - up, (y).count - up + 1, x, channels);                        \
  }

/* The tests of strips 0 and `last` are constants, which leave only columns that can lie outside. */
#define REPEAT_COLUMNS(window, strip, last, y, x, channels)                                        \
  EACH (k, 0, channels)                                                                            \
    EACH (j, (y).old, (y).count) {                                                                 \
      EACH (i, 1, (x).count)                                                                       \
        if (IS_PAST (last, x, i) && IS_PAST (strip, x, i))                                         \
          window[j][k][i] = window[j][k][i - 1];                                                   \
      EACH (back, 2, (x).count + 1)                                                                \
        if (IS_BEFORE (0, x, (x).count - back) && IS_BEFORE (strip, x, (x).count - back))          \
          window[j][k][(x).count - back] = window[j][k][(x).count - back + 1];                     \
    }

/* Loads and stores. The `words` of a row start at the chunk in which its window does. */

DEVICE int
words_in_chunk (Layout layout)
{
  return (layout.chunk + 3) / 4;
}

/* From the strip's start to that of the first chunk, in bytes. */
DEVICE int
first_chunk (Layout layout, Extent x)
{
  return divide_down (x.lo * layout.parts * layout.element, layout.chunk) * layout.chunk;
}

/* Where a byte of the chunks lies in their words, counted in bytes. */
DEVICE int
place_in_words (Layout layout, int byte)
{
  return byte / layout.chunk * 4 * words_in_chunk (layout) + byte % layout.chunk;
}

DEVICE int
find_element (Layout layout, Extent x, int i, int part)
{
  const int byte = ((x.lo + i) * layout.parts + part) * layout.element;
  return place_in_words (layout, byte - first_chunk (layout, x));
}

DEVICE u32
take_u8 (const u32 *words, int place)
{
  return take_bits (words[place / 4], place % 4 * 8, 8);
}

DEVICE u32
take_u16 (const u32 *words, int place)
{
  return take_bits (words[place / 4], place % 4 * 8, 16);
}

DEVICE u32
take_u32 (const u32 *words, int place)
{
  return words[place / 4];
}

DEVICE u64
take_u64 (const u32 *words, int place)
{
  return words[place / 4] | (u64) words[place / 4 + 1] << 32;
}

/* Elements are put in the order of their places. */
DEVICE void
put_u32 (u32 *words, int place, int size, u32 bits)
{
  const u32 shifted = (size < 4 ? bits & ((1u << 8 * size) - 1) : bits) << place % 4 * 8;
  words[place / 4] = place % 4 == 0 ? shifted : words[place / 4] | shifted;
}

DEVICE void
put_u64 (u32 *words, int place, int size, u64 bits)
{
  words[place / 4] = (u32) bits;
  words[place / 4 + 1] = (u32) (bits >> 32);
}

DEVICE void
load_bytes (u32 *words, int place, const char *from, int bytes, Layout layout)
{
  if (!layout.in_tile)
    IS_GLOBAL (from);
  if (bytes == 16) {
    const uint4 four = *(const uint4 *) from;
    words[place / 4] = four.x, words[place / 4 + 1] = four.y;
    words[place / 4 + 2] = four.z, words[place / 4 + 3] = four.w;
  } else if (bytes == 8) {
    const uint2 two = *(const uint2 *) from;
    words[place / 4] = two.x, words[place / 4 + 1] = two.y;
  } else {
    put_u32 (words, place, bytes,
        bytes == 4       ? *(const u32 *) from
            : bytes == 2 ? *(const u16 *) from
                         : *(const u8 *) from);
  }
}

DEVICE void
store_bytes (const u32 *words, int place, char *to, int bytes, Layout layout)
{
  const u32 *from = words + place / 4;

  if (!layout.in_tile)
    IS_GLOBAL (to);
  if (bytes == 16) {
    const uint4 four = { from[0], from[1], from[2], from[3] };
    *(uint4 *) to = four;
  } else if (bytes == 8) {
    const uint2 two = { from[0], from[1] };
    *(uint2 *) to = two;
  } else if (bytes == 4) {
    *(u32 *) to = from[0];
  } else if (bytes == 2) {
    *(u16 *) to = (u16) take_u16 (words, place);
  } else {
    *(u8 *) to = (u8) take_u8 (words, place);
  }
}

/* Whether rows that start at these two addresses, and all that follow, can be taken in chunks. */
DEVICE int
is_aligned (const void *row, const void *next_row, Layout layout)
{
  return layout.chunk == layout.element || ((u64) row | (u64) next_row) % layout.chunk == 0;
}

/* A chunk outside the row is replaced by the nearest one. An aligned chunk that holds the row's end
 * lies within its stride, and in a row that is not aligned, each element is loaded by itself. */
DEVICE void
load_row (u32 *words, int chunks, const void *row, int strip, int last_strip, Layout layout,
    Extent x, int aligned)
{
  const int pixel = layout.parts * layout.element, bytes = x.size * pixel;
  const int last = (bytes - 1) / layout.chunk * layout.chunk;
  const int piece = aligned ? layout.chunk : layout.element;

  EACH (k, 0, chunks) {
    const int offset = first_chunk (layout, x) + k * layout.chunk;
    int at = strip * x.step * pixel + offset;

    at = offset < 0 ? max_int (at, 0) : at;
    at = last_strip * x.step * pixel + offset > last ? min_int (at, last) : at;
    EACH (i, 0, layout.chunk / piece) {
      const int passes_end = !aligned && last + i * piece >= bytes;
      const char *from = (const char *) row + (u32) at;

      from += passes_end && at == last ? 0 : i * piece;
      load_bytes (
          words, place_in_words (layout, k * layout.chunk + i * piece), from, piece, layout);
    }
  }
}

DEVICE void
store_row (
    const u32 *words, void *row, int strip, int last_strip, Layout layout, Extent x, int aligned)
{
  const int pixel = layout.parts * layout.element, bytes = x.step * pixel;
  const int in_last = (x.size - last_strip * x.step) * pixel;
  char *to = (char *) row + (u32) (strip * bytes);

  if (aligned && (in_last == bytes || strip < last_strip)) {
    EACH (k, 0, bytes / layout.chunk)
      store_bytes (words, place_in_words (layout, k * layout.chunk), to + k * layout.chunk,
          layout.chunk, layout);
    return;
  }
  EACH (i, 0, bytes / layout.element)
    if (i * layout.element < in_last || strip < last_strip)
      store_bytes (words, place_in_words (layout, i * layout.element), to + i * layout.element,
          layout.element, layout);
}
