/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reductions within an item. Each is a tree of maps, whose shape depends on the item's alone. */
#include "operators/anywhere/anywhere.h"

#include "picture/describe.h"

#include <math.h>

/* The first level has its source inlined into each of its reads, so it takes fewer. */
#define FIRST_FAN_IN 8
#define FAN_IN 32
#define LONG_ROW 128

typedef enum {
  SUM,
  MEAN,
  RMS,
  SMALLEST,
  LARGEST,
  PLACE_OF_LARGEST,
} Reduction;

static const Reduction reductions[] = { SUM, MEAN, RMS, SMALLEST, LARGEST, PLACE_OF_LARGEST };

/* Whether a level is large enough to matter, and reads runs that lie wholly inside its source. */
static gboolean
vectorises (const MsdagStage *source, const int *fans)
{
  return source->type == MSDAG_TYPE_F32 && fans[MSDAG_AXIS_X] == 1 && fans[MSDAG_AXIS_C] == 1 &&
      source->shape.n % fans[MSDAG_AXIS_N] == 0 &&
      MAX (source->shape.x, source->shape.n) >= LONG_ROW;
}

/* Rows go first, so that a level is ready as soon as its band of a frame is. */
static MsdagStage *
add_level (MsdagStage *source, guint axes, gboolean is_first)
{
  static const MsdagAxis order[] = { MSDAG_AXIS_Y, MSDAG_AXIS_N, MSDAG_AXIS_X, MSDAG_AXIS_C };
  static const char *const names[] = { "FAN_Y", "FAN_X", "FAN_C", "FAN_N" };
  MsdagStage *level = msdag_stage_map (source, "reduce", NULL);
  MsdagRead *read = level->reads[0];
  int fans[MSDAG_AXIS_Z], taps = 1, fan_in = is_first ? FIRST_FAN_IN : FAN_IN;

  for (guint i = 0; i < G_N_ELEMENTS (order); i++) {
    MsdagAxis axis = order[i];
    int length = source->shape.size[axis];

    fans[axis] = 1;
    if ((axes & 1U << axis) != 0) {
      level->shape.size[axis] = msdag_divide_up (length, fan_in / taps);
      fans[axis] = msdag_divide_up (length, level->shape.size[axis]);
    }
    taps *= fans[axis];
    msdag_stage_define_int (level, names[axis], fans[axis]);
  }
  read->y = MSDAG_SCALED (fans[MSDAG_AXIS_Y], 1, 0, fans[MSDAG_AXIS_Y] - 1);
  read->x = fans[MSDAG_AXIS_X] > 1 ? MSDAG_ALL : MSDAG_SPAN (0, 0);
  read->runs = taps;
  level->cost = taps;
  msdag_stage_define (level, "UNROLLING",
      is_first && vectorises (source, fans) ? "UNROLL" : "REDUCE_UNROLL_ON_GPU");
  msdag_stage_use (level, MSDAG_REDUCE_FILE, "reduce");
  return level;
}

/* The root has the reduced axes at length 1. Sums are float64 past the first level. */
static MsdagStage *
build_tree (MsdagStage *level, guint axes, Reduction reduction)
{
  gboolean adds = reduction <= RMS;

  for (int depth = 0; msdag_shape_count_along (level->shape, axes) > 1; depth++) {
    MsdagType type = adds && depth > 0 ? MSDAG_TYPE_F64 : level->type;

    level->as.map.keep |= depth > 0;
    level = add_level (level, axes, depth == 0);
    level->type = type;
    msdag_stage_define (level, "ELEMENT", msdag_type_name (type));
    msdag_stage_define (level, "JOIN",
        adds                        ? "REDUCE_SUM"
            : reduction == SMALLEST ? "REDUCE_MIN"
                                    : "REDUCE_MAX");
  }
  return level;
}

static MsdagStage *
add_ranks (MsdagStage *x, guint axes)
{
  static const char *const names[] = { "STEP_Y", "STEP_X", "STEP_C", "STEP_N" };
  MsdagStage *ranks = msdag_stage_map (x, "rank", NULL);
  gint64 step = 1;

  for (int axis = MSDAG_AXIS_N; axis >= 0; axis--) {
    gboolean reduced = (axes & 1U << axis) != 0;

    msdag_stage_define_int (ranks, names[axis], reduced ? step : 0);
    step *= reduced ? x->shape.size[axis] : 1;
  }
  ranks->type = MSDAG_TYPE_U64;
  ranks->cost = 6;
  msdag_stage_use (ranks, MSDAG_REDUCE_FILE, "rank");
  return ranks;
}

static MsdagStage *
finish (MsdagStage *root, guint axes, Reduction reduction, gint64 count)
{
  MsdagStage *stage = msdag_stage_map (root, "reduced", "return in0 ();");

  if (reduction == MEAN)
    stage->code.text = "return in0 () / ELEMENTS;";
  else if (reduction == RMS)
    stage->code.text = "return sqrt (in0 () / ELEMENTS);";
  else if (reduction == PLACE_OF_LARGEST)
    stage->code.text = "return ~(u32) in0 ();";
  if (reduction == PLACE_OF_LARGEST)
    stage->type = msdag_type_for_places (count);
  msdag_stage_define_int (stage, "ELEMENTS", count);
  stage->reads[0]->wide = TRUE;
  stage->cost = reduction == MEAN || reduction == RMS ? 12 : 1;
  stage->about.picture.bayer = NULL;
  if (axes & MSDAG_PICTURE_AXES)
    msdag_describe_nothing (stage);
  for (int axis = 0; axis < MSDAG_AXIS_Z; axis++)
    if (axis != MSDAG_AXIS_C && (axes & 1U << axis) != 0)
      stage->shape.size[axis] = 0;
  return stage;
}

static double
reduce_list (const MsdagList *list, Reduction reduction)
{
  gsize length = msdag_list_length (list), smallest = 0, largest = 0;
  const double *numbers = list->numbers;
  double sum = 0, squares = 0;

  for (gsize i = 0; i < length; i++) {
    sum += numbers[i];
    squares += numbers[i] * numbers[i];
    if (!isnan (numbers[largest]) && !(numbers[i] <= numbers[largest]))
      largest = i;
    if (!isnan (numbers[smallest]) && !(numbers[i] >= numbers[smallest]))
      smallest = i;
  }
  return (const double[]){
    [SUM] = sum,
    [MEAN] = sum / (double) length,
    [RMS] = sqrt (squares / (double) length),
    [SMALLEST] = numbers[smallest],
    [LARGEST] = numbers[largest],
    [PLACE_OF_LARGEST] = (double) largest,
  }[reduction];
}

static const MsdagValue *
lower_reduction (MsdagCall *call)
{
  Reduction reduction = *(const Reduction *) call->op->data;
  const MsdagValue *value = msdag_call_value (call, "x");
  gboolean named = msdag_call_value (call, "over") != NULL;
  MsdagStage *x;
  guint axes;

  if (value != NULL && value->kind == MSDAG_VALUE_LIST && value->list.rank < 3 && !named)
    return msdag_value_number (call->ir, reduce_list (&value->list, reduction));
  x = msdag_call_stage (call, "x");
  if (reduction >= SMALLEST)
    x = msdag_call_real (call, x);
  if (call->error != NULL)
    return NULL;
  axes = named ? msdag_call_axes (call, x->shape) : msdag_call_default_axes (call, x);
  if (reduction == RMS)
    value = msdag_call_operator (call, "power", msdag_value_stage (x), NULL);
  if (call->error != NULL)
    return NULL;

  if (reduction == RMS)
    x = value->stage;
  else if (reduction == PLACE_OF_LARGEST)
    x = add_ranks (x, axes);
  return msdag_value_stage (finish (
      build_tree (x, axes, reduction), axes, reduction, msdag_shape_count_along (x->shape, axes)));
}

const MsdagOperator msdag_reduction_operators[] = {
  { "sum", "x, over=...",
      "The sum over every axis but c, or over those named, as in over='x' or over='yxc'. The axes "
      "go, but c stays, at length 1. Of a constant list, the sum of all its numbers.",
      "report bright = sum(luma(in) > 0.9)", lower_reduction, &reductions[SUM] },
  { "mean", "x, over=...", "The mean, over the same axes as sum.", "in - mean(in) + 0.5",
      lower_reduction, &reductions[MEAN] },
  { "rms", "x, over=...", "The root of the mean squared magnitude, over the same axes as sum.",
      "report level = rms(frames(in, 4800))", lower_reduction, &reductions[RMS] },
  { "amin", "x, over=...", "The smallest element, over the same axes as sum; NaN if any is.",
      "in - amin(in)", lower_reduction, &reductions[SMALLEST] },
  { "amax", "x, over=...", "The largest element, over the same axes as sum; NaN if any is.",
      "in / amax(in)", lower_reduction, &reductions[LARGEST] },
  { "argmax", "x, over=...",
      "The place of the first largest element, over the same axes as sum. Several axes count as "
      "one, so in an image it is y * width + x.",
      "report peak = in | frames(1024) | rfft | abs | argmax", lower_reduction,
      &reductions[PLACE_OF_LARGEST] },
  { NULL },
};
