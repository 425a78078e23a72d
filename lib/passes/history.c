/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps a delayed picture as the input's own bytes, and not as floats.
 *
 * If a picture is a cheap function of one input frame, then the picture from a while ago is that
 * function of the frame from a while ago. So the delay moves down to the input's planes. A stage
 * that reads many frames in a loop, as `average` does, keeps them as levels if they are such. */
#include "filters/narrow.h"
#include "passes/passes.h"
#include "picture/fields.h"

/* In units of a stage's `cost`: about what it takes to store and load three floats. */
#define MOST_COST 40
#define MOST_STAGES 24

static gboolean
is_delay (const MsdagStage *stage)
{
  return msdag_stage_moves_in_time (stage) && stage->reads[0]->t.p == stage->reads[0]->t.q;
}

/* A frame's facts count as a plane. Only their copy outlasts a batch. */
static gboolean
is_plane (const MsdagStage *stage)
{
  while (is_delay (stage))
    stage = stage->reads[0]->source;
  return stage->kind == MSDAG_STAGE_PORT ||
      (stage->kind == MSDAG_STAGE_MAP && stage->n_reads == 1 &&
          stage->reads[0]->source->kind == MSDAG_STAGE_FRAME_FACT);
}

/* Lists the planes and the stages that make `stage`, each after its sources. FALSE if it also
 * depends on something that changes with time, as a param does. */
static gboolean
list_recipe (MsdagStage *stage, int depth, GPtrArray *recipe)
{
  if (stage->kind == MSDAG_STAGE_CONSTANT || stage->kind == MSDAG_STAGE_TABLE ||
      g_ptr_array_find (recipe, stage, NULL))
    return TRUE;
  if (!is_plane (stage)) {
    if (stage->kind != MSDAG_STAGE_MAP || stage->as.map.keep || stage->code.tells_time ||
        stage->code.verbatim != NULL || depth == MOST_STAGES)
      return FALSE;
    for (guint k = 0; k < stage->n_reads; k++)
      if (!msdag_footprint_is_own_index (stage->reads[k]->t) ||
          !list_recipe (stage->reads[k]->source, depth + 1, recipe))
        return FALSE;
  }
  g_ptr_array_add (recipe, stage);
  return recipe->len <= MOST_STAGES;
}

static gboolean
is_worth_repeating (const GPtrArray *recipe, const MsdagStage *result)
{
  gsize bytes = 0;
  double cost = 0;

  for (guint i = 0; i < recipe->len; i++) {
    const MsdagStage *stage = g_ptr_array_index (recipe, i);

    if (is_plane (stage))
      bytes += msdag_stage_item_bytes (stage);
    else
      cost += stage->cost * MAX (stage->shape.c, 1);
  }
  return bytes < msdag_stage_item_bytes (result) && cost <= MOST_COST;
}

static MsdagStage *
delay_plane (const MsdagStage *delay, MsdagStage *plane)
{
  MsdagStage *stage = msdag_stage_clone (delay);

  stage->reads[0]->source = plane;
  stage->shape = plane->shape;
  stage->type = plane->type;
  return stage;
}

static void
move_delay (MsdagStage *delay, const GPtrArray *recipe)
{
  MsdagStage *copies[MOST_STAGES] = { NULL };

  for (guint i = 0; i < recipe->len; i++) {
    MsdagStage *stage = g_ptr_array_index (recipe, i);
    guint place;

    copies[i] = is_plane (stage) ? delay_plane (delay, stage) : msdag_stage_clone (stage);
    for (guint k = 0; !is_plane (stage) && k < stage->n_reads; k++)
      if (g_ptr_array_find ((GPtrArray *) recipe, stage->reads[k]->source, &place))
        copies[i]->reads[k]->source = copies[place];
  }
  delay->code.text = "return in0 ();";
  delay->reads[0]->source = copies[recipe->len - 1];
  delay->reads[0]->t = (MsdagFootprint){ 0 };
}

static void
narrow_delay (MsdagStage *delay)
{
  g_autoptr (GPtrArray) recipe = g_ptr_array_new ();

  if (list_recipe (delay->reads[0]->source, 0, recipe) && recipe->len > 0 &&
      is_worth_repeating (recipe, delay))
    move_delay (delay, recipe);
}

/* Puts from_level () around each access to read k. */
static void
widen_accesses (MsdagStage *stage, guint k, int levels)
{
  MsdagIr *ir = stage->ir;
  const char *widened = msdag_ir_printf (ir, "from_level (\\0, %d)", levels);
  g_autoptr (GRegex) access =
      g_regex_new (msdag_ir_printf (ir, "\\bin%u\\s*(\\((?:[^()]|(?1))*\\))", k), 0, 0, NULL);
  GPtrArray *defines = stage->code.defines;

  stage->code.text = msdag_ir_own (
      ir, g_regex_replace (access, stage->code.text, -1, 0, widened, 0, NULL), g_free);
  for (guint i = 1; i < defines->len; i += 2) {
    g_autofree char *text = defines->pdata[i];
    defines->pdata[i] = g_regex_replace (access, text, -1, 0, widened, 0, NULL);
  }
}

static void
narrow_reads (MsdagStage *stage)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    MsdagRead *read = stage->reads[k];

    if (read->t.hi <= 0)
      continue;

    const MsdagNarrow narrow = msdag_narrow (read->source);
    if (narrow.levels > 0) {
      read->source = narrow.stage;
      widen_accesses (stage, k, narrow.levels);
    }
  }
}

gboolean
msdag_pass_narrow_history (MsdagPlan *plan, GError **error)
{
  const guint count = plan->ir->stages->len;

  if (!plan->options.fuse || msdag_ir_lead (plan->ir)->media != MSDAG_MEDIA_VIDEO)
    return TRUE;
  for (guint id = 0; id < count; id++) {
    MsdagStage *stage = msdag_plan_stage (plan, id);
    MsdagStage *delay = is_delay (stage) ? stage : msdag_picture_detach_last_frame (stage);

    if (delay != NULL)
      narrow_delay (delay);
    else if (stage->kind == MSDAG_STAGE_MAP && !stage->as.map.moves)
      narrow_reads (stage);
  }
  msdag_plan_adopt_stages (plan, count);
  return TRUE;
}
