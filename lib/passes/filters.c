/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Replaces each filter with the stages of an algorithm that suits the device. */
#include "filters/filters.h"
#include "filters/narrow.h"
#include "passes/passes.h"

/* The new stages take the filter's place in the program, ahead of any later update in place. */
static MsdagStage *
expand (MsdagPlan *plan, const MsdagStage *filter, GPtrArray *ordered)
{
  MsdagIr *ir = plan->ir;
  const guint first = ir->stages->len;

  ir->node_name = filter->name;
  MsdagStage *result = msdag_filter_expand (filter, plan->options.line_buffers);
  ir->node_name = NULL;
  for (guint id = first; id < ir->stages->len; id++)
    g_ptr_array_add (ordered, msdag_plan_stage (plan, id));
  return result;
}

gboolean
msdag_pass_expand_filters (MsdagPlan *plan, GError **error)
{
  const guint count = plan->ir->stages->len;
  g_autofree MsdagStage **results = g_new (MsdagStage *, count);
  GPtrArray *ordered = g_ptr_array_sized_new (count);

  for (guint id = 0; id < count; id++) {
    MsdagStage *stage = results[id] = msdag_plan_stage (plan, id);

    if (stage->like != NULL)
      stage->like = results[stage->like->id];
    for (guint k = 0; k < stage->n_reads; k++)
      stage->reads[k]->source = results[stage->reads[k]->source->id];
    msdag_narrow_skip_floats (stage);
    if (stage->kind == MSDAG_STAGE_FILTER)
      results[id] = expand (plan, stage, ordered);
    else
      g_ptr_array_add (ordered, stage);
  }
  msdag_plan_adopt_stages (plan, count);
  msdag_plan_reorder (plan, ordered);
  return TRUE;
}
