/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moving a signal in frequency: shift. */
#include "operators/signal/signal.h"

#include "ir/precision.h"
#include "operators/signal/scan.h"

#include <math.h>

#define CODE "operators/signal/shift.cu"

static const MsdagRecurrence phase_recurrence = { "phase", 1, MSDAG_TYPE_U64, MSDAG_TYPE_U32 };

/* The sample period as the sum of two doubles. */
typedef struct {
  double value, rest;
} Period;

static Period
period_of (const MsdagStage *x)
{
  const MsdagRatio rate = msdag_stage_rate (x);
  const double n = (double) rate.n, d = (double) rate.d;
  return (Period){ d / n, fma (-(d / n), n, d) / n };
}

static MsdagStage *
steady_phase (MsdagStage *x, MsdagStage *hz, Period period)
{
  MsdagStage *state = msdag_stage_new (x->ir, MSDAG_STAGE_STATE, "state", hz);
  state->type = MSDAG_TYPE_U64;
  state->shape.x = 3;

  MsdagStage *line = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, "phase_line", x);
  msdag_stage_read (line, hz)->wide = TRUE;
  msdag_stage_read (line, state)->writes = TRUE;
  line->reads[1]->x = MSDAG_ALL;
  msdag_stage_use (line, MSDAG_SCAN_CODE, "phase_line");
  msdag_stage_define_double (line, "PERIOD", period.value);
  msdag_stage_define_double (line, "PERIOD_REST", period.rest);
  line->type = MSDAG_TYPE_U64;
  line->shape = hz->shape;
  line->shape.x = 2;
  msdag_scan_run_once (line);

  MsdagStage *phase = msdag_stage_map (line, "phase", NULL);
  msdag_stage_use (phase, CODE, "phase");
  phase->reads[0]->x = MSDAG_ALL;
  phase->type = MSDAG_TYPE_U32;
  phase->shape.x = 0;
  phase->cost = 3;
  return phase;
}

/* As float32, a list of frequencies would drift by whole turns within minutes. */
static MsdagStage *
get_frequency (MsdagCall *call)
{
  MsdagStage *hz = msdag_call_stage (call, "hz");
  const MsdagValue *value = msdag_call_value (call, "hz");

  if (call->error)
    return NULL;
  if (value->kind != MSDAG_VALUE_LIST)
    return msdag_precision_widen (hz);
  return msdag_stage_typed_table (call->ir, hz->shape, MSDAG_TYPE_F64, value->list.numbers);
}

static const MsdagValue *
lower_shift (MsdagCall *call)
{
  MsdagStage *x = msdag_call_signal (call, "x");
  MsdagStage *hz = get_frequency (call);
  MsdagStage *stage = msdag_signal_combine (call, x, "hz", hz);
  if (call->error)
    return NULL;
  stage->shape.z = 2;
  if (!msdag_signal_check_size (call, "x", stage->shape))
    return NULL;

  const Period period = period_of (x);
  hz = stage->reads[1]->source;
  stage->reads[1]->source = msdag_stage_has_time (hz)
      ? msdag_scan_build (&phase_recurrence, hz, hz, msdag_stage_constant (call->ir, period.value),
            &period.rest, 1)
      : steady_phase (x, hz, period);
  stage->role = "shift";
  stage->cost = 12;
  msdag_stage_use (stage, CODE, "shift");
  return msdag_value_stage (stage);
}

const MsdagOperator msdag_signal_shift_operators[] = {
  { "shift", "x, hz",
      "Multiplies by exp(2 pi i hz t), which moves the spectrum up by `hz`. That may be any "
      "expression: the phase stays continuous when it changes, and never drifts.",
      "param tune = 1000; shift(in, -tune) | lowpass(500)", lower_shift },
  { NULL },
};
