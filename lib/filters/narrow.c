/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Between values and the integers that they are made of. */
#include "filters/narrow.h"

MsdagType
msdag_narrow_type (int levels)
{
  return levels <= G_MAXUINT8 ? MSDAG_TYPE_U8
      : levels <= G_MAXUINT16 ? MSDAG_TYPE_U16
                              : MSDAG_TYPE_S32;
}

/* Without a second read, a move neither fills nor blends. */
static gboolean
only_moves (const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_MAP && stage->as.map.moves && stage->n_reads == 1;
}

int
msdag_narrow_levels_at_hand (const MsdagStage *value)
{
  if (value->kind != MSDAG_STAGE_MAP || !value->as.map.selects)
    return value->kind == MSDAG_STAGE_MAP && value->as.map.scales ? value->as.map.levels : 0;

  int levels = -1;
  for (guint k = 0; k < value->n_reads; k++) {
    const MsdagStage *source = value->reads[k]->source;
    const int own =
        source->kind == MSDAG_STAGE_MAP && source->as.map.scales ? source->as.map.levels : 0;

    levels = k == 0 || own == levels ? own : 0;
  }
  return levels;
}

static MsdagStage *
select_levels (const MsdagStage *value)
{
  g_autofree MsdagStage **sources = g_new (MsdagStage *, value->n_reads);

  for (guint k = 0; k < value->n_reads; k++)
    sources[k] = msdag_narrow (value->reads[k]->source).stage;

  MsdagStage *stage = msdag_stage_clone (value);
  for (guint k = 0; k < value->n_reads; k++)
    stage->reads[k]->source = sources[k];
  return stage;
}

static int
count_levels (const MsdagStage *stage)
{
  while (only_moves (stage))
    stage = stage->reads[0]->source;
  return stage->kind == MSDAG_STAGE_MAP
      ? MAX (stage->as.map.levels, msdag_narrow_levels_at_hand (stage))
      : 0;
}

MsdagNarrow
msdag_narrow (MsdagStage *value)
{
  const int levels = count_levels (value);
  const MsdagType type = msdag_narrow_type (levels);
  MsdagStage *stage;

  if (levels == 0 || levels > G_MAXUINT16)
    return (MsdagNarrow){ value, 0 };
  if (value->as.map.selects) {
    stage = select_levels (value);
  } else if (!value->as.map.scales) {
    stage = msdag_stage_map (value, "narrow", "return round_level (in0 () * LEVELS);");
    msdag_stage_define_float (stage, "LEVELS", levels);
  } else if (value->reads[0]->source->type != type) {
    stage = msdag_stage_map (value->reads[0]->source, "narrow", "return in0 ();");
    stage->shape = value->shape;
  } else {
    return (MsdagNarrow){ value->reads[0]->source, levels };
  }
  stage->type = type;
  return (MsdagNarrow){ stage, levels };
}

MsdagStage *
msdag_widen (MsdagNarrow narrow)
{
  if (narrow.levels == 0)
    return narrow.stage;

  MsdagStage *stage =
      msdag_stage_map (narrow.stage, "widen", "return from_level (in0 (), LEVELS);");
  msdag_stage_define_int (stage, "LEVELS", narrow.levels);
  stage->as.map.levels = narrow.levels;
  stage->as.map.scales = TRUE;
  stage->cost = 2;
  return stage;
}

static gboolean
is_copy (const MsdagStage *stage)
{
  return only_moves (stage) && msdag_footprint_is_own_index (stage->reads[0]->t) &&
      msdag_footprint_is_own_index (stage->reads[0]->y) &&
      msdag_footprint_is_own_index (stage->reads[0]->x) &&
      stage->shape.c == stage->reads[0]->source->shape.c;
}

void
msdag_narrow_skip_floats (MsdagStage *stage)
{
  if (stage->kind != MSDAG_STAGE_MAP || stage->as.map.to_levels == 0)
    return;

  const MsdagStage *source = stage->reads[0]->source;
  while (is_copy (source))
    source = source->reads[0]->source;
  if (source->kind != MSDAG_STAGE_MAP || !source->as.map.scales)
    return;

  const MsdagRatio gain = msdag_ratio (stage->as.map.to_levels, source->as.map.levels);
  if (gain.d == 1) {
    stage->code.text = "return in0 () * TIMES;";
    stage->type = msdag_narrow_type (stage->as.map.to_levels);
  } else if (gain.n == 1 && gain.d == msdag_power_of_two (gain.d)) {
    /* Ties go to even, as they do from a float. */
    stage->code.text = "return (in0 () + OVER / 2 - 1 + (in0 () >> SHIFT & 1)) >> SHIFT;";
    stage->type = msdag_narrow_type (stage->as.map.to_levels);
  } else if (gain.n == 1) {
    stage->code.text = "return from_level (in0 (), OVER);";
  } else {
    return;
  }
  stage->reads[0]->source = source->reads[0]->source;
  msdag_stage_define_int (stage, "TIMES", gain.n);
  msdag_stage_define_int (stage, "OVER", gain.d);
  msdag_stage_define_int (stage, "SHIFT", g_bit_nth_msf (gain.d, -1));
}
