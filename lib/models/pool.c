/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the sizes of batch that a model is loaded for. */
#include "models/pool.h"

#include "backends/backends.h"
#include "models/batching.h"

#include <stdatomic.h>

#define MOST_RUNNERS 6
/* Items as small as a frame of sound need larger batches, and padding them costs little. */
#define SMALL_ITEM_BYTES (16 << 10)
#define MOST_SMALL_ITEMS 256
#define MOST_ITEMS_ON_GPU 32
#define MOST_ITEMS_ON_CPU 4
#define MOST_BATCH_BYTES (128 << 20)
/* A pool that must grow again makes room for this many times the items: more cameras may follow. */
#define HEADROOM 4

struct MsdagRunnerPool {
  MsdagRunnerSetup setup;
  gboolean like_gpu;
  guint step;          /* each size is this many times the last */
  atomic_uint largest; /* the size past which it does not grow */
  GMutex growing;
  atomic_uint count; /* raised under `growing`, once the runner is in place */
  MsdagRunner *runners[MOST_RUNNERS];
};

static void
choose_sizes (MsdagRunnerPool *pool)
{
  const MsdagFitting *fitting = pool->setup.fitting;
  const gsize bytes = MAX (fitting->input_bytes, fitting->result_bytes);
  guint largest = bytes <= SMALL_ITEM_BYTES ? MOST_SMALL_ITEMS
      : pool->like_gpu                      ? MOST_ITEMS_ON_GPU
                                            : MOST_ITEMS_ON_CPU;

  while (largest > 1 && largest * bytes > MOST_BATCH_BYTES)
    largest /= 2;
  pool->step = bytes <= SMALL_ITEM_BYTES ? 4 : 2;
  pool->largest = fitting->fixed_batch != 0 ? fitting->fixed_batch : largest;
  pool->setup.pads = pool->like_gpu || fitting->fixed_batch != 0;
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
  g_mutex_init (&pool->growing);
  msdag_model_ref (fitting->model);
  pool->like_gpu = !like->shares_memory;
  choose_sizes (pool);
  return pool;
}

void
msdag_runner_pool_free (MsdagRunnerPool *pool)
{
  msdag_device_enter (pool->setup.device);
  for (guint i = 0; i < pool->count; i++)
    msdag_runner_free (pool->runners[i]);
  msdag_device_leave (pool->setup.device);
  if (pool->count > 0)
    msdag_onnx_log (MSDAG_LOG_INFO, "unloaded %s", pool->setup.fitting->model->name);
  g_mutex_clear (&pool->growing);
  msdag_device_unref (pool->setup.device);
  msdag_model_unref (pool->setup.fitting->model);
  g_free (pool);
}

gboolean
msdag_runner_pool_suits (const MsdagRunnerPool *pool, const MsdagFitting *fitting,
    const MsdagDeviceInfo *like, gboolean as_graphs)
{
  const MsdagDeviceInfo *own = msdag_device_get_info (pool->setup.device);

  return pool->setup.fitting == fitting && pool->setup.as_graph == as_graphs &&
      own->backend == like->backend && own->id == like->id &&
      pool->like_gpu == !like->shares_memory;
}

MsdagDevice *
msdag_runner_pool_get_device (const MsdagRunnerPool *pool)
{
  return pool->setup.device;
}

/* The size that follows `last`, which is 0 at the start; or 0 if that is enough. Without padding,
 * one runner serves for every size. */
static guint
find_next_size (MsdagRunnerPool *pool, guint last, gint64 items)
{
  if (last == 0)
    return pool->setup.pads && pool->setup.fitting->fixed_batch == 0 ? 1 : pool->largest;
  return last < items && last < pool->largest ? last * pool->step : 0;
}

static guint
get_last_size (MsdagRunnerPool *pool)
{
  const guint count = pool->count;
  return count > 0 ? msdag_runner_get_size (pool->runners[count - 1]) : 0;
}

typedef struct {
  const MsdagRunnerSetup *setup;
  guint size;
  gboolean is_first_batch; /* the smallest size above 1 that the file leaves to us */
  GThread *thread;
  MsdagRunner *runner;
  GError *error;
} Load;

static gpointer
make_runner (gpointer data)
{
  Load *load = data;

  msdag_device_enter (load->setup->device);
  load->runner = msdag_runner_new (load->setup, load->size, &load->error);
  if (load->runner != NULL && load->is_first_batch &&
      !msdag_batching_try (load->runner, load->setup, &load->error))
    g_clear_pointer (&load->runner, msdag_runner_free);
  msdag_device_leave (load->setup->device);
  return NULL;
}

static gboolean
keep_runner (MsdagRunnerPool *pool, Load *load, GError **error)
{
  const MsdagFitting *fitting = pool->setup.fitting;

  if (load->runner != NULL) {
    pool->runners[pool->count] = g_steal_pointer (&load->runner);
    pool->count++;
    return TRUE;
  }
  if (load->size == 1 || fitting->fixed_batch != 0) {
    g_propagate_error (error, g_steal_pointer (&load->error));
    return FALSE;
  }
  pool->largest = MAX (get_last_size (pool), 1);
  msdag_onnx_log (MSDAG_LOG_WARNING, "%s will run in batches of at most %u. %s",
      fitting->model->name, pool->largest, load->error->message);
  return TRUE;
}

/* The runtime does not tell a lack of memory from other failures. */
static void
retry_with_room (Load *loads, guint count, gboolean (*make_room) (void))
{
  gboolean has_room = FALSE;

  for (guint i = 0; i < count; i++) {
    if (loads[i].runner != NULL || loads[i].error->code == MSDAG_ERROR_FILE)
      continue;
    if (!has_room && !(has_room = make_room ()))
      return;
    g_clear_error (&loads[i].error);
    make_runner (&loads[i]);
  }
}

/* cuDNN takes seconds of one core to plan a model for one size, so the sizes load side by side. */
static gboolean
add_runners (MsdagRunnerPool *pool, gint64 items, gboolean (*make_room) (void), GError **error)
{
  Load loads[MOST_RUNNERS];
  guint count = 0;
  gboolean ok = TRUE;

  for (guint last = get_last_size (pool), size; (size = find_next_size (pool, last, items)) != 0;
       last = size)
    loads[count++] = (Load){ &pool->setup, size,
      last <= 1 && size > 1 && pool->setup.fitting->fixed_batch == 0 };
  for (guint i = 1; i < count; i++)
    loads[i].thread = g_thread_try_new ("msdag-model", make_runner, &loads[i], NULL);
  for (guint i = 0; i < count; i++) {
    if (loads[i].thread != NULL)
      g_thread_join (loads[i].thread);
    else
      make_runner (&loads[i]);
  }
  retry_with_room (loads, count, make_room);

  msdag_device_enter (pool->setup.device);
  for (guint i = 0; i < count; i++) {
    ok = ok && (loads[i].size > pool->largest || keep_runner (pool, &loads[i], error));
    g_clear_pointer (&loads[i].runner, msdag_runner_free);
    g_clear_error (&loads[i].error);
  }
  msdag_device_leave (pool->setup.device);
  return ok;
}

gboolean
msdag_runner_pool_grow (
    MsdagRunnerPool *pool, gint64 items, gboolean (*make_room) (void), GError **error)
{
  gboolean ok = TRUE;

  while (ok && find_next_size (pool, get_last_size (pool), items) != 0) {
    g_mutex_lock (&pool->growing);
    const guint last = get_last_size (pool);
    if (find_next_size (pool, last, items) != 0)
      ok = add_runners (pool, last > 0 ? HEADROOM * items : items, make_room, error);
    g_mutex_unlock (&pool->growing);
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
