/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Follows footprints from a patch to the parts that it needs. */
#include "passes/patch.h"

#include "ir/code.h"
#include "passes/ready.h"
#include "passes/strips.h"

/* No window of this length fits, and the bound keeps the arithmetic within an int. */
#define LONGEST_EXTENT 256

/* What the readers of a stage have asked of it so far. */
typedef struct {
  MsdagPart part;
  gboolean wanted;
  gboolean clamps_rows; /* a row outside the frame comes out as the nearest one inside */
  gboolean repeated;    /* an element is read for several pixels */
} Demand;

typedef struct {
  const MsdagPlan *plan;
  const GPtrArray *stages;
  MsdagPatchSize size;
  Demand *demands; /* for each of `stages` */
} Layout;

static MsdagFootprint
footprint_along (const MsdagRead *read, MsdagAxis axis)
{
  return axis == MSDAG_AXIS_Y ? read->y : read->x;
}

static MsdagExtent *
extent_along (MsdagPart *part, MsdagAxis axis)
{
  return axis == MSDAG_AXIS_Y ? &part->y : &part->x;
}

gboolean
msdag_read_is_part (const MsdagRead *read)
{
  return (read->source->shape.y > 1 && !read->y.all) || (read->source->shape.x > 1 && !read->x.all);
}

/* Whether the code does the same in each strip or step of `step` pixels. */
static gboolean
keeps_period (const MsdagStage *stage, MsdagFootprint footprint, int step)
{
  return step % (MAX (footprint.q, 1) * MAX (stage->as.map.period, 1)) == 0;
}

/* Whether a window of the source can follow such steps. */
static gboolean
can_follow (const MsdagStage *stage, const MsdagRead *read, MsdagAxis axis, int step)
{
  const MsdagFootprint given = footprint_along (read, axis), f = msdag_footprint_complete (given);
  const int size = stage->shape.size[axis], source_size = read->source->shape.size[axis];

  return source_size <= 1 ||
      (msdag_footprint_stays_near (f, size, source_size) && (given.q > 0 || size == source_size) &&
          step / f.q * f.p + f.hi - f.lo <= LONGEST_EXTENT);
}

static gboolean
can_be_computed (const MsdagPart *part)
{
  const MsdagStage *stage = part->stage;

  if (!msdag_stage_has_lines (stage))
    return FALSE;

  const MsdagParsedCode *code = stage->code.parsed;
  const gboolean repeats = stage->as.map.period > 0;
  if (code->has_loop || (code->uses_place && !repeats))
    return FALSE;
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];

    if (!keeps_period (stage, read->y, part->y.step) ||
        !keeps_period (stage, read->x, part->x.step))
      return FALSE;
    if (!msdag_read_is_part (read)) {
      /* A table of weights is the same for every pixel. A whole picture is not. */
      if (code->uses[k].follows || (code->uses[k].jumps && msdag_stage_has_time (read->source)))
        return FALSE;
    } else if ((code->uses[k].jumps && !repeats) || !msdag_footprint_is_own_index (read->t) ||
        !can_follow (stage, read, MSDAG_AXIS_Y, part->y.step) ||
        !can_follow (stage, read, MSDAG_AXIS_X, part->x.step)) {
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
fits_a_window (MsdagShape shape)
{
  return shape.y > 1 && shape.x > 1 && shape.c <= 4 && shape.n <= 1 && shape.z == 0;
}

/* Whether each pixel comes from the same place of its sources, along that axis. */
static gboolean
is_pointwise (const MsdagStage *stage, MsdagAxis axis)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    const MsdagFootprint f = footprint_along (read, axis);
    const int size = read->source->shape.size[axis];

    /* Even a source of one word may hold several pixels. */
    if (f.q > 1 ||
        (msdag_read_is_part (read) && size > 1 &&
            !(msdag_footprint_is_own_index (f) && size == stage->shape.size[axis])))
      return FALSE;
  }
  return stage->as.map.period <= 1;
}

/* Widens what is asked of a source along one axis. FALSE if its readers move at two speeds. */
static gboolean
ask_along (const MsdagRead *read, MsdagAxis axis, MsdagPart reader, Demand *demand)
{
  const MsdagFootprint f = msdag_footprint_complete (footprint_along (read, axis));
  const MsdagExtent own = *extent_along (&reader, axis);
  const int size = read->source->shape.size[axis];
  MsdagExtent *extent = extent_along (&demand->part, axis);

  if (size <= 1)
    return TRUE;

  const int step = (int) (own.step / f.q * f.p);
  const int lo = (int) (msdag_scale_floor (own.lo, f.p, f.q) + f.lo);
  const int hi = (int) (msdag_scale_floor (own.hi, f.p, f.q) + f.hi);
  if (!demand->wanted)
    *extent = (MsdagExtent){ step, lo, hi };
  extent->lo = MIN (extent->lo, lo);
  extent->hi = MAX (extent->hi, hi);
  extent->passes_edge |= (own.passes_edge && !own.repeats_edge) ||
      msdag_footprint_can_leave (f, reader.stage->shape.size[axis], size);
  demand->repeated |= f.hi > f.lo || f.p < f.q;
  return extent->step == step && msdag_extent_count (*extent) <= LONGEST_EXTENT;
}

static int
compare_to_stage (gconstpointer stage, gconstpointer element)
{
  return (int) (*(const MsdagStage *const *) element)->id - (int) ((const MsdagStage *) stage)->id;
}

static Demand *
find_demand (const Layout *self, const MsdagStage *stage)
{
  const gpointer *place =
      bsearch (stage, self->stages->pdata, self->stages->len, sizeof *place, compare_to_stage);
  return &self->demands[place - self->stages->pdata];
}

static gboolean
ask_sources (Layout *self, MsdagPart reader)
{
  reader.y.lo = reader.y.hi + 1 - msdag_part_new_rows (&reader);
  for (guint k = 0; k < reader.stage->n_reads; k++) {
    const MsdagRead *read = reader.stage->reads[k];

    if (self->size.by_channel && reader.stage->code.parsed->uses[k].picks_channel)
      return FALSE;
    if (!msdag_read_is_part (read))
      continue;

    Demand *demand = find_demand (self, read->source);
    Demand alone = { 0 };
    for (int axis = MSDAG_AXIS_Y; axis <= MSDAG_AXIS_X; axis++)
      if (!ask_along (read, axis, reader, &alone) || !ask_along (read, axis, reader, demand))
        return FALSE;
    if (alone.part.y.lo == demand->part.y.lo)
      demand->part.old_columns = msdag_extent_count (alone.part.x);
    demand->part.lead = MAX (demand->part.lead, reader.lead);
    demand->wanted = TRUE;
  }
  return TRUE;
}

/* For a stage that is only its source at another time, the C for that time; otherwise NULL. */
static const char *
find_other_item (const MsdagStage *stage)
{
  if (!msdag_stage_moves_in_time (stage) || stage->type != stage->reads[0]->source->type)
    return NULL;

  const MsdagPiece *access = stage->code.parsed->pieces->next;
  return access != NULL && access->kind == MSDAG_PIECE_ACCESS && access->indices[0] != NULL &&
          access->indices[0]->next == NULL && stage->code.parsed->uses[0].accesses == 1
      ? access->indices[0]->text
      : NULL;
}

/* Once a stage's readers are known, decides how the patch gets it. */
static void
settle (const MsdagPlan *plan, Demand *demand)
{
  MsdagPart *part = &demand->part;
  const gboolean is_fused = msdag_plan_is_fused (plan, part->stage);
  const gboolean fits = fits_a_window (part->stage->shape);
  const char *other_item = is_fused ? find_other_item (part->stage) : NULL;
  const gboolean has_code = part->is_stored || (is_fused && other_item == NULL);
  const int old_rows = msdag_extent_count (part->y) - msdag_part_new_rows (part);

  part->kind = has_code && can_be_computed (part) ? MSDAG_PART_COMPUTED
      : !has_code && fits                         ? MSDAG_PART_LOADED
                                                  : MSDAG_PART_CALLED;
  part->array_stage = other_item != NULL ? part->stage->reads[0]->source : part->stage;
  part->item = other_item;
  /* A source's window has all the columns of its reader's, so it can repeat the edge for both. It
   * need not have all the rows. A chunk cannot clamp its columns, but a call does. */
  part->x.repeats_edge = part->x.passes_edge && part->kind != MSDAG_PART_CALLED &&
      (part->kind == MSDAG_PART_LOADED || !is_pointwise (part->stage, MSDAG_AXIS_X));
  part->y.repeats_edge =
      part->y.passes_edge && part->kind == MSDAG_PART_COMPUTED && !demand->clamps_rows;
  part->has_window = fits &&
      (!has_code || !msdag_plan_is_inlined (plan, part->stage) || demand->repeated ||
          old_rows > 0 || part->y.repeats_edge || part->x.repeats_edge);
  if (part->has_window)
    part->lead += msdag_divide_up (old_rows, part->y.step);
}

/* A thread for each channel needs arrays that have that channel, and keep its elements together. */
static gboolean
suits_channels (const MsdagPlan *plan, const MsdagPart *part, int channels)
{
  const MsdagStage *stage = part->stage;

  return stage->shape.c <= 1 ||
      (stage->shape.c == channels && part->kind != MSDAG_PART_CALLED &&
          stage->kind == MSDAG_STAGE_MAP && !plan->info[stage->id].needs_array &&
          msdag_plan_has_planar_rows (plan, part->array_stage));
}

static gboolean
add_part (Layout *self, const MsdagStage *stage, Demand *demand, MsdagPatch *patch)
{
  MsdagPart *part = &demand->part;

  part->stage = stage;
  part->slides = !self->size.is_fresh;
  settle (self->plan, demand);
  patch->parts[patch->n_parts++] = *part;
  if (self->size.by_channel && !suits_channels (self->plan, part, patch->parts[0].stage->shape.c))
    return FALSE;
  if (part->kind == MSDAG_PART_COMPUTED)
    return ask_sources (self, *part);
  return !part->is_stored && !self->plan->info[stage->id].only_in_patches;
}

/* Called for sources before their readers. Each load clamps its row. */
static gboolean
clamps_rows (const Layout *self, const MsdagStage *stage)
{
  if (!msdag_plan_is_fused (self->plan, stage))
    return TRUE;
  for (guint k = 0; k < stage->n_reads; k++)
    if (msdag_read_is_part (stage->reads[k]) &&
        !find_demand (self, stage->reads[k]->source)->clamps_rows)
      return FALSE;
  return is_pointwise (stage, MSDAG_AXIS_Y);
}

/* A plane that is smaller than the largest by a power of two has that much less of the patch. */
static gboolean
start_along (
    const GPtrArray *stores, MsdagAxis axis, int length, const MsdagStage *stage, MsdagPart *part)
{
  int largest = 0, block = 1;

  for (guint i = 0; i < stores->len; i++)
    largest = MAX (largest, ((const MsdagStage *) stores->pdata[i])->shape.size[axis]);
  while (msdag_divide_up (largest, block) > stage->shape.size[axis])
    block *= 2;
  *extent_along (part, axis) = (MsdagExtent){ length / block, 0, length / block - 1 };
  return block <= length && msdag_divide_up (largest, block) == stage->shape.size[axis];
}

MsdagPatch *
msdag_patch_new (
    const MsdagPlan *plan, const GPtrArray *stores, const GPtrArray *stages, MsdagPatchSize size)
{
  g_autofree MsdagPatch *patch = g_malloc (sizeof *patch + stages->len * sizeof *patch->parts);
  g_autofree Demand *demands = g_new0 (Demand, stages->len);
  Layout self = { plan, stages, size, demands };

  *patch = (MsdagPatch){ size };
  for (guint i = 0; i < stores->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (stores, i);
    Demand *demand = find_demand (&self, stage);

    demand->wanted = demand->part.is_stored = TRUE;
    if (!start_along (stores, MSDAG_AXIS_Y, size.rows, stage, &demand->part) ||
        !start_along (stores, MSDAG_AXIS_X, size.columns, stage, &demand->part))
      return NULL;
  }
  for (guint i = stages->len; i-- > 0;)
    demands[i].clamps_rows = clamps_rows (&self, g_ptr_array_index (stages, i));
  for (guint i = 0; i < stages->len; i++)
    if (demands[i].wanted && !add_part (&self, g_ptr_array_index (stages, i), &demands[i], patch))
      return NULL;
  return g_steal_pointer (&patch);
}

const MsdagPart *
msdag_patch_find (const MsdagPatch *patch, const MsdagStage *stage)
{
  for (guint i = 0; i < patch->n_parts; i++)
    if (patch->parts[i].stage == stage)
      return &patch->parts[i];
  return NULL;
}

int
msdag_patch_lead (const MsdagPatch *patch)
{
  int lead = 0;

  for (guint i = 0; i < patch->n_parts; i++)
    lead = MAX (lead, patch->parts[i].lead);
  return lead;
}
