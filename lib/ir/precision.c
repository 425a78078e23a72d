/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Builds the float64 form of a value. Whichever form nothing reads is pruned. */
#include "ir/precision.h"

void
msdag_precision_follow (MsdagStage *stage)
{
  MsdagPrecision *own = &stage->about.precision;

  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagPrecision *other = &stage->reads[k]->source->about.precision;

    own->grows |= other->grows;
    own->rounded |= stage->type == MSDAG_TYPE_F32 && (other->rounded || other->grows);
  }
}

void
msdag_precision_compute_wide (MsdagStage *stage)
{
  msdag_stage_define (stage, "REAL", "double");
  for (guint k = 0; k < stage->n_reads; k++)
    stage->reads[k]->wide = TRUE;
}

MsdagStage *
msdag_precision_widen (MsdagStage *stage)
{
  MsdagPrecision *own = &stage->about.precision;

  if (!own->rounded)
    return stage;
  if (own->widened != NULL)
    return own->widened;

  g_autofree MsdagStage **sources = g_new (MsdagStage *, stage->n_reads);
  for (guint k = 0; k < stage->n_reads; k++)
    sources[k] = msdag_precision_widen (stage->reads[k]->source);

  MsdagStage *wide = own->widened = msdag_stage_clone (stage);
  for (guint k = 0; k < stage->n_reads; k++)
    wide->reads[k]->source = sources[k];
  wide->type = MSDAG_TYPE_F64;
  wide->about.precision.rounded = FALSE;
  msdag_precision_compute_wide (wide);
  return wide;
}
