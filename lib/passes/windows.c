/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts pictures in line buffers.
 *
 * A kernel walks down its frame. Before each row, every stage in a window computes the rows that
 * have just become needed, and they replace its oldest. So a stencil on a stencil needs no array,
 * and what a stencil reads is computed only once. */
#include "passes/passes.h"
#include "passes/ready.h"
#include "passes/strips.h"

/* Neighbouring strips both compute the columns between them. Past this many, an array costs less.
 */
#define WIDEST_OVERLAP 128
/* Threads share out the stored rows, so a kernel that shrinks by more would leave them idle. */
#define MOST_ROWS_TO_ONE 16
/* A window computes every pixel, but in vectors. That pays if one in this many is read. */
#define SPARSEST_USE 4
/* Keeps the arithmetic of footprints within an int. */
#define LARGEST_TERM (1 << 16)

/* What the readers of a stage want of it. Each footprint starts at the stage that their kernel
 * stores. */
typedef struct {
  const MsdagStage *kernel_stage; /* NULL until a reader has been seen */
  gboolean irregular;             /* they are in several kernels, or do not walk down the frame */
  gboolean repeated;              /* one of them reads several of its pixels */
  double accesses;                /* for each stored pixel */
  MsdagFootprint y, x;            /* as in MsdagWindow */
  MsdagFootprint live;            /* the rows that are read on the way to one stored row */
} Demand;

/* For a stored stage, what its kernel has so far. */
typedef struct {
  guint windows;
  gint64 bytes; /* in the narrowest strips */
} Budget;

/* A footprint that covers `second` of every index in `first`. */
static MsdagFootprint
chain (MsdagFootprint first, MsdagFootprint second)
{
  if (second.p == second.q)
    return MSDAG_SCALED (first.p, first.q, first.lo + second.lo, first.hi + second.hi);

  const MsdagRatio scale = msdag_ratio (first.p * second.p, first.q * second.q);
  /* Rounding down in `first` may have lost up to (q - 1) / q. */
  const gint64 lo =
      msdag_scale_floor (first.lo * first.q - (first.q - 1), second.p, first.q * second.q);
  const gint64 hi = msdag_scale_ceil (first.hi, second.p, second.q);

  return MSDAG_SCALED (scale.n, scale.d, lo + second.lo, hi + second.hi);
}

/* Widens `f` to cover `other`. FALSE if the two move at different speeds. */
static gboolean
cover (MsdagFootprint *f, MsdagFootprint other)
{
  if (f->q == 0)
    *f = other;
  f->lo = MIN (f->lo, other.lo);
  f->hi = MAX (f->hi, other.hi);
  return f->p == other.p && f->q == other.q &&
      MAX (MAX (f->p, f->q), MAX (-f->lo, f->hi)) <= LARGEST_TERM;
}

/* How many pixels of the stage lie under one that its kernel stores. */
static double
count_pixels (const Demand *demand)
{
  return (double) (demand->y.p * demand->x.p) / (double) (demand->y.q * demand->x.q);
}

static void
pass_on (const MsdagStage *stage, guint k, const Demand *own, Demand *demand)
{
  const MsdagRead *read = stage->reads[k];
  const MsdagShape source = read->source->shape;
  const MsdagFootprint y = msdag_footprint_complete (read->y),
                       x = msdag_footprint_complete (read->x);

  if (demand->kernel_stage == NULL)
    demand->kernel_stage = own->kernel_stage;
  demand->repeated |= msdag_stage_taps (stage, k) > 1;
  demand->accesses += own->accesses * msdag_stage_taps (stage, k);
  demand->irregular = demand->irregular || own->irregular ||
      demand->kernel_stage != own->kernel_stage ||
      !msdag_footprint_stays_near (y, stage->shape.y, source.y) ||
      !msdag_footprint_stays_near (x, stage->shape.x, source.x) ||
      !cover (&demand->y, chain (own->y, y)) || !cover (&demand->x, chain (own->x, x)) ||
      !cover (&demand->live, chain (own->live, y));
}

/* Whether neighbours share a source pixel in a way that keeps the stage's readers from vectorising.
 * The generator has a loop for pairs, but compilers give up on it if it also stores triples. */
static gboolean
stretches (const MsdagStage *stage, const Demand *demand)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagFootprint x = stage->reads[k]->x;
    if (x.p < x.q && (x.q != 2 * x.p || demand->kernel_stage->shape.c == 3))
      return TRUE;
  }
  return FALSE;
}

static gboolean
gains_by_a_window (const MsdagPlan *plan, const MsdagStage *stage, const Demand *demand)
{
  if (!msdag_plan_is_inlined (plan, stage))
    return demand->x.hi - demand->x.lo <= WIDEST_OVERLAP &&
        demand->y.p <= MOST_ROWS_TO_ONE * demand->y.q;
  return (demand->repeated || stretches (stage, demand)) &&
      count_pixels (demand) <= SPARSEST_USE * demand->accesses;
}

static void
try_window (MsdagPlan *plan, const MsdagStage *stage, const Demand *demand, Budget *budgets)
{
  MsdagStageInfo *info = &plan->info[stage->id];

  if (info->needs_array || demand->kernel_stage == NULL || demand->irregular ||
      !msdag_stage_has_lines (stage) || !gains_by_a_window (plan, stage, demand))
    return;

  Budget *budget = &budgets[demand->kernel_stage->id];
  const MsdagWindow window = { demand->kernel_stage, demand->y, demand->x,
    (int) (demand->live.hi - demand->live.lo + 1), budget->windows };
  const gint64 bytes =
      msdag_window_bytes (&window, stage, msdag_strips_most (demand->kernel_stage));

  if (budget->windows == MSDAG_MOST_WINDOWS || budget->bytes + bytes > MSDAG_MOST_WINDOW_BYTES)
    return;
  budget->windows++;
  budget->bytes += bytes;
  info->storage = MSDAG_IN_A_WINDOW;
  info->window = window;
}

/* Turns the demand on a stage into the pixels that it computes. */
static void
settle (const MsdagPlan *plan, const MsdagStage *stage, Demand *demand)
{
  const MsdagFootprint same = MSDAG_SPAN (0, 0);

  if (msdag_plan_is_in_window (plan, stage)) {
    demand->live.lo = demand->live.hi + 1 - msdag_scale_ceil (1, demand->y.p, demand->y.q);
    demand->accesses = count_pixels (demand);
  } else if (!msdag_plan_is_inlined (plan, stage)) {
    *demand = (Demand){ stage, !msdag_stage_has_lines (stage), FALSE, 1, same, same, same };
  }
}

gboolean
msdag_pass_find_windows (MsdagPlan *plan, GError **error)
{
  if (!plan->options.line_buffers)
    return TRUE;

  const guint count = plan->ir->stages->len;
  g_autofree Demand *demands = g_new0 (Demand, count);
  g_autofree Budget *budgets = g_new0 (Budget, count);

  for (guint id = count; id-- > 0;) {
    const MsdagStage *stage = msdag_plan_stage (plan, id);

    try_window (plan, stage, &demands[id], budgets);
    settle (plan, stage, &demands[id]);
    for (guint k = 0; k < stage->n_reads; k++)
      pass_on (stage, k, &demands[id], &demands[stage->reads[k]->source->id]);
  }
  for (guint id = 0; id < count; id++)
    msdag_plan_count_work (plan, msdag_plan_stage (plan, id));
  return TRUE;
}
