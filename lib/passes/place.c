/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lays out the arena and a slot. One array takes over the bytes of another only where the schedule
 * already orders them, so sharing never costs a wait. */
#include "passes/header.h"
#include "passes/passes.h"

#define ALIGNMENT 256
/* How many of the oldest regions of a size are tried. Keeps the pass linear. */
#define CANDIDATES 16

/* A point in the schedule: a count of tasks on each stream. */
typedef struct {
  guint tasks[MSDAG_MAX_STREAMS];
} Progress;

typedef struct {
  MsdagPlan *plan;
  Progress *before;   /* by task: what is sure to have finished when it starts */
  Progress *last_use; /* by array */
  guint *uses_left;   /* by array */
  GHashTable *unused; /* size to a GQueue of arrays that no later task touches */
} Sharing;

static void
append (MsdagPlan *plan, MsdagArray *array)
{
  array->offset = plan->arena_size;
  plan->arena_size += msdag_round_up (array->size, ALIGNMENT);
}

static void
append_all (MsdagPlan *plan, MsdagArrayKind kind)
{
  for (guint i = 0; i < plan->arrays->len; i++) {
    MsdagArray *array = g_ptr_array_index (plan->arrays, i);
    if (array->kind == kind)
      append (plan, array);
  }
}

static Progress *
find_progress (const MsdagSchedule *schedule)
{
  Progress *before = g_new0 (Progress, schedule->n_tasks);
  g_autofree Progress *streams = g_new0 (Progress, MSDAG_MAX_STREAMS);

  for (guint i = 0; i < schedule->n_tasks; i++) {
    guint task = schedule->order[i];
    const MsdagPlacement *place = &schedule->tasks[task];
    Progress *known = &streams[place->stream];

    for (guint k = 0; k < place->n_waits; k++) {
      guint other = place->waits[k];
      for (guint s = 0; s < schedule->n_streams; s++) {
        guint finished = before[other].tasks[s] + (s == schedule->tasks[other].stream);
        known->tasks[s] = MAX (known->tasks[s], finished);
      }
    }
    before[task] = *known;
    known->tasks[place->stream]++;
  }
  return before;
}

static gboolean
covers (const Progress *finished, const Progress *needed)
{
  for (guint s = 0; s < MSDAG_MAX_STREAMS; s++)
    if (finished->tasks[s] < needed->tasks[s])
      return FALSE;
  return TRUE;
}

static GQueue *
unused_of_size (Sharing *self, gsize size)
{
  GQueue *queue = g_hash_table_lookup (self->unused, GSIZE_TO_POINTER (size));

  if (queue == NULL)
    g_hash_table_insert (self->unused, GSIZE_TO_POINTER (size), queue = g_queue_new ());
  return queue;
}

static void
place_shared (Sharing *self, MsdagArray *array, guint task)
{
  GQueue *unused = unused_of_size (self, array->size);
  GList *link = unused->head;

  for (guint tried = 0; link != NULL && tried < CANDIDATES; link = link->next, tried++) {
    const MsdagArray *old = link->data;
    if (covers (&self->before[task], &self->last_use[old->id])) {
      array->offset = old->offset;
      g_queue_delete_link (unused, link);
      return;
    }
  }
  append (self->plan, array);
}

static void
note_uses (Sharing *self, const GPtrArray *arrays, guint task)
{
  guint stream = self->plan->schedule->tasks[task].stream;

  for (guint i = 0; i < arrays->len; i++) {
    MsdagArray *array = g_ptr_array_index (arrays, i);
    self->last_use[array->id].tasks[stream] = self->before[task].tasks[stream] + 1;
    if (--self->uses_left[array->id] == 0 && array->kind == MSDAG_ARRAY_BATCH)
      g_queue_push_tail (unused_of_size (self, array->size), array);
  }
}

static void
count_uses (guint *uses, const GPtrArray *arrays)
{
  for (guint i = 0; i < arrays->len; i++)
    uses[((MsdagArray *) g_ptr_array_index (arrays, i))->id]++;
}

static void
share_batch_arrays (MsdagPlan *plan)
{
  g_autofree Progress *before = find_progress (plan->schedule);
  g_autofree Progress *last_use = g_new0 (Progress, plan->arrays->len);
  g_autofree guint *uses_left = g_new0 (guint, plan->arrays->len);
  g_autoptr (GHashTable) unused =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_queue_free);
  Sharing self = { plan, before, last_use, uses_left, unused };

  for (guint i = 0; i < plan->kernels->len; i++) {
    const MsdagKernel *kernel = msdag_plan_get_kernel (plan, i);
    count_uses (uses_left, kernel->reads);
    count_uses (uses_left, kernel->writes);
  }
  for (guint i = 0; i < plan->kernels->len; i++) {
    guint task = plan->schedule->order[i];
    const MsdagKernel *kernel = msdag_plan_get_kernel (plan, task);

    for (guint k = 0; k < kernel->writes->len; k++) {
      MsdagArray *array = g_ptr_array_index (kernel->writes, k);
      if (array->kind == MSDAG_ARRAY_BATCH && plan->info[array->stage->id].kernel == (int) task)
        place_shared (&self, array, task);
    }
    note_uses (&self, kernel->reads, task);
    note_uses (&self, kernel->writes, task);
  }
}

static void
lay_out_slot (MsdagPlan *plan)
{
  plan->slot_size = 0;
  for (guint i = 0; i < plan->ir->inputs->len; i++) {
    const MsdagSpec *spec = &msdag_ir_input (plan->ir, i)->spec;

    plan->inputs[i].offset = plan->slot_size;
    plan->slot_size += msdag_round_up (spec->item_size * plan->options.batch_size, ALIGNMENT);
    plan->inputs[i].missing_offset = plan->slot_size;
    if (spec->media != MSDAG_MEDIA_VIDEO && plan->inputs[i].uploads[MSDAG_MISSING_PORT])
      plan->slot_size += msdag_round_up (plan->options.batch_size, ALIGNMENT);
  }
  for (guint i = 0; i < plan->ir->outputs->len; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    gint64 capacity = msdag_plan_get_clock (plan, output->planes[0])->capacity;

    plan->output_offsets[i] = plan->slot_size;
    plan->slot_size += msdag_round_up (output->spec.item_size * capacity, ALIGNMENT);
  }
}

void
msdag_plan_place (MsdagPlan *plan)
{
  const MsdagPlanOptions *options = &plan->options;
  MsdagHeaderLayout header = msdag_header_lay_out (plan);

  plan->arena_size = plan->counts ? ALIGNMENT : 0;
  append_all (plan, MSDAG_ARRAY_TABLE);
  plan->history_offset = plan->arena_size;
  append_all (plan, MSDAG_ARRAY_RING);
  append_all (plan, MSDAG_ARRAY_STATE);
  plan->history_size = plan->arena_size - plan->history_offset;
  /* A later band still reads the rows that an earlier one made. */
  if (options->slices > 1)
    append_all (plan, MSDAG_ARRAY_BATCH);
  else
    share_batch_arrays (plan);

  lay_out_slot (plan);
  guint64 slots = options->depth * (plan->slot_size + header.for_a_slot * header.stride);
  plan->device_bytes = plan->arena_size + slots;
  plan->pinned_bytes = slots;
}
