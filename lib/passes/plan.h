/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A plan is all that is decided before the first buffer: kernels, their streams, and memory. It
 * needs no device, and is immutable. */
#pragma once

#include "ir/ir.h"
#include "schedule/schedule.h"

#define MSDAG_MAX_STREAMS 32
#define MSDAG_MAX_DEPTH 64
#define MSDAG_MAX_SLICES 64
#define MSDAG_MAX_OUTPUTS 64
/* For device and for pinned memory each, when memory_limit is 0. The element may pass less. */
#define MSDAG_DEFAULT_MEMORY_LIMIT ((guint64) 16 << 30)

/* Up to memory_limit, the element's properties of the same names; 0 chooses. */
typedef struct {
  MsdagBackend backend;
  MsdagScheduler scheduler;
  guint streams, depth, batch_size, slices;
  gboolean fuse;
  guint64 memory_limit;
  /* Video that is expected in device memory: the input, and bit i for output i. */
  gboolean device_input;
  guint64 device_outputs;
} MsdagPlanOptions;

/* Stages that always have the same items ready share a clock. ready.h names the first two. */
typedef struct {
  guint source; /* an earlier clock */
  MsdagFootprint footprint;
  gboolean ends_short;
} MsdagClockTerm;

typedef struct {
  MsdagClockTerm *terms; /* it has the fewest items that any of these allows */
  guint n_terms;
  MsdagRatio pace;
  double lead, lag; /* its count stays within pace * input - lag ... pace * input + lead */
  gint64 capacity;  /* most items in one batch */
} MsdagClock;

typedef enum {
  MSDAG_ARRAY_BATCH,  /* in the arena; this batch's items */
  MSDAG_ARRAY_RING,   /* in the arena; item t is at t mod `items`, a power of two */
  MSDAG_ARRAY_STATE,  /* in the arena; one item */
  MSDAG_ARRAY_TABLE,  /* in the arena; one constant item */
  MSDAG_ARRAY_INPUT,  /* a plane in the slot */
  MSDAG_ARRAY_OUTPUT, /* likewise */
} MsdagArrayKind;

typedef struct {
  guint id;
  MsdagArrayKind kind;
  const MsdagStage *stage;
  gint64 items;
  gsize offset, size;  /* in the arena */
  guint output, plane; /* in a slot */
  guint pointer;       /* its place among the header's planes */
} MsdagArray;

/* What the passes decided for a stage. */
typedef struct {
  guint clock;
  MsdagArray *array; /* NULL when it is inlined, or a number */
  int kernel;        /* the one that makes its array, or -1 */
  int uniform;       /* its place among the header's numbers, or -1 */
  double work;       /* arithmetic and loads for each element, with all that is inlined into it */
} MsdagStageInfo;

typedef struct {
  const MsdagStage *stage;
  char *label;        /* for people: the user's node name and the role */
  GPtrArray *inlined; /* MsdagStage */
  GPtrArray *reads;   /* MsdagArray */
  GPtrArray *writes;
  double cost; /* estimated microseconds for a full batch */
} MsdagKernel;

typedef struct {
  MsdagIr *ir; /* live stages only; of an output, only `planes` are sure to be among them */
  MsdagPlanOptions options; /* as chosen, and shrunk to fit */
  MsdagStageInfo *info;     /* by stage id */
  GArray *clocks;           /* MsdagClock */
  GPtrArray *arrays;        /* MsdagArray */
  GPtrArray *kernels;       /* MsdagKernel; kernel i is task i */
  MsdagTaskGraph *tasks;
  MsdagSchedule *schedule;

  gboolean uploads[MSDAG_MAX_PLANES]; /* input planes that something reads */
  gboolean has_opaque, has_timestamps;
  gboolean always_slice; /* the user chose `slices`, so a busy engine slices too */
  guint n_pointers, n_uniforms;

  gsize arena_size;
  gsize history_offset, history_size; /* rings and state, zeroed at the start of a stream */
  gsize slot_size;                    /* the input, then each output */
  gsize *output_offsets;
  guint64 device_bytes, pinned_bytes; /* in all, at full depth */
  GPtrArray *notes;                   /* strings: the reason for each choice */
  gboolean shrunk;                    /* batch size, depth or slices gave way to memory_limit */
} MsdagPlan;

/* Whether each output can have a bit in a guint64. Planning checks this too. */
gboolean msdag_plan_check_outputs (const MsdagIr *ir, GError **error);
/* Takes `ir`, on failure too. The plan has passed the verifier. */
MsdagPlan *msdag_plan_new (MsdagIr *ir, const MsdagPlanOptions *options, GError **error);
void msdag_plan_free (MsdagPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagPlan, msdag_plan_free)

gboolean msdag_plan_verify (const MsdagPlan *plan, GError **error);

/* How many input items, after the first that it covers, an item of this output waits for. */
gint64 msdag_plan_get_lookahead (const MsdagPlan *plan, guint output);

static inline const MsdagOutput *
msdag_plan_get_output (const MsdagPlan *plan, guint output)
{
  return g_ptr_array_index (plan->ir->outputs, output);
}

static inline const MsdagKernel *
msdag_plan_get_kernel (const MsdagPlan *plan, guint kernel)
{
  return g_ptr_array_index (plan->kernels, kernel);
}

static inline const MsdagClock *
msdag_plan_get_clock (const MsdagPlan *plan, const MsdagStage *stage)
{
  return &g_array_index (plan->clocks, MsdagClock, plan->info[stage->id].clock);
}

static inline guint
msdag_plan_get_output_clock (const MsdagPlan *plan, guint output)
{
  return plan->info[msdag_plan_get_output (plan, output)->planes[0]->id].clock;
}

/* Arithmetic and loads for a full batch of a stage that has a kernel. */
double msdag_plan_get_work (const MsdagPlan *plan, const MsdagStage *stage);

/* Whether each frame of a batch has addresses of its own. Otherwise the items follow each other. */
static inline gboolean
msdag_plan_is_scattered (const MsdagPlan *plan)
{
  return plan->options.batch_size > 1 && plan->ir->input.media == MSDAG_MEDIA_VIDEO &&
      (plan->options.device_input || plan->options.device_outputs != 0);
}

static inline gboolean
msdag_plan_is_inlined (const MsdagPlan *plan, const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_MAP && plan->info[stage->id].array == NULL;
}

/* One thread makes all of a place's channels, when they are few, and both parts of each. */
static inline int
msdag_stage_unrolled_channels (const MsdagStage *stage)
{
  return stage->shape.c <= 4 ? MAX (stage->shape.c, 1) : 1;
}

static inline int
msdag_stage_unrolled (const MsdagStage *stage)
{
  return msdag_stage_unrolled_channels (stage) * MAX (stage->shape.z, 1);
}
