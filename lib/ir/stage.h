/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stage: the one representation of video and signals, over absolute indices.
 *
 * A stage is a stream of items, each an array over the axes y, x, c, n and z (z is the real and the
 * imaginary part of a complex value). `t` counts items from the start of the stream, but for video
 * with no history and one rate, where each batch counts from 0.
 *
 * Operators and formats build stages; passes decide which of them get an array and a kernel.
 *
 * STAGE CODE is C that both back ends compile, after codegen/prelude.cu. It may also use:
 *
 *   in0 ()                  read 0 at the current t, y, x, c, n, z. Axes that the source lacks, or
 *                           has at length 1, are dropped, which is how operands stretch.
 *   in1 (x = x + i, c = 0)  the same with some indices replaced. Moving along t, y or x needs a
 *                           footprint. y and x are clamped to the source wherever the footprint can
 *                           leave it. c, n and z must be in range. Before the start of the stream,
 *                           t reads zeros, as far back as the footprint's `lo`.
 *   out (...)               the stage's own array, in the same way
 *   in0_end                 how many items of read 0 exist so far; for reads across time
 *   FIRST, COUNT            this batch computes items FIRST to FIRST + COUNT - 1 of this stage
 *   ROW_BEGIN, ROW_END      and of each, these rows
 *   SIZE_Y ... SIZE_Z       the stage's own lengths, 1 for a missing axis; in0_SIZE_X and so on
 *   HALVED (x, k)           x >> k, in a form that vectorises on the CPU (codegen/kernel.cu)
 *   IN_A_PATCH              1 if y and x are off by ORIGIN_Y and ORIGIN_X: see `period`
 *   NAME                    whatever msdag_stage_define() gave that name
 *   COUNT_NOT_FINITE (k)    adds k to the plan's count of values that state has refused; the stage
 *                           must set `code.counts`, and be stored
 *   COUNT_OVERFLOW ()       likewise, counts an item that has more regions than there is room for
 *   COUNT_BAD_DETECTION ()  likewise, counts a model's score or box that is no number; that fails
 *                           the stream
 *   VERBATIM                the stage's `verbatim` text, which is not rewritten
 *
 * A float64 stage read by a stage of another type arrives as float, unless the read is `wide`.
 * The names `batch_`, `loop_` and `msdag_patch` are taken. */
#pragma once

#include "base/place.h"
#include "device/device.h"
#include "ir/description.h"
#include "ir/shape.h"

typedef struct MsdagIr MsdagIr;

typedef enum {
  /* Code is a function body that returns the element at (t, y, x, c, n, z). The only kind that is
   * inlined into its readers. Reductions are trees of these, each with a short loop. */
  MSDAG_STAGE_MAP,
  /* The same, but items are computed in order, and code may read `out (t = t - 1)`. Parallel across
   * the item, so for large items. */
  MSDAG_STAGE_SCAN,
  /* Code is a whole kernel of cooperating threads, which assigns to `out (...)`: see EACH_GROUP in
   * the prelude. It declares the indices that its reads do not replace. It is not run when COUNT
   * is 0. Its reads are still fused. */
  MSDAG_STAGE_GROUP,
  /* A function of the square around each pixel, or a Fourier transform: see MsdagFilterDetails. It
   * has no code. A pass replaces it with the stages of an algorithm that suits the device. */
  MSDAG_STAGE_FILTER,
  /* Work that the host launches: see MsdagOpaque. */
  MSDAG_STAGE_OPAQUE,
  /* What read 1 holds after read 0, an opaque stage, has updated it in place. */
  MSDAG_STAGE_UPDATED,
  /* The items of `as.carried.next`, a later map of the same shape and type, which may depend on
   * this stage. It is read only at t - 1, so that makes a cycle: see ir/cycles.h. */
  MSDAG_STAGE_CARRIED,
  /* A plane of the input, as it crossed the bus. */
  MSDAG_STAGE_PORT,
  /* A number that the host gives with each input frame: see MsdagFrameFact. */
  MSDAG_STAGE_FRAME_FACT,
  /* The rest have no t. One number for a batch, worked out by the host: */
  MSDAG_STAGE_CONSTANT,
  MSDAG_STAGE_PARAM,
  MSDAG_STAGE_UNIFORM, /* a function of its reads, which are of these three kinds */
  /* Constant elements. */
  MSDAG_STAGE_TABLE,
  /* Zero at the start, and kept from batch to batch. One GROUP or OPAQUE stage reads it with
   * `writes` set, and may assign to the read. */
  MSDAG_STAGE_STATE,
} MsdagStageKind;

/* Index i reads floor (i p / q) + lo ... floor (i p / q) + hi of the source, or `all` of an axis.
 * q == 0, the default, means index i alone. */
typedef struct {
  gint64 p, q, lo, hi;
  gboolean all;
} MsdagFootprint;

#define MSDAG_SPAN(lo, hi) ((MsdagFootprint){ 1, 1, (lo), (hi), FALSE })
#define MSDAG_SCALED(p, q, lo, hi) ((MsdagFootprint){ (p), (q), (lo), (hi), FALSE })
#define MSDAG_ALL ((MsdagFootprint){ 1, 1, 0, 0, TRUE })

static inline gboolean
msdag_footprint_is_own_index (MsdagFootprint f)
{
  return !f.all && (f.q == 0 || (f.p == f.q && f.lo == 0 && f.hi == 0));
}

typedef struct {
  MsdagStage *source;
  MsdagFootprint t, y, x;
  /* How often, on average, each access to this read in the code runs for one element: the length
   * of the loop around it, or the share of elements that take its branch. 1 by default. */
  double runs;
  /* When the stream ends after N items of the source, the reader ends after ceil ((N q + tail) /
   * p), though their t footprints pass the end. The code must then heed `in0_end`. */
  gboolean ends_short;
  gint64 tail;
  /* The reader ends when its `like` does, even if the source ends sooner or has no item at all. Its
   * code must heed `in0_end`, and this must be its only read with a t. */
  gboolean may_end_first;
  gboolean wide;   /* keep float64 */
  gboolean writes; /* the reader changes the source's array */
} MsdagRead;

/* One launch of an opaque stage. Its own array and those that it reads are dense, with this batch's
 * first item first, and have room for `capacity` items, a power of two. It reads at its own t. */
typedef struct {
  MsdagStream *stream;
  gint64 count; /* above 0 */
  gpointer out;
  gpointer *arrays;      /* for each read; NULL for a number */
  const double *numbers; /* for each read of a constant, param or uniform */
} MsdagOpaqueRun;

typedef struct {
  MsdagDevice *device;
  gint64 capacity;
  gboolean as_graphs; /* CUDA graphs are allowed */
} MsdagOpaqueSetup;

typedef struct {
  /* Everything slow happens here. Returns a handle, or NULL with `error` set. */
  gpointer (*prepare) (const MsdagStage *stage, const MsdagOpaqueSetup *setup, GError **error);
  gboolean (*run) (gpointer handle, const MsdagOpaqueRun *run, GError **error);
  void (*free) (gpointer handle);
  /* On a GPU, a run costs far more than a launch, and is padded to a power of two. */
  gboolean wants_batches;
} MsdagOpaque;

/* The code of a map, a scan or a group. */
typedef struct {
  const char *text; /* static, or from msdag_ir_printf() */
  const char *file; /* has its helpers; msdag_stage_use() sets it to the file of the code */
  const char *verbatim;
  gboolean counts;                /* it uses one of the COUNT_ macros */
  gboolean tells_time;            /* its result depends on t itself */
  GPtrArray *defines;             /* name, text, name, text ... */
  struct MsdagParsedCode *parsed; /* set by msdag_code_parse() */
} MsdagStageCode;

typedef struct {
  gboolean keep;        /* never inline it */
  gboolean needs_array; /* nor move it into a window or a tile */
  /* It only moves the elements of read 0 in space or time, each within its channel, as a crop, a
   * delay or deinterlacing does. So a function of a pixel may as well be applied before it. */
  gboolean moves;
  /* If not 0, the code is the body of a loop, which the generator may interchange with the loop
   * over pixels. It runs for each `step` from 0 up to this, and returns the next `so_far`. The
   * first `so_far` is 0, and the last is the element. */
  int steps;
  /* If not 0, each element is from_level (k, levels) for a whole k from 0 to `levels`, so an
   * integer holds it without loss. With `scales`, k is read 0. */
  int levels;
  gboolean scales;
  gboolean selects; /* each element is one of its reads' elements */
  /* It is a picture whose reads lie side by side in it, each at the offset of its footprints. */
  gboolean has_panes;
  gboolean covers;    /* it is read 0 wherever read 1 is not above 0 */
  gboolean is_sparse; /* a mask of 0 and 1 that is expected to leave most of a picture alone */
  /* If not 0, each element is this many times read 0, where that lies within 0 and 1. */
  int to_levels;
  /* Its code handles the left and right border itself, wherever `batch_->inner` is not set. */
  gboolean own_border;
  /* If not 0, the code computes with y or x, but repeats itself: it may be given indices that are
   * off by any multiple of `period` times a footprint's q. Its sources are then off to match. Where
   * it needs its place in the frame, it adds ORIGIN_Y or ORIGIN_X, and no access depends on that.
   */
  int period;
  int folding_cost; /* how much of its `cost` then goes into constants, such as weights */
} MsdagMapDetails;

typedef enum {
  MSDAG_FILTER_GAUSSIAN,
  MSDAG_FILTER_MEAN,
  MSDAG_FILTER_LARGEST,
  MSDAG_FILTER_SMALLEST,
  MSDAG_FILTER_MEDIAN,
  MSDAG_FILTER_WEIGHTED, /* over any rectangle, which is the footprint of read 0 */
  MSDAG_FILTER_DEMOSAIC, /* one channel to three, with the border mirrored */
  MSDAG_FILTER_FOURIER,  /* along n, with NumPy's scaling; frames are cut or padded to `length` */
  MSDAG_FILTER_BLOCKS,   /* the sum of each square block, which is the footprint of read 0 */
} MsdagFilterKind;

/* Each channel of read 0 is filtered by itself. Past the border, the edge pixel repeats. */
typedef struct {
  MsdagFilterKind kind;
  int radius;            /* of the square */
  double sigma;          /* of a Gaussian */
  const double *weights; /* row by row, lasting as long as the IR; if NULL, read 1 has them */
  int red;               /* where a mosaic has red in its first block of four, counted row by row */
  int length;            /* of a transform's frames, */
  gboolean inverse, real; /* which are real if their spectra are one-sided */
} MsdagFilterDetails;

typedef struct {
  double groups;      /* groups that can work at once, for each item of a batch; 1 by default */
  int threads;        /* threads in a group, 256 by default */
  gboolean by_rows;   /* it heeds ROW_BEGIN and ROW_END; else it waits for whole frames */
  gboolean runs_once; /* no output gets a copy of its own, made from other chroma */
  /* Its array has one item for each `chunk` items of the batch, so that any t from FIRST + j chunk
   * to FIRST + (j + 1) chunk - 1 names item j. Read it at the reader's own pace, with no t
   * footprint. 1 by default. */
  gint64 chunk;
} MsdagGroupDetails;

typedef struct {
  const MsdagOpaque *calls;
  gconstpointer data; /* the operator's own */
  gboolean no_array;  /* it only updates what it reads */
} MsdagOpaqueDetails;

typedef enum {
  MSDAG_FACT_TIME,    /* seconds since the stream's first frame */
  MSDAG_FACT_FIELDS,  /* MsdagFrameFields */
  MSDAG_FACT_REGIONS, /* along n, the list for a MsdagRegionQuery */
} MsdagFrameFact;

/* What belongs to one kind of stage. Stages are merged by comparing these as bytes, so a new field
 * needs no other change. */
typedef union {
  MsdagMapDetails map;
  MsdagGroupDetails group;
  MsdagFilterDetails filter;
  MsdagOpaqueDetails opaque;
  struct {
    guint input, plane;
  } port;
  struct {
    MsdagStage *next;
    MsdagPlace place; /* of its `previous` */
  } carried;
  struct {
    MsdagFrameFact kind;
    guint input;
    guint first_word; /* of a list */
  } fact;
  double constant;
  guint param;                            /* its place among the graph's params */
  double (*uniform) (const double *args); /* computes it from its reads */
  gconstpointer table;                    /* its elements; equal tables have the same pointer */
} MsdagStageDetails;

struct MsdagStage {
  MsdagIr *ir;
  guint id; /* its place in ir->stages */
  MsdagStageKind kind;
  const char *role; /* what it does, as a C identifier that lasts: "gaussian_rows" */
  const char *name; /* the user's node that it is part of, or NULL; any text */

  MsdagType type;
  MsdagShape shape;
  MsdagRatio pace;  /* its items for each item of the leading input; 0/1 when it has no t */
  MsdagStage *like; /* with no read that has a t, it makes an item whenever this one does */
  MsdagDescription about;

  MsdagRead **reads;
  guint n_reads;
  double cost; /* arithmetic for each element, without the reads; 1 by default */
  MsdagStageCode code;
  MsdagStageDetails as;
};

#define MSDAG_DEFAULT_THREADS 256
/* The helpers of generated Fourier transforms. */
#define MSDAG_BUTTERFLIES "ir/butterflies.cu"

/* A float32 stage with the shape, pace and description of `like`; with NULL, one number and no t.
 * Stages may be made in any order, but are complete before the operator returns. */
MsdagStage *msdag_stage_new (MsdagIr *ir, MsdagStageKind kind, const char *role, MsdagStage *like);
/* A map like `source`, with `source` as read 0. */
MsdagStage *msdag_stage_map (MsdagStage *source, const char *role, const char *code);
/* The same, with the code of `STAGE (role)` in a built-in file: see msdag_stage_use(). */
MsdagStage *msdag_stage_map_from (MsdagStage *source, const char *file, const char *role);
/* A filter like `source`, with `source` as read 0. */
MsdagStage *msdag_stage_filter (MsdagStage *source, const char *role, MsdagFilterDetails details);
/* A map that is the same value as `source`. */
MsdagStage *msdag_stage_copy (MsdagStage *source, const char *role);
/* A new stage with the same code, reads and description. */
MsdagStage *msdag_stage_clone (const MsdagStage *stage);
MsdagStage *msdag_stage_constant (MsdagIr *ir, double number);
/* `data` is complete, and must last as long as the IR. */
MsdagStage *msdag_stage_typed_table (
    MsdagIr *ir, MsdagShape shape, MsdagType type, gconstpointer data);
/* Copies `values` into a float32 table. */
MsdagStage *msdag_stage_table (MsdagIr *ir, MsdagShape shape, const double *values);
/* Makes input->ports[plane]. Its rows lie a stride apart; the other axes are dense. */
MsdagStage *msdag_stage_port (
    MsdagGraphInput *input, guint plane, MsdagType type, MsdagShape shape);
/* That fact of the first frame of an input that each item at this `pace` covers. */
MsdagStage *msdag_stage_frame_fact (MsdagIr *ir, guint input, MsdagFrameFact fact, MsdagRatio pace);
/* `source` at a slower `pace`: item t is the first item of `source` that it covers. */
MsdagStage *msdag_stage_at_pace (MsdagStage *source, MsdagRatio pace);
/* A byte for each item of `stream`, which does not depend on its elements. */
MsdagStage *msdag_stage_ticks (MsdagStage *stream);

/* Adds the next read: in0, in1 ... A stage without t takes its first timed source's pace. */
MsdagRead *msdag_stage_read (MsdagStage *stage, MsdagStage *source);
/* The same across time. The stage's pace becomes the source's times q / p. */
MsdagRead *msdag_stage_read_across (MsdagStage *stage, MsdagStage *source, MsdagFootprint t);

/* Takes the code from `STAGE (name) { ... }` in a built-in file, such as
 * "operators/image/warp.cu". The braces that open and close it are in column 0. Whatever the
 * file has outside its stages (DEVICE functions with names of their own) is emitted once, first. */
void msdag_stage_use (MsdagStage *stage, const char *file, const char *name);
/* A name that has been defined before gets the new text. */
void msdag_stage_define (MsdagStage *stage, const char *name, const char *text);
void msdag_stage_define_int (MsdagStage *stage, const char *name, gint64 value);
void msdag_stage_define_float (MsdagStage *stage, const char *name, double value);
void msdag_stage_define_double (MsdagStage *stage, const char *name, double value);

static inline gboolean
msdag_stage_has_code (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_MAP || stage->kind == MSDAG_STAGE_SCAN ||
      stage->kind == MSDAG_STAGE_GROUP;
}

static inline gboolean
msdag_stage_has_time (const MsdagStage *stage)
{
  return stage->pace.n != 0;
}

/* One number for a whole batch: a constant, a param or arithmetic among them. */
static inline gboolean
msdag_stage_is_uniform (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_CONSTANT || stage->kind == MSDAG_STAGE_PARAM ||
      stage->kind == MSDAG_STAGE_UNIFORM;
}

/* Items a second. */
MsdagRatio msdag_stage_rate (const MsdagStage *stage);

/* Whether it is a move whose read 1 is what it fills in where read 0 has nothing. */
static inline gboolean
msdag_stage_has_fill (const MsdagStage *stage)
{
  return stage->as.map.moves && stage->n_reads > 1 &&
      !msdag_stage_has_time (stage->reads[1]->source);
}

/* Whether each item is an item of read 0 from another time, as after `delay` or `decimate`. */
static inline gboolean
msdag_stage_moves_in_time (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_MAP && stage->as.map.moves && stage->n_reads == 1 &&
      !msdag_footprint_is_own_index (stage->reads[0]->t) &&
      msdag_footprint_is_own_index (stage->reads[0]->y) &&
      msdag_footprint_is_own_index (stage->reads[0]->x);
}

/* The value that `stage` is a copy of, through any number of copies; or itself. */
MsdagStage *msdag_stage_skip_copies (MsdagStage *stage);

/* How many items of a batch share one item of the stage's array. */
static inline gint64
msdag_stage_chunk (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_GROUP ? stage->as.group.chunk : 1;
}

static inline gsize
msdag_stage_item_bytes (const MsdagStage *stage)
{
  return msdag_shape_elements (stage->shape) * msdag_type_size (stage->type);
}
