/* What surrounds the stages: the header, and the loops of maps and scans. The generator defines
 * N_FRAMES, N_PLANES, N_UNIFORMS, N_SPANS and N_FACTS first, and MOST_WINDOWS if there are line
 * buffers. */

typedef struct {
  char *data;
  i64 stride;
} Plane;

typedef struct {
  i64 first;
  int count, row_begin, row_end, padding;
} Span;

typedef struct {
  double time;
  int fields, padding;
} Facts;

typedef struct {
  Plane planes[N_PLANES];
} Frame;

typedef struct {
  double numbers[N_UNIFORMS];
} Uniforms;

typedef struct {
  Frame frames[N_FRAMES]; /* with only one, the batch's other items follow it in memory */
  Uniforms uniforms;
  Span spans[N_SPANS];
  Facts facts[N_FACTS];
} Header;

#ifdef MOST_WINDOWS
/* The last few rows of a stage, within a strip: see lines.cu. */
typedef struct {
  void *rows;
  int origin, limit; /* its columns, which may pass the edges of the frame */
  int next, end;     /* the rows that are still to be computed */
} Window;
#endif

/* A kernel's own copy, which no store can change, so it stays in registers. */
typedef struct {
  char *arena;
  const Header *header;
  Span span;
  Frame frame;
  Uniforms uniforms;
  int inner; /* no read along x leaves its frame, so none is clamped */
  int pair;  /* which two neighbours a CPU loop is at */
  u32 not_finite;
  void *tile; /* in shared memory, from this row and column on */
  int tile_y, tile_x;
#ifdef MOST_WINDOWS
  Window windows[MOST_WINDOWS];
#endif
} Batch;

#define HEADER (batch_->header)
#define REGION_LISTS ((const u32 *) (HEADER + 1))
#define FIRST (batch_->span.first)
#define COUNT (batch_->span.count)
#define ROW_BEGIN (batch_->span.row_begin)
#define ROW_END (batch_->span.row_end)
#define END_OF(kernel) (HEADER->spans[kernel].first + HEADER->spans[kernel].count)
#define EDGE(i, size) clamp_int (i, 0, (size) -1)
#define NEAR_EDGE(i, size) (batch_->inner ? (i) : EDGE (i, size))

#define BEGIN_BATCH(kernel)                                                                        \
  Batch own_batch_, *const batch_ = &own_batch_;                                                   \
  batch_->arena = (char *) __builtin_assume_aligned (arena_, 256);                                 \
  batch_->header = header_;                                                                        \
  batch_->span = HEADER->spans[kernel];                                                            \
  batch_->frame = HEADER->frames[0];                                                               \
  batch_->uniforms = HEADER->uniforms;                                                             \
  batch_->inner = batch_->pair = batch_->not_finite = 0;                                           \
  if (COUNT == 0 || ROW_BEGIN == ROW_END)                                                          \
  return

/* The arena starts with a MsdagCounts. Each thread counts values for itself, and adds its count
 * when it ends. */
#define COUNT_OVERFLOW() GLOBAL_ADD (((u64 *) batch_->arena)[1], 1ull)
#define COUNT_BAD_DETECTION() GLOBAL_ADD (((u64 *) batch_->arena)[2], 1ull)
#define COUNT_NOT_FINITE(k) (((Batch *) batch_)->not_finite += (k))
#define ADD_COUNTS()                                                                               \
  if (batch_->not_finite != 0)                                                                     \
  GLOBAL_ADD (*(u64 *) batch_->arena, (u64) batch_->not_finite)

/* PUT_ROWS calls `put` for each of the `length` places in rows `begin` to `end`, which count on
 * through the items from `first`. Places `inner_begin` to `inner_end` need no clamping, and `step`
 * neighbours share their chroma. */
#ifdef __CUDACC__

#define HALVED(i, times) ((i) >> (times))
/* Rows in device memory run downwards, so this takes one instruction. */
#define ROW_OFFSET(y, stride) ((u64) (u32) (y) * (u32) (stride))

#define KERNEL(name, threads)                                                                      \
  extern "C" __global__ void __launch_bounds__ (threads)                                           \
      name (char *arena_, const Header *__restrict__ header_)

#define EACH_LANE(lane, count)                                                                     \
  for (int lane = blockIdx.x * blockDim.x + threadIdx.x; lane < (count);                           \
       lane += gridDim.x * blockDim.x)

#define PUT_ROWS(put, first, begin, end, height, length, inner_begin, inner_end, step)             \
  for (u32 at = (begin) * (length) + blockIdx.x * blockDim.x + threadIdx.x,                        \
           stop = (end) * (length);                                                                \
       at < stop; at += gridDim.x * blockDim.x)                                                    \
  put (batch_, (first) + at / (length) / (height), at / (length) % (height), at % (length))

#else

/* i >> times, of an index. gcc vectorises only when it sees that (2 j + 1) >> 1 is j. */
#define HALVED(i, times)                                                                           \
  ((times) == 1 && __builtin_constant_p ((i) -2 * batch_->pair)                                    \
          ? batch_->pair + (((i) -2 * batch_->pair) >> 1)                                          \
          : (i) >> (times))

#define KERNEL(name, threads) void name (char *arena_, const Header *header_, int part_, int parts_)

#define ROW_OFFSET(y, stride) ((y) * (stride))
#define EACH_LANE EACH_GROUP

#ifdef __clang__
#define INDEPENDENT _Pragma ("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma ("GCC ivdep")
#endif

/* The middle of a row is a loop of its own, which the compiler can vectorise. */
#define PUT_RUN(put, t, y, from, to, inner_begin, inner_end, step)                                 \
  do {                                                                                             \
    const int lo = (max_int (from, inner_begin) + (step) -1) / (step);                             \
    const int hi = min_int (to, inner_end) / (step);                                               \
    batch_->inner = 1;                                                                             \
    INDEPENDENT for (int j = lo; j < hi; j++)                                                      \
    {                                                                                              \
      batch_->pair = j;                                                                            \
      put (batch_, t, y, (step) *j);                                                               \
      if ((step) == 2)                                                                             \
        put (batch_, t, y, 2 * j + 1);                                                             \
    }                                                                                              \
    batch_->inner = 0;                                                                             \
    for (int i = from; i < to; i++) {                                                              \
      if (i == (step) *lo && lo < hi)                                                              \
        i = (step) *hi - 1;                                                                        \
      else                                                                                         \
        put (batch_, t, y, i);                                                                     \
    }                                                                                              \
  } while (0)

#define PUT_ROWS(put, first, begin, end, height, length, inner_begin, inner_end, step)             \
  do {                                                                                             \
    const int places = ((end) - (begin)) * (length);                                               \
    const int stop = (begin) * (length) + SHARE_OF (places, part_ + 1);                            \
    int at = (begin) * (length) + SHARE_OF (places, part_);                                        \
    if ((length) < 8) {                                                                            \
      INDEPENDENT for (; at < stop; at++) put (                                                    \
          batch_, (first) + at / (length) / (height), at / (length) % (height), at % (length));    \
    }                                                                                              \
    while ((length) >= 8 && at < stop) {                                                           \
      const int row = at / (length), from = at % (length);                                         \
      const int to = min_int (length, from + (stop - at));                                         \
      PUT_RUN (                                                                                    \
          put, (first) + row / (height), row % (height), from, to, inner_begin, inner_end, step);  \
      at += to - from;                                                                             \
    }                                                                                              \
  } while (0)

#endif

#define MAP(put, height, ...)                                                                      \
  PUT_ROWS (put, FIRST, ROW_BEGIN, (COUNT - 1) * (height) + ROW_END, height, __VA_ARGS__)

/* A place belongs to the same thread in every item, so nothing has to wait. */
#define SCAN(put, height, ...)                                                                     \
  for (int item = 0; item < COUNT; item++)                                                         \
  PUT_ROWS (put, FIRST + item, ROW_BEGIN, ROW_END, height, __VA_ARGS__)

/* The one root of a launch graph that would have several: such a graph starts much sooner. */
KERNEL (fork_branches, 32)
{
}
