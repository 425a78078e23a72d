/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves a threshold from a magnitude to its square. */
#include "operators/anywhere/threshold.h"

#include <math.h>

/* Between these, no square that matters overflows or loses digits. */
#define LOWEST 1e-9
#define HIGHEST 1e9

static gboolean
is_magnitude (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_MAP && stage->type == MSDAG_TYPE_F32 &&
      !stage->about.precision.grows && strstr (stage->code.text, "return MAGNITUDE (") != NULL;
}

/* The least float whose rounded root is at least `root`. */
static float
find_least_square (float root)
{
  float square = root * root;

  while (sqrtf (square) >= root)
    square = nextafterf (square, 0);
  while (sqrtf (square) < root)
    square = nextafterf (square, INFINITY);
  return square;
}

void
msdag_threshold_skip_root (MsdagStage *comparison, gboolean equal_is_less)
{
  const MsdagStage *magnitude = comparison->reads[0]->source, *limit = comparison->reads[1]->source;

  if (comparison->type != MSDAG_TYPE_F32 || comparison->reads[1]->wide ||
      !is_magnitude (magnitude) || limit->kind != MSDAG_STAGE_CONSTANT ||
      !(limit->as.constant >= LOWEST && limit->as.constant <= HIGHEST))
    return;

  const float root = (float) limit->as.constant;
  MsdagStage *square = comparison->reads[0]->source = msdag_stage_clone (magnitude);

  msdag_stage_define (square, "MAGNITUDE", "SUM_OF_SQUARES");
  square->role = "sum_of_squares";
  square->cost = 3;
  comparison->reads[1]->source = msdag_stage_constant (comparison->ir,
      equal_is_less ? nextafterf (find_least_square (nextafterf (root, INFINITY)), 0)
                    : find_least_square (root));
}
