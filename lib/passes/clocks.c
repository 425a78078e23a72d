/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the stages that always have the same items ready. */
#include "ir/cycles.h"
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
    if (terms[k].may_end_first)
      continue;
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
  term->may_end_first = read->may_end_first;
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
        clock->terms[k].footprint.q == 1 && clock->terms[k].tail == 0 &&
        !clock->terms[k].may_end_first)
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

/* `clock`, slowed down to what the stage waits for outside its cycle. It is timeless until then. */
static guint
wait_for_sources (MsdagPlan *plan, GHashTable *known, const MsdagStage *stage, guint clock)
{
  const MsdagCycle *cycle = plan->info[stage->id].cycle;
  const MsdagRead paced = { msdag_stage_get_pacer (stage) };

  for (guint k = 0; k <= stage->n_reads; k++) {
    const MsdagRead *read = k < stage->n_reads ? stage->reads[k] : &paced;

    if (read->source == NULL || !msdag_stage_has_time (read->source) || read->may_end_first ||
        (cycle != NULL && plan->info[read->source->id].cycle == cycle))
      continue;
    guint allowed = clock_of_read (plan, known, read);
    clock = clock == MSDAG_TIMELESS_CLOCK ? allowed : slower_clock (plan, known, clock, allowed);
  }
  return clock;
}

/* `clock`, which now also waits for the stage's reads that may end first, while the stream lasts.
 */
static guint
wait_until_the_end (MsdagPlan *plan, GHashTable *known, const MsdagStage *stage, guint clock)
{
  for (guint k = 0; k < stage->n_reads; k++) {
    const MsdagRead *read = stage->reads[k];
    MsdagClockTerm terms[2];

    if (!read->may_end_first)
      continue;
    set_term (&terms[0], clock, &(MsdagRead){ 0 });
    set_term (&terms[1], plan->info[read->source->id].clock, read);
    clock = intern_clock (plan, known, terms, 2);
  }
  return clock;
}

/* Gives a clock to the stage `first`, and to the rest of its cycle. Returns the next stage's id. */
static guint
assign_clock (MsdagPlan *plan, GHashTable *known, guint first)
{
  const MsdagCycle *cycle = plan->info[first].cycle;
  guint clock = MSDAG_TIMELESS_CLOCK, end = first + 1;

  while (cycle != NULL && end < plan->ir->stages->len && plan->info[end].cycle == cycle)
    end++;
  if (msdag_stage_has_time (msdag_plan_stage (plan, first))) {
    for (guint id = first; id < end; id++)
      clock = wait_for_sources (plan, known, msdag_plan_stage (plan, id), clock);
    if (clock == MSDAG_TIMELESS_CLOCK)
      clock = MSDAG_INPUT_CLOCK;
    for (guint id = first; id < end; id++)
      clock = wait_until_the_end (plan, known, msdag_plan_stage (plan, id), clock);
  }
  for (guint id = first; id < end; id++)
    plan->info[id].clock = clock;
  return end;
}

/* The planes of a frame leave together, though its alpha may be ready before its colours. No stage
 * reads them, so no other clock changes. */
static void
join_planes (MsdagPlan *plan, GHashTable *known, const MsdagOutput *output)
{
  guint clock = plan->info[output->planes[0]->id].clock;

  for (int plane = 1; plane < output->spec.n_planes; plane++)
    clock = slower_clock (plan, known, clock, plan->info[output->planes[plane]->id].clock);
  for (int plane = 0; plane < output->spec.n_planes; plane++)
    plan->info[output->planes[plane]->id].clock = clock;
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
  for (guint id = 0; id < plan->ir->stages->len;)
    id = assign_clock (plan, known, id);
  for (guint i = 0; i < plan->ir->outputs->len; i++)
    join_planes (plan, known, msdag_plan_get_output (plan, i));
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
