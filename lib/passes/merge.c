/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Merges stages that compute the same thing. */
#include "passes/passes.h"

#define APPEND(key, field) g_byte_array_append (key, (const guint8 *) &(field), sizeof (field))

static void
append_footprint (GByteArray *key, MsdagFootprint f)
{
  const gint64 terms[] = { f.p, f.q, f.lo, f.hi, f.all };
  APPEND (key, terms);
}

/* Equal for stages that compute the same elements in the same way. Names, costs and descriptions
 * do not count. */
static GBytes *
identity_of (const MsdagPlan *plan, const MsdagStage *stage)
{
  GByteArray *key = g_byte_array_new ();
  const guint common[] = { stage->kind, stage->type, plan->info[stage->id].clock, stage->n_reads };
  const guintptr cycle = (guintptr) plan->info[stage->id].cycle;

  APPEND (key, common);
  APPEND (key, cycle);
  APPEND (key, stage->shape);
  APPEND (key, stage->as);
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    const gint64 how[] = { read->source->id, read->wide, read->ends_short, read->tail };
    APPEND (key, how);
    append_footprint (key, read->t);
    append_footprint (key, read->y);
    append_footprint (key, read->x);
  }
  if (stage->code.parsed != NULL)
    g_byte_array_append (
        key, (const guint8 *) stage->code.parsed->text, strlen (stage->code.parsed->text));
  return g_byte_array_free_to_bytes (key);
}

/* By id, the stages whose array must stay their own. */
static gboolean *
find_unique (const MsdagPlan *plan)
{
  gboolean *unique = msdag_plan_find_overwritten (plan);

  for (guint id = 0; id < plan->ir->stages->len; id++)
    unique[id] |= msdag_plan_stage (plan, id)->kind == MSDAG_STAGE_STATE;
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    for (int plane = 0; plane < output->spec.n_planes; plane++)
      unique[output->planes[plane]->id] = TRUE;
  }
  return unique;
}

gboolean
msdag_pass_merge (MsdagPlan *plan, GError **error)
{
  guint count = plan->ir->stages->len;
  g_autofree gboolean *unique = find_unique (plan);
  g_autofree MsdagStage **first = g_new (MsdagStage *, count);
  g_autoptr (GHashTable) known =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);

  for (guint id = 0; id < count; id++) {
    MsdagStage *stage = first[id] = msdag_plan_stage (plan, id);

    for (guint k = 0; k < stage->n_reads; k++)
      stage->reads[k]->source = first[stage->reads[k]->source->id];
    if (unique[id])
      continue;

    g_autoptr (GBytes) identity = identity_of (plan, stage);
    MsdagStage *equal = g_hash_table_lookup (known, identity);
    if (equal != NULL)
      first[id] = equal;
    else
      g_hash_table_insert (known, g_steal_pointer (&identity), stage);
  }
  return msdag_pass_prune (plan, error);
}
