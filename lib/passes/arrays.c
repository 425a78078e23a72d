/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives each stage its array, or its place in the header. */
#include "passes/passes.h"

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

static MsdagArrayKind
choose_kind (const MsdagPlan *plan, const MsdagStage *stage)
{
  const MsdagStageInfo *info = &plan->info[stage->id];
  const gboolean in_loop = msdag_plan_get_loop (plan, stage) != NULL;

  if (info->is_carried)
    return in_loop ? MSDAG_ARRAY_STATE : MSDAG_ARRAY_RING;
  return info->crossed || (stage->kind == MSDAG_STAGE_SCAN && !in_loop) ? MSDAG_ARRAY_RING
                                                                        : MSDAG_ARRAY_BATCH;
}

static MsdagArray *
add_computed_array (MsdagPlan *plan, const MsdagStage *stage)
{
  MsdagArray *array = add_array (plan, stage, choose_kind (plan, stage));

  array->planar_rows = msdag_plan_has_planar_rows (plan, stage);
  return array;
}

static void
add_input_array (MsdagPlan *plan, const MsdagStage *stage)
{
  MsdagArray *array = add_array (plan, stage, MSDAG_ARRAY_INPUT);

  array->port = stage->as.port.input;
  array->plane = stage->as.port.plane;
  plan->inputs[array->port].uploads[array->plane] = TRUE;
}

static void
add_output_arrays (MsdagPlan *plan)
{
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    for (int plane = 0; plane < output->spec.n_planes; plane++) {
      MsdagArray *array = add_array (plan, output->planes[plane], MSDAG_ARRAY_OUTPUT);
      array->port = i;
      array->plane = plane;
    }
  }
}

static void
give_place (MsdagPlan *plan, const MsdagStage *stage)
{
  MsdagStageInfo *info = &plan->info[stage->id];

  switch (stage->kind) {
    case MSDAG_STAGE_MAP:
    case MSDAG_STAGE_GROUP:
    case MSDAG_STAGE_SCAN:
      if (info->array == NULL && info->storage == MSDAG_STORED)
        add_computed_array (plan, stage);
      break;
    case MSDAG_STAGE_OPAQUE:
      if (!stage->as.opaque.no_array)
        add_array (plan, stage, MSDAG_ARRAY_BATCH);
      break;
    case MSDAG_STAGE_UPDATED:
      info->array = plan->info[stage->reads[1]->source->id].array;
      break;
    case MSDAG_STAGE_CARRIED:
      info->array = add_computed_array (plan, stage->as.carried.next);
      break;
    case MSDAG_STAGE_PORT:
      add_input_array (plan, stage);
      break;
    case MSDAG_STAGE_TABLE:
      add_array (plan, stage, MSDAG_ARRAY_TABLE);
      break;
    case MSDAG_STAGE_STATE:
      add_array (plan, stage, MSDAG_ARRAY_STATE);
      break;
    case MSDAG_STAGE_FRAME_FACT:
      plan->frame_facts |= 1U << stage->as.fact.kind;
      break;
    case MSDAG_STAGE_PARAM:
    case MSDAG_STAGE_UNIFORM:
      info->uniform = (int) plan->n_uniforms++;
      break;
    case MSDAG_STAGE_CONSTANT:
    case MSDAG_STAGE_FILTER:
      break;
  }
}

gboolean
msdag_pass_make_arrays (MsdagPlan *plan, GError **error)
{
  add_output_arrays (plan);
  for (guint id = 0; id < plan->ir->stages->len; id++)
    give_place (plan, msdag_plan_stage (plan, id));
  return TRUE;
}
