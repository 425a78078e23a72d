/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which stages are kept in memory. The other maps are inlined into their readers. */
#include "passes/passes.h"

#include <math.h>

/* In units of a stage's `cost`. Keeping a value costs this for each element, and a load for each
 * use. */
#define COST_OF_KEEPING 16
#define COST_OF_A_LOAD 1
/* Up to this much work, computing a value costs no more than loading it would. */
#define TRIVIAL_WORK 4
/* Above this much work, the compiler is assumed to repeat an inlined value for each use. */
#define MOST_SHARED_WORK 48
/* Bounds a kernel's text after inlining, and so the time to compile it. */
#define MOST_CALLS 160

typedef struct {
  gboolean crossed;       /* read across time */
  gboolean must_keep;     /* for another reason */
  gboolean under_stencil; /* read more than once for each element that a reader makes */
  gboolean in_tiles;      /* read by a group stage */
  gboolean in_a_loop;     /* read by a stage of a loop */
  gboolean leaves_cycle;  /* read by a stage outside its cycle */
  gboolean dense;         /* an opaque stage reads its array */
  gboolean has_stencil;   /* it, or a stage inlined into it, is a stencil */
  gboolean halves;        /* it, or a stage inlined into it, reads a source of half its width */
  double places;          /* how often each pixel would be computed; its channels count as one */
  double elements;        /* the same for each channel on its own */
  double calls;           /* in its text, once all is inlined */
  /* The later stage that all its uses lead to, pixel for pixel, so that inlining computes it once.
   * Itself if there is none. */
  const MsdagStage *meeting;
} Uses;

static double
volume (const MsdagStage *stage, gboolean by_place)
{
  double elements = (double) msdag_shape_elements (stage->shape);
  return by_place ? elements / msdag_stage_unrolled (stage) : elements;
}

gboolean
msdag_read_is_stencil (const MsdagStage *stage, guint k)
{
  const MsdagStage *source = stage->reads[k]->source;
  double enlargement = fmax (volume (stage, TRUE) / volume (source, TRUE), 1);

  return msdag_stage_taps (stage, k) > ceil (enlargement) && source->kind != MSDAG_STAGE_TABLE;
}

static void
count_uses (const MsdagPlan *plan, const MsdagStage *stage, const gboolean *overwritten, Uses *uses)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    const MsdagStage *source = read->source;
    Uses *use = &uses[source->id];
    /* A value without t serves every item of a batch; this guesses how many. */
    double items = msdag_stage_has_time (stage) && !msdag_stage_has_time (source) ? 4 : 1;
    double taps = msdag_stage_taps (stage, k);
    double accesses = stage->code.parsed ? read->runs * stage->code.parsed->uses[k].accesses : 1;

    use->crossed |= msdag_read_crosses_time (plan, stage, read);
    use->dense |= stage->kind == MSDAG_STAGE_OPAQUE;
    use->must_keep |= use->dense;
    use->in_tiles |= stage->kind == MSDAG_STAGE_GROUP;
    use->leaves_cycle |= plan->info[source->id].cycle != plan->info[stage->id].cycle;
    use->in_a_loop |= msdag_plan_get_loop (plan, stage) != NULL;
    use->under_stencil |= msdag_read_is_stencil (stage, k);
    use->places += items * taps * volume (stage, TRUE) / volume (source, TRUE);
    use->elements += items * accesses * volume (stage, FALSE) / volume (source, FALSE);
    /* Its source is updated in place later, so an inlined copy would read the new values. */
    uses[stage->id].must_keep |= overwritten[source->id];
  }
}

/* Called for readers before their sources. */
static void
find_meetings (const MsdagStage *stage, Uses *uses)
{
  Uses *own = &uses[stage->id];

  if (own->meeting == NULL || own->crossed || own->must_keep || stage->kind != MSDAG_STAGE_MAP ||
      stage->as.map.keep)
    own->meeting = stage;
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    Uses *use = &uses[read->source->id];
    gboolean in_place = stage->kind == MSDAG_STAGE_MAP && !msdag_read_is_stencil (stage, k) &&
        msdag_footprint_is_own_index (read->y) && msdag_footprint_is_own_index (read->x) &&
        volume (stage, TRUE) == volume (read->source, TRUE) && msdag_stage_has_time (read->source);

    use->meeting = in_place && (use->meeting == NULL || use->meeting == own->meeting)
        ? own->meeting
        : read->source;
  }
}

void
msdag_plan_count_work (MsdagPlan *plan, const MsdagStage *stage)
{
  double work = stage->cost;

  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagStage *source = stage->reads[k]->source;
    /* The channels that one thread makes share what they read from a source with one channel. */
    int sharers = source->shape.c > 1 ? 1 : msdag_stage_unrolled_channels (stage);
    double taps = msdag_stage_taps (stage, k) / sharers;

    if (msdag_plan_is_inlined (plan, source))
      work += taps * plan->info[source->id].work;
    else if (!msdag_stage_is_uniform (source))
      work += taps * COST_OF_A_LOAD;
  }
  plan->info[stage->id].work = work;
}

static void
add_up_inlined (const MsdagPlan *plan, const MsdagStage *stage, Uses *uses)
{
  Uses *own = &uses[stage->id];

  own->calls = 1;
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    guint source = read->source->id;

    own->has_stencil |= msdag_read_is_stencil (stage, k);
    own->halves |= read->x.q == 2 * read->x.p && read->x.q > 0;
    if (msdag_plan_is_inlined (plan, read->source)) {
      own->has_stencil |= uses[source].has_stencil;
      own->halves |= uses[source].halves;
      own->calls += stage->code.parsed->uses[k].accesses * uses[source].calls;
    }
  }
}

static gboolean
is_worth_inlining (const MsdagPlan *plan, const MsdagStage *stage, const Uses *use)
{
  double work = plan->info[stage->id].work;
  double evaluations = work > MOST_SHARED_WORK ? fmax (use->places, use->elements)
      : use->meeting != stage                  ? 1
                                               : use->places;

  if (use->calls > MOST_CALLS || (use->has_stencil && use->under_stencil))
    return FALSE;
  /* A loop's few threads would do what a kernel of its own shares among many. */
  if (use->in_a_loop && work > TRIVIAL_WORK)
    return FALSE;
  /* A CPU vectorises the interpolation of chroma in the loop of a map, but not in that of a tile.
   */
  if (plan->options.backend == MSDAG_BACKEND_CPU && use->in_tiles && use->halves &&
      work > TRIVIAL_WORK)
    return FALSE;
  return work <= TRIVIAL_WORK ||
      work * (evaluations - 1) <= COST_OF_KEEPING + evaluations * COST_OF_A_LOAD;
}

static void
decide (MsdagPlan *plan, const MsdagStage *stage, const Uses *use)
{
  MsdagStageInfo *info = &plan->info[stage->id];

  info->crossed = use->crossed;
  info->dense = use->dense;
  if (msdag_plan_get_loop (plan, stage) != NULL && msdag_stage_has_code (stage)) {
    info->needs_array = use->leaves_cycle || use->crossed || info->is_carried;
    info->storage = info->needs_array ? MSDAG_STORED : MSDAG_IN_REGISTERS;
    return;
  }
  info->needs_array |= stage->kind != MSDAG_STAGE_MAP || !plan->options.fuse || use->crossed ||
      use->must_keep || info->is_carried || stage->as.map.needs_array;
  if (msdag_stage_has_code (stage))
    info->storage = info->needs_array || stage->as.map.keep || !is_worth_inlining (plan, stage, use)
        ? MSDAG_STORED
        : MSDAG_INLINED;
}

static void
store_outputs (MsdagPlan *plan)
{
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    for (int plane = 0; plane < output->spec.n_planes; plane++)
      plan->info[output->planes[plane]->id].needs_array = TRUE;
  }
}

gboolean
msdag_pass_fuse (MsdagPlan *plan, GError **error)
{
  guint count = plan->ir->stages->len;
  g_autofree gboolean *overwritten = msdag_plan_find_overwritten (plan);
  g_autofree Uses *uses = g_new0 (Uses, count);

  for (guint id = 0; id < count; id++)
    count_uses (plan, msdag_plan_stage (plan, id), overwritten, uses);
  for (guint id = count; id-- > 0;)
    find_meetings (msdag_plan_stage (plan, id), uses);
  store_outputs (plan);
  for (guint id = 0; id < count; id++) {
    msdag_plan_count_work (plan, msdag_plan_stage (plan, id));
    add_up_inlined (plan, msdag_plan_stage (plan, id), uses);
    decide (plan, msdag_plan_stage (plan, id), &uses[id]);
  }
  return TRUE;
}
