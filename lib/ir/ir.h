/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The one representation of video and signals: stages over absolute indices.
 *
 * A stage is a stream of items, each an array over the axes y, x, c, n and z, stored in that order
 * (z is the real and the imaginary part of a complex value). `t` counts items from the start of the
 * stream, but for video with no history and one rate, where each batch counts from 0.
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
 *   NAME                    whatever msdag_stage_define() gave that name
 *   VERBATIM                the stage's `verbatim` text, which is not rewritten
 *
 * A float64 stage read by a stage of another type arrives as float, unless the read is `wide`.
 * The name `batch_` is taken. */
#pragma once

#include "base/error.h"
#include "device/device.h"
#include "formats/spec.h"

typedef struct MsdagIr MsdagIr;
typedef struct MsdagStage MsdagStage;

typedef enum {
  MSDAG_AXIS_Y,
  MSDAG_AXIS_X,
  MSDAG_AXIS_C,
  MSDAG_AXIS_N,
  MSDAG_AXIS_Z,
  MSDAG_N_AXES,
} MsdagAxis;

#define MSDAG_AXIS_NAMES "yxcnz"
/* Elements in one item. Operators refuse a larger result. */
#define MSDAG_MAX_ITEM_ELEMENTS ((gint64) 1 << 30)

/* A length of 0 means that the axis is missing. z is 0 or 2. */
typedef union {
  int size[MSDAG_N_AXES];
  struct {
    int y, x, c, n, z;
  };
} MsdagShape;

/* In stage code: u8 s8 u16 s16 u32 s32 u64 float double. Values that users see are F32, or F64
 * when made of constants, params and `time` alone. */
typedef enum {
  MSDAG_TYPE_F32,
  MSDAG_TYPE_F64,
  MSDAG_TYPE_U8,
  MSDAG_TYPE_S8,
  MSDAG_TYPE_U16,
  MSDAG_TYPE_S16,
  MSDAG_TYPE_U32,
  MSDAG_TYPE_S32,
  MSDAG_TYPE_U64,
} MsdagType;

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
  /* Work that the host launches: see MsdagOpaque. */
  MSDAG_STAGE_OPAQUE,
  /* What read 1 holds after read 0, an opaque stage, has updated it in place. */
  MSDAG_STAGE_UPDATED,
  /* A plane of the input, as it crossed the bus. */
  MSDAG_STAGE_PORT,
  /* Each input frame's time in seconds, as the host gave it. */
  MSDAG_STAGE_TIMESTAMP,
  /* The rest have no t. One number for a batch, worked out by the host: */
  MSDAG_STAGE_CONSTANT,
  MSDAG_STAGE_PARAM,
  MSDAG_STAGE_UNIFORM, /* `fold` of its reads, which are of these three kinds */
  /* Constant elements, in `data`. */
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

typedef struct {
  MsdagStage *source;
  MsdagFootprint t, y, x;
  /* How often the code evaluates this read for each element that it makes; 1 by default. Reads of
   * other channels or parts at the same place count as one. Fusion and costs rely on it. */
  double taps;
  gboolean ends_short; /* when the stream ends, an item whose t footprint has begun is made too */
  gboolean wide;       /* keep float64 */
  gboolean writes;     /* the reader changes the source's array */
} MsdagRead;

/* What follows a value through operators. `framed` and `moved` pass from every source. */
typedef struct {
  gboolean framed; /* went through `frames` */
  gboolean moved;  /* a pixel changed its place, so the input's alpha no longer fits */
  MsdagRatio pixel_aspect;
  const char *bayer;  /* the pattern at the top left corner, or NULL */
  int transform_size; /* of the last Fourier transform, or 0 */
} MsdagTraits;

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
  /* Everything slow happens here. Returns a handle, or NULL with `error` set. */
  gpointer (*prepare) (
      const MsdagStage *stage, MsdagDevice *device, gint64 capacity, GError **error);
  gboolean (*run) (gpointer handle, const MsdagOpaqueRun *run, GError **error);
  void (*free) (gpointer handle);
} MsdagOpaque;

struct MsdagStage {
  MsdagIr *ir;
  guint id; /* its place in ir->stages */
  MsdagStageKind kind;
  const char *role; /* what it does, as a static C identifier: "gaussian_rows" */
  const char *name; /* the user's node that it is part of, or NULL; any text */
  MsdagType type;
  MsdagShape shape;
  MsdagRatio pace; /* its items for each input item; 0/1 when it has no t */
  MsdagTraits traits;
  MsdagStage *like; /* with no read that has a t, it makes an item whenever this one does */

  MsdagRead **reads;
  guint n_reads;

  const char *code;      /* stage code: static, or from msdag_ir_printf() */
  const char *code_file; /* set by msdag_stage_use() */
  const char *verbatim;
  GPtrArray *defines; /* name, text, name, text ... */
  double cost;        /* arithmetic for each element, without the reads; 1 by default */
  gboolean keep;      /* never inline it */

  double groups;    /* GROUP: groups that can work at once, for each item of a batch */
  int threads;      /* GROUP: threads in a group, 256 by default */
  gboolean by_rows; /* GROUP: it heeds ROW_BEGIN and ROW_END; else it waits for whole frames */
  /* GROUP: its array has one item for each `chunk` items of the batch, so that any t from
   * FIRST + j chunk to FIRST + (j + 1) chunk - 1 names item j. Read it at the reader's own pace,
   * with no t footprint. 0 means 1. */
  gint64 chunk;

  double number;                       /* CONSTANT */
  guint index;                         /* PARAM: which one. PORT: which plane */
  double (*fold) (const double *args); /* UNIFORM */
  gconstpointer data;                  /* TABLE: elements of `type`. OPAQUE: the operator's own */
  const MsdagOpaque *opaque;
  gboolean no_array; /* OPAQUE: it only updates */

  /* Set by `tensor` and `pack`: how the value leaves. It passes from the first source with one. */
  const MsdagSpec *leaves_as;
  /* The value that stands for this one after an update in place, for whoever looks a name up. */
  MsdagStage *successor;
};

/* `out`, an `output` or a `report`. */
typedef struct {
  const char *name; /* "out" for the src pad */
  gboolean is_report;
  MsdagStage *value;
  MsdagStage *condition; /* a report's `when`, or NULL */
  gboolean is_input;     /* the value is `in` itself, so no bit may change */
  /* The default, from msdag_output_describe(). Before planning, the host may choose another format,
   * matrix or range of the same media, and lay it out again. */
  MsdagSpec spec;
  MsdagStage *planes[MSDAG_MAX_PLANES]; /* from msdag_output_pack() */
} MsdagOutput;

struct MsdagIr {
  GPtrArray *stages; /* each after all that it reads, in the program's order */
  MsdagSpec input;   /* for bytes, `unpack` completes it */
  MsdagStage *ports[MSDAG_MAX_PLANES];
  MsdagStage *in;     /* NULL for bytes */
  MsdagStage *alpha;  /* the input's, or NULL */
  MsdagStage *luma;   /* of `in` from its Y samples alone, or NULL */
  GPtrArray *outputs; /* MsdagOutput. Without one named "out", the input passes through. */
  guint n_params;
  const char *node_name; /* given to new stages */
  GPtrArray *owned;
};

MsdagIr *msdag_ir_new (const MsdagSpec *input);
void msdag_ir_free (MsdagIr *ir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagIr, msdag_ir_free)

/* Memory that lasts as long as the IR. */
gpointer msdag_ir_alloc0 (MsdagIr *ir, gsize size);
gpointer msdag_ir_own (MsdagIr *ir, gpointer data, GDestroyNotify destroy);
const char *msdag_ir_printf (MsdagIr *ir, const char *format, ...) G_GNUC_PRINTF (2, 3);

MsdagOutput *msdag_ir_add_output (MsdagIr *ir, const char *name, MsdagStage *value);

/* A float32 stage with the shape, pace and traits of `like`; with NULL, one number and no t. Stages
 * may be made in any order, but are complete before the operator returns. */
MsdagStage *msdag_stage_new (MsdagIr *ir, MsdagStageKind kind, const char *role, MsdagStage *like);
/* A map like `source`, with `source` as read 0. */
MsdagStage *msdag_stage_map (MsdagStage *source, const char *role, const char *code);
MsdagStage *msdag_stage_constant (MsdagIr *ir, double number);
/* `data` must last as long as the IR. */
MsdagStage *msdag_stage_typed_table (
    MsdagIr *ir, MsdagShape shape, MsdagType type, gconstpointer data);
/* Copies `values` into a float32 table. */
MsdagStage *msdag_stage_table (MsdagIr *ir, MsdagShape shape, const double *values);
/* Makes ir->ports[plane]. Its rows lie a stride apart; the other axes are dense. */
MsdagStage *msdag_stage_port (MsdagIr *ir, guint plane, MsdagType type, MsdagShape shape);
/* `source` at a slower `pace`: item t is the first item of `source` that it covers. */
MsdagStage *msdag_stage_at_pace (MsdagStage *source, MsdagRatio pace);

/* Adds the next read: in0, in1 ... A stage without t takes its first timed source's pace. */
MsdagRead *msdag_stage_read (MsdagStage *stage, MsdagStage *source);
/* The same across time. The stage's pace becomes the source's times q / p. */
MsdagRead *msdag_stage_read_across (MsdagStage *stage, MsdagStage *source, MsdagFootprint t);

/* Takes the code from `STAGE (name) { ... }` in a built-in file, such as
 * "operators/image/filters.cu". The braces that open and close it are in column 0. Whatever the
 * file has outside its stages (DEVICE functions with names of their own) is emitted once, first. */
void msdag_stage_use (MsdagStage *stage, const char *file, const char *name);
void msdag_stage_define (MsdagStage *stage, const char *name, const char *text);
void msdag_stage_define_int (MsdagStage *stage, const char *name, gint64 value);
void msdag_stage_define_float (MsdagStage *stage, const char *name, double value);
void msdag_stage_define_double (MsdagStage *stage, const char *name, double value);
/* A C literal of type F32 or F64, exact and the same in every locale. */
const char *msdag_ir_literal (MsdagIr *ir, MsdagType type, double value);
void msdag_append_literal (GString *text, MsdagType type, double value);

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

gint64 msdag_shape_elements (MsdagShape shape);
/* "y=1080 x=1920 c=3", with "complex" after it if so; "one number" with no axis. */
char *msdag_shape_to_string (MsdagShape shape);
gsize msdag_type_size (MsdagType type);
const char *msdag_type_name (MsdagType type);
