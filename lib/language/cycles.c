/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Refuses the operators that cannot lie inside a cycle. */
#include "ir/cycles.h"
#include "language/evaluator.h"

/* An item of a signal that spans fewer samples is not worth a batch of its own. */
#define SHORTEST_LONE_ITEM 64

static gboolean
needs_a_kernel (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_GROUP || stage->kind == MSDAG_STAGE_OPAQUE ||
      (stage->kind == MSDAG_STAGE_FILTER && stage->as.filter.kind == MSDAG_FILTER_FOURIER);
}

static const char *
find_objection (const MsdagStage *stage, const guint *cycles)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];

    if (cycles[read->source->id] != cycles[stage->id])
      continue;
    if (read->t.p != read->t.q)
      return "changes the rate, and a cycle has one rate; move it before the cycle or after it";
    if (read->t.hi > 0 || read->tail > 0)
      return "waits for later items, which a cycle has not made yet; move it before the cycle or "
             "after it, or write it with previous and delay";
  }
  if (!needs_a_kernel (stage) || msdag_ir_lead (stage->ir)->media == MSDAG_MEDIA_VIDEO ||
      msdag_ratio_value (stage->pace) * SHORTEST_LONE_ITEM <= 1)
    return NULL;
  if (stage->about.framed)
    return "needs a kernel of its own for each frame, and these frames are too close together; "
           "move it before the cycle or after it, or use a hop of at least " G_STRINGIFY (
               SHORTEST_LONE_ITEM) " input samples";
  return "works on many samples at once, and a cycle makes them one by one; move it before the "
         "cycle or after it, or write it with previous, delay and arithmetic";
}

gboolean
msdag_evaluator_check_cycles (MsdagEvaluator *evaluator)
{
  g_autofree guint *cycles = msdag_ir_find_cycles (evaluator->ir, NULL);

  for (guint i = 0; i < evaluator->origins->len; i++) {
    const MsdagOrigin *origin = &g_array_index (evaluator->origins, MsdagOrigin, i);

    for (guint id = origin->first_stage; id < origin->end_stage; id++) {
      const char *objection =
          cycles[id] != 0 ? find_objection (evaluator->ir->stages->pdata[id], cycles) : NULL;

      if (objection != NULL)
        return msdag_place_fail (origin->place, &evaluator->error, MSDAG_ERROR_GRAPH,
            "'%s' is inside a cycle through 'previous', but it %s", origin->name, objection);
    }
  }
  return TRUE;
}
