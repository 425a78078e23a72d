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
/* When memory_limit is 0. The element may pass less. */
#define MSDAG_DEFAULT_MEMORY_LIMIT ((guint64) 16 << 30)

/* Up to memory_limit, the element's properties of the same names; 0 chooses. */
typedef struct {
  MsdagBackend backend;
  MsdagScheduler scheduler;
  guint streams, depth, batch_size, slices;
  gboolean fuse;
  guint64 memory_limit;
  gboolean integrated;   /* the limit is for device and pinned memory together, not for each */
  gboolean line_buffers; /* the device keeps rows in a cache, as a CPU does */
  /* Video that is expected in device memory: bit i for input i, and for output i. */
  guint64 device_inputs, device_outputs;
} MsdagPlanOptions;

/* Stages that always have the same items ready share a clock. ready.h names the first two. */
typedef struct {
  guint source; /* an earlier clock */
  MsdagFootprint footprint;
  gboolean ends_short; /* these three as in MsdagRead */
  gint64 tail;
  gboolean may_end_first;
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
  gboolean
      planar_rows;    /* in each row, a channel's elements lie together: y, c, x and not y, x, c */
  gsize offset, size; /* in the arena */
  guint port, plane;  /* in a slot: which input or output, and which of its planes */
  guint pointer;      /* its place among the header's planes */
} MsdagArray;

/* How the elements of a stage with code get to its readers. */
typedef enum {
  MSDAG_UNDECIDED, /* it has no code, or the pass has not run */
  MSDAG_INLINED,   /* computed again at each access */
  /* Computed once, a row at a time, by the one kernel that needs it. Only the last few rows are
   * kept. */
  MSDAG_IN_A_WINDOW,
  /* Computed once by each thread that needs it, in a patch (patch.h) or in a cycle's loop. */
  MSDAG_IN_REGISTERS,
  MSDAG_IN_A_TILE, /* computed once by each group of GPU threads that needs it: see tile.h */
  MSDAG_STORED,    /* computed into an array by a kernel */
} MsdagStorage;

/* Each footprint leads from the pixels that a kernel stores to those of the stage in the window. */
typedef struct {
  const MsdagStage *kernel_stage;
  MsdagFootprint y, x; /* all that a pixel depends on. The newest row is at `y.hi`. */
  int rows;            /* how many are kept */
  guint place;         /* among the kernel's windows */
} MsdagWindow;

/* Stages that depend on each other through `previous`. They have one clock. */
typedef struct {
  GPtrArray *stages; /* MsdagStage, sources first, so a carried stage's `next` is last */
  /* One kernel computes them all, item after item, and they are neighbours in the program.
   * Otherwise they are stages like any other, and a batch has at most one of their items. */
  gboolean is_loop;
  MsdagShape lanes;   /* the parts of a loop that share nothing; at least 1 along all axes but z */
  gboolean by_groups; /* a lane has a group of threads, and not just one */
  MsdagStage *spill;  /* a state that holds the lanes' values, if shared memory cannot; or NULL */
} MsdagCycle;

/* What the passes decided for a stage. */
typedef struct {
  guint clock;
  MsdagStorage storage;
  gboolean needs_array;     /* it must be stored, whatever that costs */
  gboolean crossed;         /* it is read across time */
  gboolean dense;           /* an opaque stage reads its array */
  gboolean only_in_patches; /* it is in registers, or is inlined and reads such a stage */
  gboolean is_carried;      /* it is the `next` of a carried stage, which shares its array */
  MsdagCycle *cycle;        /* or NULL */
  MsdagWindow window;
  const struct MsdagPatch *patch; /* how its kernel's threads work; NULL if each makes one place */
  const struct MsdagTile *tile;   /* the one that it is in, or that its kernel has; or NULL */
  MsdagArray *array;              /* NULL when it is inlined, in a window, or a number */
  int kernel;                     /* the one that makes its array, or -1 */
  int uniform;                    /* its place among the header's numbers, or -1 */
  double work; /* arithmetic and loads for each element, with all that is inlined into it */
} MsdagStageInfo;

typedef struct {
  const MsdagStage *stage;
  char *label;        /* for people: the user's node name and the role */
  GPtrArray *fused;   /* MsdagStage: those that it computes but does not store, sources first */
  GPtrArray *windows; /* MsdagStage: those of them that are not inlined, in the same order */
  int strips; /* with line buffers, a frame is made in this many strips of columns; otherwise 0 */
  GPtrArray *reads; /* MsdagArray */
  GPtrArray *writes;
  double cost; /* estimated microseconds for a full batch */
} MsdagKernel;

/* What the passes decided for an input. */
typedef struct {
  gboolean uploads[MSDAG_MAX_PLANES]; /* the planes that something reads */
  gsize offset;                       /* in a slot */
  gsize missing_offset;               /* likewise of its MSDAG_MISSING_PORT, if that is read */
} MsdagInputInfo;

typedef struct {
  MsdagIr *ir; /* live stages only; of an output, only `planes` are sure to be among them */
  MsdagPlanOptions options; /* as chosen, and shrunk to fit */
  MsdagStageInfo *info;     /* by stage id */
  GArray *clocks;           /* MsdagClock */
  GPtrArray *cycles;        /* MsdagCycle */
  GPtrArray *arrays;        /* MsdagArray */
  GPtrArray *kernels;       /* MsdagKernel; kernel i is task i */
  MsdagTaskGraph *tasks;
  MsdagSchedule *schedule;

  MsdagInputInfo *inputs; /* for each of ir->inputs */
  gboolean counts;        /* the arena begins with a MsdagCounts: see header.h */
  guint frame_facts;      /* a bit for each MsdagFrameFact that something reads */
  gboolean always_slice;  /* the user chose `slices`, so a busy engine slices too */
  guint n_pointers, n_uniforms;

  gsize arena_size;
  gsize history_offset, history_size; /* rings and state, zeroed at the start of a stream */
  gsize slot_size;                    /* each input, then each output */
  gsize *output_offsets;
  guint64 device_bytes, pinned_bytes; /* in all, at full depth */
  GPtrArray *notes;                   /* strings: the reason for each choice */
  gboolean shrunk;                    /* batch size, depth or slices gave way to memory_limit */
} MsdagPlan;

/* Whether each output can have a bit in a guint64. Planning checks this too. */
gboolean msdag_plan_check_outputs (const MsdagIr *ir, GError **error);
/* Takes `ir`, on failure too. The plan has passed the verifier. */
MsdagPlan *msdag_plan_new (MsdagIr *ir, const MsdagPlanOptions *options, GError **error);
/* The same, but it stops after the pass with that index, so the plan is good only for printing. */
MsdagPlan *msdag_plan_new_until (
    MsdagIr *ir, const MsdagPlanOptions *options, guint last_pass, GError **error);
/* The name of each pass, in order, and NULL past the last. */
const char *msdag_plan_get_pass_name (guint pass);
void msdag_plan_free (MsdagPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MsdagPlan, msdag_plan_free)

gboolean msdag_plan_verify (const MsdagPlan *plan, GError **error);

/* Whether results depend on earlier items, or on how many there have been. */
gboolean msdag_plan_has_history (const MsdagPlan *plan);
/* How many input items, after the first that it covers, an item of this output waits for. */
gint64 msdag_plan_get_lookahead (const MsdagPlan *plan, guint output);

static inline const MsdagOutput *
msdag_plan_get_output (const MsdagPlan *plan, guint output)
{
  return g_ptr_array_index (plan->ir->outputs, output);
}

/* Of the input or output that has this array as a plane. */
static inline const MsdagSpec *
msdag_plan_get_port_spec (const MsdagPlan *plan, const MsdagArray *array)
{
  return array->kind == MSDAG_ARRAY_INPUT ? &msdag_ir_input (plan->ir, array->port)->spec
                                          : &msdag_plan_get_output (plan, array->port)->spec;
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

static inline const MsdagStage *
msdag_cycle_get_last (const MsdagCycle *cycle)
{
  return g_ptr_array_index (cycle->stages, cycle->stages->len - 1);
}

/* The stage's cycle if that is a loop; otherwise NULL. */
static inline const MsdagCycle *
msdag_plan_get_loop (const MsdagPlan *plan, const MsdagStage *stage)
{
  const MsdagCycle *cycle = plan->info[stage->id].cycle;
  return cycle != NULL && cycle->is_loop ? cycle : NULL;
}

/* The part of a stage's item that belongs to one lane of a loop. */
static inline MsdagShape
msdag_loop_get_share (const MsdagCycle *loop, const MsdagStage *stage)
{
  MsdagShape share = stage->shape;

  for (int axis = 0; axis < MSDAG_N_AXES; axis++)
    if (loop->lanes.size[axis] > 1)
      share.size[axis] = 0;
  return share;
}

/* Arithmetic and loads for a full batch of a stage that has a kernel. */
double msdag_plan_get_work (const MsdagPlan *plan, const MsdagStage *stage);

/* The bytes that count against memory_limit. */
static inline guint64
msdag_plan_get_bytes (const MsdagPlan *plan)
{
  return plan->options.integrated ? plan->device_bytes + plan->pinned_bytes
                                  : MAX (plan->device_bytes, plan->pinned_bytes);
}

/* Whether each frame of a batch has addresses of its own, in `in` and in the outputs. Otherwise the
 * items follow each other. */
static inline gboolean
msdag_plan_is_scattered (const MsdagPlan *plan)
{
  return plan->options.batch_size > 1 && msdag_ir_lead (plan->ir)->media == MSDAG_MEDIA_VIDEO &&
      ((plan->options.device_inputs & 1) != 0 || plan->options.device_outputs != 0);
}

/* The same for further inputs, whose frames may be repeated. */
static inline gboolean
msdag_plan_scatters_further (const MsdagPlan *plan)
{
  return plan->options.batch_size > 1 && msdag_ir_lead (plan->ir)->media == MSDAG_MEDIA_VIDEO &&
      plan->ir->inputs->len > 1;
}

static inline gboolean
msdag_plan_is_inlined (const MsdagPlan *plan, const MsdagStage *stage)
{
  return plan->info[stage->id].storage == MSDAG_INLINED;
}

static inline gboolean
msdag_plan_is_in_window (const MsdagPlan *plan, const MsdagStage *stage)
{
  return plan->info[stage->id].storage == MSDAG_IN_A_WINDOW;
}

/* Whether the kernels that read it compute it too, in any way. */
static inline gboolean
msdag_plan_is_fused (const MsdagPlan *plan, const MsdagStage *stage)
{
  const MsdagStorage storage = plan->info[stage->id].storage;
  return storage != MSDAG_UNDECIDED && storage != MSDAG_STORED;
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

/* An array's `planar_rows`, for a stage that is computed into the arena. Neighbouring threads, and
 * a CPU's vectors, then load and store neighbouring elements. */
static inline gboolean
msdag_plan_has_planar_rows (const MsdagPlan *plan, const MsdagStage *stage)
{
  return !plan->info[stage->id].dense && msdag_shape_is_image (stage->shape) &&
      stage->shape.n == 0 && msdag_stage_unrolled_channels (stage) > 1;
}
