/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops of a kernel with line buffers, which only a CPU has. passes/windows.c explains them,
 * and passes/strips.c does the same arithmetic to size the windows. */

/* One thread's rows of one strip of a frame. */
typedef struct {
  i64 t;
  int left, right, top, bottom;
  int at, stop; /* rows, counted on through the strips and then through the items */
} Strip;

/* Index i needs floor (i p / q) + lo to hi of a window's stage, which has `size` of them. */
typedef struct {
  int p, q, lo, hi, size;
} Reach;

DEVICE int
reach_from (Reach reach, int i)
{
  const i64 product = (i64) i * reach.p;
  return (int) ((product >= 0 ? product : product - reach.q + 1) / reach.q);
}

DEVICE Strip
share_strips (const Batch *batch_, int strips, int part_, int parts_)
{
  const i64 rows = (i64) COUNT * strips * (ROW_END - ROW_BEGIN);
  return (Strip){ .at = SHARE_OF (rows, part_), .stop = SHARE_OF (rows, part_ + 1) };
}

DEVICE int
next_strip (const Batch *batch_, Strip *strip, int width, int strips, int step)
{
  const int rows = ROW_END - ROW_BEGIN, index = strip->at / rows % strips;

  strip->t = FIRST + strip->at / rows / strips;
  strip->left = index * width / strips / step * step;
  strip->right = index + 1 == strips ? width : (index + 1) * width / strips / step * step;
  strip->top = ROW_BEGIN + strip->at % rows;
  strip->bottom = min_int (ROW_END, strip->top + strip->stop - strip->at);
  strip->at += strip->bottom - strip->top;
  return strip->top < strip->bottom;
}

DEVICE Window
open_window (void *rows, Strip strip, Reach y, Reach x)
{
  return (Window){ rows, reach_from (x, strip.left) + x.lo,
    reach_from (x, strip.right - 1) + x.hi + 1, max_int (reach_from (y, strip.top) + y.lo, 0),
    min_int (reach_from (y, strip.bottom - 1) + y.hi + 1, y.size) };
}

/* Calls `row` for those of a window's rows that row `y` of the kernel is the first to need. */
#define ADVANCE_WINDOW(window, row, t, y, along_y, along_x)                                        \
  for (; (window).next < min_int (reach_from (along_y, y) + (along_y).hi + 1, (window).end);       \
       (window).next++)                                                                            \
  row (batch_, t, (window).next, max_int ((window).origin, 0),                                     \
      min_int ((window).limit, (along_x).size))

/* Repeats the edge pixels of a window's row beyond the frame, so that no reader has to clamp x.
 * `row` is the address of column 0. */
#define PAD_WINDOW(window, row, width)                                                             \
  (sizeof *(row) == 1          ? pad_u8                                                            \
          : sizeof *(row) == 2 ? pad_u16                                                           \
          : sizeof *(row) == 4 ? pad_u32                                                           \
                               : pad_u64) (row, (window).origin, width, (window).limit)

#define DEFINE_PAD(type)                                                                           \
  static __attribute__ ((noinline, unused)) void pad_##type (                                      \
      void *row, int origin, int width, int limit)                                                 \
  {                                                                                                \
    type __attribute__ ((may_alias)) *const elements = row;                                        \
    for (int x = origin; x < 0; x++)                                                               \
      elements[x] = elements[0];                                                                   \
    for (int x = width; x < limit; x++)                                                            \
      elements[x] = elements[width - 1];                                                           \
  }

DEFINE_PAD (u8)
DEFINE_PAD (u16)
DEFINE_PAD (u32)
DEFINE_PAD (u64)

/* A frame comes from main memory, in pieces too short for the hardware to foresee. */
#define PREFETCH(address, bytes)                                                                   \
  UNROLL for (int byte = 0; byte < (bytes); byte += 64)                                            \
      __builtin_prefetch ((const char *) (address) + byte)

/* Blocks of one length leave the compiler no remainder to write code for. The last one moves back,
 * and computes some elements again. No run is shorter than a block. */
#define EACH_BLOCK(at, lo, hi, length)                                                             \
  for (int next_ = (lo), at; at = min_int (next_, (hi) - (length)), next_ < (hi); next_ += (length))

/* For the block that starts at `at`, assigns `element` the result of all `steps` of `next`. They
 * are taken `pass` at a time, and the last pass starts at step `last`. */
#define STEP_THROUGH_BLOCK(type, length, pass, last, steps, next, element)                         \
  type sums[length];                                                                               \
  for (int first = 0; first < (last); first += (pass))                                             \
    INDEPENDENT for (int i = 0; i < (length); i++)                                                 \
    {                                                                                              \
      const int x = at + i;                                                                        \
      type so_far = first > 0 ? sums[i] : 0;                                                       \
      UNROLL for (int k = 0, step = first; k < (pass); k++, step++) so_far = next;                 \
      sums[i] = so_far;                                                                            \
    }                                                                                              \
  INDEPENDENT for (int i = 0; i < (length); i++)                                                   \
  {                                                                                                \
    const int x = at + i;                                                                          \
    type so_far = (last) > 0 ? sums[i] : 0;                                                        \
    UNROLL for (int step = (last); step < (steps); step++) so_far = next;                          \
    element = so_far;                                                                              \
  }

/* The x from `from` to `to`, but for those from `lo` to `hi`. */
#define EACH_AT_BORDER(x, from, to, lo, hi)                                                        \
  for (int x = (from); x += x == (lo) && (lo) < (hi) ? (hi) - (lo) : 0, x < (to); x++)
