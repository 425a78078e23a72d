/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A slot's planes and whatever an opaque stage touches hold one batch, but what is read across time
 * lives in a ring. Where a value is needed both ways, it is copied. */
#include "passes/passes.h"

typedef struct {
  MsdagPlan *plan;
  GPtrArray *ordered;
  gboolean *overwritten;
  gboolean *crossed;        /* read across time */
  MsdagStage **ring_copies; /* by the source's id */
} Isolation;

static MsdagStage *
add_copy (Isolation *self, MsdagStage *source, guint clock, const char *role)
{
  MsdagPlan *plan = self->plan;
  MsdagStage *copy = msdag_stage_copy (source, role);

  copy->name = source->name;
  copy->as.map.keep = TRUE;
  msdag_code_parse (copy, NULL);
  plan->info[copy->id] = MSDAG_NO_STAGE_INFO;
  plan->info[copy->id].clock = clock;
  g_ptr_array_add (self->ordered, copy);
  return copy;
}

static gboolean
holds_one_batch (const Isolation *self, const MsdagStage *stage)
{
  return stage->kind == MSDAG_STAGE_PORT || stage->kind == MSDAG_STAGE_FRAME_FACT ||
      stage->kind == MSDAG_STAGE_OPAQUE || stage->kind == MSDAG_STAGE_UPDATED ||
      self->overwritten[stage->id];
}

static gboolean
isolate_read (Isolation *self, MsdagStage *stage, MsdagRead *read, GError **error)
{
  MsdagStage *source = read->source;
  gboolean crosses = msdag_read_crosses_time (self->plan, stage, read);
  gboolean in_ring = self->crossed[source->id] && !holds_one_batch (self, source);
  gboolean in_slot = source->kind == MSDAG_STAGE_PORT || source->kind == MSDAG_STAGE_FRAME_FACT;

  if (crosses && read->writes) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_GRAPH,
        "'%s' cannot be updated in place: the kernel's other arguments become ready later than it "
        "does. Let the kernel write a new array.",
        source->name != NULL ? source->name : source->role);
    return FALSE;
  }
  if (crosses && msdag_stage_chunk (source) > 1) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL, "%s reads the chunks of %s across time",
        stage->role, source->role);
    return FALSE;
  }
  if (crosses && self->ring_copies[source->id] != NULL)
    read->source = self->ring_copies[source->id];
  if (stage->kind == MSDAG_STAGE_OPAQUE && (crosses || in_ring || in_slot))
    read->source = add_copy (self, read->source, self->plan->info[stage->id].clock, "dense_copy");
  return TRUE;
}

/* Returns how many reads there are. */
static guint
find_crossed (Isolation *self)
{
  guint n_reads = 0;

  for (guint id = 0; id < self->plan->ir->stages->len; id++) {
    const MsdagStage *stage = msdag_plan_stage (self->plan, id);
    for (guint k = 0; k < stage->n_reads; k++, n_reads++)
      self->crossed[stage->reads[k]->source->id] |=
          msdag_read_crosses_time (self->plan, stage, stage->reads[k]);
  }
  return n_reads;
}

gboolean
msdag_pass_isolate (MsdagPlan *plan, GError **error)
{
  guint count = plan->ir->stages->len;
  g_autoptr (GPtrArray) ordered = g_ptr_array_new ();
  g_autofree gboolean *overwritten = msdag_plan_find_overwritten (plan);
  g_autofree gboolean *crossed = g_new0 (gboolean, count);
  g_autofree MsdagStage **ring_copies = g_new0 (MsdagStage *, count);
  Isolation self = { plan, ordered, overwritten, crossed, ring_copies };

  guint most_copies = count + find_crossed (&self);
  plan->info = g_renew (MsdagStageInfo, plan->info, count + most_copies);
  for (guint id = 0; id < count; id++) {
    MsdagStage *stage = msdag_plan_stage (plan, id);

    for (guint k = 0; k < stage->n_reads; k++)
      if (!isolate_read (&self, stage, stage->reads[k], error))
        return FALSE;
    g_ptr_array_add (ordered, stage);
    if (crossed[id] && holds_one_batch (&self, stage))
      ring_copies[id] = add_copy (&self, stage, plan->info[id].clock, "history");
  }
  msdag_plan_reorder (plan, g_steal_pointer (&ordered));
  return TRUE;
}
