/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses each picture kernel's patch. Wherever that is estimated to be faster, it gives the planes
 * of an output one kernel, and moves a stored stage into the registers of those that read it. */
#include "passes/passes.h"
#include "passes/patch.h"
#include "passes/strips.h"

#include <math.h>

#define WIDEST_PATCH 16
#define TALLEST_PATCH 8
/* These keep the pass linear. So many stages would make a step too long in any case. */
#define MOST_STAGES 96
#define MOST_READING_KERNELS 4

typedef struct {
  MsdagPatch *patch; /* NULL for a thread for each pixel */
  double time;
} Choice;

typedef struct {
  GPtrArray *stores; /* MsdagStage */
  Choice choice, trial;
} Kernel;

typedef struct {
  MsdagPlan *plan;
  GPtrArray *kernels;
  Kernel **kernel_of;  /* by stage id; NULL for a stage that cannot have a patch */
  GPtrArray **readers; /* by stage id */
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

/* Where every load is made by a call, a patch only spreads the loads of a warp further apart. */
static gboolean
has_windows (const MsdagPatch *patch)
{
  for (guint i = 0; i < patch->n_parts; i++)
    if (patch->parts[i].has_window && !patch->parts[i].is_stored)
      return TRUE;
  return FALSE;
}

static void
keep_faster (const MsdagPlan *plan, MsdagPatch *patch, Choice *best)
{
  const double time =
      patch != NULL && has_windows (patch) ? msdag_patch_time (plan, patch, 1) : INFINITY;

  if (time < best->time) {
    g_free (best->patch);
    *best = (Choice){ patch, time };
  } else {
    g_free (patch);
  }
}

/* The fastest patch that takes less than `time`, if there is one. */
static Choice
find_patch (const MsdagPlan *plan, const GPtrArray *stores, double time)
{
  const MsdagShape shape = ((const MsdagStage *) g_ptr_array_index (stores, 0))->shape;
  g_autoptr (GPtrArray) stages = g_ptr_array_new ();
  Choice best = { NULL, time };

  for (guint i = 0; i < stores->len; i++)
    collect (plan, g_ptr_array_index (stores, i), stages);
  if (stages->len > MOST_STAGES)
    return best;
  g_ptr_array_sort (stages, compare_falling);
  for (int by_channel = 0; by_channel <= (shape.c > 1); by_channel++) {
    for (int columns = 1; columns <= MIN (WIDEST_PATCH, shape.x); columns *= 2) {
      for (int rows = 1; rows <= MIN (TALLEST_PATCH, shape.y); rows *= 2) {
        const MsdagPatchSize size = { rows, columns, by_channel };
        keep_faster (plan, msdag_patch_new (plan, stores, stages, size), &best);
      }
    }
  }
  return best;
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

  kernel->choice =
      find_patch (self->plan, kernel->stores, msdag_pixel_kernel_time (self->plan, stage));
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

static void
try_registers (Search *self, const MsdagStage *stage)
{
  g_autoptr (GPtrArray) between = g_ptr_array_new (), kernels = g_ptr_array_new ();
  g_autoptr (GPtrArray) marked = g_ptr_array_new ();
  MsdagStageInfo *info = self->plan->info;

  if (!find_readers (self, stage, between, kernels))
    return;
  for (guint i = 0; i < between->len; i++) {
    MsdagStageInfo *own = &info[((const MsdagStage *) g_ptr_array_index (between, i))->id];

    if (!own->only_in_patches)
      g_ptr_array_add (marked, own);
    own->only_in_patches = TRUE;
  }
  info[stage->id].storage = MSDAG_IN_REGISTERS;
  if (try_kernels (self, kernels,
          self->kernel_of[stage->id]->choice.time +
              (1 + kernels->len) * msdag_array_time (stage))) {
    drop_kernel (self, stage);
    return;
  }
  info[stage->id].storage = MSDAG_STORED;
  for (guint i = 0; i < marked->len; i++)
    ((MsdagStageInfo *) g_ptr_array_index (marked, i))->only_in_patches = FALSE;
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
  for (guint i = 0; plan->options.fuse && i < plan->ir->outputs->len; i++)
    if (msdag_plan_get_output (plan, i)->spec.n_planes > 1)
      join_planes (self, msdag_plan_get_output (plan, i));
  for (guint id = count; id-- > 0;)
    if (self->kernel_of[id] != NULL && !plan->info[id].needs_array)
      try_registers (self, msdag_plan_stage (plan, id));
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
  for (guint id = 0; id < count; id++)
    plan->info[id].patch = kernel_of[id] != NULL ? kernel_of[id]->choice.patch : NULL;
  return TRUE;
}
