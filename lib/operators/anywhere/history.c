/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Operators along time. */
#include "operators/anywhere/anywhere.h"

#include "picture/alpha.h"
#include "picture/fields.h"

#define CODE_FILE "operators/anywhere/history.cu"
#define MAX_ITEMS (1 << 30)
/* An average of more items than this adds them up in runs first. */
#define LONGEST_RUN 16

static gboolean
is_from_video (const MsdagStage *stage)
{
  return msdag_ir_lead (stage->ir)->media == MSDAG_MEDIA_VIDEO;
}

static const MsdagValue *
lower_delay (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x"), *stage;
  int k = msdag_call_int (call, "k", 0, MAX_ITEMS);

  if (call->error != NULL)
    return NULL;
  if (k == 0)
    return msdag_value_stage (x);
  stage = msdag_stage_move (msdag_picture_steady_fields (x), "delay",
      is_from_video (x) ? "return in0 (t = t < AGO ? 0 : t - AGO);" : "return in0 (t = t - AGO);");
  stage->reads[0]->t = MSDAG_SPAN (-k, 0);
  stage->as.map.moves = TRUE;
  msdag_stage_define_int (stage, "AGO", k);
  if (is_from_video (x))
    stage->about.picture.delay += msdag_scale_floor (k, x->pace.d, x->pace.n);
  msdag_alpha_follow (stage);
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_decimate (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x");
  int k = msdag_call_int (call, "k", 1, MAX_ITEMS);

  if (call->error != NULL)
    return NULL;
  return msdag_value_stage (
      msdag_stage_at_pace (x, msdag_ratio_multiply (x->pace, msdag_ratio (1, k))));
}

static MsdagRead *
read_runs (MsdagStage *stage, MsdagStage *source, int items, int runs)
{
  MsdagRatio step = msdag_ratio (items, runs);
  MsdagRead *read = msdag_stage_read_across (
      stage, source, MSDAG_SCALED (step.n, step.d, 0, msdag_scale_ceil (items, 1, runs) - 1));

  read->ends_short = TRUE;
  return read;
}

/* Cuts each `items` of the source into `runs` that are as equal as can be, and sums each. The last
 * level, with one run, divides by how many of its `k` items of `counted` there are. */
static MsdagStage *
add_runs (MsdagStage *source, int items, int runs, MsdagStage *counted, int k)
{
  MsdagStage *stage = msdag_stage_new (source->ir, MSDAG_STAGE_MAP, "average", source);

  read_runs (stage, counted, k, runs);
  stage->cost = (double) msdag_scale_ceil (items, 1, runs);
  read_runs (stage, source, items, runs)->runs = stage->cost;
  stage->type = source->type;
  stage->about.precision.grows = source->about.precision.grows && source->type == MSDAG_TYPE_F64;
  msdag_stage_use (stage, CODE_FILE, "sum_run");
  msdag_stage_define (stage, "REAL", msdag_type_name (stage->type));
  msdag_stage_define_int (stage, "ITEMS", items);
  msdag_stage_define_int (stage, "RUNS", runs);
  msdag_stage_define_int (stage, "GROUP", k);
  return stage;
}

static const MsdagValue *
lower_average (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x"), *sums;
  int k = msdag_call_int (call, "k", 1, MAX_ITEMS), items = k;

  if (call->error != NULL)
    return NULL;
  if (k == 1)
    return msdag_value_stage (x);
  sums = x = msdag_picture_steady_fields (x);
  for (int runs; items > LONGEST_RUN; items = runs) {
    runs = msdag_divide_up (items, LONGEST_RUN);
    sums = add_runs (sums, items, runs, sums, items);
  }
  /* To count x itself would keep a whole group of its items in memory. */
  return msdag_value_stage (add_runs (sums, items, 1, sums == x ? x : msdag_stage_ticks (x), k));
}

static const MsdagValue *
lower_ema (MsdagCall *call)
{
  MsdagStage *operands[] = { msdag_call_stream (call, "x"), msdag_call_stage (call, "alpha") };
  MsdagStage *stage;

  if (call->error == NULL && operands[1]->kind == MSDAG_STAGE_CONSTANT)
    msdag_call_number (call, "alpha", 0, 1);
  if (call->error != NULL)
    return NULL;
  if (operands[1]->shape.z != 0)
    return msdag_call_fail (call, "alpha", "alpha must be real, and this one is complex");
  if (!is_from_video (operands[0]))
    return msdag_call_operator (
        call, "_ema_signal", msdag_call_value (call, "x"), msdag_call_value (call, "alpha"), NULL);

  operands[0] = msdag_picture_steady_fields (operands[0]);
  if ((stage = msdag_call_combine (call, "ema", operands, G_N_ELEMENTS (operands))) == NULL)
    return NULL;
  stage->kind = MSDAG_STAGE_SCAN;
  stage->type = MSDAG_TYPE_F32;
  stage->cost = 4;
  msdag_stage_use (stage, CODE_FILE, "ema");
  stage->code.counts = TRUE;
  return msdag_value_stage (stage);
}

static const MsdagValue *
lower_time (MsdagCall *call)
{
  MsdagStage *x = msdag_call_stream (call, "x"), *stage;
  MsdagRatio rate;

  if (call->error != NULL)
    return NULL;
  if (is_from_video (x))
    return msdag_value_stage (msdag_stage_frame_fact (call->ir, 0, MSDAG_FACT_TIME, x->pace));

  rate = msdag_stage_rate (x);
  stage = msdag_stage_new (call->ir, MSDAG_STAGE_MAP, "time", x);
  stage->type = MSDAG_TYPE_F64;
  stage->shape = (MsdagShape){ 0 };
  stage->code.text = "return (double) t / RATE;";
  stage->code.tells_time = TRUE;
  stage->cost = 8;
  stage->about.logarithmic = FALSE;
  stage->about.precision.grows = TRUE;
  msdag_stage_define_double (stage, "RATE", msdag_ratio_value (rate));
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_history_operators[] = {
  { "delay", "x, k=1",
      "x as it was k items ago. Before the start, a signal is zero and video is its first frame.",
      "abs(in - delay(in))", lower_delay },
  { "ema", "x, alpha",
      "The exponential moving average y = y + alpha * (x - y), which starts at the first item. "
      "Where x is not finite, y holds.",
      "ema(in, 0.1)", lower_ema },
  { "average", "x, k",
      "The mean of each k items, at 1/k of the rate. A short group at the end of the stream is "
      "divided by its own count.",
      "average(in, 4)", lower_average },
  { "decimate", "x, k", "Every k-th item, from the first, with no filtering.", "decimate(in, 2)",
      lower_decimate },
  { "time", "x",
      "Seconds from the stream's first item to each item of x, in double precision: by count for "
      "a signal, and by timestamp for video.",
      "in * min(time(in), 1)", lower_time },
  { NULL },
};
