/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An engine's life: what it allocates at the start, and how it stops. */
#include "runtime/engine-private.h"

#include "passes/ready.h"

MsdagEngine *
msdag_engine_ref (MsdagEngine *engine)
{
  g_atomic_ref_count_inc (&engine->references);
  return engine;
}

void
msdag_engine_unref (MsdagEngine *engine)
{
  if (!g_atomic_ref_count_dec (&engine->references))
    return;
  if (engine->error != NULL)
    g_error_free (engine->error);
  g_mutex_clear (&engine->feeding);
  g_mutex_clear (&engine->lock);
  g_cond_clear (&engine->changed);
  g_free (engine);
}

static void
slot_clear (MsdagEngine *engine, MsdagSlot *slot)
{
  msdag_slot_release (slot);
  g_ptr_array_unref (slot->jobs);
  g_ptr_array_unref (slot->foreign);
  for (guint i = 0; i < engine->n_inputs; i++)
    g_clear_pointer (&slot->staging[i], msdag_block_unref);
  g_free (slot->staging);
  msdag_event_free (slot->done);
  msdag_event_free (slot->done_quietly);
  msdag_device_free (engine->device, slot->memory);
  g_free (slot->params);
  g_free (slot->facts);
  g_free (slot->lists);
  g_free (slot->planes);
  g_free (slot->downloads);
}

/* Pins what the slot's downloads will need, so that a shortage shows now. The plan fits the limit,
 * so if that is reached, others hold buffers: ordinary memory serves until those come back. */
static gboolean
reserve_blocks (MsdagEngine *engine, GPtrArray *reserved, GError **error)
{
  const MsdagPlan *plan = engine->plan;

  for (guint i = 0; i < engine->n_outputs; i++) {
    const MsdagOutput *output = msdag_plan_get_output (plan, i);
    gsize size = output->spec.item_size * msdag_plan_get_clock (plan, output->planes[0])->capacity;

    if (plan->options.device_outputs >> i & 1)
      continue;
    g_autoptr (GError) failure = NULL;
    MsdagBlock *block = msdag_block_new (engine->blocks, size, TRUE, &failure);
    if (block != NULL) {
      g_ptr_array_add (reserved, block);
    } else if (failure->code != MSDAG_ERROR_LIMIT) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
slot_init (MsdagEngine *engine, MsdagSlot *slot, GPtrArray *reserved, GError **error)
{
  const MsdagPlan *plan = engine->plan;
  const MsdagHeaderLayout header = msdag_header_lay_out (plan);
  gsize size = MAX (plan->slot_size, 1);

  *slot = (MsdagSlot){
    .staging = g_new0 (MsdagBlock *, engine->n_inputs),
    .jobs = g_ptr_array_new (),
    .foreign = g_ptr_array_new (),
    .params = g_new0 (double, plan->ir->n_params + 1),
    .facts = g_new0 (MsdagHeaderFacts, header.n_facts),
    .lists = g_malloc0 (header.size - header.lists),
    .planes = g_new0 (MsdagHeaderPlane, (gsize) engine->n_frames * MAX (plan->n_pointers, 1)),
    .downloads = g_new0 (guint8 *, engine->n_outputs),
  };
  /* Zeroed, as the padding of rows is downloaded too. */
  if ((slot->memory = msdag_device_alloc (engine->device, size, error)) != NULL &&
      (slot->done = msdag_event_new (engine->device, TRUE, error)) != NULL &&
      (slot->done_quietly = msdag_event_new (engine->device, FALSE, error)) != NULL &&
      reserve_blocks (engine, reserved, error) &&
      (engine->shares_memory || msdag_stream_zero (engine->upload, slot->memory, size, error)))
    return TRUE;
  slot_clear (engine, slot);
  return FALSE;
}

static gboolean
make_slots (MsdagEngine *engine, GError **error)
{
  guint wanted = engine->plan->options.depth;
  g_autoptr (GPtrArray) reserved =
      g_ptr_array_new_with_free_func ((GDestroyNotify) msdag_block_unref);
  g_autoptr (GError) failure = NULL;

  engine->slots = g_new0 (MsdagSlot, wanted);
  while (engine->depth < wanted &&
      slot_init (engine, &engine->slots[engine->depth], reserved, &failure))
    engine->depth++;
  if (failure == NULL)
    return TRUE;

  if (engine->depth == 0 || failure->code != MSDAG_ERROR_MEMORY) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  engine->warning = g_strdup_printf (
      "Running with depth=%u in place of %u. %s", engine->depth, wanted, failure->message);
  return TRUE;
}

static gboolean
set_up (MsdagEngine *engine, gboolean as_graph, GError **error)
{
  MsdagDevice *device = engine->device;

  return (engine->compute = msdag_compute_new (
              device, engine->blocks, engine->plan, as_graph, error)) != NULL &&
      (engine->upload = msdag_stream_new (device, "upload", error)) != NULL &&
      (engine->download = msdag_stream_new (device, "download", error)) != NULL &&
      (engine->uploaded = msdag_event_new (device, FALSE, error)) != NULL &&
      (engine->computed = msdag_event_new (device, FALSE, error)) != NULL &&
      (!engine->plan->counts ||
          (engine->counts = msdag_block_new (engine->blocks,
               engine->plan->options.depth * sizeof (MsdagCounts), FALSE, error)) != NULL) &&
      make_slots (engine, error) && msdag_stream_finish (engine->upload, error);
}

MsdagEngine *
msdag_engine_new (MsdagDevice *device, MsdagBlockPool *blocks, MsdagPlan *plan,
    const MsdagEngineOptions *options, GError **error)
{
  g_autoptr (MsdagEngine) engine = g_new0 (MsdagEngine, 1);

  g_atomic_ref_count_init (&engine->references);
  g_mutex_init (&engine->feeding);
  g_mutex_init (&engine->lock);
  g_cond_init (&engine->changed);
  engine->device = msdag_device_ref (device);
  engine->blocks = blocks;
  engine->plan = plan;
  engine->n_inputs = plan->ir->inputs->len;
  engine->inputs = g_new0 (MsdagEngineInput, engine->n_inputs);
  engine->n_outputs = plan->ir->outputs->len;
  engine->n_frames = msdag_header_lay_out (plan).n_frames;
  engine->timeout = (gint64) (options->batch_timeout / 1000 + (options->batch_timeout % 1000 != 0));
  engine->shares_memory = msdag_device_get_info (device)->shares_memory;
  engine->submitted = g_new0 (gint64, plan->clocks->len);
  engine->launched = g_new0 (gint64, plan->clocks->len);
  engine->scratch = g_new0 (gint64, plan->clocks->len);
  engine->params = g_new0 (double, plan->ir->n_params + 1);
  engine->partial = g_byte_array_new ();
  for (guint i = 0; i < plan->arrays->len; i++) {
    const MsdagArray *array = g_ptr_array_index (plan->arrays, i);
    if (array->kind == MSDAG_ARRAY_INPUT)
      engine->inputs[array->port].pointers[array->plane] = array->pointer;
  }

  msdag_device_enter (device);
  gboolean ok = set_up (engine, options->cuda_graph, error);
  msdag_device_leave (device);
  return ok ? g_steal_pointer (&engine) : NULL;
}

/* Afterwards no other thread touches the device or the slots. */
static void
stop (MsdagEngine *engine)
{
  g_mutex_lock (&engine->feeding);
  engine->open = NULL;
  g_mutex_unlock (&engine->feeding);
  msdag_engine_retire (engine, engine->n_launched - 1, NULL);

  g_mutex_lock (&engine->feeding);
  msdag_engine_fail (
      engine, g_error_new_literal (MSDAG_ERROR, MSDAG_ERROR_DEVICE, "The engine was stopped."));
  g_mutex_unlock (&engine->feeding);

  g_mutex_lock (&engine->lock);
  while (engine->retiring)
    g_cond_wait (&engine->changed, &engine->lock);
  g_mutex_unlock (&engine->lock);
}

void
msdag_engine_free (MsdagEngine *engine)
{
  if (engine == NULL)
    return;
  stop (engine);
  if (engine->upload != NULL)
    msdag_stream_finish (engine->upload, NULL);
  if (engine->download != NULL)
    msdag_stream_finish (engine->download, NULL);
  g_clear_pointer (&engine->compute, msdag_compute_free);

  for (guint i = 0; i < engine->depth; i++)
    slot_clear (engine, &engine->slots[i]);
  g_clear_pointer (&engine->counts, msdag_block_unref);
  g_clear_pointer (&engine->marks, msdag_block_unref);
  msdag_event_free (engine->uploaded);
  msdag_event_free (engine->computed);
  msdag_stream_free (engine->upload);
  msdag_stream_free (engine->download);
  g_free (engine->slots);
  g_free (engine->inputs);
  g_free (engine->submitted);
  g_free (engine->launched);
  g_free (engine->scratch);
  g_free (engine->params);
  g_free (engine->warning);
  g_byte_array_unref (engine->partial);
  msdag_plan_free (engine->plan);
  msdag_device_unref (engine->device);
  msdag_engine_unref (engine);
}

gboolean
msdag_engine_reset (MsdagEngine *engine, gint64 first_item, GError **error)
{
  GError *failure = NULL;

  msdag_engine_close_batch (engine);
  if (!msdag_engine_retire (engine, engine->n_launched - 1, error))
    return FALSE;

  g_mutex_lock (&engine->feeding);
  g_byte_array_set_size (engine->partial, 0);
  msdag_ready_items (engine->plan, first_item, FALSE, engine->submitted);
  msdag_ready_items (engine->plan, first_item, FALSE, engine->launched);
  if (engine->error == NULL && !msdag_compute_forget_history (engine->compute, &failure))
    msdag_engine_fail (engine, failure);
  g_mutex_unlock (&engine->feeding);
  return msdag_engine_check (engine, error);
}

const MsdagPlan *
msdag_engine_get_plan (const MsdagEngine *engine)
{
  return engine->plan;
}

const char *
msdag_engine_get_warning (const MsdagEngine *engine)
{
  return engine->warning;
}

void
msdag_engine_add_stats (MsdagEngine *engine, MsdagEngineStats *stats)
{
  stats->batches += engine->n_launched;
  stats->sliced_frames += engine->sliced_frames;
  stats->bytes_uploaded += engine->bytes_uploaded;
  stats->bytes_downloaded += engine->bytes_downloaded;
  stats->bytes_staged += engine->bytes_staged;
  stats->not_finite += engine->not_finite;
  stats->overflows += engine->overflows;
}
