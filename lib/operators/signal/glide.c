/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds sections whose settings are params; glide.cu has their code. */
#include "operators/signal/glide.h"

#include "ir/precision.h"
#include "operators/signal/scan.h"

#include <math.h>

#define CODE "operators/signal/glide.cu"
#define SETTING_NUMBERS 5
#define RAMP_NUMBERS 17
#define RAMP_SECONDS 0.02
#define SHORTEST_RAMP 16

static const MsdagRecurrence recurrences[] = {
  { "varying", 6, MSDAG_TYPE_F64, MSDAG_TYPE_F32 },
  { "varying_steady", 9, MSDAG_TYPE_F64, MSDAG_TYPE_F32 },
};

static MsdagStage *
new_setting (const char *role, MsdagStage *const *sources, int count)
{
  MsdagStage *setting = msdag_stage_new (sources[0]->ir, MSDAG_STAGE_MAP, role, NULL);

  for (int i = 0; i < count; i++)
    msdag_stage_read (setting, sources[i])->wide = TRUE;
  msdag_stage_use (setting, CODE, role);
  setting->type = MSDAG_TYPE_F64;
  setting->shape.c = SETTING_NUMBERS;
  return setting;
}

static MsdagStage *
build_ramp (MsdagStage *x, MsdagStage *setting)
{
  const double length = ceil (RAMP_SECONDS * msdag_ratio_value (msdag_stage_rate (x)));
  MsdagStage *state = msdag_stage_new (x->ir, MSDAG_STAGE_STATE, "state", NULL);
  MsdagStage *ramp = msdag_stage_new (x->ir, MSDAG_STAGE_GROUP, "ramp", x);

  state->type = ramp->type = MSDAG_TYPE_F64;
  state->shape = ramp->shape = (MsdagShape){ .x = RAMP_NUMBERS };
  msdag_stage_read (ramp, setting)->wide = TRUE;
  MsdagRead *kept = msdag_stage_read (ramp, state);
  kept->wide = kept->writes = TRUE;
  kept->x = MSDAG_ALL;
  msdag_stage_use (ramp, CODE, "ramp");
  msdag_stage_define_double (ramp, "PACE", 1 / fmax (length, SHORTEST_RAMP));
  ramp->code.counts = TRUE;
  msdag_scan_run_once (ramp);
  return ramp;
}

/* `form` is the macro in glide.cu that knows what the setting means. */
static MsdagStage *
build_section (MsdagStage *x, MsdagStage *setting, const char *form, gboolean steady)
{
  MsdagStage *ramp = build_ramp (x, setting);
  MsdagStage *age = msdag_stage_map_from (ramp, CODE, "ramp_age");

  age->type = MSDAG_TYPE_F64;
  age->shape.x = 0;
  age->reads[0]->x = MSDAG_ALL;
  age->reads[0]->wide = age->code.tells_time = TRUE;

  MsdagStage *result = msdag_scan_build_varying (
      &recurrences[steady], x, msdag_precision_widen (x), age, ramp, form);
  result->about.precision.rounded = TRUE;
  return result;
}

MsdagStage *
msdag_glide_build_tuned (MsdagStage *x, const MsdagPrototype *prototype, MsdagStage *hz,
    MsdagStage *q, MsdagStage *gain, gboolean steady)
{
  MsdagStage *table = msdag_stage_typed_table (x->ir, (MsdagShape){ .c = 2, .n = SETTING_NUMBERS },
      MSDAG_TYPE_F64, msdag_ir_own (x->ir, g_memdup2 (prototype, sizeof *prototype), g_free));
  MsdagStage *setting = new_setting ("tuned_setting", (MsdagStage *[]){ hz, q, gain, table }, 4);

  msdag_stage_define_double (setting, "RATE", msdag_ratio_value (msdag_stage_rate (x)));
  msdag_stage_define_double (setting, "MIN_Q", MSDAG_MIN_Q);
  msdag_stage_define_double (setting, "MAX_Q", MSDAG_MAX_Q);
  msdag_stage_define_double (setting, "MAX_GAIN", MSDAG_MAX_GAIN);
  msdag_stage_define_double (setting, "NEPERS", G_LN10 / 20);
  return build_section (x, setting, "GLIDE_TUNED", steady);
}

MsdagStage *
msdag_glide_build_written (MsdagStage *x, MsdagStage *const coefficients[6], gboolean steady)
{
  return build_section (
      x, new_setting ("written_setting", coefficients, 6), "GLIDE_WRITTEN", steady);
}
