/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses each picture kernel's patch. Wherever that is estimated to be faster, it gives the planes
 * of an output one kernel, and moves a stored stage into the registers of those that read it, or
 * into a tile. */
#include "passes/passes.h"
#include "passes/strips.h"
#include "passes/tile.h"

#include <math.h>

#define WIDEST_PATCH 16
#define TALLEST_PATCH 8
#define TALLEST_FRESH_PATCH 16
/* These keep the pass linear. So many stages would make a step too long in any case. */
#define MOST_STAGES 96
#define MOST_READING_KERNELS 4
/* Enough to fill a GPU. */
#define MANY_BATCHES 64

typedef struct {
  MsdagPatch *patch; /* NULL for a thread for each pixel */
  double time;       /* of a batch */
} Choice;

typedef struct {
  GPtrArray *stores; /* MsdagStage */
  Choice choice, trial;
  gboolean has_tile; /* it reads one, or fills one and so is no kernel after all */
} Kernel;

typedef struct {
  MsdagPlan *plan;
  GPtrArray *kernels;
  Kernel **kernel_of;  /* by stage id; NULL for a stage that cannot have a patch */
  GPtrArray **readers; /* by stage id */
  double width;
} Search;

static void
collect (const MsdagPlan *plan, const MsdagStage *stage, GPtrArray *stages)
{
  g_ptr_array_add (stages, (gpointer) stage);
  for (guint k = 0; k < stage->n_reads && stages->len <= MOST_STAGES; k++) {
    const MsdagStage *source = stage->reads[k]->source;

    if (!msdag_read_is_part (stage->reads[k]) || g_ptr_array_find (stages, source, NULL))
      continue;
    if (msdag_plan_is_fused (plan, source))
      collect (plan, source, stages);
    else
      g_ptr_array_add (stages, (gpointer) source);
  }
}

static int
compare_falling (gconstpointer a, gconstpointer b)
{
  return (int) (*(const MsdagStage *const *) b)->id - (int) (*(const MsdagStage *const *) a)->id;
}

/* Each patch that could make `stores`. */
static GPtrArray *
list_patches (const MsdagPlan *plan, const GPtrArray *stores, gboolean fresh)
{
  const MsdagShape shape = ((const MsdagStage *) g_ptr_array_index (stores, 0))->shape;
  const int tallest = MIN (fresh ? TALLEST_FRESH_PATCH : TALLEST_PATCH, shape.y);
  GPtrArray *patches = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) stages = g_ptr_array_new ();

  for (guint i = 0; i < stores->len; i++)
    collect (plan, g_ptr_array_index (stores, i), stages);
  if (stages->len > MOST_STAGES)
    return patches;
  g_ptr_array_sort (stages, compare_falling);
  for (int by_channel = 0; by_channel <= (shape.c > 1 && !fresh); by_channel++) {
    for (int columns = 1; columns <= MIN (WIDEST_PATCH, shape.x); columns *= 2) {
      for (int rows = 1; rows <= tallest; rows *= 2) {
        const MsdagPatchSize size = { rows, columns, by_channel, fresh };
        g_autofree MsdagPatch *patch = msdag_patch_new (plan, stores, stages, size);

        if (patch != NULL && msdag_patch_step_work (plan, patch) < INFINITY)
          g_ptr_array_add (patches, g_steal_pointer (&patch));
      }
    }
  }
  return patches;
}

/* Takes the fastest of `patches`, if it takes less than `time`, and frees the rest. */
static Choice
take_fastest (const MsdagPlan *plan, GPtrArray *patches, double time)
{
  guint fastest = G_MAXUINT;

  for (guint i = 0; i < patches->len; i++) {
    const double own =
        msdag_patch_time (plan, g_ptr_array_index (patches, i), msdag_plan_guess_frames (plan));

    fastest = own < time ? i : fastest;
    time = fmin (time, own);
  }

  const Choice best = { fastest < patches->len ? g_ptr_array_steal_index (patches, fastest) : NULL,
    time };
  g_ptr_array_unref (patches);
  return best;
}

static Choice
find_patch (const MsdagPlan *plan, const GPtrArray *stores, double time)
{
  return take_fastest (plan, list_patches (plan, stores, FALSE), time);
}

static void
kernel_free (gpointer data)
{
  Kernel *kernel = data;

  g_ptr_array_unref (kernel->stores);
  g_free (kernel);
}

static Kernel *
add_kernel (Search *self, MsdagStage *const *stores, int count)
{
  Kernel *kernel = g_new0 (Kernel, 1);

  kernel->stores = g_ptr_array_new ();
  for (int i = 0; i < count; i++)
    g_ptr_array_add (kernel->stores, stores[i]);
  g_ptr_array_add (self->kernels, kernel);
  return kernel;
}

static void
choose_alone (Search *self, MsdagStage *stage)
{
  Kernel *kernel = self->kernel_of[stage->id] = add_kernel (self, &stage, 1);

  kernel->choice = find_patch (self->plan, kernel->stores,
      msdag_pixel_kernel_time (self->plan, stage, msdag_plan_guess_frames (self->plan)));
  /* A window that is too tall to keep can still be streamed through. */
  if (kernel->choice.patch == NULL && stage->as.map.steps > 0)
    kernel->choice = take_fastest (
        self->plan, list_patches (self->plan, kernel->stores, TRUE), kernel->choice.time);
}

static void
drop_kernel (Search *self, const MsdagStage *stage)
{
  g_clear_pointer (&self->kernel_of[stage->id]->choice.patch, g_free);
  self->kernel_of[stage->id] = NULL;
}

static void
join_planes (Search *self, const MsdagOutput *output)
{
  const MsdagStageInfo *info = self->plan->info;
  const int count = output->spec.n_planes;
  double apart = 0;

  for (int i = 0; i < count; i++) {
    const guint id = output->planes[i]->id;

    if (self->kernel_of[id] == NULL || self->readers[id]->len > 0 ||
        info[id].clock != info[output->planes[0]->id].clock)
      return;
    apart += self->kernel_of[id]->choice.time;
  }

  Kernel *kernel = add_kernel (self, output->planes, count);
  kernel->choice = find_patch (self->plan, kernel->stores, apart);
  for (int i = 0; kernel->choice.patch != NULL && i < count; i++) {
    drop_kernel (self, output->planes[i]);
    self->kernel_of[output->planes[i]->id] = kernel;
  }
}

/* Lists the kernels that need a stage, and the stages on the way. FALSE if one can have no patch.
 */
static gboolean
find_readers (const Search *self, const MsdagStage *stage, GPtrArray *between, GPtrArray *kernels)
{
  const GPtrArray *readers = self->readers[stage->id];

  g_ptr_array_add (between, (gpointer) stage);
  for (guint i = 0; i < readers->len; i++) {
    const MsdagStage *reader = g_ptr_array_index (readers, i);
    Kernel *kernel = self->kernel_of[reader->id];

    if (!msdag_stage_has_lines (reader) || between->len > MOST_STAGES)
      return FALSE;
    if (kernel != NULL && !g_ptr_array_find (kernels, kernel, NULL))
      g_ptr_array_add (kernels, kernel);
    if (kernel == NULL && !g_ptr_array_find (between, reader, NULL) &&
        !find_readers (self, reader, between, kernels))
      return FALSE;
  }
  return kernels->len <= MOST_READING_KERNELS;
}

/* Whether the kernels' trials take less than `spare` longer than their choices, in all. */
static gboolean
try_kernels (const Search *self, const GPtrArray *kernels, double spare)
{
  for (guint i = 0; i < kernels->len && spare > 0; i++) {
    Kernel *kernel = g_ptr_array_index (kernels, i);

    kernel->trial = find_patch (self->plan, kernel->stores, INFINITY);
    spare -= kernel->trial.time - kernel->choice.time;
  }
  for (guint i = 0; i < kernels->len; i++) {
    Kernel *kernel = g_ptr_array_index (kernels, i);

    g_free (spare > 0 ? kernel->choice.patch : kernel->trial.patch);
    kernel->choice = spare > 0 ? kernel->trial : kernel->choice;
    kernel->trial.patch = NULL;
  }
  return spare > 0;
}

/* Marks the stages as existing only in patches. Returns those that did not. */
static GPtrArray *
confine (const Search *self, const GPtrArray *stages)
{
  GPtrArray *marked = g_ptr_array_new ();

  for (guint i = 0; i < stages->len; i++) {
    MsdagStageInfo *own = &self->plan->info[((const MsdagStage *) stages->pdata[i])->id];

    if (!own->only_in_patches)
      g_ptr_array_add (marked, own);
    own->only_in_patches = TRUE;
  }
  return marked;
}

static void
release (const GPtrArray *marked)
{
  for (guint i = 0; i < marked->len; i++)
    ((MsdagStageInfo *) g_ptr_array_index (marked, i))->only_in_patches = FALSE;
}

static double
find_array_time (const MsdagPlan *plan, const MsdagStage *stage)
{
  return msdag_array_time (stage) * (double) msdag_plan_guess_frames (plan);
}

/* How many of the first kernels can run side by side, on average. */
static double
find_width (const Search *self)
{
  const guint count = self->plan->ir->stages->len;
  g_autofree int *depths = g_new0 (int, count);
  int deepest = 1;

  for (guint id = 0; id < count; id++) {
    const MsdagStage *stage = msdag_plan_stage (self->plan, id);

    for (guint k = 0; k < stage->n_reads; k++)
      depths[id] = MAX (depths[id], depths[stage->reads[k]->source->id]);
    depths[id] += self->kernel_of[id] != NULL;
    deepest = MAX (deepest, depths[id]);
  }
  return fmax ((double) self->kernels->len / deepest, 1);
}

/* What a batch gains if the stage has no kernel. Small kernels leave the GPU partly idle, and those
 * that run side by side share their idle time. */
static double
find_gain (const Search *self, const MsdagStage *stage)
{
  const Choice own = self->kernel_of[stage->id]->choice;
  const gint64 many = MANY_BATCHES * msdag_plan_guess_frames (self->plan);
  const double busy = (own.patch != NULL ? msdag_patch_time (self->plan, own.patch, many)
                                         : msdag_pixel_kernel_time (self->plan, stage, many)) /
      MANY_BATCHES;
  const double side_by_side = CLAMP (floor (own.time / busy), 1, self->width);

  return fmin (own.time, busy + (own.time - busy) / side_by_side);
}

static void
try_registers (Search *self, const MsdagStage *stage)
{
  g_autoptr (GPtrArray) between = g_ptr_array_new (), kernels = g_ptr_array_new ();
  MsdagStageInfo *info = self->plan->info;

  if (!find_readers (self, stage, between, kernels))
    return;

  const double gain = find_gain (self, stage);
  g_autoptr (GPtrArray) marked = confine (self, between);
  info[stage->id].storage = MSDAG_IN_REGISTERS;
  if (try_kernels (
          self, kernels, gain + (1 + kernels->len) * find_array_time (self->plan, stage))) {
    drop_kernel (self, stage);
    return;
  }
  info[stage->id].storage = MSDAG_STORED;
  release (marked);
}

/* Whether a patch needs the first of the stages `between` only where a tile holds it: it computes
 * the others, but for the `caller`. */
static gboolean
stays_in_tile (const MsdagPatch *reading, const GPtrArray *between, const MsdagStage *caller)
{
  for (guint i = caller != NULL; i < between->len; i++) {
    const MsdagPart *part = msdag_patch_find (reading, g_ptr_array_index (between, i));

    if (part == NULL ||
        part->kind !=
            (i == 0                         ? MSDAG_PART_LOADED
                    : part->stage == caller ? MSDAG_PART_CALLED
                                            : MSDAG_PART_COMPUTED))
      return FALSE;
  }
  return TRUE;
}

/* The fastest pair of patches, if it takes less than `time`; otherwise one with no patches. */
static MsdagTile
find_tile (const Search *self, const GPtrArray *between, GPtrArray *fillings, GPtrArray *readings,
    double time)
{
  const MsdagPlan *plan = self->plan;
  const MsdagStage *stage = g_ptr_array_index (between, 0);
  const GPtrArray *readers = self->readers[stage->id];
  MsdagTile best = { NULL };

  for (guint i = 0; i < fillings->len * readings->len; i++) {
    MsdagTile tile = { fillings->pdata[i % fillings->len], readings->pdata[i / fillings->len] };

    if (msdag_patch_find (tile.reading, stage) == NULL && readers->len == 1 && between->len > 1)
      tile.caller = g_ptr_array_index (readers, 0);
    if (stays_in_tile (tile.reading, between, tile.caller) && msdag_tile_lay_out (plan, &tile) &&
        msdag_tile_time (plan, &tile, msdag_plan_guess_frames (plan)) < time) {
      time = msdag_tile_time (plan, &tile, msdag_plan_guess_frames (plan));
      best = tile;
    }
  }
  return best;
}

/* Gives the kernel that patch, which is one of `patches`. */
static void
take_for_a_tile (Kernel *kernel, const MsdagPatch *patch, GPtrArray *patches)
{
  guint place = 0;

  g_ptr_array_find (patches, patch, &place);
  g_free (kernel->choice.patch);
  kernel->choice.patch = g_ptr_array_steal_index (patches, place);
  kernel->has_tile = TRUE;
}

static void
try_tile (Search *self, const MsdagStage *stage)
{
  g_autoptr (GPtrArray) between = g_ptr_array_new (), kernels = g_ptr_array_new ();
  MsdagPlan *plan = self->plan;
  Kernel *own = self->kernel_of[stage->id];

  if (own == NULL || own->has_tile || !find_readers (self, stage, between, kernels) ||
      kernels->len != 1 || ((Kernel *) kernels->pdata[0])->has_tile)
    return;

  Kernel *reader = g_ptr_array_index (kernels, 0);
  g_autoptr (GPtrArray) fillings = list_patches (plan, own->stores, TRUE);
  g_autoptr (GPtrArray) readings = list_patches (plan, reader->stores, TRUE);
  const MsdagTile tile = find_tile (self, between, fillings, readings,
      hypot (find_gain (self, stage), find_array_time (self->plan, stage)) +
          hypot (reader->choice.time, find_array_time (self->plan, stage)));

  if (tile.filling == NULL)
    return;
  take_for_a_tile (own, tile.filling, fillings);
  take_for_a_tile (reader, tile.reading, readings);
  plan->info[stage->id].tile = plan->info[tile.reading->parts[0].stage->id].tile =
      msdag_ir_own (plan->ir, g_memdup2 (&tile, sizeof tile), g_free);
}

static void
search (Search *self)
{
  MsdagPlan *plan = self->plan;
  const guint count = plan->ir->stages->len;

  for (guint id = 0; id < count; id++)
    if (plan->info[id].storage == MSDAG_STORED &&
        msdag_stage_has_lines (msdag_plan_stage (plan, id)))
      choose_alone (self, msdag_plan_stage (plan, id));
  self->width = find_width (self);
  for (guint i = 0; plan->options.fuse && i < plan->ir->outputs->len; i++)
    if (msdag_plan_get_output (plan, i)->spec.n_planes > 1)
      join_planes (self, msdag_plan_get_output (plan, i));
  for (guint id = count; id-- > 0;)
    if (self->kernel_of[id] != NULL && !plan->info[id].needs_array)
      try_registers (self, msdag_plan_stage (plan, id));
  for (guint id = 0; id < count; id++)
    if (!plan->info[id].needs_array)
      try_tile (self, msdag_plan_stage (plan, id));
}

gboolean
msdag_pass_choose_patches (MsdagPlan *plan, GError **error)
{
  if (plan->options.line_buffers)
    return TRUE;

  const guint count = plan->ir->stages->len;
  g_autoptr (GPtrArray) kernels = g_ptr_array_new_with_free_func (kernel_free);
  g_autoptr (GPtrArray) readers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autofree Kernel **kernel_of = g_new0 (Kernel *, count);

  for (guint id = 0; id < count; id++) {
    MsdagStage *stage = msdag_plan_stage (plan, id);

    g_ptr_array_add (readers, g_ptr_array_new ());
    for (guint k = 0; k < stage->n_reads; k++)
      g_ptr_array_add (g_ptr_array_index (readers, stage->reads[k]->source->id), stage);
  }
  search (&(Search){ plan, kernels, kernel_of, (GPtrArray **) readers->pdata });
  for (guint i = 0; i < kernels->len; i++)
    msdag_ir_own (plan->ir, ((Kernel *) g_ptr_array_index (kernels, i))->choice.patch, g_free);
  for (guint id = 0; id < count; id++) {
    MsdagStageInfo *info = &plan->info[id];

    info->patch = kernel_of[id] != NULL ? kernel_of[id]->choice.patch : NULL;
    if (info->tile != NULL && info->tile->filling == info->patch)
      info->storage = MSDAG_IN_A_TILE;
  }
  return TRUE;
}
