/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks that streams and waits order every two conflicting accesses. */
#include "schedule/verify.h"

#include "base/error.h"

#include <stdlib.h>

/* All accesses to one array, by task. */
typedef struct {
  const MsdagAccess *accesses;
  guint n_accesses;
  guint first_turn;
  gboolean written;
} Life;

typedef struct {
  const MsdagSchedule *schedule;
  const char *const *names;
  guint *turn;  /* by task: its place in the order, from 1 */
  guint *ended; /* by task and stream: the last turn there that surely ends before it starts */
  GError **error;
} Proof;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static gboolean
refuse (const Proof *proof, guint task, const char *fault, guint other)
{
  g_set_error (proof->error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL,
      "The schedule is unsafe: '%s' %s '%s'.", proof->names[task], fault, proof->names[other]);
  return FALSE;
}

static guint *
get_ended (const Proof *proof, guint task)
{
  return proof->ended + (gsize) task * proof->schedule->n_streams;
}

static gboolean
precedes (const Proof *proof, guint first, guint second)
{
  return get_ended (proof, second)[proof->schedule->tasks[first].stream] >= proof->turn[first];
}

static void
order_after (const Proof *proof, guint task, guint earlier)
{
  guint *ended = get_ended (proof, task), own = proof->schedule->tasks[earlier].stream;
  const guint *inherited = get_ended (proof, earlier);

  for (guint stream = 0; stream < proof->schedule->n_streams; stream++)
    ended[stream] = MAX (ended[stream], stream == own ? proof->turn[earlier] : inherited[stream]);
}

/* Plays the schedule through, noting for each task what has surely ended. */
static gboolean
replay (const Proof *proof)
{
  const MsdagSchedule *schedule = proof->schedule;
  g_autofree guint *tail = g_new0 (guint, schedule->n_streams + 1);

  for (guint i = 0; i < schedule->n_tasks; i++) {
    guint task = schedule->order[i];

    if (task >= schedule->n_tasks || proof->turn[task] ||
        schedule->tasks[task].stream >= schedule->n_streams) {
      g_set_error (proof->error, MSDAG_ERROR, MSDAG_ERROR_INTERNAL,
          "The schedule does not run each task once, on one of its streams.");
      return FALSE;
    }

    const MsdagPlacement *place = &schedule->tasks[task];
    if (tail[place->stream])
      order_after (proof, task, schedule->order[tail[place->stream] - 1]);
    for (guint k = 0; k < place->n_waits; k++) {
      guint awaited = place->waits[k];

      if (!proof->turn[awaited] || !schedule->tasks[awaited].signals)
        return refuse (proof, task, "waits for an event that has not been recorded by", awaited);
      order_after (proof, task, awaited);
    }
    tail[place->stream] = proof->turn[task] = i + 1;
  }
  return TRUE;
}

static int
compare_addresses (gconstpointer a, gconstpointer b)
{
  return COMPARE (*(const guint64 *) a, *(const guint64 *) b);
}

/* The distinct addresses where accesses begin or end. Between two of them all bytes fare alike. */
static GArray *
list_borders (const MsdagAccess *accesses, guint n_accesses)
{
  GArray *borders = g_array_sized_new (FALSE, FALSE, sizeof (guint64), 2 * n_accesses);
  guint n_distinct = 0;

  for (guint i = 0; i < n_accesses; i++) {
    g_array_append_val (borders, accesses[i].begin);
    g_array_append_val (borders, accesses[i].end);
  }
  g_array_sort (borders, compare_addresses);

  guint64 *all = (guint64 *) borders->data;
  for (guint i = 0; i < borders->len; i++)
    if (i == 0 || all[i] != all[n_distinct - 1])
      all[n_distinct++] = all[i];
  return g_array_set_size (borders, n_distinct);
}

static gboolean
check_pair (const Proof *proof, const MsdagAccess *first, const MsdagAccess *second)
{
  if (!first || !second || first->task == second->task ||
      precedes (proof, first->task, second->task))
    return TRUE;
  return refuse (proof, second->task, "may start before the end of", first->task);
}

/* Each access to the byte follows the write before it, and precedes the write after it. */
static gboolean
check_byte (const Proof *proof, const Life *life, guint64 address)
{
  const MsdagAccess *earlier = NULL, *later = NULL;

  for (guint i = 0; i < life->n_accesses; i++) {
    const MsdagAccess *up = &life->accesses[i], *down = &life->accesses[life->n_accesses - 1 - i];

    if (up->begin <= address && address < up->end) {
      if (!check_pair (proof, earlier, up))
        return FALSE;
      earlier = up->writes ? up : earlier;
    }
    if (down->begin <= address && address < down->end) {
      if (!check_pair (proof, down, later))
        return FALSE;
      later = down->writes ? down : later;
    }
  }
  return TRUE;
}

static gboolean
check_life (const Proof *proof, const Life *life)
{
  g_autoptr (GArray) borders = list_borders (life->accesses, life->n_accesses);

  for (guint i = 0; i + 1 < borders->len; i++)
    if (!check_byte (proof, life, g_array_index (borders, guint64, i)))
      return FALSE;
  return TRUE;
}

/* For two arrays that share bytes: the one that is used first is done before the other begins. */
static gboolean
check_succession (const Proof *proof, const Life *a, const Life *b)
{
  const Life *first = a->first_turn <= b->first_turn ? a : b, *second = first == a ? b : a;

  for (guint i = 0; i < first->n_accesses; i++)
    for (guint k = 0; k < second->n_accesses; k++)
      if (!precedes (proof, first->accesses[i].task, second->accesses[k].task))
        return refuse (proof, second->accesses[k].task,
            "takes over memory that may still be in use by", first->accesses[i].task);
  return TRUE;
}

static gboolean
overlap (const Life *a, const Life *b)
{
  for (guint i = 0; i < a->n_accesses; i++)
    for (guint k = 0; k < b->n_accesses; k++)
      if (MAX (a->accesses[i].begin, b->accesses[k].begin) <
          MIN (a->accesses[i].end, b->accesses[k].end))
        return TRUE;
  return FALSE;
}

/* A written array takes its bytes from their last owners. Order is transitive, so it then follows
 * all earlier owners too. */
static gboolean
take_bytes (const Proof *proof, const Life *life, const Life **owners, guint n_owners)
{
  const Life *checked = NULL;

  for (guint i = 0; i < n_owners; i++) {
    if (owners[i] && owners[i] != life && owners[i] != checked) {
      checked = owners[i];
      if (!check_succession (proof, checked, life))
        return FALSE;
    }
    owners[i] = life;
  }
  return TRUE;
}

/* An array that is only read owns nothing, as others like it may share its bytes. It seldom meets a
 * written one, so that case may be slow. */
static gboolean
borrow_bytes (
    const Proof *proof, const Life *life, const Life **owners, guint n_owners, const GArray *lives)
{
  gboolean owned = FALSE;

  for (guint i = 0; i < n_owners; i++)
    owned |= owners[i] != NULL;
  for (guint i = 0; owned && i < lives->len; i++) {
    const Life *other = &g_array_index (lives, Life, i);
    if (other->written && overlap (life, other) && !check_succession (proof, life, other))
      return FALSE;
  }
  return TRUE;
}

static guint
find_border (const GArray *borders, guint64 address)
{
  const guint64 *all = (const guint64 *) borders->data;
  const guint64 *found = bsearch (&address, all, borders->len, sizeof *all, compare_addresses);

  return (guint) (found - all);
}

static gboolean
check_sharing (const Proof *proof, const GArray *lives, const GArray *borders)
{
  g_autofree const Life **owners = g_new0 (const Life *, borders->len + 1);

  for (guint i = 0; i < lives->len; i++) {
    const Life *life = &g_array_index (lives, Life, i);

    for (guint k = 0; k < life->n_accesses; k++) {
      const MsdagAccess *access = &life->accesses[k];

      if (k > 0 && access->begin == access[-1].begin && access->end == access[-1].end)
        continue;

      guint first = find_border (borders, access->begin);
      guint count = find_border (borders, access->end) - first;
      if (life->written ? !take_bytes (proof, life, owners + first, count)
                        : !borrow_bytes (proof, life, owners + first, count, lives))
        return FALSE;
    }
  }
  return TRUE;
}

static int
compare_accesses (gconstpointer a, gconstpointer b)
{
  const MsdagAccess *first = a, *second = b;

  return first->array != second->array ? COMPARE (first->array, second->array)
                                       : COMPARE (first->task, second->task);
}

static int
compare_lives (gconstpointer a, gconstpointer b)
{
  const Life *first = a, *second = b;

  return first->written != second->written ? COMPARE (second->written, first->written)
                                           : COMPARE (first->first_turn, second->first_turn);
}

/* Written arrays come first, in the order of their first use. The result points into `accesses`. */
static GArray *
list_lives (const Proof *proof, GArray *accesses)
{
  GArray *lives = g_array_new (FALSE, FALSE, sizeof (Life));

  g_array_sort (accesses, compare_accesses);
  for (guint i = 0; i < accesses->len; i++) {
    const MsdagAccess *access = &g_array_index (accesses, MsdagAccess, i);

    if (i == 0 || access->array != access[-1].array)
      g_array_append_vals (lives, &(Life){ .accesses = access, .first_turn = G_MAXUINT }, 1);

    Life *life = &g_array_index (lives, Life, lives->len - 1);
    life->n_accesses++;
    life->first_turn = MIN (life->first_turn, proof->turn[access->task]);
    life->written = life->written || access->writes;
  }
  g_array_sort (lives, compare_lives);
  return lives;
}

gboolean
msdag_schedule_verify (const MsdagSchedule *schedule, const char *const *task_names,
    const MsdagAccess *accesses, guint n_accesses, GError **error)
{
  g_autofree guint *turn = g_new0 (guint, schedule->n_tasks + 1);
  g_autofree guint *ended = g_new0 (guint, (gsize) schedule->n_tasks * schedule->n_streams + 1);
  Proof proof = { schedule, task_names, turn, ended, error };

  if (!replay (&proof))
    return FALSE;

  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (MsdagAccess));
  g_array_append_vals (sorted, accesses, n_accesses);

  g_autoptr (GArray) lives = list_lives (&proof, sorted);
  for (guint i = 0; i < lives->len; i++)
    if (!check_life (&proof, &g_array_index (lives, Life, i)))
      return FALSE;

  g_autoptr (GArray) borders = list_borders (accesses, n_accesses);
  return check_sharing (&proof, lives, borders);
}
