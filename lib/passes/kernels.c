/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes a kernel for each computed array, and finds what it reads and writes. */
#include "passes/passes.h"
#include "passes/patch.h"
#include "passes/strips.h"

typedef struct {
  MsdagPlan *plan;
  MsdagKernel *kernel;
  guint mark; /* of this kernel, in the two arrays below */
  guint *stage_marks, *array_marks;
} Gathering;

static void
gather_reads (Gathering *self, const MsdagStage *stage)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    MsdagStage *source = stage->reads[k]->source;
    MsdagArray *array = self->plan->info[source->id].array;

    if (array != NULL && stage->reads[k]->writes)
      g_ptr_array_add (self->kernel->writes, array);
    if (array != NULL && self->array_marks[array->id] != self->mark) {
      self->array_marks[array->id] = self->mark;
      g_ptr_array_add (self->kernel->reads, array);
    }
    if (msdag_plan_is_fused (self->plan, source) && self->stage_marks[source->id] != self->mark) {
      self->stage_marks[source->id] = self->mark;
      gather_reads (self, source);
      g_ptr_array_add (self->kernel->fused, source);
      if (!msdag_plan_is_inlined (self->plan, source))
        g_ptr_array_add (self->kernel->windows, source);
    }
  }
}

static gboolean
needs_kernel (const MsdagPlan *plan, const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_OPAQUE ||
      (plan->info[stage->id].storage == MSDAG_STORED && !msdag_plan_shares_kernel (plan, stage));
}

static MsdagKernel *
add_kernel (MsdagPlan *plan, const MsdagStage *stage)
{
  MsdagKernel *kernel = g_new (MsdagKernel, 1);

  *kernel = (MsdagKernel){
    .stage = stage,
    .label = stage->name != NULL ? g_strdup_printf ("%s: %s", stage->name, stage->role)
                                 : g_strdup (stage->role),
    .fused = g_ptr_array_new (),
    .windows = g_ptr_array_new (),
    .reads = g_ptr_array_new (),
    .writes = g_ptr_array_new (),
  };
  g_ptr_array_add (plan->kernels, kernel);
  return kernel;
}

static void
add_store (Gathering *self, const MsdagStage *stage)
{
  MsdagStageInfo *info = &self->plan->info[stage->id];

  if (info->array != NULL)
    g_ptr_array_add (self->kernel->writes, info->array);
  info->kernel = (int) self->plan->kernels->len - 1;
  self->plan->counts |= stage->code.counts;
  gather_reads (self, stage);
}

gboolean
msdag_pass_make_kernels (MsdagPlan *plan, GError **error)
{
  g_autofree guint *stage_marks = g_new0 (guint, plan->ir->stages->len);
  g_autofree guint *array_marks = g_new0 (guint, plan->arrays->len);

  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = msdag_plan_stage (plan, id);
    if (needs_kernel (plan, stage)) {
      Gathering self = { plan, add_kernel (plan, stage), id + 1, stage_marks, array_marks };
      const MsdagPatch *patch = plan->info[id].patch;
      const MsdagCycle *loop = msdag_plan_get_loop (plan, stage);

      for (guint i = 0; loop != NULL && i + 1 < loop->stages->len; i++) {
        const MsdagStage *member = g_ptr_array_index (loop->stages, i);
        if (plan->info[member->id].storage == MSDAG_STORED)
          add_store (&self, member);
      }
      for (guint i = patch != NULL ? patch->n_parts : 1; i-- > 1;)
        if (patch->parts[i].is_stored)
          add_store (&self, patch->parts[i].stage);
      add_store (&self, stage);
      self.kernel->strips = msdag_strips_choose (plan, self.kernel);
    }
  }
  return TRUE;
}
