/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Holds what a graph makes within the stated limits. */
#include "language/evaluator.h"

#include <string.h>

#define MAX_CONSTANTS 16000000
#define MAX_KERNEL_BYTES (16 << 20)
/* No operator makes this many stages for a node, but `luma` repeats every move before it. */
#define MAX_STAGES (20 * MSDAG_MAX_NODES)
/* A loaded map may be as large as a frame, and is worked on a few times. */
#define USES_OF_A_FILE 16
/* The limit on nodes is enough for filters up to this size. */
#define SMALL_RADIUS 15

gboolean
msdag_evaluator_add_constants (MsdagEvaluator *evaluator, gint64 count, MsdagPlace place)
{
  evaluator->constants += count;
  return evaluator->constants <= MAX_CONSTANTS ||
      msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_LIMIT,
          "the graph is over the limit of 16 million numbers in lists and tables");
}

static gboolean
reject_shape (MsdagEvaluator *evaluator, MsdagShape shape, const char *limit, MsdagPlace place)
{
  g_autofree char *text = msdag_shape_to_string (shape);

  return msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_LIMIT,
      "this makes items of (%s), which is over the limit of %s", text, limit);
}

static gboolean
admit_stage (MsdagEvaluator *evaluator, const MsdagStage *stage, MsdagPlace place)
{
  gint64 elements = msdag_shape_elements (stage->shape);

  evaluator->kernel_bytes += stage->code.verbatim ? strlen (stage->code.verbatim) : 0;
  if (evaluator->kernel_bytes > MAX_KERNEL_BYTES)
    return msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_LIMIT,
        "the calls of portable kernels are over the limit of 16 MiB of code in all");
  if (elements > MSDAG_MAX_ITEM_ELEMENTS)
    return reject_shape (evaluator, stage->shape, "2^30 elements in an item", place);
  /* Its weights are made later, when it is given an algorithm. */
  if (stage->kind == MSDAG_STAGE_FILTER && stage->as.filter.radius > SMALL_RADIUS)
    return msdag_evaluator_add_constants (evaluator, 2 * stage->as.filter.radius + 1, place);
  return stage->kind != MSDAG_STAGE_TABLE ||
      msdag_evaluator_add_constants (evaluator, elements, place);
}

gboolean
msdag_evaluator_admit (
    MsdagEvaluator *evaluator, const MsdagOperator *op, const MsdagValue *value, MsdagPlace place)
{
  const GPtrArray *stages = evaluator->ir->stages;
  const MsdagStage *stage = value->regions != NULL ? value->regions->stage : value->stage;

  if (stage && msdag_stage_has_time (stage) &&
      MAX (stage->shape.y, stage->shape.x) > MSDAG_MAX_FRAME_SIDE)
    return reject_shape (evaluator, stage->shape, "16,384 by 16,384 for a frame", place);
  if (stage && op->reads_files)
    evaluator->constants -= USES_OF_A_FILE * msdag_shape_elements (stage->shape);
  while (evaluator->counted_stages < stages->len)
    if (!admit_stage (evaluator, stages->pdata[evaluator->counted_stages++], place))
      return FALSE;
  if (value->kind == MSDAG_VALUE_LIST)
    return msdag_evaluator_add_constants (evaluator,
        (gint64) msdag_list_length (&value->list) * (op->reads_files ? -USES_OF_A_FILE : 1), place);
  if (stage && evaluator->operators_running == 0 &&
      (++evaluator->nodes > MSDAG_MAX_NODES || stages->len > MAX_STAGES))
    return msdag_place_fail (place, &evaluator->error, MSDAG_ERROR_LIMIT, MSDAG_TOO_MANY_NODES);
  return TRUE;
}
