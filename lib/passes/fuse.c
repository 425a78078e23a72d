/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which stages are kept in memory. The other maps are inlined into their readers. */
#include "passes/passes.h"
#include "passes/ready.h"

#include <math.h>

/* In units of a stage's `cost`. Keeping a value costs this for each element, and a load for each
 * use. */
#define COST_OF_KEEPING 16
#define COST_OF_A_LOAD 1
/* No dearer than loading the float that it would store. */
#define TRIVIAL_WORK 4
/* Compilers compute a value once for all its uses at one place only in short, straight code. */
#define MOST_SHARED_WORK 48
/* Bounds a kernel's text after inlining, and so the time to compile it. */
#define MOST_CALLS 160

typedef struct {
  gboolean crossed;       /* read across time */
  gboolean must_keep;     /* for another reason */
  gboolean under_stencil; /* read more than once for each element that a reader makes */
  double places;          /* evaluations for each place of its own, channels taken together */
  double elements;        /* the same, channel by channel */
  gboolean has_stencil;   /* with what is inlined into it */
  double calls;
  /* The stage in which all its uses meet, each at that stage's own place; or itself. */
  const MsdagStage *meeting;
} Uses;

static double
volume (const MsdagStage *stage, gboolean by_place)
{
  double elements = (double) msdag_shape_elements (stage->shape);
  return by_place ? elements / msdag_stage_unrolled (stage) : elements;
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

    use->crossed |= msdag_read_crosses_time (plan, stage, read);
    use->must_keep |= stage->kind == MSDAG_STAGE_OPAQUE;
    use->under_stencil |= read->taps > 1;
    use->places += items * read->taps * volume (stage, TRUE) / volume (source, TRUE);
    use->elements += items * read->taps * volume (stage, FALSE) / volume (source, FALSE);
    /* Inlined into a later kernel, it would see the update. */
    uses[stage->id].must_keep |= overwritten[source->id];
  }
}

/* Called for readers before their sources. */
static void
find_meetings (const MsdagStage *stage, Uses *uses)
{
  Uses *own = &uses[stage->id];

  if (own->meeting == NULL || own->crossed || own->must_keep || stage->keep ||
      stage->kind != MSDAG_STAGE_MAP)
    own->meeting = stage;
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    Uses *use = &uses[read->source->id];
    gboolean in_place = stage->kind == MSDAG_STAGE_MAP && read->taps <= 1 &&
        msdag_footprint_is_own_index (read->y) && msdag_footprint_is_own_index (read->x) &&
        volume (stage, TRUE) == volume (read->source, TRUE) && msdag_stage_has_time (read->source);

    use->meeting = in_place && (use->meeting == NULL || use->meeting == own->meeting)
        ? own->meeting
        : read->source;
  }
}

static guint
count_mentions (const MsdagStage *stage, guint read)
{
  char name[16];
  guint mentions = 0;

  g_snprintf (name, sizeof name, "in%u (", read);
  for (const char *at = stage->code; at != NULL && (at = strstr (at, name)) != NULL; at++)
    mentions++;
  return MAX (mentions, 1);
}

static void
add_up_work (MsdagPlan *plan, const MsdagStage *stage, Uses *uses)
{
  Uses *own = &uses[stage->id];
  double work = stage->cost;

  own->calls = 1;
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    guint source = read->source->id;

    own->has_stencil |= read->taps > 1;
    if (msdag_plan_is_inlined (plan, read->source)) {
      work += read->taps * plan->info[source].work;
      own->has_stencil |= uses[source].has_stencil;
      own->calls += count_mentions (stage, k) * uses[source].calls;
    } else if (!msdag_stage_is_uniform (read->source)) {
      work += read->taps * COST_OF_A_LOAD;
    }
  }
  plan->info[stage->id].work = work;
}

static gboolean
is_worth_inlining (const MsdagStage *stage, const Uses *use, double work)
{
  double evaluations = work > MOST_SHARED_WORK ? fmax (use->places, use->elements)
      : use->meeting != stage                  ? 1
                                               : use->places;

  if (use->calls > MOST_CALLS || (use->has_stencil && use->under_stencil))
    return FALSE;
  return work <= TRIVIAL_WORK ||
      work * (evaluations - 1) <= COST_OF_KEEPING + evaluations * COST_OF_A_LOAD;
}

static MsdagArray *
add_array (MsdagPlan *plan, const MsdagStage *stage, MsdagArrayKind kind)
{
  MsdagArray *array = g_new (MsdagArray, 1);

  *array = (MsdagArray){ .id = plan->arrays->len, .kind = kind, .stage = stage, .items = 1 };
  if (kind == MSDAG_ARRAY_INPUT || kind == MSDAG_ARRAY_OUTPUT)
    array->pointer = plan->n_pointers++;
  g_ptr_array_add (plan->arrays, array);
  plan->info[stage->id].array = array;
  return array;
}

static void
add_output_arrays (MsdagPlan *plan)
{
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    for (int plane = 0; plane < output->spec.n_planes; plane++) {
      MsdagArray *array = add_array (plan, output->planes[plane], MSDAG_ARRAY_OUTPUT);
      array->output = i;
      array->plane = plane;
    }
  }
}

static void
decide (MsdagPlan *plan, const MsdagStage *stage, const Uses *use)
{
  MsdagStageInfo *info = &plan->info[stage->id];

  switch (stage->kind) {
    case MSDAG_STAGE_MAP:
      if (info->array != NULL ||
          (plan->options.fuse && !stage->keep && !use->crossed && !use->must_keep &&
              is_worth_inlining (stage, use, info->work)))
        break;
      G_GNUC_FALLTHROUGH;
    case MSDAG_STAGE_GROUP:
      add_array (plan, stage, use->crossed ? MSDAG_ARRAY_RING : MSDAG_ARRAY_BATCH);
      break;
    case MSDAG_STAGE_SCAN:
      add_array (plan, stage, MSDAG_ARRAY_RING);
      break;
    case MSDAG_STAGE_OPAQUE:
      plan->has_opaque = TRUE;
      if (!stage->no_array)
        add_array (plan, stage, MSDAG_ARRAY_BATCH);
      break;
    case MSDAG_STAGE_UPDATED:
      info->array = plan->info[stage->reads[1]->source->id].array;
      break;
    case MSDAG_STAGE_PORT:
      add_array (plan, stage, MSDAG_ARRAY_INPUT)->plane = stage->index;
      plan->uploads[stage->index] = TRUE;
      break;
    case MSDAG_STAGE_TABLE:
      add_array (plan, stage, MSDAG_ARRAY_TABLE);
      break;
    case MSDAG_STAGE_STATE:
      add_array (plan, stage, MSDAG_ARRAY_STATE);
      break;
    case MSDAG_STAGE_TIMESTAMP:
      plan->has_timestamps = TRUE;
      break;
    case MSDAG_STAGE_PARAM:
    case MSDAG_STAGE_UNIFORM:
      info->uniform = (int) plan->n_uniforms++;
      break;
    case MSDAG_STAGE_CONSTANT:
      break;
  }
}

void
msdag_pass_fuse (MsdagPlan *plan)
{
  guint count = plan->ir->stages->len;
  g_autofree gboolean *overwritten = msdag_plan_find_overwritten (plan);
  g_autofree Uses *uses = g_new0 (Uses, count);

  for (guint id = 0; id < count; id++)
    count_uses (plan, msdag_plan_stage (plan, id), overwritten, uses);
  for (guint id = count; id-- > 0;)
    find_meetings (msdag_plan_stage (plan, id), uses);
  add_output_arrays (plan);
  for (guint id = 0; id < count; id++) {
    add_up_work (plan, msdag_plan_stage (plan, id), uses);
    decide (plan, msdag_plan_stage (plan, id), &uses[id]);
  }
}
