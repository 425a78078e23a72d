/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds a value again from another source. */
#include "ir/rewrite.h"

static gboolean
is_move (const MsdagStage *stage)
{
  return stage->about.input == NULL && stage->kind == MSDAG_STAGE_MAP && stage->as.map.moves;
}

MsdagGraphInput *
msdag_stage_find_moved_input (const MsdagStage *value)
{
  while (is_move (value))
    value = value->reads[0]->source;
  return value->about.input;
}

MsdagStage *
msdag_stage_repeat_moves (
    const MsdagStage *value, MsdagStage *start, MsdagPixelFunction *function, gconstpointer data)
{
  g_autoptr (GPtrArray) moves = g_ptr_array_new ();
  MsdagStage *result = start;

  for (; is_move (value); value = value->reads[0]->source)
    g_ptr_array_add (moves, (gpointer) value);
  for (guint i = moves->len; i-- > 0;) {
    MsdagStage *move = msdag_stage_clone (g_ptr_array_index (moves, i));

    move->shape.c = start->shape.c;
    move->reads[0]->source = result;
    if (!move->reads[0]->may_end_first)
      move->like = result;
    if (msdag_stage_has_fill (move))
      move->reads[1]->source = function (move->reads[1]->source, data);
    result = move;
  }
  return result;
}

static gboolean
can_be_cloned (const MsdagStage *stage, guint k)
{
  if (stage->kind == MSDAG_STAGE_FILTER)
    return stage->as.filter.kind != MSDAG_FILTER_FOURIER;
  return stage->kind == MSDAG_STAGE_GROUP ? !stage->as.group.runs_once
                                          : msdag_stage_has_code (stage);
}

static gboolean
is_pointwise (const MsdagStage *stage, guint k)
{
  const MsdagRead *read = stage->reads[k];

  return can_be_cloned (stage, k) &&
      (is_move (stage) ||
          (msdag_footprint_is_own_index (read->y) && msdag_footprint_is_own_index (read->x)));
}

static void
reach (const MsdagStage *stage, gboolean *reached, GPtrArray *waiting)
{
  if (!reached[stage->id])
    g_ptr_array_add (waiting, (gpointer) stage);
  reached[stage->id] = TRUE;
}

/* A graph may be too deep for recursion. */
void
msdag_stage_mark_sources (const MsdagStage *value, MsdagReadTest *follows, gboolean *reached)
{
  g_autoptr (GPtrArray) waiting = g_ptr_array_new ();

  reach (value, reached, waiting);
  while (waiting->len > 0) {
    const MsdagStage *stage = g_ptr_array_steal_index (waiting, waiting->len - 1);

    if (stage->kind == MSDAG_STAGE_CARRIED)
      reach (stage->as.carried.next, reached, waiting);
    for (guint k = 0; k < stage->n_reads; k++)
      if (follows == NULL || follows (stage, k))
        reach (stage->reads[k]->source, reached, waiting);
  }
}

static gboolean *
find_sources (const MsdagStage *value, MsdagReadTest *follows)
{
  gboolean *reached = g_new0 (gboolean, value->ir->stages->len);

  msdag_stage_mark_sources (value, follows, reached);
  return reached;
}

gboolean
msdag_stage_is_pointwise_of (const MsdagStage *value, const MsdagStage *source)
{
  g_autofree gboolean *reached = find_sources (value, is_pointwise);
  return reached[source->id];
}

/* `results` has, by id, what each stage has become, or NULL. This recurses only among stages that
 * one operator made out of order. */
static MsdagStage *
substitute (MsdagStage *stage, MsdagStage **results)
{
  if (results[stage->id] != NULL)
    return results[stage->id];

  MsdagStage *result = stage;
  for (guint k = 0; k < stage->n_reads && can_be_cloned (stage, k); k++) {
    MsdagStage *source = substitute (stage->reads[k]->source, results);
    if (source == stage->reads[k]->source)
      continue;
    if (result == stage)
      result = msdag_stage_clone (stage);
    result->reads[k]->source = source;
  }
  return results[stage->id] = result;
}

static gboolean
is_carried (const GPtrArray *stages, guint id)
{
  return ((const MsdagStage *) g_ptr_array_index (stages, id))->kind == MSDAG_STAGE_CARRIED;
}

MsdagStage *
msdag_stage_substitute (MsdagStage *value, const MsdagStage *from, MsdagStage *to)
{
  const GPtrArray *stages = value->ir->stages;
  const guint count = stages->len;
  g_autofree gboolean *reached = find_sources (value, can_be_cloned);
  g_autofree MsdagStage **results = g_new0 (MsdagStage *, count);

  /* A clone comes last in the program, so it would see what a later kernel did in place. */
  for (guint id = 0; id < count; id++) {
    const MsdagStage *stage = g_ptr_array_index (stages, id);
    const MsdagStage *array = stage->kind == MSDAG_STAGE_UPDATED ? stage->reads[1]->source : NULL;
    if (array != NULL && reached[array->id])
      return value;
  }
  results[from->id] = to;
  /* A cycle gets a state of its own. */
  for (guint id = 0; id < count; id++)
    if (reached[id] && is_carried (stages, id))
      results[id] = msdag_stage_clone (g_ptr_array_index (stages, id));
  for (guint id = 0; id < count; id++)
    if (reached[id])
      substitute (g_ptr_array_index (stages, id), results);
  for (guint id = 0; id < count; id++)
    if (reached[id] && is_carried (stages, id))
      results[id]->as.carried.next = results[results[id]->as.carried.next->id];
  return substitute (value, results);
}
