/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tarjan's search for strongly connected components. A graph may be too deep for recursion. */
#include "ir/cycles.h"

typedef struct {
  guint found; /* when the search reached it, counted from 1 */
  guint low;   /* the earliest unplaced stage that it leads back to */
  guint edge;  /* the next one to follow */
  gboolean placed;
} Visit;

typedef struct {
  Visit *visits;       /* by stage id */
  GPtrArray *path;     /* from the search's root to the stage that it is at */
  GPtrArray *unplaced; /* in the order that they were found */
  guint n_found, n_cycles;
  guint *cycles;
  GPtrArray *ordered;
} Search;

MsdagStage *
msdag_stage_get_pacer (const MsdagStage *stage)
{
  if (!msdag_stage_has_time (stage) || stage->kind == MSDAG_STAGE_FRAME_FACT ||
      stage->like == NULL || !msdag_stage_has_time (stage->like))
    return NULL;
  for (guint k = 0; k < stage->n_reads; k++)
    if (msdag_stage_has_time (stage->reads[k]->source) && !stage->reads[k]->may_end_first)
      return NULL;
  return stage->like;
}

/* NULL past the last. */
static MsdagStage *
get_dependence (const MsdagStage *stage, guint edge)
{
  if (edge != stage->n_reads)
    return edge < stage->n_reads ? stage->reads[edge]->source : NULL;
  return stage->kind == MSDAG_STAGE_CARRIED ? stage->as.carried.next
                                            : msdag_stage_get_pacer (stage);
}

static void
enter (Search *self, MsdagStage *stage)
{
  Visit *visit = &self->visits[stage->id];

  visit->found = visit->low = ++self->n_found;
  g_ptr_array_add (self->path, stage);
  g_ptr_array_add (self->unplaced, stage);
}

static int
compare_ids (const void *a, const void *b)
{
  return (int) (*(MsdagStage *const *) a)->id - (int) (*(MsdagStage *const *) b)->id;
}

/* Places `root` and all that was found after it. */
static void
place (Search *self, const MsdagStage *root)
{
  GPtrArray *unplaced = self->unplaced;
  guint first = unplaced->len - 1;

  while (unplaced->pdata[first] != root)
    first--;

  const guint count = unplaced->len - first, cycle = count > 1 ? ++self->n_cycles : 0;
  qsort (unplaced->pdata + first, count, sizeof (gpointer), compare_ids);
  for (guint i = first; i < unplaced->len; i++) {
    MsdagStage *stage = unplaced->pdata[i];

    self->visits[stage->id].placed = TRUE;
    self->cycles[stage->id] = cycle;
    if (self->ordered != NULL)
      g_ptr_array_add (self->ordered, stage);
  }
  g_ptr_array_set_size (unplaced, (int) first);
}

static void
search_from (Search *self, MsdagStage *root)
{
  for (enter (self, root); self->path->len > 0;) {
    MsdagStage *stage = self->path->pdata[self->path->len - 1];
    Visit *visit = &self->visits[stage->id];
    MsdagStage *other = get_dependence (stage, visit->edge);

    if (other == NULL) {
      g_ptr_array_remove_index (self->path, self->path->len - 1);
      if (visit->low == visit->found)
        place (self, stage);
    } else if (self->visits[other->id].found == 0) {
      enter (self, other);
    } else {
      if (!self->visits[other->id].placed)
        visit->low = MIN (visit->low, self->visits[other->id].low);
      visit->edge++;
    }
  }
}

guint *
msdag_ir_find_cycles (const MsdagIr *ir, GPtrArray *ordered)
{
  g_autofree Visit *visits = g_new0 (Visit, ir->stages->len);
  g_autoptr (GPtrArray) path = g_ptr_array_new (), unplaced = g_ptr_array_new ();
  Search self = { visits, path, unplaced, .cycles = g_new0 (guint, ir->stages->len), ordered };

  for (guint id = 0; id < ir->stages->len; id++)
    if (visits[id].found == 0)
      search_from (&self, ir->stages->pdata[id]);
  return self.cycles;
}
