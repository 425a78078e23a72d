/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the stages that always have the same items ready. */
#include "passes/passes.h"
#include "passes/ready.h"

#include <math.h>

static MsdagClock *
clock_at (const MsdagPlan *plan, guint index)
{
  return &g_array_index (plan->clocks, MsdagClock, index);
}

/* `known` maps the bytes of a list of terms to its clock. */
static guint
intern_clock (MsdagPlan *plan, GHashTable *known, const MsdagClockTerm *terms, guint n_terms)
{
  g_autoptr (GBytes) key = g_bytes_new (terms, n_terms * sizeof *terms);
  gpointer found;

  if (g_hash_table_lookup_extended (known, key, NULL, &found))
    return GPOINTER_TO_UINT (found);

  MsdagClock clock = { .terms = g_memdup2 (terms, n_terms * sizeof *terms), .n_terms = n_terms };
  for (guint k = 0; k < n_terms; k++) {
    const MsdagClock *source = clock_at (plan, terms[k].source);
    MsdagFootprint f = terms[k].footprint;
    double scale = (double) f.q / (double) f.p;

    clock.pace = msdag_ratio_multiply (source->pace, msdag_ratio (f.q, f.p));
    clock.lag = fmax (clock.lag, (source->lag + (double) f.hi) * scale);
    clock.lead =
        fmax (clock.lead, source->lead * scale + (double) (f.p - 1 + terms[k].tail) / (double) f.p);
  }
  g_array_append_val (plan->clocks, clock);
  g_hash_table_insert (known, g_steal_pointer (&key), GUINT_TO_POINTER (plan->clocks->len - 1));
  return plan->clocks->len - 1;
}

/* Terms are compared as bytes, padding and all. */
static void
set_term (MsdagClockTerm *term, guint source, const MsdagRead *read)
{
  MsdagFootprint footprint = msdag_footprint_complete (read->t);
  MsdagRatio step = msdag_ratio (footprint.p, footprint.q);

  memset (term, 0, sizeof *term);
  term->source = source;
  term->footprint.p = step.n;
  term->footprint.q = step.d;
  /* An item is never ready before the input of its own time, even if it reads only older items. */
  term->footprint.hi = MAX (footprint.hi, 0);
  term->ends_short = read->ends_short;
  term->tail = msdag_scale_ceil (read->tail, step.n, footprint.p);
}

static guint
clock_of_read (MsdagPlan *plan, GHashTable *known, const MsdagRead *read)
{
  guint source = plan->info[read->source->id].clock;
  MsdagClockTerm term;

  set_term (&term, source, read);
  if (msdag_footprint_is_own_index (term.footprint) && term.tail == 0)
    return source;
  return intern_clock (plan, known, &term, 1);
}

static gboolean
already_waits_for (const MsdagClock *clock, guint other)
{
  for (guint k = 0; k < clock->n_terms; k++)
    if (clock->terms[k].source == other && clock->terms[k].footprint.p == 1 &&
        clock->terms[k].footprint.q == 1 && clock->terms[k].tail == 0)
      return TRUE;
  return FALSE;
}

static guint
slower_clock (MsdagPlan *plan, GHashTable *known, guint a, guint b)
{
  guint early = MIN (a, b), late = MAX (a, b);
  const MsdagRead in_step = { 0 };
  MsdagClockTerm terms[2];

  if (early == late || already_waits_for (clock_at (plan, late), early))
    return late;
  set_term (&terms[0], early, &in_step);
  set_term (&terms[1], late, &in_step);
  return intern_clock (plan, known, terms, 2);
}

static guint
clock_of_stage (MsdagPlan *plan, GHashTable *known, const MsdagStage *stage)
{
  guint clock = MSDAG_TIMELESS_CLOCK;

  if (!msdag_stage_has_time (stage))
    return clock;
  for (guint k = 0; k < stage->n_reads; k++) {
    if (!msdag_stage_has_time (stage->reads[k]->source))
      continue;
    guint allowed = clock_of_read (plan, known, stage->reads[k]);
    clock = clock == MSDAG_TIMELESS_CLOCK ? allowed : slower_clock (plan, known, clock, allowed);
  }
  if (clock != MSDAG_TIMELESS_CLOCK)
    return clock;
  if (stage->kind != MSDAG_STAGE_FRAME_FACT && stage->like != NULL &&
      msdag_stage_has_time (stage->like))
    return plan->info[stage->like->id].clock;
  return MSDAG_INPUT_CLOCK;
}

gboolean
msdag_pass_assign_clocks (MsdagPlan *plan, GError **error)
{
  const MsdagClock fixed[] = {
    [MSDAG_INPUT_CLOCK] = { .pace = { 1, 1 } },
    [MSDAG_TIMELESS_CLOCK] = { .pace = { 0, 1 }, .capacity = 1 },
  };
  g_autoptr (GHashTable) known =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);

  g_array_append_vals (plan->clocks, fixed, G_N_ELEMENTS (fixed));
  for (guint id = 0; id < plan->ir->stages->len; id++)
    plan->info[id].clock = clock_of_stage (plan, known, msdag_plan_stage (plan, id));
  return TRUE;
}

gboolean
msdag_read_crosses_time (const MsdagPlan *plan, const MsdagStage *stage, const MsdagRead *read)
{
  return msdag_stage_has_time (read->source) &&
      (!msdag_footprint_is_own_index (read->t) ||
          plan->info[stage->id].clock != plan->info[read->source->id].clock);
}

gint64
msdag_plan_get_lookahead (const MsdagPlan *plan, guint output)
{
  const MsdagClock *clock =
      msdag_plan_get_clock (plan, msdag_plan_get_output (plan, output)->planes[0]);
  return (gint64) ceil (clock->lag / msdag_ratio_value (clock->pace) - 1e-6);
}

gboolean
msdag_plan_has_history (const MsdagPlan *plan)
{
  for (guint id = 0; id < plan->ir->stages->len; id++)
    if (msdag_plan_stage (plan, id)->code.tells_time)
      return TRUE;
  return plan->history_size > 0;
}
