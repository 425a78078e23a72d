/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The order of stages, and which of them stay. */
#include "ir/rewrite.h"
#include "passes/passes.h"

void
msdag_plan_reorder (MsdagPlan *plan, GPtrArray *stages)
{
  MsdagStageInfo *info = g_new (MsdagStageInfo, stages->len);

  for (guint id = 0; id < stages->len; id++) {
    MsdagStage *stage = g_ptr_array_index (stages, id);
    info[id] = plan->info[stage->id];
    stage->id = id;
  }
  g_free (plan->info);
  plan->info = info;
  g_ptr_array_unref (plan->ir->stages);
  plan->ir->stages = stages;
}

void
msdag_plan_adopt_stages (MsdagPlan *plan, guint first)
{
  plan->info = g_renew (MsdagStageInfo, plan->info, plan->ir->stages->len);
  for (guint id = first; id < plan->ir->stages->len; id++)
    plan->info[id] = MSDAG_NO_STAGE_INFO;
}

/* Only stages that one operator made out of order recurse, so this stays shallow. */
static void
append_after_sources (MsdagStage *stage, gboolean *seen, GPtrArray *sorted)
{
  if (stage == NULL || seen[stage->id])
    return;
  seen[stage->id] = TRUE;
  append_after_sources (stage->like, seen, sorted);
  for (guint k = 0; k < stage->n_reads; k++)
    append_after_sources (stage->reads[k]->source, seen, sorted);
  g_ptr_array_add (sorted, stage);
}

gboolean
msdag_pass_sort (MsdagPlan *plan, GError **error)
{
  guint count = plan->ir->stages->len;
  g_autofree gboolean *seen = g_new0 (gboolean, count);
  GPtrArray *sorted = g_ptr_array_sized_new (count);

  for (guint id = 0; id < count; id++)
    append_after_sources (msdag_plan_stage (plan, id), seen, sorted);
  msdag_plan_reorder (plan, sorted);
  return TRUE;
}

gboolean
msdag_pass_prune (MsdagPlan *plan, GError **error)
{
  guint count = plan->ir->stages->len;
  g_autofree gboolean *live = g_new0 (gboolean, count);
  GPtrArray *kept = g_ptr_array_new ();

  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    for (int plane = 0; plane < output->spec.n_planes; plane++)
      msdag_stage_mark_sources (output->planes[plane], NULL, live);
  }
  for (guint id = 0; id < count; id++)
    if (live[id])
      g_ptr_array_add (kept, msdag_plan_stage (plan, id));
  msdag_plan_reorder (plan, kept);
  return TRUE;
}

gboolean *
msdag_plan_find_overwritten (const MsdagPlan *plan)
{
  gboolean *overwritten = g_new0 (gboolean, plan->ir->stages->len);

  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = msdag_plan_stage (plan, id);
    for (guint k = 0; k < stage->n_reads; k++)
      if (stage->reads[k]->writes && stage->reads[k]->source->kind != MSDAG_STAGE_STATE)
        overwritten[stage->reads[k]->source->id] = TRUE;
  }
  return overwritten;
}
