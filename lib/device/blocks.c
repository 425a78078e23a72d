/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps idle blocks by size class. Freeing pinned memory waits for the whole device, so it happens
 * with no lock held, and only when something else must be pinned or the owner asks. */
#include "device/blocks.h"

#include "device/backend.h"
#include "device/host.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define STEP_BITS 4
#define STEPS (1 << STEP_BITS) /* classes for each doubling, so at most 6% is wasted */
#define SMALLEST ((gsize) MSDAG_ALIGNMENT * STEPS)
#define CLASSES (STEPS * 37)
#define MAX_IDLE_ORDINARY ((guint64) 256 << 20)
#define STALE_MICROSECONDS ((gint64) 10 * G_USEC_PER_SEC)

typedef struct Block {
  MsdagBlock public;
  MsdagBlockPool *pool;
  atomic_int references;
  guint size_class, generation;
  gint64 idle_since;
  struct Block *next;
} Block;

struct MsdagBlockPool {
  MsdagDevice *device;
  guint64 limit;
  atomic_int references; /* the owner, and each block that is out */

  pthread_mutex_t lock;
  guint generation; /* blocks of an earlier one are not kept */
  guint64 pinned;
  guint64 ceiling;         /* the limit, or less once pinning has failed */
  guint64 idle_bytes[2];   /* ordinary, pinned */
  Block *idle[2][CLASSES]; /* the most recently used first */
};

static gsize
size_of_class (guint size_class)
{
  if (size_class < STEPS)
    return (gsize) (size_class + 1) * MSDAG_ALIGNMENT;
  const gsize base = SMALLEST << (size_class / STEPS - 1);
  return base + base / STEPS * (size_class % STEPS + 1);
}

static guint
class_of_size (gsize size)
{
  const gsize last = MAX (size, 1) - 1;
  if (last < SMALLEST)
    return last / MSDAG_ALIGNMENT;
  const guint doublings = g_bit_storage (last / SMALLEST);
  return doublings * STEPS + (last >> (doublings - 1)) / MSDAG_ALIGNMENT - STEPS;
}

MsdagBlockPool *
msdag_block_pool_new (MsdagDevice *device, guint64 limit)
{
  MsdagBlockPool *pool = g_new0 (MsdagBlockPool, 1);

  pool->device = msdag_device_ref (device);
  pool->limit = pool->ceiling = limit;
  pool->references = 1;
  pthread_mutex_init (&pool->lock, NULL);
  return pool;
}

static void
unref_pool (MsdagBlockPool *pool)
{
  if (--pool->references > 0)
    return;
  pthread_mutex_destroy (&pool->lock);
  msdag_device_unref (pool->device);
  g_free (pool);
}

static void
forget_pinned (MsdagBlockPool *pool, gsize size)
{
  pthread_mutex_lock (&pool->lock);
  pool->pinned -= size;
  pthread_mutex_unlock (&pool->lock);
}

static void
free_blocks (MsdagBlockPool *pool, Block *list)
{
  for (Block *block; (block = list); g_free (block)) {
    list = block->next;
    if (block->public.pinned) {
      msdag_device_free_pinned (pool->device, block->public.data);
      forget_pinned (pool, block->public.size);
    } else {
      free (block->public.data);
    }
  }
}

static Block *
unlink_idle (MsdagBlockPool *pool, Block **link)
{
  Block *block = *link;

  *link = block->next;
  block->next = NULL;
  pool->idle_bytes[block->public.pinned] -= block->public.size;
  return block;
}

/* Frees blocks that were idle before `time`, the largest first, until `enough` bytes are freed.
 * Returns whether there were any. */
static gboolean
evict (MsdagBlockPool *pool, gboolean pinned, gint64 time, guint64 enough)
{
  Block *list = NULL;
  guint64 freed = 0;

  pthread_mutex_lock (&pool->lock);
  for (int size_class = CLASSES - 1; size_class >= 0; size_class--) {
    for (Block **link = &pool->idle[pinned][size_class]; *link && freed < enough;) {
      if ((*link)->idle_since >= time) {
        link = &(*link)->next;
        continue;
      }
      Block *block = unlink_idle (pool, link);
      freed += block->public.size;
      block->next = list;
      list = block;
    }
  }
  pthread_mutex_unlock (&pool->lock);
  free_blocks (pool, list);
  return freed > 0;
}

static void
evict_older (MsdagBlockPool *pool, gint64 time)
{
  evict (pool, FALSE, time, G_MAXUINT64);
  evict (pool, TRUE, time, G_MAXUINT64);
}

void
msdag_block_pool_trim (MsdagBlockPool *pool)
{
  pthread_mutex_lock (&pool->lock);
  pool->generation++;
  pool->ceiling = pool->limit;
  pthread_mutex_unlock (&pool->lock);
  evict_older (pool, G_MAXINT64);
}

void
msdag_block_pool_close (MsdagBlockPool *pool)
{
  if (!pool)
    return;
  msdag_block_pool_trim (pool);
  unref_pool (pool);
}

guint64
msdag_block_pool_get_pinned (MsdagBlockPool *pool)
{
  pthread_mutex_lock (&pool->lock);
  const guint64 pinned = pool->pinned;
  pthread_mutex_unlock (&pool->lock);
  return pinned;
}

/* A block of up to twice the size will do, so that batches of changing sizes soon pin no more. */
static Block *
reuse (MsdagBlockPool *pool, guint size_class, gboolean pinned)
{
  const gsize largest = 2 * size_of_class (size_class);
  Block *block = NULL;

  pthread_mutex_lock (&pool->lock);
  for (guint i = size_class; !block && i < CLASSES && size_of_class (i) <= largest; i++)
    if (pool->idle[pinned][i])
      block = unlink_idle (pool, &pool->idle[pinned][i]);
  if (block)
    block->generation = pool->generation;
  pthread_mutex_unlock (&pool->lock);
  return block;
}

/* What the limit leaves for pinned memory. */
static guint64
get_allowance (const MsdagBlockPool *pool)
{
  const guint64 taken = pool->device->info.integrated ? pool->device->allocated : 0;
  return pool->limit - MIN (taken, pool->limit);
}

/* Counts `size` bytes as pinned, if they fit the limit once idle blocks are freed. */
static gboolean
reserve (MsdagBlockPool *pool, gsize size, gboolean must_pin)
{
  for (;;) {
    pthread_mutex_lock (&pool->lock);
    const guint64 allowance = get_allowance (pool);
    const guint64 bound = must_pin ? allowance : MIN (allowance, pool->ceiling);
    const guint64 excess = MAX (pool->pinned + size, bound) - bound;
    const gboolean hopeless = excess > pool->idle_bytes[TRUE];
    if (excess == 0)
      pool->pinned += size;
    pthread_mutex_unlock (&pool->lock);
    if (excess == 0 || hopeless)
      return excess == 0;
    evict (pool, TRUE, G_MAXINT64, excess);
  }
}

static guint8 *
pin (MsdagBlockPool *pool, gsize size, gboolean must_pin, GError **error)
{
  g_autoptr (GError) failure = NULL;
  guint8 *data;

  if (!reserve (pool, size, must_pin)) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "Cannot pin %" G_GSIZE_FORMAT " bytes: %" G_GUINT64_FORMAT " are in use, and memory-limit "
        "allows %" G_GUINT64_FORMAT ". Raise memory-limit, or lower depth or batch-size.",
        size, msdag_block_pool_get_pinned (pool), get_allowance (pool));
    return NULL;
  }
  evict_older (pool, g_get_monotonic_time () - STALE_MICROSECONDS);
  do {
    g_clear_error (&failure);
    data = msdag_device_alloc_pinned (pool->device, size, &failure);
  } while (!data && evict (pool, TRUE, G_MAXINT64, size));
  if (data)
    return data;

  pthread_mutex_lock (&pool->lock);
  pool->pinned -= size;
  pool->ceiling = pool->pinned;
  pthread_mutex_unlock (&pool->lock);
  g_set_error (error, MSDAG_ERROR, failure->code,
      "Cannot pin %" G_GSIZE_FORMAT
      " bytes; a lower memory-limit, depth or batch-size needs fewer. %s",
      size, failure->message);
  return NULL;
}

static Block *
create (MsdagBlockPool *pool, guint size_class, gboolean pinned, guint8 *data)
{
  if (!data)
    return NULL;
  Block *block = g_new0 (Block, 1);
  block->public = (MsdagBlock){ data, size_of_class (size_class), pinned };
  block->pool = pool;
  block->size_class = size_class;
  memset (data, 0, block->public.size);
  pthread_mutex_lock (&pool->lock);
  block->generation = pool->generation;
  pthread_mutex_unlock (&pool->lock);
  return block;
}

MsdagBlock *
msdag_block_new (MsdagBlockPool *pool, gsize size, gboolean must_pin, GError **error)
{
  const guint size_class = class_of_size (size);

  if (size_class >= CLASSES) {
    g_set_error (error, MSDAG_ERROR, MSDAG_ERROR_LIMIT,
        "A buffer of %" G_GSIZE_FORMAT " bytes is beyond any memory-limit.", size);
    return NULL;
  }
  size = size_of_class (size_class);
  Block *block = reuse (pool, size_class, TRUE);
  if (!block)
    block = create (pool, size_class, TRUE, pin (pool, size, must_pin, must_pin ? error : NULL));
  if (!block && !must_pin)
    block = reuse (pool, size_class, FALSE);
  if (!block && !must_pin)
    block = create (pool, size_class, FALSE, msdag_host_alloc (size, error));
  if (!block)
    return NULL;
  block->references = 1;
  pool->references++;
  return &block->public;
}

MsdagBlock *
msdag_block_ref (MsdagBlock *block)
{
  ((Block *) block)->references++;
  return block;
}

static gboolean
keep (MsdagBlockPool *pool, Block *block)
{
  const gboolean pinned = block->public.pinned;

  block->idle_since = g_get_monotonic_time ();
  pthread_mutex_lock (&pool->lock);
  const gboolean kept = block->generation == pool->generation &&
      (pinned ? pool->pinned <= get_allowance (pool)
              : pool->idle_bytes[FALSE] < MIN (pool->limit, MAX_IDLE_ORDINARY));
  if (kept) {
    block->next = pool->idle[pinned][block->size_class];
    pool->idle[pinned][block->size_class] = block;
    pool->idle_bytes[pinned] += block->public.size;
  }
  pthread_mutex_unlock (&pool->lock);
  return kept;
}

void
msdag_block_unref (MsdagBlock *block)
{
  Block *whole = (Block *) block;

  if (!whole || --whole->references > 0)
    return;
  MsdagBlockPool *pool = whole->pool;
  if (!keep (pool, whole))
    free_blocks (pool, whole);
  unref_pool (pool);
}

gboolean
msdag_block_is_pinned_for (const MsdagBlock *block, const MsdagDevice *device)
{
  /* What CUDA pins is portable between contexts; what the CPU back end "pins" is ordinary. */
  return block && block->pinned &&
      (device->info.backend == MSDAG_BACKEND_CPU ||
          ((const Block *) block)->pool->device->info.backend == MSDAG_BACKEND_CUDA);
}
