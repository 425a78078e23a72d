/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where reads can leave their source, and so need clamping. */
#include "codegen/writer.h"
#include "passes/ready.h"

static void
narrow (MsdagInterior *interior, const MsdagStage *source, MsdagInterior inside, MsdagFootprint f)
{
  /* Such a read is always clamped, but lands anywhere in its source. */
  if (f.all || f.p <= 0) {
    if (inside.begin > 0 || inside.end < source->shape.x)
      interior->end = 0;
    return;
  }
  gint64 begin = msdag_scale_ceil (inside.begin - f.lo, f.q, f.p);
  gint64 end = msdag_footprint_ready (f, inside.end);

  interior->begin = (int) CLAMP (begin, interior->begin, G_MAXINT / 2);
  interior->end = (int) MIN (end, interior->end);
  if ((f.p == 1 && f.q == 2) || (f.p == f.q && inside.step == 2))
    interior->step = 2;
}

MsdagInterior *
msdag_find_interiors (const MsdagPlan *plan)
{
  MsdagInterior *interiors = g_new0 (MsdagInterior, plan->ir->stages->len);

  for (guint id = 0; id < plan->ir->stages->len; id++) {
    const MsdagStage *stage = g_ptr_array_index (plan->ir->stages, id);

    interiors[id] = (MsdagInterior){ 0, MAX (stage->shape.x, 1), 1 };
    for (guint k = 0; k < stage->n_reads; k++) {
      const MsdagStage *source = stage->reads[k]->source;
      MsdagInterior inside = { 0, MAX (source->shape.x, 1), 1 };

      /* A window has columns beyond the frame. */
      if (msdag_plan_is_in_window (plan, source) && !stage->as.map.own_border)
        inside = (MsdagInterior){ -G_MAXINT / 2, G_MAXINT / 2, 1 };
      if (msdag_plan_is_inlined (plan, source))
        inside = interiors[source->id];
      /* A source one pixel wide is read at 0 from everywhere. */
      narrow (&interiors[id], source, inside,
          source->shape.x > 1 ? msdag_footprint_complete (stage->reads[k]->x) : MSDAG_ALL);
      if (inside.end <= inside.begin)
        interiors[id].end = 0;
    }
  }
  return interiors;
}
