/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pool of pinned blocks. */
#include "common.h"

#include <pthread.h>

#define MIB ((gsize) 1 << 20)

static MsdagBlockPool *
new_pool (guint64 limit)
{
  return keep (msdag_block_pool_new (open_device (), limit), msdag_block_pool_close);
}

static MsdagBlock *
new_block (MsdagBlockPool *pool, gsize size, gboolean must_pin)
{
  MsdagBlock *block;

  OK (block = msdag_block_new (pool, size, must_pin, &failure));
  return block;
}

static void
test_sizes (void)
{
  MsdagBlockPool *pool = new_pool (0);

  for (gsize size = 0; size < 4 * MIB; size += size / 7 + 1) {
    MsdagBlock *block = new_block (pool, size, FALSE);
    g_assert_cmpuint (block->size, >=, size);
    g_assert_cmpuint (block->size, <=, size + MAX (size / 16, 256));
    g_assert_cmpuint (GPOINTER_TO_SIZE (block->data) % 256, ==, 0);
    g_assert_cmpint (block->data[0] | block->data[block->size - 1], ==, 0);
    memset (block->data, 1, block->size);
    msdag_block_unref (block);
  }
  FAILS (msdag_block_new (pool, G_MAXSIZE, FALSE, &failure), MSDAG_ERROR_LIMIT, "*memory-limit*");
}

static void
test_reuse (void)
{
  MsdagBlockPool *pool = new_pool (64 * MIB);
  MsdagBlock *block = new_block (pool, MIB, TRUE);

  block->data[0] = 42;
  for (gsize size = MIB; size >= MIB / 2; size -= 12345) {
    msdag_block_unref (block);
    block = new_block (pool, size, TRUE);
    g_assert_cmpint (block->data[0], ==, 42);
    g_assert_cmpuint (msdag_block_pool_get_pinned (pool), ==, MIB);
  }
  msdag_block_unref (new_block (pool, MIB, TRUE));
  msdag_block_pool_trim (pool);
  g_assert_cmpuint (msdag_block_pool_get_pinned (pool), ==, MIB);
  msdag_block_unref (block);
  g_assert_cmpuint (msdag_block_pool_get_pinned (pool), ==, 0);
}

/* At most 4 MiB can be pinned, for one reason or another. */
static void
check_bound (MsdagBlockPool *pool, MsdagError code)
{
  msdag_block_unref (new_block (pool, MIB, TRUE));
  msdag_block_unref (new_block (pool, 2 * MIB, TRUE));
  const MsdagBlock *large = keep (new_block (pool, 3 * MIB, FALSE), msdag_block_unref);
  g_assert_true (large->pinned);
  FAILS (msdag_block_new (pool, 2 * MIB, TRUE, &failure), code, "*2097152 bytes*memory-limit*");
  const MsdagBlock *ordinary = keep (new_block (pool, 2 * MIB, FALSE), msdag_block_unref);
  g_assert_false (ordinary->pinned);
  g_assert_cmpuint (msdag_block_pool_get_pinned (pool), <=, 4 * MIB);
  g_assert_cmpuint (msdag_block_pool_get_pinned (pool), ==, msdag_device_get_memory_use ().pinned);
}

static void
test_limit (void)
{
  check_bound (new_pool (4 * MIB), MSDAG_ERROR_LIMIT);
}

static void
test_failed_pinning (void)
{
  set_variable ("MSDAG_FAIL_PINNING_ABOVE", "4194304");
  check_bound (new_pool (64 * MIB), MSDAG_ERROR_MEMORY);
}

static void
test_integrated (void)
{
  set_variable ("MSDAG_INTEGRATED", "1");
  MsdagDevice *device = open_device ();
  MsdagBlockPool *pool = keep (msdag_block_pool_new (device, 8 * MIB), msdag_block_pool_close);
  MsdagBlock *early = new_block (pool, 6 * MIB, TRUE);
  gpointer memory;

  OK (memory = msdag_device_alloc (device, 4 * MIB, &failure));
  msdag_block_unref (early);
  g_assert_cmpuint (msdag_block_pool_get_pinned (pool), ==, 0);
  check_bound (pool, MSDAG_ERROR_LIMIT);
  msdag_device_free (device, memory);
  keep (new_block (pool, 5 * MIB, TRUE), msdag_block_unref);
}

static void
test_outliving (void)
{
  MsdagDevice *device;

  OK (device = msdag_device_open (&(MsdagDeviceOptions){ tested_backend () }, &failure));
  MsdagBlockPool *pool = msdag_block_pool_new (device, MIB);
  MsdagBlock *block = msdag_block_ref (new_block (pool, 100, TRUE));
  msdag_block_pool_close (pool);
  msdag_device_unref (device);
  msdag_block_unref (block);
  memset (block->data, 1, block->size);
  g_assert_true (msdag_block_is_pinned_for (block, open_device ()));
  msdag_block_unref (block);
}

static void *
churn (void *pool)
{
  for (guint i = 0; i < 300; i++) {
    MsdagBlock *block = msdag_block_new (pool, (gsize) 300 << i % 7, FALSE, NULL);
    memset (block->data, (int) i, block->size);
    g_assert_cmpuint (msdag_block_pool_get_pinned (pool), <=, 40000);
    if (i % 100 == 0)
      msdag_block_pool_trim (pool);
    g_assert_cmpint (block->data[block->size - 1], ==, (guint8) i);
    msdag_block_unref (block);
  }
  return NULL;
}

static void
test_threads (void)
{
  MsdagBlockPool *pool = new_pool (40000);
  pthread_t other;

  pthread_create (&other, NULL, churn, pool);
  churn (pool);
  pthread_join (other, NULL);
}

void
add_block_tests (void)
{
  add_test ("/blocks/are-aligned-zero-and-waste-little", test_sizes);
  add_test ("/blocks/are-used-again-until-trimmed", test_reuse);
  add_test ("/blocks/keep-the-limit", test_limit);
  add_test ("/blocks/share-the-limit-with-an-integrated-gpu", test_integrated);
  add_test ("/blocks/survive-failed-pinning", test_failed_pinning);
  add_test ("/blocks/outlive-their-pool-and-device", test_outliving);
  add_test ("/blocks/serve-several-threads", test_threads);
}
