/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the sizes of batch that a model is loaded for. */
#include "models/pool.h"

#include "backends/backends.h"

#include <stdatomic.h>

#define MOST_RUNNERS 6
/* Items as small as a frame of sound need larger batches, and padding them costs little. */
#define SMALL_ITEM_BYTES (16 << 10)
#define MOST_SMALL_ITEMS 256
#define MOST_ITEMS_ON_GPU 32
#define MOST_ITEMS_ON_CPU 4
#define MOST_BATCH_BYTES (128 << 20)

/* Held while any runner is made or freed: see runner.h. */
static GMutex loading;

struct MsdagRunnerPool {
  MsdagRunnerSetup setup;
  guint step;          /* each size is this many times the last */
  atomic_uint largest; /* the size past which it does not grow */
  atomic_uint count;   /* raised under `loading`, once the runner is in place */
  MsdagRunner *runners[MOST_RUNNERS];
};

static void
choose_sizes (MsdagRunnerPool *pool, gboolean like_gpu)
{
  const MsdagFitting *fitting = pool->setup.fitting;
  const gsize bytes = MAX (fitting->input_bytes, fitting->result_bytes);
  guint largest = bytes <= SMALL_ITEM_BYTES ? MOST_SMALL_ITEMS
      : like_gpu                            ? MOST_ITEMS_ON_GPU
                                            : MOST_ITEMS_ON_CPU;

  while (largest > 1 && largest * bytes > MOST_BATCH_BYTES)
    largest /= 2;
  pool->step = bytes <= SMALL_ITEM_BYTES ? 4 : 2;
  pool->largest = fitting->fixed_batch != 0 ? fitting->fixed_batch : largest;
  pool->setup.pads = like_gpu || fitting->fixed_batch != 0;
}

MsdagRunnerPool *
msdag_runner_pool_new (
    const MsdagFitting *fitting, const MsdagDeviceInfo *like, gboolean as_graphs, GError **error)
{
  const MsdagDeviceOptions options = { like->backend, like->id,
    .threads = like->backend == MSDAG_BACKEND_CPU ? like->multiprocessors : 1 };
  MsdagDevice *device = msdag_device_open (&options, error);

  if (device == NULL)
    return NULL;
  MsdagRunnerPool *pool = g_new0 (MsdagRunnerPool, 1);
  pool->setup = (MsdagRunnerSetup){ fitting, device, as_graphs };
  msdag_model_ref (fitting->model);
  choose_sizes (pool, !like->shares_memory);
  return pool;
}

void
msdag_runner_pool_free (MsdagRunnerPool *pool)
{
  g_mutex_lock (&loading);
  msdag_device_enter (pool->setup.device);
  for (guint i = 0; i < pool->count; i++)
    msdag_runner_free (pool->runners[i]);
  msdag_device_leave (pool->setup.device);
  g_mutex_unlock (&loading);
  msdag_device_unref (pool->setup.device);
  msdag_model_unref (pool->setup.fitting->model);
  g_free (pool);
}

MsdagDevice *
msdag_runner_pool_get_device (const MsdagRunnerPool *pool)
{
  return pool->setup.device;
}

/* 0 if there are enough. Without padding, one runner serves for every size. */
static guint
find_next_size (MsdagRunnerPool *pool, gint64 items)
{
  const guint count = pool->count;

  if (count == 0)
    return pool->setup.pads && pool->setup.fitting->fixed_batch == 0 ? 1 : pool->largest;

  const guint last = msdag_runner_get_size (pool->runners[count - 1]);
  return last < items && last < pool->largest ? last * pool->step : 0;
}

static gboolean
add_runner (MsdagRunnerPool *pool, guint size, GError **error)
{
  const MsdagFitting *fitting = pool->setup.fitting;
  g_autoptr (GError) failure = NULL;
  MsdagRunner *runner = msdag_runner_new (&pool->setup, size, &failure);

  if (runner != NULL) {
    pool->runners[pool->count] = runner;
    pool->count++;
    return TRUE;
  }
  if (size == 1 || fitting->fixed_batch != 0) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  pool->largest = pool->count > 0 ? size / pool->step : 1;
  msdag_onnx_log (MSDAG_LOG_WARNING, "%s will run in batches of at most %u. %s",
      fitting->model->name, pool->largest, failure->message);
  return TRUE;
}

gboolean
msdag_runner_pool_grow (MsdagRunnerPool *pool, gint64 items, GError **error)
{
  gboolean ok = TRUE;

  /* The lock is let go after each size, so that a client with fewer needs can start. */
  while (ok && find_next_size (pool, items) != 0) {
    g_mutex_lock (&loading);
    const guint size = find_next_size (pool, items);
    msdag_device_enter (pool->setup.device);
    ok = size == 0 || add_runner (pool, size, error);
    msdag_device_leave (pool->setup.device);
    g_mutex_unlock (&loading);
  }
  return ok;
}

MsdagRunner *
msdag_runner_pool_pick (MsdagRunnerPool *pool, gint64 items)
{
  guint i = 0;

  while (i + 1 < pool->count && msdag_runner_get_size (pool->runners[i]) < items)
    i++;
  return pool->runners[i];
}
